"""Where things are: their poses and bounding boxes."""

import mujoco
import numpy as np
from torch import Tensor

from ..model import END_EFFECTOR
from ..scene import Scene
from .bodies import body_name
from .stepper import Array, Stepper
from .wrist import Wrist


class Locator:
    """An object's centre is that of the box round its solid shapes, as it stands at the start."""

    def __init__(self, stepper: Stepper, scene: Scene, wrist: Wrist | None) -> None:
        self._stepper, self._scene, self._wrist = stepper, scene, wrist
        model, array, n = stepper.model, stepper.array, stepper.n_envs
        self._bodies = {name: model.body(body_name(name)).id for name in scene.objects}
        roots = self._bodies | {scene.robot: model.body("base").rootid[0]}
        solid = (model.geom_contype | model.geom_conaffinity) & 1
        owners = np.where(solid, model.body_rootid[model.geom_bodyid], -1)
        self._geoms = {name: array(np.flatnonzero(owners == root)) for name, root in roots.items()}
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
        self._centres = {name: self._local_centre(name) for name in self._bodies}

    def _corners(self, positions: Array, rotations: Array) -> tuple[Array, Array]:
        """The low and high corners of every geom, given its frame."""
        xp = self._stepper.xp
        centres = positions + (rotations * self._bounds[:, :, None, :3]).sum(-1)
        x, y, z = (abs(rotations[..., k] * self._bounds[:, :, None, 3 + k]) for k in range(3))
        across = xp.where(self._is_cylinder, xp.hypot(x, y), x + y)
        half = xp.where(self._is_sphere, self._bounds[:, :, 3:], across + z)
        return centres - half, centres + half

    def _box(self, name: str, low: Array, high: Array) -> Array:
        xp, geoms = self._stepper.xp, self._geoms[name]
        return xp.stack([xp.amin(low[:, geoms], 1), xp.amax(high[:, geoms], 1)], 1)

    def _local_centre(self, name: str) -> Array:
        body = self._bodies[name]
        axes = self._xmat[:, None, body]
        positions = (axes * (self._geom_xpos - self._xpos[:, None, body])[..., None]).sum(-2)
        rotations = (axes[..., None] * self._geom_xmat[..., None, :]).sum(-3)
        return self._box(name, *self._corners(positions, rotations)).mean(1)

    def _robot_pose(self) -> Array:
        if not self._wrist:
            return self._still + 0
        xp, (x, y, yaw) = self._stepper.xp, self._wrist.base.T
        zero = xp.zeros_like(x)
        return xp.stack([x, y, zero, xp.cos(yaw / 2), zero, zero, xp.sin(yaw / 2)], 1)

    def end_effector(self) -> Tensor:
        return self._stepper.to_tensor(
            (self._wrist.pose if self._wrist else self._end_effector) + 0
        )

    def poses_and_boxes(self) -> dict[str, tuple[Tensor, Tensor]]:
        stepper = self._stepper
        stepper.locate()
        corners = self._corners(self._geom_xpos, self._geom_xmat)
        poses = {self._scene.robot: self._robot_pose()}
        for name, body in self._bodies.items():
            offset = (self._xmat[:, body] * self._centres[name][:, None]).sum(-1)
            poses[name] = stepper.xp.concatenate(
                [self._xpos[:, body] + offset, self._xquat[:, body]], 1
            )
        return {
            name: (stepper.to_tensor(pose), stepper.to_tensor(self._box(name, *corners)))
            for name, pose in poses.items()
        }
