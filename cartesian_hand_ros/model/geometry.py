"""The hand as plain data, in SI units.

The fingers point along +x, z is up, and left is +y. With every joint at 0 all links share that
one frame, whose origin is on the base jaw's pinion axis, half way up the base pads.
"""

from dataclasses import dataclass, replace
from math import pi, sqrt

Vector = tuple[float, float, float]
Extent = tuple[float, float]

END_EFFECTOR: Vector = (0.119, 0.0, 0.0)  # between the base pads, 10 mm from their retracted tips
# The middle of the back face, as x y z and w x y z. Like an arm's flange, its z points at the tool.
MOUNT = (-0.047, 0.0, 0.02, sqrt(0.5), 0.0, sqrt(0.5), 0.0)
AUX_HEIGHT = 0.032  # of the aux gripper above the base gripper
MASS_SCALE = 850 / 659  # the real hand's mass over that of its CAD model at uniform density

MATERIALS = {  # red, green, blue, alpha
    "frame": (0.86, 0.87, 0.89, 1.0),
    "slide": (0.62, 0.65, 0.70, 1.0),
    "finger": (0.80, 0.16, 0.13, 1.0),
    "tape": (0.16, 0.16, 0.17, 1.0),
    "servo": (0.07, 0.07, 0.09, 1.0),
    "steel": (0.78, 0.70, 0.42, 1.0),
}


@dataclass(frozen=True)
class Box:
    """`size` is the whole length of each side. Only a box that is seen has a `material`."""

    centre: Vector
    size: Vector
    material: str = ""


@dataclass(frozen=True)
class Joint:
    """A slide. One that `follows` another has no servo, and always has the other's position."""

    name: str
    axis: Vector
    follows: str | None = None


@dataclass(frozen=True)
class Link:
    """`inertia` is the diagonal, about the centre of mass."""

    name: str
    parent: str | None
    joint: Joint | None
    mass: float
    centre_of_mass: Vector
    inertia: Vector
    collision: tuple[Box, ...]
    visual: tuple[Box, ...]


def _box(x: Extent, y: Extent, z: Extent, material: str = "") -> Box:
    """From extents in millimetres, as the drawings give them."""
    centre = (sum(x) / 2000, sum(y) / 2000, sum(z) / 2000)
    return Box(centre, ((x[1] - x[0]) / 1000, (y[1] - y[0]) / 1000, (z[1] - z[0]) / 1000), material)


def _part(
    grams: float, centre_mm: Vector, kg_mm2: Vector, collision: list[Box], visual: list[Box]
) -> Link:
    x, y, z = (mm / 1000 for mm in centre_mm)
    xx, yy, zz = (moment * MASS_SCALE / 1e6 for moment in kg_mm2)
    mass = grams * MASS_SCALE / 1000
    return Link("", None, None, mass, (x, y, z), (xx, yy, zz), tuple(collision), tuple(visual))


def _fit(
    part: Link, name: str, parent: str | None, joint: Joint | None, side: int = 1, up: float = 0.0
) -> Link:
    """The right-hand parts (`side` -1) are the left-hand ones, turned half way round x."""

    def moved(point: Vector) -> Vector:
        return (point[0], side * point[1], side * point[2] + up)

    return replace(
        part,
        name=name,
        parent=parent,
        joint=joint,
        centre_of_mass=moved(part.centre_of_mass),
        collision=tuple(replace(box, centre=moved(box.centre)) for box in part.collision),
        visual=tuple(replace(box, centre=moved(box.centre)) for box in part.visual),
    )


def _teeth(start: float, end: float) -> list[Extent]:
    """Along a module 1 rack."""
    return [(start + n * pi, start + (n + 0.5) * pi) for n in range(int((end - start) / pi))]


_FINGER = _part(
    24.8,
    (81.5, 5.2, -0.7),
    (3.0, 21.2, 19.0),
    [_box((34, 128.93), (0, 15.1), (-16, 16))],
    [
        _box((35, 128), (0, 0.8), (-15, 15), "tape"),
        _box((34, 128.93), (0.8, 3.9), (-16, 16), "finger"),
        _box((34, 128.93), (3.9, 15.1), (6, 13.9), "finger"),
        _box((34, 128.93), (3.9, 15.1), (-13.9, -6), "finger"),
        *(_box(x, (8, 14), (-6, -4), "finger") for x in _teeth(36, 128)),
    ],
)
_RACK = _part(
    81.5,
    (64.4, 12.2, -2.5),
    (50.6, 119.8, 156.3),
    [_box((13, 128.9), (15.1, 42), (-15.9, 15.9))],
    [
        _box((34, 128.9), (15.1, 24), (-15.8, 15.8), "frame"),
        _box((13, 60), (24, 30), (-15.8, 15.8), "frame"),
        _box((79.4, 113.4), (18.9, 41.9), (-10, 10), "servo"),
        _box((88, 105), (41.9, 42.1), (-6, 6), "steel"),
        _box((13, 34), (-55, 24), (-15.8, -0.2), "slide"),
        _box((13, 34), (15.1, 24), (-0.2, 15.8), "frame"),
        _box((1, 13), (-55, 30), (-15.8, -10), "slide"),
        *(_box((1, 13), y, (-10, -8), "slide") for y in _teeth(-55, 30)),
    ],
)
_BASE = _part(
    137.8,
    (-13.3, 0.5, 13.1),
    (210, 123, 214),
    [_box((-47, 13), (-50, 50), (-16, 60))],
    [
        _box((-3, 1), (-50, 50), (-16, 16), "frame"),
        _box((1, 12), (-5.5, 5.5), (-7.5, 7.5), "steel"),
        _box((-47, -3), (-41, 41), (-16, -11), "frame"),
        _box((-47, -3), (33, 41), (-11, 60), "frame"),
        _box((-47, -3), (-41, -33), (-11, 60), "frame"),
        _box((-47, -42), (-33, 33), (-11, 60), "frame"),
        _box((-26, -3), (-10, 24), (-10, 10), "servo"),
        _box((-41, -21), (-33, -10), (25, 59), "servo"),
    ],
)
_BRIDGE = _part(
    95.8,
    (-2.3, 2.6, 25.9),
    (128, 47, 137),
    [_box((-37, 13), (-50, 50), (16, 48))],
    [
        _box((-3, 1), (-50, 50), (16.2, 48), "frame"),
        _box((1, 12), (-5.5, 5.5), (24.5, 39.5), "steel"),
        _box((-37, -3), (42, 50), (-15.8, 48), "slide"),
        _box((-37, -3), (-50, -42), (-15.8, 48), "slide"),
        _box((-20, -3), (-10, 24), (22, 42), "servo"),
        *(_box((-39, -37), (-50, -42), z, "slide") for z in _teeth(-15, 48)),
    ],
)


def _gripper(name: str, parent: str, up: float) -> list[Link]:
    jaw = Joint(f"{name}_jaw", (0, 1, 0))
    mirror = Joint(f"{name}_jaw_mirror", (0, -1, 0), follows=jaw.name)
    links = []
    for word, side, joint in (("left", 1, jaw), ("right", -1, mirror)):
        rack, slide = f"{name}_{word}_rack", Joint(f"{name}_{word}_finger", (1, 0, 0))
        links.append(_fit(_RACK, rack, parent, joint, side, up))
        links.append(_fit(_FINGER, f"{name}_{word}_pad", rack, slide, side, up))
    return links


LINKS = (  # parents first
    _fit(_BASE, "base", None, None),
    *_gripper("base", "base", 0.0),
    _fit(_BRIDGE, "bridge", "base", Joint("z_stage", (0, 0, 1))),
    *_gripper("aux", "bridge", AUX_HEIGHT),
)
PADS = {name: (f"{name}_left_pad", f"{name}_right_pad") for name in ("base", "aux")}


def moving_mass(joint: str) -> float:
    """Of all the links that ride on a joint."""
    riders: dict[str | None, float] = {}
    for link in LINKS:
        if link.parent in riders or (link.joint and link.joint.name == joint):
            riders[link.name] = link.mass
    return sum(riders.values())
