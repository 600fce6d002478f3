from typing import Literal

from ..files import NonNegative
from ..world import WorldState
from ._goal import GoalOverTime, Verdict
from ._grippers import for_gripper
from ._look import signal


class ContactForceBelow(GoalOverTime):
    """An object was never pressed with more than some force."""

    object_name: str
    """What must not be crushed."""
    max_force: NonNegative
    """The normal force of a gripper's two fingers together, in newtons."""
    gripper: Literal["base", "aux", "both"] = "both"
    """Which grippers the limit applies to, each on its own."""

    def check(self, world: WorldState) -> Verdict:
        return for_gripper(self.gripper, lambda side: self._judge(world, side))

    def _judge(self, world: WorldState, side: str) -> Verdict:
        peak = self.history(signal(world, self.object_name, f"{side}_force")).high
        return Verdict(
            peak <= self.max_force,
            lambda env: (
                f"the {side} gripper's peak force on {self.object_name} in this {self.span} is "
                f"{peak[env]:.2f} N (target: at most {self.max_force:g} N)"
            ),
        )
