"""Real nodes as processes, and a client that talks to them over DDS."""

import os
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import rclpy
from cartesian_hand import msg
from cartesian_hand.action import RunTask
from filelock import FileLock, Timeout
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from cartesian_hand_ros.ros.bringup import command, nodes, running

PATIENCE_S = 120
CRASHED = 1  # the exit code of a traceback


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
        context = rclpy.Context()
        rclpy.init(
            args=[],
            context=context,
            domain_id=self.id,
            signal_handler_options=SignalHandlerOptions.NO,
        )
        stack.callback(context.shutdown)
        self.node = rclpy.create_node("test", context=context)
        stack.callback(self.node.destroy_node)
        self._executor = SingleThreadedExecutor(context=context)
        self._executor.add_node(self.node)
        self._clients = {}
        return self

    def __exit__(self, *_):
        self._stack.close()

    def spawn(self, name, words):
        """Start a process that ends with the domain."""
        settings = [f"{key}={self.env[key]}" for key in ("ROS_DOMAIN_ID", "CARTESIAN_HAND_HOME")]
        [self.processes[name]] = self._stack.enter_context(running([["env", *settings, *words]]))
        return self.processes[name]

    def start(self, *only, extra=(), **arguments):
        """Start the nodes that these launch arguments give, or `only` those named."""
        for node in nodes({name: str(value) for name, value in arguments.items()}):
            if not only or node.executable in only:
                self.spawn(node.executable, [*command(node), *extra])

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
            self._stack.callback(self._clients[name].destroy)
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

    def run(self, task="", **fields):
        """The result of a goal, which must have ended with the matching status."""
        ending = self.wait(self.send(task, **fields).ending)
        assert ending.status == (4 if ending.result.success else 6)
        return ending.result


class Messages(list):
    subscription = None
