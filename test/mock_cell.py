"""An arm's controller and a Nav2 server, each a process, that share no code with the package.

Setting the parameter `mode` makes one misbehave.
"""

import contextlib
import math
import sys

import numpy as np
import rclpy
from geometry_msgs.msg import PoseStamped, TransformStamped
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionServer, CancelResponse, GoalResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.task import Future
from scipy.spatial.transform import Rotation
from tf2_msgs.msg import TFMessage

PERIOD_S = 0.02
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
MOUNT = [0.1, 0.0, 0.3], [0, 0, math.sqrt(0.5), math.sqrt(0.5)]  # a quarter turn to the left
TOOL_LENGTH = 0.15


def transform(node, parent, child, position, xyzw=(0, 0, 0, 1)):
    message = TransformStamped(child_frame_id=child)
    message.header.stamp, message.header.frame_id = node.get_clock().now().to_msg(), parent
    at, q = message.transform.translation, message.transform.rotation
    at.x, at.y, at.z = map(float, position)
    q.x, q.y, q.z, q.w = map(float, xyzw)
    return message


def parts(pose):
    at, q = pose.position, pose.orientation
    return np.array([at.x, at.y, at.z]), np.array([q.x, q.y, q.z, q.w])


class Mock(Node):
    def __init__(self, name):
        super().__init__(name)
        self.declare_parameter("mode", "")
        self.frames = self.create_publisher(TFMessage, "/tf", 10)
        self.create_timer(PERIOD_S, self.tick)

    @property
    def mode(self):
        return self.get_parameter("mode").value

    def send(self, *link):
        self.frames.publish(TFMessage(transforms=[transform(self, *link)]))


class Arm(Mock):
    """Modes: `stuck`, `pushed` off its path, and `silent` on TF."""

    def __init__(self):
        super().__init__("arm")
        self.at, self.q = self.target = np.array([0.25, 0.0, 0.2]), np.array([0.0, 0, 0, 1])
        self.create_subscription(PoseStamped, "target_frame", self.follow, 10)
        fixed = [
            transform(self, "base_footprint", "arm_base", *MOUNT),
            transform(self, "tool0", "base_grasp", [TOOL_LENGTH, 0, 0]),
        ]
        self.create_publisher(TFMessage, "/tf_static", LATCHED).publish(TFMessage(transforms=fixed))

    def follow(self, target):
        assert target.header.frame_id == "arm_base"
        self.target = parts(target.pose)

    def tick(self):
        if self.mode != "stuck":
            self.at, self.q = (self.at + self.target[0]) / 2, self.target[1]
        if self.mode == "pushed":
            self.at = self.target[0] + [0, 0, -0.1]
        if self.mode != "silent":
            self.send("arm_base", "tool0", self.at, self.q)


class Base(Mock):
    """Modes: `refusing` goals, `lost` so that they abort, `deaf` to cancels. It drives at 1 m/s."""

    def __init__(self):
        super().__init__("base")
        self.at, self.q = np.zeros(3), np.array([0.0, 0, 0, 1])
        self.ticked = Future()
        self.server = ActionServer(
            self,
            NavigateToPose,
            "navigate_to_pose",
            self.drive,
            callback_group=ReentrantCallbackGroup(),
            goal_callback=lambda _: GoalResponse(1 if self.mode == "refusing" else 2),
            cancel_callback=lambda _: CancelResponse(1 if self.mode == "deaf" else 2),
        )

    def tick(self):
        self.send("map", "base_footprint", self.at, self.q)
        ticked, self.ticked = self.ticked, Future(executor=self.executor)
        ticked.set_result(None)

    async def drive(self, goal):
        assert goal.request.pose.header.frame_id == "map"
        end, q = parts(goal.request.pose.pose)
        while (left := np.linalg.norm(end - self.at)) > 1e-9:
            if goal.is_cancel_requested:
                goal.canceled()
                return NavigateToPose.Result()
            if self.mode == "lost":
                goal.abort()
                return NavigateToPose.Result(error_code=208, error_msg="no valid path")
            self.at = self.at + (end - self.at) * min(1, PERIOD_S / left)
            await self.ticked
        self.q = Rotation.from_quat(q).as_quat()
        await self.ticked
        goal.succeed()
        return NavigateToPose.Result()


if __name__ == "__main__":
    rclpy.init()
    with contextlib.suppress(ExternalShutdownException):
        rclpy.spin({"arm": Arm, "base": Base}[sys.argv[1]]())
