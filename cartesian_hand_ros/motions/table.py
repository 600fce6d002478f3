"""A program's moves as tensors, checked against the hand that is to run them."""

import math
from typing import Any, NamedTuple

from torch import Tensor

from ..config import FULL_TORQUE, JOINTS, N_DOF, HandConfig
from ..errors import TaskError
from ..primitives.assembly import joint
from ..primitives.watch import DERIVED
from .moves import STOPS, WHEN_KINDS, Move, When
from .programs import Motions, as_tensor

WAIT_S = 6.0  # for the stop rules whose time no distance can tell


class Columns(NamedTuple):
    """The numbers that describe a move. All are 0 for a joint that has none."""

    enabled: Any
    goal_mm: Any
    relative: Any
    speed_mm_s: Any
    effort: Any
    seconds: Any
    stop: Any  # index into STOPS
    rest: Any
    condition: Any  # 1 + index into WHEN_KINDS
    source: Any
    threshold_mm: Any


def tabulate(motions: Motions, hand: HandConfig, position_mm: Tensor) -> Tensor:
    """[K + 1, N, columns, J]. Envs that have finished wait at the empty last step."""
    idle = (0.0,) * len(Columns._fields)
    numbers = [[idle] * N_DOF for _ in range(len(motions.steps) + 1)]
    per_env = []
    for index, step in enumerate(motions.steps):
        for dof, move in step.moves.items():
            try:
                columns = _columns(move, dof, hand, position_mm)
            except TaskError as error:
                raise TaskError(f"{motions.title(index)}, {JOINTS[dof]}: {error}") from None
            varying = {at: value for at, value in enumerate(columns) if isinstance(value, Tensor)}
            per_env += [(index, at, dof, values) for at, values in varying.items()]
            numbers[index][dof] = tuple(0.0 if at in varying else x for at, x in enumerate(columns))
    table = position_mm.new_tensor(numbers).transpose(1, 2)[:, None]
    table = table.expand(-1, len(position_mm), -1, -1)
    if per_env:
        table = table.clone()
    for index, at, dof, values in per_env:
        table[index, :, at, dof] = values
    return table


def _columns(move: Move, dof: int, hand: HandConfig, position_mm: Tensor) -> Columns:
    """What all envs share stays a Python number, so that a long program loads between two ticks."""
    n_envs = len(position_mm)

    def per_env(name: str, value: Any) -> Any:
        if isinstance(value, int | float):
            return value
        values = as_tensor(name, value, position_mm.device)
        if values.shape not in ((), (1,), (n_envs,)):
            raise TaskError(f"{name} must have shape [{n_envs}], got {list(values.shape)}")
        return values.item() if values.numel() == 1 else values

    when = move.when if isinstance(move.when, When) else None
    enabled = per_env("when", True if when or move.when is None else move.when) != 0
    runs = bool(enabled.any()) if isinstance(enabled, Tensor) else enabled

    def extremes(values: Any) -> list[float]:
        """Among the envs in which the move runs. A NaN shows as one."""
        if not isinstance(values, Tensor):
            return [values] if runs else []
        used = values[enabled]
        return list(map(float, used.aminmax())) if len(used) else []

    def within(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> Any:
        values = per_env(name, value)
        for number in extremes(values):
            if not (math.isfinite(number) and low <= number <= high):
                wanted = f"from {low:g} to {high:g}" if math.isfinite(number) else "finite"
                raise TaskError(f"{name} must be {wanted}, got {number:g}")
        return values

    torque = within("torque", move.torque, 0, FULL_TORQUE)
    floor = hand.per_joint("torque_min_to_move")[dof]
    if move.stop == "stuck" and (least := min(extremes(torque), default=floor)) < floor:
        raise TaskError(
            f"torque {least:g} is under the {floor:g} that moves it on {hand.name}, so a joint "
            "that never moved would pass for one that stalled"
        )
    speed = within("speed_mm_s", move.speed_mm_s, 0)
    speed = speed + (speed == 0) * hand.per_joint("speed")[dof] * hand.mm_per_count
    top = hand.top_speed_mm_s
    usual_s = WAIT_S if move.stop in ("wait", "external") else DERIVED
    return Columns(
        enabled,
        within("goal", move.goal),
        move.frame == "here",
        speed.clamp(max=top) if isinstance(speed, Tensor) else min(speed, top),
        torque / FULL_TORQUE,
        usual_s if move.timeout_s is None else within("timeout_s", move.timeout_s, 0),
        STOPS.index(move.stop),
        move.rest,
        1 + WHEN_KINDS.index(when.kind) if when else 0,
        joint(when.dof) if when else 0,
        within("threshold_mm", when.threshold_mm) if when else 0,
    )
