"""Turn a pipette's knob, press its plunger twice, and eject its tip.

The body stays in the base jaw. The aux gripper turns the knob, then shuts and presses from above.
"""

import math
from dataclasses import dataclass
from typing import Any

from torch import Tensor

from ..config import (
    AUX_FINGERS,
    AUX_JAW,
    AUX_LEFT,
    AUX_RIGHT,
    BASE_FINGERS,
    BASE_JAW,
    FULL_TORQUE,
    HandConfig,
    Z,
)
from ..primitives import (
    Hold,
    Loop,
    Move,
    Row,
    Sequence,
    Twist,
    lift_effort,
    strokes_for_revolutions,
)
from ._fields import RowConfig, mm, setting, torque
from ._rows import carry, finger_effort, let_go, push, take_hold

OPEN_SHARE = 0.8  # of the jaw's travel
PRESSES = 2  # one to draw, and one to dispense
PRESS_BITE_MM = 1.0


@dataclass
class Config(RowConfig):
    label: str = "Work pipette"
    scene: str = "pipette"
    knob_z: float = mm(28.0, "the z at which the aux jaw is level with the knob", (10, 50))
    top_z: float = mm(50.0, "a z at which the aux gripper is above the plunger", (10, 50))
    plunger_z: float = mm(20.0, "a z past the bottom of the plunger's stroke", (0, 40))
    eject_z: float = mm(5.0, "a z past the bottom of the ejector's stroke", (0, 40))
    knob_revs: float = setting(0.5, "turns", "how far to turn the knob, anticlockwise", (0.5, 6))
    knob_clearance: float = mm(10.0, "how far the jaw opens between strokes", (1, 20))
    finger_stroke: float = mm(40.0, "the longest slide of a finger in one stroke", (10, 55))
    base_grip_x: float = mm(25.0, "the slide that brings the ejector under the fingers", (0, 55))
    press_seconds: float = setting(1.0, "s", "how long a button is held down", (0.5, 10))
    squeeze_torque: float = torque(300.0, "the grip on the body and on the knob", (100, 400))
    base_grip_torque: float = torque(200.0, "the base fingers' push as they slide", (50, 400))
    push_torque: float = torque(80.0, "for pressing the plunger and the ejector", (50, 400))
    lift_torque: float = torque(400.0, "for raising the z stage", (100, 1000))


def build(hand: HandConfig, start_mm: Tensor, cfg: Config | None = None, **_: Any) -> Sequence:
    cfg = cfg or Config()
    lift = lift_effort(hand, cfg.lift_torque)
    slide = finger_effort(hand, BASE_FINGERS, cfg.base_grip_torque)
    rise = carry("rise", {Z: cfg.top_z}, lift)

    def strokes(m: Any) -> Tensor:
        return strokes_for_revolutions(cfg.knob_revs, m.radius, cfg.finger_stroke)

    def press(label: str, z: float) -> list[Row]:
        return [
            *push(hand, label, z, cfg.push_torque, PRESS_BITE_MM),
            Hold(label=label, seconds=cfg.press_seconds),
            *rise,
        ]

    rows = [
        Move(label="open", goal={AUX_JAW: hand.per_joint("travel_mm")[AUX_JAW] * OPEN_SHARE}),
        Move(label="height", goal={Z: cfg.knob_z, (*BASE_FINGERS, *AUX_FINGERS): 0}),
        *take_hold({"body": BASE_JAW}, cfg.squeeze_torque),
        *take_hold({"radius": AUX_JAW}, cfg.squeeze_torque),
        Twist(
            label="turn knob",
            jaw=AUX_JAW,
            left=AUX_LEFT,
            right=AUX_RIGHT,
            radius=lambda m: m.radius,
            span=lambda m: m.radius * (cfg.knob_revs * math.tau) / strokes(m),
            clearance=cfg.knob_clearance,
            grip=cfg.squeeze_torque / FULL_TORQUE,
            count=strokes,
        ),
        let_go(hand, AUX_JAW, lambda m: m.radius + cfg.knob_clearance, cfg.squeeze_torque),
        *rise,
        Move(label="shut", goal={(AUX_JAW, *AUX_FINGERS): 0}, tolerance_mm=2),
        Loop(count=PRESSES, rows=press("plunge", cfg.plunger_z)),
        *carry("to ejector", {tuple(BASE_FINGERS): cfg.base_grip_x}, slide),
        *press("eject", cfg.eject_z),
        *carry("back", {tuple(BASE_FINGERS): 0}, slide),
    ]
    return cfg.sequence(rows, hand, start_mm)
