"""Roll an upright rod to and fro about its own axis, between the fingers of both grippers.

It ends as it began, and still held.
"""

import math
from dataclasses import dataclass
from typing import Any

from torch import Tensor

from ..config import (
    AUX_JAW,
    AUX_LEFT,
    AUX_RIGHT,
    BASE_JAW,
    BASE_LEFT,
    BASE_RIGHT,
    FULL_TORQUE,
    HandConfig,
)
from ..primitives import Loop, Move, Row, Sequence
from ._fields import RowConfig, mm, setting, torque
from ._rows import carry, take_hold

LEFT, RIGHT = (BASE_LEFT, AUX_LEFT), (BASE_RIGHT, AUX_RIGHT)
ROLL_SPEED = 0.3  # of top speed, at which a loaded finger still keeps up with the others


@dataclass
class Config(RowConfig):
    label: str = "Rotate object"
    scene: str = "rod"
    angle: float = setting(180.0, "degrees", "from one end of the roll to the other", (10, 360))
    finger_stroke: float = mm(50.0, "the longest slide of a finger, which limits that", (10, 55))
    cycles: int = setting(2, "times", "to and fro", (1, 10), (1, math.inf))
    squeeze_torque: float = torque(250.0, "the grip, and the fingers' push", (50, 400))


def build(hand: HandConfig, start_mm: Tensor, cfg: Config | None = None, **_: Any) -> Sequence:
    cfg = cfg or Config()
    middle = cfg.finger_stroke / 2
    effort = cfg.squeeze_torque / FULL_TORQUE

    def roll(label: str, way: int) -> list[Row]:
        def slide(m: Any) -> Tensor:
            return way * (m.radius * (cfg.angle * math.pi / 360)).clamp(max=middle)

        goal = {LEFT: lambda m: middle - slide(m), RIGHT: lambda m: middle + slide(m)}
        return carry(label, goal, effort, speed_scale=ROLL_SPEED)

    rows = [
        Move(label="centre", goal={LEFT + RIGHT: middle}),
        # One after the other, or a rod that stands off centre rattles between them.
        *take_hold({"radius": BASE_JAW}, cfg.squeeze_torque),
        *take_hold({"upper_radius": AUX_JAW}, cfg.squeeze_torque),
        Loop(count=cfg.cycles, rows=[*roll("roll", 1), *roll("roll back", -1)]),
        *roll("centre", 0),
    ]
    return cfg.sequence(rows, hand, start_mm)
