from typing import Literal

from ..files import Positive
from ..world import WorldState
from ._goal import GoalOverTime, Verdict
from ._grippers import Gripper, for_gripper
from ._look import signal


class ContactForceAbove(GoalOverTime):
    """A gripper pressed on an object with at least some force."""

    object_name: str
    """What is pressed."""
    min_force: Positive
    """The normal force of both fingers together, in newtons."""
    gripper: Gripper = "any"
    """What presses it."""
    measure: Literal["peak", "lowest", "present"] = "peak"
    """Whether the force must have been reached once, kept throughout, or be there now."""

    def check(self, world: WorldState) -> Verdict:
        return for_gripper(self.gripper, lambda side: self._judge(world, side))

    def _judge(self, world: WorldState, side: str) -> Verdict:
        quantity = signal(world, self.object_name, f"{side}_force")
        force, when = quantity.now, ""
        if self.measure != "present":
            history = self.history(quantity)
            force = history.high if self.measure == "peak" else history.low
            when = f" in this {self.span}"
        return Verdict(
            force >= self.min_force,
            lambda env: (
                f"the {side} gripper's {self.measure} force on {self.object_name}{when} is "
                f"{force[env]:.2f} N (target: at least {self.min_force:g} N)"
            ),
        )
