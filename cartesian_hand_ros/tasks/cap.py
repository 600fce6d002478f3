"""Unscrew a bottle's cap, carry it aside, and screw it back on.

The bottle stands upright in the base jaw, which still holds it at the end.
"""

import math
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from ..config import HandConfig
from ..primitives import Hold, Loop, Sequence, TwistPress
from ._cap_rows import (
    Closing,
    Opening,
    carry_aside,
    carry_back,
    retract,
    screw_on,
    take_hold,
    unscrew,
)
from ._fields import setting


@dataclass
class Config(Closing, Opening):
    label: str = "Cycle cap"
    scene: str = "bottle"
    clear_wait_s: float = setting(1.0, "s", "how long the cap is held aside", (0, 10))
    cycles: int = setting(1, "times", "off and on again; 0 repeats until cancelled", (0, 10))


def build(
    hand: HandConfig,
    start_mm: Tensor,
    cfg: Config | None = None,
    press_to_open: TwistPress | None = None,
    **_: Any,
) -> Sequence:
    cfg = cfg or Config()
    cycles = torch.as_tensor(cfg.cycles)
    cycle = [
        *unscrew(hand, cfg, press_to_open),
        *carry_aside(hand, cfg),
        Hold(label="cap clear wait", seconds=cfg.clear_wait_s, interruptible=True),
        *carry_back(hand, cfg),
        *screw_on(hand, cfg),
    ]
    rows = [
        *take_hold(cfg),
        Loop(count=torch.where(cycles > 0, cycles, math.inf), rows=cycle),
        retract("present"),
    ]
    return cfg.sequence(rows, hand, start_mm)
