"""A ratchet drives its thread inwards always, and outwards only while it is pressed."""

import numpy as np

from ..scene import Scene
from ..scene.objects import THREAD
from .bodies import RATCHET_GRIPS, body_name
from .stepper import Mask, Stepper
from .threads import Threads, threads_of

BACKLASH_RAD = 0.01
ENDLESS_RAD = 1e4


def ratchets_of(scene: Scene) -> list[str]:
    return [name for name, thread in threads_of(scene).items() if thread.ratchet]


class Ratchets:
    """Sets the limits of each ratchet's hinge. Arrays are [N, ratchets]."""

    def __init__(self, stepper: Stepper, scene: Scene, threads: Threads) -> None:
        self._stepper, self._threads = stepper, threads
        model, array, names = stepper.model, stepper.array, ratchets_of(scene)
        slips, sinks = (
            np.array([model.joint(f"{body_name(name, THREAD)}/{joint}").id for name in names])
            for joint in ("slip", "sink")
        )
        self._columns = array(np.array([list(threads_of(scene)).index(name) for name in names]))
        self._slips = array(slips)
        self._angles, self._depths = (
            array(model.jnt_qposadr[ids].astype(int)) for ids in (slips, sinks)
        )
        self._qpos, self._limits = stepper.data("qpos"), stepper.parameter("jnt_range")
        self._grips_at = self._limits[:, array(sinks), 1] * RATCHET_GRIPS
        self.pawl = array(np.zeros((stepper.n_envs, len(names))))  # the furthest it has slipped

    def engage(self, envs: Mask) -> None:
        """Call before each step. A loose object's seat is locked too, so that it cannot spin."""
        xp = self._stepper.xp
        slips = self._threads.on[:, self._columns] & (self._qpos[:, self._depths] < self._grips_at)
        furthest = xp.maximum(self.pawl, self._qpos[:, self._angles])
        self._stepper.put(self.pawl, xp.where(slips, furthest, self.pawl), envs)
        self._limits[:, self._slips, 0] = self.pawl
        self._limits[:, self._slips, 1] = self.pawl + BACKLASH_RAD + ENDLESS_RAD * slips
