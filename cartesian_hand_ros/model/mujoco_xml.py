"""The hand as MJCF."""

from collections.abc import Iterable, Sequence
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ..config import JOINTS, N_DOF, HandConfig
from . import drive
from .geometry import END_EFFECTOR, LINKS, MATERIALS, PADS, Box, Link

TIMESTEP_S = 0.01
OVERTRAVEL_M = 0.002  # a real rail is open at its far end; the model's has a stop this far out
PAD_FRICTION = 0.8
VISUAL_GROUP, COLLISION_GROUP = 2, 3
# Softer constraints let a joint creep under its friction, and a thread stretch.
RIGID = (0.9999, 0.9999, 0.001)
FIRM = (0.999, 0.999, 0.001)


def add(parent: Element, tag: str, /, **attributes: Any) -> Element:
    """A new child element. Attributes that are None are left out."""
    given = {name: _text(value) for name, value in attributes.items() if value is not None}
    return SubElement(parent, tag, given)


def section(root: Element, tag: str) -> Element:
    found = root.find(tag)
    return add(root, tag) if found is None else found


def _text(value: str | float | Iterable[float]) -> str:
    return " ".join(map(str, value)) if isinstance(value, tuple | list) else str(value)


def document(name: str, timestep_s: float = TIMESTEP_S) -> Element:
    """An empty model, with the settings under which friction grips behave at a long step."""
    root = Element("mujoco", model=name)
    add(root, "compiler", angle="radian", eulerseq="XYZ")
    add(root, "option", timestep=timestep_s, integrator="discrete", cone="elliptic", impratio=10)
    default = add(root, "default")
    add(default, "geom", solimp=FIRM)
    add(default, "joint", solimplimit=RIGID, solimpfriction=RIGID)
    add(default, "equality", solimp=RIGID)
    return root


def add_hand(
    root: Element,
    mount: Element,
    hand: HandConfig,
    *,
    visual: bool = True,
    pad_friction: float = PAD_FRICTION,
    floor_scales: Sequence[float] = (1.0,) * N_DOF,
) -> Element:
    """Put the hand's links, with no actuators, under `mount`, and return the first of them."""
    if visual:
        for name, rgba in MATERIALS.items():
            add(section(root, "asset"), "material", name=name, rgba=rgba, specular=0.2)
    travel = dict(zip(JOINTS, hand.per_joint("travel_mm"), strict=True))
    friction = {
        name: newtons * scale
        for name, newtons, scale in zip(JOINTS, drive.friction(hand), floor_scales, strict=True)
    }
    bodies: dict[str | None, Element] = {None: mount}
    for link in LINKS:
        body = bodies[link.name] = add(bodies[link.parent], "body", name=link.name)
        add(body, "inertial", mass=link.mass, pos=link.centre_of_mass, diaginertia=link.inertia)
        _add_geoms(body, link, visual, pad_friction)
        if not (joint := link.joint):
            continue
        slide = {"name": joint.name, "type": "slide", "axis": joint.axis}
        if joint.follows:
            add(body, "joint", **slide, armature=drive.ARMATURE_KG / 2)
            add(section(root, "equality"), "joint", joint1=joint.name, joint2=joint.follows)
        else:
            add(
                body,
                "joint",
                **slide,
                armature=drive.ARMATURE_KG,
                range=(0, travel[joint.name] / 1000 + OVERTRAVEL_M),
                frictionloss=friction[joint.name],
            )
    add(bodies["base"], "site", name="end_effector", pos=END_EFFECTOR, group=COLLISION_GROUP)
    return bodies["base"]


def _add_geoms(body: Element, link: Link, visual: bool, pad_friction: float) -> None:
    def add_box(box: Box, **attributes: Any) -> None:
        halves = [side / 2 for side in box.size]
        add(body, "geom", type="box", pos=box.centre, size=halves, conaffinity=0, **attributes)

    # Priority makes the tape's friction count, whatever it touches.
    is_pad = any(link.name in pair for pair in PADS.values())
    tape = {"friction": pad_friction, "priority": 2} if is_pad else {"friction": 0.3}
    for box in link.collision:
        add_box(box, group=COLLISION_GROUP, **tape)
    for box in link.visual if visual else ():
        add_box(box, group=VISUAL_GROUP, contype=0, material=box.material)


def mjcf(hand: HandConfig) -> str:
    """The hand alone, for use in other models: one position actuator a joint, in metres."""
    root = document("cartesian_hand")
    add_hand(root, section(root, "worldbody"), hand)
    for name, travel in zip(JOINTS, hand.per_joint("travel_mm"), strict=True):
        add(
            section(root, "actuator"),
            "position",
            name=name,
            joint=name,
            kp=100_000,
            kv=1000,
            ctrlrange=(0, travel / 1000),
            forcerange=(-drive.STALL_FORCE_N, drive.STALL_FORCE_N),
        )
    indent(root)
    return tostring(root, encoding="unicode") + "\n"
