"""The policy behind `wait_robot_stopped`."""

from typing import NamedTuple

import torch
from torch import Tensor

from ..policy import VELOCITY_WINDOW_S, Action, Observation, Report

STILL_MM_S = 1.0
STILL_CARRIER = 0.002  # per second, in each number of the wrist's and the base's pose


class SettleState(NamedTuple):
    done: Tensor
    failed: Tensor
    carrier: Tensor
    still_ticks: Tensor


class Settle:
    """Keeps the standing orders until nothing moves, and fails if that takes over `timeout_s`."""

    def __init__(self, timeout_s: float, control_hz: float) -> None:
        self._timeout_s, self._hz = timeout_s, control_hz

    def initial_state(self, observation: Observation) -> SettleState:
        ticks = torch.zeros_like(observation.elapsed_ticks)
        return SettleState(ticks.bool(), ticks.bool(), _carrier(observation), ticks)

    def step(self, observation: Observation, state: SettleState) -> tuple[Action, SettleState]:
        assert observation.orders is not None
        carrier = _carrier(observation)
        still = (observation.velocity_mm_s.abs() < STILL_MM_S).all(dim=1)
        still &= ((carrier - state.carrier).abs() < STILL_CARRIER / self._hz).all(dim=1)
        still_ticks = (state.still_ticks + 1) * still
        failed = ~still & (observation.elapsed_ticks >= self._timeout_s * self._hz)
        done = failed | (still_ticks > VELOCITY_WINDOW_S * self._hz)
        return observation.orders, SettleState(done, failed, carrier, still_ticks)

    def report(self, state: SettleState, env: int) -> Report:
        reason = f"the robot was still moving after {self._timeout_s:g} s"
        return Report("wait until stopped", reason=reason if state.failed[env] else "")


def _carrier(observation: Observation) -> Tensor:
    poses = [pose for pose in (observation.wrist, observation.base) if pose is not None]
    return torch.cat([observation.position_mm[:, :0], *poses], dim=1)
