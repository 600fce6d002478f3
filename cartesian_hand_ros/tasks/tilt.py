"""Hold an upright object in both jaws, and tip it by sliding the aux fingers out.

The object is still held at the end. A straight rod pivots on the pads' outer edges, and so tips by
about atan(tilt_mm / (64 + z_offset)).
"""

from dataclasses import dataclass
from typing import Any

from torch import Tensor

from ..config import AUX_FINGERS, AUX_JAW, BASE_FINGERS, BASE_JAW, FULL_TORQUE, JAWS, HandConfig, Z
from ..guard import GRIP_BITE_MM
from ..motions import Checks, Motions, Move, Task, When, program
from ..primitives.sequence import SHORT_OF_GOAL_MM
from ._fields import mm, setting, torque
from ._rows import finger_effort

CLOSED_BY_MM = 3.5  # a jaw that stops this far inside its opening has been told to close
SETTLE_S = 0.4


@dataclass
class Config:
    label: str = "Tilt object"
    scene: str = "rod"
    jaw_opening: float = mm(25.0, "the jaws' half-gap before they close", (10, 40))
    z_offset: float = mm(10.0, "the z of the aux gripper; higher tips it less", (0, 40))
    tilt_mm: float = mm(40.0, "how far the aux fingers slide out", (5, 50))
    travel_torque: float = torque(50.0, "for free moves; raised to each joint's floor", (30, 200))
    approach_torque: float = torque(100.0, "for closing; likewise raised", (50, 300))
    squeeze_torque: float = torque(250.0, "the grip of both jaws", (50, 400))
    grip_torque: float = torque(200.0, "the fingers' push; raised to carry a load", (40, 400))
    travel_speed_mm_s: float = setting(40.0, "mm/s", "for free moves")
    speed_mm_s: float = setting(10.0, "mm/s", "for closing")
    tilt_speed_mm_s: float = setting(3.0, "mm/s", "for tipping; faster, the pads skid", (1, 10))


def build(hand: HandConfig, start_mm: Tensor, cfg: Config | None = None, **_: Any) -> Task:
    cfg = cfg or Config()
    floors = hand.gain_vector("torque_min_to_move")

    def to(dofs: list[int], goal: float, torque: Any, **options: Any) -> dict[int, Move]:
        return {dof: Move(goal, floors[dof].clamp(min=torque), **options) for dof in dofs}

    def holds(jaw: int) -> When:
        return When("stopped_at_le", jaw, cfg.jaw_opening - CLOSED_BY_MM)

    free: dict[str, Any] = {"torque": cfg.travel_torque, "speed_mm_s": cfg.travel_speed_mm_s}
    close: dict[str, Any] = {
        "torque": cfg.approach_torque,
        "stop": "stuck",
        "speed_mm_s": cfg.speed_mm_s,
    }
    tip: dict[str, Any] = {"when": holds(AUX_JAW), "speed_mm_s": cfg.tilt_speed_mm_s}
    squeeze = Move(-GRIP_BITE_MM, cfg.squeeze_torque, "hold", when=holds(AUX_JAW), frame="here")
    push = finger_effort(hand, AUX_FINGERS, cfg.grip_torque) * FULL_TORQUE
    settle_s = SETTLE_S + SHORT_OF_GOAL_MM / cfg.tilt_speed_mm_s
    procedure = {
        "open": to(JAWS, cfg.jaw_opening, **free)
        | to([*BASE_FINGERS, *AUX_FINGERS], 0, **free)
        | to([Z], cfg.z_offset, **free),
        "close base": to([BASE_JAW], 0, when=When("stopped_ok", BASE_JAW), **close),
        "close aux": to([AUX_JAW], 0, when=holds(BASE_JAW), **close),
        "grip": dict.fromkeys(JAWS, squeeze),
        "tilt": to(AUX_FINGERS, cfg.tilt_mm, push, **tip) | to(BASE_FINGERS, 0, push, **tip),
        "settle": to(AUX_FINGERS, cfg.tilt_mm, push, stop="wait", timeout_s=settle_s, **tip),
    }
    # One program, so that no env of a batch waits for another.
    steps = [program(moves, label=label).steps[0] for label, moves in procedure.items()]
    checks = Checks(start_mm)
    here = yield from checks.run(Motions(steps, SHORT_OF_GOAL_MM))
    return checks.result(here)
