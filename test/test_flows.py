import io
import json
import weakref
from dataclasses import fields

import pytest
import torch
from flow_kit import Bench, act, between, box, grasped, task_of

from cartesian_hand_ros import cli
from cartesian_hand_ros.errors import HandError
from cartesian_hand_ros.flow.job import SHIPPED_FLOWS
from cartesian_hand_ros.flow.station import Station
from cartesian_hand_ros.results import RetryContext

PAUSE = {"seconds": 0.1}
OUT_OF_REACH = {"pose": {"position": [2, 0, 0]}}


@pytest.fixture
def bench(write):
    return Bench(write)


def stage_at(metres):
    return {
        "stereotype": "articulated_joint_state",
        "object_name": "hand",
        "joint_positions": {"z_stage": metres},
        "tolerance": 0.002,
    }


def same(a, b):
    """Whether two snapshots agree in every bit."""
    orders = [(getattr(a.orders, f.name), getattr(b.orders, f.name)) for f in fields(a.orders)]
    world = [(a.world[name], b.world[name]) for name in a.world]
    return all(x is y or torch.equal(x, y) for x, y in orders + world)


def test_the_shipped_flows_succeed(bench):
    names = {path.stem for path in SHIPPED_FLOWS.glob("*.yaml")}
    assert {"stack_cubes", "hold_until_signal"} <= names
    assert bench.succeeds("stack_cubes", None, seed=0, n_envs=4).verified

    def signal(run, station):
        if run.progress().action == "hold":
            station.guard.signal()

    assert bench.succeeds("hold_until_signal", None, each_tick=signal).verified


def test_the_block_slips_and_is_lifted_after_a_rollback(bench):
    seen = []

    def note(run, station):
        now = run.progress()
        if (now.action, now.row, now.retry) == ("lift_block", "retreat", None):
            block = station.observe().thing("block")
            seen.append((float(block.signals["base_grip"].now), float(block.pose[0, 2])))

    result = bench.succeeds("slip_and_retry", None, each_tick=note)
    assert any(grip > 0 and height > 0.04 for grip, height in seen), "it rose in the grip"
    assert seen[-1] == pytest.approx((0, 0.03), abs=0.005), "and fell back to the floor"

    [failure] = [event for event in bench.events if event.kind == "action_failed"]
    context = RetryContext(1, 3, "lift_block", failure.reason, "lift_block", True)
    assert [action.retry for action in result.actions] == [context, None]
    assert [(event.kind, event.retry) for event in bench.events[2:6]] == [
        ("action_failed", None),
        ("retry", context),
        ("action_started", context),
        ("action_succeeded", context),
    ]


def test_a_retry_that_changes_nothing_fails_in_the_same_way(bench):
    rules = [{"retry_times": 1, "rollback_state": True}]
    result = bench.run(
        [act("pick", effort=0.01, goal=grasped("block"), rules=rules)], "heavy_block"
    )
    first, second = (event.reason for event in bench.events if event.kind == "action_failed")
    assert first == second
    assert result.reason == f"step_0 failed after 1 retry: {first}"


@pytest.mark.parametrize(
    ("scene", "before", "change", "changed"),
    [
        ("bottle", act("grasp"), act("cap", num_revs_down=0.2), "physics"),
        ("tabletop", act("pick", object_name="cube"), act("place"), "target"),
        ("tabletop", act("wait", **PAUSE), act("navigate", pose={"position": [0.1, 0, 0]}), "base"),
    ],
    ids=["threads", "wrist", "base"],
)
def test_a_rollback_restores_everything_exactly(bench, scene, before, change, changed):
    rules = [{"retry_times": 1, "retry_from": "again", "rollback_state": True}]
    flow = [
        before,
        act("wait", "again", **PAUSE),
        change | {"retry_config": {"rules": rules}},
        act("wait", signal=True, timeout=0.1, rules=rules),
    ]
    snapshots, latest = [], []

    def note(_, station):
        # The first request of a rollback's target is for the snapshot.
        if bench.started().count("again") > len(snapshots):
            snapshots.append(station.snapshot())
        if len(snapshots) == 2:
            raise HandError("seen enough")
        latest[:] = [*latest[-5:], station.snapshot()]

    bench.run(flow, scene, each_tick=note)
    assert not torch.equal(snapshots[0].world[changed], latest[0].world[changed])
    assert same(*snapshots)


def test_the_first_rule_that_matches_the_reason_decides(bench):
    rules = [
        {"condition": "goal_not_satisfied", "retry_times": 9},
        {"reason_pattern": "IK_FAIL", "retry_times": 2, "retry_from": "first"},
        {"reason_pattern": "COLLISION", "retry_times": 1},
        {"retry_times": 9},
    ]
    first = act("wait", "first", **PAUSE)
    result = bench.run([first, act("move", "go", rules=rules, **OUT_OF_REACH)])
    assert bench.started() == ["first", "go"] * 3
    assert result.reason.startswith("go failed after 2 retries: IK_FAIL")
    assert [(a.name, a.retry.attempt) for a in result.actions] == [("first", 2), ("go", 2)]

    bench.run([first, act("move", "go", rules=rules, pose={"position": [0.3, 0, -0.1]})])
    assert bench.started() == ["first", "go", "go"]


def test_own_rules_replace_the_tasks_and_final_goals_trigger_none(bench):
    always = {"rules": [{"retry_times": 2}]}
    unmet = act("wait", "a", goal=stage_at(0.03), **PAUSE)
    bench.run(bench.flow([unmet], retry_config=always), "empty")
    assert bench.started() == ["a"] * 3
    bench.run(bench.flow([unmet | {"retry_config": {"rules": []}}], retry_config=always), "empty")
    assert bench.started() == ["a"]

    flow = bench.flow([act("wait", "a", **PAUSE)], retry_config=always, goals=[stage_at(0.03)])
    result = bench.run(flow, "empty")
    assert bench.started() == ["a"]
    assert (result.success, result.actions[0].success) == (False, True)


def test_each_env_of_a_batch_does_what_it_does_alone(bench):
    scene = bench.scene({"block": box([0.05] * 3, mass=between(0.05, 3))})
    rules = [{"retry_times": 2, "rollback_state": True}]
    flow = [act("pick", effort=0.01, effort_per_retry=0.03, goal=grasped("block"), rules=rules)]
    together = bench.batch(flow, scene, seed=0, n_envs=3)
    ends = bench.world.thing("block").pose
    assert len({len(bench.started(env)) for env in range(3)}) > 1
    for env, result in enumerate(together):
        assert bench.run(flow, scene, seed=env) == result
        assert bench.centre("block") == pytest.approx(ends[env, :3].tolist(), abs=1e-9)


def test_grips_and_measurements_carry_on(bench, write):
    write("tasks/echo.py", task_of('Move(goal={"z_stage": lambda m: m.base_contact_mm})'))
    held = {"stereotype": "contacts_alive", "object_name": "bottle", "gripper": "base"}
    bench.succeeds([act("grasp"), act("echo")], "bottle", [stage_at(0.022), held])
    with pytest.raises(HandError, match="base_contact_mm is read before"):
        bench.run([act("echo"), act("grasp")], "bottle")


def test_wait_robot_stopped(bench, write):
    write("tasks/shove.py", task_of('Hold(group="z_stage", goal=40, seconds=0.1)'))

    def then(**config):
        return [act("shove"), act("wait", seconds=0, goal=stage_at(0.04), config=config)]

    assert not bench.run(then(), "empty").success
    bench.succeeds(then(wait_robot_stopped=True), "empty")
    hasty = bench.run(then(wait_robot_stopped=True, wait_robot_stopped_timeout=0.2), "empty")
    assert "still moving after 0.2 s" in hasty.reason


NUDGE = """
from ..primitives import Move, Sequence
from . import Stereotype


class Nudge(Stereotype):
    by: float

    def phases(self, stage):
        start = stage.state.reading.position_mm
        yield Sequence(
            [Move(goal={"z_stage": start[:, 3] + self.by * 1000}, tolerance_mm=0.2)],
            hand=stage.hand,
            start_mm=start,
            travel_torque=200,
            approach_torque=200,
            approach_speed=800,
        )
"""
RAISED = """
from . import Goal, Verdict


class Raised(Goal):
    least: float

    def check(self, world):
        z = world.thing(world.robot).joints["z_stage"].now
        return Verdict(z > self.least, lambda env: f"z is {z[env]:.2f}")
"""


@pytest.fixture
def climb(write):
    """An action that meets its goal the second time that it runs."""
    write("actions/nudge.py", NUDGE)
    write("goals/raised.py", RAISED)
    return act("nudge", "climb", by=0.01, goal={"stereotype": "raised", "least": 0.015})


def test_a_users_own_stereotypes_are_retried_with_and_without_rollback(bench, climb):
    def retried(rollback):
        return [
            climb | {"retry_config": {"rules": [{"retry_times": 2, "rollback_state": rollback}]}}
        ]

    retry = bench.succeeds(retried(False), "empty").actions[0].retry
    assert retry == RetryContext(1, 2, "climb", "z is 0.01", "climb", False)
    assert bench.run(retried(True), "empty").reason == "climb failed after 2 retries: z is 0.01"


@pytest.mark.parametrize(
    ("typed", "code", "actions", "reason"),
    [
        ("retry\n", 0, ["first", "climb", "last"], ""),
        ("what\njump frist\njump first\n", 0, ["first", "climb", "last"], ""),
        ("jump last\n", 1, ["first", "climb", "last"], "skipped climb"),
        ("skip\n", 1, ["first", "climb", "last"], "skipped climb"),
        ("abort\n", 1, ["first", "climb"], "climb failed: z is 0.01"),
        ("", 1, ["first", "climb"], "climb failed: z is 0.01"),
    ],
)
def test_debugging(bench, climb, monkeypatch, capsys, typed, code, actions, reason):
    flow = bench.flow([act("wait", "first", **PAUSE), climb, act("wait", "last", **PAUSE)])
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    assert cli.main(["run", str(flow), "--scene", "empty", "--debug", "--json"]) == code
    out, err = capsys.readouterr()
    result = json.loads(out)
    assert ([action["name"] for action in result["actions"]], result["reason"]) == (actions, reason)
    assert "climb failed: z is 0.01" in err
    assert ("did you mean first?" in err) == ("frist" in typed)


def test_snapshots_that_no_rule_can_reach_any_more_are_let_go(bench, monkeypatch):
    alive, counts, take = weakref.WeakSet(), [], Station.snapshot

    def watched(station):
        alive.add(snapshot := take(station))
        counts.append(len(alive))
        return snapshot

    monkeypatch.setattr(Station, "snapshot", watched)
    rules = [{"retry_times": 1, "rollback_state": True}]
    bench.succeeds([act("wait", seconds=0, rules=rules)] * 20, "empty")
    assert (len(counts), max(counts)) == (20, 1)


def test_a_flow_that_needs_an_arm_and_names_no_scene_gets_one_with_an_arm(bench):
    bench.succeeds([act("navigate", pose={"position": [0.01, 0, 0]})], None)
    assert bench.station.scene.name == "tabletop"
