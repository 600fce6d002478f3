from typing import Self

from pydantic import model_validator

from ..files import NonNegative, Positive
from ..world import WorldState
from ._goal import Goal, Verdict
from ._grippers import EMPTY_WIDTH, STALLED_SPEED, Gripper, for_gripper, stalled


class Holding(Goal):
    """A jaw is squeezing something whose width is within a range. It needs no perception."""

    gripper: Gripper = "any"
    """Whose jaw."""
    min_width: NonNegative = EMPTY_WIDTH
    """The least gap between the pads, in metres: twice the position of the jaw."""
    max_width: Positive | None = None
    """The greatest gap, in metres."""
    max_speed: Positive = STALLED_SPEED
    """How fast the gap of a stalled jaw may change, in metres per second."""

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.max_width is not None and self.max_width < self.min_width:
            raise ValueError(f"max_width {self.max_width:g} is below min_width {self.min_width:g}")
        return self

    def check(self, world: WorldState) -> Verdict:
        return for_gripper(
            self.gripper,
            lambda side: stalled(world.hand, side, self.min_width, self.max_width, self.max_speed),
        )
