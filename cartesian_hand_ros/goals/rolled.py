from ..files import NonNegative, Positive
from ..world import SPIN, WorldState
from ._goal import GoalOverTime, UnobservableError, Verdict


class Rolled(GoalOverTime):
    """An object has turned through an angle about its own z, even if it has since turned back."""

    object_name: str
    """An object with `track_spin`."""
    angle: Positive
    """Between its extremes, in radians. It may be more than a turn."""
    tolerance: NonNegative = 0.1
    """How far short of that angle, or past it, is allowed."""

    def check(self, world: WorldState) -> Verdict:
        if (spin := world.thing(self.object_name).signals.get(SPIN)) is None:
            raise UnobservableError(f"the spin of {self.object_name} is not known: set track_spin")
        history = self.history(spin)
        angle = history.high - history.low
        return Verdict(
            (angle - self.angle).abs() <= self.tolerance,
            lambda env: (
                f"{self.object_name} rolled through {angle[env]:.2f} rad in this {self.span} "
                f"(target {self.angle:g}, tolerance {self.tolerance:g})"
            ),
        )
