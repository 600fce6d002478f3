"""What the studio runs besides tasks, as plans for the one runner."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import torch
from torch import Tensor

from ..actions import Performer, Stage
from ..compose import lines_of
from ..errors import HandError
from ..flow.plan import Plan, Rig, Step
from ..flow.schema import ActionConfig, TaskConfig
from ..policy import Action, Observation, Policy, Report
from ..primitives import Sequence
from ..primitives.sequence import SequenceState
from ..primitives.watch import STUCK_SPEED_MM_S
from .messages import JogTo

JOG_EFFORT = 0.2  # or the joint's floor
JOG_REST_S = 0.5


class JogState(NamedTuple):
    done: Tensor
    failed: Tensor


class Jog:
    """Follows the latest target of each joint, and ends once they have all arrived or stalled."""

    def __init__(self, floors: Tensor, control_hz: float) -> None:
        self._effort = floors.clamp(min=JOG_EFFORT)
        self._patience = JOG_REST_S * control_hz
        self._targets: dict[int, JogTo] = {}
        self._moved_at: int | None = None

    def aim(self, target: JogTo) -> None:
        self._targets[target.dof], self._moved_at = target, None

    def initial_state(self, observation: Observation) -> JogState:
        no = torch.zeros(1, dtype=torch.bool)
        return JogState(no, no)

    def step(self, observation: Observation, state: JogState) -> tuple[Action, JogState]:
        assert observation.orders
        orders, now = observation.orders, int(observation.elapsed_ticks)
        goal, speed, effort = (
            part.clone() for part in (orders.goal_mm, orders.max_speed_mm_s, orders.effort_limit)
        )
        for dof, goal_mm, speed_mm_s in self._targets.values():
            goal[0, dof], speed[0, dof], effort[0, dof] = goal_mm, speed_mm_s, self._effort[dof]
        velocity = observation.velocity_mm_s[0, list(self._targets)]
        if self._moved_at is None or (velocity.abs() > STUCK_SPEED_MM_S).any():
            self._moved_at = now
        rested = now - self._moved_at > self._patience
        return Action(goal, speed, effort), state._replace(done=torch.tensor([rested]))


class _Given(Performer):
    def __init__(self, policy: Policy) -> None:
        self._policy = policy

    def phases(self, stage: Stage) -> Iterator[Policy]:
        yield self._policy


def plan_for(policy: Policy, name: str, rig: Rig) -> Plan:
    action = ActionConfig(stereotype=name, name=name)
    step = Step(action, _Given(policy), [], None)
    return Plan(TaskConfig(name=name, actions=[action]), [step], rig, frozenset())


class _Cut:
    """A Sequence that is done when it first gets past instruction `last`."""

    def __init__(self, sequence: Sequence, last: int) -> None:
        self._sequence, self._last = sequence, last
        self.initial_state = sequence.initial_state

    def step(self, observation: Observation, state: SequenceState) -> tuple[Action, SequenceState]:
        action, state = self._sequence.step(observation, state)
        return action, state._replace(done=state.done | (int(state.counter[0, 0]) > self._last))

    def report(self, state: SequenceState, env: int = 0) -> Report:
        return self._sequence.report(state, env)


class _UpToRow(Performer):
    def __init__(self, task: Performer, row: int) -> None:
        self._task, self._row = task, row

    def phases(self, stage: Stage) -> Iterator[Policy]:
        sequence = next(self._task.phases(stage))
        lines = lines_of(sequence) if isinstance(sequence, Sequence) else []
        last = lines[self._row].last if self._row < len(lines) else None
        if last is None or not isinstance(sequence, Sequence):
            raise HandError(f"the task is not a Sequence with a row {self._row + 1}")
        yield _Cut(sequence, last)


def up_to_row(planned: Plan, row: int) -> Plan:
    """The last action stops after that row, and so is not judged by its goals."""
    *before, last = planned.steps
    cut = replace(last, performer=_UpToRow(last.performer, row), goals=[], unobserved=True)
    return replace(planned, steps=[*before, cut])
