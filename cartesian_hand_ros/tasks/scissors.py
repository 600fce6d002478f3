"""Open and close a pair of scissors, with one handle in each jaw.

The z stage works the pivot. Both handles are still held at the end.
"""

import math
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from ..config import AUX_JAW, BASE_JAW, HandConfig, Z
from ..errors import TaskError
from ..primitives import Loop, Move, Sequence, lift_effort
from ._fields import RowConfig, mm, setting, torque
from ._rows import carry, push, take_hold


@dataclass
class Config(RowConfig):
    label: str = "Open scissors"
    scene: str = "scissors"
    handle_offset: float = mm(5.0, "the z at which the aux jaw is level with its handle", (5, 40))
    travel: float = mm(25.0, "how far the handles move", (5, 40))
    normally_closed: bool = setting(True, "true or false", "whether they start and end shut")
    overcut_mm: float = mm(4.0, "how far past shut to aim, in case a handle has slipped", (0, 5))
    num_cuts: int = setting(1, "times", "open and shut", (1, 10), (1, math.inf))
    squeeze_torque: float = torque(350.0, "the grip on each handle", (50, 400))
    cut_torque: float = torque(100.0, "for shutting; raised to the floor", (50, 400))
    lift_torque: float = torque(300.0, "for opening; likewise raised", (50, 400))
    timeout_margin: float = setting(3.0, "times", "long, since z is slow under this load", (1, 4))


def build(hand: HandConfig, start_mm: Tensor, cfg: Config | None = None, **_: Any) -> Sequence:
    cfg = cfg or Config()
    starts_shut = torch.as_tensor(cfg.normally_closed).unique()
    if len(starts_shut) > 1:
        raise TaskError("normally_closed orders the rows, so it must be the same in every env")
    shut = cfg.handle_offset - (0 if starts_shut else cfg.travel)
    if (torch.as_tensor(shut) < 0).any():
        raise TaskError("scissors that start open need a handle_offset of at least their travel")
    lift = lift_effort(hand, cfg.lift_torque)
    opening = carry("open", {Z: shut + cfg.travel}, lift)
    cutting = push(hand, "cut", torch.as_tensor(shut - cfg.overcut_mm).clamp(min=0), cfg.cut_torque)
    rows = [
        Move(label="height", goal={Z: cfg.handle_offset}),
        *take_hold({"lower_handle": BASE_JAW, "upper_handle": AUX_JAW}, cfg.squeeze_torque),
        Loop(
            count=cfg.num_cuts,
            rows=[*opening, *cutting] if starts_shut else [*cutting, *opening],
        ),
    ]
    return cfg.sequence(rows, hand, start_mm)
