"""Pictures of one env. They come from a model of their own, so looks cost the physics nothing."""

import math

import mujoco
import numpy as np

from ..config import HandConfig
from ..errors import HandError
from ..model.mujoco_xml import TIMESTEP_S
from ..scene import Scene
from .assembly import assemble
from .bodies import floats

MOST_PIXELS = 4096  # on a side


class Camera:
    def __init__(self, hand: HandConfig, scene: Scene, width: int, height: int) -> None:
        if not (0 < width <= MOST_PIXELS and 0 < height <= MOST_PIXELS):
            raise HandError(
                f"a picture is 1 to {MOST_PIXELS} pixels a side, not {width} x {height}"
            )
        self._model = assemble(hand, scene, TIMESTEP_S, visual=True)
        self._model.vis.global_.offwidth, self._model.vis.global_.offheight = width, height
        self._data = mujoco.MjData(self._model)
        self._view = mujoco.MjvCamera()
        self._view.lookat = floats(scene.camera.look_at)
        self._view.distance = float(scene.camera.distance)
        self._view.azimuth = math.degrees(scene.camera.azimuth)
        self._view.elevation = math.degrees(scene.camera.elevation)
        try:
            self._renderer = mujoco.Renderer(self._model, height, width)
        except Exception as error:  # each OpenGL back end raises its own kinds
            raise HandError(
                f"cannot render ({error}); without a display, set MUJOCO_GL to egl or osmesa"
            ) from error

    def picture(self, qpos: np.ndarray) -> np.ndarray:
        self._data.qpos = qpos
        mujoco.mj_fwdKinematics(self._model, self._data)
        self._renderer.update_scene(self._data, self._view)
        return self._renderer.render()

    def close(self) -> None:
        self._renderer.close()
