from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, ClassVar, Self

import torch
from pydantic import Field, model_validator
from torch import Tensor

from ..files import Number
from ..goals import Verdict
from ..policy import Policy
from ..pose import Pose, Vector, compose, inverse, rotate
from ..primitives import Hold
from ._arm import ArmMotion, carrier, has_rotation, reachable, shifted, upwards
from ._grasps import FINGERTIP_M, GROUND_CLEARANCE_M
from ._inference import Aim, aims_of
from ._jaws import FINGERS, JAW, SETTLE_S, Joints, Rows, Side, moves
from ._objects import UPRIGHT, Body, body, check_names, object_names, pinched, surface
from ._standing import Require
from ._stereotype import Stage, bad_parameter

DROP_M = 0.001  # it is let go this far up, so that the arm never presses it down
LOADED_TOLERANCE_MM = 3.0  # a real finger that carries something stops short of its goal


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
    clearance: Annotated[Number, Field(ge=0.001)] = 0.008
    """How far each pad backs off, in metres."""
    approach_offset: Vector | None = None
    """From the release to where the approach starts. By default, well above the target."""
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
        held = pinched(stage, names, "base") | pinched(stage, names, "aux")
        which = held.int().argmax(dim=0)
        reason = f"NOT_HOLDING: no gripper holds {self.object_name or 'anything'}"
        yield Require(Verdict(held.any(dim=0), lambda _: reason))

        indices, among = which.unique(return_inverse=True)
        in_hand = [names[index] for index in indices]
        suits = [[aim.suits(name) for name in in_hand] for aim in aims]
        usable = held.new_tensor(suits)[:, among]
        yield Require(
            Verdict(usable.any(dim=0), lambda env: f"no goal says where {names[which[env]]} goes")
        )

        # There may be a goal for each of many objects, of which the envs hold a few.
        used, choice = usable.int().argmax(dim=0).unique(return_inverse=True)

        def destination() -> tuple[Tensor, Tensor, Body]:
            bodies = [body(stage, name) for name in in_hand]  # a camera may not see the others
            item = Body(*(_chosen(parts, among) for parts in zip(*bodies, strict=True)))
            poses, rims = zip(*(self._release(stage, aims[n], item) for n in used), strict=True)
            return _chosen(poses, choice), _chosen(rims, choice), item

        def grippers() -> dict[Side, Tensor]:
            return {side: _chosen(pinched(stage, names, side).unbind(), which) for side in JAW}

        release, rim, item = destination()
        approach = shifted(release, self.approach_offset or item.overhead + upwards(rim))
        retreat = shifted(release, self.retreat_offset)
        yield reachable(stage, release=release, approach=approach, retreat=retreat)
        yield from self.over(stage, approach)
        yield _reach_in(stage, *destination(), grippers())

        # It may have shifted on the way, or have fallen.
        holders = grippers()
        kept = holders["base"] | holders["aux"]
        yield Require(Verdict(kept, lambda env: f"SLIP: {names[which[env]]} fell on the way"))
        yield self.straight(stage, "approach", destination()[0])
        clear_mm = stage.state.reading.position_mm + self.clearance * 1000
        jaws: dict[Joints, tuple[Tensor, Tensor]] = {
            (JAW[side],): (clear_mm[:, [JAW[side]]], envs) for side, envs in holders.items()
        }
        yield Rows(stage, "COLLISION", moves(stage, "let go", jaws))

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

    def _release(self, stage: Stage, aim: Aim, item: Body) -> tuple[Tensor, Tensor]:
        """The wrist's [N, 7] pose, and [N] how far the object's bottom is then below any rim."""
        wrist = carrier(stage).wrist
        target = aim.pose(stage.world) if aim.pose else body(stage, str(aim.onto)).pose
        moved = wrist if aim.of_wrist else item.pose
        target = torch.cat([target[:, :3], (target if aim.turns else moved)[:, 3:]], dim=1)
        target = shifted(target, self.offset)
        release = compose(target, compose(inverse(moved), wrist))
        if not aim.onto:
            return release, torch.zeros_like(release[:, 2])
        centre = compose(release, compose(inverse(wrist), item.pose))[:, :3]
        bottom = centre[:, 2] - (item.pose[:, 2] - item.low[:, 2])
        short = surface(stage, aim.onto, centre) + DROP_M - bottom
        # A pose may be above what it is placed on, but never sunk into it.
        rise = short.clamp(min=0) if aim.pose else short + self.offset[2]
        rim = body(stage, aim.onto).high[:, 2] - (bottom + rise)
        return shifted(release, upwards(rise)), rim.clamp(min=0)


def _reach_in(
    stage: Stage, release: Tensor, rim: Tensor, item: Body, holders: Mapping[Side, Tensor]
) -> Rows:
    """Slide out fingers that point down, so that the rest of the hand stays above the rim."""
    tips = carrier(stage).wrist[:, 2] - FINGERTIP_M - item.low[:, 2]
    further = rim + GROUND_CLEARANCE_M - tips
    down = rotate(release[:, 3:], release.new_tensor([1, 0, 0]))[:, 2] < -UPRIGHT
    needed = down & (rim > 0) & (further > 0)
    mm = stage.state.reading.position_mm + further[:, None] * 1000
    goals = {pair: (mm[:, list(pair)], needed & holders[side]) for side, pair in FINGERS.items()}
    rows = moves(stage, "reach in", goals, LOADED_TOLERANCE_MM)
    return Rows(stage, "COLLISION", [*rows, Hold(label="reach in", seconds=SETTLE_S)])


def _chosen(options: Sequence[Tensor], which: Tensor) -> Tensor:
    """For each env, its row of the option that [N] `which` names."""
    return torch.stack(list(options))[which, torch.arange(len(which), device=which.device)]
