import math
from typing import Literal

from ..files import NonNegative, Positive
from ..world import WorldState
from ._goal import GoalOverTime, Verdict
from ._look import joint, signal


class Screwed(GoalOverTime):
    """A threaded part has turned, and advanced along its thread, in one direction."""

    object_name: str
    """The threaded part."""
    direction: Literal["in", "out"]
    """In is clockwise, towards tight."""
    min_angle: Positive
    """From where it began, in radians."""
    min_advance: NonNegative = 0.0
    """From where it began, in metres."""

    def check(self, world: WorldState) -> Verdict:
        sign = 1 if self.direction == "out" else -1
        angle, advance = (
            sign * (quantity.now - self.history(quantity).first)
            for quantity in (
                joint(world, self.object_name, "thread"),
                signal(world, self.object_name, "clearance"),
            )
        )
        return Verdict(
            (angle >= self.min_angle) & (advance >= self.min_advance),
            lambda env: (
                f"{self.object_name} went {self.direction} by {angle[env]:z.2f} rad "
                f"({angle[env] / math.tau:z.2f} turns) and {advance[env]:z.4f} m in this "
                f"{self.span} (target: at least {self.min_angle:g} rad and {self.min_advance:g} m)"
            ),
        )
