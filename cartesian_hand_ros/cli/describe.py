"""`cartesian-hand describe`."""

import json
from typing import Literal

from ..errors import HandError
from ._options import parse


def main(args: list[str]) -> int:
    return parse(describe, "describe", args)


def describe(
    what: Literal["urdf", "xacro", "mjcf", "schema"], /, hand: str = "sim", prefix: str = ""
) -> int:
    """Print the hand's model, or the JSON Schema that lets an editor complete flows.

    Args:
        what: What to print. xacro is the URDF as a macro that attaches the hand to an arm.
        hand: The hand to model.
        prefix: Put before every name in the URDF.
    """
    if prefix and what != "urdf":
        raise HandError(f"--prefix is for urdf, not {what}")
    if what == "schema":
        from ..flow.schema import json_schema

        print(json.dumps(json_schema(), indent=2))
        return 0
    from ..config import get_hand
    from ..model import mjcf, urdf, xacro

    config = get_hand(hand)
    if what == "urdf":
        print(urdf(config, prefix), end="")
    else:
        print(xacro(config) if what == "xacro" else mjcf(config), end="")
    return 0
