from ..files import Positive
from ..world import WorldState
from ._goal import GoalOverTime, Verdict
from ._look import joint


class SweepAtLeast(GoalOverTime):
    """A joint has covered a range, even if it has since come back."""

    object_name: str
    """The articulated object, or the robot for the hand's own joints."""
    joint_name: str
    """Its joint. That of a threaded part is `thread`."""
    min_sweep: Positive
    """The distance between its extremes, in radians or metres."""

    def check(self, world: WorldState) -> Verdict:
        history = self.history(joint(world, self.object_name, self.joint_name))
        sweep = history.high - history.low
        return Verdict(
            sweep >= self.min_sweep,
            lambda env: (
                f"{self.joint_name} of {self.object_name} swept {sweep[env]:.4f} in this "
                f"{self.span}, between {history.low[env]:.4f} and {history.high[env]:.4f} "
                f"(target: at least {self.min_sweep:g})"
            ),
        )
