from collections.abc import Iterator, Sequence
from typing import ClassVar, Self

import torch
from pydantic import model_validator
from torch import Tensor

from ..files import Positive
from ..goals import Verdict
from ..policy import Policy
from ..pose import Pose, Vector, compose, inverse
from ._arm import ArmMotion, carrier, has_rotation, reachable, shifted, upwards
from ._inference import Aim, aims_of
from ._jaws import JAW, Rows, opening
from ._objects import Body, body, check_names, object_names, pinched, surface
from ._standing import Require
from ._stereotype import Stage, bad_parameter

DROP_M = 0.001  # it is let go this far up, so that the arm never presses it down


class Place(ArmMotion):
    """Set down what is held, let go, and retreat once the goal is judged.

    With neither `target_name` nor `pose`, it aims as its own goal says, else as the final goals
    say, else at the scene's `place_target`. Offsets follow the world's axes.
    """

    observes: ClassVar[bool] = True

    target_name: str | None = None
    """The object to set it on, or in."""
    pose: Pose | None = None
    """Where its centre goes. With no rotation, it is not turned."""
    object_name: str | None = None
    """What to set down, where each gripper holds something. By default, whatever is held."""
    offset: Vector = (0.0, 0.0, 0.0)
    """From the target."""
    clearance: Positive = 0.008
    """How far each pad backs off, in metres."""
    approach_offset: Vector | None = None
    """From the release to where the approach starts. By default, up by its height and 0.05 m."""
    retreat_offset: Vector = (0.0, 0.0, 0.1)
    """From the release to where the action ends."""

    @model_validator(mode="after")
    def _has_one_target(self) -> Self:
        if self.target_name and self.pose:
            raise ValueError("give target_name or pose, not both")
        return self

    def phases(self, stage: Stage) -> Iterator[Policy]:
        carrier(stage)
        check_names(stage, target_name=self.target_name, object_name=self.object_name)
        aims = self._aims(stage)
        names = [self.object_name] if self.object_name else object_names(stage)
        if not names:
            raise bad_parameter("object_name", "the scene has no object to place")
        held = _held(stage, names)
        which = held.int().argmax(dim=0)
        reason = f"NOT_HOLDING: no gripper holds {self.object_name or 'anything'}"
        yield Require(Verdict(held.any(dim=0), lambda _: reason))

        suits = [
            [aim.subject in (None, name) and aim.onto != name for name in names] for aim in aims
        ]
        usable = held.new_tensor(suits)[:, which]
        yield Require(
            Verdict(usable.any(dim=0), lambda env: f"no goal says where {names[which[env]]} goes")
        )

        def poses() -> tuple[Tensor, Tensor, Tensor]:
            item = _chosen_body(stage, names, which)
            each = [self._release_pose(stage, aim, item) for aim in aims]
            release = _chosen(each, usable.int().argmax(dim=0))
            approach = shifted(release, self.approach_offset or item.overhead)
            return release, approach, shifted(release, self.retreat_offset)

        release, approach, retreat = poses()
        yield reachable(stage, release=release, approach=approach, retreat=retreat)
        yield from self.over(stage, approach)

        # It may have shifted on the way, or have fallen.
        kept = _chosen(list(_held(stage, names)), which)
        yield Require(Verdict(kept, lambda env: f"SLIP: {names[which[env]]} fell on the way"))
        yield self.straight(stage, "approach", poses()[0])
        position_mm = stage.state.reading.position_mm
        jaws = {
            side: (
                position_mm[:, jaw] + self.clearance * 1000,
                _chosen([pinched(stage, name, side) for name in names], which),
            )
            for side, jaw in JAW.items()
        }
        yield Rows(stage, "COLLISION", opening(stage, jaws))

    def after_goal(self, stage: Stage) -> Iterator[Policy]:
        retreat = shifted(carrier(stage).wrist, self.retreat_offset)
        yield reachable(stage, retreat=retreat)
        yield self.straight(stage, "retreat", retreat)

    def _aims(self, stage: Stage) -> list[Aim]:
        """Best first. Each env takes the first that is meant for what it holds."""
        if self.target_name:
            return [Aim(self.target_name)]
        if self.pose:
            wrist = carrier(stage).wrist
            pose = self.pose.tensor(wrist).expand_as(wrist)
            return [Aim(pose=lambda _: pose, turns=has_rotation(self.pose))]
        robot = stage.world.robot
        # A final goal for the wrist says where the flow ends, and not where an object goes.
        final = [aim for aim in aims_of(stage.final_goals, robot) if not aim.of_wrist]
        aims = [*aims_of([stage.goal], robot), *final]
        if stage.scene and stage.scene.place_target:
            aims.append(Aim(stage.scene.place_target))
        if not aims:
            raise bad_parameter(
                "target_name", "required, as no pose, goal or place_target of the scene says where"
            )
        return aims

    def _release_pose(self, stage: Stage, aim: Aim, item: Body) -> Tensor:
        """[N, 7] of the wrist."""
        wrist = carrier(stage).wrist
        target = aim.pose(stage.world) if aim.pose else body(stage, str(aim.onto)).pose
        moved = wrist if aim.of_wrist else item.pose
        target = torch.cat([target[:, :3], (target if aim.turns else moved)[:, 3:]], dim=1)
        target = shifted(target, self.offset)
        release = compose(target, compose(inverse(moved), wrist))
        if not aim.onto:
            return release
        centre = compose(release, compose(inverse(wrist), item.pose))[:, :3]
        bottom = centre[:, 2] - (item.pose[:, 2] - item.low[:, 2])
        short = surface(stage, aim.onto, centre) + DROP_M - bottom
        # A pose may be above what it is placed on, but never sunk into it.
        return shifted(release, upwards(short.clamp(min=0) if aim.pose else short + self.offset[2]))


def _held(stage: Stage, names: Sequence[str]) -> Tensor:
    """[objects, N]."""
    return torch.stack(
        [pinched(stage, name, "base") | pinched(stage, name, "aux") for name in names]
    )


def _chosen(options: Sequence[Tensor], which: Tensor) -> Tensor:
    """For each env, its row of the option that [N] `which` names."""
    return torch.stack(list(options))[which, torch.arange(len(which), device=which.device)]


def _chosen_body(stage: Stage, names: Sequence[str], which: Tensor) -> Body:
    bodies = [body(stage, name) for name in names]
    return Body(*(_chosen(parts, which) for parts in zip(*bodies, strict=True)))
