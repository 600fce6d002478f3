"""Ways to look at the world that say what is missing."""

from torch import Tensor

from ..errors import UnknownNameError
from ..world import Quantity, WorldState
from ._goal import UnobservableError


def pose_of(world: WorldState, name: str) -> Tensor:
    """[N, 7]"""
    if (pose := world.thing(name).pose) is None:
        raise _unobservable(world, name, "pose")
    return pose


def box_of(world: WorldState, name: str) -> tuple[Tensor, Tensor]:
    """The [N, 3] low and high corners."""
    if (box := world.thing(name).box) is None:
        raise _unobservable(world, name, "bounding box")
    return box[:, 0], box[:, 1]


def end_effector(world: WorldState, robot: str, arm: str | None) -> Tensor:
    """[N, 7]"""
    if robot != world.robot:
        raise UnknownNameError("robot", robot, [world.robot])
    if arm not in (None, world.arm):
        raise UnknownNameError("arm", arm, [world.arm] if world.arm else [])
    if world.ee is None:
        raise _unobservable(world, robot, "end effector")
    return world.ee


def joint(world: WorldState, name: str, joint_name: str) -> Quantity:
    joints = world.thing(name).joints
    if (what := f"joint {joint_name}") in world.thing(name).gaps:
        raise _unobservable(world, name, what)
    if not joints:
        raise UnobservableError(f"{name} has no joints that can be observed")
    if joint_name not in joints:
        raise UnknownNameError(f"{name} joint", joint_name, joints)
    return joints[joint_name]


def signal(world: WorldState, name: str, signal_name: str) -> Quantity:
    signals = world.thing(name).signals
    if signal_name not in signals:
        what = "thread" if signal_name in ("threaded", "clearance") else "contacts"
        raise UnobservableError(f"{name} has no {what} that can be observed")
    return signals[signal_name]


def _unobservable(world: WorldState, name: str, what: str) -> UnobservableError:
    why = world.thing(name).gaps.get(what)
    return UnobservableError(f"the {what} of {name} cannot be observed{f': {why}' if why else ''}")
