"""The driver on the emulator: its loop at 200 Hz, and how soon it halts."""

import os
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cartesian_hand import msg
from diagnostic_msgs.msg import DiagnosticArray
from emulated import start_driver
from ros_domain import Domain
from std_srvs.srv import Trigger

from cartesian_hand_ros.ros.diagnostics import LATE

from . import QUIET, Figure, at_least, at_most, best, noted

HZ, SECONDS, HALTS = 200, 15, 15
ORIGINAL_HZ = 50

BARE_TIMER = f"""
import time, rclpy
rclpy.init()
node, times = rclpy.create_node("bare_timer"), []
node.create_timer(1 / {HZ}, lambda: times.append(time.monotonic()))
executor = rclpy.get_global_executor()
executor.add_node(node)
print(flush=True)
while len(times) < {HZ * SECONDS}:
    executor.spin_once()
print(sum((b - a) * {HZ} > {LATE} for a, b in zip(times, times[1:])) / len(times))
"""

WAVE = """
import math
from ..primitives import Loop, Move, Sequence

def build(hand, start_mm, cfg=None, **kwargs):
    rows = [Loop(count=math.inf, rows=[Move(goal={(1, 2, 5, 6): to}) for to in (5, 50)])]
    return Sequence(
        rows, hand=hand, start_mm=start_mm, travel_torque=99, approach_torque=99, approach_speed=99
    )
"""


def start(ros: Domain, hz: int) -> None:
    Path(ros.home, "tasks").mkdir()
    Path(ros.home, "tasks", "wave.py").write_text(WAVE)
    start_driver(ros, only=("driver", "task_executor"), control_hz=hz, extra=QUIET, cold=True)


def loop(ros: Domain) -> Iterator[Figure]:
    """A task keeps the joints moving. The bare timer runs at the same time, under the same load."""
    start(ros, HZ)
    reports = ros.listen(DiagnosticArray, "/diagnostics")

    def counts() -> tuple[float, int, int, int]:
        reports.clear()
        report = ros.until(lambda: reports)[-1]
        values = [(pair.key, pair.value) for status in report.status for pair in status.values]
        ticks, late, missed = (
            sum(int(value) for key, value in values if key == wanted)
            for wanted in ("ticks", "late_ticks", "missed_replies")
        )
        return report.header.stamp.sec + report.header.stamp.nanosec / 1e9, ticks, late, missed

    goal = ros.send("wave")
    ros.until(lambda: goal.feedback or goal.ending.done())
    words = [sys.executable, "-c", BARE_TIMER]
    with subprocess.Popen(words, env=ros.env, stdout=subprocess.PIPE, text=True) as timer:
        timer.stdout.readline()
        before = counts()
        ros.until(lambda: timer.poll() is not None)
        after, bare = counts(), float(timer.stdout.read())
    if goal.ending.done():
        raise RuntimeError(f"the task ended: {goal.ending.result().result.reason}")
    seconds, ticks, late, missed = (new - old for new, old in zip(after, before, strict=True))
    name = f"serial loop at {HZ} Hz"
    yield noted(f"{name}: bare timer's late ticks, %", 100 * bare)
    yield noted(f"{name}: replies missed, %", 100 * missed / ticks / 7)
    # The rate is short by the ticks that were late, for which the next figure is the limit.
    lowest = round(HZ / ORIGINAL_HZ * (0.99 - bare), 2)
    yield at_least(f"{name}: rate / the original's", ticks / seconds / ORIGINAL_HZ, lowest)
    yield at_most(
        f"{name}: late ticks beyond a bare timer's, points", 100 * (late / ticks - bare), 1
    )


def halts(ros: Domain) -> Iterator[Figure]:
    """From the last state seen before the request, to the first whose tick sent the halt."""
    start(ros, ORIGINAL_HZ)
    states = ros.listen(msg.HandState, "hand/state")
    stop = ros.node.create_client(Trigger, "hand/stop")

    def set_moving() -> Any:
        ros.call(Trigger, "hand/resume")
        goal = ros.send("wave")
        ros.until(lambda: states and states[-1].lease and abs(states[-1].velocity[1]) > 0.02)
        return goal

    def ticks_to_halt(request: Callable[[object], object], phase: float) -> int:
        goal = set_moving()
        states.clear()
        seen = ros.until(lambda: states)[-1]
        time.sleep(phase / ORIGINAL_HZ)
        request(goal)
        halted = ros.until(lambda: next((state for state in states if not state.lease), None))
        ros.wait(goal.ending)
        return halted.tick - seen.tick

    requests = {
        "cancel": lambda goal: goal.cancel_goal_async(),
        "stop": lambda _: stop.call_async(Trigger.Request()),
    }
    for name, request in requests.items():
        ticks = [ticks_to_halt(request, trial / HALTS) for trial in range(HALTS)]
        yield noted(f"{name} to halt on the driver: ticks, median", statistics.median(ticks))
        yield at_most(f"{name} to halt on the driver: ticks, worst of {HALTS}", max(ticks), 2)

    set_moving()
    driver = ros.processes["driver"]
    [taken] = best(lambda: (driver.send_signal(signal.SIGINT), driver.wait()), rounds=1)
    assert driver.returncode == 0
    yield at_most("SIGINT in mid-move to the driver's exit, s", taken, 2)


def measure() -> Iterator[Figure]:
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    for part in (loop, halts):
        with TemporaryDirectory() as home, Domain(home) as ros:
            yield from part(ros)
