"""One env's way through a flow: what it has done, what went wrong, and what it came to."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ..plugins import explain
from ..results import MEASURED_DECIMALS, ActionResult, GoalResult, RunResult
from .drive import Ending
from .plan import Plan
from .retry import Cursor
from .schema import Failure
from .snapshot import Snapshot

Choice = int | Literal["skip", "abort"]  # a number is the action to go on from
Debugger = Callable[[Cursor], Choice]


class Trouble(NamedTuple):
    condition: Failure
    reason: str


class Checkpoint(NamedTuple):
    """How things were before an action. After the action `until`, no rule leads back to it."""

    snapshot: Snapshot
    measured: dict[str, float]
    until: int


@dataclass(eq=False)
class Env:
    number: int
    cursor: Cursor
    ticks: int = 0
    measured: dict[str, float] = field(default_factory=dict)
    goals: list[tuple[int, GoalResult]] = field(default_factory=list)  # with its action's index
    before: dict[int, Checkpoint] = field(default_factory=dict)
    trouble: Trouble | None = None  # with the present action
    datum_on_trial: bool = False  # the present action set one, and has yet to end well
    result: RunResult | None = None

    def note_ending(self, ending: Ending) -> None:
        self.ticks += ending.ticks
        self.measured = self.measured | ending.report.measured
        if ending.report.reason:
            self.trouble = Trouble("execution_failed", ending.report.reason)

    def note_verdict(self, index: int, name: str, met: bool, word: Callable[[int], str]) -> None:
        try:
            message = str(word(self.number))
        except Exception as error:  # a user's own stereotype may raise anything
            message = explain(error)
        self.goals.append((index, GoalResult(name, met, message)))
        if not met:
            earlier = f"{self.trouble.reason}; " if self.trouble else ""
            self.trouble = Trouble("goal_not_satisfied", earlier + (message or f"{name} is unmet"))

    def fail(self, condition: Failure, reason: str) -> Snapshot | None:
        """Follow the retry rules. Returns the snapshot to roll back to, if they ask for that."""
        snapshot = None
        if self.cursor.fail(condition, reason):
            if self.cursor.index in self.before:
                snapshot, self.measured, _ = self.before[self.cursor.index]
            else:
                self.cursor.give_up(f"this run began after it, so cannot roll back for: {reason}")
        self._forget_later_verdicts()
        return snapshot

    def obey(self, choice: Choice) -> None:
        if choice == "skip":
            self.cursor.skip()
        elif choice != "abort":
            self.cursor.jump(choice)
        self._forget_later_verdicts()

    def interrupt(self, reason: str) -> None:
        cursor = self.cursor
        if not cursor.finished:
            name = cursor.task.actions[cursor.index].name
            cursor.results.append(ActionResult(name, False, reason, cursor.retry))

    def conclusion(self, plan: Plan, reason: str) -> RunResult:
        goals = [goal for _, goal in self.goals]
        actions = self.cursor.results
        if not reason and (skipped := [action.name for action in actions if not action.success]):
            reason = f"skipped {', '.join(skipped)}"
        return RunResult(
            success=not reason,
            verified=bool(goals) and not any(step.unobserved for step in plan.steps),
            backend=plan.rig.backend,
            reason=reason,
            seconds=self.ticks / plan.rig.hand.control_hz,
            measured={name: round(mm, MEASURED_DECIMALS) for name, mm in self.measured.items()},
            actions=actions,
            goals=goals,
        )

    def _forget_later_verdicts(self) -> None:
        while self.goals and self.goals[-1][0] >= self.cursor.index and not self.cursor.failure:
            self.goals.pop()
