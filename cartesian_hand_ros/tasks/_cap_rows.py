"""The fields and the stretches of rows that the cap tasks share.

The base jaw holds the container upright, and the aux gripper works its cap, of radius `m.radius`.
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
    Move,
    Probe,
    Row,
    Twist,
    TwistPress,
    floored_effort,
    lift_effort,
    strokes_for_revolutions,
)
from ._fields import RowConfig, mm, setting, torque
from ._rows import finger_effort

DEEPEST_PRESS_MM = 5.0
BRACE = 2.0  # times the closing grip, so that a tight cap slips and does not spin the bottle


@dataclass(kw_only=True)
class Handling(RowConfig):
    cap_offset: float = mm(15.0, "the z at which the aux jaw is level with the cap", (0, 40))
    finger_stroke: float = mm(45.0, "the longest slide of a finger in one stroke", (10, 50))
    release_clearance: float = mm(5.0, "how far the jaw opens between strokes", (1, 10))
    squeeze_torque: float = torque(
        80.0, "the grip on the bottle, and on the cap to open", (40, 500)
    )
    lift_torque: float = torque(500.0, "for raising the z stage", (100, 1000))


@dataclass(kw_only=True)
class Opening(Handling):
    num_revs_up: float = setting(1.0, "turns", "how far to unscrew", (0, 6))
    lift_mm: float = mm(50.0, "the z to which the cap is lifted", (5, 50))


@dataclass(kw_only=True)
class Closing(Handling):
    num_revs_down: float = setting(
        1.25, "turns", "how far to screw back on: more than it came off", (0, 6)
    )
    down_stroke_z: float = mm(13.0, "the z to press towards while closing", (0, 40))
    close_squeeze_torque: float = torque(80.0, "the grip on the cap to close", (10, 500))
    close_torque: float = torque(
        150.0, "the fingers' push while closing; raised to carry a load", (0, 300)
    )
    reinsert_z_torque: float = torque(50.0, "for pressing the cap down", (50, 400))


def take_hold(cfg: Handling) -> list[Row]:
    return [
        Move(label="height", goal={Z: cfg.cap_offset}),
        Probe(label="probe", group=JAWS, creep=True, measure={"radius": AUX_JAW}),
        Hold(label="grip", group=JAWS, goal=0, effort=_squeeze(cfg)),
    ]


def unscrew(hand: HandConfig, cfg: Opening, press: TwistPress | None = None) -> list[Row]:
    turn = finger_effort(hand, AUX_FINGERS, cfg.squeeze_torque)
    return [
        _twist(
            cfg, "open", cfg.num_revs_up, grip=_squeeze(cfg), effort=turn, loaded=True, press=press
        ),
        _let_go(cfg, "release"),
    ]


def carry_aside(hand: HandConfig, cfg: Opening) -> list[Row]:
    lift = lift_effort(hand, cfg.lift_torque)
    return [
        Move(label="centre", goal={AUX_FINGERS: cfg.finger_stroke / 2}),
        Hold(label="centre hold", seconds=0.2),
        Probe(label="regrip", group=AUX_JAW, creep=True, grip=_squeeze(cfg)),
        Move(label="lift", goal={Z: cfg.lift_mm}, effort=lift, tolerance_mm=2),
        retract("cap clear"),
        # A cap that stayed on has left one of the jaws empty.
        expect_grip(hand, cfg, AUX_JAW, label="check cap", hint="the cap never came off, or fell"),
        expect_grip(hand, cfg, BASE_JAW, label="check bottle", hint="the bottle left the base jaw"),
    ]


def carry_back(hand: HandConfig, cfg: Closing) -> list[Row]:
    return [
        Move(label="cap align", goal={AUX_FINGERS: cfg.finger_stroke / 2}),
        Move(
            label="put back",
            goal={Z: cfg.cap_offset},
            effort=floored_effort(hand, Z, cfg.reinsert_z_torque),
            creep=True,
            accept_stall=True,
        ),
    ]


def screw_on(hand: HandConfig, cfg: Closing) -> list[Row]:
    grip = torch.as_tensor(cfg.close_squeeze_torque) / 1000
    brace = (BRACE * grip).clamp(max=SUSTAINABLE_EFFORT).clamp(min=_squeeze(cfg))
    offset = torch.as_tensor(cfg.cap_offset)
    press_z = torch.as_tensor(cfg.down_stroke_z).clamp(offset - DEEPEST_PRESS_MM, offset)
    return [
        Hold(label="brace", group=BASE_JAW, goal=0, effort=brace),
        _twist(
            cfg,
            "close",
            cfg.num_revs_down,
            reverse=True,
            grip=grip,
            turn=finger_effort(hand, AUX_FINGERS, cfg.close_torque),
            press=press_towards(hand, cfg, press_z),
            stop_on_stall=True,
        ),
        _let_go(cfg, "let go"),
        Hold(label="ease", group=BASE_JAW, goal=0, effort=_squeeze(cfg)),
    ]


def expect_grip(hand: HandConfig, cfg: Handling, jaw: int, **options: Any) -> Probe:
    """Fails if the jaw can close to its goal, because it holds nothing."""
    effort = floored_effort(hand, jaw, cfg.squeeze_torque)
    return Probe(group=jaw, effort=effort, creep=True, **options)


def retract(label: str) -> Move:
    return Move(label=label, goal={AUX_FINGERS: 0}, tolerance_mm=4)


def press_towards(hand: HandConfig, cfg: Closing, z_mm: float | Tensor) -> TwistPress:
    down = floored_effort(hand, Z, cfg.reinsert_z_torque)
    return TwistPress(Z, True, z_mm, cfg.cap_offset, down, lift_effort(hand, cfg.lift_torque))


def _squeeze(cfg: Handling) -> float:
    return cfg.squeeze_torque / 1000


def _let_go(cfg: Handling, label: str) -> Move:
    clear = {AUX_JAW: lambda m: m.radius + cfg.release_clearance}
    return Move(label=label, goal=clear, effort=_squeeze(cfg), loaded=True)


def _twist(cfg: Handling, label: str, turns: float, **options: Any) -> Twist:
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
