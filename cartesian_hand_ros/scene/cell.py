"""A cell: the real arm, base and perception round a hand. docs/arms.md describes its file."""

from pathlib import Path
from typing import Annotated, Any, Self

import torch
from pydantic import Field, field_validator, model_validator
from torch import Tensor

from .. import files
from ..errors import HandError, suggest
from ..files import Number, Positive, Strict, Version, refusal
from ..hand import HandState
from ..home import is_yaml
from ..pose import compose, inverse
from ..world import Quantity, Thing, WorldState, hand_alone
from .loading import load_scene, read_scene
from .objects import Name
from .scene import Scene

Frame = Annotated[str, Field(pattern=r"^[^/\s]\S*$")]
RosName = Annotated[str, Field(pattern=r"^/?[A-Za-z_][A-Za-z0-9_]*(/[A-Za-z_][A-Za-z0-9_]*)*$")]
Metres = Annotated[Number, Field(ge=-10, le=10)]  # the limits catch millimetres
Seconds = Annotated[Positive, Field(le=120)]


class Workspace(Strict):
    """Opposite corners of a box, in the arm's base frame."""

    min: tuple[Metres, Metres, Metres]
    max: tuple[Metres, Metres, Metres]

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        if any(low >= high for low, high in zip(self.min, self.max, strict=True)):
            raise ValueError(
                f"min {list(self.min)} must be below max {list(self.max)} on each axis"
            )
        return self


class RealArm(Strict):
    """An arm whose controller follows a stream of poses."""

    name: Name = "main_arm"
    """What flows call it."""
    base_frame: Frame
    """The frame in which the controller takes its targets."""
    tool_frame: Frame
    """The frame that the controller brings to the target."""
    target_topic: RosName = "target_frame"
    workspace: Workspace
    """Where the end effector may go."""
    speed: Annotated[Positive, Field(le=1)] = 0.1
    turn_speed: Annotated[Positive, Field(le=3)] = 0.5
    max_lag: Annotated[Positive, Field(le=0.5)] = 0.05
    """How far the end effector may be from its target, in metres."""
    max_turn_lag: Annotated[Positive, Field(le=1.5)] = 0.35
    tolerance: Annotated[Positive, Field(le=0.05)] = 0.002
    """How near counts as there."""
    stall_time: Seconds = 1.0
    """How long it may get no nearer before it counts as blocked."""

    @model_validator(mode="after")
    def _can_lag(self) -> Self:
        if self.max_lag <= self.tolerance:
            raise refusal([(["max_lag"], f"must be above the tolerance, {self.tolerance:g} m")])
        return self

    def overreach(self, mount: Tensor, wrist: Tensor) -> Tensor:
        """[N] metres by which a wrist is outside the workspace. `mount` is the base's pose."""
        point = compose(inverse(mount), wrist)[:, :3]
        low, high = point.new_tensor([self.workspace.min, self.workspace.max])
        return (point - point.clamp(low, high)).norm(dim=1)


class Navigation(Strict):
    """A base that Nav2 drives."""

    base_frame: Frame
    """Nav2's `robot_base_frame`."""
    action: RosName = "navigate_to_pose"


class Perception(Strict):
    scene: Scene
    """Gives the objects' names, sizes and joints: a scene's name, or a file beside this one."""
    frames: dict[Name, Frame] = Field(default={})
    """The frame at each object's centre, where it does not have the object's name."""
    joint_topic: RosName = "object_joint_states"
    joints: dict[str, str] = Field(default={})
    """The name in a JointState of each OBJECT/JOINT, where it is not just that."""

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        objects = self.scene.objects
        joints = [f"{name}/{joint}" for name, item in objects.items() for joint in item.joints]
        if problems := [
            ([field, name], f"not in the scene; {suggest(name, known)}")
            for field, known in (("frames", objects), ("joints", joints))
            for name in getattr(self, field)
            if name not in known
        ]:
            raise refusal(problems)
        return self

    def frame_of(self, name: str) -> str:
        return self.frames.get(name, name)

    def joint_of(self, name: str, joint: str) -> str:
        return self.joints.get(f"{name}/{joint}", f"{name}/{joint}")


class Cell(Strict):
    version: Version
    world_frame: Frame
    """The frame of every pose in a flow. Its z points up."""
    end_effector_frame: Frame | None = None
    """The hand's end effector: the base gripper's grasp frame."""
    robot: Name | None = None
    """What flows call the robot. By default, as the perception's scene does, or else `hand`."""
    max_age: Annotated[Positive, Field(le=4)] = 0.5
    """A pose or a joint that is older than this is stale."""
    timeout: Seconds = 5.0
    """How long a flow waits for the arm, Nav2 and their frames."""
    allow_simulated_hand: bool = False
    """Let a simulated hand command this arm and base."""
    arm: RealArm | None = None
    navigation: Navigation | None = None
    perception: Perception | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.arm and not self.end_effector_frame:
            raise refusal([(["end_effector_frame"], "required with an arm, but missing")])
        if self.scene and self.robot in self.scene.objects:
            raise refusal([(["robot"], "an object of the scene has this name")])
        return self

    @property
    def scene(self) -> Scene | None:
        return self.perception.scene if self.perception else None

    @property
    def robot_name(self) -> str:
        return self.robot or (self.scene.robot if self.scene else "hand")

    @property
    def base_frame(self) -> str | None:
        """Whose pose is the robot's."""
        carrier = self.navigation or self.arm
        return carrier.base_frame if carrier else None

    def outline(self, hand: HandState) -> WorldState:
        """Every name that can be observed here, with placeholders for values.

        There are neither contacts nor histories.
        """
        origin = torch.tensor([[0, 0, 0, 1, 0, 0, 0]], dtype=torch.float64)
        joints = hand_alone(hand).things["hand"].joints
        things = {self.robot_name: Thing(origin if self.base_frame else None, joints=joints)}
        for name, item in self.scene.objects.items() if self.scene else ():
            joints = dict.fromkeys(item.joints, Quantity(origin[:, 0]))
            things[name] = Thing(origin, origin.new_zeros(1, 2, 3), joints)
        arm, ee = self.arm.name if self.arm else None, origin if self.end_effector_frame else None
        return WorldState(hand, things, self.robot_name, arm, ee)


def read_cell(path: Path) -> Cell:
    def scene_of(name: Any) -> Scene:
        if not isinstance(name, str):
            raise ValueError("expected a scene's name, or its file")
        try:
            return read_scene(path.parent / name) if is_yaml(name) else load_scene(name)
        except HandError as error:
            raise ValueError(str(error)) from None

    class PerceptionFile(Perception):
        _found = field_validator("scene", mode="before")(scene_of)

    class CellFile(Cell):
        perception: PerceptionFile | None = None

    return files.read(CellFile, path)
