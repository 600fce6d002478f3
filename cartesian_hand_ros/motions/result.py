"""How a generator task ends. Failure is a flag for each env, never an exception."""

from collections.abc import Callable, Generator, Mapping
from contextvars import ContextVar
from copy import copy
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor

from .programs import Motions

Why = str | Callable[[int], str]


@dataclass(frozen=True)
class Result:
    """`ok` is [N], and `why` a text or a function of the env.

    `measured` names [N] tensors, in which a NaN stands for a measurement that was not taken.
    """

    value: Any
    ok: Tensor
    why: Why = ""
    measured: Mapping[str, Tensor] = field(default_factory=dict)


Task = Generator[Motions, Tensor, Result]


def told(why: Why, env: int) -> str:
    return why(env) if callable(why) else why


@dataclass
class Tally:
    """Of all the `Checks` in one task, so that none is lost with a result that is dropped."""

    failures: list[tuple[Tensor, Why]] = field(default_factory=list)
    never_run: int = 0


TALLY: ContextVar[Tally] = ContextVar("tally")


def first_reason(failures: list[tuple[Tensor, Why]], env: int) -> str:
    return next((told(why, env) for failing, why in failures if failing[env]), "")


class Checks:
    """Keeps the first thing that went wrong in each env. Pass `ok` as a later move's `when`."""

    def __init__(self, start_mm: Tensor) -> None:
        self.ok = torch.ones_like(start_mm[:, 0], dtype=torch.bool)
        self._failures: list[tuple[Tensor, Why]] = []

    def require(self, holds: Tensor, why: Why) -> None:
        """Fail the envs where the [N] `holds` is false."""
        if (failing := self.ok & ~holds).any():
            self._failures.append((failing, why))
            TALLY.get(Tally()).failures.append((failing, why))
            self.ok = self.ok & holds

    def require_success(self, motions: Motions) -> None:
        """Fail the envs in which a move of this finished program failed."""
        # The copy keeps this run's record, should the program be yielded again.
        self.require(~motions.failed().any((1, 2)), copy(motions).reason)

    def run(self, motions: Motions) -> Generator[Motions, Tensor, Tensor]:
        """`here = yield from checks.run(...)` runs a program and requires its success."""
        TALLY.get(Tally()).never_run += 1
        return self._run(motions)

    def _run(self, motions: Motions) -> Generator[Motions, Tensor, Tensor]:
        TALLY.get(Tally()).never_run -= 1
        here = yield motions
        self.require_success(motions)
        return here

    def reason(self, env: int) -> str:
        return first_reason(self._failures, env)

    def result(self, value: Any = None, measured: Mapping[str, Tensor] | None = None) -> Result:
        return Result(value, self.ok, self.reason, measured or {})
