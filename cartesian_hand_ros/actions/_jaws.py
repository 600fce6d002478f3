"""Closing and opening the grippers."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Annotated, Literal

import torch
from pydantic import AfterValidator, Field
from torch import Tensor

from ..config import AUX_FINGERS, AUX_JAW, BASE_FINGERS, BASE_JAW, FULL_TORQUE
from ..files import NonNegative, Positive
from ..guard import GRIP_BITE_MM, SUSTAINABLE_EFFORT
from ..policy import Report
from ..primitives import Hold, Move, Probe, Row, Sequence, SequenceState
from ._stereotype import Stage, Stereotype

Side = Literal["base", "aux"]
Gripper = Literal[Side, "both"]
Joints = tuple[int, ...]
Effort = Annotated[Positive, Field(le=1)]

JAW: dict[Side, int] = {"base": BASE_JAW, "aux": AUX_JAW}
FINGERS: dict[Side, Joints] = {"base": tuple(BASE_FINGERS), "aux": tuple(AUX_FINGERS)}
MM_PER_WIDTH = 500  # a jaw's position is half of the gap between its pads
TRAVEL_TORQUE = 200
CREEP_COUNTS_S = 800
SETTLE_S = 0.3
ANYWHERE_MM = 1000.0


def sides(gripper: Gripper) -> list[Side]:
    return [side for side in JAW if gripper in (side, "both")]


class Rows(Sequence):
    """A sequence whose failures start with `code`, for `reason_pattern` to match."""

    def __init__(self, stage: Stage, code: str, rows: Iterable[Row]) -> None:
        super().__init__(
            rows,
            hand=stage.hand,
            start_mm=stage.state.reading.position_mm,
            travel_torque=TRAVEL_TORQUE,
            approach_torque=0,  # raised to each joint's floor: the lightest touch there is
            approach_speed=CREEP_COUNTS_S,
        )
        self._code = code

    def report(self, state: SequenceState, env: int = 0) -> Report:
        report = super().report(state, env)
        return replace(report, reason=report.reason and f"{self._code}: {report.reason}")


def _sustainable(effort: float) -> float:
    if effort > SUSTAINABLE_EFFORT:
        raise ValueError(
            f"{effort:g} is above {SUSTAINABLE_EFFORT}, the most that a servo can hold for long"
        )
    return effort


class Gripping(Stereotype):
    """An action that takes hold of something."""

    effort: Annotated[Positive, AfterValidator(_sustainable)] = 0.3
    """Of the grip, as a share of the servo's full torque."""
    effort_per_retry: NonNegative = 0.0
    """Added for each attempt of a retry, up to what a servo can hold for long."""

    def close(self, stage: Stage, gripper: Gripper) -> Rows:
        effort = (self.effort + self.effort_per_retry * stage.attempt).clamp(max=SUSTAINABLE_EFFORT)
        jaws = {f"{side}_contact_mm": JAW[side] for side in sides(gripper)}

        def squeeze(contact: str, jaw: int) -> Hold:
            def goal(m: object) -> Tensor:
                return (getattr(m, contact) - GRIP_BITE_MM).clamp(min=0)

            return Hold(label="grip", group=jaw, goal=goal, effort=effort)

        rows = [
            Probe(label="close", group=list(jaws.values()), creep=True, measure=jaws),
            *(squeeze(contact, jaw) for contact, jaw in jaws.items()),
            Hold(label="grip", seconds=SETTLE_S),
        ]
        return Rows(stage, "GRASP_FAIL", rows)


def moves(
    stage: Stage, label: str, goals: Mapping[Joints, tuple[Tensor, Tensor]], tolerance_mm: float = 1
) -> list[Row]:
    """Take each group to its [N, joints] millimetres in its [N] envs; the others keep their goals.

    A group starts on one tick, since two fingers that are out of step roll what they hold.
    """
    orders, hand = stage.state.orders, stage.hand
    arrivals = []
    for group, (mm, envs) in goals.items():
        dofs = list(group)
        on_rail = mm.clamp(min=0).minimum(hand.upper(mm.device)[dofs])
        goal = torch.where(envs[:, None], on_rail, orders.goal_mm[:, dofs])
        free = max(TRAVEL_TORQUE / FULL_TORQUE, float(hand.effort_floor()[dofs].max()))
        speed = orders.max_speed_mm_s[:, dofs].amax(dim=1) / hand.top_speed_mm_s
        arrivals.append(
            Move(
                label=label,
                goal=dict(zip(dofs, goal.unbind(1), strict=True)),
                effort=torch.where(envs, free, orders.effort_limit[:, dofs].amax(dim=1)),
                speed_scale=torch.where(envs, 1, speed),
                tolerance_mm=torch.where(envs, tolerance_mm, ANYWHERE_MM),
            )
        )
    # Start them all, then wait for each.
    return [*(replace(row, tolerance_mm=ANYWHERE_MM) for row in arrivals), *arrivals]
