"""One jaw goes to a position, or as far as an object lets it."""

from typing import NamedTuple

import torch
from torch import Tensor

from ..config import JOINTS, HandConfig
from ..errors import HandError
from ..guard import GRIP_BITE_MM, SUSTAINABLE_EFFORT
from ..policy import Action, Observation, Report
from ..primitives.watch import Watch, WatchState
from ._orders import only

ROUNDING_MM = 0.001


class GripperState(NamedTuple):
    """[N] each, but for the `watch`."""

    done: Tensor
    failed: Tensor
    stalled: Tensor
    watch: WatchState


class Gripper:
    """Stopping on an object is no failure: the row is then `stalled`, and the jaw grips it."""

    def __init__(
        self,
        hand: HandConfig,
        jaw: int,
        goal_mm: float,
        speed_mm_s: float,
        effort: float,
        tolerance_mm: float,
    ) -> None:
        travel = hand.per_joint("travel_mm")[jaw]
        if not -ROUNDING_MM <= goal_mm <= travel + ROUNDING_MM:
            raise HandError(
                f"the position of {JOINTS[jaw]} is half its gap, from 0 to {travel / 1000:g} m; "
                f"got {goal_mm / 1000:g}"
            )
        if not 0 < effort <= SUSTAINABLE_EFFORT:
            raise HandError(
                f"effort is a share of the servo's torque, up to {SUSTAINABLE_EFFORT}, "
                f"and not newtons; got {effort:g}"
            )
        if not speed_mm_s > 0:
            raise HandError(f"velocity must be above 0, got {speed_mm_s / 1000:g}")
        self.joints = [jaw]
        self._goal, self._speed, self._tolerance, self._effort = torch.tensor(
            [goal_mm, min(speed_mm_s, hand.top_speed_mm_s), tolerance_mm, effort]
        )
        # With less, the jaw would stand still in free air, and that would pass for an object.
        self._moving_effort = hand.effort_floor().clamp(min=effort)
        self._watch = Watch(hand, 1.0, "cpu")

    def initial_state(self, observation: Observation) -> GripperState:
        no = torch.zeros_like(observation.elapsed_ticks, dtype=torch.bool)
        return GripperState(no, no, no, self._watch.initial_state(observation.position_mm))

    def step(self, observation: Observation, state: GripperState) -> tuple[Action, GripperState]:
        position, elapsed = observation.position_mm, observation.elapsed_ticks[:, None]
        watch, seen = self._watch.update(
            state.watch,
            begins=state.watch.age == 0,
            ticks=elapsed + 1 - state.watch.age,
            position_mm=position,
            goal_mm=self._goal,
            speed_mm_s=self._speed,
            tolerance_mm=self._tolerance,
            seconds=torch.tensor(torch.inf),
            from_rest=torch.tensor(1.0),
        )
        stalled = seen.stalled & ~seen.arrived
        gripping = torch.minimum(position, self._goal.maximum(position - GRIP_BITE_MM))
        orders = Action(
            torch.where(stalled, gripping, self._goal),
            self._speed,
            torch.where(stalled, self._effort, self._moving_effort),
        )
        [jaw] = self.joints
        done = (stalled | seen.arrived)[:, jaw]
        after = GripperState(done, state.failed, stalled[:, jaw], watch)
        return only(self.joints, orders, observation.orders), after

    def report(self, state: GripperState, env: int = 0) -> Report:
        return Report("stalled" if state.stalled[env] else "moving", float(state.done[env]))
