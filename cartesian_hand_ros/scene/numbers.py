"""Numbers in a scene. Each may be a range, from which a seed draws."""

from collections.abc import Callable
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, Discriminator, Tag, model_validator

from .. import files

LONGEST_M = 3.0


class Range(files.Strict):
    """Drawn uniformly. With no seed it is `nominal`, by default the middle."""

    min: files.Number
    max: files.Number
    nominal: files.Number | None = None

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if not self.min <= float(self) <= self.max:
            raise ValueError(f"needs min <= nominal <= max: {self.min}, {float(self)}, {self.max}")
        return self

    def __float__(self) -> float:
        return (self.min + self.max) / 2 if self.nominal is None else self.nominal


def bounds(number: float | Range) -> tuple[float, float]:
    return (number.min, number.max) if isinstance(number, Range) else (number, number)


def within(low: float, high: float, unit: str = "") -> AfterValidator:
    """Holds for every draw. The upper limits catch most slips of unit."""

    def check(number: float | Range) -> float | Range:
        for value in bounds(number):
            if not low <= value <= high:
                raise ValueError(f"must be from {low:g} to {high:g}{unit}, got {value:g}")
        return number

    return AfterValidator(check)


Number = Annotated[
    Annotated[files.Number, Tag("number")] | Annotated[Range, Tag("range")],
    Discriminator(lambda value: "range" if isinstance(value, dict | Range) else "number"),
]
Length = Annotated[Number, within(0.0001, LONGEST_M, " m")]
Coordinate = Annotated[Number, within(-20, 20, " m")]
Angle = Annotated[Number, within(-6.3, 6.3, " rad")]
Mass = Annotated[Number, within(0.0001, 1000, " kg")]
Friction = Annotated[Number, within(0.01, 5)]
Amount = Annotated[Number, within(0, 1e6)]
Rate = Annotated[Number, within(0.001, 10)]
Position = tuple[Coordinate, Coordinate, Coordinate]
Rotation = tuple[Angle, Angle, Angle]  # roll, pitch and yaw, about the fixed x, y and z axes
ZERO = (0.0, 0.0, 0.0)


def resolve(node: Any, choose: Callable[[str, Range], float], path: str = "") -> Any:
    """A copy in which each range is what `choose` makes of it and of its dotted path."""
    if isinstance(node, Range):
        return choose(path[1:], node)
    if isinstance(node, BaseModel):
        return node.model_copy(update=resolve(vars(node), choose, path))
    if isinstance(node, dict):
        return {key: resolve(value, choose, f"{path}.{key}") for key, value in node.items()}
    if isinstance(node, list | tuple):
        return type(node)(resolve(value, choose, f"{path}.{n}") for n, value in enumerate(node))
    return node
