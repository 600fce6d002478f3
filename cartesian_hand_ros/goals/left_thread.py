from ..world import WorldState
from ._goal import GoalOverTime, Verdict
from ._look import joint, signal


class LeftThread(GoalOverTime):
    """A threaded part came off its thread, even if it has since gone back on."""

    object_name: str
    """The threaded part."""

    def check(self, world: WorldState) -> Verdict:
        threaded = self.history(signal(world, self.object_name, "threaded"))
        angle = self.history(joint(world, self.object_name, "thread"))
        # A part that was off from the start has not left anything.
        satisfied = ((threaded.first > 0) & (threaded.low == 0)) | (threaded.losses > 0)

        def message(env: int) -> str:
            turned = f"it turned {angle.high[env] - angle.low[env]:.2f} rad"
            if satisfied[env]:
                return f"{self.object_name} came off its thread: {turned}"
            if threaded.first[env] == 0:
                turned = f"it was already off when this {self.span} began"
            return f"{self.object_name} never came off its thread: {turned}"

        return Verdict(satisfied, message)
