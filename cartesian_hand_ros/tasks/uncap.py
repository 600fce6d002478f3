"""Unscrew a cap and hold it aside, until `recap`.

The bottle or tube stands upright in the base jaw. Both grips last after the task has ended.
"""

from dataclasses import dataclass
from typing import Any

from torch import Tensor

from ..config import HandConfig
from ..primitives import Sequence
from ._cap_rows import Opening, carry_aside, take_hold, unscrew


@dataclass
class Config(Opening):
    label: str = "Uncap"
    scene: str = "bottle"


def build(hand: HandConfig, start_mm: Tensor, cfg: Config | None = None, **_: Any) -> Sequence:
    cfg = cfg or Config()
    rows = [*take_hold(cfg), *unscrew(hand, cfg), *carry_aside(hand, cfg)]
    return cfg.sequence(rows, hand, start_mm)
