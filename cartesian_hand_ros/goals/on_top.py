from typing import Literal

import torch
from torch import Tensor

from ..files import NonNegative
from ..world import WorldState
from ._goal import Verdict
from ._look import box_of
from ._pair import PairGoal

LEAST_RISE = 0.0005  # m; two objects that stand on one table differ by less


class OnTop(PairGoal):
    """A rests on B, as judged by their bounding boxes."""

    max_horizontal_offset: NonNegative = 0.01
    """The distance between the centres, in metres. Only for `center_distance`."""
    max_vertical_offset: NonNegative = 0.02
    """How far the bottom of A may be above the top of B, in metres."""
    horizontal_check_mode: Literal["inside_xy", "center_distance"] = "inside_xy"
    """Whether the centre of A must be anywhere over B, or near the centre of B."""

    def check(self, world: WorldState) -> Verdict:
        a, b = self.object_A_name, self.object_B_name
        (a_low, a_high), (b_low, b_high) = box_of(world, a), box_of(world, b)
        gap = a_low[:, 2] - b_high[:, 2]
        # Bottom against bottom, because what lies in a tray is below the tray's rim.
        rise = a_low[:, 2] - b_low[:, 2]
        least = ((b_high[:, 2] - b_low[:, 2]) / 2).clamp(max=LEAST_RISE)
        above = (rise >= least) & (a_high[:, 2] >= a_low[:, 2])
        over = self._over((a_low + a_high)[:, :2] / 2, b_low[:, :2], b_high[:, :2])

        def message(env: int) -> str:
            height = (
                f"the bottom of {a} is {gap[env]:+.4f} m from the top of {b} "
                f"(target 0 m, tolerance {self.max_vertical_offset:g} m)"
            )
            if not above[env]:
                height = (
                    f"{a} is beneath or beside {b}: its bottom is {rise[env]:+.4f} m from the "
                    f"bottom of {b} (target: at least {least[env]:.2g} m above)"
                )
            return f"{height}; {over.message(env)}"

        return Verdict(above & (gap <= self.max_vertical_offset) & over.satisfied, message)

    def _over(self, centre: Tensor, low: Tensor, high: Tensor) -> Verdict:
        if self.horizontal_check_mode == "center_distance":
            offset, tolerance, place = (
                centre - (low + high) / 2,
                self.max_horizontal_offset,
                "centre",
            )
        else:
            offset = torch.maximum(low - centre, centre - high).clamp(min=0)
            tolerance, place = 0.0, "outline"
        distance = offset.norm(dim=1)
        return Verdict(
            distance <= tolerance,
            lambda env: (
                f"seen from above, its centre is {distance[env]:.4f} m off the {place} of "
                f"{self.object_B_name} (target 0 m, tolerance {tolerance:g} m)"
            ),
        )
