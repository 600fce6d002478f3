"""Screw back on the cap that `uncap` holds aside.

It needs nothing from `uncap` but the two grips, so it may come any time later. Give both tasks the
same `cap_offset` and `finger_stroke`.
"""

from dataclasses import dataclass
from typing import Any

from torch import Tensor

from ..config import AUX_JAW, BASE_JAW, HandConfig
from ..guard import GRIP_BITE_MM
from ..primitives import Probe, Sequence
from ._cap_rows import Closing, carry_back, expect_grip, retract, screw_on


@dataclass
class Config(Closing):
    label: str = "Recap"
    scene: str = "bottle"
    follows: str = "uncap"


def build(hand: HandConfig, start_mm: Tensor, cfg: Config | None = None, **_: Any) -> Sequence:
    cfg = cfg or Config()

    def check(jaw: int, **options: Any) -> Probe:
        """An empty jaw fails within a millimetre, before anything else has moved."""
        return expect_grip(hand, cfg, jaw, goal=start_mm[:, jaw] - GRIP_BITE_MM, **options)

    rows = [
        check(AUX_JAW, label="expect the cap from uncap", measure={"radius": AUX_JAW}),
        check(BASE_JAW, label="expect the bottle from uncap"),
        *carry_back(hand, cfg),
        *screw_on(hand, cfg),
        retract("present"),
    ]
    return cfg.sequence(rows, hand, start_mm)
