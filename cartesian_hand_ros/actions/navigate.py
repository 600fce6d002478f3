import math
from collections.abc import Iterator

import torch
from pydantic import field_validator
from torch import Tensor

from ..policy import Policy
from ..pose import ROUNDING, Pose, compose, from_euler, inverse
from ._arm import LEVER_M, ArmMotion, Travel, carrier, has_rotation
from ._stereotype import Stage


class Navigate(ArmMotion):
    """Drive the base over the floor in a line, with the arm held as it is."""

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
        arm, wrist, start = carrier(stage)
        x, y, _, qw, _, _, qz = self.pose.tensor().tolist()
        way = start.new_tensor([x, y, 2 * math.atan2(qz, qw)]) - start
        way[:, 2] = ((way[:, 2] + math.pi) % math.tau - math.pi) * has_rotation(self.pose)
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
        yield Travel("drive", path, seconds, swept + LEVER_M * turn, stage.hand.control_hz)


def _pose_of(base: Tensor) -> Tensor:
    """[N, 7], from x, y and yaw."""
    flat = base.new_tensor([1, 1, 0])
    return torch.cat([base * flat, from_euler(base * (1 - flat))], dim=1)
