"""The seam between the simulation's logic and the engine that steps it.

The logic sees live [N, ...] float64 arrays, and works on them through `xp`, as arrays.py describes.
"""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping

import mujoco
import numpy as np
import torch
from mujoco.batch import Batch, SimulationError

from ..arrays import Array, arrays_on

__all__ = ["Array", "BatchStepper", "Mask", "Stepper"]

Mask = Array | None  # [N, 1] flags of the envs to write to; None means all

_log = mujoco.MjLogConfig.get()
_log.logto_file = False  # or MuJoCo leaves MUJOCO_LOG.TXT in the working directory
_log.set()


class Stepper(ABC):
    """`state` is all that the physics remembers."""

    backend: str
    state: Array

    def __init__(self, model: mujoco.MjModel, n_envs: int, device: torch.device) -> None:
        self.model, self.n_envs, self.device = model, n_envs, device
        self.xp, self.from_tensor, self.to_tensor, _, self.may_have = arrays_on(device)

    def array(self, values: np.ndarray) -> Array:
        """On a CPU, it shares their memory."""
        return values if self.xp is np else torch.as_tensor(values, device=self.device)

    def put(self, target: Array, values: Array, envs: Mask) -> None:
        target[...] = values if envs is None else self.xp.where(envs, values, target)

    def vary(self, fields: Mapping[str, np.ndarray]) -> None:
        """Give each env its own values of these model fields, before the first step."""
        for field, values in fields.items():
            target = self.parameter(field)  # of bvh_aabb, it lacks the meshes' part
            target[...] = self.array(values[:, : target.shape[1]])

    def attend(self, envs: Mask) -> None:  # noqa: B027
        """Until further notice, `step` is asked for no envs but these."""

    @abstractmethod
    def data(self, field: str) -> Array: ...

    @abstractmethod
    def parameter(self, field: str) -> Array:
        """A model field, which from now on each env has its own values of."""

    @abstractmethod
    def locate(self) -> None:
        """Bring the poses of bodies and geoms up to date."""

    @abstractmethod
    def sense(self) -> None:
        """Bring the sensors up to date. After a step they describe its last substep."""

    @abstractmethod
    def step(self, substeps: int, envs: Mask) -> Array | None:
        """Gives [N, 1] flags of the envs whose physics broke down, or None if none did."""


class BatchStepper(Stepper):
    """Steps on `mujoco.batch`, by default with a thread for each core."""

    backend = "mujoco"

    def __init__(self, model: mujoco.MjModel, n_envs: int, threads: int | None = None) -> None:
        super().__init__(model, n_envs, torch.device("cpu"))
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.batch = Batch(model, n_envs, nthread=min(n_envs, threads or cores or 1))
        self.state = self.array(self.batch.state)
        self._warnings = self.batch.warning[:, :, 1]

    def data(self, field: str) -> Array:
        return self.array(self.batch.bind(field))

    def parameter(self, field: str) -> Array:
        return self.array(self.batch.expand(field))

    def locate(self) -> None:
        self.batch.forward(stage=mujoco.mjtStage.mjSTAGE_POS)

    def sense(self) -> None:
        self.batch.forward()

    def step(self, substeps: int, envs: Mask) -> Array | None:
        try:
            self.batch.step(None if envs is None else np.asarray(envs)[:, 0], substeps)
        except SimulationError as error:
            self._warnings[error.ids] = 1
        if not np.count_nonzero(self._warnings):
            return None
        broken = self._warnings.any(1, keepdims=True)
        self._warnings[:] = 0
        return self.array(broken)
