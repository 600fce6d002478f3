"""Unscrew a bottle's cap, carry it aside, and screw it back on.

The bottle stands upright in the base jaw, which still holds it at the end.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import torch
from torch import Tensor

from ..config import AUX_FINGERS, AUX_JAW, AUX_LEFT, AUX_RIGHT, BASE_JAW, JAWS, HandConfig, Z
from ..guard import SUSTAINABLE_EFFORT
from ..primitives import (
    Hold,
    Loop,
    Move,
    Probe,
    Sequence,
    Twist,
    TwistPress,
    floored_effort,
    lift_effort,
    strokes_for_revolutions,
)
from ._fields import RowConfig, mm, setting, torque

DEEPEST_PRESS_MM = 5.0
BRACE = 2.0  # times the closing grip, so that a tight cap slips and does not spin the bottle


@dataclass
class Config(RowConfig):
    label: str = "Cycle cap"
    scene: str = "bottle"
    cap_offset: float = mm(15.0, "the z at which the aux jaw is level with the cap", (0, 40))
    finger_stroke: float = mm(45.0, "the longest slide of a finger in one stroke", (10, 50))
    release_clearance: float = mm(5.0, "how far the jaw opens between strokes", (1, 10))
    lift_mm: float = mm(50.0, "the z to which the cap is lifted", (5, 50))
    down_stroke_z: float = mm(13.0, "the z to press towards while closing", (0, 40))
    num_revs_up: float = setting(1.0, "turns", "how far to unscrew", (0, 6))
    num_revs_down: float = setting(
        1.25, "turns", "how far to screw back on: more than it came off", (0, 6)
    )
    squeeze_torque: float = torque(
        80.0, "the grip on the bottle, and on the cap to open", (40, 500)
    )
    close_squeeze_torque: float = torque(80.0, "the grip on the cap to close", (10, 500))
    close_torque: float = torque(150.0, "the fingers' push while closing", (0, 300))
    lift_torque: float = torque(500.0, "for raising the z stage", (100, 1000))
    reinsert_z_torque: float = torque(50.0, "for lowering the cap onto its thread", (50, 400))
    clear_wait_s: float = setting(1.0, "s", "how long the cap is held aside", (0, 10))
    cycles: int = setting(1, "times", "off and on again; 0 repeats until cancelled", (0, 10))


def build(hand: HandConfig, start_mm: Tensor, cfg: Config | None = None, **_: Any) -> Sequence:
    cfg = cfg or Config()
    squeeze = cfg.squeeze_torque / 1000
    close_squeeze = torch.as_tensor(cfg.close_squeeze_torque) / 1000
    brace = (BRACE * close_squeeze).clamp(max=SUSTAINABLE_EFFORT).clamp(min=squeeze)
    lift = lift_effort(hand, cfg.lift_torque)
    lower = floored_effort(hand, Z, cfg.reinsert_z_torque)
    middle = cfg.finger_stroke / 2
    offset = torch.as_tensor(cfg.cap_offset)
    press_z = torch.as_tensor(cfg.down_stroke_z).clamp(offset - DEEPEST_PRESS_MM, offset)
    cycles = torch.as_tensor(cfg.cycles)

    def clear_of_cap(m: Any) -> Tensor:
        return m.radius + cfg.release_clearance

    def twist(label: str, turns: float, **options: Any) -> Twist:
        @lru_cache(maxsize=1)
        def strokes(m: Any) -> Tensor:
            return strokes_for_revolutions(turns, m.radius, cfg.finger_stroke)

        return Twist(
            label=label,
            jaw=AUX_JAW,
            left=AUX_LEFT,
            right=AUX_RIGHT,
            radius=lambda m: m.radius,
            clearance=cfg.release_clearance,
            count=strokes,
            span=lambda m: m.radius * (turns * math.tau) / strokes(m),
            **options,
        )

    def let_go(label: str) -> Move:
        return Move(label=label, goal={AUX_JAW: clear_of_cap}, effort=squeeze, loaded=True)

    cycle = [
        twist("open", cfg.num_revs_up, grip=squeeze),
        let_go("release"),
        Move(label="centre", goal={AUX_FINGERS: middle}),
        Hold(label="centre hold", seconds=0.2),
        Probe(label="regrip", group=AUX_JAW, creep=True, grip=squeeze),
        Move(label="lift", goal={Z: cfg.lift_mm}, effort=lift, tolerance_mm=2),
        Move(label="cap clear", goal={AUX_FINGERS: 0}, tolerance_mm=4),
        Hold(label="cap clear wait", seconds=cfg.clear_wait_s, interruptible=True),
        Move(label="cap align", goal={AUX_FINGERS: middle}),
        Move(
            label="put back",
            goal={Z: cfg.cap_offset},
            effort=lower,
            creep=True,
            accept_stall=True,
            tolerance_mm=5,
        ),
        Hold(label="brace", group=BASE_JAW, goal=0, effort=brace),
        twist(
            "close",
            cfg.num_revs_down,
            reverse=True,
            grip=close_squeeze,
            turn=floored_effort(hand, AUX_LEFT, cfg.close_torque),
            press=TwistPress(Z, True, press_z, cfg.cap_offset, lower, lift),
            stop_on_stall=True,
        ),
        let_go("let go"),
        Hold(label="ease", group=BASE_JAW, goal=0, effort=squeeze),
    ]
    rows = [
        Move(label="height", goal={Z: cfg.cap_offset}),
        Probe(label="probe", group=JAWS, creep=True, measure={"radius": AUX_JAW}),
        Hold(label="grip", group=JAWS, goal=0, effort=squeeze),
        Loop(count=torch.where(cycles > 0, cycles, math.inf), rows=cycle),
        Move(label="present", goal={AUX_FINGERS: 0}, tolerance_mm=4),
    ]
    return cfg.sequence(rows, hand, start_mm)
