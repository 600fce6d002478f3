"""Mixed goals with random cancels, stops, node kills and bus faults, while a bottle is held.

    ./run python test/soak.py [--goals 1000] [--backend mujoco|serial] [--seed 0]

It stops at the first goal that hangs, reports a false success, drops something or derails a
carriage. Nodes are killed in the first half only, so that the second shows how their memory grows.
"""

import os
import random
import re
import time
from collections import Counter
from contextlib import suppress
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import psutil
import tyro
from action_msgs.msg import GoalStatus
from ros_domain import Domain
from soak_goals import GOALS, TASKS
from soak_hands import EmulatedHand, SimulatedHand
from std_srvs.srv import Trigger

HANG_S = 90
MOST_GROWTH_MB = 4
MOST_SURPRISES = 0.01  # of the goals left alone: failures that were honest, but not expected
GOALS_PER_KILL = 60
FALLEN_M = -0.01  # a cap's height above its thread
REAL_TIME_SHARE = 0.1  # of the long goals' weight, on a hand that cannot be hurried
UPSETS = {"nothing": 60, "cancel": 22, "stop": 5}
# Each with its weight, and the line that ends it. Without power, a servo cannot keep its grip.
BUS_FAULTS = {
    "lose 0.05": (3, "lose 0"),
    "corrupt 0.05": (3, "corrupt 0"),
    "delay 0.05": (3, "delay 0"),
    "unplug 0.3": (1, "status"),
    "kill 102": (1, "revive 102"),
    "trip 106": (1, "status"),
    "brownout 0.2": (0.5, "status"),
}
POWER_CUT = "brownout 0.2"


class Soak:
    def __init__(self, ros, hand, seed=0, cold=False):
        self.ros, self.hand, self.chance, self.cold = ros, hand, random.Random(seed), cold
        self.real = isinstance(hand, EmulatedHand)
        self.counts, self.surprises = Counter(), Counter()
        self.hang_s = HANG_S
        self._seconds = {}  # that each kind of goal last took
        for name, rows in TASKS.items():
            ros.write_task(name, rows)
        self._start()
        self._take_bottle()

    def run(self, goals):
        """Every node is killed in the first half, and every kind of goal is sent in the second."""
        chance, half = self.chance, goals // 2
        kills = chance.sample(range(half), max(3, goals // GOALS_PER_KILL))
        victims = dict(zip(kills, cycle(self.ros.processes), strict=False))
        for number in range(half):
            self.one_goal(self._any_goal(), victims.get(number) or self._any_upset())
        for name in ["recap"] * (self.cap == "aloft") + list(GOALS):
            if self._suits(GOALS[name]):
                self.one_goal(name)
        settled = self.megabytes()
        while self.counts["goals"] < goals:
            self.one_goal(self._any_goal(), self._any_upset())
        allowed = MOST_SURPRISES * self.counts["upset: nothing"]
        assert self.surprises.total() <= allowed, self.surprises
        return self.check_memory(settled)

    def one_goal(self, name, upset="nothing"):
        """`upset` is one of UPSETS or BUS_FAULTS, or the name of a node to kill."""
        ros, goal = self.ros, GOALS[name]
        mm = self.chance.uniform(*(44, 49) if self.cap == "aloft" else (22, 28))
        began, share = time.monotonic(), self.chance.random()
        handle = goal.send(ros, mm)
        if upset != "nothing":
            due = began + share * self._seconds.get(name, 2 if goal.long else 0.05)
            ros.until(lambda: handle.ending.done() or time.monotonic() > due)
            self._upset(upset, handle)
        succeeded, reason = False, ""
        if upset != "task_executor":  # with which its goal is lost
            succeeded, reason = self._outcome(handle, f"{name} ({upset})")
        if upset == "nothing":
            self._seconds[name] = time.monotonic() - began
            if not succeeded and (goal.happened or not re.search(goal.reason, reason)):
                self.surprises[f"{name}: {reason}"] += 1
        self.counts.update(["goals", f"upset: {upset}", f"sent: {name}"])
        self.counts[f"succeeded: {name}"] += succeeded
        if upset in BUS_FAULTS:
            self.hand.inject(BUS_FAULTS[upset][1])
        if upset in ros.processes:
            ros.connect()
        zeroed = self._recover()
        if upset != "sim":  # with which the truth is lost
            self._judge(name, upset, mm, succeeded)
        if goal.long and succeeded:
            self.cap = "aloft" if name == "uncap" else "on"
        spoilt = goal.only_simulated or (goal.long and not succeeded)
        if spoilt or not zeroed or upset in ("sim", POWER_CUT):
            self.hand.renew()
            self._take_bottle()

    def megabytes(self):
        """Without mapped libraries, whose pages come in as they are first used."""
        nodes = self.ros.processes
        sizes = {name: psutil.Process(node.pid).memory_info() for name, node in nodes.items()}
        return {name: (size.rss - size.shared) / 2**20 for name, size in sizes.items()}

    def check_memory(self, settled):
        growth = {name: round(now - settled[name], 1) for name, now in self.megabytes().items()}
        assert max(growth.values()) < MOST_GROWTH_MB, f"memory grew: {growth}"
        return growth

    def end(self):
        """Every node leaves when it is asked to, and whatever it started goes with it."""
        for name, node in self.ros.processes.items():
            node.terminate()
            assert node.wait(HANG_S) == 0, f"{name} did not end cleanly"
        marks = {key: self.ros.env[key] for key in ("ROS_DOMAIN_ID", "CARTESIAN_HAND_HOME")}
        left = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if marks.items() <= process.environ().items():
                    left.append(process.cmdline())
        assert not left, f"left behind: {left}"

    def _start(self, *only):
        extra = ["-p", "silence_timeout:=2.0", "--log-level", "error"]
        self.ros.start(*only, extra=extra, cold=self.cold, **self.hand.arguments)

    def _take_bottle(self):
        assert self._recover(), "the hand has no zero"
        result = self.ros.run("base_grasp")
        assert result.success, result.reason
        self.cap = "on"
        self.hand.truth()

    def _suits(self, goal):
        return goal.cap in ("", self.cap) and not (self.real and goal.only_simulated)

    def _any_goal(self):
        rare = REAL_TIME_SHARE if self.real and self.cap == "on" else 1
        suited = {name: goal for name, goal in GOALS.items() if self._suits(goal)}
        return self._draw({name: g.weight * (rare if g.long else 1) for name, g in suited.items()})

    def _any_upset(self):
        faults = {line: weight for line, (weight, _) in BUS_FAULTS.items() if self.real}
        return self._draw(UPSETS | faults)

    def _draw(self, weights):
        return self.chance.choices(list(weights), list(weights.values()))[0]

    def _upset(self, upset, handle):
        if upset == "cancel":
            handle.cancel_goal_async()
        elif upset == "stop":
            self.ros.call(Trigger, "hand/stop")
        elif upset in BUS_FAULTS:
            self.hand.inject(upset)
            self.ros.spin(0.3)  # for the driver to notice, even if the goal is over
        else:
            self.ros.processes[upset].kill()
            self.ros.processes[upset].wait()
            self._start(upset)

    def _outcome(self, handle, what):
        """Whether it reported success, in its status and its result alike, and if not, why."""
        deadline = time.monotonic() + self.hang_s
        self.ros.until(lambda: handle.ending.done() or time.monotonic() > deadline)
        assert handle.ending.done(), f"{what} hangs"
        status, result = handle.ending.result().status, handle.ending.result().result
        if hasattr(result, "success"):
            claimed, reason = result.success, result.reason
        elif hasattr(result, "error_code"):
            claimed, reason = not result.error_code, result.error_string
        else:
            claimed = result.reached_goal or result.stalled
            reason = "" if claimed else "the gripper failed"
        assert claimed == (status == GoalStatus.STATUS_SUCCEEDED) != bool(reason), (what, result)
        return claimed, reason

    def _recover(self):
        """What an operator would do: wait for the fault to clear, and resume. Is it zeroed?"""
        ros = self.ros
        state = ros.until(lambda: not (it := ros.state()).lease and not it.fault and it, HANG_S)
        if state.stopped:
            ros.until(lambda: ros.call(Trigger, "hand/resume").success, HANG_S)
        return state.zeroed

    def _judge(self, name, upset, mm, succeeded):
        goal, truth, what = GOALS[name], self.hand.truth(), f"{name} ({upset})"
        assert not truth.derailed, f"{what} derailed {truth.derailed}"
        if succeeded:
            assert goal.happened, f"{what} is a false success"
            assert goal.happened(truth, mm), f"{what} is a false success: {truth}"
        if upset == POWER_CUT or "bottle" not in truth.objects:
            return
        held = [("bottle", "base")] + [("cap", "aux")] * (self.cap == "aloft" and not goal.long)
        for thing, side in held:
            lost = truth.objects[thing][f"{side}_grip"]["losses"]
            kept = truth.grips(thing, side) and not lost
            assert kept, f"{what} dropped the {thing}: {truth}"
        assert truth.objects["cap"]["clearance"]["now"] > FALLEN_M, f"{what} dropped the cap"


def main(goals: int = 1000, backend: Literal["mujoco", "serial"] = "mujoco", seed: int = 0):
    began = time.monotonic()
    with TemporaryDirectory() as folder:
        os.environ["CARTESIAN_HAND_HOME"] = folder
        kind = EmulatedHand if backend == "serial" else SimulatedHand
        with Domain(Path(folder)) as ros, kind(ros) as hand:
            soak = Soak(ros, hand, seed, cold=True)
            try:
                growth = soak.run(goals)
            finally:
                tally = sorted((soak.counts + soak.surprises).items())
                print(*(f"{count:5} {what}" for what, count in tally), sep="\n")
            soak.end()
    print(f"growth in MB since the last kill and warm-up: {growth}")
    print(f"{soak.counts['goals']} goals on {backend} in {time.monotonic() - began:.0f} s")


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
