"""The World contract: what can be known of the objects, in SI units, with N first."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, Protocol

import torch
from torch import Tensor

from .config import JOINTS
from .errors import UnknownNameError
from .hand import HandState

Span = Literal["flow", "action"]
SPIN = "spin"


def stroke_signal(joint: str) -> str:
    return f"{joint}/out"


@dataclass(frozen=True, slots=True)
class History:
    """A quantity over a span of time, as [N] tensors.

    `losses` counts the times that a signal fell to zero and stayed there for a tenth of a second.
    """

    first: Tensor
    low: Tensor
    high: Tensor
    losses: Tensor


@dataclass(frozen=True, slots=True)
class Quantity:
    """An [N] value and, where it is recorded, its history since the flow and the action began."""

    now: Tensor
    since: Mapping[Span, History] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Thing:
    """An object or a robot. What cannot be observed is None or absent.

    `pose` is [N, 7]: the centre in metres, then w x y z. `box` is [N, 2, 3]: the low and high
    corners of the world-aligned bounding box. `joints` are in radians or metres; a threaded part
    has the joint `thread`, its angle from tight. `signals` are:

    - `base_force`, `aux_force`: the normal force that both fingers of that gripper put on it
    - `base_grip`, `aux_grip`: that of the weaker finger, so above zero only when it is pinched
    - `threaded`, on a threaded part: 1 while it is on its thread, else 0
    - `clearance`, on a threaded part: its height above where the thread lets go of it
    - `spin`, where it is tracked: the angle about its own z, counting whole turns
    - `JOINT/out`, for a part with limits: 1 from reaching the high one until back at the low one

    `gaps` says why perception lacks, just now, what it usually has: the `pose`, the `bounding box`,
    a `joint NAME` or the robot's `end effector`.
    """

    pose: Tensor | None = None
    box: Tensor | None = None
    joints: Mapping[str, Quantity] = field(default_factory=dict)
    signals: Mapping[str, Quantity] = field(default_factory=dict)
    gaps: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class WorldState:
    """All that a goal may look at.

    `things[robot]` is the hand itself, with its seven joints and the pose of whatever carries it.
    `ee` is the [N, 7] pose of its end effector, and `arm` names the arm that it rides on.
    """

    hand: HandState
    things: Mapping[str, Thing]
    robot: str = "hand"
    arm: str | None = None
    ee: Tensor | None = None

    def thing(self, name: str) -> Thing:
        if name not in self.things:
            raise UnknownNameError("object", name, self.things)
        return self.things[name]


def hand_alone(hand: HandState) -> WorldState:
    """The world of a hand that has no perception."""
    metres = hand.reading.position_mm.to(torch.float64) / 1000
    joints = {name: Quantity(now) for name, now in zip(JOINTS, metres.unbind(1), strict=True)}
    return WorldState(hand, {"hand": Thing(joints=joints)})


def without_doubtful_joints(world: WorldState) -> WorldState:
    """A real hand reports positions even when they are old, or counted from no known place."""
    reading = world.hand.reading
    why = reading.faults.get(0) or ("" if reading.zeroed else "the hand is not zeroed")
    if not why or world.robot not in world.things:
        return world
    robot = world.things[world.robot]
    gaps = {**robot.gaps, **{f"joint {name}": why for name in JOINTS}}
    return replace(world, things={**world.things, world.robot: replace(robot, gaps=gaps)})


Snapshot = Mapping[str, Tensor]  # each with N first


class World(Protocol):
    """An [N] mask of `envs` picks the envs that a call applies to; None means all."""

    def observe(self, hand: HandState) -> WorldState: ...

    def begin(self, span: Span, envs: Tensor | None = None) -> None:
        """Start that span's history afresh. A flow's beginning is also an action's."""

    def snapshot(self) -> Snapshot: ...

    def restore(self, snapshot: Snapshot, envs: Tensor | None = None) -> None: ...
