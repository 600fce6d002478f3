"""Runs the programs of one task, each env walking their steps on its own."""

import torch
from torch import Tensor

from ..arrays import Array, arrays_on
from ..config import HandConfig
from ..hand import at_rest
from ..policy import Action, Observation
from ..primitives.watch import Watch
from .moves import STOPS, Outcome
from .programs import Motions, Record
from .table import Columns, tabulate

TIMEOUT_MARGIN = 1.5
HOLD, STUCK = STOPS.index("hold"), STOPS.index("stuck")

# The outcomes that end a move under each stop rule, strongest first. The first is its success.
ENDINGS = {
    "goal": (Outcome.GOAL, Outcome.STUCK, Outcome.TIMEOUT),
    "stuck": (Outcome.STUCK, Outcome.GOAL, Outcome.TIMEOUT),
    "hold": (Outcome.GOAL,),
    "wait": (Outcome.TIMEOUT,),
    "external": (Outcome.EXTERNAL, Outcome.TIMEOUT),
}


class Execution:
    """The standing orders and each joint's last result outlive the program that is loaded.

    What it keeps to itself is in the device's `Arrays`, and what it shows is in tensors.
    """

    def __init__(self, hand: HandConfig, observation: Observation) -> None:
        position, device = observation.position_mm, observation.position_mm.device
        self._hand, self._arrays = hand, arrays_on(device)
        take = self._take = self._arrays.from_tensor
        self.orders = observation.orders or at_rest(position, hand)
        self.end_mm = position  # where each env was when it finished the program
        self._envs = take(torch.arange(len(position), device=device))
        self._elapsed_ticks = take(observation.elapsed_ticks)
        self._watch = Watch(hand, TIMEOUT_MARGIN, device, self._arrays)
        self._watched = self._watch.initial_state(take(position))
        self._running = take(torch.zeros_like(position, dtype=torch.bool))
        self._stopped_ok = self._stopped_failed = self._running
        self._stopped_at = take(position)
        endings = [[_ending(stop, events) for events in range(16)] for stop in STOPS]
        self._endings = take(torch.tensor(endings, device=device))

    def load(self, motions: Motions) -> None:
        xp = self._arrays.xp
        self._table = self._take(tabulate(motions, self._hand, self.end_mm))
        self._last = len(motions.steps)
        log = self.end_mm.new_zeros(self._last + 1, *self.end_mm.shape, len(Record._fields))
        self._log = self._take(log)
        self._counter = xp.zeros_like(self._envs)
        self._entering = xp.ones_like(self._running[:, :1])
        self.motions = motions
        motions.record = Record(*log[:-1].permute(3, 1, 2, 0))

    def steps_done(self, env: int) -> int:
        return int(self._counter[env])

    def finished(self) -> bool:
        return bool((self._counter == self._last).all())

    def waiting(self) -> Tensor | None:
        through = self._counter == self._last
        return self._arrays.to_tensor(through) if through.any() and not through.all() else None

    def tick(self, observation: Observation) -> None:
        position = self._take(observation.position_mm)
        if self._entering.any():
            self._begin(position)
        limit_mm = self._take((observation.orders or self.orders).goal_mm)
        outcome, succeeded = self._judge(observation, position, limit_mm)
        if (ends := self._running & (outcome > 0)).any():
            self._end(position, limit_mm, ends, outcome, succeeded)
        advances = ~self._running.any(1) & (self._counter < self._last)
        self._entering = advances[:, None]
        if advances.any():
            self._counter = self._counter + advances
            self.end_mm = self._changed(self.end_mm, self._entering, position)

    def _begin(self, position: Array) -> None:
        xp, orders = self._arrays.xp, self.orders
        move = self._move = Columns(*self._table[self._counter, self._envs].swapaxes(0, 1))
        self._stop = xp.asarray(move.stop, dtype=xp.int64)
        starts = self._entering & (move.enabled > 0) & self._condition_holds(move)
        self._running = self._running | starts
        self.orders = Action(
            self._changed(orders.goal_mm, starts, move.goal_mm + move.relative * position),
            self._changed(orders.max_speed_mm_s, starts, move.speed_mm_s),
            self._changed(orders.effort_limit, starts, move.effort),
        )

    def _condition_holds(self, move: Columns) -> Array:
        xp = self._arrays.xp
        source = self._envs[:, None], xp.asarray(move.source, dtype=xp.int64)
        ok, at = self._stopped_ok[source], self._stopped_at[source]
        above, below = ok & (at >= move.threshold_mm), ok & (at <= move.threshold_mm)
        holds = move.condition == 0
        for kind, verdict in enumerate((ok, self._stopped_failed[source], above, below), start=1):
            holds = holds | (verdict & (move.condition == kind))
        return holds

    def _judge(
        self, observation: Observation, position: Array, limit_mm: Array
    ) -> tuple[Array, Array]:
        """[N, J] each: the outcome that would end the move now, and whether in success."""
        take, tolerance_mm = self._take, self.motions.tolerance_mm
        # A real hand does not wait, so more than one tick may have passed.
        before, self._elapsed_ticks = self._elapsed_ticks, take(observation.elapsed_ticks)
        self._watched, seen = self._watch.update(
            self._watched,
            self._entering,
            (self._elapsed_ticks - before).clip(1)[:, None],
            position,
            take(self.orders.goal_mm),
            take(self.orders.max_speed_mm_s),
            tolerance_mm,
            self._move.seconds,
            self._move.enabled,
        )
        # A joint that the guard stopped short has met nothing, and has gone as far as it may.
        held_back = seen.stalled & (abs(limit_mm - position) <= tolerance_mm)
        arrived = seen.arrived | (self._stop == HOLD) | (held_back & (self._stop == STUCK))
        stalled, contact = seen.stalled & ~arrived, take(observation.contact)
        ending = self._endings[self._stop, arrived + 2 * stalled + 4 * seen.late + 8 * contact]
        return ending[..., 0], ending[..., 1] > 0

    def _end(
        self, position: Array, limit_mm: Array, ends: Array, outcome: Array, ok: Array
    ) -> None:
        xp, orders = self._arrays.xp, self.orders
        seconds = self._watched.age / self._hand.control_hz
        entry = Record(outcome, ok, position, seconds, self._take(orders.goal_mm), limit_mm)
        new = xp.stack([xp.asarray(part, dtype=xp.float32) for part in entry], 2)
        step = self._counter, self._envs
        self._log[step] = xp.where(ends[..., None], new, self._log[step])
        self._running = self._running & ~ends
        self._stopped_ok = xp.where(ends, ok, self._stopped_ok)
        self._stopped_failed = xp.where(ends, ~ok, self._stopped_failed)
        self._stopped_at = xp.where(ends & ok, position, self._stopped_at)
        goal = self._changed(orders.goal_mm, ends & (self._move.rest > 0), position)
        self.orders = Action(goal, orders.max_speed_mm_s, orders.effort_limit)

    def _changed(self, old: Tensor, where: Array, new: Array) -> Tensor:
        return self._arrays.to_tensor(self._arrays.xp.where(where, new, self._take(old)))


def _ending(stop: str, events: int) -> tuple[int, int]:
    """The outcome, and 1 for a success. `events` has a bit for each outcome, from GOAL up."""
    happened = (outcome for outcome in ENDINGS[stop] if events >> (outcome - 1) & 1)
    outcome = next(happened, Outcome.NOT_RUN)
    return outcome, int(outcome == ENDINGS[stop][0])
