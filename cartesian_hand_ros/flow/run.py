"""The one runner. It does no I/O: it yields requests, and is sent their answers."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import torch

from ..actions import Stage
from ..config import N_DOF
from ..errors import HandError
from ..goals import Goal
from ..guard import halted
from ..hand import HandState
from ..plugins import explain
from ..policy import Policy
from ..primitives import carrying
from ..results import GoalResult, Progress, RunResult, TaskEvent
from .drive import Drive, mask_of
from .env import Debugger, Env
from .plan import Plan, Step
from .records import append_record
from .requests import (
    Asking,
    Check,
    Command,
    KeepDatum,
    Observe,
    Restore,
    SetDatum,
    Store,
    TakeSnapshot,
)
from .retry import Cursor, rollback_targets
from .settle import Settle
from .snapshot import Snapshot
from .task_action import TaskAction

Observer = Callable[[TaskEvent], None]


class Run:
    """Iterate `requests` to the end, or call `abort`; then read `results`.

    Each env has its own cursor. Those at the earliest action run it together, and the others
    stand still meanwhile. One that takes over `most_seconds` of task time fails alone.
    """

    def __init__(
        self,
        plan: Plan,
        task_observer: Observer | None = None,
        debugger: Debugger | None = None,
        resume: Snapshot | None = None,
        most_seconds: float | None = None,
    ) -> None:
        if most_seconds is not None and not 0 < most_seconds < math.inf:
            raise HandError(f"the time limit must be above 0 s, got {most_seconds}")
        self._plan, self._resume = plan, resume
        self._observer, self._debugger = task_observer, debugger
        self._most_ticks = most_seconds and math.ceil(most_seconds * plan.rig.hand.control_hz)
        self._state = plan.rig.state
        self._envs = [Env(Cursor(plan.task)) for _ in self._state.reading.position_mm]
        self._rollback_targets = rollback_targets(plan.task)
        self._drive: Drive | None = None
        self._begins_action = False
        self._furthest = 0.0

    def requests(self, state: HandState) -> Asking[None]:
        """`state` is the hand's, as of the claim."""
        self._state = state
        everyone = range(len(self._envs))
        self._tell("flow_started", everyone)
        if self._resume:
            yield from self._resume_from(self._resume)
        while waiting := [n for n in everyone if not self._envs[n].cursor.finished]:
            index = min(self._envs[n].cursor.index for n in waiting)
            yield from self._attempt(
                index, [n for n in waiting if self._envs[n].cursor.index == index]
            )
        through = [n for n in everyone if not self._envs[n].cursor.failure]
        final_goals = [*self._plan.task.goals, *self._plan.benchmark]
        yield from self._judge(len(self._plan.steps), final_goals, through)
        for number, env in enumerate(self._envs):
            self._conclude(number, env.cursor.failure or (env.trouble[1] if env.trouble else ""))

    def abort(self, reason: str) -> None:
        """End, as failures, the envs that have not ended."""
        if self._drive:
            self._drive.end(range(len(self._envs)), reason)
            self._account(self._drive)
        for number, env in enumerate(self._envs):
            env.interrupt(reason)
            self._conclude(number, env.cursor.failure or reason)

    def results(self) -> list[RunResult]:
        return [env.result for env in self._envs if env.result]

    @property
    def policy(self) -> Policy | None:
        """The one that is running."""
        return self._drive.policy if self._drive else None

    def share_done(self) -> float:
        """A rough mean of the envs' progress, from a few of them."""
        drive, sample = self._drive, range(0, len(self._envs), max(1, len(self._envs) // 16))
        actions = 0.0
        for number in sample:
            cursor = self._envs[number].cursor
            actions += len(self._plan.steps) if cursor.finished else cursor.index
            if drive and not cursor.finished:
                actions += 1 if number in drive.endings else drive.report(number).progress
        return min(1, actions / len(sample) / max(1, len(self._plan.steps)))

    def progress(self) -> Progress:
        """Of the first env. It goes back only when the flow does."""
        cursor, steps = self._envs[0].cursor, self._plan.steps
        if cursor.index == len(steps):
            return Progress("", "", 1.0)
        report = self._drive.report(0) if self._drive else None
        self._furthest = max(self._furthest, report.progress if report else 0.0)
        share = (cursor.index + self._furthest) / len(steps)
        return Progress(
            steps[cursor.index].config.name, report.row if report else "", share, cursor.retry
        )

    def measured(self) -> dict[str, float]:
        """What the first env has measured so far."""
        return self._envs[0].measured | (self._drive.report(0).measured if self._drive else {})

    def _attempt(self, index: int, envs: list[int]) -> Asking[None]:
        step = self._plan.steps[index]
        config, performer = step.config, step.performer
        stage = self._plan.rig.stage(self._plan.task, config, self._state)
        stage.retries = [env.cursor.retry for env in self._envs]
        self._furthest, self._begins_action = 0.0, True
        self._tell("action_started", envs, config.name)
        if config.wait_robot_stopped:
            settle = Settle(config.wait_robot_stopped_timeout, stage.hand.control_hz)
            yield from self._follow(settle, envs)
        yield from self._keep_snapshot(index, step, envs)
        yield from self._perform(performer.phases, step, stage, envs)
        yield from self._keep_datum(self._untroubled(envs))
        yield from self._judge(index, step.goals, self._untroubled(envs))
        yield from self._perform(performer.after_goal, step, stage, envs)
        yield from self._record(step, self._untroubled(envs))
        yield from self._move_on(config.name, envs)

    def _perform(
        self, make: Callable[[Stage], Iterator[Policy]], step: Step, stage: Stage, envs: list[int]
    ) -> Asking[None]:
        phases = None
        while envs := self._untroubled(envs):
            stage.state = self._state
            if step.performer.observes:
                stage.world = yield Observe()
            try:
                with carrying(self._carried(envs)):
                    phases = phases or iter(make(stage))
                    policy = next(phases, None)
            except (Exception, SystemExit) as error:  # a user's own code may raise anything
                for number in envs:
                    self._envs[number].trouble = "execution_failed", explain(error)
                return
            if policy is None:
                return
            yield from self._follow(policy, envs)

    def _follow(self, policy: Policy, envs: list[int]) -> Asking[None]:
        expiring = defaultdict(list)
        if self._most_ticks:
            for number in envs:
                expiring[max(1, int(self._most_ticks) - self._envs[number].ticks)].append(number)
        self._drive = drive = Drive(policy, self._state, envs, expiring)
        begins, self._begins_action = self._begins_action, False
        yield from drive.requests(begins)
        self._account(drive)
        found = {n: drive.endings[n].report.datum_mm for n in self._untroubled(envs)}
        if any(found.values()):
            stops = [found.get(number) or [0.0] * N_DOF for number in range(len(self._envs))]
            self._state = yield SetDatum(self._state.reading.position_mm.new_tensor(stops))
            for number in found:
                self._envs[number].datum_on_trial = True

    def _keep_datum(self, envs: list[int]) -> Asking[None]:
        if proved := [self._envs[n] for n in envs if self._envs[n].datum_on_trial]:
            self._state = yield KeepDatum()
            for env in proved:
                env.datum_on_trial = False

    def _account(self, drive: Drive) -> None:
        self._state, self._drive = drive.state, None
        for number, ending in drive.endings.items():
            self._envs[number].note_ending(ending)

    def _judge(self, index: int, goals: Sequence[Goal], envs: list[int]) -> Asking[None]:
        verdicts = []
        for goal in goals if envs else ():
            verdict = yield Check(goal)
            verdicts.append((goal.name, verdict.satisfied.tolist(), verdict.message))
        for number in envs:
            results = [GoalResult(name, ok[number], say(number)) for name, ok, say in verdicts]
            self._envs[number].note_verdicts(index, results)

    def _move_on(self, name: str, envs: list[int]) -> Asking[None]:
        state = self._state
        failed = [n for n in envs if self._envs[n].trouble and n not in state.reading.faults]
        if failed:
            self._state = yield Command(halted(state.orders, state.reading), mask_of(failed, state))
        rollbacks: dict[Snapshot, list[int]] = defaultdict(list)
        for number in envs:
            env = self._envs[number]
            cursor, trouble, env.trouble = env.cursor, env.trouble, None
            if not trouble:
                self._tell("action_succeeded", [number], name)
                cursor.succeed()
                continue
            condition, reason = trouble
            self._tell("action_failed", [number], name, reason)
            # No retry mends a fault of the hand, and none may count from a doubtful datum.
            if number in state.reading.faults or env.datum_on_trial:
                cursor.give_up(reason)
                continue
            if snapshot := env.fail(condition, reason):
                rollbacks[snapshot].append(number)
            if not cursor.failure:
                self._tell("retry", [number], name, reason)
            elif self._debugger:
                env.obey(self._debugger(cursor))
        for snapshot, numbers in rollbacks.items():
            self._state = yield Restore(snapshot, mask_of(numbers, state))

    def _keep_snapshot(self, index: int, step: Step, envs: list[int]) -> Asking[None]:
        if index not in self._rollback_targets and not step.snapshot_folder:
            return
        snapshot = yield TakeSnapshot()
        if index in self._rollback_targets:
            for env in (self._envs[number] for number in envs):
                env.before[index] = snapshot, env.measured
        if step.snapshot_folder:
            measured = [env.measured for env in self._envs]
            labelled = replace(snapshot, action=step.config.name, measured=measured)
            path = yield Store(partial(labelled.save, step.snapshot_folder))
            self._tell("saved", envs[:1], step.config.name, str(path))

    def _resume_from(self, snapshot: Snapshot) -> Asking[None]:
        index = [step.config.name for step in self._plan.steps].index(snapshot.action)
        self._state = yield Restore(snapshot)
        for env, measured in zip(self._envs, snapshot.measured, strict=True):
            env.cursor.jump(index)
            env.measured = measured

    def _record(self, step: Step, envs: list[int]) -> Asking[None]:
        task, rig = step.performer, self._plan.rig
        if envs and isinstance(task, TaskAction) and task.result_path:
            about = {"task": task.name, "hand": rig.hand.name, "backend": rig.backend}
            entries = [about | {"measured": self._envs[number].measured} for number in envs]
            path = yield Store(partial(append_record, task.result_path, entries))
            self._tell("saved", envs[:1], step.config.name, str(path))

    def _conclude(self, number: int, reason: str) -> None:
        env = self._envs[number]
        if not env.result:
            env.result = result = env.conclusion(self._plan, reason)
            kind = "flow_succeeded" if result.success else "flow_failed"
            self._tell(kind, [number], reason=result.reason)

    def _untroubled(self, envs: list[int]) -> list[int]:
        return [number for number in envs if not self._envs[number].trouble]

    def _carried(self, envs: list[int]) -> dict[str, torch.Tensor]:
        """The measurements that earlier actions took."""
        names = {name: None for number in envs for name in self._envs[number].measured}
        like = self._state.reading.position_mm
        return {
            name: like.new_tensor([env.measured.get(name, 0.0) for env in self._envs])
            for name in names
        }

    def _tell(self, kind: str, envs: Sequence[int], action: str = "", reason: str = "") -> None:
        if not self._observer:
            return
        for number in envs:
            retry = self._envs[number].cursor.retry
            self._observer(TaskEvent(kind, self._plan.task.name, action, reason, retry, number))
