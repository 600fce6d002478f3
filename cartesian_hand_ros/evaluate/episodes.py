"""Runs the episodes."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from .. import backends
from ..config import SIM_HAND
from .evaluation import Episode, Evaluation


def evaluate(
    task: Path | str,
    *,
    episodes: int = 100,
    seed: int = 0,
    overrides: Mapping[str, Any] | None = None,
    scene: Path | str | None = None,
    on_progress: Callable[[float], None] | None = None,
) -> Evaluation:
    """Episode i is the draw `seed + i`. `on_progress` is given the share done, from 0 to 1."""
    began = time.monotonic()
    results = backends.run(
        task,
        scene=scene,
        seed=seed,
        n_envs=episodes,
        overrides=overrides,
        on_tick=on_progress and (lambda run, _: on_progress(run.progress().progress)),
    )
    found = [Episode.of(seed + env, result) for env, result in enumerate(results)]
    ticks = round(sum(episode.seconds for episode in found) * SIM_HAND.control_hz)
    return Evaluation(found, ticks, time.monotonic() - began)
