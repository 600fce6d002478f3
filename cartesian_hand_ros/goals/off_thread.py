from ..world import WorldState
from ._goal import Goal, Verdict
from ._look import joint, signal


class OffThread(Goal):
    """A threaded part is off its thread."""

    object_name: str
    """The threaded part."""

    def check(self, world: WorldState) -> Verdict:
        off = signal(world, self.object_name, "threaded").now == 0
        angle = joint(world, self.object_name, "thread").now.abs()

        def message(env: int) -> str:
            if off[env]:
                return f"{self.object_name} is off its thread"
            return (
                f"{self.object_name} is still on its thread, {angle[env]:.2f} rad from tight "
                "(target: off the thread)"
            )

        return Verdict(off, message)
