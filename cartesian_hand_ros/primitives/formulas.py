"""Small sums that many tasks need. Each takes numbers or [N] tensors."""

import math

import torch
from torch import Tensor

from ..config import FULL_TORQUE, HandConfig, Z


def floored_effort(hand: HandConfig, dof: int, torque: float | Tensor) -> float | Tensor:
    """`torque` (0-1000) as an effort, raised to the least that moves this joint."""
    floor = hand.per_joint("torque_min_to_move")[dof]
    raised = torque.clamp(min=floor) if isinstance(torque, Tensor) else max(torque, floor)
    return raised / FULL_TORQUE


def lift_effort(hand: HandConfig, register: float | Tensor = 0.0) -> float | Tensor:
    """An effort that raises the z stage against gravity."""
    return floored_effort(hand, Z, register)


def strokes_for_revolutions(
    revolutions: float | Tensor, radius_mm: float | Tensor, finger_span_mm: float | Tensor
) -> Tensor:
    """[N] strokes that turn an object this far, none longer than the span or than half a turn."""
    per_revolution = (torch.as_tensor(radius_mm) * (math.tau / finger_span_mm)).clamp(min=2)
    return (per_revolution * revolutions).ceil().clamp(min=1).long()
