"""Open and close a push-and-turn cap: `cap`, pressing down through each opening turn."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from ..config import HandConfig
from ..primitives import Sequence
from . import cap
from ._cap_rows import press_towards
from ._fields import mm, torque


@dataclass
class Config(cap.Config):
    label: str = "Child-safe cap"
    scene: str = "child_safe_bottle"
    child_safe_press_mm: float = mm(
        2.5, "how far below cap_offset to aim: just more than the cap sinks", (2, 6)
    )
    squeeze_torque: float = torque(
        200.0, "the grip, which has to carry the press as well as the turn", (40, 400)
    )


def build(hand: HandConfig, start_mm: Tensor, cfg: Config | None = None, **_: Any) -> Sequence:
    cfg = cfg or Config()
    pressed_z = torch.as_tensor(cfg.cap_offset - cfg.child_safe_press_mm).clamp(min=0)
    return cap.build(hand, start_mm, cfg, press_to_open=press_towards(hand, cfg, pressed_z))
