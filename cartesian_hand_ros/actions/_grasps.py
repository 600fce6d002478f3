"""Chooses how to hold an object, from its pose and its box."""

import math
from typing import Literal

import torch
from torch import Tensor

from ..pose import from_euler, rotate
from ._objects import Body

Direction = Literal["top", "side"]

# From the end effector, with every joint at 0.
FINGERTIP_M = 0.010
PAD_EDGE_M = 0.016

GROUND_CLEARANCE_M = 0.002
BELOW_TOP_M = 0.036  # on a tall object; from the side, this leaves its cap to the aux gripper
SIDE_DEPTH_M = 0.015  # behind the end effector, where the fingers can still roll a cap
CLEARLY_NARROWER = 0.05  # of the two sides' sum; for less, the wrist does not turn further


def heading(pose: Tensor) -> Tensor:
    """[N] the yaw of a wrist, read from its jaw's axis, which is level in every grasp."""
    x, y, _ = rotate(pose[:, 3:], pose.new_tensor([0, 1, 0])).unbind(1)
    return torch.atan2(-x, y)


def narrow_way(item: Body, preferred: Tensor) -> tuple[Tensor, Tensor]:
    """The [N] heading near `preferred` that puts the jaw across the narrow side, and its width."""
    axes = rotate(item.pose[:, None, 3:], torch.eye(3).to(item.pose))
    level = axes.take_along_dim(axes[..., 2:].abs().argmin(dim=1, keepdim=True), dim=1)[:, 0]
    aside = torch.atan2(level[:, 1], level[:, 0]) - preferred
    aside = (aside + math.pi / 4) % (math.pi / 2) - math.pi / 4
    yaw = preferred + aside

    # The world-aligned box of a turned rectangle gives the sum and the difference of its sides.
    (x, y, _), cos, sin = item.size.unbind(1), yaw.cos().abs(), yaw.sin().abs()
    both = (x + y) / (cos + sin)
    wider_across = ((y - x) / (cos - sin)).nan_to_num().clamp(-both, both)
    quarter = torch.copysign(torch.full_like(yaw, math.pi / 2), -aside)
    turns = wider_across > CLEARLY_NARROWER * both
    return yaw + turns * quarter, (both - wider_across.abs()) / 2


def grip(item: Body, direction: Direction, yaw: Tensor, pads: Tensor) -> tuple[Tensor, Tensor]:
    """The wrist's [N, 7] pose, and the [N] most that the object can measure between the pads.

    `pads` is [N, 3]: where the gripper is, in the end effector's frame.
    """
    from_top = direction == "top"
    pitch = torch.full_like(yaw, math.pi / 2 if from_top else 0)
    q = from_euler(torch.stack([torch.zeros_like(yaw), pitch, yaw], dim=1))
    centre = (item.low + item.high) / 2
    hangs = FINGERTIP_M if from_top else PAD_EDGE_M + pads[:, 2]
    lowest = item.low[:, 2] + hangs + GROUND_CLEARANCE_M
    height = centre[:, 2].maximum(item.high[:, 2] - BELOW_TOP_M).maximum(lowest)
    point = torch.cat([centre[:, :2], height[:, None]], dim=1)
    held_at = pads if from_top else pads - pads.new_tensor([SIDE_DEPTH_M, 0, 0])
    width = item.size[:, 0] * yaw.sin().abs() + item.size[:, 1] * yaw.cos().abs()
    return torch.cat([point - rotate(q, held_at), q], dim=1), width
