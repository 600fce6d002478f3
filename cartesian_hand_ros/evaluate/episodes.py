"""`evaluate`, and the choice of where its episodes run."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch

from ..config import HandConfig
from ..errors import HandError
from ..scene import Scene
from ..sim import Engine
from ..sim.runs import MOST_SECONDS, per_env
from ..sim.simulation import MOST_ENVS
from .chunks import Chunk, InProcess, OnProgress, Player
from .cluster import on_cluster
from .evaluation import Evaluation
from .setup import Setup

MOST_EPISODES = 1_000_000
MOST_SEED = 2**62


def evaluate(
    task: Path | str,
    *,
    episodes: int = 100,
    seed: int = 0,
    overrides: Mapping[str, Any] | None = None,
    scene: Scene | Path | str | None = None,
    hand: HandConfig | str | None = None,
    control_hz: float | None = None,
    backend: str = "mujoco",
    device: str | None = None,
    ray: str | None = None,
    batch: int | None = None,
    most_seconds: float = MOST_SECONDS,
    on_progress: OnProgress | None = None,
) -> Evaluation:
    """Episode i is the draw `seed + i`, and an override may be a tensor with a value for each.

    At most `batch` of them are simulated together. `on_progress` is given the share done, from
    0 to 1, and may raise to cancel.
    """
    check_range("episodes", episodes, 1, MOST_EPISODES)
    check_range("seed", seed, 0, MOST_SEED)
    setup = Setup.of(task, scene, hand, control_hz, Engine(backend, device))
    settings = per_env(overrides or {}, episodes, torch.device("cpu"))
    everything = Chunk(range(seed, seed + episodes), settings, most_seconds)
    planned = setup.plan(next(everything.split(1)).overrides)
    verified = bool(planned.goals or planned.benchmark)
    with open_player(setup, ray, batch) as player:
        began = time.monotonic()
        played = player.play([everything], on_progress or (lambda _: None))
        wall_seconds = time.monotonic() - began
    return Evaluation(played, player.setup, settings, verified, wall_seconds, most_seconds)


@contextmanager
def open_player(setup: Setup, ray: str | None, batch: int | None) -> Iterator[Player]:
    if batch is not None:
        check_range("batch", batch, 1, MOST_ENVS)
    if ray:
        with on_cluster(ray, setup, batch) as player:
            yield player
    else:
        engine = replace(setup.engine, device=str(setup.engine.torch_device()))
        yield InProcess(replace(setup, engine=engine), batch)


def check_range(name: str, value: int, low: int, high: int) -> None:
    if not low <= value <= high:
        raise HandError(f"{name} must be from {low:,} to {high:,}, got {value:,}")
