"""Open the joints of an empty hand one at a time, to show which is which."""

from dataclasses import dataclass
from typing import Any

from torch import Tensor

from ..config import LABELS, N_DOF, HandConfig
from ..primitives import Hold, Move, Row, Sequence
from ._fields import RowConfig, mm, setting

ALL_JOINTS = tuple(range(N_DOF))


@dataclass
class Config(RowConfig):
    label: str = "Joint monkey"
    scene: str = "empty"
    open_fraction: float = setting(0.9, "of travel", "how far each joint opens", (0.5, 0.98))
    margin_mm: float = mm(1.0, "how far from its stop each joint closes", (0, 5))
    dwell: float = setting(0.5, "s", "the pause after each move", (0, 3))
    speed_mm_s: float = setting(65.0, "mm/s", "for every move", (10, 83))


def build(hand: HandConfig, start_mm: Tensor, cfg: Config | None = None, **_: Any) -> Sequence:
    cfg = cfg or Config()

    def visit(label: str, dofs: Any, goal: float) -> list[Row]:
        return [
            Move(label=label, goal={dofs: goal}, speed_scale=cfg.speed_mm_s / hand.top_speed_mm_s),
            Hold(label=label, seconds=cfg.dwell),
        ]

    rows = visit("close all", ALL_JOINTS, cfg.margin_mm)
    for dof, travel in enumerate(hand.per_joint("travel_mm")):
        rows += visit(LABELS[dof], dof, travel * cfg.open_fraction)
    rows += visit("close all", ALL_JOINTS, cfg.margin_mm)
    return cfg.sequence(rows, hand, start_mm)
