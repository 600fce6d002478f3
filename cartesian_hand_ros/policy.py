"""The Policy contract: an observation in, an action out, and no I/O.

Every tensor has N, the number of envs, first. J is the hand's seven joints.
"""

from dataclasses import dataclass, field
from typing import Any, Protocol

import torch
from torch import Tensor

VELOCITY_WINDOW_S = 0.1


@dataclass(frozen=True, slots=True)
class Action:
    """What each joint aims for, as [N, J] float32. Effort is a cap, from 0 to 1.

    On a hand that rides on an arm, `wrist` is the [N, 7] pose that the end effector aims for
    (metres, then w x y z) and `base` the [N, 3] x, y and yaw of the arm's base, both in the
    world frame. None leaves the last target in force.
    """

    goal_mm: Tensor
    max_speed_mm_s: Tensor
    effort_limit: Tensor
    wrist: Tensor | None = None
    base: Tensor | None = None

    def clone(self) -> "Action":
        goal, speed, effort = self.goal_mm, self.max_speed_mm_s, self.effort_limit
        poses = cloned(self.wrist), cloned(self.base)
        return Action(goal.clone(), speed.clone(), effort.clone(), *poses)


def cloned(pose: Tensor | None) -> Tensor | None:
    return None if pose is None else pose.clone()


@dataclass(frozen=True, slots=True)
class Trip:
    """How a base that finds its own way is getting on with its last target."""

    ended: bool = False
    failure: str = ""


@dataclass(frozen=True, slots=True)
class Observation:
    """What a policy may know. The first three are [N, J], and `elapsed_ticks` is [N].

    `contact` is an outside signal. `orders` are the standing orders: a policy that repeats them
    for the joints it has no use for keeps earlier grips. `wrist` and `base` are the present poses.
    """

    position_mm: Tensor
    velocity_mm_s: Tensor
    contact: Tensor
    elapsed_ticks: Tensor
    orders: Action | None = None
    wrist: Tensor | None = None
    base: Tensor | None = None
    trip: Trip | None = None


class PolicyState(Protocol):
    """Two [N] flags. A failed env is also done."""

    @property
    def done(self) -> Tensor: ...
    @property
    def failed(self) -> Tensor: ...


class Policy(Protocol):
    """May also have `report(state, env) -> Report`, to say where it is and why it failed."""

    def initial_state(self, observation: Observation) -> Any: ...
    def step(self, observation: Observation, state: Any) -> tuple[Action, Any]: ...


@dataclass(frozen=True)
class Report:
    """One env of a policy, in plain values. `datum_mm` is a new zero that it has found."""

    row: str = ""
    progress: float = 0.0
    reason: str = ""
    measured: dict[str, float] = field(default_factory=dict)
    datum_mm: list[float] | None = None


def report(policy: Policy, state: PolicyState, env: int = 0) -> Report:
    if describe := getattr(policy, "report", None):
        return describe(state, env)
    return Report(reason="the policy reported a failure" if state.failed[env] else "")


class Speedometer:
    """Velocity over a short window, because one encoder count in one tick is 0.6 mm/s."""

    def __init__(self, control_hz: float) -> None:
        ticks = max(1, round(VELOCITY_WINDOW_S * control_hz))
        self._rate = torch.tensor(control_hz / ticks)
        self._length = ticks + 1
        self._past: list[Tensor] = []

    def update(self, position_mm: Tensor, active: Tensor | None = None) -> Tensor:
        """Time passes in the [N] `active` envs alone."""
        return self._take([*self._past[1:], position_mm], active)

    def restart(self, position_mm: Tensor, envs: Tensor | None = None) -> Tensor:
        return self._take([position_mm] * self._length, envs)

    def _take(self, window: list[Tensor], envs: Tensor | None) -> Tensor:
        if not self._past:
            window = [window[-1]] * self._length
        elif envs is not None:
            pairs = zip(window, self._past, strict=True)
            window = [torch.where(envs[:, None], new, old) for new, old in pairs]
        self._past = window
        return (window[-1] - window[0]) * self._rate


class PolicyRunner:
    """Steps a policy from positions alone, for a loop of your own."""

    def __init__(self, policy: Policy, control_hz: float) -> None:
        self.policy = policy
        self.state: Any = None
        self._speedometer = Speedometer(control_hz)
        self._ticks = 0

    def tick(self, position_mm: Tensor, contact: Tensor | None = None) -> Action:
        position_mm = position_mm.to(torch.float32, copy=True)
        observation = Observation(
            position_mm,
            self._speedometer.update(position_mm),
            torch.zeros_like(position_mm, dtype=torch.bool) if contact is None else contact,
            torch.full((len(position_mm),), self._ticks, device=position_mm.device),
        )
        if self.state is None:
            self.state = self.policy.initial_state(observation)
        action, self.state = self.policy.step(observation, self.state)
        self._ticks += 1
        return action

    def finished(self) -> bool:
        return self.state is not None and bool(self.state.done.all())

    def failed(self) -> bool:
        return self.state is not None and bool(self.state.failed.any())
