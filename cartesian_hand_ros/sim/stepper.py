"""The seam between the simulation's logic and the engine that steps it.

The logic sees live [N, ...] arrays, and works on them through `xp` with only those operations
that numpy and torch share. Here `xp` is numpy, whose calls cost a third of torch's at small N.
"""

import os
from typing import Any

import mujoco
import numpy as np
import torch
from mujoco.batch import Batch, SimulationError
from torch import Tensor

Array = Any  # of the stepper's `xp`
Mask = Array | None  # [N, 1] flags of the envs to write to; None means all

_log = mujoco.MjLogConfig.get()
_log.logto_file = False  # or MuJoCo leaves MUJOCO_LOG.TXT in the working directory
_log.set()


class Stepper:
    """Steps on `mujoco.batch`. `state` is all that the physics remembers."""

    xp: Any = np

    def __init__(self, model: mujoco.MjModel, n_envs: int) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.model, self.n_envs = model, n_envs
        self.batch = Batch(model, n_envs, nthread=min(n_envs, cores or 1))
        self.state = self.array(self.batch.state)
        self._warnings = self.batch.warning[:, :, 1]

    def array(self, values: np.ndarray) -> Array:
        return values

    def from_tensor(self, tensor: Tensor) -> Array:
        return tensor.numpy(force=True)

    def to_tensor(self, array: Array) -> Tensor:
        """May share the array's memory."""
        return torch.from_numpy(array)

    def to_float32(self, array: Array) -> Tensor:
        return torch.from_numpy(array.astype(np.float32))

    def data(self, field: str) -> Array:
        return self.array(self.batch.bind(field))

    def parameter(self, field: str) -> Array:
        """A model field, which from now on each env has its own values of."""
        return self.array(self.batch.expand(field))

    def put(self, target: Array, values: Array, envs: Mask) -> None:
        target[...] = values if envs is None else self.xp.where(envs, values, target)

    def may_have(self, flags: Array) -> bool:
        """Lets the logic skip work that would change nothing. Saying yes is always right."""
        return bool(np.count_nonzero(flags))

    def locate(self) -> None:
        """Bring the poses of bodies and geoms up to date."""
        self.batch.forward(stage=mujoco.mjtStage.mjSTAGE_POS)

    def sense(self) -> None:
        """Bring the sensors up to date. After a step they describe its last substep."""
        self.batch.forward()

    def step(self, substeps: int, envs: Mask) -> Array | None:
        """Gives [N, 1] flags of the envs whose physics broke down, or None if none did."""
        try:
            self.batch.step(None if envs is None else np.asarray(envs)[:, 0], substeps)
        except SimulationError as error:
            self._warnings[error.ids] = 1
        if not np.count_nonzero(self._warnings):
            return None
        broken = self._warnings.any(1, keepdims=True)
        self._warnings[:] = 0
        return self.array(broken)
