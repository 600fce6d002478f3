import torch
from pydantic import Field

from ..files import NonNegative, Number
from ..world import WorldState
from ._goal import Goal, Verdict
from ._look import joint


class ArticulatedJointState(Goal):
    """Joints of an object, or of the hand, are at given positions."""

    object_name: str
    """The articulated object, or the robot for the hand's own joints."""
    joint_positions: dict[str, Number] = Field(min_length=1)
    """Each joint's target, in radians or metres."""
    tolerance: NonNegative = 0.001
    """How far each joint may be from its target."""

    def check(self, world: WorldState) -> Verdict:
        targets = self.joint_positions
        actual = {name: joint(world, self.object_name, name).now for name in targets}
        errors = {name: (actual[name] - target).abs() for name, target in targets.items()}
        near = {name: error <= self.tolerance for name, error in errors.items()}
        satisfied = torch.stack(list(near.values())).all(0)

        def message(env: int) -> str:
            return "; ".join(
                f"{name} of {self.object_name} is at {actual[name][env]:.4f} (target {target:g}, "
                f"error {errors[name][env]:.4f}, tolerance {self.tolerance:g})"
                for name, target in targets.items()
                if near[name][env] == satisfied[env]
            )

        return Verdict(satisfied, message)
