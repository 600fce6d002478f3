from ..files import Count
from ..world import WorldState
from ._goal import GoalOverTime, Verdict
from ._grippers import Gripper, for_gripper
from ._look import signal


class ContactsAlive(GoalOverTime):
    """A gripper pinches an object now, and has not lost it since it took hold."""

    object_name: str
    """What is held."""
    gripper: Gripper = "any"
    """What holds it."""
    max_losses: Count = 0
    """How often the pinch may have lapsed for a tenth of a second or more."""

    def check(self, world: WorldState) -> Verdict:
        return for_gripper(self.gripper, lambda side: self._judge(world, side))

    def _judge(self, world: WorldState, side: str) -> Verdict:
        grip = signal(world, self.object_name, f"{side}_grip")
        history = self.history(grip)
        satisfied = (grip.now > 0) & (history.losses <= self.max_losses)

        def message(env: int) -> str:
            if satisfied[env]:
                verb = "holds"
            elif history.losses[env] > self.max_losses:
                verb = "lost"
            else:
                verb = "no longer pinches" if history.high[env] > 0 else "never pinched"
            return (
                f"the {side} gripper {verb} {self.object_name}: its grip is {grip.now[env]:.2f} N "
                f"(target: above 0 N), with {history.losses[env]:g} lapses in this {self.span} "
                f"(tolerance {self.max_losses})"
            )

        return Verdict(satisfied, message)
