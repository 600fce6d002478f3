from ..files import Positive
from ..world import WorldState
from ._goal import Goal, Verdict
from ._grippers import for_gripper, stalled
from ._look import end_effector, pose_of


class Grasped(Goal):
    """An object is near the end effector, and a jaw is squeezing."""

    robot_name: str
    """The robot that should hold it."""
    arm_name: str | None = None
    """That robot's arm."""
    object_name: str
    """What should be held."""
    max_distance: Positive = 0.08
    """From the end effector to the object's centre, in metres."""
    require_contact: bool = True
    """If false, being near is enough."""

    def check(self, world: WorldState) -> Verdict:
        ee = end_effector(world, self.robot_name, self.arm_name)
        distance = (pose_of(world, self.object_name)[:, :3] - ee[:, :3]).norm(dim=1)
        near = Verdict(
            distance <= self.max_distance,
            lambda env: (
                f"{self.object_name} is {distance[env]:.4f} m from the end effector "
                f"(target 0 m, tolerance {self.max_distance:g} m)"
            ),
        )
        if not self.require_contact:
            return near
        held = for_gripper("any", lambda side: self._squeezed(world, side))
        return Verdict(
            near.satisfied & held.satisfied, lambda env: f"{near.message(env)}; {held.message(env)}"
        )

    def _squeezed(self, world: WorldState, side: str) -> Verdict:
        """Contacts, where they are observed, also tell that it is this object in the jaw."""
        grip = world.thing(self.object_name).signals.get(f"{side}_grip")
        if grip is None:
            return stalled(world.hand, side)
        return Verdict(
            grip.now > 0,
            lambda env: (
                f"the {side} gripper pinches it with {grip.now[env]:.2f} N (target: above 0)"
            ),
        )
