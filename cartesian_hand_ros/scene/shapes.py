"""The shapes that objects are made of. Each is centred on its `position`."""

import math
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from ..files import NonNegative, Strict, refusal
from .numbers import ZERO, Length, Position, Rotation, bounds

Share = Annotated[NonNegative, Field(le=1)]
Color = Annotated[list[Share], Field(min_length=3, max_length=4)]  # red, green, blue, alpha
Vector = tuple[float, float, float]


@dataclass(frozen=True)
class Solid:
    """A convex piece of a shape, in the shape's frame. `half` is half its extent on each axis."""

    kind: Literal["box", "cylinder", "sphere"]
    half: Vector
    centre: Vector = ZERO

    @property
    def volume(self) -> float:
        factor = {"box": 8, "cylinder": 2 * math.pi, "sphere": 4 / 3 * math.pi}[self.kind]
        return factor * math.prod(self.half)


class _Placed(Strict):
    position: Position = ZERO
    rotation: Rotation = ZERO
    color: Color | None = None
    """By default, the object's."""
    solid: bool = True
    """If false it is only drawn, and has no mass."""


class Box(_Placed):
    type: Literal["box"]
    size: tuple[Length, Length, Length]

    def solids(self) -> list[Solid]:
        x, y, z = (float(side) / 2 for side in self.size)
        return [Solid("box", (x, y, z))]


class Cylinder(_Placed):
    """Its axis is z."""

    type: Literal["cylinder"]
    radius: Length
    height: Length

    def solids(self) -> list[Solid]:
        return [Solid("cylinder", (float(self.radius), float(self.radius), float(self.height) / 2))]


class Sphere(_Placed):
    type: Literal["sphere"]
    radius: Length

    def solids(self) -> list[Solid]:
        radius = float(self.radius)
        return [Solid("sphere", (radius, radius, radius))]


class Tray(_Placed):
    """A box of this outer size that is open at the top."""

    type: Literal["tray"]
    size: tuple[Length, Length, Length]
    wall: Length = 0.003

    @model_validator(mode="after")
    def _hollow(self) -> Self:
        x, y, z = (bounds(side)[0] for side in self.size)
        if bounds(self.wall)[1] >= min(x / 2, y / 2, z):
            raise refusal([(["wall"], "is so thick that the tray has no inside")])
        return self

    def solids(self) -> list[Solid]:
        x, y, z = (float(side) / 2 for side in self.size)
        w = float(self.wall) / 2
        return [
            Solid("box", (x, y, w), (0, 0, w - z)),
            *(Solid("box", (w, y, z - w), (side * (x - w), 0, w)) for side in (1, -1)),
            *(Solid("box", (x - 2 * w, w, z - w), (0, side * (y - w), w)) for side in (1, -1)),
        ]


Shape = Annotated[Box | Cylinder | Sphere | Tray, Field(discriminator="type")]
