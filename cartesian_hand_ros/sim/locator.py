"""Where things are: their poses and bounding boxes."""

from collections.abc import Mapping, Sequence

import mujoco
import numpy as np
from torch import Tensor

from ..model import END_EFFECTOR
from ..on_demand import OnDemand
from ..scene import Scene
from .bodies import body_name
from .stepper import Array, Stepper
from .wrist import Wrist


class Locator:
    """An object's centre is that of the box round its solid shapes, as it stands at the start."""

    def __init__(self, stepper: Stepper, scene: Scene, wrist: Wrist | None) -> None:
        self._stepper, self._wrist = stepper, wrist
        model, array, n = stepper.model, stepper.array, stepper.n_envs
        bodies = [model.body(body_name(name)).id for name in scene.objects]
        self._bodies = array(np.array(bodies, int))
        self._rows = {name: row for row, name in enumerate([scene.robot, *scene.objects])}
        solid = (model.geom_contype | model.geom_conaffinity) & 1
        roots = model.body_rootid[model.geom_bodyid]
        self._geoms = [
            array(np.flatnonzero(solid & (roots == root)))
            for root in (model.body("base").rootid[0], *bodies)
        ]
        kinds = model.geom_type[:, None]
        self._is_sphere = array(kinds == mujoco.mjtGeom.mjGEOM_SPHERE.value)
        self._is_cylinder = array(kinds == mujoco.mjtGeom.mjGEOM_CYLINDER.value)
        self._bounds = stepper.parameter("geom_aabb")
        self._geom_xpos = stepper.data("geom_xpos")
        self._geom_xmat = stepper.data("geom_xmat").reshape(n, -1, 3, 3)
        self._xpos, self._xquat = stepper.data("xpos"), stepper.data("xquat")
        self._xmat = stepper.data("xmat").reshape(n, -1, 3, 3)
        self._still = array(np.tile([0.0, 0, 0, 1, 0, 0, 0], (n, 1)))
        self._end_effector = array(np.tile([*END_EFFECTOR, 1, 0, 0, 0], (n, 1)))
        stepper.locate()
        self._centres = self._local_centres(array(roots.astype(int)))

    def _corners(self, positions: Array, rotations: Array) -> tuple[Array, Array]:
        """The low and high corners of every geom, given its frame."""
        xp = self._stepper.xp
        centres = positions + (rotations * self._bounds[:, :, None, :3]).sum(-1)
        x, y, z = (abs(rotations[..., k] * self._bounds[:, :, None, 3 + k]) for k in range(3))
        across = xp.where(self._is_cylinder, xp.hypot(x, y), x + y)
        half = xp.where(self._is_sphere, self._bounds[:, :, 3:], across + z)
        return centres - half, centres + half

    def _box(self, row: int, low: Array, high: Array) -> Array:
        xp, geoms = self._stepper.xp, self._geoms[row]
        return xp.stack([xp.amin(low[:, geoms], 1), xp.amax(high[:, geoms], 1)], 1)

    def _local_centres(self, roots: Array) -> Array:
        """[N, objects, 3], each in its own frame. `roots` has the body that each geom is of."""
        axes = self._xmat[:, roots]
        positions = (axes * (self._geom_xpos - self._xpos[:, roots])[..., None]).sum(-2)
        rotations = (axes[..., None] * self._geom_xmat[..., None, :]).sum(-3)
        corners = self._corners(positions, rotations)
        centres = [self._box(row, *corners).mean(1) for row in self._rows.values()]
        return self._stepper.xp.stack(centres, 1)[:, 1:]

    def _robot_pose(self) -> Array:
        if not self._wrist:
            return self._still
        xp, (x, y, yaw) = self._stepper.xp, self._wrist.base.T
        zero = xp.zeros_like(x)
        return xp.stack([x, y, zero, xp.cos(yaw / 2), zero, zero, xp.sin(yaw / 2)], 1)

    def end_effector(self) -> Tensor:
        return self._stepper.to_tensor(
            (self._wrist.pose if self._wrist else self._end_effector) + 0
        )

    def poses_and_boxes(self, unknown: Sequence[int] = ()) -> Mapping[str, tuple[Tensor, Tensor]]:
        """As they are now, whenever they are looked at. They are NaN in the `unknown` envs."""
        xp, to_tensor, bodies = self._stepper.xp, self._stepper.to_tensor, self._bodies
        self._stepper.locate()
        low, high = self._corners(self._geom_xpos, self._geom_xmat)
        offsets = (self._xmat[:, bodies] * self._centres[:, :, None]).sum(-1)
        objects = xp.concatenate([self._xpos[:, bodies] + offsets, self._xquat[:, bodies]], 2)
        poses = xp.concatenate([self._robot_pose()[:, None], objects], 1)
        if unknown:
            poses[unknown] = low[unknown] = high[unknown] = np.nan

        def place(name: str) -> tuple[Tensor, Tensor]:
            row = self._rows[name]
            return to_tensor(poses[:, row] + 0), to_tensor(self._box(row, low, high))

        return OnDemand(self._rows, place)
