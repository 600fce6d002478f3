"""Arrival, stall and deadline: the one place that tells what became of a command.

A stall is the hand's only sense of touch. A joint has stalled when it stops getting nearer to its
goal, which encoder dither and contact jitter cannot hide.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from ..arrays import TORCH, Array, Arrays
from ..config import Device, HandConfig

STUCK_SPEED_MM_S = 0.3
CONFIRM_S = 0.3
PROGRESS_MM = STUCK_SPEED_MM_S * CONFIRM_S
CONFIRM_TICKS = round(CONFIRM_S * 50)  # at the default control rate

# Until a joint has covered more than its slack, standing still may be a slow start.
START_MM = 0.5
START_GRACE_S = 0.7
START_GRACE_TICKS = round(START_GRACE_S * 50)

LOADED_SPEED_MM_S = 25.0  # the z stage, lifting a gripped object
DERIVED = -1.0  # in place of a deadline: work it out from the distance and the speed


class WatchState(NamedTuple):
    """[N, J] each. Times are in ticks since the command began."""

    age: Array
    deadline: Array
    stalls_at: Array
    distance_to_beat: Array


class Sighting(NamedTuple):
    """[N, J] each."""

    distance_mm: Array
    arrived: Array
    stalled: Array
    late: Array


class Watch:
    def __init__(
        self,
        hand: HandConfig,
        timeout_margin: float | Tensor,
        device: Device,
        arrays: Arrays = TORCH,
    ) -> None:
        def constant(value: float | Tensor) -> Array:
            # A Python number would be wrapped anew on every use, at twice the operation's cost.
            return arrays.from_tensor(torch.as_tensor(value, dtype=torch.float32, device=device))

        self._xp, self._may_have = arrays.xp, arrays.may_have

        hz = hand.control_hz
        ramp_ticks = hand.top_speed_mm_s / hand.acceleration_mm_s2(device) * hz
        self._zero, self._one, self._hz = constant(0), constant(1), constant(hz)
        self._rounding = constant(1e-3)
        self._progress_mm, self._start_mm = constant(PROGRESS_MM), constant(START_MM)
        self._confirm = constant(round(CONFIRM_S * hz))
        # Half the commanded speed counts as progress, however slow the command.
        self._confirm_at_unit_speed = constant(2 * PROGRESS_MM * hz)
        self._start_at_unit_speed = constant(2 * START_MM * hz)
        # A joint at full speed the wrong way needs two ramps to get back to where it was.
        self._grace = constant((2 * ramp_ticks).clamp(min=START_GRACE_S * hz))
        self._loaded_speed = constant(LOADED_SPEED_MM_S)
        self._margin = constant(timeout_margin).reshape(-1, 1) * hz
        self._ramps = constant(2 * ramp_ticks)

    def initial_state(self, position_mm: Array) -> WatchState:
        return WatchState(*[self._xp.zeros_like(position_mm)] * 4)

    def update(
        self,
        state: WatchState,
        begins: Array,
        ticks: Array,
        position_mm: Array,
        goal_mm: Array,
        speed_mm_s: Array,
        tolerance_mm: Array,
        seconds: Array,
        from_rest: Array,
    ) -> tuple[WatchState, Sighting]:
        """Look once, `ticks` after the last look. All broadcast to [N, J].

        `begins` marks a new command, which has `seconds` or a DERIVED time to finish. One that
        may start `from_rest` is given longer before it counts as stalled.
        """
        xp = self._xp
        distance, age = abs(goal_mm - position_mm), state.age + ticks
        confirm = xp.maximum(self._confirm_at_unit_speed / speed_mm_s, self._confirm)
        nearer = distance < state.distance_to_beat
        stalls_at = xp.where(nearer, age + confirm, state.stalls_at)
        to_beat = xp.where(nearer, distance - self._progress_mm, state.distance_to_beat)
        deadline = state.deadline

        if self._may_have(begins):
            patience = confirm + from_rest * (self._grace + self._start_at_unit_speed / speed_mm_s)
            travel_s = distance / xp.minimum(speed_mm_s, self._loaded_speed)
            derived = patience + self._ramps + travel_s * self._margin
            given = seconds * self._hz - self._rounding
            age = xp.where(begins, self._one, age)
            stalls_at = xp.where(begins, patience, stalls_at)
            to_beat = xp.where(begins, distance - self._start_mm, to_beat)
            deadline = xp.where(begins, xp.where(seconds < self._zero, derived, given), deadline)

        in_time = age < deadline  # false for a NaN, which must not wait for ever
        sighting = Sighting(distance, distance <= tolerance_mm, age > stalls_at, ~in_time)
        return WatchState(age, deadline, stalls_at, to_beat), sighting
