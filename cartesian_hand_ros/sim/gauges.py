"""Signals that remember: how far an object has spun, and which end a part was last at."""

import numpy as np

from ..scene import Scene
from ..world import SPIN, stroke_signal
from .bodies import body_name
from .stepper import Array, Stepper

END_SHARE = 0.1  # of its range: a part this near a limit has reached it


class Gauges:
    """Each reading follows from the one before it, so they need no state of their own."""

    def __init__(self, stepper: Stepper, scene: Scene) -> None:
        model, array, objects = stepper.model, stepper.array, scene.objects.items()
        spinning = [name for name, item in objects if item.track_spin]
        parts = [(name, part) for name, item in objects for part in item.limited_parts]
        self.signals = [(name, SPIN) for name in spinning]
        self.signals += [(name, stroke_signal(part)) for name, part in parts]
        self._xp, self._qpos = stepper.xp, stepper.data("qpos")
        free = [model.body(body_name(name)).jntadr[0] for name in spinning]
        self._w, self._z = (array(model.jnt_qposadr[free] + at) for at in (3, 6))
        joints = np.array([model.joint(body_name(*part)).id for part in parts], int)
        self._parts = array(model.jnt_qposadr[joints])
        if parts:
            limits = stepper.parameter("jnt_range")[:, array(joints)]
        else:
            limits = array(np.zeros((stepper.n_envs, 0, 2)))
        low, high = limits[:, :, 0], limits[:, :, 1]
        self._near_low = low + END_SHARE * (high - low)
        self._near_high = high - END_SHARE * (high - low)

    def read(self, before: Array) -> list[Array]:
        """The columns of [N, signals], given that as it was a tick ago."""
        xp, qpos, columns = self._xp, self._qpos, []
        if spinning := len(self._w):
            spun = before[:, :spinning]
            turn = 2 * xp.arctan2(qpos[:, self._z], qpos[:, self._w]) - spun
            columns.append(spun + xp.arctan2(xp.sin(turn), xp.cos(turn)))
        if len(self._parts):
            position, was_out = qpos[:, self._parts], before[:, spinning:] > 0
            columns.append((position > self._near_high) | (was_out & (position > self._near_low)))
        return columns
