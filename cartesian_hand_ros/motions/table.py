"""A program's moves as tensors, checked against the hand that is to run them."""

import math
from typing import Any, NamedTuple

import torch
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
    shape = (len(motions.steps) + 1, len(position_mm), len(Columns._fields), N_DOF)
    table = position_mm.new_zeros(shape)
    for index, step in enumerate(motions.steps):
        for dof, move in step.moves.items():
            try:
                for column, values in enumerate(_columns(move, dof, hand, position_mm)):
                    table[index, :, column, dof] = values
            except TaskError as error:
                raise TaskError(f"{motions.title(index)}, {JOINTS[dof]}: {error}") from None
    return table


def _columns(move: Move, dof: int, hand: HandConfig, position_mm: Tensor) -> Columns:
    n_envs = len(position_mm)

    def per_env(name: str, value: Any) -> Tensor:
        values = as_tensor(name, value, position_mm.device)
        if values.shape not in ((), (1,), (n_envs,)):
            raise TaskError(f"{name} must have shape [{n_envs}], got {list(values.shape)}")
        return values.expand(n_envs)

    when = move.when if isinstance(move.when, When) else None
    enabled = per_env("when", True if when or move.when is None else move.when) != 0

    def within(name: str, value: Any, low: float = -math.inf, high: float = math.inf) -> Tensor:
        values = per_env(name, value)
        for number in values[enabled & ~(values.isfinite() & (low <= values) & (values <= high))]:
            wanted = f"from {low:g} to {high:g}" if number.isfinite() else "finite"
            raise TaskError(f"{name} must be {wanted}, got {float(number):g}")
        return values

    torque = within("torque", move.torque, 0, FULL_TORQUE)
    floor = hand.per_joint("torque_min_to_move")[dof]
    if move.stop == "stuck" and (torque[enabled] < floor).any():
        raise TaskError(
            f"torque {float(torque[enabled].min()):g} is under the {floor:g} that moves it on "
            f"{hand.name}, so a joint that never moved would pass for one that stalled"
        )
    speed = within("speed_mm_s", move.speed_mm_s, 0)
    speed = torch.where(speed > 0, speed, hand.per_joint("speed")[dof] * hand.mm_per_count)
    usual_s = WAIT_S if move.stop in ("wait", "external") else DERIVED
    return Columns(
        enabled,
        within("goal", move.goal),
        move.frame == "here",
        speed.clamp(max=hand.top_speed_mm_s),
        torque / FULL_TORQUE,
        usual_s if move.timeout_s is None else within("timeout_s", move.timeout_s, 0),
        STOPS.index(move.stop),
        move.rest,
        1 + WHEN_KINDS.index(when.kind) if when else 0,
        joint(when.dof) if when else 0,
        within("threshold_mm", when.threshold_mm) if when else 0,
    )
