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
from ..policy import Policy, Report
from ..primitives import carrying
from ..results import Progress, RunResult, TaskEvent
from . import requests as ask
from .drive import Drive, mask_of
from .env import Checkpoint, Debugger, Env, Trouble
from .plan import Plan, Step
from .records import append_record
from .requests import Asking
from .retry import Cursor, rollback_targets
from .settle import Settle
from .snapshot import Snapshot
from .task_action import TaskAction

Observer = Callable[[TaskEvent], None]
Phases = Callable[[Stage], Iterator[Policy]]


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
        if most_seconds is not None and not 0 < most_seconds <= 1e9:
            raise HandError(f"the time limit must be above 0 s, up to 1e9, got {most_seconds}")
        self._plan, self._resume = plan, resume
        self._observer, self._debugger = task_observer, debugger
        self._most_ticks = math.ceil((most_seconds or 0) * plan.rig.hand.control_hz)
        self._state = plan.rig.state
        self._envs = [Env(n, Cursor(plan.task)) for n in range(len(self._state.contact))]
        self._rollback_targets = rollback_targets(plan.task)
        self._drive: Drive | None = None
        self._begins_action = False
        self._furthest = 0.0

    def requests(self, state: HandState) -> Asking[None]:
        """The whole flow. `state` is the hand's, as of the claim."""
        self._state = state
        self._tell("flow_started", self._envs)
        if self._resume:
            yield from self._resume_from(self._resume)
        while unfinished := [env for env in self._envs if not env.cursor.finished]:
            index = min(env.cursor.index for env in unfinished)
            yield from self._attempt(index, [e for e in unfinished if e.cursor.index == index])
        through = [env for env in self._envs if not env.cursor.failure]
        final_goals = [*self._plan.task.goals, *self._plan.benchmark]
        yield from self._judge(len(self._plan.steps), final_goals, through)
        for env in self._envs:
            self._conclude(env, env.trouble.reason if env.trouble else "")

    def abort(self, reason: str) -> None:
        """End, as failures, the envs that have not ended."""
        reason = reason or "aborted"
        if self._drive:
            self._drive.end(range(len(self._envs)), reason)
            self._account(self._drive)
        for env in self._envs:
            env.interrupt(reason)
            self._conclude(env, reason)

    def results(self) -> list[RunResult]:
        return [env.result for env in self._envs if env.result]

    @property
    def policy(self) -> Policy | None:
        """The one that is running."""
        return self._drive.policy if self._drive else None

    def progress(self) -> Progress:
        """Of the first env. It goes back only when the flow does."""
        cursor, steps = self._envs[0].cursor, self._plan.steps
        if cursor.index == len(steps):
            return Progress("", "", 1.0)
        report = self._drive.report(0) if self._drive else Report()
        self._furthest = max(self._furthest, report.progress)
        share = (cursor.index + self._furthest) / len(steps)
        return Progress(steps[cursor.index].config.name, report.row, share, cursor.retry)

    def share_done(self) -> float:
        """A rough mean of the envs' progress, from a few of them."""
        sample, drive = self._envs[:: max(1, len(self._envs) // 16)], self._drive
        total, done = max(1, len(self._plan.steps)), 0.0
        for env in sample:
            done += total if env.cursor.finished else env.cursor.index
            if drive and not env.cursor.finished:
                done += 1 if env.number in drive.endings else drive.report(env.number).progress
        return min(1, done / len(sample) / total)

    def measured(self) -> dict[str, float]:
        """What the first env has measured so far."""
        return self._envs[0].measured | (self._drive.report(0).measured if self._drive else {})

    def _attempt(self, index: int, envs: list[Env]) -> Asking[None]:
        """One action, once. An env that gets into trouble sits out the rest of it."""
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
        yield from self._keep_datum(_untroubled(envs))
        yield from self._judge(index, step.goals, _untroubled(envs))
        yield from self._perform(performer.after_goal, step, stage, envs)
        yield from self._record(step, _untroubled(envs))
        failed = [env for env in envs if env.trouble]
        self._move_on(index, _untroubled(envs))
        yield from self._recover(config.name, failed)

    def _perform(self, make: Phases, step: Step, stage: Stage, envs: list[Env]) -> Asking[None]:
        """Each phase is built only when the one before it has ended, from where that left off."""
        phases = None
        while envs := _untroubled(envs):
            stage.state = self._state
            if step.performer.observes:
                stage.world = yield ask.Observe()
            try:
                with carrying(self._carried(envs)):
                    phases = phases or iter(make(stage))
                    policy = next(phases, None)
            except (Exception, SystemExit) as error:  # a user's own code may raise anything
                for env in envs:
                    env.trouble = Trouble("execution_failed", explain(error))
                return
            if policy is None:
                return
            yield from self._follow(policy, envs)

    def _follow(self, policy: Policy, envs: list[Env]) -> Asking[None]:
        """One policy, to its end. Any datum that it finds is on trial until the action ends."""
        most = self._most_ticks
        allowed = {env.number: max(1, most - env.ticks) for env in envs} if most else None
        self._drive = drive = Drive(policy, self._state, [env.number for env in envs], allowed)
        begins, self._begins_action = self._begins_action, False
        yield from drive.requests(begins)
        self._account(drive)
        found = {env: drive.endings[env.number].report.datum_mm for env in _untroubled(envs)}
        if any(found.values()):
            stops = [found.get(env) or [0.0] * N_DOF for env in self._envs]
            self._state = yield ask.SetDatum(self._state.reading.position_mm.new_tensor(stops))
            for env in found:
                env.datum_on_trial = True

    def _account(self, drive: Drive) -> None:
        self._state, self._drive = drive.state, None
        for number, ending in drive.endings.items():
            self._envs[number].note_ending(ending)

    def _keep_datum(self, envs: list[Env]) -> Asking[None]:
        if proved := [env for env in envs if env.datum_on_trial]:
            self._state = yield ask.KeepDatum()
            for env in proved:
                env.datum_on_trial = False

    def _judge(self, index: int, goals: Sequence[Goal], envs: list[Env]) -> Asking[None]:
        for goal in goals if envs else ():
            verdict = yield ask.Check(goal)
            satisfied = verdict.satisfied.tolist()
            for env in envs:
                env.note_verdict(index, goal.name, satisfied[env.number], verdict.message)

    def _move_on(self, index: int, envs: list[Env]) -> None:
        self._tell("action_succeeded", envs, self._plan.steps[index].config.name)
        for env in envs:
            env.cursor.succeed()
            if env.before and not self._debugger:  # who may jump anywhere
                env.before = {at: kept for at, kept in env.before.items() if kept.until > index}

    def _recover(self, name: str, failed: list[Env]) -> Asking[None]:
        """Halt, then retry or give up."""
        state, faults = self._state, self._state.reading.faults
        if sound := [env.number for env in failed if env.number not in faults]:
            halt = halted(state.orders, state.reading)
            self._state = yield ask.Command(halt, mask_of(sound, state))
        rollbacks: dict[Snapshot, list[int]] = defaultdict(list)
        for env in failed:
            assert env.trouble
            (condition, reason), env.trouble = env.trouble, None
            self._tell("action_failed", [env], name, reason)
            # No retry mends a fault of the hand, and none may count from a doubtful datum.
            if env.number in faults or env.datum_on_trial:
                env.cursor.give_up(reason)
                continue
            if snapshot := env.fail(condition, reason):
                rollbacks[snapshot].append(env.number)
            if not env.cursor.failure:
                self._tell("retry", [env], name, reason)
            elif self._debugger:
                env.obey(self._debugger(env.cursor))
        for snapshot, numbers in rollbacks.items():
            self._state = yield ask.Restore(snapshot, mask_of(numbers, state))

    def _keep_snapshot(self, index: int, step: Step, envs: list[Env]) -> Asking[None]:
        if index not in self._rollback_targets and not step.snapshot_folder:
            return
        snapshot = yield ask.TakeSnapshot()
        for env in envs if index in self._rollback_targets else ():
            env.before[index] = Checkpoint(snapshot, env.measured, self._rollback_targets[index])
        if step.snapshot_folder:
            measured = [env.measured for env in self._envs]
            labelled = replace(snapshot, action=step.config.name, measured=measured)
            path = yield ask.Store(partial(labelled.save, step.snapshot_folder))
            self._tell("saved", envs[:1], step.config.name, str(path))

    def _resume_from(self, snapshot: Snapshot) -> Asking[None]:
        index = [step.config.name for step in self._plan.steps].index(snapshot.action)
        self._state = yield ask.Restore(snapshot)
        for env, measured in zip(self._envs, snapshot.measured, strict=True):
            env.cursor.jump(index)
            env.measured = measured

    def _record(self, step: Step, envs: list[Env]) -> Asking[None]:
        task, rig = step.performer, self._plan.rig
        if envs and isinstance(task, TaskAction) and task.result_path:
            about = {"task": task.name, "hand": rig.hand.name, "backend": rig.backend}
            entries = [about | {"measured": env.measured} for env in envs]
            path = yield ask.Store(partial(append_record, task.result_path, entries))
            self._tell("saved", envs[:1], step.config.name, str(path))

    def _conclude(self, env: Env, reason: str) -> None:
        if not env.result:
            env.result = result = env.conclusion(self._plan, env.cursor.failure or reason)
            kind = "flow_succeeded" if result.success else "flow_failed"
            self._tell(kind, [env], reason=result.reason)

    def _carried(self, envs: list[Env]) -> dict[str, torch.Tensor]:
        """The measurements that earlier actions took."""
        names = {name: None for env in envs for name in env.measured}
        like = self._state.reading.position_mm
        return {
            name: like.new_tensor([env.measured.get(name, 0.0) for env in self._envs])
            for name in names
        }

    def _tell(self, kind: str, envs: Sequence[Env], action: str = "", reason: str = "") -> None:
        if self._observer:
            flow = self._plan.task.name
            for env in envs:
                self._observer(TaskEvent(kind, flow, action, reason, env.cursor.retry, env.number))


def _untroubled(envs: list[Env]) -> list[Env]:
    return [env for env in envs if not env.trouble]
