"""Speed, as ratios to baselines that are timed in the same run. Each module has `measure()`."""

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
