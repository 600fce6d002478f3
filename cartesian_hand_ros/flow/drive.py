"""One policy, tick by tick, until it is done in every env."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor

from ..guard import packed
from ..hand import HandState
from ..plugins import explain
from ..policy import Observation, Policy, Report, cloned, report
from .requests import Asking, Command

OUT_OF_TIME = "the episode was still running at its time limit"


def observation_of(state: HandState, elapsed_ticks: int) -> Observation:
    """Of copies, since a policy may well edit them in place."""
    reading = state.reading
    position = reading.position_mm.clone()
    elapsed = torch.full(position.shape[:1], elapsed_ticks, device=position.device)
    return Observation(
        position,
        state.velocity_mm_s.clone(),
        state.contact.clone(),
        elapsed,
        state.orders.clone(),
        cloned(reading.wrist),
        cloned(reading.base),
        reading.trip,
    )


def mask_of(envs: Collection[int], state: HandState) -> Tensor | None:
    """None stands for every env, which spares a lone hand all masking."""
    position = state.reading.position_mm
    if len(envs) == len(position):
        return None
    mask = torch.zeros(len(position), dtype=torch.bool, device=position.device)
    mask[list(envs)] = True
    return mask


@dataclass(frozen=True)
class Ending:
    """How one env's policy ended. It failed if the report gives a reason."""

    report: Report
    ticks: int


class Drive:
    """An env stands still from the tick on which it ends, as it would have if it ran alone.
    So does one that the policy's state flags in `awaits_batch`.

    `allowed` has, by env, the ticks after which it is out of time. Waiting uses none up.
    """

    def __init__(
        self,
        policy: Policy,
        state: HandState,
        envs: Sequence[int],
        allowed: Mapping[int, int] | None = None,
    ) -> None:
        self._allowed = allowed or {}
        self._due: dict[int, list[int]] = defaultdict(list)
        for env, ticks in self._allowed.items():
            self._due[ticks].append(env)
        self.state = state
        self.endings: dict[int, Ending] = {}
        self.policy = policy
        self._running = set(envs)
        self._mask = mask_of(envs, state)
        self._first_tick = state.tick
        self._progress: Any = None
        self._waited = torch.zeros_like(state.contact[:, 0], dtype=torch.long)

    def requests(self, begins_action: bool) -> Asking[None]:
        sent: Tensor | None = None
        done = torch.zeros_like(self.state.contact[:, 0])
        while self._running:
            observation = observation_of(self.state, self.state.tick - self._first_tick)
            try:
                if self._progress is None:
                    self._progress = self.policy.initial_state(observation)
                action, self._progress = self.policy.step(observation, self._progress)
                numbers = packed(action, self.state.reading)
                finishing = not self._progress.done.equal(done)
            except (Exception, SystemExit) as error:  # a user's own code may raise anything
                self.end(self._running, explain(error))
                return
            changed = sent is None or not numbers.equal(sent)
            if changed:
                sent = numbers
                unusable = _indices(~numbers.isfinite().all(dim=1))
                self.end(unusable, "the task commanded a NaN or an infinity")
            if not self._running:
                return
            envs, waiting = self._mask, getattr(self._progress, "awaits_batch", None)
            if waiting is not None and not begins_action:
                envs, sent = ~waiting if envs is None else envs & ~waiting, None
                self._waited = self._waited + waiting
            self.state = yield Command(action if changed else None, envs, begins_action)
            begins_action = False
            for env, fault in self.state.reading.faults.items():
                self.end([env], fault)
            if finishing:
                done = self._progress.done.clone()
                self.end(_indices(done))
            if (elapsed := self.state.tick - self._first_tick) in self._due:
                self._expire(elapsed)

    def _expire(self, elapsed: int) -> None:
        waited = self._waited.tolist()
        for env in self._running.intersection(self._due.pop(elapsed)):
            self._due[self._allowed[env] + waited[env]].append(env)
        self.end(self._due.pop(elapsed, []), OUT_OF_TIME)

    def report(self, env: int) -> Report:
        if self._progress is None:
            return Report()
        try:
            found = report(self.policy, self._progress, env)
            if not found.reason and self._progress.failed[env]:
                return replace(found, reason="the policy reported a failure")
        except Exception as error:
            return Report(reason=explain(error))
        return found

    def end(self, envs: Iterable[int], reason: str = "") -> None:
        """End those of `envs` that still run; with a `reason`, as failures."""
        if not (ending := self._running.intersection(envs)):
            return
        elapsed, waited = self.state.tick - self._first_tick, self._waited.tolist()
        for env in ending:
            found = self.report(env)
            found = replace(found, reason=reason) if reason else found
            self.endings[env] = Ending(found, elapsed - waited[env])
        self._running -= ending
        self._mask = mask_of(self._running, self.state)


def _indices(flags: Tensor) -> list[int]:
    return flags.nonzero().flatten().tolist()
