"""Closing and opening the grippers."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Annotated, Literal

import torch
from pydantic import AfterValidator, Field
from torch import Tensor

from ..config import AUX_FINGERS, AUX_JAW, BASE_FINGERS, BASE_JAW
from ..files import NonNegative, Positive
from ..guard import GRIP_BITE_MM, SUSTAINABLE_EFFORT
from ..policy import Report
from ..primitives import Hold, Move, Probe, Row, Sequence, SequenceState, floored_effort
from ._stereotype import Stage, Stereotype

Side = Literal["base", "aux"]
Gripper = Literal[Side, "both"]
Effort = Annotated[Positive, Field(le=1)]

JAW: dict[Side, int] = {"base": BASE_JAW, "aux": AUX_JAW}
FINGERS: dict[Side, list[int]] = {"base": BASE_FINGERS, "aux": AUX_FINGERS}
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
    stage: Stage, label: str, goals: Mapping[int, tuple[Tensor, Tensor]], tolerance_mm: float = 1.0
) -> list[Row]:
    """Take each joint to its [N] millimetres in its [N] envs. In the others it keeps its orders."""
    orders, hand = stage.state.orders, stage.hand
    starts: list[Row] = []
    arrivals: list[Row] = []
    for dof, (mm, envs) in goals.items():
        free = floored_effort(hand, dof, TRAVEL_TORQUE)
        goal = torch.where(envs, mm.clamp(0, float(hand.upper()[dof])), orders.goal_mm[:, dof])
        effort = torch.where(envs, free, orders.effort_limit[:, dof])
        speed = torch.where(envs, 1, orders.max_speed_mm_s[:, dof] / hand.top_speed_mm_s)
        near = torch.where(envs, tolerance_mm, ANYWHERE_MM)
        starts.append(Hold(label=label, group=dof, goal=goal, effort=effort, speed_scale=speed))
        arrivals.append(
            Move(label=label, goal={dof: goal}, effort=effort, speed_scale=speed, tolerance_mm=near)
        )
    return starts + arrivals
