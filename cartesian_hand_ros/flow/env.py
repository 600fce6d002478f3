"""One env's way through a flow: what it has done, what went wrong, and what it came to."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from ..results import MEASURED_DECIMALS, ActionResult, GoalResult, RunResult
from .drive import Ending
from .plan import Plan
from .retry import Cursor
from .schema import Failure
from .snapshot import Snapshot

Choice = int | Literal["skip", "abort"]  # a number is the action to go on from
Debugger = Callable[[Cursor], Choice]


@dataclass
class Env:
    cursor: Cursor
    ticks: int = 0
    measured: dict[str, float] = field(default_factory=dict)
    goals: dict[int, list[GoalResult]] = field(default_factory=dict)  # by action; the final last
    before: dict[int, tuple[Snapshot, dict[str, float]]] = field(default_factory=dict)
    trouble: tuple[Failure, str] | None = None  # what went wrong with the present action
    datum_on_trial: bool = False  # the present action set one, and has yet to end well
    result: RunResult | None = None

    def note_ending(self, ending: Ending) -> None:
        self.ticks += ending.ticks
        self.measured = self.measured | ending.report.measured
        if ending.report.reason:
            self.trouble = "execution_failed", ending.report.reason

    def note_verdicts(self, index: int, goals: list[GoalResult]) -> None:
        self.goals[index] = goals
        if unmet := [goal.message for goal in goals if not goal.satisfied]:
            self.trouble = "goal_not_satisfied", "; ".join(unmet)

    def fail(self, condition: Failure, reason: str) -> Snapshot | None:
        """Follow the retry rules. Returns the snapshot to roll back to, if they ask for that."""
        snapshot = None
        if self.cursor.fail(condition, reason) and self.cursor.index in self.before:
            snapshot, self.measured = self.before[self.cursor.index]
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
        goals = [goal for index in sorted(self.goals) for goal in self.goals[index]]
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
        if not self.cursor.failure:
            self.goals = {at: goals for at, goals in self.goals.items() if at < self.cursor.index}
