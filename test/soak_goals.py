"""The goals that the soak sends, each with what must be true if it reports success."""

from collections.abc import Callable
from typing import NamedTuple

from ros_domain import flow

from cartesian_hand_ros.config import AUX_JAW, AUX_LEFT, Z

NEAR_MM = 1.5
STEP_MM = 3
TASKS = {
    "lift": f"Move(goal={{{Z}: cfg.mm}})",
    "step_up": f"Move(goal={{{Z}: start_mm[:, {Z}] + {STEP_MM}}}, tolerance_mm=0.4)",
    "overreach": f"Hold(group={AUX_LEFT}, goal=500, seconds=1), Move(goal={{{AUX_LEFT}: 50}})",
    "touch_air": f"Move(goal={{{AUX_JAW}: 42}}), Probe(group={AUX_JAW}, goal=38)",
    "not_a_number": f"Move(goal={{{Z}: start_mm[:, {Z}]}}, measure={{'z': {Z}}}), "
    f"Hold(group={Z}, goal=lambda m: (-m.z - 1).sqrt())",
    "broken": "1 / 0",
}


class Truth(NamedTuple):
    """What the physics says. An object's quantity has `now`, and the `losses` during this goal."""

    position_mm: list[float]
    objects: dict
    derailed: list[str]

    def at(self, dof, mm):
        return abs(self.position_mm[dof] - mm) < NEAR_MM

    def grips(self, name, side):
        return self.objects[name][f"{side}_grip"]["now"] > 0


class Goal(NamedTuple):
    """`send(ros, mm)` and `happened(truth, mm)` get the same random height for the z stage.

    With no `happened` it must fail, for a `reason` that matches. `cap` says where the cap has to
    be: `on` the bottle, held `aloft`, or either. After a `long` goal fails, the bottle is replaced.
    """

    weight: float
    send: Callable
    happened: Callable | None = None
    cap: str = ""
    reason: str = ""
    long: bool = False
    only_simulated: bool = False


def task(name):
    return lambda ros, _: ros.send(name)


def trajectory(beyond_mm):
    return lambda ros, mm: ros.follow(["z_stage"], [(0.2, (mm + beyond_mm) / 1000)])


def feel(side):
    """It tries three times to find something in that jaw."""
    look = {
        "stereotype": "wait",
        "extra_parameters": {"seconds": 0.04},
        "goal_config": {"stereotype": "holding", "gripper": side},
    }
    return lambda ros, _: ros.send(flow=flow(look, retry_config={"rules": [{"retry_times": 2}]}))


def climb(rollback):
    """It takes two steps to the goal, so one retry gets there, unless it is rolled back first."""

    def send(ros, mm):
        start = {"stereotype": "lift", "extra_parameters": {"mm": mm - 2 * STEP_MM}}
        there = {
            "stereotype": "articulated_joint_state",
            "object_name": "hand",
            "joint_positions": {"z_stage": mm / 1000},
            "tolerance": 0.0014,
        }
        rules = [{"retry_times": 2, "rollback_state": rollback}]
        step = {"stereotype": "step_up", "goal_config": there, "retry_config": {"rules": rules}}
        return ros.send(flow=flow(start, step))

    return send


def at_height(truth, mm):
    return truth.at(Z, mm)


def holds_bottle(truth, _):
    return truth.grips("bottle", "base")


def holds_cap(truth, _):
    return truth.grips("cap", "aux") and truth.objects["cap"]["clearance"]["now"] > 0.015


def cap_is_on(truth, _):
    cap = truth.objects["cap"]
    return cap["threaded"]["now"] == 1 and abs(cap["thread"]["now"]) < 1.58


def cap_came_off_and_is_on(truth, _):
    return truth.objects["cap"]["threaded"]["losses"] > 0 and cap_is_on(truth, _)


def block_is_on_pallet(truth, _):
    block, pallet = (truth.objects[name]["box"] for name in ("block", "pallet"))
    over = all(block[axis] < pallet[axis + 3] and pallet[axis] < block[axis + 3] for axis in (0, 1))
    return over and abs(block[2] - pallet[5]) < 0.002


GOALS = {
    "lift": Goal(24, lambda ros, mm: ros.send("lift", overrides=[f"mm={mm}"]), at_height),
    "trajectory": Goal(12, trajectory(0), at_height),
    "trajectory off the rail": Goal(4, trajectory(40), reason="outside"),
    "base gripper": Goal(3, lambda ros, _: ros.grip("base", 0.0), holds_bottle),
    "aux gripper": Goal(
        8,
        lambda ros, mm: ros.grip("aux", (mm + 15) / 1000, velocity=[0.06]),
        lambda truth, mm: truth.at(AUX_JAW, mm + 15),
        "on",
    ),
    "overreach": Goal(2, task("overreach"), lambda truth, _: truth.at(AUX_LEFT, 50), "on"),
    "feel the bottle": Goal(10, feel("base"), holds_bottle),
    "feel no cap": Goal(6, feel("aux"), None, "on", "aux"),
    "climb by a retry": Goal(3, climb(rollback=False), at_height),
    "climb with rollbacks": Goal(6, climb(rollback=True), reason="z_stage|cannot roll back"),
    "touch_air": Goal(2, task("touch_air"), None, "on", "aux_jaw"),
    "not_a_number": Goal(6, task("not_a_number"), reason="NaN"),
    "broken": Goal(6, task("broken"), reason="ZeroDivision"),
    "no_such_task": Goal(6, task("no_such_task"), reason="unknown task"),
    "slip_and_retry": Goal(
        1, task("slip_and_retry"), block_is_on_pallet, "on", long=True, only_simulated=True
    ),
    "cap": Goal(2, task("cap"), cap_came_off_and_is_on, "on", long=True),
    "uncap": Goal(2, task("uncap"), holds_cap, "on", long=True),
    "feel the cap": Goal(10, feel("aux"), holds_cap, "aloft"),
    "recap": Goal(8, task("recap"), cap_is_on, "aloft", long=True),
}
