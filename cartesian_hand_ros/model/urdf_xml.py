"""The hand as URDF, alone or as a xacro macro."""

import re
from collections.abc import Iterable
from math import pi
from xml.etree.ElementTree import Comment, Element, indent, tostring

from ..config import JOINTS, HandConfig
from ..errors import HandError
from .drive import STALL_FORCE_N
from .geometry import AUX_HEIGHT, END_EFFECTOR, LINKS, MATERIALS, MOUNT, Box, Link
from .mujoco_xml import add

DECIMALS = 10
GRASP_FRAMES = {"base_grasp": ("base", 0.0), "aux_grasp": ("bridge", AUX_HEIGHT)}


def urdf(hand: HandConfig, prefix: str = "") -> str:
    """Its root is the link `mount`. `prefix` goes before every name."""
    if not re.fullmatch(r"(\w[\w/-]*)?", prefix, re.ASCII):
        raise HandError(f"a prefix has only letters, digits, _, - and inner /, got {prefix!r}")
    robot = Element("robot", name="cartesian_hand")
    _add_hand(robot, hand, prefix)
    return _written(robot)


def xacro(hand: HandConfig) -> str:
    """The macro `cartesian_hand`, which fixes `mount` to the link `parent` at `origin`."""
    robot = Element("robot", {"xmlns:xacro": "http://www.ros.org/wiki/xacro"})
    robot.append(Comment(" Written by: cartesian-hand describe xacro "))
    macro = add(robot, "xacro:macro", name="cartesian_hand", params="parent prefix:='' *origin")
    joint = _add_joint(macro, "${prefix}mount_joint", "fixed", "${parent}", "${prefix}mount")
    add(joint, "xacro:insert_block", name="origin")
    _add_hand(macro, hand, "${prefix}")
    return _written(robot)


def _add_hand(robot: Element, hand: HandConfig, prefix: str) -> None:
    def fix(name: str, parent: str, xyz: Iterable[float], pitch: float = 0.0) -> None:
        joint = _add_joint(robot, f"{prefix}{name}_joint", "fixed", prefix + parent, prefix + name)
        add(joint, "origin", xyz=_rounded(xyz), rpy=(0, pitch, 0))

    for name, rgba in MATERIALS.items():
        add(add(robot, "material", name=f"{prefix}hand_{name}"), "color", rgba=rgba)
    # The root has no mass, because KDL would ignore it.
    add(robot, "link", name=f"{prefix}mount")
    fix("base", "mount", (MOUNT[2], -MOUNT[1], -MOUNT[0]), -pi / 2)
    travel = dict(zip(JOINTS, hand.per_joint("travel_mm"), strict=True))
    for link in LINKS:
        _add_link(robot, link, prefix)
        if slide := link.joint:
            names = f"{prefix}{link.parent}", prefix + link.name
            joint = _add_joint(robot, prefix + slide.name, "prismatic", *names)
            add(joint, "axis", xyz=slide.axis)
            upper, speed = _rounded(
                mm / 1000 for mm in (travel[slide.follows or slide.name], hand.top_speed_mm_s)
            )
            add(joint, "limit", lower=0, upper=upper, effort=STALL_FORCE_N, velocity=speed)
            if slide.follows:
                add(joint, "mimic", joint=prefix + slide.follows, multiplier=1, offset=0)
    for name, (parent, up) in GRASP_FRAMES.items():
        add(robot, "link", name=prefix + name)
        fix(name, parent, (*END_EFFECTOR[:2], END_EFFECTOR[2] + up))


def _add_joint(robot: Element, name: str, kind: str, parent: str, child: str) -> Element:
    joint = add(robot, "joint", name=name, type=kind)
    add(joint, "parent", link=parent)
    add(joint, "child", link=child)
    return joint


def _add_link(robot: Element, link: Link, prefix: str) -> None:
    def add_box(tag: str, box: Box) -> Element:
        shape = add(element, tag)
        add(shape, "origin", xyz=_rounded(box.centre))
        add(add(shape, "geometry"), "box", size=_rounded(box.size))
        return shape

    element = add(robot, "link", name=prefix + link.name)
    inertial = add(element, "inertial")
    mass, xx, yy, zz = _rounded((link.mass, *link.inertia))
    add(inertial, "origin", xyz=_rounded(link.centre_of_mass))
    add(inertial, "mass", value=mass)
    add(inertial, "inertia", ixx=xx, iyy=yy, izz=zz, ixy=0, ixz=0, iyz=0)
    for box in link.collision:
        add_box("collision", box)
    for box in link.visual:
        add(add_box("visual", box), "material", name=f"{prefix}hand_{box.material}")


def _rounded(numbers: Iterable[float]) -> list[float]:
    return [round(number, DECIMALS) + 0.0 for number in numbers]  # the sum turns -0.0 into 0.0


def _written(robot: Element) -> str:
    indent(robot)
    return f'<?xml version="1.0"?>\n{tostring(robot, encoding="unicode")}\n'
