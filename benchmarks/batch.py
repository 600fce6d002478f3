"""Batches on the CPU: the whole closed loop against the physics alone, and memory."""

import subprocess
import sys
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import mujoco
import numpy as np

from cartesian_hand_ros import sim, tasks
from cartesian_hand_ros.config import SIM_HAND
from cartesian_hand_ros.flow.job import Job
from cartesian_hand_ros.flow.run import Run
from cartesian_hand_ros.flow.station import Station
from cartesian_hand_ros.flow.task_action import TaskAction, default_scene
from cartesian_hand_ros.scene import load_scene

from . import Figure, at_least, at_most, noted

ENVS, OTHER_ENVS = 1024, 256
SAMPLE_TICKS = 7  # a prime, so that it keeps in step with no stroke
ORIGINAL_STEP_S = 0.0005
PEAK_MEGABYTES = """
import re, sys
from cartesian_hand_ros import sim
sim.run("cap", n_envs=int(sys.argv[1]), seed=0, most_seconds=float(sys.argv[2]))
# getrusage would give the parent's peak, where that is higher.
print(int(re.findall(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[0]) * 1024 / 1e6)
"""


class Rates(NamedTuple):
    """Env ticks a second of wall time."""

    closed: float
    bare: float
    with_set_up: float


class BareSteps:
    """Every few ticks, times the step that a run is about to take, and undoes it. So the two are
    timed on the same states and envs, under the same load."""

    def __init__(self) -> None:
        self.began = self.spent = self.stepping = 0.0
        self.env_ticks = self._calls = 0

    def watch(self, _: Run, station: Station) -> None:
        if not self.began:
            self.began = time.perf_counter()
            simulation: Any = station.hand
            self._batch, self._step = simulation.batch, simulation.batch.step
            simulation.batch.step = self._step_twice

    def _step_twice(self, envs: np.ndarray | None, substeps: int) -> None:
        self._calls += 1
        if self._calls % SAMPLE_TICKS == 0:
            entered, before = time.perf_counter(), self._batch.state.copy()
            began = time.perf_counter()
            self._step(envs, substeps)
            self.stepping += time.perf_counter() - began
            self.env_ticks += self._batch.nsim if envs is None else int(envs.sum())
            self._batch.state[:] = before
            self.spent += time.perf_counter() - entered
        self._step(envs, substeps)


def rates(task: str, n_envs: int) -> Rates:
    bare, began = BareSteps(), time.perf_counter()
    results = sim.run(task, n_envs=n_envs, seed=0, on_tick=bare.watch)
    ended = time.perf_counter() - bare.spent
    ticks = float(results.seconds.sum()) * SIM_HAND.control_hz
    return Rates(
        ticks / (ended - bare.began), bare.env_ticks / bare.stepping, ticks / (ended - began)
    )


def rate_at_the_original_step() -> float:
    """Bare ticks a second of one env on one thread, from states all through a cycle."""
    models, states = [], []

    def keep(_: Run, station: Any) -> None:
        if station.guard.state.tick % SAMPLE_TICKS == 0:
            models.append(station.hand.batch.get_model(0))
            states.append(station.hand.batch.state[0].copy())

    sim.run("cap", on_tick=keep)
    data, spent = mujoco.MjData(models[0]), 0.0
    for model, state in zip(models, states, strict=True):
        model.opt.timestep = ORIGINAL_STEP_S
        mujoco.mj_setState(model, data, state, mujoco.mjtState.mjSTATE_INTEGRATION)
        began = time.perf_counter()
        mujoco.mj_step(model, data, round(1 / SIM_HAND.control_hz / ORIGINAL_STEP_S))
        spent += time.perf_counter() - began
    return len(states) / spent


def peak_megabytes(n_envs: int, task_seconds: float) -> float:
    command = [sys.executable, "-c", PEAK_MEGABYTES, str(n_envs), str(task_seconds)]
    return float(subprocess.run(command, check=True, capture_output=True).stdout)


def a_task_for_each_scene() -> list[str]:
    found = {
        scene: task
        for task in reversed(tasks.names())
        if TaskAction(task, {}).goals_in(load_scene(scene := default_scene(task)))
    }
    return sorted(task for scene, task in found.items() if scene != Job.named("cap").scene)


def measure() -> Iterator[Figure]:
    cap = rates("cap", ENVS)
    yield at_least("cap, 1,024 envs: closed loop / bare physics", cap.closed / cap.bare, 0.8)
    yield noted("cap, 1,024 envs: the same, counting the set-up", cap.with_set_up / cap.bare)
    yield noted("cap, 1,024 envs: env ticks a second", cap.closed)
    original = rate_at_the_original_step()
    yield at_least("cap, 1,024 envs / one env at a 0.5 ms step", cap.closed / original, 20)
    for task in a_task_for_each_scene():
        other = rates(task, OTHER_ENVS)
        name = f"{task}, {OTHER_ENVS} envs: closed loop / bare physics"
        yield at_least(name, other.closed / other.bare, 0.7)
    one, half, full = (peak_megabytes(n_envs, 1) for n_envs in (1, 2048, 4096))
    yield at_most("memory of 4,096 envs, MB", full, 1000)
    growth = (full - half) / (half - one)
    yield at_most("memory of the second 2,048 envs / that of the first", growth, 1.25)
    longer = peak_megabytes(128, 40) / peak_megabytes(128, 2)
    yield at_most("memory of 128 envs after a whole cycle / after 2 s", longer, 1.05)
