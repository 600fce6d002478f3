"""Hold an upright object in both jaws, and tip it by sliding the aux fingers out.

The object is still held at the end. A straight rod pivots on the pads' outer edges, and so tips by
about atan(tilt_mm / (64 + z)).
"""

from dataclasses import dataclass, replace
from typing import Any

from torch import Tensor

from ..config import AUX_FINGERS, BASE_FINGERS, FULL_TORQUE, JAWS, HandConfig
from ..guard import GRIP_BITE_MM
from ..motions import Checks, Move, Task, program
from ._fields import mm, setting, torque

LOADED_TOLERANCE_MM = 3.0  # fingers that carry something stop up to 2.7 mm short
LOADED_FLOORS = 1.6  # the floor itself only moves a finger that carries nothing
SETTLE_S = 0.4


@dataclass
class Config:
    label: str = "Tilt object"
    scene: str = "rod"
    jaw_opening: float = mm(25.0, "the jaws' half-gap before they close", (10, 40))
    tilt_mm: float = mm(40.0, "how far the aux fingers slide out", (5, 50))
    travel_torque: float = torque(50.0, "for free moves; raised to each joint's floor", (30, 200))
    approach_torque: float = torque(100.0, "for closing; likewise raised", (50, 300))
    squeeze_torque: float = torque(250.0, "the grip of both jaws", (50, 400))
    grip_torque: float = torque(
        200.0, "the fingers' push; at least 1.6 times their floor", (40, 400)
    )
    travel_speed_mm_s: float = setting(40.0, "mm/s", "for free moves")
    speed_mm_s: float = setting(10.0, "mm/s", "for closing")
    tilt_speed_mm_s: float = setting(3.0, "mm/s", "for tipping; faster, the pads skid", (1, 10))


def build(hand: HandConfig, start_mm: Tensor, cfg: Config | None = None, **_: Any) -> Task:
    cfg = cfg or Config()
    floors = hand.gain_vector("torque_min_to_move")
    checks = Checks(start_mm)

    def to(dofs: list[int], goal: float, torque: Any, **options: Any) -> dict[int, Move]:
        move = Move(goal, torque, when=checks.ok, speed_mm_s=cfg.speed_mm_s)
        return {dof: replace(move, torque=floors[dof].clamp(min=torque), **options) for dof in dofs}

    free: dict[str, Any] = {"torque": cfg.travel_torque, "speed_mm_s": cfg.travel_speed_mm_s}
    opening = to(JAWS, cfg.jaw_opening, **free) | to([*BASE_FINGERS, *AUX_FINGERS], 0, **free)
    yield from checks.run(program(opening, label="open"))
    yield from checks.run(program(to(JAWS, 0, cfg.approach_torque, stop="stuck"), label="grip"))
    squeeze = Move(-GRIP_BITE_MM, cfg.squeeze_torque, "hold", when=checks.ok, frame="here")
    loaded = (floors[AUX_FINGERS].max() * LOADED_FLOORS).clamp(max=FULL_TORQUE)
    push = loaded.clamp(min=cfg.grip_torque)
    slow = {"speed_mm_s": cfg.tilt_speed_mm_s}
    settle_s = SETTLE_S + LOADED_TOLERANCE_MM / cfg.tilt_speed_mm_s
    tip = program(
        dict.fromkeys(JAWS, squeeze),
        to(AUX_FINGERS, cfg.tilt_mm, push, **slow) | to(BASE_FINGERS, 0, push),
        to(AUX_FINGERS, cfg.tilt_mm, push, stop="wait", timeout_s=settle_s, **slow),
        label="tilt",
        tolerance_mm=LOADED_TOLERANCE_MM,
    )
    here = yield from checks.run(tip)
    return checks.result(here)
