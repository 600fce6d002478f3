"""A fixed program as data: steps, each of which maps joints to moves."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor

from ..config import JOINTS, N_DOF, Device
from ..errors import TaskError
from ..primitives.assembly import Group, joints
from ..primitives.watch import STUCK_SPEED_MM_S
from .moves import Move, Outcome, Values, When

TOLERANCE_MM = 1.0


def as_tensor(name: str, value: Any, device: Device | None = None) -> Tensor:
    try:
        return torch.as_tensor(value, dtype=torch.float32, device=device)
    except (TypeError, ValueError, RuntimeError):
        raise TaskError(f"{name} must be a number or a tensor, got {value!r}") from None


@dataclass
class Step:
    """Moves that start together. The step ends when the last of them has."""

    label: str = ""
    moves: dict[int, Move] = field(default_factory=dict)
    n_envs: int | None = None

    def set(
        self,
        dofs: Group,
        goal: Values,
        torque: Values,
        stop: str = "goal",
        timeout_s: Values | None = None,
        when: When | Values | None = None,
        frame: str = "abs",
        speed_mm_s: Values = 0.0,
        rest: bool = False,
    ) -> Self:
        """Give `dofs` a `Move`. A value is a number, [N], one for each joint, or [N, joints]."""
        return self.add(dofs, Move(goal, torque, stop, timeout_s, when, frame, speed_mm_s, rest))

    def add(self, dofs: Group, move: Move) -> Self:
        if not isinstance(move, Move):
            kind = f"{type(move).__module__}.{type(move).__name__}"
            raise TaskError(f"a step takes the Move of cartesian_hand_ros.motions, got {kind}")
        group = joints(dofs)
        shares = {
            name: self._shares(name, value, len(group))
            for name in ("goal", "torque", "timeout_s", "when", "speed_mm_s")
            if not isinstance(value := getattr(move, name), When | float | int | None)
        }
        for index, dof in enumerate(group):
            if dof in self.moves:
                raise TaskError(f"a step names {JOINTS[dof]} twice")
            self.moves[dof] = replace(move, **{name: each[index] for name, each in shares.items()})
        return self

    def _shares(self, name: str, value: Values, count: int) -> list[Any]:
        """Each joint's number or [N] tensor, copied so that the task may reuse its own."""
        values = as_tensor(name, value).clone()
        if values.ndim == 1 and self.n_envs is not None and len(values) == count > 1:
            if self.n_envs == count:
                raise TaskError(
                    f"{name} has {count} values, which could be for the envs or for the joints; "
                    "give it the shape [N, 1] or [1, joints]"
                )
            values = values[None]
        if values.ndim < 2:
            values = values.reshape(-1, 1)
        if values.ndim > 2 or values.shape[1] not in (1, count):
            raise TaskError(f"{name} for {count} joints cannot have shape {list(values.shape)}")
        columns = values.expand(-1, count).unbind(1)
        return [column.item() if len(column) == 1 else column for column in columns]


class Record(NamedTuple):
    """What became of each move, as [N, J, K] for K steps. `limit_mm` is the goal in force."""

    outcome: Tensor
    succeeded: Tensor
    stop_position_mm: Tensor
    seconds: Tensor
    goal_mm: Tensor
    limit_mm: Tensor

    def failed(self) -> Tensor:
        return (self.outcome != Outcome.NOT_RUN) & (self.succeeded == 0)

    def held_back(self, tolerance_mm: float) -> Tensor:
        at_limit = (self.stop_position_mm - self.limit_mm).abs() <= tolerance_mm
        short = (self.stop_position_mm - self.goal_mm).abs() > tolerance_mm
        return self.failed() & at_limit & short

    def part(self, *index: int) -> "Record":
        return Record(*(each[index] for each in self))


class Motions:
    """A built program. `steps` says what it does; once it has run, the rest says how it went."""

    def __init__(
        self, steps: Iterable[Step], tolerance_mm: float = TOLERANCE_MM, hz: float | None = None
    ) -> None:
        self.steps = tuple(replace(step, moves=dict(step.moves)) for step in steps)
        if not self.steps:
            raise TaskError("a program needs at least one step")
        if not tolerance_mm > 0:
            raise TaskError(f"the position tolerance must be above 0 mm, got {tolerance_mm}")
        self.tolerance_mm = tolerance_mm
        self.hz = hz
        self.record: Record | None = None

    @property
    def outcome(self) -> Tensor:
        """[N, J, K] values of `Outcome`."""
        return self._recorded().outcome.long()

    @property
    def stop_position_mm(self) -> Tensor:
        """[N, J, K] where each move ended."""
        return self._recorded().stop_position_mm

    @property
    def seconds(self) -> Tensor:
        """[N, J, K] how long each move took."""
        return self._recorded().seconds

    def succeeded(self) -> Tensor:
        """[N, J, K] moves that ran and met their stop rule."""
        return self._recorded().succeeded.bool()

    def failed(self) -> Tensor:
        """[N, J, K] moves that ran and did not."""
        return self._recorded().failed()

    def held_back(self) -> Tensor:
        """[N, J, K] failed moves that went as far as the guard would let them."""
        return self._recorded().held_back(self.tolerance_mm)

    def all_reached(self, dofs: Group, step: int = 0) -> Tensor:
        """[N] whether all of `dofs` succeeded in that step."""
        return self.succeeded()[:, list(joints(dofs)), step].all(dim=1)

    def title(self, step: int) -> str:
        label = self.steps[step].label
        return f"step '{label}'" if label else f"step {step + 1}"

    def reason(self, env: int = 0) -> str:
        """What went wrong in the first step that failed in this env, if one did."""
        for step, failed in enumerate(self._recorded().part(env).failed().T.tolist()):
            if causes := [self._cause(env, dof, step) for dof in range(N_DOF) if failed[dof]]:
                return f"{self.title(step)}: {'; '.join(causes)}"
        return ""

    def _cause(self, env: int, dof: int, step: int) -> str:
        record = self._recorded().part(env, dof, step)
        outcome, _, at, seconds, goal, limit = map(float, record)
        move = self.steps[step].moves[dof]
        where = f"at {at:.1f} mm, {abs(goal - at):.1f} mm from its goal of {goal:.1f} mm"
        if outcome == Outcome.TIMEOUT and move.stop == "external":
            cause = f"had no signal within {seconds:.2f} s"
        elif outcome == Outcome.TIMEOUT:
            cause = f"ran out of time after {seconds:.2f} s {where}"
        elif record.held_back(self.tolerance_mm):
            cause = f"stopped {where}, because the hand allows no goal past {limit:.1f} mm"
        elif outcome == Outcome.GOAL:
            cause = f"reached {at:.1f} mm, on its way to {goal:.1f} mm, without touching anything"
        else:
            torques = as_tensor("torque", move.torque).reshape(-1)
            cause = f"stalled {where}, with torque {float(torques[env % len(torques)]):g}"
        return f"{JOINTS[dof]} {cause}"

    def _recorded(self) -> Record:
        if self.record is None:
            raise TaskError("this program has not run yet; yield it before asking how it went")
        return self.record


class Program:
    """Builds a program step by step. It runs on the hand's device, at the hand's control rate."""

    def __init__(
        self,
        n_envs: int,
        n_joints: int = N_DOF,
        hz: float | None = None,
        device: Device = "cpu",
        stuck_speed_mm_s: float = STUCK_SPEED_MM_S,
        position_tolerance_mm: float = TOLERANCE_MM,
    ) -> None:
        if n_joints != N_DOF:
            raise TaskError(f"the hand has {N_DOF} joints, not {n_joints}")
        if stuck_speed_mm_s != STUCK_SPEED_MM_S:
            raise TaskError(
                f"stuck_speed_mm_s is {STUCK_SPEED_MM_S} for every task, not {stuck_speed_mm_s}"
            )
        self.n_envs, self.hz, self.device = n_envs, hz, device
        self.position_tolerance_mm = position_tolerance_mm
        self.steps: list[Step] = []

    def step(self, label: str = "") -> Step:
        self.steps.append(Step(label, n_envs=self.n_envs))
        return self.steps[-1]

    def build(self) -> Motions:
        return Motions(self.steps, self.position_tolerance_mm, self.hz)


def program(
    *steps: Mapping[Any, Move], label: str = "", tolerance_mm: float = TOLERANCE_MM
) -> Motions:
    """A program with one step for each mapping from joints, or groups of them, to moves."""
    built = []
    for moves in steps:
        if not isinstance(moves, Mapping):
            raise TaskError(f"a step maps joints to moves, got {type(moves).__name__}")
        built.append(Step(label))
        for group, move in moves.items():
            built[-1].add(group, move)
    return Motions(built, tolerance_mm)
