import torch

from ..files import NonNegative
from ..world import WorldState
from ._goal import Verdict
from ._look import box_of
from ._pair import PairGoal

SIDES = ("-x", "-y", "-z", "+x", "+y", "+z")


class Inside(PairGoal):
    """The bounding box of A lies within that of B."""

    max_offset: NonNegative = 0.0
    """How far A may stick out on any side, in metres."""

    def check(self, world: WorldState) -> Verdict:
        a, b = self.object_A_name, self.object_B_name
        (a_low, a_high), (b_low, b_high) = box_of(world, a), box_of(world, b)
        out, side = torch.cat([b_low - a_low, a_high - b_high], dim=1).max(dim=1)

        def message(env: int) -> str:
            if out[env] <= 0:
                return f"{a} is inside {b}, with {out[env].abs():.4f} m to spare"
            return (
                f"{a} sticks {out[env]:.4f} m out of {b} on the {SIDES[side[env]]} side "
                f"(target 0 m, tolerance {self.max_offset:g} m)"
            )

        return Verdict(out <= self.max_offset, message)
