"""The sim node in the part of a cell's arm controller, Nav2 and perception."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionServer, CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.task import Future
from sensor_msgs.msg import JointState
from tf2_msgs.msg import TFMessage
from torch import Tensor

from ..actions import Stage
from ..actions.navigate import Navigate
from ..errors import HandError
from ..flow.drive import observation_of
from ..flow.station import Station
from ..hand import Hand, HandState, Reading
from ..model import END_EFFECTOR
from ..policy import Action
from ..pose import Pose
from ..scene.cell import Cell
from .frames import ORIGIN, chained, floor_pose, from_parts, inverted, is_pose, to_transform
from .state_messages import numbers, si_tensor
from .units import to_stamp

TOOL_TO_END_EFFECTOR = np.array([*END_EFFECTOR, 1, 0, 0, 0])  # the tool is the back of the hand
FAILED = 1


class Bolted:
    """A simulated hand that, like a real one, knows nothing of the arm that it is bolted to."""

    real_time = False

    def __init__(self, whole: Hand) -> None:
        self.whole, self.config, self.backend = whole, whole.config, whole.backend
        self.wrist: Tensor | None = None  # the next targets of the arm and the base
        self.base: Tensor | None = None

    def read(self) -> Reading:
        return replace(self.whole.read(), wrist=None, base=None)

    def apply(self, orders: Action, active: Tensor | None = None) -> None:
        self.whole.apply(replace(orders, wrist=self.wrist, base=self.base), active)
        self.wrist = self.base = None

    def set_torque(self, on: bool) -> None:
        self.whole.set_torque(on)

    def set_datum(self, stops_mm: Tensor) -> None:
        self.whole.set_datum(stops_mm)

    def settle_datum(self, proved: bool) -> None:
        self.whole.settle_datum(proved)

    def close(self) -> None:
        self.whole.close()


def bolted(station: Station) -> Station:
    if not (station.scene and station.scene.arm):
        raise HandError("serve_cell needs a scene with an arm, such as tabletop")
    return Station(Bolted(station.hand), station.simulated)


class ServedCell:
    """Serves a `bolted` station under the names of a cell's file."""

    def __init__(self, node: Node, station: Station, cell: Cell) -> None:
        self._node, self._station, self._cell = node, station, cell
        self._trip: _Trip | None = None
        same = cell.arm and cell.arm.tool_frame == cell.end_effector_frame
        self._tip = ORIGIN if same else TOOL_TO_END_EFFECTOR
        self._frames_out = node.create_publisher(TFMessage, "/tf", 100)
        if cell.arm:
            node.create_subscription(PoseStamped, cell.arm.target_topic, self._follow, 1)
        if cell.perception:
            self._joints_out = node.create_publisher(JointState, cell.perception.joint_topic, 10)
        if cell.navigation:
            self._server = ActionServer(
                node,
                NavigateToPose,
                cell.navigation.action,
                self._navigate,
                callback_group=ReentrantCallbackGroup(),
                cancel_callback=lambda _: CancelResponse.ACCEPT,
                result_timeout=10,
            )

    @property
    def _hand(self) -> Bolted:
        assert isinstance(self._station.hand, Bolted)
        return self._station.hand

    def before_tick(self) -> None:
        if not (trip := self._trip):
            return
        if trip.hand is not self._hand:
            self._end_trip("the simulation was reset")
        elif trip.goal.is_cancel_requested:
            self._end_trip("cancelled")
        else:
            action, trip.state = trip.path.step(observation_of(self._state(), 0), trip.state)
            self._hand.wrist, self._hand.base = action.wrist, action.base
            if trip.state.done:
                self._end_trip(trip.path.report(trip.state, 0).reason)

    def publish_robot(self, nanoseconds: int) -> None:
        cell, reading = self._cell, self._hand.whole.read()
        base, wrist = floor_pose(*numbers(reading.base)), np.array(numbers(reading.wrist))
        tool = chained(wrist, inverted(self._tip))
        line = {cell.world_frame: ORIGIN}
        for frame, pose in (
            (cell.navigation and cell.navigation.base_frame, base),
            (cell.arm and cell.arm.base_frame, base),
            (cell.arm and cell.arm.tool_frame, tool),
            (cell.end_effector_frame, wrist),
        ):
            if frame:
                line.setdefault(frame, pose)
        transforms = [
            to_transform(nanoseconds, parent, child, chained(inverted(line[parent]), line[child]))
            for parent, child in pairwise(line)
        ]
        self._frames_out.publish(TFMessage(transforms=transforms))

    def publish_objects(self, nanoseconds: int) -> None:
        if not (perception := self._cell.perception):
            return
        world, parent = self._station.observe(), self._cell.world_frame
        transforms, joints = [], JointState()
        joints.header.stamp = to_stamp(nanoseconds)
        for name, thing in world.things.items():
            if name != world.robot:
                child = perception.frame_of(name)
                transforms.append(to_transform(nanoseconds, parent, child, numbers(thing.pose)))
                joints.name += [perception.joint_of(name, joint) for joint in thing.joints]
                joints.position.extend(float(joint.now) for joint in thing.joints.values())
        self._frames_out.publish(TFMessage(transforms=transforms))
        self._joints_out.publish(joints)

    def _state(self) -> HandState:
        return replace(self._station.guard.state, reading=self._hand.whole.read())

    def _follow(self, target: PoseStamped) -> None:
        cell = self._cell
        assert cell.arm
        pose = from_parts(target.pose.position, target.pose.orientation)
        if target.header.frame_id != cell.arm.base_frame or not is_pose(pose):
            complaint = f"target refused: it must be a pose in {cell.arm.base_frame}"
            self._node.get_logger().warning(complaint, throttle_duration_sec=1)
            return
        fixed = cell.arm.base_frame == cell.world_frame
        base = ORIGIN if fixed else floor_pose(*numbers(self._hand.whole.read().base))
        self._hand.wrist = si_tensor(chained(base, pose, self._tip).tolist())

    async def _navigate(self, goal: ServerGoalHandle) -> NavigateToPose.Result:
        target, station = goal.request.pose, self._station
        x, y, _, *rotation = from_parts(target.pose.position, target.pose.orientation).tolist()
        try:
            if target.header.frame_id != self._cell.world_frame:
                raise ValueError
            action = Navigate(pose=Pose(position=(x, y, 0), rotation=rotation))
        except ValueError:
            failure = f"the goal must be a level pose in {self._cell.world_frame}"
        else:
            self._end_trip("a newer goal took its place")
            state, rig = self._state(), station.rig()
            path = action.in_a_line(Stage(rig.hand, state, rig.scene, rig.outline, None, ()))
            start = path.initial_state(observation_of(state, 0))
            self._trip = _Trip(goal, self._hand, path, start, Future(executor=self._node.executor))
            failure = await self._trip.ending
        if goal.is_cancel_requested:
            goal.canceled()
        elif failure:
            goal.abort()
        else:
            goal.succeed()
        return NavigateToPose.Result(error_code=FAILED * bool(failure), error_msg=failure)

    def _end_trip(self, failure: str) -> None:
        trip, self._trip = self._trip, None
        if trip:
            if failure:
                reading = self._hand.whole.read()
                self._hand.wrist, self._hand.base = reading.wrist, reading.base
            trip.ending.set_result(failure)


@dataclass
class _Trip:
    goal: ServerGoalHandle
    hand: Bolted
    path: Any
    state: Any
    ending: Future
