"""`cartesian-hand describe`."""

import json
from typing import Literal

from ._options import parse


def main(args: list[str]) -> int:
    return parse(describe, "describe", args)


def describe(what: Literal["mjcf", "schema"], /, hand: str = "sim") -> int:
    """Print the hand's MuJoCo model, or the JSON Schema that lets an editor complete flows.

    Args:
        what: What to print.
        hand: The hand to model.
    """
    if what == "schema":
        from ..flow.schema import json_schema

        print(json.dumps(json_schema(), indent=2))
    else:
        from ..config import get_hand
        from ..model import mjcf

        print(mjcf(get_hand(hand)))
    return 0
