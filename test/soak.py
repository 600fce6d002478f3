"""Mixed goals with random cancels, stops, node kills and bus faults, while a bottle is held.

    ./run python test/soak.py [--goals 1000] [--backend mujoco|serial] [--seed 0]

It stops at the first goal that hangs, reports a false success, drops the bottle or derails a
carriage. Nodes are killed in the first half only, so that the second shows how their memory grows.
"""

import os
import random
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import psutil
import tyro
from action_msgs.msg import GoalStatus
from cartesian_hand import srv
from emulated import start_driver
from ros_domain import Domain
from std_srvs.srv import Trigger

from cartesian_hand_ros.config import AUX_JAW, AUX_LEFT, Z

HANG_S = 90
MOST_GROWTH_MB = 8
ROWS = """\
from dataclasses import dataclass
from ..primitives import *

@dataclass
class Config:
    mm: float = 0.0

def build(hand, start_mm, cfg):
    return Sequence([{}], hand=hand, start_mm=start_mm,
                    travel_torque=150, approach_torque=150, approach_speed=800)
"""
TASKS = {
    "lift": f"Move(goal={{{Z}: cfg.mm}})",
    "overreach": f"Hold(group={AUX_LEFT}, goal=500, seconds=0.2), Move(goal={{{AUX_LEFT}: 50}})",
    "touch_air": f"Move(goal={{{AUX_JAW}: 42}}), Probe(group={AUX_JAW}, goal=38)",
    "not_a_number": f"Move(goal={{{Z}: 25}}, measure={{'z': {Z}}}), "
    f"Hold(group={Z}, goal=lambda m: (-m.z).sqrt())",
    "broken": "1 / 0",
}
FLOW = """\
task:
  name: held
  retry_config: {{rules: [{{retry_times: 2}}]}}
  actions:
    - stereotype: wait
      name: look
      extra_parameters: {{seconds: 0.04}}
      goal_config: {{stereotype: holding, gripper: {}}}
"""
# Each kind of goal, and whether it can succeed at all.
GOALS = [({"task": "lift"}, True)] * 4 + [
    ({"task": "overreach"}, True),
    ({"flow": FLOW.format("base")}, True),
    ({"flow": FLOW.format("aux")}, False),
    ({"task": "touch_air"}, False),
    ({"task": "not_a_number"}, False),
    ({"task": "broken"}, False),
    ({"task": "no_such_task"}, False),
]
BUS_FAULTS = [
    ("lose 0.05", "lose 0"),
    ("corrupt 0.05", "corrupt 0"),
    ("delay 0.05", "delay 0"),
    ("unplug 0.3", "status"),
    ("kill 102", "revive 102"),
    ("trip 106", "status"),
]


class Soak:
    def __init__(self, ros, serial, seed):
        self.ros, self.serial, self.chance = ros, serial, random.Random(seed)
        self.hand = "driver" if serial else "sim"
        self.counts = Counter()
        (ros.home / "tasks").mkdir()
        for name, rows in TASKS.items():
            (ros.home / "tasks" / f"{name}.py").write_text(ROWS.format(rows))
        if serial:
            start_driver(ros, "bottle", only=())
        else:
            ros.start(speed=5)
        self.commands = {name: process.args for name, process in ros.processes.items()}
        self.take_bottle()

    def take_bottle(self):
        self.recover()
        result = self.ros.run("base_grasp")
        assert result.success, result.reason

    def recover(self):
        """What an operator would do: wait for the fault to clear, and resume."""
        ros = self.ros
        while not (state := ros.state()).torque_on or state.lease or state.fault:
            ros.spin(0.05)
        if state.stopped:
            ros.call(Trigger, "hand/resume")

    def one_goal(self, may_kill):
        ros, chance = self.ros, self.chance
        fields, can_succeed = chance.choice(GOALS)
        height = chance.uniform(22, 28)
        overrides = [f"mm={height}"] if fields.get("task") == "lift" else []
        upsets = {
            "nothing": 60,
            "cancel": 22,
            "stop": 5,
            "bus": 12 * self.serial,
            "kill": 2 * may_kill,
        }
        [upset] = chance.choices(list(upsets), list(upsets.values()))
        goal = ros.send(**fields, overrides=overrides)
        if upset != "nothing":
            ros.spin(chance.uniform(0, 0.3 if self.serial else 0.06))
        victim = chance.choice(sorted(self.commands)) if upset == "kill" else None
        fault, cure = chance.choice(BUS_FAULTS)
        if upset == "cancel":
            goal.cancel_goal_async()
        elif upset == "stop":
            ros.call(Trigger, "hand/stop")
        elif upset == "bus":
            ros.emulator(fault)
        elif victim:
            ros.processes[victim].kill()

        if victim != "task_executor":
            ros.until(goal.ending.done, HANG_S)
            ending = goal.ending.result()
            result = ending.result
            assert (
                result.success
                == (ending.status == GoalStatus.STATUS_SUCCEEDED)
                != bool(result.reason)
            )
            assert can_succeed or not result.success, fields
            if result.success and overrides and victim != self.hand:
                assert abs(self.height() - height) < 1.5
            unexpected = upset == "nothing" and can_succeed and not result.success
            self.counts[
                "failed undisturbed: " + result.reason
                if unexpected
                else "succeeded"
                if result.success
                else "ended with a reason"
            ] += 1
        self.counts[f"disturbed by {victim or upset}"] += 1
        if upset == "bus":
            ros.emulator(cure)
        if victim:
            self.restart(victim)
        self.recover()
        self.check_bottle_and_rails()

    def restart(self, name):
        ros = self.ros
        ros.spawn(name, self.commands[name])
        # Until DDS gives up on the dead node, a request may go to it and be lost.
        ros.until(lambda: ros.node.get_node_names().count(name) == 1 and self.answers(name), HANG_S)
        ros.until(lambda: ros.node.get_node_names().count(name) == 1, HANG_S)
        if name == "sim":  # its bottle went with it
            self.take_bottle()

    def answers(self, name):
        kind, service = {
            "task_executor": (srv.ListTasks, "list_tasks"),
            "goal_checker": (srv.CheckGoal, "check_goal"),
        }.get(name, (srv.Describe, "hand/describe"))
        client = self.ros.node.create_client(kind, service)
        answer = client.call_async(kind.Request())
        with suppress(AssertionError):
            self.ros.until(answer.done, 1)
        self.ros.node.destroy_client(client)
        return answer.done()

    def height(self):
        if self.serial:
            return self.ros.emulator()["position_mm"][Z]
        return self.ros.state().position[Z] * 1000

    def check_bottle_and_rails(self):
        if self.serial:
            truth = self.ros.emulator()
            assert not truth["derailed"]
            assert truth["objects"]["bottle"]["base_grip"]["now"] > 0
        else:
            held = "{stereotype: contacts_alive, object_name: bottle, gripper: base}"
            state = self.ros.state()
            answer = self.ros.call(srv.CheckGoal, "check_goal", goal=held, stamp=state.stamp)
            assert answer.satisfied, answer.message
            assert max(state.position) < 0.0555

    def megabytes(self):
        nodes = self.ros.processes
        return {
            name: psutil.Process(node.pid).memory_info().rss / 2**20 for name, node in nodes.items()
        }


def main(goals: int = 1000, backend: Literal["mujoco", "serial"] = "mujoco", seed: int = 0):
    began = time.monotonic()
    with TemporaryDirectory() as folder:
        os.environ["CARTESIAN_HAND_HOME"] = folder
        with Domain(Path(folder)) as ros:
            soak = Soak(ros, backend == "serial", seed)
            for number in range(goals):
                if number == goals * 6 // 10:
                    settled = soak.megabytes()
                soak.one_goal(may_kill=number < goals // 2)
            growth = {name: round(now - settled[name], 1) for name, now in soak.megabytes().items()}
    print(*(f"{count:5} {what}" for what, count in sorted(soak.counts.items())), sep="\n")
    print(f"growth in MB over the last 40 % of the goals: {growth}")
    print(f"{goals} goals on {backend} in {time.monotonic() - began:.0f} s")
    assert max(growth.values()) < MOST_GROWTH_MB
    assert not psutil.Process().children(recursive=True)


if __name__ == "__main__":
    tyro.cli(main, description=__doc__)
