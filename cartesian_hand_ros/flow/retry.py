"""The retry rules: which action is next, and what a failure leads to."""

from collections import Counter
from functools import lru_cache

from ..errors import HandError
from ..results import ActionResult, RetryContext
from .schema import ActionConfig, Failure, RetryRule, TaskConfig

_shared_result = lru_cache(ActionResult)  # most of a batch's envs have the very same


def rules_for(task: TaskConfig, action: ActionConfig) -> list[RetryRule]:
    config = action.retry_config or task.retry_config
    return config.rules if config else []


def rollback_targets(task: TaskConfig) -> dict[int, int]:
    """The actions before which a snapshot is needed, each with the last that may lead back to it.

    That may be by way of other retries. A batch's snapshots are too large to keep for longer.
    """
    places, targets = _places(task), dict[int, int]()
    earliest = last = len(task.actions)
    for index, action in reversed(list(enumerate(task.actions))):
        if index < earliest:  # no later action goes back this far
            last = index
        for rule in (rule for rule in rules_for(task, action) if rule.retry_times):
            target = index if rule.retry_from is None else places[rule.retry_from]
            earliest = min(earliest, target)
            if rule.rollback_state:
                until = last if target < index else index
                targets[target] = max(until, targets.get(target, 0))
    return targets


def _places(task: TaskConfig) -> dict[str, int]:
    return {action.name: index for index, action in enumerate(task.actions)}


class Cursor:
    """Run the action at `index`, call `succeed` or `fail`, and repeat until `finished`.

    `failure` says why the flow failed, if it did. `results` holds each action's latest outcome.
    """

    def __init__(self, task: TaskConfig) -> None:
        self.task = task
        self.index = 0
        self.failure = ""
        self.results: list[ActionResult] = []
        self._result_indices: list[int] = []
        self._places: dict[str, int] = {}  # filled on demand, as most of a batch never needs it
        self._retries: Counter[tuple[int, int]] = Counter()
        # An earlier action may fail during a retry, so they nest: the innermost is last.
        self._open: list[tuple[int, RetryContext]] = []

    @property
    def finished(self) -> bool:
        return bool(self.failure) or self.index == len(self.task.actions)

    @property
    def retry(self) -> RetryContext | None:
        """The latest retry whose failed action has yet to succeed."""
        return self._open[-1][1] if self._open else None

    def succeed(self) -> None:
        self._record(True)
        self._go(self.index + 1)

    def fail(self, condition: Failure, reason: str) -> bool:
        """Retry or give up. True means: restore the snapshot taken before the new `index`."""
        self._record(False, reason)
        action = self.task.actions[self.index]
        for number, rule in enumerate(rules_for(self.task, action)):
            if rule.condition in ("all", condition) and (rule.reason_pattern or "") in reason:
                if self._retries[self.index, number] < rule.retry_times:
                    self._retries[self.index, number] += 1
                    self._begin_retry(rule, self._retries[self.index, number], reason)
                    return rule.rollback_state
                self._give_up(rule.retry_times, reason)
                return False
        self._give_up(0, reason)
        return False

    def give_up(self, reason: str) -> None:
        """Fail for a reason that no retry can mend."""
        self._record(False, reason)
        self._give_up(0, reason)

    def jump(self, index: int) -> None:
        """Go on from any action, even after a failure. It costs and refunds no retries."""
        if not 0 <= index < len(self.task.actions):
            raise HandError(f"no action {index}: they count from 0 to {len(self.task.actions) - 1}")
        self._go(index)

    def skip(self) -> None:
        """Go on after this action, whose result stays unsuccessful."""
        if not self.failure:
            self._record(False, "skipped")
        self._go(self.index + 1)

    def _record(self, success: bool, reason: str = "") -> None:
        if self.finished:
            raise RuntimeError("the flow has finished")
        name = self.task.actions[self.index].name
        self.results.append(_shared_result(name, success, reason, self.retry))
        self._result_indices.append(self.index)

    def _give_up(self, retries: int, reason: str) -> None:
        after = f" after {retries} {'retry' if retries == 1 else 'retries'}" if retries else ""
        self.failure = f"{self.task.actions[self.index].name} failed{after}: {reason}"

    def _begin_retry(self, rule: RetryRule, attempt: int, reason: str) -> None:
        name = self.task.actions[self.index].name
        context = RetryContext(
            attempt, rule.retry_times, name, reason, rule.retry_from or name, rule.rollback_state
        )
        if self._open and self._open[-1][0] == self.index:
            self._open.pop()
        self._open.append((self.index, context))
        if rule.retry_from is None:
            self._go(self.index)
        else:
            self._places = self._places or _places(self.task)
            self._go(self._places[rule.retry_from])

    def _go(self, index: int) -> None:
        self.index, self.failure = index, ""
        while self._result_indices and self._result_indices[-1] >= index:
            self._result_indices.pop()
            self.results.pop()
        while self._open and self._open[-1][0] < index:
            self._open.pop()
