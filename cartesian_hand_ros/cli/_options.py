"""Parsing a command's options."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, TypeVar

import tyro

T = TypeVar("T")

Settings = Annotated[
    tyro.conf.UseAppendAction[tuple[str, ...]], tyro.conf.arg(name="set", metavar="FIELD=VALUE")
]


@dataclass(frozen=True)
class Simulation:
    """Where the episodes run.

    Args:
        backend: mujoco, or warp.
        scene: By name or file. By default, the task's own.
        hand: The hand to simulate.
        control_hz: Control ticks a second. By default, the hand's own.
        device: Where warp runs: cpu or cuda. By default a GPU, if there is one.
        ray: Spread the work over the Ray cluster at this address, or over a new one: local.
        batch: The most episodes to simulate together, which bounds memory.
    """

    backend: str = "mujoco"
    scene: str | None = None
    hand: str | None = None
    control_hz: float | None = None
    device: str | None = None
    ray: str | None = None
    batch: int | None = None


SimulationOptions = Annotated[Simulation, tyro.conf.arg(name="")]


def parse(command: Callable[..., T], name: str, args: list[str]) -> T:
    """Call `command` with the options in `args`."""
    markers = (tyro.conf.FlagCreatePairsOff, tyro.conf.DisallowNone)
    return tyro.cli(command, prog=f"cartesian-hand {name}", args=args, config=markers)
