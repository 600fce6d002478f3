"""Fields for a task's `Config`, with the unit and help that `cartesian-hand list` shows."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from torch import Tensor

from ..config import FULL_TORQUE, HandConfig
from ..primitives import Row, Sequence


def setting(
    default: float,
    unit: str,
    meaning: str,
    tune: tuple[float, float] | None = None,
    limits: tuple[float, float] = (0, math.inf),
) -> Any:
    """`tune` is the range worth trying; a value outside `limits` is refused."""
    metadata = {"unit": unit, "help": meaning, "limits": limits}
    return field(default=default, metadata=metadata | ({"tune": tune} if tune else {}))


def mm(default: float, meaning: str, tune: tuple[float, float] | None = None) -> Any:
    return setting(default, "mm", meaning, tune)


def torque(default: float, meaning: str, tune: tuple[float, float] | None = None) -> Any:
    return setting(default, "0-1000", meaning, tune, (0, FULL_TORQUE))


@dataclass(kw_only=True)
class RowConfig:
    """The settings that every task made of rows has."""

    travel_torque: float = torque(50.0, "for free moves; raised to each joint's floor", (30, 200))
    approach_torque: float = torque(150.0, "for closing on an object; likewise raised", (50, 300))
    approach_speed: float = setting(800.0, "counts/s", "for closing on an object", (25, 800))
    timeout_margin: float = setting(
        1.5, "times", "a move's deadline over its expected time", (1, 3)
    )

    def sequence(self, rows: Iterable[Row], hand: HandConfig, start_mm: Tensor) -> Sequence:
        return Sequence(
            rows,
            hand=hand,
            start_mm=start_mm,
            travel_torque=self.travel_torque,
            approach_torque=self.approach_torque,
            approach_speed=self.approach_speed,
            timeout_margin=self.timeout_margin,
        )
