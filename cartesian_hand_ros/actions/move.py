from collections.abc import Iterator
from typing import Self

import torch
from pydantic import model_validator
from torch import Tensor

from .. import primitives
from ..config import JOINTS
from ..errors import UnknownNameError
from ..files import Number, Positive, refusal
from ..policy import Policy
from ..pose import Pose, Vector
from ._arm import ArmMotion, carrier, has_rotation, reachable, shifted
from ._jaws import Effort, Rows
from ._objects import body, check_names
from ._stereotype import Stage

# Each kind of target, with the other parameters that it takes.
KINDS = {"joints": {"effort", "tolerance"}, "pose": {"offset"}, "target_name": {"offset"}}


class Move(ArmMotion):
    """Move joints of the hand, or the wrist in a line. A `speed` applies to either."""

    joints: dict[str, Number] | None = None
    """Where joints of the hand go, in metres."""
    pose: Pose | None = None
    """Where the end effector goes. With no rotation, it keeps its own."""
    target_name: str | None = None
    """An object to whose centre the end effector goes, without turning."""
    offset: Vector = (0.0, 0.0, 0.0)
    """From the pose or the object, along the world's axes."""
    effort: Effort | None = None
    """For joints, as a share of the servo's full torque. By default, enough to move them."""
    tolerance: Positive = 0.001
    """For joints: how near counts as there, in metres."""

    @model_validator(mode="after")
    def _has_one_target(self) -> Self:
        given = [kind for kind in KINDS if getattr(self, kind)]
        if len(given) != 1:
            raise ValueError(f"give one of joints, pose and target_name, got {len(given)}")
        unused = self.model_fields_set - {"speed", *KINDS, *KINDS[given[0]]}
        problems = [([name], f"not used with {given[0]}") for name in sorted(unused)]
        problems += [
            (["joints", name], str(UnknownNameError("joint", name, JOINTS)))
            for name in self.joints or ()
            if name not in JOINTS
        ]
        if problems:
            raise refusal(problems)
        return self

    @property
    def observes(self) -> bool:  # type: ignore[override]
        """Only for an object, so that a hand with no perception can move too."""
        return self.target_name is not None

    def phases(self, stage: Stage) -> Iterator[Policy]:
        if self.joints:
            yield self._move_joints(stage, self.joints)
            return
        end = shifted(self._wrist_target(stage), self.offset)
        yield reachable(stage, target=end)
        yield self.straight(stage, "move", end)

    def _move_joints(self, stage: Stage, joints: dict[str, float]) -> Rows:
        travel_mm = dict(zip(JOINTS, stage.hand.per_joint("travel_mm"), strict=True))
        if problems := [
            (["extra_parameters", "joints", name], f"travels from 0 to {most:g} m, not to {to:g}")
            for name, to in joints.items()
            if not 0 <= to <= (most := travel_mm[name] / 1000)
        ]:
            raise refusal(problems)
        row = primitives.Move(
            label="move",
            goal={name: metres * 1000 for name, metres in joints.items()},
            effort=self.effort,
            tolerance_mm=self.tolerance * 1000,
            speed_scale=self.speed * 1000 / stage.hand.top_speed_mm_s if self.speed else 1.0,
        )
        return Rows(stage, "COLLISION", [row])

    def _wrist_target(self, stage: Stage) -> Tensor:
        wrist = carrier(stage).wrist
        if self.pose:
            target = self.pose.tensor(wrist).expand_as(wrist)
            if has_rotation(self.pose):
                return target
        else:
            check_names(stage, target_name=self.target_name)
            target = body(stage, str(self.target_name)).pose
        return torch.cat([target[:, :3], wrist[:, 3:]], dim=1)
