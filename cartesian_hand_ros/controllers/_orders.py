"""Orders for some of the joints."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ..policy import Action


def only(joints: Sequence[int], new: Action, standing: Action | None) -> Action:
    """`new` for these joints, whose tensors broadcast to [N, J]; the others keep their orders."""
    assert standing is not None
    named = torch.zeros_like(standing.goal_mm, dtype=torch.bool)
    named[:, list(joints)] = True

    def merged(name: str) -> Tensor:
        return torch.where(named, getattr(new, name), getattr(standing, name))

    return Action(merged("goal_mm"), merged("max_speed_mm_s"), merged("effort_limit"))
