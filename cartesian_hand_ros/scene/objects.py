"""Objects, and the mechanisms in them: hinges, slides and threads."""

import math
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from .. import files
from ..errors import suggest
from ..files import Strict, refusal
from ..world import SPIN, stroke_signal
from .numbers import (
    LONGEST_M,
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
LONGEST_NAME = 64
FURTHEST = {"hinge": (40.0, "rad"), "slide": (LONGEST_M, "m")}  # catches degrees and millimetres
THREAD = "thread"
CONTACT_SIGNALS = ("base_force", "aux_force", "base_grip", "aux_grip")
THREAD_SIGNALS = ("threaded", "clearance")


def _plain(name: str) -> str:
    if not 0 < len(name) <= LONGEST_NAME or "/" in name or not name.isprintable():
        raise ValueError(f"a name has 1 to {LONGEST_NAME} printable characters, and no slash")
    return name


Name = Annotated[str, AfterValidator(_plain)]
Shapes = Annotated[list[Shape], Field(max_length=MOST_SHAPES)]


def _check_solid(shapes: list[Shape]) -> None:
    if not any(shape.solid for shape in shapes):
        raise refusal([(["shapes"], "needs at least one solid shape")])


class Spring(Strict):
    stiffness: Amount
    """N/m, or N m/rad."""
    rest: Number = 0.0
    """Where it pulls the joint. Outside the limits, that is a preload."""


class Part(Strict):
    """A piece that turns about, or slides along, an axis. Its joint has the part's name."""

    joint: Literal["hinge", "slide"]
    shapes: Shapes
    parent: Name | None = None
    """An earlier part. By default, the object itself."""
    position: Position = ZERO
    rotation: Rotation = ZERO
    axis: tuple[files.Number, files.Number, files.Number] = (0.0, 0.0, 1.0)
    """In the part's own frame, through its origin."""
    limits: tuple[Number, Number] | None = None
    start: Number = 0.0
    friction: Amount = 0.0
    """What it takes to move the joint: N, or N m."""
    damping: Amount = 0.0
    spring: Spring | None = None
    mass: Mass = 0.02

    @model_validator(mode="after")
    def _movable(self) -> Self:
        _check_solid(self.shapes)
        if math.hypot(*self.axis) < 1e-6:
            raise refusal([(["axis"], "has no length")])
        most, unit = FURTHEST[self.joint]
        for field, numbers in (("limits", self.limits or ()), ("start", [self.start])):
            if beyond := [end for each in numbers for end in bounds(each) if abs(end) > most]:
                raise refusal(
                    [([field], f"must be within {most:g} {unit} of 0, got {beyond[0]:g}")]
                )
        if self.limits:
            low, high = bounds(self.limits[0])[1], bounds(self.limits[1])[0]
            if low >= high:
                raise refusal([(["limits"], f"must rise, got {low:g} and {high:g}")])
            if not all(low <= start <= high for start in bounds(self.start)):
                raise refusal([(["start"], f"must be within the limits, {low:g} to {high:g}")])
        return self


class Ratchet(Strict):
    """Lets a threaded object spin outwards without unscrewing, unless it is pressed down."""

    force: Annotated[Number, within(1, 1000, " N")]
    """The press that makes it grip."""
    travel: Annotated[Number, within(0.0005, 0.02, " m")] = 0.002
    """How far it sinks, against a spring."""
    torque: Annotated[Number, within(0.001, 100, " N m")] = 0.01
    """What it takes to spin it."""


class Thread(Strict):
    """A right-hand thread along the object's z. The object's origin sits on the thread."""

    parent: Name
    """The earlier object that it is screwed onto."""
    turns: Annotated[Number, within(0.05, 100)]
    """From tight until it comes free."""
    pitch: Annotated[Number, within(0.0001, 0.05, " m")] = 0.003
    torque: Annotated[Number, within(0.001, 100, " N m")] = 0.1
    """What it takes to turn it, either way."""
    start: Amount = 0.0
    """Turns from tight."""
    radius: Length = 0.008
    """Of the seat that it rests on when it is loose."""
    play: Length = 0.003
    """How far off its seat it may be and still catch."""
    ratchet: Ratchet | None = None

    @model_validator(mode="after")
    def _starts_on(self) -> Self:
        if bounds(self.start)[1] >= bounds(self.turns)[0]:
            raise refusal([(["start"], "must be less than turns")])
        if self.ratchet and bounds(self.ratchet.torque)[1] >= bounds(self.torque)[0]:
            raise refusal([(["ratchet", "torque"], "must be less than the thread's, to slip")])
        return self


class Mjcf(Strict):
    file: Path
    """Relative to the scene's file."""
    joints: list[str] = Field(default=[])
    """Filled in from the file."""


class Object(Strict):
    """Made of `shapes` and `parts`, or read from an MJCF file."""

    shapes: Shapes = Field(default=[])
    parts: Annotated[dict[Name, Part], Field(max_length=MOST_PARTS)] = Field(default={})
    mjcf: Mjcf | None = None
    thread: Thread | None = None
    fixed: bool = False
    relative_to: Name | None = None
    """An earlier object, in whose frame and at whose scale this one starts. They are not joined."""
    track_spin: bool = False
    """Whether to record how far it turns about its own z."""
    position: Position = ZERO
    """Of its origin. With a thread, this is where it is when tight, in the parent's frame."""
    rotation: Rotation = ZERO
    scale: Annotated[Number, within(0.01, 100)] = 1.0
    """Of its shapes and parts, about its origin."""
    mass: Mass = 0.05
    """Without its parts."""
    friction: Friction = 0.5
    """Against everything but the pads."""
    color: Color = Field(default=[0.6, 0.6, 0.6])

    @field_validator("mjcf", mode="before")
    @classmethod
    def _just_a_file(cls, mjcf: Any) -> Any:
        return {"file": mjcf} if isinstance(mjcf, str) else mjcf

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.mjcf:
            _check_solid(self.shapes)
        elif clashing := [
            name
            for name in ("shapes", "parts", "scale", "mass", "friction", "color")
            if getattr(self, name) != Object.model_fields[name].default
        ]:
            raise refusal(([name], "cannot be given with mjcf") for name in clashing)
        if self.thread and self.fixed:
            raise refusal([(["fixed"], "an object on a thread cannot be fixed; fix its parent")])
        if self.thread and self.relative_to not in (None, self.thread.parent):
            raise refusal([(["relative_to"], "can only be the thread's parent")])
        if self.fixed and self.track_spin:
            raise refusal([(["track_spin"], "a fixed object cannot spin")])
        if self.thread and THREAD in self.parts:
            raise refusal([(["parts", THREAD], "the thread's own joint has this name")])
        earlier: list[str] = []
        for name, part in self.parts.items():
            if part.parent and part.parent not in earlier:
                message = f"{part.parent!r} is not an earlier part; {suggest(part.parent, earlier)}"
                raise refusal([(["parts", name, "parent"], message)])
            earlier.append(name)
        return self

    @property
    def joints(self) -> list[str]:
        own = self.mjcf.joints if self.mjcf else self.parts
        return [*own, THREAD] if self.thread else [*own]

    @property
    def limited_parts(self) -> list[str]:
        return [name for name, part in self.parts.items() if part.limits]

    @property
    def signals(self) -> tuple[str, ...]:
        return (
            *CONTACT_SIGNALS,
            *(THREAD_SIGNALS if self.thread else ()),
            *([SPIN] if self.track_spin else ()),
            *map(stroke_signal, self.limited_parts),
        )
