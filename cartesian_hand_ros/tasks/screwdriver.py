"""Drive a screw in or out with an upright screwdriver.

The aux gripper turns the handle. The base jaw never squeezes: it keeps the tool from falling over
between strokes, and at the end.
"""

import math
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from ..config import AUX_JAW, AUX_LEFT, AUX_RIGHT, BASE_FINGERS, BASE_JAW, HandConfig, Z
from ..primitives import Hold, Loop, Move, Probe, Sequence, floored_effort
from ._fields import RowConfig, mm, setting, torque
from ._rows import carry, finger_effort, let_go, take_hold

GUIDE_PLAY_MM = 0.3  # lets the tool turn in the base jaw


@dataclass
class Config(RowConfig):
    label: str = "Turn screwdriver"
    scene: str = "screw"
    cw: bool = setting(True, "true or false", "clockwise: drive the screw in, and press on it")
    cycles: int = setting(3, "strokes", "how many strokes to make", (1, 20), (1, math.inf))
    z_offset: float = mm(10.0, "the z at which the aux jaw is level with the handle", (0, 40))
    finger_stroke: float = mm(40.0, "how far a finger slides in one stroke", (10, 55))
    release_clearance: float = mm(5.0, "how far the jaw opens between strokes", (1, 10))
    press_mm: float = mm(2.0, "how far down to aim during a clockwise stroke", (0, 2))
    squeeze_torque: float = torque(250.0, "the grip on the handle", (50, 400))
    turn_torque: float = torque(100.0, "the fingers' push; raised to carry a load", (50, 300))
    press_torque: float = torque(40.0, "for pressing; raised to the floor", (40, 200))


def build(hand: HandConfig, start_mm: Tensor, cfg: Config | None = None, **_: Any) -> Sequence:
    cfg = cfg or Config()
    cw, stroke = torch.as_tensor(cfg.cw).float(), cfg.finger_stroke
    touch = floored_effort(hand, BASE_JAW, 0)
    press = floored_effort(hand, Z, cfg.press_torque)
    turn = finger_effort(hand, [AUX_LEFT, AUX_RIGHT], cfg.turn_torque)
    wound = {AUX_LEFT: (1 - cw) * stroke, AUX_RIGHT: cw * stroke}
    turned = {AUX_LEFT: cw * stroke, AUX_RIGHT: (1 - cw) * stroke}
    reset = Move(label="reset", goal={Z: cfg.z_offset, **wound})
    steady = [
        Probe(label="steady", group=BASE_JAW, effort=touch, creep=True, measure={"tool": BASE_JAW}),
        Hold(label="steady", group=BASE_JAW, goal=lambda m: m.tool - GUIDE_PLAY_MM, effort=touch),
    ]
    stroke_rows = [
        *take_hold({"radius": AUX_JAW}, cfg.squeeze_torque),
        Hold(label="loosen", group=BASE_JAW, goal=lambda m: m.tool + GUIDE_PLAY_MM),
        Hold(
            label="press", group=Z, goal=cfg.z_offset - cw * cfg.press_mm, effort=press, seconds=0.2
        ),
        # Going in, a stall is a screw that is home. Coming out, it is one that is stuck.
        *carry("turn", turned, turn, accept_stall=cw),
        *steady,
        let_go(hand, AUX_JAW, lambda m: m.radius + cfg.release_clearance, cfg.squeeze_torque),
        reset,
    ]
    rows = [
        Move(label="fingers", goal={tuple(BASE_FINGERS): 0}),
        reset,
        *steady,
        Loop(count=cfg.cycles, rows=stroke_rows),
    ]
    return cfg.sequence(rows, hand, start_mm)
