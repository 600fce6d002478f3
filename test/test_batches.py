"""`sim.run`, and the environment for training."""

import math
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from batch_kit import furnish
from test_manual import example

from cartesian_hand_ros import backends, sim, tasks
from cartesian_hand_ros.config import BASE_JAW, SIM_HAND
from cartesian_hand_ros.errors import HandError
from cartesian_hand_ros.flow.job import Job
from cartesian_hand_ros.flow.plan import plan
from cartesian_hand_ros.flow.schema import FlowFile
from cartesian_hand_ros.flow.task_fields import settable_fields
from cartesian_hand_ros.scene import load_scene
from cartesian_hand_ros.sim import engines

SHIPPED = sorted(path.stem for path in Path(tasks.__file__).parent.glob("[a-z]*.py"))


@pytest.fixture(autouse=True)
def users_files(write):
    furnish(write)


def test_actions_whose_tensors_print_alike_keep_their_own():
    waits = [torch.tensor([0.2, 0.3]), torch.tensor([0.2, 0.30001])]
    assert repr(waits[0]) == repr(waits[1])
    actions = [
        {"stereotype": "pinch", "name": f"pinch_{n}", "extra_parameters": {"wait_s": wait}}
        for n, wait in enumerate(waits)
    ]
    job = Job(FlowFile(task={"name": "twice", "actions": actions}))
    steps = plan(job, backends.open_station(scene="block", n_envs=2).rig()).steps
    assert torch.stack([step.performer.cfg.wait_s for step in steps]).equal(torch.stack(waits))


def test_each_env_has_its_own_settings_and_fails_alone():
    def diverge(_, station):
        if station.guard.state.tick == 5:
            station.hand.batch.qvel[3] = math.nan

    settings = {
        "grip": torch.tensor([0.2, 0.1, 0.2, 0.2, 0.25]),
        "wait_s": torch.tensor([0.25, 0.25, 99, 0.25, 0.5]),
    }
    results = sim.run(
        "pinch", n_envs=5, seed=7, overrides=settings, most_seconds=2, on_tick=diverge
    )
    assert results.success.tolist() == [True, False, False, False, True]
    assert results.failed.equal(~results.success)
    assert [goal.satisfied for goal in results[1].goals] == [False]
    assert "time limit" in results[2].reason
    assert results[2].seconds == 2
    assert "diverged" in results[3].reason
    assert [results[4]] == backends.run("pinch", seed=11, overrides={"grip": 0.25, "wait_s": 0.5})


def test_a_policy_runs_as_its_task_does():
    scene = load_scene("block")
    options = {"n_envs": 2, "scene": scene, "seed": 3}
    start = backends.open_station(**options).guard.state.reading.position_mm
    by_name = sim.run("pinch", **options)
    for given in (tasks.make("pinch", SIM_HAND, start), tasks.module("pinch").build):
        results = sim.run(given, SIM_HAND, goals=scene.goals["pinch"], **options)
        assert [each.goals[0].satisfied for each in results] == [True, True]
        assert results.seconds.equal(by_name.seconds)
    with pytest.raises(HandError, match="built for 2 envs on the cpu, but this is 3"):
        sim.run(tasks.make("pinch", SIM_HAND, start), n_envs=3)


@pytest.mark.parametrize("task", SHIPPED)
def test_any_numeric_field_may_be_a_tensor(task):
    cfg = tasks.config(task)
    defaults = {name: getattr(cfg, name) for name in settable_fields(cfg)}
    settings = {
        name: torch.tensor([value, value + 1 if type(value) is int else value * 0.99])
        for name, value in defaults.items()
        if type(value) in (int, float)
    }
    rig = backends.open_station(scene="empty", n_envs=2).rig()
    assert plan(Job.named(task, settings), rig).steps


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"overrides": {"lift_mm": torch.ones(3)}}, r"lift_mm must have shape \[2\], got \[3\]"),
        ({"overrides": {"lift_mm": torch.tensor([1, math.nan])}}, "lift_mm should be a finite"),
        ({"overrides": {"squeeze_torque": torch.tensor([80, 1001])}}, "from 0 to 1000, got 1001"),
        ({"seed": [1, 2, 3]}, "2 envs need as many seeds"),
        ({"most_seconds": 0}, "time limit must be above 0"),
        ({"engine": sim.Engine("warp", "cuda:99")}, r"no device 'cuda:99'.*cpu \(slow\)"),
        ({"engine": sim.Engine("mujoco", "cuda")}, "for cuda, use warp"),
    ],
)
def test_bad_input_is_refused(options, message):
    with pytest.raises(HandError, match=message):
        sim.run("cap", n_envs=2, **options)


def test_a_batch_too_big_for_memory_is_refused_with_a_size_that_fits(monkeypatch):
    monkeypatch.setattr(engines, "memory_bytes", lambda _: 10**6)
    with pytest.raises(HandError, match=r"60,000 envs need about .* GB.*at most \d+ at") as refusal:
        sim.run("pinch", n_envs=60_000, seed=0)
    assert sim.run("pinch", n_envs=int(str(refusal.value).split()[-4])).success.all()


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "cartesian_hand_ros.sim.warp_stepper", None)
    with pytest.raises(HandError, match=r"pip install '.*\[warp\]'"):
        sim.run_warp("cap")


def test_a_reset_env_starts_again_exactly_and_the_others_carry_on():
    env = sim.Environment("block", 3, seed=0, goals="pinch")
    first = env.reset()
    goal, effort = first.observation.position_mm.clone(), torch.full((3, 7), 0.2)
    goal[:, BASE_JAW] = 0
    close = replace(first.observation.orders, goal_mm=goal, effort_limit=effort)
    held = env.step(close, ticks=30)
    assert (first.satisfied.tolist(), held.satisfied.tolist()) == ([[False]] * 3, [[True]] * 3)
    assert not held.diverged.any()

    partly = env.reset(torch.tensor([False, True, False]))
    assert partly.satisfied[:, 0].tolist() == [True, False, True]
    assert partly.observation.elapsed_ticks.tolist() == [30, 0, 30]
    assert partly.observation.position_mm[1].equal(first.observation.position_mm[1])
    assert not partly.observation.velocity_mm_s[1].any()
    again = env.step(close, ticks=30)
    assert again.world.things["block"].pose[1].equal(held.world.things["block"].pose[1])

    with pytest.raises(HandError, match="NaN"):
        env.step(replace(close, goal_mm=goal * math.nan))
    with pytest.raises(HandError, match=r"torch\.bool"):
        env.reset(torch.tensor([0, 1, 2]))


@pytest.mark.parametrize(
    ("start", "printed"),
    [
        ("import torch", r"works: tensor\(\d+.*\nscissors failed: .*\n8 of 8 succeeded"),
        ("from dataclasses", r"\d\d grasps"),
    ],
)
def test_the_manuals_examples_run(capsys, start, printed):
    exec(example("batches.md", start), {})
    assert re.search(printed, capsys.readouterr().out)


def test_the_example_learns_a_grip_and_runs_it_over_ros(ros):
    script = Path(__file__).parents[1] / "examples" / "train_grip.py"
    done = subprocess.run(
        [sys.executable, script], env=ros.env, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    met = [int(line.split()[2]) for line in done.stdout.splitlines() if "meet both" in line]
    assert met[-1] > met[0] + 20
    assert "run_task succeeded" in done.stdout
