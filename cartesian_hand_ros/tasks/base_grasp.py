"""Close the base jaw on an object, and keep holding it."""

from dataclasses import dataclass
from typing import Any

from torch import Tensor

from ..config import BASE_JAW, HandConfig
from ..primitives import Hold, Probe, Sequence, floored_effort
from ._fields import RowConfig, mm, torque


@dataclass
class Config(RowConfig):
    label: str = "Base grasp"
    scene: str = "bottle"
    squeeze_torque: float = torque(400.0, "the most that the grip may use", (40, 500))
    bite_mm: float = mm(2.0, "how far past contact to aim; more is firmer and hotter", (0, 4))


def build(hand: HandConfig, start_mm: Tensor, cfg: Config | None = None, **_: Any) -> Sequence:
    cfg = cfg or Config()
    squeeze = floored_effort(hand, BASE_JAW, cfg.squeeze_torque)
    rows = [
        Probe(label="probe", group=BASE_JAW, creep=True, measure={"contact_mm": BASE_JAW}),
        Hold(
            label="grip", group=BASE_JAW, goal=lambda m: m.contact_mm - cfg.bite_mm, effort=squeeze
        ),
    ]
    return cfg.sequence(rows, hand, start_mm)
