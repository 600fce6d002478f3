"""Draw a syringe's plunger out in several strokes, and then push it home.

The barrel stays in the base jaw, plunger up.
"""

import math
from dataclasses import dataclass
from typing import Any

from torch import Tensor

from ..config import AUX_FINGERS, AUX_JAW, BASE_FINGERS, BASE_JAW, HandConfig, Z
from ..primitives import Hold, Loop, Move, Sequence, floored_effort, lift_effort
from ._fields import RowConfig, mm, setting, torque
from ._rows import carry, let_go, take_hold


@dataclass
class Config(RowConfig):
    label: str = "Draw syringe"
    scene: str = "syringe"
    clearance_z: float = mm(10.0, "the lowest z, with the aux jaw clear of the barrel", (2, 20))
    pull_z: float = mm(25.0, "the z at which a pull ends", (10, 50))
    pull_strokes: int = setting(2, "strokes", "how many pulls to make", (1, 4), (1, math.inf))
    overpush_mm: float = mm(
        2.0, "how much further it is pushed, in all, than it was drawn", (0, 2.5)
    )
    jaw_opening: float = mm(25.0, "the aux jaw's half-gap between strokes", (10, 40))
    aux_min_mm: float = mm(3.0, "the half-gap at which the aux jaw has missed", (0, 15))
    reveal_s: float = setting(2.0, "s", "how long to wait when full, or for a signal", (0, 5))
    squeeze_torque: float = torque(350.0, "the grip on the barrel and the plunger", (50, 400))
    push_torque: float = torque(80.0, "for emptying; raised to the floor", (50, 400))
    lift_torque: float = torque(400.0, "for drawing", (100, 1000))


def build(hand: HandConfig, start_mm: Tensor, cfg: Config | None = None, **_: Any) -> Sequence:
    cfg = cfg or Config()
    lift = lift_effort(hand, cfg.lift_torque)
    lower = floored_effort(hand, Z, cfg.push_torque)
    release = let_go(hand, AUX_JAW, cfg.jaw_opening, cfg.squeeze_torque)
    pinch = take_hold({"plunger": AUX_JAW}, cfg.squeeze_torque, cfg.aux_min_mm)
    push_z = cfg.pull_z + cfg.overpush_mm / cfg.pull_strokes
    draw = [
        release,
        *carry("reach down", {Z: cfg.clearance_z}, lift),
        *pinch,
        *carry("pull", {Z: cfg.pull_z}, lift),
    ]
    empty = [
        release,
        *carry("reach up", {Z: push_z}, lift),
        *pinch,
        *carry("push", {Z: cfg.clearance_z}, lower),
    ]
    rows = [
        Move(label="height", goal={Z: cfg.clearance_z, (*BASE_FINGERS, *AUX_FINGERS): 0}),
        *take_hold({"barrel": BASE_JAW}, cfg.squeeze_torque),
        Loop(count=cfg.pull_strokes, rows=draw),
        Hold(label="full", seconds=cfg.reveal_s, interruptible=True),
        Loop(count=cfg.pull_strokes, rows=empty),
        release,
    ]
    return cfg.sequence(rows, hand, start_mm)
