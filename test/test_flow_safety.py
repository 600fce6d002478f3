"""A flow drops nothing, claims no false success, and is refused before it moves."""

import json
import re
from pathlib import Path

import emulated
import pytest
from flow_kit import Bench, act, task_of

from cartesian_hand_ros import backends, cli
from cartesian_hand_ros.config import BASE_JAW, Z
from cartesian_hand_ros.errors import HandError
from cartesian_hand_ros.flow.job import Job
from cartesian_hand_ros.flow.plan import plan
from cartesian_hand_ros.flow.run import Run
from cartesian_hand_ros.flow.station import CancelledError
from cartesian_hand_ros.guard import GRIP_BITE_MM, SUSTAINABLE_EFFORT

HELD = {"stereotype": "contacts_alive", "object_name": "bottle", "gripper": "base"}
HOLDING = {"stereotype": "holding"}
RISE = act("move", joints={"z_stage": 0.03})


@pytest.fixture
def bench(write):
    return Bench(write)


def test_a_grip_lasts_through_other_actions_failures_and_retries_until_its_jaw_is_named(
    bench, write
):
    unmet_at_first = {
        "stereotype": "sweep_at_least",
        "object_name": "hand",
        "joint_name": "z_stage",
        "min_sweep": 0.008,
        "since": "flow",
    }
    flow = [
        act("grasp"),
        act("release", gripper="aux"),
        act("rise", goal=unmet_at_first, rules=[{"retry_times": 1}]),
        act(
            "wait", seconds=0.5, goal=HELD | {"since": "flow"}, config={"wait_robot_stopped": True}
        ),
        act("release"),
    ]
    write("tasks/rise.py", task_of('Move(goal={"z_stage": start_mm[:, 3] + 6})'))
    result = bench.run(flow, "bottle", [HELD])
    assert [action.success for action in result.actions] == [True] * 5
    assert result.actions[2].retry.attempt == 1
    assert "lost bottle" in result.reason


@pytest.mark.parametrize("ending", ["cancelled", "time limit"])
def test_an_early_end_eases_a_grip_keeps_it_and_holds_the_other_joints(bench, write, ending):
    write("tasks/crush.py", task_of('Hold(group="base_jaw", goal=0, effort=0.9, seconds=1)'))

    def cancel(_, station):
        if ending == "cancelled" and station.guard.state.tick > 75:
            raise CancelledError("cancelled")

    slowly = act("move", joints={"z_stage": 0.04}, speed=0.01)
    result = bench.run([act("crush"), slowly], "bottle", each_tick=cancel, most_seconds=1.6)
    assert ending in result.reason
    halt = bench.station.guard.state
    for _ in range(50):
        state = bench.station.guard.tick()
    assert (halt.reading.position_mm - state.orders.goal_mm)[0, BASE_JAW] <= GRIP_BITE_MM + 0.1
    assert state.orders.effort_limit[0, BASE_JAW] <= SUSTAINABLE_EFFORT
    assert abs(state.reading.position_mm - halt.reading.position_mm)[0, Z] < 1
    assert bench.world.thing("bottle").signals["base_grip"].now > 10


def test_a_task_whose_rows_all_pass_fails_by_its_scenes_goal(bench, write):
    write("tasks/idle.py", task_of("Hold(seconds=0.1)"))
    scene = bench.scene({}, goals={"idle": [HOLDING]})
    result = bench.run("idle", scene)
    assert (result.success, result.verified) == (False, True)
    result = bench.run("idle", "empty")
    assert (result.success, result.verified) == (True, False)


def own_goal(write, flags, message):
    source = f"""
import torch
from . import Goal, Verdict

class Own(Goal):
    def check(self, world):
        return Verdict({flags}, lambda env: {message})
"""
    write("goals/own.py", source)
    return {"stereotype": "own", "name": "mine"}


@pytest.mark.parametrize(
    ("message", "reason"), [("''", "mine is unmet"), ("1 / 0", "ZeroDivision")]
)
def test_an_unmet_goal_fails_the_flow_even_if_it_cannot_say_why(bench, write, message, reason):
    result = bench.run([], "empty", [own_goal(write, "torch.tensor([False])", message)])
    assert not result.success
    assert reason in result.reason


@pytest.mark.parametrize("flags", ["torch.tensor([[False]])", "torch.tensor([torch.nan])", "False"])
def test_a_verdict_that_is_not_a_flag_for_each_env_is_refused(bench, write, flags):
    with pytest.raises(HandError, match=r"must be an \[N\] tensor of bool"):
        bench.run([], "empty", [own_goal(write, flags, "'no'")])


@pytest.mark.parametrize(
    ("last", "why"),
    [
        (act("cpa"), "unknown stereotype"),
        (act("cap", lift=1), "unknown field 'lift'"),
        (act("cap", lift_mm=70), "travels from 0 to 50 mm"),
        (act("move", joints={"z_stage": 30}), "travels from 0 to 0.05 m"),
        (act("navigate", pose={"position": [1, 0, 0]}), "needs an arm"),
        (act("grasp", goal=HELD | {"object_name": "botle"}), "did you mean bottle"),
        (act("grasp", goal={"stereotype": "service", "service_name": "eye"}), "over ROS"),
    ],
)
def test_a_mistake_in_the_last_action_keeps_the_first_from_starting(bench, last, why):
    with pytest.raises(HandError, match=why):
        bench.run([RISE, last], "bottle")
    assert not bench.events


def test_a_mistake_in_the_scenes_goal_is_found_before_the_task_moves(bench):
    scene = bench.scene({}, goals={"ready": [HELD | {"name": "kept"}]})
    with pytest.raises(HandError, match="the scene's goal kept: unknown object 'bottle'"):
        bench.run("ready", scene)


FLOW = """\
task:
  name: typed
  actions:
    - stereotype: move
      name: up
      extra_parameters:
        joints: {z_stage: 2e-2}
        tolerance: 1e-3
"""


def test_1e_3_is_a_number_and_a_repeated_key_is_refused_with_its_file_and_line(bench, write):
    path = write("typed.yaml", FLOW)
    assert Job.of(path).flow.task.actions[0].extra_parameters["tolerance"] == 0.001
    bench.succeeds(path, "empty")
    assert bench.station.guard.state.reading.position_mm[0, Z] == pytest.approx(20, abs=1)
    with pytest.raises(HandError, match=r"typed\.yaml:9: .*tolerance: repeated key, .* line 8"):
        bench.run(write("typed.yaml", FLOW + "        tolerance: 1\n"), "empty")
    assert not bench.events


@pytest.mark.parametrize("name", ["Cap", "CAP", "capp", "cpa cycles=1"])
def test_a_scene_that_misspells_the_task_of_its_goals_is_refused(write, name):
    text = (Path(backends.__file__).parent / "scene/bottle.yaml").read_text()
    before, goals = text.split("\ngoals:")
    scene = write("typo.yaml", f"{before}\ngoals:{goals.replace('  cap:', f'  {name}:', 1)}")
    with pytest.raises(HandError, match=r"which is no task; is it cap\?"):
        backends.run("cap", scene=scene)
    assert backends.run("base_grasp", scene=scene)[0].verified


@pytest.mark.parametrize(
    ("occasion", "why"),
    [
        ("base_grap squeeze_torque=400", "base_grap"),
        ("base_grasp squeze_torque=400", "did you mean squeeze_torque"),
        ("job", "'job'|goals under this name"),
    ],
)
def test_goals_of_a_scene_that_would_never_be_asked_are_refused(write, capsys, occasion, why):
    goals = {"base_grasp": [HOLDING], occasion: [HOLDING]}
    scene = write("scenes/mine.yaml", json.dumps({"version": 1, "goals": goals}))
    write("flows/job.yaml", "task: {name: job, actions: [{stereotype: base_grasp, name: a}]}")
    with pytest.raises(HandError, match=why):
        backends.run("job", scene="mine")
    assert cli.main(["check", str(scene)]) == 2
    assert re.search(why, capsys.readouterr().err)


def test_a_resumed_flow_does_not_pretend_to_roll_back_to_before_its_start(bench, home):
    rule = {"retry_times": 1, "retry_from": "rise", "rollback_state": True}
    actions = [RISE | {"name": "rise"}, act("grasp", rules=[rule], config={"save_snapshot": True})]
    flow = bench.flow(actions)
    assert "after 1 retry" in backends.run(flow, scene="empty")[0].reason
    [resumed] = backends.run(flow, from_snapshot=next(home.glob("snapshots/*")))
    assert "rise failed: this run began after it, so cannot roll back" in resumed.reason


def test_no_goal_is_met_by_the_joints_of_a_hand_that_is_not_zeroed(write):
    shut = {"stereotype": "articulated_joint_state", "object_name": "hand"}
    goals = [shut | {"joint_positions": {"base_jaw": 0}}]
    actions = [{"stereotype": "wait", "name": "rest", "extra_parameters": {"seconds": 0.1}}]
    task = {"name": "shut", "actions": actions, "goals": goals}
    write("flows/shut.yaml", json.dumps({"task": task}))
    assert "the hand is not zeroed" in emulated.Bench(zeroed=False).start().run("shut").reason


def test_a_fault_of_the_hand_is_not_retried(write):
    rise = {"stereotype": "move", "name": "rise", "extra_parameters": {"joints": {"z_stage": 0.05}}}
    task = {"name": "keen", "actions": [rise], "retry_config": {"rules": [{"retry_times": 3}]}}
    write("flows/keen.yaml", json.dumps({"task": task}))
    bench = emulated.Bench().start()
    bench.inject("kill 103")
    assert bench.run("keen").reason.startswith("rise failed: servo 103 (z_stage) does not answer")


def test_a_real_hand_skips_the_scenes_goals_and_says_so(bench):
    station = emulated.Bench("bottle").start().station
    [real] = station.execute(Run(plan(Job.named("base_grasp"), station.rig())))
    assert (real.success, real.verified, real.goals, real.backend) == (True, False, [], "serial")
    simulated = bench.succeeds("base_grasp", "bottle")
    assert (simulated.verified, simulated.backend) == (True, "mujoco")


@pytest.mark.parametrize(
    ("task", "goal", "verified"),
    [("idle", HOLDING, True), ("idle", None, False), ("base_grasp", HOLDING, False)],
)
def test_a_real_hand_is_verified_only_if_every_task_was_judged_in_full(
    bench, write, task, goal, verified
):
    write("tasks/idle.py", task_of("Hold(seconds=0.1)"))
    flow = bench.flow([act("grasp", goal=HOLDING), act(task, goal=goal)])
    rig = emulated.Bench().start().station.rig()
    assert any(step.unobserved for step in plan(Job.of(flow), rig).steps) != verified


def test_what_a_real_hand_cannot_do_is_refused(bench):
    flow = [
        act("grasp", goal=HELD),
        act("grasp", rules=[{"retry_times": 1, "rollback_state": True}]),
        act("grasp", config={"save_snapshot": True}),
    ]
    rig = emulated.Bench(zeroed=False).start().station.rig()
    with pytest.raises(HandError) as caught:
        plan(Job.of(bench.flow(flow, goals=[HELD])), rig)
    for why in ("no trusted zero", "cannot roll back", "only a simulation can save a snapshot"):
        assert why in str(caught.value)
    assert str(caught.value).count("unknown object 'bottle'") == 2


@pytest.mark.parametrize("option", [{"scene": "bottle"}, {"seed": 0}, {"n_envs": 2}])
def test_a_simulations_options_never_reach_a_real_hand(tmp_path, option):
    with pytest.raises(HandError, match="for simulations, not the serial backend"):
        backends.run("cap", backend="serial", port=str(tmp_path / "port"), **option)
