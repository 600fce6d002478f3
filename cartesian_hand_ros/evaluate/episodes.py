"""`evaluate`, and the choice of where its episodes run."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from ..config import HandConfig
from ..errors import HandError
from ..flow.plan import Plan
from ..scene import Scene
from ..sim import Engine
from ..sim.runs import MOST_SECONDS, SIGNAL_AFTER_S, per_env, signalled_after, waits_for_signal
from ..sim.simulation import MOST_ENVS
from .chunks import Chunk, InProcess, OnProgress, Player
from .cluster import on_cluster
from .evaluation import Evaluation
from .setup import Setup

MOST_EPISODES = 1_000_000
MOST_SEED = 2**62
CHECKED_TOGETHER = 1024  # episodes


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
    signal_after: float = SIGNAL_AFTER_S,
    on_progress: OnProgress | None = None,
) -> Evaluation:
    """Episode i is the draw `seed + i`, and an override may be a tensor with a value for each.

    At most `batch` of them are simulated together. A flow that waits for the signal gets it after
    `signal_after` seconds. `on_progress` is given the share done, and may raise to cancel.
    """
    check_range("episodes", episodes, 1, MOST_EPISODES)
    check_range("seed", seed, 0, MOST_SEED)
    setup = Setup.of(task, scene, hand, control_hz, Engine(backend, device))
    settings = per_env(overrides or {}, episodes, torch.device("cpu"))
    everything = Chunk(range(seed, seed + episodes), settings, most_seconds, signal_after)
    planned = _checked(setup, everything)
    waits = any(map(waits_for_signal, planned.steps))
    unjudged = any(step.unobserved for step in planned.steps)
    verified = bool(planned.goals or planned.benchmark) and not unjudged
    with open_player(setup, ray, batch) as player:
        began = time.monotonic()
        played = player.play([everything], on_progress or (lambda _: None))
        wall_seconds = time.monotonic() - began
    signal = signal_after if waits else None
    return Evaluation(played, player.setup, settings, verified, wall_seconds, most_seconds, signal)


def _checked(setup: Setup, everything: Chunk) -> Plan:
    """The first episode's plan. Raises now what any chunk would, however they are cut."""
    planned = setup.plan(everything.part(0, 1).overrides)
    signalled_after(planned, everything.signal_after)
    columns = [
        value.float() for value in everything.overrides.values() if isinstance(value, Tensor)
    ]
    # A batch lets an env that is too weak to move fail alone, but one alone is refused.
    ends = {int(end) for values in columns for end in (values.argmin(), values.argmax())}
    parts = [*everything.split(CHECKED_TOGETHER), *(everything.part(end, 1) for end in ends)]
    for part in parts if columns else ():
        setup.plan(part.overrides, len(part.seeds))
    return planned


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
