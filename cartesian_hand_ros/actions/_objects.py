"""What the actions know of the objects: where they are, what is held, and what holds things up."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from ..config import Z
from ..errors import HandError, UnknownNameError
from ..files import refusal
from ..goals._look import box_of, pose_of
from ..goals.holding import Holding
from ..pose import conjugate, from_euler, rotate
from ..scene.objects import Object
from ._arm import carrier, upwards
from ._jaws import FINGERS, Side
from ._stereotype import Stage

AUX_HEIGHT_M = 0.032  # above the end effector, with the z stage at 0
HEADROOM_M = 0.05
IN_THE_JAW_M = 0.02  # from the middle of the pads to a box, allowing for a camera's error
UPRIGHT = 0.99  # the least cosine of the tilt


class Body(NamedTuple):
    """An object's [N, 7] pose, and the [N, 3] corners of its world-aligned box."""

    pose: Tensor
    low: Tensor
    high: Tensor

    @property
    def size(self) -> Tensor:
        return self.high - self.low

    @property
    def overhead(self) -> Tensor:
        """[N, 3] a rise that would lift it clear of its like."""
        return upwards(self.size[:, 2] + HEADROOM_M)


def object_names(stage: Stage) -> list[str]:
    return [name for name in stage.world.things if name != stage.world.robot]


def check_names(stage: Stage, **parameters: str | None) -> None:
    """Refuse those of these parameters that name no object."""
    known = object_names(stage)
    if stage.cell and not stage.scene:
        raise HandError("this action needs objects' poses, but the cell has no perception")
    if problems := [
        (["extra_parameters", field], str(UnknownNameError("object", name, known)))
        for field, name in parameters.items()
        if name is not None and name not in known
    ]:
        raise refusal(problems)


def body(stage: Stage, name: str) -> Body:
    return Body(pose_of(stage.world, name), *box_of(stage.world, name))


def squeezing(stage: Stage, side: Side) -> Tensor:
    """[N] whether that jaw is stalled on something."""
    return Holding(gripper=side).check(stage.world).satisfied


def pinched(stage: Stage, names: Sequence[str], side: Side) -> Tensor:
    """[names, N] whether that gripper holds each. Without contacts, a stalled jaw tells."""
    signals = [stage.world.thing(name).signals for name in names]
    if all(f"{side}_grip" in each for each in signals):
        return torch.stack([each[f"{side}_grip"].now for each in signals]) > 0
    return squeezing(stage, side) & _in_the_jaw(stage, names, side)


def _in_the_jaw(stage: Stage, names: Sequence[str], side: Side) -> Tensor:
    """Whether each is the loose object nearest those pads or, if it is hidden, none is near."""
    ee, metres = carrier(stage).wrist, stage.state.reading.position_mm.double() / 1000
    pads = torch.zeros_like(ee[:, :3])
    pads[:, 0] = metres[:, list(FINGERS[side])].mean(dim=1)
    pads[:, 2] = (AUX_HEIGHT_M + metres[:, Z]) * (side == "aux")
    point = ee[:, :3] + rotate(ee[:, 3:], pads)
    near = torch.full_like(point[:, 0], IN_THE_JAW_M)
    gaps = {}
    for each, item in stage.scene.objects.items() if stage.scene else ():
        if not item.fixed:
            box = stage.world.thing(each).box
            gaps[each] = near if box is None else (point - point.clamp(*box.unbind(1))).norm(dim=1)
    least = torch.stack([near, *gaps.values()]).amin(dim=0)
    return torch.stack([gaps.get(name, near + 1) for name in names]) <= least


def surface(stage: Stage, name: str, point: Tensor) -> Tensor:
    """[N] the height at which an object bears what is set down over the [N, 3] point.

    That is the top of its box, unless its shapes show a hollow there, as in a tray.
    """
    pose, low, high = body(stage, name)
    item = stage.scene.objects.get(name) if stage.scene else None
    if not item or not item.shapes or item.parts:
        return high[:, 2]
    corners = torch.stack(list(_solid_boxes(item))).to(pose)
    lows, highs = (corners - (corners[:, 0].amin(0) + corners[:, 1].amax(0)) / 2).unbind(1)
    # The shapes are nominal, so the height that is observed gives this draw's scale.
    scale = ((high - low)[:, 2] / (2 * highs[:, 2].max())).clamp(min=1e-6)
    spot = (rotate(conjugate(pose[:, 3:]), point - pose[:, :3]) / scale[:, None])[:, None, :2]
    beneath = ((lows[:, :2] <= spot) & (spot <= highs[:, :2])).all(dim=2)
    top = torch.where(beneath, highs[:, 2], lows[:, 2].min()).amax(dim=1)
    upright = rotate(pose[:, 3:], pose.new_tensor([0, 0, 1]))[:, 2] > UPRIGHT
    return torch.where(upright, pose[:, 2] + top * scale, high[:, 2])


def _solid_boxes(item: Object) -> Iterator[Tensor]:
    """The [2, 3] corners of a box round each solid piece, in the object's frame."""
    for shape in (shape for shape in item.shapes if shape.solid):
        position, angles = torch.tensor(
            [[float(value) for value in part] for part in (shape.position, shape.rotation)]
        )
        axes = rotate(from_euler(angles), torch.eye(3))
        for solid in shape.solids():
            centre = position + torch.tensor(solid.centre).float() @ axes
            half = torch.tensor(solid.half) @ axes.abs()
            yield torch.stack([centre - half, centre + half])
