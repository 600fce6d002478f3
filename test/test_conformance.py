"""What holds for every shipped task whose own scene has goals for it."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest
import torch
from emulated import Bench

from cartesian_hand_ros import backends, tasks
from cartesian_hand_ros.config import JOINTS, SIM_HAND
from cartesian_hand_ros.emulator.servo import AMBIENT_C, HEATING_C
from cartesian_hand_ros.flow.job import Job
from cartesian_hand_ros.flow.plan import plan
from cartesian_hand_ros.flow.run import Run
from cartesian_hand_ros.flow.task_action import TaskAction
from cartesian_hand_ros.flow.task_fields import settable_fields
from cartesian_hand_ros.hardware import registers
from cartesian_hand_ros.scene import load_scene
from cartesian_hand_ros.scene.numbers import bounds

SHIPPED = sorted(path.stem for path in Path(tasks.__file__).parent.glob("[!_]*.py"))
TASKS = [task for task in SHIPPED if TaskAction(task, {}).has_goals]
SEED = 7
GRIP_FIELDS = {"recap": "close_squeeze_torque"}  # its squeeze_torque would stop uncap first
every_task = pytest.mark.parametrize("task", TASKS)


class Episode(NamedTuple):
    results: list
    station: object
    goals_mm: torch.Tensor  # [commands, N, J], as the task gave them to the guard
    positions_mm: torch.Tensor  # [ticks, N, J]


@cache
def episode(task, scene=None, seed=None, n_envs=1, **overrides):
    job = Job.named(task, overrides).from_scratch()
    station = backends.open_station(scene=scene or job.scene, seed=seed, n_envs=n_envs)
    guard, goals, positions = station.guard, [], []
    command = guard.command

    def overhear(lease, action, envs):
        goals.append(action.goal_mm.clone())
        command(lease, action, envs)

    guard.command = overhear
    results = station.execute(
        Run(plan(job, station.rig())), lambda _: positions.append(guard.state.reading.position_mm)
    )
    return Episode(results, station, torch.stack(goals), torch.stack(positions))


def pair(task):
    return episode(task, seed=SEED, n_envs=2)


def unmet(task, world):
    goals = TaskAction(task, {}).goals_in(load_scene(tasks.config(task).scene))
    verdicts = [goal.check(world) for goal in goals]
    return [verdict.message(0) for verdict in verdicts if not verdict.satisfied[0]]


def check_joints_are_where_the_reason_says(failed):
    reason, lately = failed.results[0].reason, failed.positions_mm[-10:, 0]
    claims = re.findall(rf"({'|'.join(JOINTS)}) \D*?(-?\d+\.\d) mm", reason)
    assert claims, reason
    for joint, mm in claims:
        assert (lately[:, JOINTS.index(joint)] - float(mm)).abs().min() < 0.2, reason


def test_the_suite_finds_the_tasks():
    assert {"base_grasp", "cap", "recap", "tilt"} <= set(TASKS)
    assert "zero" not in TASKS


@every_task
def test_it_names_its_scene_and_explains_its_fields(task):
    cfg = tasks.config(task)
    assert load_scene(cfg.scene).objects
    for name, field in settable_fields(cfg).items():
        assert field.metadata.get("unit"), name
        assert field.metadata.get("help"), name


@every_task
def test_its_scene_varies_the_hand_and_the_size(task):
    scene = load_scene(tasks.config(task).scene)
    assert bounds(scene.hand.pad_friction) == (0.6, 1.0)
    assert {bounds(floor) for floor in scene.hand.floors} == {(0.8, 1.2)}
    assert (0.85, 1.15) in [bounds(item.scale) for item in scene.objects.values()]


@every_task
def test_it_succeeds_by_what_the_object_did(task):
    for result in pair(task).results:
        assert (result.reason, result.success, result.verified) == ("", True, True)


@every_task
def test_doing_nothing_does_not_meet_its_goals(task):
    assert unmet(task, backends.open_station(scene=tasks.config(task).scene).observe())


@every_task
def test_a_seed_gives_the_same_episode_alone_as_in_a_batch(task):
    alone, batch = episode(task, seed=SEED + 1), pair(task)
    assert alone.results[0] == batch.results[1]
    own, shared = (each.station.snapshot().world["physics"] for each in (alone, batch))
    assert not own[0].equal(shared[0])
    assert own[0].equal(shared[1])


@every_task
def test_it_keeps_within_travel_without_the_guards_help(task):
    run, travel = pair(task), SIM_HAND.upper()
    assert ((run.goals_mm >= -0.1) & (run.goals_mm <= travel)).all()
    assert ((run.positions_mm > -0.5) & (run.positions_mm < travel + 0.5)).all()


@every_task
def test_in_the_empty_scene_it_fails_and_says_which_joint_met_nothing(task):
    failed = episode(task, scene="empty")
    assert not failed.results[0].success
    assert "without touching anything" in failed.results[0].reason
    check_joints_are_where_the_reason_says(failed)


# base_grasp only has to hold, and raises its grip to the least that closes the jaw.
@pytest.mark.parametrize("task", [task for task in TASKS if task != "base_grasp"])
def test_with_too_weak_a_grip_it_fails_and_says_what_happened(task):
    failed = episode(task, **{GRIP_FIELDS.get(task, "squeeze_torque"): 5})
    [result] = failed.results
    assert not result.success
    assert unmet(task, failed.station.observe()), "the object did what it should after all"
    if messages := [goal.message for goal in result.goals if not goal.satisfied]:
        assert all(message in result.reason for message in messages)
    else:
        check_joints_are_where_the_reason_says(failed)


@every_task
def test_on_the_emulator_it_works_and_trips_no_servo(task):
    job = Job.named(task).from_scratch()
    bench = Bench(job.scene).start()
    for action in job.flow.task.actions:
        assert bench.run(action.stereotype).reason == ""
    bench.wait(1)
    status = bench.emulator.status()
    assert (status["trips"], status["derailed"]) == (0, [])
    assert unmet(task, bench.emulator.mechanism._simulation.observe(bench.guard.state)) == []
    for servo in bench.emulator.servos:  # nor will it, however long the hand is left like this
        settles_at = AMBIENT_C + HEATING_C * servo.memory.get(registers.CURRENT) ** 2
        assert settles_at < servo.memory.get(registers.MAX_TEMPERATURE)
