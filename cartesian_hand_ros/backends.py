"""Opens a hand by its backend's name, and runs a task or a flow on it in this process."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from . import tasks
from .config import SIM_HAND, HandConfig, get_hand
from .errors import HandError, UnknownNameError
from .flow.job import Job
from .flow.plan import plan
from .flow.run import Debugger, Observer, Run
from .flow.snapshot import Snapshot
from .flow.station import Simulated, Station
from .flow.task_action import DEFAULT_SCENE
from .home import FILE_SUFFIXES
from .results import RunResult
from .scene import Scene, load_scene, read_scene

BACKENDS = ("mujoco", "serial")


def open_station(
    backend: str = "mujoco",
    *,
    scene: Scene | Path | str | None = None,
    hand: HandConfig | str | None = None,
    port: str | None = None,
    seed: int | None = None,
    n_envs: int = 1,
    control_hz: float | None = None,
) -> Station:
    """Env i of a simulation is the draw `seed + i` of its scene or, with no seed, the nominal."""
    if backend not in BACKENDS:
        raise UnknownNameError("backend", backend, BACKENDS)
    if backend == "serial":
        from .hardware import open_hand

        if scene or seed is not None or n_envs != 1:
            raise HandError(
                "a scene, a seed and a batch are for simulations, not the serial backend"
            )
        name = hand.name if isinstance(hand, HandConfig) else hand
        return Station(open_hand(name, port, control_hz))

    from .sim import Simulation

    if port:
        raise HandError(f"a port is for the serial backend, but this is the simulation {backend}")
    if seed is not None and seed < 0:
        raise HandError(f"a seed must be 0 or more, got {seed}")
    config = hand if isinstance(hand, HandConfig) else get_hand(hand or SIM_HAND.name)
    config = config.variant(control_hz=control_hz or config.control_hz)
    chosen = find_scene(scene or DEFAULT_SCENE)
    simulation = Simulation(config, chosen, n_envs, seed)
    return Station(simulation, Simulated(simulation, chosen, seed))


def find_scene(scene: Scene | Path | str) -> Scene:
    """By name, or from a file."""
    if isinstance(scene, Scene):
        return scene
    is_file = Path(scene).suffix in FILE_SUFFIXES
    return read_scene(Path(scene)) if is_file else load_scene(str(scene))


@contextmanager
def open_job(task: Path | str, overrides: Mapping[str, Any] | None = None) -> Iterator[Job]:
    """A task or a flow, by name or from a file."""
    path = Path(task)
    if path.suffix == ".py":
        if not path.is_file():
            raise HandError(f"{path}: No such file")
        with tasks.including(path):
            yield Job.named(path.stem, overrides)
    elif path.suffix in FILE_SUFFIXES or len(path.parts) > 1:
        yield Job.of(path, overrides)
    else:
        yield Job.named(str(task), overrides)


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
    overrides: Mapping[str, Any] | None = None,
    from_snapshot: Path | str | None = None,
    task_observer: Observer | None = None,
    debugger: Debugger | None = None,
    on_tick: Callable[[Run, Station], None] | None = None,
) -> list[RunResult]:
    """Run a task or a flow, and return each env's result. Bad input raises a HandError first."""
    with open_job(task, overrides) as job:
        resume = Snapshot.load(Path(from_snapshot)) if from_snapshot else None
        if resume:
            if scene or seed is not None or backend == "serial":
                raise HandError("a snapshot brings its own simulated scene and seed")
            if resume.action not in (names := [action.name for action in job.flow.task.actions]):
                raise UnknownNameError("action in the snapshot,", resume.action, names)
            scene, seed, n_envs = resume.scene, resume.seed, len(resume.measured)
        elif backend != "serial":
            job = job.from_scratch()
            scene = scene or load_scene(job.scene)
        station = open_station(
            backend,
            scene=scene,
            hand=hand,
            port=port,
            seed=seed,
            n_envs=n_envs,
            control_hz=control_hz,
        )
        with closing(station.hand):
            running = Run(plan(job, station.rig()), task_observer, debugger, resume)
            return station.execute(running, on_tick and (lambda run: on_tick(run, station)))
