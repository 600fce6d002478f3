"""Grip with the base jaw, by a linear policy whose weights train_grip.py learns."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import torch
from torch import Tensor

from cartesian_hand_ros.config import BASE_JAW, HandConfig
from cartesian_hand_ros.guard import SUSTAINABLE_EFFORT
from cartesian_hand_ros.policy import Action, Observation

SECONDS = 1.5
SHAPE = (3, 3)  # from a constant, the position and the velocity to a step, a speed and an effort


@dataclass
class Config:
    weights: tuple[float, ...] = (0.0,) * 9


def act(weights: Tensor, observation: Observation) -> Action:
    """`weights` are [3, 3], or [N, 3, 3] to try other ones in each env."""
    position, orders = observation.position_mm[:, BASE_JAW], observation.orders
    assert orders
    velocity = observation.velocity_mm_s[:, BASE_JAW]
    inputs = torch.stack([torch.ones_like(position), position / 40, velocity / 60], 1)
    step, speed, effort = (weights @ inputs[:, :, None])[:, :, 0].sigmoid().unbind(1)
    jaw = torch.arange(7, device=position.device) == BASE_JAW

    def for_jaw(value: Tensor, standing: Tensor) -> Tensor:
        return torch.where(jaw, value[:, None], standing)

    return replace(
        orders,
        goal_mm=for_jaw(position + 10 * (step - 0.5), orders.goal_mm),
        max_speed_mm_s=for_jaw(60 * speed, orders.max_speed_mm_s),
        effort_limit=for_jaw(SUSTAINABLE_EFFORT * effort, orders.effort_limit),
    )


class State(NamedTuple):
    done: Tensor
    failed: Tensor


@dataclass
class Grip:
    weights: Tensor
    ticks: float

    def initial_state(self, observation: Observation) -> State:
        done = observation.elapsed_ticks + 1 >= self.ticks
        return State(done, torch.zeros_like(done))

    def step(self, observation: Observation, _: State) -> tuple[Action, State]:
        return act(self.weights, observation), self.initial_state(observation)


def build(hand: HandConfig, start_mm: Tensor, cfg: Config | None = None, **_: Any) -> Grip:
    weights = start_mm.new_tensor((cfg or Config()).weights).reshape(SHAPE)
    return Grip(weights, SECONDS * hand.control_hz)
