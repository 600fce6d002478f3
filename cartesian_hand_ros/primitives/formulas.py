"""Small sums that many tasks need. Each takes numbers or [N] tensors."""

import math

import torch
from torch import Tensor

from ..config import FULL_TORQUE, HandConfig, Z


def floored_effort(hand: HandConfig, dof: int, torque: float | Tensor) -> float | Tensor:
    """`torque` (0-1000) as an effort, raised to the least that moves this joint."""
    return _at_least(torque, hand.per_joint("torque_min_to_move")[dof]) / FULL_TORQUE


def lift_effort(hand: HandConfig, register: float | Tensor = 0.0) -> float | Tensor:
    """An effort that raises the z stage against gravity."""
    return floored_effort(hand, Z, register)


def strokes_for_revolutions(
    revolutions: float | Tensor, radius_mm: float | Tensor, finger_span_mm: float | Tensor
) -> Tensor:
    """[N] strokes that turn an object this far, none longer than the span or than half a turn."""
    strokes = torch.as_tensor(radius_mm) * (revolutions * math.tau / finger_span_mm)
    fewest = _at_least(2 * revolutions, 1)
    return strokes.clamp(min=fewest).ceil_().long()


def _at_least(value: float | Tensor, floor: float) -> float | Tensor:
    return value.clamp(min=floor) if isinstance(value, Tensor) else max(value, floor)
