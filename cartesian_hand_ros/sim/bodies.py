"""A scene's objects as MJCF bodies."""

import math
from collections.abc import Iterable
from typing import SupportsFloat
from xml.etree.ElementTree import Element

import mujoco
import numpy as np

from ..model.mujoco_xml import add, section
from ..scene import Scene
from ..scene.objects import THREAD, Object, Part, Ratchet, Thread
from ..scene.shapes import Shape

CATCH_RAD = 0.05  # a thread catches this far inside where it lets go, so that it cannot flutter
SEAT_GAP_M = 0.0002  # under a threaded object, so that the two touch only when it is loose
RATCHET_GRIPS = 0.75  # of its travel
RATCHET_RETURN_S = 0.05  # any quicker, and its spring would toss a loose cap
SEATED = 2  # the contact bit that only threaded objects and their seats have


def body_name(name: str, part: str = "") -> str:
    """The slash keeps objects' names apart from the hand's. A joint has its part's name."""
    return f"{name}/{part}"


def floats(numbers: Iterable[SupportsFloat], scale: float = 1.0) -> list[float]:
    return [float(number) * scale for number in numbers]


def quaternion(rotation: Iterable[SupportsFloat]) -> np.ndarray:
    result = np.empty(4)
    mujoco.mju_euler2Quat(result, floats(rotation), "XYZ")
    return result


def scaled_objects(scene: Scene) -> dict[str, Object]:
    """The scene's objects, each having taken on the scale of the one that it is relative to."""
    objects = dict(scene.objects)
    for name, item in scene.objects.items():
        if item.relative_to:
            scale = float(objects[item.relative_to].scale)
            position = floats(item.position, 1 if item.thread else scale)  # a thread scales its own
            scaled = {"position": position, "scale": float(item.scale) * scale}
            objects[name] = item.model_copy(update=scaled)
    return objects


def add_objects(root: Element, scene: Scene, visual: bool) -> None:
    bodies: dict[str, Element] = {}
    frames: dict[str | None, Element] = {None: section(root, "worldbody")}
    objects = scaled_objects(scene)
    for name, item in objects.items():
        place = {"pos": floats(item.position), "euler": floats(item.rotation)}
        frames[name] = add(frames[item.relative_to], "frame", **place)
        body = bodies[name] = add(
            frames[name],
            "body",
            name=body_name(name),
            simple="false",  # a simple body's model has other sizes, which not every draw might
        )
        if not item.fixed:
            add(body, "freejoint")
        if item.mjcf:  # left to itself, MuJoCo puts an empty body's least mass far from it
            add(body, "inertial", mass=0, pos=(0, 0, 0), diaginertia=(0, 0, 0))
        _add_shapes(body, item, item.shapes, float(item.mass), visual)
        parts: dict[str | None, Element] = {None: body}
        for part_name, part in item.parts.items():
            parent = parts[part.parent]
            parts[part_name] = _add_part(parent, body_name(name, part_name), item, part, visual)
            pair = {"body1": parent.get("name"), "body2": body_name(name, part_name)}
            add(section(root, "contact"), "exclude", **pair)
        if item.thread:
            scale = float(objects[item.thread.parent].scale)
            _add_thread(root, bodies[item.thread.parent], scale, name, item, item.thread)


def _add_shapes(
    body: Element, item: Object, shapes: list[Shape], mass: float, visual: bool
) -> None:
    scale = float(item.scale)
    volume = sum(solid.volume for shape in shapes if shape.solid for solid in shape.solids())
    for shape in shapes:
        if not (shape.solid or visual):
            continue
        frame = add(body, "frame", pos=floats(shape.position, scale), euler=floats(shape.rotation))
        for solid in shape.solids():
            x, y, z = floats(solid.half, scale)
            add(
                frame,
                "geom",
                type=solid.kind,
                size={"box": (x, y, z), "cylinder": (x, z), "sphere": x}[solid.kind],
                pos=floats(solid.centre, scale),
                mass=shape.solid * mass * solid.volume / volume,
                friction=float(item.friction),
                rgba=[*(shape.color or item.color), 1][:4],
                contype=shape.solid * (1 | SEATED if item.thread else 1),
                conaffinity=int(shape.solid),
            )


def _add_part(parent: Element, name: str, item: Object, part: Part, visual: bool) -> Element:
    position = floats(part.position, float(item.scale))
    body = add(parent, "body", name=name, pos=position, euler=floats(part.rotation), simple="false")
    scale = joint_scale(item, part)
    add(
        body,
        "joint",
        name=name,
        type=part.joint,
        axis=part.axis,
        range=floats(part.limits, scale) if part.limits else None,
        frictionloss=float(part.friction),
        damping=float(part.damping),
        stiffness=float(part.spring.stiffness) if part.spring else None,
        springref=float(part.spring.rest) * scale if part.spring else None,
    )
    _add_shapes(body, item, part.shapes, float(part.mass), visual)
    return body


def joint_scale(item: Object, part: Part) -> float:
    return float(item.scale) if part.joint == "slide" else 1.0


def _add_thread(
    root: Element, parent: Element, scale: float, name: str, item: Object, thread: Thread
) -> None:
    """The object is welded to a hidden nut that runs on the thread. While the object is loose the
    nut is parked at the thread's mouth, and is the seat that the object rests on."""
    nut, lead = body_name(name, THREAD), float(thread.pitch) / math.tau
    catch = float(thread.turns) * math.tau - CATCH_RAD
    frame = add(parent, "frame", pos=floats(item.position, scale), euler=floats(item.rotation))
    if thread.ratchet:
        frame = _add_ratchet(frame, nut, thread.ratchet)
    add(frame, "site", name=f"{nut}/mouth", pos=(0, 0, catch * lead), euler=(0, 0, catch), group=3)
    body = add(frame, "body", name=nut)
    add(body, "joint", name=nut, axis=(0, 0, 1), range=(0, 1e4), frictionloss=float(thread.torque))
    add(body, "joint", name=f"{nut}/rise", type="slide", axis=(0, 0, 1))
    add(
        body,
        "geom",
        type="cylinder",
        size=(float(thread.radius), 0.002),
        pos=(0, 0, -0.002 - SEAT_GAP_M),
        friction=0.01,
        mass=0.001,
        contype=0,
        conaffinity=SEATED,
        group=3,
    )
    equality = section(root, "equality")
    # Written the other way round, as rise = lead * angle, the helix stretches by millimetres.
    add(equality, "joint", joint1=nut, joint2=f"{nut}/rise", polycoef=(0, 1 / lead, 0, 0, 0))
    weld = {"body1": nut, "body2": body_name(name), "relpose": (0, 0, 0, 1, 0, 0, 0)}
    add(equality, "weld", name=f"{nut}/on", **weld)
    add(
        equality,
        "joint",
        name=f"{nut}/off",
        joint1=nut,
        polycoef=(catch, 0, 0, 0, 0),
        active="false",
    )


def _add_ratchet(frame: Element, nut: str, ratchet: Ratchet) -> Element:
    """A sprung carrier for the whole thread, so that the mouth turns with what slips.

    The limits of its hinge are the pawl, which `Ratchets` moves.
    """
    body = add(frame, "body", name=f"{nut}/ratchet")
    add(body, "inertial", mass=0.02, pos=(0, 0, 0), diaginertia=(2e-5,) * 3)
    slip = {"range": (0, 1e4), "frictionloss": float(ratchet.torque)}
    add(body, "joint", name=f"{nut}/slip", axis=(0, 0, 1), **slip)
    # Half of the force is preload.
    grips_at = RATCHET_GRIPS * float(ratchet.travel)
    stiffness = float(ratchet.force) / (2 * grips_at)
    add(
        body,
        "joint",
        name=f"{nut}/sink",
        type="slide",
        axis=(0, 0, -1),
        range=(0, float(ratchet.travel)),
        stiffness=stiffness,
        springref=-grips_at,
        damping=stiffness * RATCHET_RETURN_S,
    )
    return body
