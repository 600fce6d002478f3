"""Real nodes as processes, and a client that talks to them over DDS."""

import json
import os
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import rclpy
from cartesian_hand import msg
from cartesian_hand.action import RunTask
from control_msgs.action import FollowJointTrajectory, ParallelGripperCommand
from filelock import FileLock, Timeout
from forking import Forked
from rclpy.action import ActionClient
from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from rclpy.time import Time
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectoryPoint

from cartesian_hand_ros.config import BASE_JAW
from cartesian_hand_ros.ros.bringup import command, nodes, running
from cartesian_hand_ros.ros.client import greeting

PATIENCE_S = 120
CRASHED = 1  # the exit code of a traceback
TASK = """\
import math
from dataclasses import dataclass
from ..primitives import *

@dataclass
class Config:
    mm: float = 0.0

def build(hand, start_mm, cfg):
    return Sequence([{}], hand=hand, start_mm=start_mm,
                    travel_torque=150, approach_torque=150, approach_speed=800)
"""


def free_domain_id(stack):
    """One that no other test on this machine holds."""
    for number in range(30, 100):
        try:
            stack.enter_context(FileLock(f"{tempfile.gettempdir()}/ros-domain-{number}.lock", 0))
        except Timeout:
            continue
        return number
    raise AssertionError("no ROS domain is free")


class Domain:
    def __init__(self, home):
        self.home = Path(home)
        self.processes = {}

    def __enter__(self):
        self._stack = stack = ExitStack()
        self.id = free_domain_id(stack)
        self.env = os.environ | {
            "ROS_DOMAIN_ID": str(self.id),
            "CARTESIAN_HAND_HOME": str(self.home),
        }
        self._connection = stack.enter_context(ExitStack())
        self.connect()
        return self

    def connect(self):
        """As a new client, which knows no killed node. DDS takes 20 s to give one up."""
        self._connection.close()
        context = rclpy.Context()
        rclpy.init(
            args=[],
            context=context,
            domain_id=self.id,
            signal_handler_options=SignalHandlerOptions.NO,
        )
        self._connection.callback(context.shutdown)
        self.node = rclpy.create_node("test", context=context)
        self._connection.callback(self.node.destroy_node)
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self.node)
        self._clients = {}

    def __exit__(self, *_):
        for process in self.processes.values():
            process.terminate()  # so that they wind down side by side
        self._stack.close()

    def spawn(self, name, words):
        """Start a process that ends with the domain."""
        settings = [f"{key}={self.env[key]}" for key in ("ROS_DOMAIN_ID", "CARTESIAN_HAND_HOME")]
        [self.processes[name]] = self._stack.enter_context(running([["env", *settings, *words]]))
        return self.processes[name]

    def fork(self, name, words):
        """As `spawn`, for a Python script. It starts sooner, and shares much of its memory."""
        self.processes[name] = self._stack.enter_context(Forked(words, self.env))
        return self.processes[name]

    def start(self, *only, extra=(), cold=False, **arguments):
        """Start the nodes that these launch arguments give, or `only` those named."""
        for node in nodes({name: str(value) for name, value in arguments.items()}):
            if not only or node.executable in only:
                (self.spawn if cold else self.fork)(node.executable, [*command(node), *extra])

    def write_task(self, name, rows):
        """A user's task of these rows, which may use `cfg.mm`."""
        (self.home / "tasks").mkdir(parents=True, exist_ok=True)
        (self.home / "tasks" / f"{name}.py").write_text(TASK.format(rows))

    def cli(self, *words):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL}
        process = subprocess.Popen(["cartesian-hand", *words], env=self.env, text=True, **pipes)
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process

    def until(self, ready, seconds=PATIENCE_S):
        """Spin until `ready()` gives something, and return that."""
        deadline = time.monotonic() + seconds
        while not (found := ready()):
            assert time.monotonic() < deadline, "waited in vain"
            assert not [name for name, node in self.processes.items() if node.poll() == CRASHED]
            self._executor.spin_once(timeout_sec=0.02)
        return found

    def spin(self, seconds):
        deadline = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > deadline)

    def wait(self, future):
        self.until(future.done)
        return future.result()

    def call(self, kind, name, /, **fields):
        if name not in self._clients:
            self._clients[name] = self.node.create_client(kind, name)
        self.until(self._clients[name].service_is_ready)
        return self.wait(self._clients[name].call_async(kind.Request(**fields)))

    def listen(self, kind, topic, qos=5000):
        """A list that fills with the topic's messages while the domain spins."""
        messages = Messages()
        messages.subscription = self.node.create_subscription(kind, topic, messages.append, qos)
        self.until(messages.subscription.get_publisher_count)
        return messages

    def stop_listening(self, messages):
        self.node.destroy_subscription(messages.subscription)

    def next(self, kind, topic, qos=1):
        messages = self.listen(kind, topic, qos)
        self.until(lambda: messages)
        self.stop_listening(messages)
        return messages[0]

    def state(self, namespace=""):
        return self.next(msg.HandState, f"{namespace}/hand/state")

    def goal(self, kind, name, goal):
        """Send a goal. The handle has `feedback`, a list, and `ending`, its result's future."""
        if name not in self._clients:
            self._clients[name] = ActionClient(self.node, kind, name)
            self._connection.callback(self._clients[name].destroy)
            with greeting(self.node, name) as answered:
                self.until(answered)
        self.until(self._clients[name].server_is_ready)
        feedback = []
        sent = self._clients[name].send_goal_async(
            goal, lambda news: feedback.append(news.feedback)
        )
        handle = self.wait(sent)
        handle.feedback = feedback
        handle.ending = handle.get_result_async() if handle.accepted else None
        return handle

    def send(self, task="", namespace="", **fields):
        return self.goal(RunTask, f"{namespace}/run_task", RunTask.Goal(task=task, **fields))

    def grip(self, side, *position, **fields):
        goal = ParallelGripperCommand.Goal(command=JointState(position=position, **fields))
        return self.goal(ParallelGripperCommand, f"{side}_gripper/gripper_cmd", goal)

    def follow(self, joints, points, stamp_s=0, point=None, **fields):
        """Each of `points` is its seconds and then its positions, and has the fields of `point`."""
        goal = FollowJointTrajectory.Goal(**fields)
        goal.trajectory.header.stamp = Time(seconds=stamp_s).to_msg()
        goal.trajectory.joint_names = joints
        goal.trajectory.points = [
            JointTrajectoryPoint(
                positions=at, time_from_start=Duration(seconds=seconds).to_msg(), **point or {}
            )
            for seconds, *at in points
        ]
        return self.goal(FollowJointTrajectory, "follow_joint_trajectory", goal)

    def run(self, task="", **fields):
        """The result of a goal, which must have ended with the matching status."""
        ending = self.wait(self.send(task, **fields).ending)
        assert ending.status == (4 if ending.result.success else 6)
        return ending.result


def flow(*actions, **more):
    """A flow's text. An action with no name is given one."""
    named = [{"name": f"step{index}"} | action for index, action in enumerate(actions)]
    return json.dumps({"task": {"name": "test", "actions": named, **more}})


def bite(state):
    """Metres by which the base jaw aims past where it is."""
    return state.position[BASE_JAW] - state.orders.goal[BASE_JAW]


class Messages(list):
    subscription = None
