"""Runs the programs of one task, each env walking their steps on its own."""

import torch
from torch import Tensor

from ..config import HandConfig
from ..hand import at_rest
from ..policy import Action, Observation
from ..primitives.watch import Watch
from .moves import STOPS, Outcome
from .programs import Motions, Record
from .table import Columns, tabulate

TIMEOUT_MARGIN = 1.5

# The outcomes that end a move under each stop rule, strongest first. The first is its success.
ENDINGS = {
    "goal": (Outcome.GOAL, Outcome.STUCK, Outcome.TIMEOUT),
    "stuck": (Outcome.STUCK, Outcome.GOAL, Outcome.TIMEOUT),
    "hold": (Outcome.GOAL,),
    "wait": (Outcome.TIMEOUT,),
    "external": (Outcome.EXTERNAL, Outcome.TIMEOUT),
}


class Execution:
    """The standing orders and each joint's last result outlive the program that is loaded."""

    def __init__(self, hand: HandConfig, observation: Observation) -> None:
        position = observation.position_mm
        device = position.device
        self._hand = hand
        self.orders = observation.orders or at_rest(position, hand)
        self.end_mm = position  # where each env was when it finished the program
        self._envs = torch.arange(len(position), device=device)
        self._elapsed_ticks = observation.elapsed_ticks
        self._watch = Watch(hand, TIMEOUT_MARGIN, device)
        self._watched = self._watch.initial_state(position)
        self._running = torch.zeros_like(position, dtype=torch.bool)
        self._stopped_ok = self._stopped_failed = self._running
        self._stopped_at = position
        endings = [[_ending(stop, events) for events in range(16)] for stop in STOPS]
        self._endings = torch.tensor(endings, device=device)

    def load(self, motions: Motions) -> None:
        self._table = tabulate(motions, self._hand, self.end_mm)
        self._tolerance_mm = self.end_mm.new_tensor(motions.tolerance_mm)
        self._last = len(motions.steps)
        self._log = self.end_mm.new_zeros(self._last + 1, *self.end_mm.shape, len(Record._fields))
        self.motions = motions
        self.counter = torch.zeros_like(self._envs)
        self._entering = torch.ones_like(self._running[:, :1])
        motions.record = Record(*self._log[:-1].permute(3, 1, 2, 0))

    def finished(self) -> bool:
        return bool((self.counter == self._last).all())

    def waiting(self) -> Tensor | None:
        through = self.counter == self._last
        return through if through.any() and not through.all() else None

    def tick(self, observation: Observation) -> None:
        position = observation.position_mm
        move = Columns(*self._table[self.counter, self._envs].unbind(1))
        if self._entering.any():
            self._begin(move, position)
        outcome, succeeded = self._judge(move, observation)
        ends = self._running & (outcome != Outcome.NOT_RUN)
        if ends.any():
            self._end(move, observation, ends, outcome, succeeded)
        advances = ~self._running.any(1) & (self.counter < self._last)
        self.counter = self.counter + advances
        self._entering = advances[:, None]
        self.end_mm = torch.where(self._entering, position, self.end_mm)

    def _begin(self, move: Columns, position: Tensor) -> None:
        starts = self._entering & (move.enabled > 0) & self._condition_holds(move)
        self._running = self._running | starts
        self.orders = Action(
            torch.where(starts, move.goal_mm + move.relative * position, self.orders.goal_mm),
            torch.where(starts, move.speed_mm_s, self.orders.max_speed_mm_s),
            torch.where(starts, move.effort, self.orders.effort_limit),
        )

    def _condition_holds(self, move: Columns) -> Tensor:
        ok, failed, at = (
            result.gather(1, move.source.long())
            for result in (self._stopped_ok, self._stopped_failed, self._stopped_at)
        )
        above, below = ok & (at >= move.threshold_mm), ok & (at <= move.threshold_mm)
        verdicts = torch.stack([torch.ones_like(ok), ok, failed, above, below])
        return verdicts.gather(0, move.condition.long()[None])[0]

    def _judge(self, move: Columns, observation: Observation) -> tuple[Tensor, Tensor]:
        """[N, J] each: the outcome that would end the move now, and whether in success."""
        position = observation.position_mm
        # A real hand does not wait, so more than one tick may have passed.
        ticks = (observation.elapsed_ticks - self._elapsed_ticks).clamp(min=1)
        self._elapsed_ticks = observation.elapsed_ticks
        self._watched, seen = self._watch.update(
            self._watched,
            self._entering,
            ticks[:, None],
            position,
            self.orders.goal_mm,
            self.orders.max_speed_mm_s,
            self._tolerance_mm,
            move.seconds,
            move.enabled,
        )
        arrived = seen.arrived | (move.stop == STOPS.index("hold"))
        # A joint that the guard stopped short has met nothing, and has gone as far as it may.
        at_limit = (self._limit_mm(observation) - position).abs() <= self._tolerance_mm
        arrived = arrived | (seen.stalled & at_limit & (move.stop == STOPS.index("stuck")))
        events = arrived + 2 * (seen.stalled & ~arrived) + 4 * seen.late + 8 * observation.contact
        ending = self._endings[move.stop.long(), events]
        return ending[..., 0], ending[..., 1] > 0

    def _end(
        self, move: Columns, observation: Observation, ends: Tensor, outcome: Tensor, ok: Tensor
    ) -> None:
        position, orders = observation.position_mm, self.orders
        seconds = self._watched.age / self._hand.control_hz
        entry = Record(outcome, ok, position, seconds, orders.goal_mm, self._limit_mm(observation))
        logged = self._log[self.counter, self._envs]
        new = torch.stack([part.float() for part in entry], dim=2)
        self._log[self.counter, self._envs] = torch.where(ends[..., None], new, logged)
        self._running = self._running & ~ends
        self._stopped_ok = torch.where(ends, ok, self._stopped_ok)
        self._stopped_failed = torch.where(ends, ~ok, self._stopped_failed)
        self._stopped_at = torch.where(ends & ok, position, self._stopped_at)
        goal = torch.where(ends & (move.rest > 0), position, orders.goal_mm)
        self.orders = Action(goal, orders.max_speed_mm_s, orders.effort_limit)

    def _limit_mm(self, observation: Observation) -> Tensor:
        return (observation.orders or self.orders).goal_mm


def _ending(stop: str, events: int) -> tuple[int, int]:
    """The outcome, and 1 for a success. `events` has a bit for each outcome, from GOAL up."""
    happened = (outcome for outcome in ENDINGS[stop] if events >> (outcome - 1) & 1)
    outcome = next(happened, Outcome.NOT_RUN)
    return outcome, int(outcome == ENDINGS[stop][0])
