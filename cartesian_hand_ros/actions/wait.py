import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Self

import torch
from pydantic import model_validator

from ..files import NonNegative, Positive
from ..policy import Action, Observation, Policy, Report
from ._standing import Flags, sustained
from ._stereotype import Stage, Stereotype


class Wait(Stereotype):
    """Keep every grip, for a time or until the outside signal."""

    needs_datum: ClassVar[bool] = False

    seconds: NonNegative | None = None
    """How long to wait."""
    signal: bool = False
    """Wait for the outside signal instead."""
    timeout: Positive | None = None
    """Fail if the signal has not come after this many seconds."""

    @model_validator(mode="after")
    def _waits_for_one_thing(self) -> Self:
        if self.signal == (self.seconds is not None):
            raise ValueError("give either seconds or signal: true")
        if self.timeout and not self.signal:
            raise ValueError("a timeout is for signal: true")
        return self

    def phases(self, stage: Stage) -> Iterator[Policy]:
        seconds = (self.timeout or math.inf) if self.seconds is None else self.seconds
        yield _Waiting(seconds, self.signal, stage.hand.control_hz)


@dataclass(frozen=True)
class _Waiting:
    seconds: float
    for_signal: bool
    control_hz: float

    def initial_state(self, observation: Observation) -> Flags:
        no = torch.zeros_like(observation.contact[:, 0])
        return Flags(no, no)

    def step(self, observation: Observation, state: Flags) -> tuple[Action, Flags]:
        # This step's own tick counts too, and the half rounds to the nearest.
        over = observation.elapsed_ticks + 1.5 > self.seconds * self.control_hz
        signalled = observation.contact.any(dim=1) & self.for_signal
        failed = over & ~signalled & self.for_signal
        return sustained(observation, self.control_hz), Flags(over | signalled, failed)

    def report(self, state: Flags, env: int) -> Report:
        reason = f"TIMEOUT: no signal came within {self.seconds:g} s" if state.failed[env] else ""
        return Report("wait for the signal" if self.for_signal else "wait", reason=reason)
