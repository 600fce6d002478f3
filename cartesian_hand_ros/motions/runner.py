"""Generator tasks and built programs behind the Policy contract."""

import math
from collections.abc import Generator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from ..config import FULL_TORQUE, N_DOF, HandConfig
from ..errors import HandError, TaskError
from ..hand import at_rest
from ..plugins import explain
from ..policy import Action, Observation, Policy, PolicyRunner, Report
from .execution import Execution
from .programs import Motions, as_tensor
from .result import TALLY, Checks, Result, Tally, first_reason, told

Controller = Motions | Generator[Motions, Tensor, Any]


@dataclass
class ProgramState:
    """Changed in place, as the generator behind it is."""

    done: Tensor
    failed: Tensor
    execution: Execution
    moves: Checks  # the first move that failed, whatever the task makes of it
    programs_run: int = 0
    result: Result | None = None
    awaits_batch: Tensor | None = None  # [N] envs that have finished a program before the others


class ProgramPolicy:
    """Each env walks a program at its own pace, and waits for the others at the next `yield`."""

    def __init__(self, task: Controller, hand: HandConfig, sets_datum: bool = False) -> None:
        self.task = task
        self.hand = hand
        self.sets_datum = sets_datum
        self._spent = False
        self._tally = Tally()

    @cached_property
    def opening(self) -> Motions | Result | None:
        """The first program: the only one that is known before anything has moved."""
        return self.task if isinstance(self.task, Motions) else self._resume(None)

    def initial_state(self, observation: Observation) -> ProgramState:
        if self._spent:
            raise TaskError("a generator task runs once; build it again")
        moves = Checks(observation.position_mm)
        state = ProgramState(~moves.ok, ~moves.ok, Execution(self.hand, observation), moves)
        self._take(self.opening, state)
        return state

    def step(self, observation: Observation, state: ProgramState) -> tuple[Action, ProgramState]:
        execution = state.execution
        if state.result is None:
            execution.tick(observation)
            if execution.finished():
                state.programs_run += 1
                state.moves.require_success(execution.motions)
                self._take(self._resume(execution.end_mm.clone()), state)
            state.awaits_batch = execution.waiting()
        return execution.orders, state

    def report(self, state: ProgramState, env: int = 0) -> Report:
        row, progress = "", 1.0
        if state.programs_run or state.result is None:
            steps, counter = state.execution.motions.steps, state.execution.steps_done(env)
            index = min(counter, len(steps) - 1)
            row, progress = steps[index].label or f"step {index + 1}", counter / len(steps)
        if (result := state.result) is None:
            if not isinstance(self.task, Motions):
                # A generator cannot say how much is left, so this only ever approaches 1.
                progress = 1 - 0.85 ** (state.programs_run + progress)
            return Report(row, progress)
        measured = {name: float(values[env]) for name, values in result.measured.items()}
        measured = {name: value for name, value in measured.items() if math.isfinite(value)}
        if not result.ok[env]:
            return Report(row, 1.0, self._reason(state, result, env), measured)
        return Report(
            row, 1.0, "", measured, result.value[env].tolist() if self.sets_datum else None
        )

    def _reason(self, state: ProgramState, result: Result, env: int) -> str:
        why = told(result.why, env) or first_reason(self._tally.failures, env)
        move = state.moves.reason(env)
        # One text for all envs cannot name the joint and the numbers.
        if why and move and why != move and isinstance(result.why, str):
            return f"{why} ({move})"
        return why or move or "the task reported a failure"

    def _resume(self, position_mm: Any) -> Motions | Result | None:
        if isinstance(self.task, Motions):
            return None
        self._spent = position_mm is not None
        token = TALLY.set(self._tally)
        try:
            following = self.task.send(position_mm)
        except StopIteration as end:
            if isinstance(end.value, Result | None):
                return end.value
            raise TaskError(f"the task must return a Result, not {_kind(end.value)}") from None
        except HandError:
            raise
        except Exception as error:
            raise TaskError(f"the task raised {explain(error)}") from error
        finally:
            TALLY.reset(token)
        if not isinstance(following, Motions):
            raise TaskError(
                f"the task must yield program(...) or a Program's build(), not {_kind(following)}"
            )
        return following

    def _take(self, following: Motions | Result | None, state: ProgramState) -> None:
        if isinstance(following, Motions):
            state.execution.load(following)
            return
        state.result = self._checked(following or state.moves.result(), state.execution.end_mm)
        state.done, state.failed = torch.ones_like(state.done), ~state.result.ok

    def _checked(self, result: Result, position_mm: Tensor) -> Result:
        n_envs = len(position_mm)

        def per_env(name: str, value: Any) -> Tensor:
            values = as_tensor(f"a Result's {name}", value, position_mm.device)
            if values.shape not in ((), (n_envs,)):
                shape = list(values.shape)
                raise TaskError(f"a Result's {name} must have shape [{n_envs}], got {shape}")
            return values.expand(n_envs)

        ok = per_env("ok", result.ok).nan_to_num() != 0
        if self._tally.never_run > 0:
            raise TaskError("a program never ran; write `yield from checks.run(...)`")
        for failing, _ in self._tally.failures:
            ok = ok & ~failing
        if self.sets_datum and ok.any():
            stops = result.value
            fits = isinstance(stops, Tensor) and stops.shape == position_mm.shape
            if not (fits and stops[ok].isfinite().all()):
                raise TaskError(
                    f"a task that sets the datum must return finite [{n_envs}, {N_DOF}] positions"
                )
        measured = {name: per_env(name, values) for name, values in result.measured.items()}
        return replace(result, ok=ok, measured=measured)


def _kind(value: object) -> str:
    return "None" if value is None else f"a {type(value).__name__}"


def as_policy(controller: Any, hand: HandConfig, *, sets_datum: bool = False) -> Policy:
    """Whatever a task's `build` returned, as a Policy."""
    if isinstance(controller, Motions | Generator):
        return ProgramPolicy(controller, hand, sets_datum)
    if all(callable(getattr(controller, name, None)) for name in ("initial_state", "step")):
        return controller
    raise TaskError(
        "build must return a policy such as a Sequence, a built program, or a generator of "
        f"programs, not {_kind(controller)}"
    )


class TaskRunner:
    """Steps a generator task or a built program from positions alone, for a loop of your own.

    Without a `hand`, the floors are `hold_torque` and the rate is the first program's `hz`.
    """

    def __init__(
        self,
        task: Controller,
        hold_torque: float | Sequence[float] | Tensor,
        hand: HandConfig | None = None,
    ) -> None:
        if not isinstance(task, Motions | Generator):
            raise TaskError(f"expected a generator task or a built program, not {_kind(task)}")
        self._hold = as_tensor("hold_torque", hold_torque)
        if self._hold.shape not in ((), (N_DOF,)):
            raise TaskError(f"hold_torque needs 1 or {N_DOF} numbers, got {self._hold.tolist()}")
        floors = self._hold.clamp(min=1).tolist()
        self._policy = ProgramPolicy(
            task, hand or HandConfig("this hand", torque_min_to_move=floors)
        )
        if hand is None and (hz := getattr(self._policy.opening, "hz", None)):
            self._policy.hand = self._policy.hand.variant(control_hz=hz)
        self._runner = PolicyRunner(self._policy, self._policy.hand.control_hz)

    @property
    def finished(self) -> bool:
        return self._runner.finished()

    @property
    def result(self) -> Result | None:
        return self._runner.state.result if self.finished else None

    def tick(
        self, position_mm: Tensor, external: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor] | None:
        """The [N, J] goal (mm), torque (0-1000) and speed (mm/s), or None once the task is over."""
        if self._runner.state is None:
            here = position_mm.to(torch.float32, copy=True)
            hold = self._hold.to(here).expand_as(here) / FULL_TORQUE
            orders = replace(at_rest(here, self._policy.hand), effort_limit=hold)
            still = torch.zeros_like(here)
            start = Observation(here, still, still.bool(), still[:, 0].long(), orders)
            self._runner.state = self._policy.initial_state(start)
        if self.finished:
            return None
        if external is not None:
            external = external.bool().reshape(len(position_mm), -1).expand_as(position_mm)
        action = self._runner.tick(position_mm, external)
        return action.goal_mm, (action.effort_limit * FULL_TORQUE).round(), action.max_speed_mm_s
