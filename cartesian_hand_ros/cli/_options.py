"""Parsing a command's options."""

from collections.abc import Callable
from typing import Annotated, TypeVar

import tyro

T = TypeVar("T")

Settings = Annotated[
    tyro.conf.UseAppendAction[tuple[str, ...]], tyro.conf.arg(name="set", metavar="FIELD=VALUE")
]


def parse(command: Callable[..., T], name: str, args: list[str]) -> T:
    """Call `command` with the options in `args`."""
    markers = (tyro.conf.FlagCreatePairsOff, tyro.conf.DisallowNone)
    return tyro.cli(command, prog=f"cartesian-hand {name}", args=args, config=markers)
