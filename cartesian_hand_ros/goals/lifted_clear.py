from ..files import Positive
from ..world import WorldState
from ._goal import GoalOverTime, Verdict
from ._look import signal


class LiftedClear(GoalOverTime):
    """A threaded part was lifted above its thread, even if it has since come back."""

    object_name: str
    """The threaded part."""
    min_height: Positive
    """The height above where the thread lets go of it, in metres."""

    def check(self, world: WorldState) -> Verdict:
        height = self.history(signal(world, self.object_name, "clearance")).high
        satisfied = height >= self.min_height
        return Verdict(
            satisfied,
            lambda env: (
                f"{self.object_name} was {'' if satisfied[env] else 'not '}lifted clear: its "
                f"greatest height above the end of its thread was {height[env]:.4f} m "
                f"(target: at least {self.min_height:g} m)"
            ),
        )
