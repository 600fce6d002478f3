from collections.abc import Iterator
from typing import Annotated, ClassVar

import torch
from pydantic import Field
from torch import Tensor

from ..config import Z
from ..files import NonNegative, Number, Positive
from ..goals import Verdict
from ..goals.grasped import Grasped
from ..policy import Policy
from ..pose import Vector
from ._arm import ArmMotion, carrier, reachable, shifted
from ._grasps import Direction, grip, heading, narrow_way
from ._inference import subject_of
from ._jaws import FINGERS, JAW, MM_PER_WIDTH, Gripping, Joints, Rows, Side, moves
from ._objects import AUX_HEIGHT_M, Body, body, check_names, object_names, pinched, squeezing
from ._standing import Require
from ._stereotype import Stage, bad_parameter


class Pick(Gripping, ArmMotion):
    """Open, approach an object, take hold of it, and lift it. Offsets follow the world's axes."""

    observes: ClassVar[bool] = True

    object_name: str | None = None
    """By default, the object of this action's goal, or else that of the final goals."""
    gripper: Side = "base"
    """Which gripper takes it."""
    direction: Direction = "top"
    """With the fingers pointing down, or level and the aux gripper uppermost."""
    yaw: Annotated[Number, Field(ge=-6.3, le=6.3)] | None = None
    """The hand's heading in radians. By default, one that closes across the narrow side."""
    finger_extension: NonNegative = 0.0
    """How far that gripper's fingers stick out, in metres, to reach into tight places."""
    clearance: Positive = 0.01
    """Between each open pad and the object, in metres."""
    grasp_offset: Vector = (0.0, 0.0, 0.0)
    """From the point that would otherwise be gripped."""
    approach_offset: Vector | None = None
    """From the grasp to where the approach starts. By default, up by its height and 0.05 m."""
    retreat_offset: Vector | None = None
    """From the grasp to where the action ends, with the same default."""

    def phases(self, stage: Stage) -> Iterator[Policy]:
        carrier(stage)
        name = self._object(stage)
        self._check_extension(stage)
        yield self._is_free(stage, name)

        item = body(stage, name)
        yaw, narrowest = self._heading(stage, item)
        grasp, approach, retreat, width = self._poses(stage, item, yaw)
        yield self._fits(stage, name, narrowest)
        yield reachable(stage, grasp=grasp, approach=approach, retreat=retreat)
        yield self._open(stage, width)

        # Opening may have let go of it, as on a retry, so look again.
        item = body(stage, name)
        yaw = self._heading(stage, item)[0]
        grasp, approach, retreat, _ = self._poses(stage, item, yaw)
        yield reachable(stage, grasp=grasp, approach=approach, retreat=retreat)
        yield from self.over(stage, approach)

        # It may have been moved meanwhile, but by now the hand may hide it from a camera.
        if stage.cell and stage.world.thing(name).box is not None:
            grasp, approach, retreat, _ = self._poses(stage, body(stage, name), yaw)
            yield reachable(stage, grasp=grasp, approach=approach, retreat=retreat)
            yield self.straight(stage, "transit", approach)
        yield self.straight(stage, "approach", grasp)
        yield self.close(stage, self.gripper)
        yield self.straight(stage, "retreat", retreat)

        # A goal that asks the same speaks first, since retry rules tell the two apart.
        goal = stage.goal
        if not (isinstance(goal, Grasped) and goal.require_contact and goal.object_name == name):
            yield self._is_held(stage)

    def after_goal(self, stage: Stage) -> Iterator[Policy]:
        """Without contacts, `grasped` also passes for an object that was left just below."""
        if isinstance(stage.goal, Grasped):
            yield self._is_held(stage)

    def _is_held(self, stage: Stage) -> Require:
        name = self._object(stage)
        [held] = pinched(stage, [name], self.gripper)
        reason = f"SLIP: {name} is not in the {self.gripper} gripper after the lift"
        return Require(Verdict(held, lambda _: reason))

    def _object(self, stage: Stage) -> str:
        check_names(stage, object_name=self.object_name)
        assert stage.scene
        objects = stage.scene.objects
        if self.object_name:
            if objects[self.object_name].fixed:
                raise bad_parameter("object_name", f"{self.object_name} is fixed in the scene")
            return self.object_name
        for goals in ([stage.goal], stage.final_goals):
            named = {name for goal in goals if (name := subject_of(goal))}
            names = sorted(name for name in named if name in objects and not objects[name].fixed)
            if len(names) > 1:
                raise bad_parameter(
                    "object_name", f"required, as the goals name {', '.join(names)}"
                )
            if names:
                return names[0]
        raise bad_parameter(
            "object_name", "required, as no goal names an object that can be picked"
        )

    def _check_extension(self, stage: Stage) -> None:
        most = float(stage.hand.upper()[list(FINGERS[self.gripper])].min()) / 1000
        if self.finger_extension > most:
            raise bad_parameter("finger_extension", f"the fingers travel {most:g} m at most")

    def _is_free(self, stage: Stage, name: str) -> Require:
        """Opening would drop whatever else the gripper holds."""
        names = object_names(stage)
        held = pinched(stage, names, self.gripper)
        free = ~held.any(dim=0) | held[names.index(name)]

        def message(env: int) -> str:
            other = names[int(held[:, env].nonzero()[0])]
            return f"GRASP_FAIL: the {self.gripper} gripper already holds {other}"

        return Require(Verdict(free, message))

    def _fits(self, stage: Stage, name: str, width: Tensor) -> Require:
        widest = stage.hand.per_joint("travel_mm")[JAW[self.gripper]] / MM_PER_WIDTH

        def message(env: int) -> str:
            return f"GRASP_FAIL: {name} is {width[env]:.3f} m wide, but the jaw opens {widest:g} m"

        # An offset may aim at a narrower part, such as a handle.
        return Require(Verdict((width < widest) | any(self.grasp_offset), message))

    def _heading(self, stage: Stage, item: Body) -> tuple[Tensor, Tensor]:
        _, wrist, base = carrier(stage)
        x, y = (item.pose[:, :2] - base[:, :2]).unbind(1)
        yaw, width = narrow_way(item, heading(wrist) if self.direction == "top" else y.atan2(x))
        return yaw if self.yaw is None else torch.full_like(yaw, self.yaw), width

    def _poses(
        self, stage: Stage, item: Body, yaw: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The wrist's grasp, approach and retreat, and the most that the object can measure."""
        pads = torch.zeros_like(item.low)
        pads[:, 0] = self.finger_extension
        if self.gripper == "aux":
            pads[:, 2] = AUX_HEIGHT_M + stage.state.reading.position_mm[:, Z] / 1000
        grasp, width = grip(item, self.direction, yaw, pads)
        grasp = shifted(grasp, self.grasp_offset)
        approach = shifted(grasp, self.approach_offset or item.overhead)
        return grasp, approach, shifted(grasp, self.retreat_offset or item.overhead), width

    def _open(self, stage: Stage, width: Tensor) -> Rows:
        """The other gripper passes the object too, so it makes way, unless it is in use."""
        mm = (width[:, None] + 2 * self.clearance) * MM_PER_WIDTH
        other: Side = "aux" if self.gripper == "base" else "base"
        idle = ~squeezing(stage, other)
        every, zero = torch.ones_like(idle), torch.zeros_like(mm)
        narrow = stage.state.reading.position_mm[:, JAW[other]] < mm[:, 0]
        jaws: dict[Joints, tuple[Tensor, Tensor]] = {
            (JAW[self.gripper],): (mm, every),
            (JAW[other],): (mm, idle & narrow),
        }
        extended = zero + self.finger_extension * 1000
        fingers = {FINGERS[self.gripper]: (extended, every), FINGERS[other]: (zero, idle)}
        return Rows(stage, "COLLISION", moves(stage, "open", jaws) + moves(stage, "reach", fingers))
