"""Open the base jaw, and let go of what it holds."""

from dataclasses import dataclass
from typing import Any

from torch import Tensor

from ..config import BASE_JAW, HandConfig
from ..primitives import Move, Sequence, floored_effort
from ._fields import RowConfig, mm, torque


@dataclass
class Config(RowConfig):
    label: str = "Base release"
    scene: str = "bottle"
    release_mm: float = mm(50.0, "the half-gap to open to; at most the jaw's travel", (0, 50))
    release_torque: float = torque(150.0, "for opening; raised to the jaw's floor", (50, 400))


def build(hand: HandConfig, start_mm: Tensor, cfg: Config | None = None, **_: Any) -> Sequence:
    cfg = cfg or Config()
    opening = hand.upper()[BASE_JAW].clamp(max=cfg.release_mm)
    effort = floored_effort(hand, BASE_JAW, cfg.release_torque)
    release = Move(label="release", goal={BASE_JAW: opening}, effort=effort)
    return cfg.sequence([release], hand, start_mm)
