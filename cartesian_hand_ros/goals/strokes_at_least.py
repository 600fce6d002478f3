from typing import Annotated

from pydantic import Field

from ..files import Count
from ..world import WorldState, stroke_signal
from ._goal import GoalOverTime, UnobservableError, Verdict
from ._look import joint


class StrokesAtLeast(GoalOverTime):
    """A joint has gone from its low limit to its high limit and back, a number of times."""

    object_name: str
    """The articulated object."""
    joint_name: str
    """One of its parts that has limits."""
    min_strokes: Annotated[Count, Field(ge=1)] = 1
    """A stroke must come within a tenth of the range of each limit."""

    def check(self, world: WorldState) -> Verdict:
        part = f"{self.joint_name} of {self.object_name}"
        position = self.history(joint(world, self.object_name, self.joint_name))
        signals = world.thing(self.object_name).signals
        if (out := signals.get(stroke_signal(self.joint_name))) is None:
            raise UnobservableError(f"the strokes of {part} are not counted: it needs limits")
        history = self.history(out)
        # A part that was out from the start has made only half of its first stroke.
        strokes = (history.losses - history.first).clamp(min=0)
        return Verdict(
            strokes >= self.min_strokes,
            lambda env: (
                f"{part} made {strokes[env]:g} full strokes in this {self.span}, between "
                f"{position.low[env]:.4f} and {position.high[env]:.4f} "
                f"(target: at least {self.min_strokes})"
            ),
        )
