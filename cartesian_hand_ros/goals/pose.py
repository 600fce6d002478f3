# ruff: noqa: N815
import math
from typing import Any, Literal, Self

import torch
from pydantic import ValidationInfo, field_validator, model_validator
from torch import Tensor

from ..files import NonNegative, Strict
from ..pose import Pose, Quaternion, Vector, angle, compose, distance
from ..world import WorldState
from ._goal import Goal, Verdict
from ._look import end_effector, pose_of


class EndEffector(Strict):
    robot_name: str
    """The robot that carries it."""
    arm_name: str | None = None
    """That robot's arm."""


class Spawnable(Strict):
    spawnable_name: str
    """An object, or the robot for the pose of its base."""


Source = Literal["ee", "spawnable", "pose"]
Params = EndEffector | Spawnable | Pose
PARAMS: dict[str, type[Params]] = {"ee": EndEffector, "spawnable": Spawnable, "pose": Pose}


class PoseGoal(Goal):
    """Pose A is within tolerance of pose B, after an offset in the frame of B."""

    position_tolerance: NonNegative | None = None
    """In metres. Null leaves the position unchecked."""
    rotation_tolerance: NonNegative | None = None
    """In radians, up to pi. Null leaves the rotation unchecked."""
    position_offset: Vector = (0.0, 0.0, 0.0)
    """Moves the target along the axes of B, in metres."""
    rotation_offset: Quaternion = (1.0, 0.0, 0.0, 0.0)
    """Turns the target about the axes of B, as w x y z."""
    pose_A_source: Source = "ee"
    """Where pose A comes from."""
    pose_A_params: Params
    """Which end effector, object or literal pose A is."""
    pose_B_source: Source = "spawnable"
    """Where pose B comes from."""
    pose_B_params: Params
    """Which end effector, object or literal pose B is."""

    @field_validator("pose_A_params", "pose_B_params", mode="wrap")
    @classmethod
    def _fit_the_source(cls, raw: Any, _handler: Any, info: ValidationInfo) -> Any:
        source = info.data.get(str(info.field_name).replace("params", "source"))
        return PARAMS[source].model_validate(raw) if source else raw

    @field_validator("rotation_tolerance")
    @classmethod
    def _in_radians(cls, tolerance: float | None) -> float | None:
        if tolerance is not None and tolerance > math.pi:
            raise ValueError(
                f"{tolerance:g} is above pi, so every rotation would pass; "
                f"{tolerance:g} degrees are {math.radians(tolerance):.4f} radians"
            )
        return tolerance

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if self.position_tolerance is None and self.rotation_tolerance is None:
            raise ValueError("give position_tolerance or rotation_tolerance, or every pose passes")
        return self

    def check(self, world: WorldState) -> Verdict:
        a, target = _resolve(self.pose_A_params, world), self.target(world)
        metres, radians = distance(a, target), angle(a, target)
        satisfied = torch.ones_like(metres, dtype=torch.bool)
        if self.position_tolerance is not None:
            satisfied &= metres <= self.position_tolerance
        if self.rotation_tolerance is not None:
            satisfied &= radians <= self.rotation_tolerance

        def message(env: int) -> str:
            parts = []
            if self.position_tolerance is not None:
                parts.append(
                    f"at {_show(a[env, :3])}, {metres[env]:.4f} m from the target "
                    f"{_show(target[env, :3])} (tolerance {self.position_tolerance:g} m)"
                )
            if self.rotation_tolerance is not None:
                parts.append(
                    f"turned to {_show(a[env, 3:])}, {radians[env]:.4f} rad from the target "
                    f"{_show(target[env, 3:])} (tolerance {self.rotation_tolerance:g} rad)"
                )
            return f"{_label(self.pose_A_params)} is {' and '.join(parts)}"

        return Verdict(satisfied, message)

    def target(self, world: WorldState) -> Tensor:
        """[N, 7] where A should be: pose B with the offsets."""
        b = _resolve(self.pose_B_params, world)
        length = math.hypot(*self.rotation_offset)
        offset = [*self.position_offset, *(part / length for part in self.rotation_offset)]
        return compose(b, b.new_tensor(offset))


def _resolve(params: Params, world: WorldState) -> Tensor:
    if isinstance(params, EndEffector):
        return end_effector(world, params.robot_name, params.arm_name).double()
    if isinstance(params, Spawnable):
        return pose_of(world, params.spawnable_name).double()
    joints = world.hand.reading.position_mm
    return params.tensor().to(joints.device).expand(len(joints), 7)


def _label(params: Params) -> str:
    if isinstance(params, Spawnable):
        return params.spawnable_name
    return "the end effector" if isinstance(params, EndEffector) else "pose A"


def _show(numbers: Tensor) -> str:
    return f"[{', '.join(f'{number:z.4f}' for number in numbers.tolist())}]"
