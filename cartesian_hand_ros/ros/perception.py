"""The world of a real cell: poses from TF, sizes from a scene, and joints from JointState."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import torch
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from torch import Tensor

from ..goals import UnobservableError
from ..hand import HandState
from ..scene.cell import Cell, Perception
from ..sim.sizes import Sizes
from ..world import Quantity, Thing, WorldState
from .frames import Frames
from .state_messages import si_tensor
from .units import to_nanoseconds
from .waiting import UnansweredError, Waiter

BOX = "bounding box"


class Perceiver:
    def __init__(self, waiter: Waiter, cell: Cell) -> None:
        self.cell = cell
        self.frames = Frames(waiter.node, cell.max_age)
        self._waiter = waiter
        self._joints: dict[str, tuple[int, float]] = {}
        self._asked = 0
        self._up_to_date = True
        if cell.perception:
            self._sizes = Sizes(cell.perception.scene)
            topic = cell.perception.joint_topic
            waiter.node.create_subscription(JointState, topic, self._hear, qos_profile_sensor_data)

    async def observe(self, hand: HandState, interrupt: Callable[[], None]) -> WorldState:
        """Waits up to `max_age` for all to be seen anew, as an older pose may predate a fall."""
        asked = self.frames.now()

        def seen_anew() -> bool:
            self._world(hand, asked)
            return self._up_to_date

        with suppress(UnansweredError):
            await self._waiter.until(seen_anew, self.cell.max_age, interrupt=interrupt)
        world = self._world(hand, asked)
        if not self.cell.perception:
            return world
        things = dict(world.things)
        known = {name: it for name in self._sizes.joints if BOX not in (it := things[name]).gaps}
        for name, box in self._sizes.boxes(known).items():
            things[name] = replace(things[name], box=box)
        return replace(world, things=things)

    def _world(self, hand: HandState, asked: int) -> WorldState:
        """All but the boxes, which take longer."""
        self._asked, self._up_to_date = asked, True
        cell, outline = self.cell, self.cell.outline(hand)
        gaps: dict[str, str] = {}
        pose = self._pose(cell.base_frame, gaps, "pose")
        ee = self._pose(cell.end_effector_frame, gaps, "end effector")
        things = {outline.robot: replace(outline.things[outline.robot], pose=pose, gaps=gaps)}
        if perception := cell.perception:
            things |= {name: self._object(perception, name) for name in perception.scene.objects}
        return replace(outline, things=things, ee=ee)

    def _object(self, perception: Perception, name: str) -> Thing:
        gaps: dict[str, str] = {}
        pose = self._pose(perception.frame_of(name), gaps, "pose")
        joints = {}
        for joint in perception.scene.objects[name].joints:
            try:
                joints[joint] = self._joint(perception.joint_of(name, joint), perception)
            except UnobservableError as error:
                gaps[f"joint {joint}"], self._up_to_date = str(error), False
        needed = ["pose", *(f"joint {joint}" for joint in self._sizes.joints[name])]
        if why := next((gaps[each] for each in needed if each in gaps), None):
            gaps[BOX] = why
        quantities = {
            joint: Quantity(torch.tensor([at], dtype=torch.float64)) for joint, at in joints.items()
        }
        return Thing(pose, joints=quantities, gaps=gaps)

    def _pose(self, frame: str | None, gaps: dict[str, str], what: str) -> Tensor | None:
        if not frame:
            return None
        try:
            stamp, pose = self.frames.fresh(self.cell.world_frame, frame)
        except UnobservableError as error:
            gaps[what], self._up_to_date = str(error), False
            return None
        self._up_to_date &= stamp >= self._asked
        return si_tensor(pose.tolist())

    def _joint(self, name: str, perception: Perception) -> float:
        if name not in self._joints:
            topic = self._waiter.node.resolve_topic_name(perception.joint_topic)
            raise UnobservableError(f"{topic} has no joint {name!r}")
        stamp, position = self._joints[name]
        self.frames.check_age(f"the joint {name!r}", stamp)
        self._up_to_date &= stamp >= self._asked
        return position

    def _hear(self, message: JointState) -> None:
        stamp = to_nanoseconds(message.header.stamp)
        for name, position in zip(message.name, message.position, strict=False):
            if math.isfinite(position):
                self._joints[name] = stamp, position
