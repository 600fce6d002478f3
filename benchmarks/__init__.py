"""Speed, as ratios to baselines that are timed in the same run. Each module has `measure()`."""

import subprocess
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

QUIET = ["--log-level", "warn"]  # for nodes, whose news would bury the figures


class Figure(NamedTuple):
    name: str
    value: float
    target: str
    met: bool


def at_most(name: str, value: float, limit: float) -> Figure:
    return Figure(name, round(value, 3), f"<= {limit:g}", bool(value <= limit))


def at_least(name: str, value: float, limit: float) -> Figure:
    return Figure(name, round(value, 3), f">= {limit:g}", bool(value >= limit))


def noted(name: str, value: float) -> Figure:
    """A figure that explains another, and has no target of its own."""
    return Figure(name, round(value, 3), "", True)


def best(
    *calls: Callable[[], object], rounds: int, clock: Callable[[], float] = time.perf_counter
) -> list[float]:
    """Seconds a call: the best of rounds in which the calls take turns."""

    def timed(call: Callable[[], object]) -> float:
        began = clock()
        call()
        return clock() - began

    times = [[timed(call) for call in calls] for _ in range(rounds)]
    return [min(each) for each in zip(*times, strict=True)]


def command(*words: object, check: bool = True) -> Callable[[], object]:
    return partial(subprocess.run, list(map(str, words)), capture_output=True, check=check)
