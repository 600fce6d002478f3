"""The Hand contract: seven joints to read and to command, real or simulated."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

import torch
from torch import Tensor

from .config import HandConfig
from .policy import Action, Trip


@dataclass(frozen=True, slots=True)
class Reading:
    """What a hand reports. `position_mm` is [N, J] float32, and is never written to again.

    `zeroed` says that the positions count from a trusted datum. `faults` gives, by env, why the
    hand cannot be commanded. `wrist` and `base` are the present poses, as in `Action`.
    A real arm adds `mount`, the [N, 7] pose of its base frame, and a real base its `trip`.

    A real hand gives `orders` when it kept to those and not to the ones applied: at start-up, with
    a new datum, and when it was limp or had a fault. Its positions may then have a new origin.
    """

    position_mm: Tensor
    zeroed: bool = True
    faults: Mapping[int, str] = field(default_factory=dict)
    wrist: Tensor | None = None
    base: Tensor | None = None
    orders: Action | None = None
    mount: Tensor | None = None
    trip: Trip | None = None


@dataclass(frozen=True, slots=True)
class HandState:
    """A reading, with what the guard adds to it. `contact` is the [N, J] outside signal."""

    tick: int
    reading: Reading
    velocity_mm_s: Tensor
    contact: Tensor
    orders: Action


def at_rest(position_mm: Tensor, config: HandConfig) -> Action:
    """Orders to stay at the [N, J] positions, with the least effort that moves each joint."""
    speed = torch.full_like(position_mm, config.top_speed_mm_s)
    effort = config.effort_floor(position_mm.device).expand_as(position_mm)
    return Action(position_mm, speed, effort)


class Hand(Protocol):
    """Only the guard talks to one. Each control tick it calls `apply`, then `read`."""

    config: HandConfig
    backend: str
    real_time: bool  # a real hand's ticks take wall time, which its caller paces

    def read(self) -> Reading: ...

    def apply(self, orders: Action, active: Tensor | None = None) -> None:
        """Command one tick. A simulation stands still in the envs that are not [N] `active`."""

    def set_torque(self, on: bool) -> None: ...

    def set_datum(self, stops_mm: Tensor) -> None:
        """From now on, count from the [N, J] positions where the joints met their stops.

        A real hand refuses any that could be a jam.
        """

    def settle_datum(self, proved: bool) -> None:
        """A real hand saves a datum that has been `proved`, and trusts any other no longer."""

    def close(self) -> None:
        """Let go of the device. The joints keep their last orders."""
