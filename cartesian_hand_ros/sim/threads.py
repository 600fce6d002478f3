"""Threads let go past their last turn, and catch again only where they let go."""

import math
from xml.etree.ElementTree import Element

import numpy as np

from ..model.mujoco_xml import add
from ..scene import Scene
from ..scene.objects import THREAD, Thread
from .bodies import body_name
from .stepper import Mask, Stepper

MOST_TILT_RAD = 0.15
SENSORS = ("framepos", "framexaxis", "framezaxis")


def threads_of(scene: Scene) -> dict[str, Thread]:
    return {name: item.thread for name, item in scene.objects.items() if item.thread}


def add_sensors(sensors: Element, scene: Scene) -> None:
    """The pose of each threaded object, seen from its thread's mouth. These come last."""
    for name in threads_of(scene):
        mouth = {"reftype": "site", "refname": f"{body_name(name, THREAD)}/mouth"}
        for kind in SENSORS:
            add(sensors, kind, objtype="xbody", objname=body_name(name), **mouth)


class Threads:
    """Switches each thread's weld. Arrays are [N, threads]."""

    def __init__(self, stepper: Stepper, scene: Scene, turns_and_play: np.ndarray) -> None:
        self._stepper = stepper
        model, array = stepper.model, stepper.array
        nuts = [body_name(name, THREAD) for name in threads_of(scene)]
        self._angles = array(np.array([model.joint(nut).qposadr[0] for nut in nuts], int))
        self._welds = array(np.array([model.equality(f"{nut}/on").id for nut in nuts], int))
        self._parks = array(np.array([model.equality(f"{nut}/off").id for nut in nuts], int))
        self._qpos, self._active = stepper.data("qpos"), stepper.data("eq_active")
        sensed = stepper.data("sensordata")[:, model.nsensordata - 9 * len(nuts) :]
        sensed = sensed.reshape(stepper.n_envs, len(nuts), 3, 3)
        self._offset, self._upright = sensed[:, :, 0], sensed[:, :, 2, 2]
        self._cosine, self._sine = sensed[:, :, 1, 0], sensed[:, :, 1, 1]
        self._last_angle = array(turns_and_play[:, :, 0] * math.tau)
        self._play = array(turns_and_play[:, :, 1])
        self._zero = array(np.zeros((1, len(nuts))))
        self.clearance = self._offset[:, :, 2]
        self.on = array(np.ones((stepper.n_envs, len(nuts)), bool))
        self.outside = array(np.zeros((stepper.n_envs, len(nuts)), bool))  # of the mouth, in yaw

    def update(self, envs: Mask) -> None:
        if not len(self._welds):
            return
        stepper, xp = self._stepper, self._stepper.xp
        outside = self._sine > self._zero
        leaving = self._qpos[:, self._angles] > self._last_angle
        switching = xp.where(self.on, leaving, self.outside & ~outside)
        stepper.put(self.outside, outside, envs)
        if not stepper.may_have(switching):
            return
        seated = (
            (self._cosine > 0)
            & (self._upright > math.cos(MOST_TILT_RAD))
            & ((self._offset**2).sum(-1) < self._play**2)
        )
        stepper.put(self.on, xp.where(switching, ~self.on & seated, self.on), envs)
        self._active[:, self._welds] = self.on + self._zero
        self._active[:, self._parks] = ~self.on + self._zero
