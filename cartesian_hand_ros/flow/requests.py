"""What a run asks of whoever drives it, in this process or over ROS.

`envs` is an [N] mask, or None for all of them.
"""

from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from torch import Tensor

from ..goals import Goal
from ..policy import Action
from .snapshot import Snapshot


class Command(NamedTuple):
    """Let one tick pass, under new orders unless `action` is None. Answer: the HandState."""

    action: Action | None
    envs: Tensor | None = None
    begins_action: bool = False


class Check(NamedTuple):
    """Answer: the Verdict on the world as it is."""

    goal: Goal


class Observe:
    """Answer: the WorldState."""


class TakeSnapshot:
    """Answer: the Snapshot."""


class Restore(NamedTuple):
    """Answer: the HandState."""

    snapshot: Snapshot
    envs: Tensor | None = None


class SetDatum(NamedTuple):
    """Count from these stops, until the hand is released. Answer: the HandState."""

    stops_mm: Tensor


class KeepDatum:
    """Make the datum last. Answer: the HandState."""


class Store(NamedTuple):
    """Write a user's file. Answer: what `write` returns."""

    write: Callable[[], Path]


Request = Command | Check | Observe | TakeSnapshot | Restore | SetDatum | KeepDatum | Store

T = TypeVar("T")
Asking = Generator[Request, Any, T]
