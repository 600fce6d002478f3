"""Objects, and the mechanisms in them: hinges, slides and threads."""

import math
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, FiniteFloat, model_validator

from ..errors import suggest
from ..files import Strict
from .numbers import (
    ZERO,
    Amount,
    Friction,
    Length,
    Mass,
    Number,
    Position,
    Rotation,
    bounds,
    within,
)
from .shapes import Color, Shape

MOST_SHAPES = 64
MOST_PARTS = 16
THREAD = "thread"
CONTACT_SIGNALS = ("base_force", "aux_force", "base_grip", "aux_grip")
THREAD_SIGNALS = ("threaded", "clearance")

Name = Annotated[str, Field(pattern=r"^[\w-]+$", max_length=64)]
Shapes = Annotated[list[Shape], Field(max_length=MOST_SHAPES)]


def _check_solid(shapes: list[Shape]) -> None:
    if not any(shape.solid for shape in shapes):
        raise ValueError("needs at least one solid shape")


class Spring(Strict):
    stiffness: Amount = Field(description="N/m, or N m/rad")
    rest: Number = Field(0.0, description="Where it pulls the joint; outside the limits to preload")


class Part(Strict):
    """A piece that turns about, or slides along, an axis. Its joint has the part's name."""

    joint: Literal["hinge", "slide"]
    shapes: Shapes
    parent: Name | None = Field(None, description="An earlier part; by default the object itself")
    position: Position = ZERO
    rotation: Rotation = ZERO
    axis: tuple[FiniteFloat, FiniteFloat, FiniteFloat] = (0.0, 0.0, 1.0)
    limits: tuple[Number, Number] | None = None
    start: Number = 0.0
    friction: Amount = Field(0.0, description="What it takes to move the joint: N, or N m")
    damping: Amount = 0.0
    spring: Spring | None = None
    mass: Mass = 0.02

    @model_validator(mode="after")
    def _movable(self) -> Self:
        _check_solid(self.shapes)
        if math.hypot(*self.axis) < 1e-6:
            raise ValueError("the axis has no length")
        if self.limits:
            low, high, start = bounds(self.limits[0])[1], bounds(self.limits[1])[0], self.start
            if not (low < high and low <= bounds(start)[0] and bounds(start)[1] <= high):
                raise ValueError(
                    f"limits {low:g} to {high:g} must rise, and have start within them"
                )
        return self


class Thread(Strict):
    """A right-hand thread along the object's z. Its origin is where it sits on the thread."""

    parent: Name = Field(description="The object it is screwed onto")
    turns: Annotated[Number, within(0.05, 100)] = Field(description="From tight until it is free")
    pitch: Annotated[Number, within(0.0001, 0.05, " m")] = 0.003
    torque: Annotated[Number, within(0.001, 100, " N m")] = 0.1
    start: Amount = Field(0.0, description="Turns from tight")
    radius: Length = Field(0.008, description="Of the seat that it rests on when it is loose")
    play: Length = Field(0.003, description="How far off its seat it may be and still catch")

    @model_validator(mode="after")
    def _starts_on(self) -> Self:
        if bounds(self.start)[1] >= bounds(self.turns)[0]:
            raise ValueError("start must be less than turns")
        return self


class Mjcf(Strict):
    file: Path = Field(description="Relative to the scene's file")
    joints: list[str] = Field([], description="Filled in from the file")


class Object(Strict):
    """Made of `shapes` and `parts`, or read from an MJCF file."""

    shapes: Shapes = []
    parts: Annotated[dict[Name, Part], Field(max_length=MOST_PARTS)] = {}
    mjcf: Mjcf | None = None
    thread: Thread | None = None
    fixed: bool = False
    position: Position = Field(ZERO, description="With a thread: when tight, in the parent's frame")
    rotation: Rotation = ZERO
    scale: Annotated[Number, within(0.01, 100)] = Field(1.0, description="Of every length in it")
    mass: Mass = 0.05
    friction: Friction = Field(0.5, description="Against everything but the pads")
    color: Color = [0.6, 0.6, 0.6]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.mjcf:
            _check_solid(self.shapes)
        elif self.shapes or self.parts or self.scale != 1:
            raise ValueError("an object from an MJCF file takes no shapes, parts or scale")
        if self.thread and self.fixed:
            raise ValueError("an object on a thread cannot be fixed; fix its parent")
        if self.thread and self.joints.count(THREAD) > 1:
            raise ValueError(f"the name {THREAD!r} is taken by the thread's own joint")
        earlier: list[str] = []
        for name, part in self.parts.items():
            if part.parent and part.parent not in earlier:
                hint = suggest(part.parent, earlier)
                raise ValueError(f"{name}'s parent {part.parent!r} is not an earlier part; {hint}")
            earlier.append(name)
        return self

    @property
    def joints(self) -> list[str]:
        own = self.mjcf.joints if self.mjcf else self.parts
        return [*own, THREAD] if self.thread else [*own]

    @property
    def signals(self) -> tuple[str, ...]:
        return CONTACT_SIGNALS + THREAD_SIGNALS if self.thread else CONTACT_SIGNALS
