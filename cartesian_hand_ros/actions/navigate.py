import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import torch
from pydantic import field_validator
from torch import Tensor

from ..errors import HandError
from ..policy import Action, Observation, Policy, Report, Trip
from ..pose import ROUNDING, Pose, compose, from_euler, inverse
from ..scene import Arm
from ._arm import LEVER_M, ArmMotion, Travel, carrier, has_rotation
from ._standing import sustained
from ._stereotype import Stage, bad_parameter


class Navigate(ArmMotion):
    """Drive the base with the arm held as it is: in a line, or a real one as Nav2 sees fit."""

    pose: Pose
    """Where the base goes. With no rotation, it keeps its heading."""

    @field_validator("pose")
    @classmethod
    def _on_the_floor(cls, pose: Pose) -> Pose:
        _, _, z, _, roll, pitch, _ = pose.tensor().tolist()
        if z or math.hypot(roll, pitch) > ROUNDING:
            raise ValueError("the base stays on the floor: z must be 0, and any turn about z")
        return pose

    def phases(self, stage: Stage) -> Iterator[Policy]:
        yield self._by_nav2(stage) if stage.cell else self.in_a_line(stage)

    def _way_from(self, start: Tensor) -> Tensor:
        """[N, 3] the change in x, y and yaw."""
        x, y, _, qw, _, _, qz = self.pose.tensor().tolist()
        way = start.new_tensor([x, y, 2 * math.atan2(qz, qw)]) - start
        way[:, 2] = ((way[:, 2] + math.pi) % math.tau - math.pi) * has_rotation(self.pose)
        return way

    def _by_nav2(self, stage: Stage) -> Policy:
        start = stage.state.reading.base
        if not (stage.cell and stage.cell.navigation) or start is None:
            raise HandError("this action needs a mobile base, but the cell has no navigation")
        if self.speed:
            raise bad_parameter("speed", "Nav2 keeps to its own speed limits, so remove this")
        return _Errand(start, start + self._way_from(start), stage.hand.control_hz)

    def in_a_line(self, stage: Stage) -> Travel:
        arm, wrist, start = carrier(stage)
        assert isinstance(arm, Arm)
        way = self._way_from(start)
        riding = compose(inverse(_pose_of(start)), wrist)

        def path(share: Tensor) -> tuple[Tensor, Tensor]:
            base = start + share * way
            return compose(_pose_of(base), riding), base

        drive, turn = way[:, :2].norm(dim=1), way[:, 2].abs()
        swept = drive + turn * riding[:, :2].norm(dim=1)
        times = [
            drive / float(arm.base_speed),
            turn / min(float(arm.base_turn_speed), float(arm.turn_speed)),
            swept / self.wrist_speed(arm),
        ]
        seconds = torch.stack(times).amax(dim=0)
        return Travel("drive", path, seconds, swept + LEVER_M * turn, stage.hand.control_hz)


class _ErrandState(NamedTuple):
    done: Tensor
    failed: Tensor
    base: Tensor
    trip: Trip | None


@dataclass(frozen=True)
class _Errand:
    """Names the [1, 3] end once, to a base that finds its own way, and waits for its word."""

    start: Tensor
    end: Tensor
    control_hz: float

    def initial_state(self, observation: Observation) -> _ErrandState:
        no = torch.zeros_like(observation.contact[:, 0])
        return _ErrandState(no, no, self.start, None)

    def step(self, observation: Observation, state: _ErrandState) -> tuple[Action, _ErrandState]:
        orders = sustained(observation, self.control_hz)
        if state.trip is None:
            return replace(orders, base=self.end), state._replace(trip=Trip())
        trip, base = observation.trip or state.trip, observation.base
        assert base is not None
        done, failed = (torch.full_like(state.done, bool(it)) for it in (trip.ended, trip.failure))
        return orders, _ErrandState(done, failed, base, trip)

    def report(self, state: _ErrandState, env: int) -> Report:
        left, whole = ((self.end - at)[env, :2].norm() for at in (state.base, self.start))
        share = float((1 - left / whole).nan_to_num().clamp(0, 1))
        failure = state.trip.failure if state.trip else ""
        return Report("drive", share, reason=failure and f"NAV_FAIL: {failure}")


def _pose_of(base: Tensor) -> Tensor:
    """[N, 7], from x, y and yaw."""
    flat = base.new_tensor([1, 1, 0])
    return torch.cat([base * flat, from_euler(base * (1 - flat))], dim=1)
