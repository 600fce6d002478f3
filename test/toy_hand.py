"""A hand without physics, for quick tests of the engine: joints slide until they meet a wall."""

from typing import NamedTuple

import torch

from cartesian_hand_ros.config import HAND_2, N_DOF, SIM_HAND
from cartesian_hand_ros.guard import Guard
from cartesian_hand_ros.hand import Reading
from cartesian_hand_ros.motions import as_policy
from cartesian_hand_ros.policy import Observation, PolicyRunner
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


class Rails:
    """Joints that follow their orders down to `stops_mm`, given the torque to.

    `snags_mm` stop a closing joint too, unless its effort is above the floor. Speeds come out
    `speed_factor` times what was asked. Readings are whole counts, give or take `dither`.
    """

    backend, real_time = "rails", False

    def __init__(self, start_mm, stops_mm=0.0, config=HAND_2, zeroed=True):
        self.config, self.zeroed = config, zeroed
        self.position = torch.as_tensor(start_mm, dtype=torch.float32).reshape(-1, N_DOF)
        self.stops_mm = torch.as_tensor(stops_mm, dtype=torch.float32).expand_as(self.position)
        self.snags_mm = self.stops_mm.clone()
        self.floor = config.effort_floor()
        self.speed_factor, self.dither = 1.0, 0
        self.noise = torch.Generator().manual_seed(0)
        self.log = []

    def read(self):
        count = self.config.mm_per_count
        jitter = torch.randint(self.dither + 1, self.position.shape, generator=self.noise)
        return Reading(((self.position / count).round() + jitter) * count, self.zeroed)

    def apply(self, orders, active=None):
        speed = (orders.max_speed_mm_s * self.speed_factor).clamp(max=self.config.top_speed_mm_s)
        reach = speed / self.config.control_hz * (orders.effort_limit >= self.floor)
        snagged = (orders.effort_limit <= self.floor) & (self.position >= self.snags_mm)
        moved = self.position + (orders.goal_mm - self.position).clamp(-reach, reach)
        self.position = moved.clamp(min=torch.where(snagged, self.snags_mm, self.stops_mm))
        self.log.append((self.position, orders))


def rails(n_envs=1, **options):
    return Rails(torch.full((n_envs, N_DOF), 20.0), **options)


def observe(guard):
    state = guard.state
    position = state.reading.position_mm
    ticks = torch.full((len(position),), state.tick)
    return Observation(position, state.velocity_mm_s, state.contact, ticks, state.orders)


@torch.inference_mode()
def drive(controller, hand, *, signal_at=None, sets_datum=False, progress=None):
    """Run to the end behind a guard, and give each env's report."""
    guard = hand if isinstance(hand, Guard) else Guard(hand)
    lease = guard.lease or guard.claim("test")
    policy = as_policy(controller, guard.hand.config, sets_datum=sets_datum)
    state = policy.initial_state(observe(guard))
    for tick in range(10_000):
        if state.done.all():
            reports = [policy.report(state, env) for env in range(len(state.done))]
            assert [bool(report.reason) for report in reports] == state.failed.tolist()
            return reports
        action, state = policy.step(observe(guard), state)
        guard.command(lease, action)
        if tick == signal_at:
            guard.signal()
        if progress is not None:
            progress.append(policy.report(state).progress)
        guard.tick()
    raise AssertionError("the task did not end")
