"""Joints follow a spline through timed waypoints, within tolerances."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..config import JOINTS, N_DOF, HandConfig
from ..errors import HandError
from ..policy import Action, Observation, Report
from ..primitives.watch import Watch, WatchState
from ._orders import only

MOST_WAYPOINTS = 10_000
NOISE_MM = 0.05  # a planner starts from measured positions, which may lie just outside the limits
AT_REST_MM_S = 0.001
BEHIND_MM = 5.0  # a joint this far from its path must be moving, or it is blocked
FAR_MM = 1000.0

Code = Literal[
    "INVALID_GOAL",
    "INVALID_JOINTS",
    "OLD_HEADER_TIMESTAMP",
    "PATH_TOLERANCE_VIOLATED",
    "GOAL_TOLERANCE_VIOLATED",
]


class TrajectoryError(HandError):
    """Its text starts with the name of the standard error code, as a failure's reason does."""

    def __init__(self, why: str, code: Code = "INVALID_GOAL") -> None:
        super().__init__(f"{code}: {why}")


class Waypoint(NamedTuple):
    """A value for each of the trajectory's joints. The last two may be empty."""

    seconds: float
    position_mm: Sequence[float]
    velocity_mm_s: Sequence[float] = ()
    acceleration_mm_s2: Sequence[float] = ()


@dataclass(frozen=True)
class Tolerances:
    """`path` and `goal` are [2, J]: mm, then mm/s. The goal must be met `late_s` after the end."""

    path: Tensor
    goal: Tensor
    late_s: float = math.inf


class TrajectoryState(NamedTuple):
    """`done` and `failed` are [N], `error` is [N, 2, J], and the others are [N, J]."""

    done: Tensor
    failed: Tensor
    seconds: float
    error: Tensor
    violated: Tensor
    blocked: Tensor
    heading: Tensor
    watch: WatchState


class Trajectory:
    """Linear between positions, cubic with velocities, and quintic with accelerations too.

    It starts from the [J] `start_mm`, and its waypoints' times count from `delay_s`.
    """

    def __init__(
        self,
        hand: HandConfig,
        joints: Sequence[int],
        waypoints: Sequence[Waypoint],
        start_mm: Tensor,
        tolerances: Tolerances,
        effort: float,
        delay_s: float = 0.0,
    ) -> None:
        self.joints = list(joints)
        knots = _knots(hand, self.joints, waypoints, start_mm.numpy())
        times = [delay_s + waypoint.seconds for waypoint in waypoints]
        if times[-1] < 0:
            why = f"the trajectory ended {-times[-1]:g} s ago"
            raise TrajectoryError(why, "OLD_HEADER_TIMESTAMP")
        passed = min(bisect_right(times, 0), len(times) - 1)
        here = np.zeros_like(knots[:1])
        here[0, 0] = start_mm
        self._times = [0.0, *times[passed:]]
        self._knots = np.concatenate([here, knots[passed:]])
        self._hand, self._tolerances = hand, tolerances
        self._named = torch.tensor([dof in joints for dof in range(N_DOF)])
        self._effort = hand.effort_floor().clamp(min=effort)
        self._speed, self._braking = torch.tensor(hand.top_speed_mm_s), hand.acceleration_mm_s2()
        self._watch = Watch(hand, 1.0, "cpu")

    def sample(self, seconds: float) -> Tensor:
        """[2, J] the position and velocity that are wanted at this time."""
        index = bisect_right(self._times, seconds)
        if index in (0, len(self._times)):
            position = self._knots[-1 if index else 0, 0]
            return torch.from_numpy(np.stack([position, 0 * position])).float()
        span = self._times[index] - self._times[index - 1]
        points = _bezier(self._knots[index - 1], self._knots[index], span)
        share, degree = (seconds - self._times[index - 1]) / span, len(points) - 1
        while len(points) > 2:
            points = points[:-1] + share * np.diff(points, axis=0)
        slope = points[1] - points[0]
        wanted = torch.from_numpy(np.stack([points[0] + share * slope, slope * degree / span]))
        wanted[0] = self._hand.clamp(wanted[0])  # a spline may swing past its waypoints
        return wanted.float()

    def initial_state(self, observation: Observation) -> TrajectoryState:
        position = observation.position_mm
        zero, watch = torch.zeros_like(position), self._watch.initial_state(position)
        no = zero.bool()
        return TrajectoryState(
            no[:, 0], no[:, 0], 0.0, torch.stack([zero, zero], 1), no, no, zero, watch
        )

    def step(
        self, observation: Observation, state: TrajectoryState
    ) -> tuple[Action, TrajectoryState]:
        position, hz = observation.position_mm, self._hand.control_hz
        seconds = int(observation.elapsed_ticks[0]) / hz
        ended = seconds >= self._times[-1]
        error = self.sample(seconds) - torch.stack([position, observation.velocity_mm_s], 1)
        allowed = self._tolerances.goal if ended else self._tolerances.path
        outside = (error.abs() > allowed).any(dim=1) & self._named
        behind = (error[:, 0].abs() > (allowed[0] if ended else BEHIND_MM)) & self._named
        # The path moves on, so progress counts towards a far point on the side where it lies.
        heading = error[:, 0].sign() * behind
        watch, seen = self._watch.update(
            state.watch,
            begins=~behind | (heading != state.heading),
            ticks=torch.tensor((seconds - state.seconds) * hz),
            position_mm=position,
            goal_mm=heading * FAR_MM,
            speed_mm_s=self._speed,
            tolerance_mm=torch.tensor(0.0),
            seconds=torch.tensor(torch.inf),
            from_rest=torch.tensor(1.0),
        )
        due = not ended or seconds > self._times[-1] + self._tolerances.late_s
        violated = (outside & due) | seen.stalled
        failed = violated.any(dim=1)
        done = failed | (~outside.any(dim=1) & ended)
        orders = Action(self._aim(seconds + 1 / hz), self._speed, self._effort)
        after = TrajectoryState(
            done, failed, seconds, error, violated, seen.stalled, heading, watch
        )
        return only(self.joints, orders, observation.orders), after

    def report(self, state: TrajectoryState, env: int = 0) -> Report:
        if not state.failed[env]:
            return Report()
        dof = int(state.violated[env].int().argmax())
        metres, speed = (state.error[env, :, dof].abs() / 1000).tolist()
        part = "goal" if state.seconds >= self._times[-1] else "path"
        return Report(
            reason=f"{part.upper()}_TOLERANCE_VIOLATED: {JOINTS[dof]} is "
            f"{'blocked, ' * bool(state.blocked[env, dof])}{metres:.4f} m and {speed:.4f} m/s "
            f"off its {part} at {state.seconds:.2f} s"
        )

    def _aim(self, seconds: float) -> Tensor:
        """A servo brakes for its goal, and would lag by that distance unless it aimed ahead."""
        position, velocity = self.sample(seconds)
        ahead = velocity.abs() / (2 * self._braking)
        limit = self.sample(seconds + 2 * float(ahead.clamp(max=0.5).max()))[0]
        aim = position + velocity * ahead
        return aim.clamp(position.minimum(limit), position.maximum(limit))


def _bezier(first: np.ndarray, last: np.ndarray, span: float) -> np.ndarray:
    """The control points of the curve that has these [order, J] derivatives at its ends."""
    degree = 2 * len(first) - 1

    def inwards(knot: np.ndarray, seconds: float) -> list[np.ndarray]:
        steps = [value * seconds**k / math.perm(degree, k) for k, value in enumerate(knot)]
        return [
            np.sum([math.comb(n, k) * steps[k] for k in range(n + 1)], axis=0)
            for n in range(len(knot))
        ]

    return np.stack(inwards(first, span) + inwards(last, -span)[::-1])


def _knots(
    hand: HandConfig, joints: list[int], waypoints: Sequence[Waypoint], start_mm: np.ndarray
) -> np.ndarray:
    """[waypoints, order, J], where the order is as many derivatives as every waypoint has."""
    if not 0 < len(waypoints) <= MOST_WAYPOINTS:
        raise TrajectoryError(f"a trajectory has 1 to {MOST_WAYPOINTS} points")
    if waypoints[0].seconds < 0:
        raise TrajectoryError("point 0 has a negative time")
    for index, (earlier, later) in enumerate(pairwise(waypoints), 1):
        if not later.seconds > earlier.seconds:
            raise TrajectoryError(f"point {index} is not later than the point before it")
    knots, order = np.zeros((len(waypoints), 3, N_DOF)), 3
    knots[:, 0] = start_mm
    for k, name in enumerate(("positions", "velocities", "accelerations")):
        columns = [waypoint[1:][k] for waypoint in waypoints]
        for index, values in enumerate(columns):
            if k and not values:
                order, columns[index] = min(order, k), [0.0] * len(joints)
            elif len(values) != len(joints) or not all(map(math.isfinite, values)):
                raise TrajectoryError(f"point {index} needs {len(joints)} finite {name}")
        knots[:, k, joints] = columns
    travel = hand.upper().numpy()
    low, high = np.minimum(0, start_mm) - NOISE_MM, np.maximum(travel, start_mm) + NOISE_MM
    for index, dof in np.argwhere((knots[:, 0] < low) | (knots[:, 0] > high)):
        raise TrajectoryError(
            f"point {index} puts {JOINTS[dof]} at {knots[index, 0, dof] / 1000:g} m, "
            f"outside 0 to {travel[dof] / 1000:g} m"
        )
    if abs(knots[-1, 1]).max() > AT_REST_MM_S:
        raise TrajectoryError("the last point's velocities must be 0")
    return knots[:, :order]
