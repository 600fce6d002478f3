"""Episodes in chunks, each of which is one batch. An episode goes alike in any chunk."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import torch
from torch import Tensor

from .. import sim
from ..errors import HandError
from ..flow.run import Run
from ..flow.station import Station
from ..sim.runs import SIGNAL_AFTER_S
from ..world import WorldState
from .evaluation import Episode
from .setup import Setup

TICKS_PER_REPORT = 25
CHUNK_ENVS = {"mujoco": 1024, "warp on cpu": 256, "warp on cuda": 8192}

OnProgress = Callable[[float], None]


class Chunk(NamedTuple):
    """An override may be a tensor with a value for each seed."""

    seeds: Sequence[int]
    overrides: Mapping[str, Any]
    most_seconds: float
    signal_after: float = SIGNAL_AFTER_S

    def split(self, most_envs: int) -> Iterator["Chunk"]:
        """Into parts of like size."""
        size = math.ceil(len(self.seeds) / math.ceil(len(self.seeds) / most_envs))
        for start in range(0, len(self.seeds), size):
            yield self.part(start, size)

    def part(self, start: int, size: int) -> "Chunk":
        envs = slice(start, start + size)
        overrides = {
            name: value[envs].clone() if isinstance(value, Tensor) else value
            for name, value in self.overrides.items()
        }
        return self._replace(seeds=self.seeds[envs], overrides=overrides)


class Player(Protocol):
    setup: Setup

    def play(self, chunks: Sequence[Chunk], on_progress: OnProgress) -> list[Episode]:
        """In the order of the chunks' seeds. `on_progress` is given the share done."""


class InProcess:
    def __init__(self, setup: Setup, most_envs: int | None = None) -> None:
        self.setup, self._most_envs = setup, most_envs or usual_envs(setup.engine)

    def play(self, chunks: Sequence[Chunk], on_progress: OnProgress) -> list[Episode]:
        episodes: list[Episode] = []
        total, furthest = sum(len(chunk.seeds) for chunk in chunks), 0.0

        def tell(under_way: float) -> None:
            nonlocal furthest
            furthest = max(furthest, len(episodes) + under_way)  # a loop's rows go back
            on_progress(furthest / total)

        for chunk in chunks:
            for part in chunk.split(self._most_envs):
                episodes += play_chunk(self.setup, part, tell)
                tell(0)
        return episodes


def usual_envs(engine: sim.Engine) -> int:
    if engine.backend == "mujoco":
        return CHUNK_ENVS["mujoco"]
    return CHUNK_ENVS[f"warp on {str(engine.device).partition(':')[0]}"]


def play_chunk(
    setup: Setup, chunk: Chunk, on_progress: OnProgress = lambda _: None
) -> list[Episode]:
    """`on_progress` is given a count of episodes. What it raises ends the chunk, and is raised."""
    stations: set[Station] = set()
    raised: list[BaseException] = []

    def on_tick(run: Run, station: Station) -> None:
        stations.add(station)
        if station.guard.state.tick % TICKS_PER_REPORT == 0:
            try:
                on_progress(run.share_done() * len(chunk.seeds))
            except (HandError, OSError) as error:  # which a station takes for the run's failure
                raised.append(error)
                raise

    results = sim.run(
        setup.task,
        setup.hand,
        n_envs=len(chunk.seeds),
        scene=setup.scene,
        seed=chunk.seeds,
        overrides=chunk.overrides,
        most_seconds=chunk.most_seconds,
        signal_after=chunk.signal_after,
        engine=setup.engine,
        on_tick=on_tick,
    )
    if raised:
        raise raised[0]
    forces = _peak_forces(stations.pop().observe()) if stations else [0.0] * len(results)
    return list(map(Episode.of, chunk.seeds, results, forces))


def _peak_forces(world: WorldState) -> list[float]:
    peaks = [
        signal.since["flow"].high
        for thing in world.things.values()
        for name, signal in thing.signals.items()
        if name.endswith("_force")
    ]
    none = torch.zeros_like(world.hand.velocity_mm_s[:, 0])
    return torch.stack([none, *peaks]).amax(0).nan_to_num().tolist()
