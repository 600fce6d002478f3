"""The goals of control_msgs as policies, and their progress and endings as messages."""

import math
from collections.abc import Sequence
from typing import Any, Protocol, get_args

import torch
from control_msgs.action import FollowJointTrajectory, ParallelGripperCommand
from control_msgs.msg import JointTolerance
from rclpy.node import Node
from sensor_msgs.msg import JointState
from std_msgs.msg import Header
from torch import Tensor
from trajectory_msgs.msg import JointTrajectoryPoint

from ..config import JOINTS, N_DOF, HandConfig
from ..controllers import Gripper, Tolerances, Trajectory, TrajectoryError, Waypoint
from ..controllers.trajectory import MOST_WAYPOINTS, Code
from ..errors import UnknownNameError
from ..guard import SUSTAINABLE_EFFORT
from ..hand import HandState
from ..policy import Report
from .serving import prefix_setting, setting
from .state_messages import numbers
from .units import NANOSECONDS, to_metres, to_millimetres, to_nanoseconds, to_stamp

STOPPED_MM_S = 10.0  # as in the stock controller
LATEST_START_S = 60.0


class Controller(Protocol):
    """`now` is the hand's clock, in nanoseconds."""

    action: Any

    def accepts(self, goal: Any) -> bool: ...
    def policy(self, goal: Any, hand: HandConfig, state: HandState, now: int) -> Any: ...
    def feedback(self, policy: Any, state: HandState, seconds: float, now: int) -> Any: ...
    def result(self, report: Report, state: HandState | None, now: int) -> Any: ...


def _effort(node: Node) -> float:
    about = "The standard actions' cap on torque, as a share of the servo's full torque"
    return setting(node, "default_effort", 0.3, about, (0.01, SUSTAINABLE_EFFORT))


def _tolerance_mm(node: Node) -> float:
    about = "Metres within which a joint has reached a standard action's goal"
    return 1000 * setting(node, "goal_tolerance", 0.001, about, (0.0001, 0.01))


class GripperController:
    action = ParallelGripperCommand

    def __init__(self, node: Node, jaw: int) -> None:
        self._jaw, self._name = jaw, prefix_setting(node) + JOINTS[jaw]
        self._log = node.get_logger()
        self._effort, self._tolerance_mm = _effort(node), _tolerance_mm(node)
        about = "Metres a second of a jaw whose gripper goal gives no velocity"
        self._speed = setting(node, "gripper_speed", 0.03, about, (0.001, 0.1))

    def accepts(self, goal: ParallelGripperCommand.Goal) -> bool:
        command = goal.command
        one = len(command.position) == 1 and max(len(command.velocity), len(command.effort)) <= 1
        if not one:
            self._log.error(f"rejected: a gripper goal has one position, that of {self._name}")
        return one

    def policy(
        self, goal: ParallelGripperCommand.Goal, hand: HandConfig, state: HandState, now: int
    ) -> Gripper:
        command = goal.command
        for name in set(command.name) - {self._name}:
            raise UnknownNameError("joint", name, [self._name])
        goal_mm, speed = to_millimetres([*command.position, sum(command.velocity) or self._speed])
        effort = sum(command.effort) or self._effort
        return Gripper(hand, self._jaw, goal_mm, speed, effort, self._tolerance_mm)

    def feedback(
        self, policy: Gripper, state: HandState, seconds: float, now: int
    ) -> ParallelGripperCommand.Feedback:
        return ParallelGripperCommand.Feedback(state=self._state(state, now))

    def result(
        self, report: Report, state: HandState | None, now: int
    ) -> ParallelGripperCommand.Result:
        stalled = report.row == "stalled"
        return ParallelGripperCommand.Result(
            state=self._state(state, now) if state else JointState(),
            stalled=stalled,
            reached_goal=not (stalled or report.reason),
        )

    def _state(self, state: HandState, now: int) -> JointState:
        return JointState(
            header=Header(stamp=to_stamp(now)),
            name=[self._name],
            position=to_metres([numbers(state.reading.position_mm)[self._jaw]]),
            velocity=to_metres([numbers(state.velocity_mm_s)[self._jaw]]),
        )


class TrajectoryController:
    action = FollowJointTrajectory

    def __init__(self, node: Node) -> None:
        self._names = [prefix_setting(node) + name for name in JOINTS]
        self._effort, self._tolerance_mm = _effort(node), _tolerance_mm(node)

    def accepts(self, goal: FollowJointTrajectory.Goal) -> bool:
        """A rejection could carry no error code."""
        return True

    def policy(
        self, goal: FollowJointTrajectory.Goal, hand: HandConfig, state: HandState, now: int
    ) -> Trajectory:
        path = goal.trajectory
        if goal.multi_dof_trajectory.points or goal.multi_dof_trajectory.joint_names:
            raise TrajectoryError("the hand has no multi-DOF joints", "INVALID_JOINTS")
        joints = [self._joint(name) for name in path.joint_names]
        if not joints or len(set(joints)) < len(joints):
            raise TrajectoryError("name at least one joint, and each once", "INVALID_JOINTS")
        points = path.points[: MOST_WAYPOINTS + 1]
        if any(point.effort for point in points):
            raise TrajectoryError("points cannot have efforts, as the force is uncalibrated")
        stamp = to_nanoseconds(path.header.stamp)
        if (delay_s := stamp and (stamp - now) / NANOSECONDS) > LATEST_START_S:
            raise TrajectoryError(
                f"it starts {delay_s:.0f} s ahead of the hand's clock, and {LATEST_START_S:g} s is "
                "the most; leave the stamp at 0, or set use_sim_time with a simulation"
            )
        if (late_s := to_nanoseconds(goal.goal_time_tolerance) / NANOSECONDS) < 0:
            raise TrajectoryError("goal_time_tolerance is negative")
        tolerances = Tolerances(
            self._tolerances(goal.path_tolerance, math.inf, math.inf),
            self._tolerances(goal.goal_tolerance, self._tolerance_mm, STOPPED_MM_S),
            late_s or math.inf,
        )
        waypoints = [
            Waypoint(
                to_nanoseconds(point.time_from_start) / NANOSECONDS,
                *map(to_millimetres, (point.positions, point.velocities, point.accelerations)),
            )
            for point in points
        ]
        start = state.reading.position_mm[0]
        return Trajectory(hand, joints, waypoints, start, tolerances, self._effort, delay_s)

    def feedback(
        self, policy: Trajectory, state: HandState, seconds: float, now: int
    ) -> FollowJointTrajectory.Feedback:
        def point(values: Tensor) -> JointTrajectoryPoint:
            positions, velocities = map(to_metres, values[:, policy.joints].tolist())
            message = JointTrajectoryPoint(positions=positions, velocities=velocities)
            since = message.time_from_start
            since.sec, since.nanosec = divmod(round(seconds * NANOSECONDS), NANOSECONDS)
            return message

        desired = policy.sample(seconds)
        actual = torch.cat([state.reading.position_mm, state.velocity_mm_s])
        return FollowJointTrajectory.Feedback(
            header=Header(stamp=to_stamp(now)),
            joint_names=[self._names[dof] for dof in policy.joints],
            desired=point(desired),
            actual=point(actual),
            error=point(desired - actual),
        )

    def result(
        self, report: Report, state: HandState | None, now: int
    ) -> FollowJointTrajectory.Result:
        code, _, why = report.reason.partition(": ")
        if code not in get_args(Code):
            code, why = "INVALID_GOAL" if report.reason else "SUCCESSFUL", report.reason
        kind = FollowJointTrajectory.Result
        return kind(error_code=getattr(kind, code), error_string=why)

    def _joint(self, name: str) -> int:
        if name not in self._names:
            error = UnknownNameError("joint", name, self._names)
            raise TrajectoryError(str(error), "INVALID_JOINTS")
        return self._names.index(name)

    def _tolerances(self, given: Sequence[JointTolerance], *defaults: float) -> Tensor:
        table = torch.tensor(defaults)[:, None].repeat(1, N_DOF)
        for each in given:
            dof = self._joint(each.name)
            for row, value in enumerate((each.position, each.velocity)):
                if not (value >= 0 or value == -1):
                    raise TrajectoryError(f"a tolerance of {each.name} is {value:g}")
                if value:
                    table[row, dof] = math.inf if value == -1 else torch.tensor(value * 1000)
        return table
