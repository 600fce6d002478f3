"""A hand without physics, for quick tests of the engine: joints slide until they meet a wall."""

from typing import NamedTuple

import torch

from cartesian_hand_ros.config import SIM_HAND
from cartesian_hand_ros.policy import PolicyRunner
from cartesian_hand_ros.primitives import Sequence

START = torch.tensor([[40.0, 20, 20, 20, 40, 20, 20]])
WALLS = torch.tensor([[22.0, 0, 0, 0, 14, 0, 0]])


def sequence(rows, start=START, hand=SIM_HAND, **options):
    settings = {"travel_torque": 50, "approach_torque": 150, "approach_speed": 800} | options
    return Sequence(rows, hand=hand, start_mm=start, **settings)


class Played(NamedTuple):
    reports: list
    commands: torch.Tensor  # [ticks, N, 3, J]
    positions: torch.Tensor  # [ticks, N, J]
    ticks: torch.Tensor  # [N] until done
    rows: list  # of env 0, by tick


def play(policy, start=START, walls=WALLS, hz=50, disturb=None, contact=None, most_ticks=20_000):
    """`disturb(tick, was, moved)` may change where the joints go, and `contact(tick)` signals."""
    runner, position = PolicyRunner(policy, hz), start
    commands, positions, rows = [], [], []
    ticks = torch.zeros(len(start), dtype=torch.long)
    for tick in range(most_ticks):
        ticks += 1 if runner.state is None else ~runner.state.done
        action = runner.tick(position, contact and contact(tick))
        commands.append(
            torch.stack([action.goal_mm, action.max_speed_mm_s, action.effort_limit], 1)
        )
        positions.append(position)
        rows.append(policy.report(runner.state).row)
        if runner.finished():
            break
        reach = action.max_speed_mm_s / hz * (action.effort_limit >= policy.hand.effort_floor())
        moved = torch.maximum(position + (action.goal_mm - position).clamp(-reach, reach), walls)
        position = disturb(tick, position, moved) if disturb else moved
    reports = [policy.report(runner.state, env) for env in range(len(start))]
    return Played(reports, torch.stack(commands), torch.stack(positions), ticks, rows)
