"""A whole run in this process, against the physics alone."""

import time
from collections.abc import Iterator
from typing import Any

from cartesian_hand_ros.backends import open_station
from cartesian_hand_ros.flow.job import Job
from cartesian_hand_ros.flow.plan import plan
from cartesian_hand_ros.flow.run import Run

from . import Figure, at_most, noted

ROUNDS = 5


def one_env(task: str) -> tuple[float, float, float]:
    """Seconds of the closed loop, of bare steps from the same states, and of task time."""
    job = Job.named(task)
    states = []
    recording = open_station(scene=job.scene)
    simulation: Any = recording.hand
    batch, caps = simulation.batch, simulation.batch.expand("actuator_forcerange")
    planned = plan(job, recording.rig())
    recording.execute(Run(planned), lambda _: states.append((batch.state.copy(), caps.copy())))

    closed, bare = [], []
    for _ in range(ROUNDS):
        station = open_station(scene=job.scene)
        began = time.process_time()
        [result] = station.execute(Run(planned))
        closed.append(time.process_time() - began)
        assert result.success, result.reason
        began = time.process_time()
        for batch.state[:], caps[:] in states:
            batch.step(nstep=simulation.substeps)
        bare.append(time.process_time() - began)
    return min(closed), min(bare), result.seconds


def measure() -> Iterator[Figure]:
    closed, bare, task_s = one_env("cap")
    yield at_most("cap, one env: closed loop / bare physics", closed / bare, 8)
    yield noted("cap, one env: times real time", task_s / closed)
