"""Opens a hand by its backend's name, and runs a task or a flow on it in this process."""

from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from .arrays import making_tensors_like
from .config import HandConfig
from .errors import HandError, UnknownNameError
from .flow.env import Debugger
from .flow.job import open_job
from .flow.plan import plan
from .flow.run import Observer, Run
from .flow.snapshot import Snapshot
from .flow.station import Station
from .results import RunResult
from .scene import Scene, load_scene
from .scene.loading import find_scene

__all__ = ["BACKENDS", "find_scene", "open_job", "open_station", "run"]

BACKENDS = ("mujoco", "warp", "serial")


def open_station(
    backend: str = "mujoco",
    *,
    scene: Scene | Path | str | None = None,
    hand: HandConfig | str | None = None,
    port: str | None = None,
    seed: int | None = None,
    n_envs: int = 1,
    control_hz: float | None = None,
    device: str | None = None,
) -> Station:
    """Env i of a simulation is the draw `seed + i` of its scene or, with no seed, the nominal."""
    if backend not in BACKENDS:
        raise UnknownNameError("backend", backend, BACKENDS)
    if backend == "serial":
        from .hardware import open_hand

        if scene or seed is not None or n_envs != 1 or device:
            raise HandError(
                "a device, a scene, a seed and a batch are for simulations, not the serial backend"
            )
        return Station(open_hand(hand, port, control_hz))

    from .sim import Engine, open_simulation

    if port:
        raise HandError(f"a port is for the serial backend, but this is the simulation {backend}")
    return open_simulation(Engine(backend, device), scene, hand, seed, n_envs, control_hz)


def run(
    task: Path | str,
    *,
    backend: str = "mujoco",
    scene: Scene | Path | str | None = None,
    hand: HandConfig | str | None = None,
    port: str | None = None,
    seed: int | None = None,
    n_envs: int = 1,
    control_hz: float | None = None,
    device: str | None = None,
    overrides: Mapping[str, Any] | None = None,
    benchmark: bool = False,
    most_seconds: float | None = None,
    signal_after: float | None = None,
    from_snapshot: Path | str | None = None,
    task_observer: Observer | None = None,
    debugger: Debugger | None = None,
    on_tick: Callable[[Run, Station], None] | None = None,
) -> list[RunResult]:
    """Run a task or a flow, and return each env's result. Bad input raises a HandError first."""
    with open_job(task, overrides) as asked:
        job = asked
        resume = Snapshot.load(Path(from_snapshot)) if from_snapshot else None
        if resume:
            if scene or seed is not None or backend == "serial":
                raise HandError("a snapshot brings its own simulated scene and seed")
            if resume.action not in (names := [action.name for action in job.flow.task.actions]):
                raise UnknownNameError("action in the snapshot,", resume.action, names)
            scene, seed, n_envs = resume.scene, resume.seed, len(resume.measured)
            device = "cpu"  # where a file's tensors are
        elif backend != "serial":
            job = asked.from_scratch()
            scene = scene or load_scene(job.scene)
        station = open_station(
            backend,
            scene=scene,
            hand=hand,
            port=port,
            seed=seed,
            n_envs=n_envs,
            control_hz=control_hz,
            device=device,
        )
        with closing(station.hand), making_tensors_like(station.guard.state.contact):
            planned = plan(job, station.rig(), benchmark=benchmark)
            if signal_after is not None:
                from .sim.runs import signalled_after

                planned = signalled_after(planned, signal_after)
            running = Run(planned, task_observer, debugger, resume, most_seconds)
            return station.execute(running, on_tick and (lambda run: on_tick(run, station)))
