import math

from ..files import NonNegative
from ..world import WorldState
from ._goal import Goal, Verdict
from ._look import joint, signal


class OnThread(Goal):
    """A threaded part is on its thread, and nearly tight."""

    object_name: str
    """The threaded part."""
    tolerance: NonNegative = math.pi / 2
    """Its greatest angle from tight, in radians."""

    def check(self, world: WorldState) -> Verdict:
        on = signal(world, self.object_name, "threaded").now > 0
        angle = joint(world, self.object_name, "thread").now.abs()

        def message(env: int) -> str:
            state = (
                f"on its thread, {angle[env]:.2f} rad from tight" if on[env] else "off its thread"
            )
            return (
                f"{self.object_name} is {state} (target: tight, tolerance {self.tolerance:.3g} rad)"
            )

        return Verdict(on & (angle <= self.tolerance), message)
