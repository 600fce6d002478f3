"""Policies that move nothing, and the orders that a hand can keep for long."""

from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor

from ..config import JAWS
from ..goals import Verdict
from ..guard import halted
from ..hand import Reading
from ..policy import Action, Observation, Report
from ..primitives import STUCK_SPEED_MM_S

EASE_AFTER_S = 0.7  # time for a jaw that was only just commanded to get going


class Flags(NamedTuple):
    done: Tensor
    failed: Tensor


def sustained(observation: Observation, control_hz: float) -> Action:
    """The standing orders, with a stalled jaw eased to a grip that will not overheat it."""
    orders = observation.orders
    assert orders is not None
    eased = halted(orders, Reading(observation.position_mm))
    stalled = torch.zeros_like(observation.contact)
    stalled[:, JAWS] = observation.velocity_mm_s[:, JAWS].abs() < STUCK_SPEED_MM_S
    stalled &= observation.elapsed_ticks[:, None] >= EASE_AFTER_S * control_hz
    return replace(
        orders,
        goal_mm=torch.where(stalled, eased.goal_mm, orders.goal_mm),
        effort_limit=torch.where(stalled, eased.effort_limit, orders.effort_limit),
    )


class Require:
    """Takes one tick, and fails the envs that the verdict goes against."""

    def __init__(self, verdict: Verdict) -> None:
        self._verdict = verdict

    def initial_state(self, observation: Observation) -> Flags:
        satisfied = self._verdict.satisfied
        return Flags(torch.ones_like(satisfied), ~satisfied)

    def step(self, observation: Observation, state: Flags) -> tuple[Action, Flags]:
        assert observation.orders is not None
        return observation.orders, state

    def report(self, state: Flags, env: int) -> Report:
        return Report("check", reason=self._verdict.message(env) if state.failed[env] else "")
