"""A scene: the hand, what carries it, the objects round it, and what tasks must achieve there."""

import math
import random
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Self, get_args

import torch
from pydantic import AfterValidator, Field, field_validator, model_validator
from torch import Tensor

from ..config import JOINTS, N_DOF
from ..errors import HandError, suggest
from ..files import Strict, Version, refusal
from ..goals import AnyGoal, Goal
from ..hand import HandState
from ..world import History, Quantity, Span, Thing, WorldState
from .numbers import (
    ZERO,
    Angle,
    Coordinate,
    Friction,
    Length,
    Number,
    Position,
    Range,
    Rate,
    Rotation,
    bounds,
    resolve,
    within,
)
from .objects import Name, Object
from .occasions import Occasion, choose_goals

MOST_OBJECTS = 128
OPEN_JAWS = {"base_jaw": 0.04, "aux_jaw": 0.04}


def _known_joint(name: str) -> str:
    if name not in JOINTS:
        raise ValueError(f"unknown joint {name!r}; {suggest(name, JOINTS)}")
    return name


JointName = Annotated[str, AfterValidator(_known_joint)]


class HandSetup(Strict):
    start: dict[JointName, Annotated[Number, within(0, 0.1, " m")]] = Field(default={})
    """Jaws start at 0.04 m, and the other joints at 0."""
    pad_friction: Friction = 0.8
    floors: Annotated[
        list[Annotated[Number, within(0, 10)]], Field(min_length=N_DOF, max_length=N_DOF)
    ] = Field(default=[1.0] * N_DOF)
    """A factor on each servo's friction; one stands for all."""

    @field_validator("floors", mode="before")
    @classmethod
    def _for_each_servo(cls, floors: Any) -> Any:
        return floors if isinstance(floors, list | tuple) else [floors] * N_DOF

    def start_positions(self) -> list[float]:
        return [float(self.start.get(name, OPEN_JAWS.get(name, 0.0))) for name in JOINTS]


class Arm(Strict):
    """A six-axis wrist that carries the hand, on a base that drives over the floor."""

    name: Name = "main_arm"
    position: Position = (0.3, 0.0, 0.2)
    """Where the end effector starts."""
    rotation: Rotation = (0.0, math.pi / 2, 0.0)
    """By default, fingers down."""
    base: tuple[Coordinate, Coordinate, Angle] = ZERO
    """x, y and yaw."""
    shoulder_height: Coordinate = 0.2
    reach: Length = 0.7
    """From the shoulder to the end effector."""
    speed: Rate = 0.25
    turn_speed: Rate = 1.5
    base_speed: Rate = 0.5
    base_turn_speed: Rate = 1.0

    @model_validator(mode="after")
    def _starts_in_reach(self) -> Self:
        shoulder = (float(self.base[0]), float(self.base[1]), float(self.shoulder_height))
        distance = math.dist(shoulder, [float(value) for value in self.position])
        if distance > float(self.reach):
            raise ValueError(f"the end effector starts {distance:.3f} m away, beyond the reach")
        return self

    def overreach(self, base: Tensor, wrist: Tensor) -> Tensor:
        """[N] metres by which a wrist pose is out of reach from a base pose, if positive."""
        height = torch.full_like(base[:, :1], float(self.shoulder_height))
        return (wrist[:, :3] - torch.cat([base[:, :2], height], 1)).norm(dim=1) - float(self.reach)


class Camera(Strict):
    look_at: Position = (0.08, 0.0, 0.025)
    distance: Length = 0.31
    azimuth: Angle = 2.95
    elevation: Angle = -0.3


class Scene(Strict):
    version: Version
    name: str = ""
    """Filled in from the file's name."""
    description: str = ""
    robot: Name = "hand"
    hand: HandSetup = HandSetup()
    arm: Arm | None = None
    floor: Coordinate | None = None
    """Its height; by default there is none."""
    objects: Annotated[dict[Name, Object], Field(max_length=MOST_OBJECTS)] = Field(default={})
    place_target: Name | None = None
    """Where `place` goes, if nothing else says."""
    camera: Camera = Camera()
    goals: dict[Occasion, list[AnyGoal]] = Field(default={})
    """By task, or by task and settings: `screwdriver cw=false`."""

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        if self.robot in self.objects:
            raise refusal([(["objects", self.robot], "the robot has this name")])
        if self.place_target and self.place_target not in self.objects:
            hint = suggest(self.place_target, self.objects)
            raise refusal([(["place_target"], f"unknown object {self.place_target!r}; {hint}")])
        earlier: list[str] = []
        for name, item in self.objects.items():
            if item.thread and (parent := item.thread.parent) not in earlier:
                message = f"{parent!r} is not an earlier object; {suggest(parent, earlier)}"
                raise refusal([(["objects", name, "thread", "parent"], message)])
            if (other := item.relative_to) and other not in earlier:
                message = f"{other!r} is not an earlier object; {suggest(other, earlier)}"
                raise refusal([(["objects", name, "relative_to"], message)])
            if other and self.objects[other].thread:
                message = f"{other!r} is on a thread; name the thread's parent"
                raise refusal([(["objects", name, "relative_to"], message)])
            if other and item.mjcf and bounds(self.objects[other].scale) != (1, 1):
                message = f"{other!r} has a scale, which an object from MJCF cannot take on"
                raise refusal([(["objects", name, "relative_to"], message)])
            earlier.append(name)
        return self

    def goals_for(self, task: str, settings: Mapping[str, Any]) -> list[Goal] | None:
        """Of the task's entries whose settings all hold, the one that names the most."""
        return choose_goals(self.goals, task, settings)

    def sample(self, seed: int | None) -> dict[str, float]:
        """The value of each range, by its path in the file. No seed gives the nominal ones."""
        values: dict[str, float] = {}
        choose = _chooser(seed)
        self._resolved(lambda path, span: values.setdefault(path, choose(path, span)))
        return values

    def draw(self, seed: int | None) -> Self:
        """This scene with those values in place of its ranges."""
        return self._resolved(_chooser(seed))

    def _resolved(self, choose: Callable[[str, Range], float]) -> Self:
        fields = {name: value for name, value in self if name != "goals"}
        return self.model_copy(update=resolve(fields, choose))

    def outline(self, hand: HandState) -> WorldState:
        """Every name and history that a simulation would give, with placeholders for values."""
        zero = torch.zeros_like(hand.reading.position_mm[:, 0], dtype=torch.float64)
        history = History(zero, zero, zero, zero.long())
        quantity = Quantity(zero, dict.fromkeys(get_args(Span), history))
        pose = zero[:, None] + zero.new_tensor([0, 0, 0, 1, 0, 0, 0])
        box = zero.new_zeros(len(zero), 2, 3)
        things = {self.robot: Thing(pose, box, dict.fromkeys(JOINTS, quantity))}
        for name, item in self.objects.items():
            joints = dict.fromkeys(item.joints, quantity)
            things[name] = Thing(pose, box, joints, dict.fromkeys(item.signals, quantity))
        return WorldState(hand, things, self.robot, self.arm.name if self.arm else None, pose)


def _chooser(seed: int | None) -> Callable[[str, Range], float]:
    if seed is None:
        return lambda _, span: float(span)
    if not 0 <= seed < 2**63:
        raise HandError(f"a seed must be from 0 to 2**63 - 1, got {seed}")
    generator = random.Random(seed)
    return lambda _, span: generator.uniform(span.min, span.max)
