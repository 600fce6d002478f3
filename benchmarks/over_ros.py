"""The executor's latency, and the speed and memory of the nodes, over DDS."""

import json
import os
import re
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import rclpy
from cartesian_hand import msg
from rclpy.executors import SingleThreadedExecutor
from ros_domain import Domain

from cartesian_hand_ros.backends import open_station
from cartesian_hand_ros.ros.sim import SimServer

from . import QUIET, Figure, at_least, at_most, best, noted


class Stopwatch:
    """A bare node that publishes a state, and does nothing but wait for the command."""

    def __init__(self, ros: Domain, prefix: str) -> None:
        self.times: list[float] = []
        node = rclpy.create_node(f"{prefix}_stopwatch", context=ros.node.context)
        self._executor = SingleThreadedExecutor(context=ros.node.context)
        self._executor.add_node(node)
        self._states = node.create_publisher(msg.HandState, f"{prefix}/state", 10)
        self._answer = msg.HandCommand()
        self._commands = node.create_subscription(
            msg.HandCommand, f"{prefix}/command", self._hear, 10
        )
        ros.until(
            lambda: self._states.get_subscription_count() and self._commands.get_publisher_count()
        )

    def _hear(self, command: msg.HandCommand) -> None:
        self._answer = command

    def exchange(self, state: msg.HandState) -> msg.HandCommand | None:
        began = time.perf_counter()
        self._states.publish(state)
        while self._answer.tick != state.tick:
            self._executor.spin_once(timeout_sec=0.05)
            if time.perf_counter() - began > 0.05:
                return None
        self.times.append(time.perf_counter() - began)
        return self._answer


def latency() -> Iterator[Figure]:
    """This process plays the hand through `cap`, and sends each state to a bare echo as well."""
    with Domain(os.environ["CARTESIAN_HAND_HOME"]) as ros:
        ros.start(
            "task_executor",
            extra=[*QUIET, "-r", "hand/state:=timed/state", "-r", "hand/command:=timed/command"],
        )
        ros.start("goal_checker", extra=QUIET)
        ros.spawn("echo", [sys.executable, str(Path(__file__).with_name("_echo.py"))])
        hand = SimServer(ros.node, open_station(scene="bottle"), "", 60.0, 0.0)
        executor, echo = Stopwatch(ros, "timed"), Stopwatch(ros, "echo")
        goal = ros.send("cap")
        ros.until(lambda: hand.guard.lease)
        while not goal.ending.done():
            state = hand.state_message()
            echo.exchange(state)
            time.sleep(0.001)  # as between a real hand's ticks, both are idle when a state comes
            if command := executor.exchange(state):
                hand.hear(command)
            if not command or state.tick % 50 == 0:
                ros.spin(0.02)
            time.sleep(0.001)
        assert goal.ending.result().result.success
    yield at_most(
        "hand/state to hand/command: median / bare rclpy echo",
        median(executor.times) / median(echo.times),
        3,
    )
    yield noted("hand/state to hand/command: median, ms", median(executor.times) * 1000)


def resident_mb(pid: int) -> float:
    [kilobytes] = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(kilobytes) / 1024


def speed() -> Iterator[Figure]:
    with Domain(os.environ["CARTESIAN_HAND_HOME"]) as ros:
        ros.start(speed=0, extra=QUIET, cold=True)
        ros.run("base_grasp")
        rates = []
        for _ in range(3):
            began = time.perf_counter()
            result = ros.run("cap", scene="bottle")
            assert result.success, result.reason
            rates.append(result.seconds / (time.perf_counter() - began))
        yield at_least("cap over ROS at speed:=0: times real time", median(rates), 10)
        for name, process in ros.processes.items():
            yield at_most(f"{name}: peak memory, MB", resident_mb(process.pid), 400)


def many_goals() -> Iterator[Figure]:
    wait = {"stereotype": "wait", "name": "blink", "extra_parameters": {"seconds": 0.02}}
    flow = json.dumps({"task": {"name": "blink", "actions": [wait]}})

    def run() -> None:
        assert ros.run(flow=flow).success

    with Domain(os.environ["CARTESIAN_HAND_HOME"]) as ros:
        ros.start(speed=0, extra=QUIET, cold=True)
        times = [best(run, rounds=1)[0] for _ in range(1000)]
    yield noted("a one-tick goal, sent to result: median of 1,000, ms", median(times) * 1000)
    growth = median(times[900:]) / median(times[600:700])
    yield at_most("the same: the last hundred / the seventh", growth, 1.2)


def measure() -> Iterator[Figure]:
    yield from latency()
    yield from speed()
    yield from many_goals()
