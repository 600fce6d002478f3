"""Steps on MuJoCo Warp, on a GPU or a CPU.

The logic's arrays are kept apart from Warp's, and copied in and out round each step. So an env can
stand still, one that breaks down leaves no NaN behind, and finished envs can be left out.
"""

import copy
from collections.abc import Callable, Mapping
from itertools import accumulate, product

import mujoco
import mujoco_warp as mjw
import numpy as np
import torch
from torch import Tensor

from ..arrays import Array
from ..errors import HandError
from .stepper import Mask, Stepper
from .warp_worlds import BREAKDOWNS, VARIABLE_FIELDS, Worlds

STATE = ("qpos", "qvel", "qacc_warmstart", "qfrc_applied", "eq_active")
FRAMES = {"xmat": "xquat", "geom_xmat": "geom_xquat"}  # Warp keeps quaternions only
POSES = ("xpos", "xquat", "geom_xpos", "geom_xquat")
FEWEST_WORLDS = {"cpu": 8, "cuda": 1024}  # below which fewer would save less than a rebuild costs
MOST_ROOM = 64  # for contacts, in times the usual


class WarpStepper(Stepper):
    backend = "warp"

    def __init__(self, model: mujoco.MjModel, n_envs: int, device: torch.device) -> None:
        model = copy.copy(model)
        model.opt.disableflags &= ~mujoco.mjtDisableBit.mjDSBL_MIDPHASE.value  # Warp has none
        super().__init__(model, n_envs, device)
        start = mujoco.MjData(model)
        parts = [getattr(start, field) for field in STATE]
        self._state = self._for_each_env(np.concatenate(parts))
        self.state = self.from_tensor(self._state)
        ends = list(accumulate(map(len, parts)))[:-1]
        self._data = dict(zip(STATE, self._state.tensor_split(ends, 1), strict=True))
        for field in ("sensordata", *POSES, *FRAMES):
            self._data[field] = self._for_each_env(getattr(start, field))
        self._drawn: dict[str, Tensor] = {}
        self._live: dict[str, Tensor] = {}
        self._products = torch.as_tensor(_rotation_of_products(), device=device)
        self._everyone = torch.arange(n_envs, device=device)
        self._attended = self._everyone
        self._worlds: dict[int, Worlds] = {}  # by count: for all the envs, and for those attended
        self._room = 1

    def _for_each_env(self, values: np.ndarray) -> Tensor:
        one = torch.tensor(values, dtype=torch.float64, device=self.device)
        return one.repeat(self.n_envs, *[1] * one.ndim)

    def vary(self, fields: Mapping[str, np.ndarray]) -> None:
        for field, values in fields.items():
            self._drawn[field] = torch.as_tensor(values, device=self.device)

    def data(self, field: str) -> Array:
        return self.from_tensor(self._data[field])

    def parameter(self, field: str) -> Array:
        if field not in self._live:
            if field not in self._drawn:
                self._drawn[field] = self._for_each_env(getattr(self.model, field))
                self._worlds.clear()
            self._live[field] = self._drawn[field]
        return self.from_tensor(self._live[field])

    def attend(self, envs: Mask) -> None:
        wanted = self._everyone if envs is None else self.to_tensor(envs)[:, 0].nonzero()[:, 0]
        if not torch.isin(wanted, self._attended).all():
            self._attended = self._everyone
        if max(FEWEST_WORLDS[self.device.type], 2 * len(wanted)) <= len(self._attended):
            self._attended = wanted if len(wanted) else self._attended[:1]
            self._worlds = {n: kept for n, kept in self._worlds.items() if n == self.n_envs}

    def locate(self) -> None:
        worlds = self._loaded(self._everyone)
        worlds.run(mjw.kinematics)
        for field in POSES:
            self._data[field].copy_(worlds[field])
        for matrix, quaternion in FRAMES.items():
            self._data[matrix].copy_(self._rotations(self._data[quaternion]))

    def sense(self) -> None:
        worlds = self._with_every_contact(self._everyone, mjw.forward)
        self._data["sensordata"].copy_(worlds["sensordata"])

    def step(self, substeps: int, envs: Mask) -> Array:
        ids = self._attended
        worlds = self._with_every_contact(ids, mjw.step, substeps)
        state = torch.cat([worlds[field] for field in STATE], 1).double()
        sound = ((worlds["overflow"] & BREAKDOWNS) == 0) & state.isfinite().all(1)
        broken = torch.ones_like(self._state[:, :1], dtype=torch.bool)
        asked = broken.clone() if envs is None else self.to_tensor(envs)
        broken[ids] = ~sound[:, None]
        moved = asked[ids] & sound[:, None]
        for target, values in (
            (self._state, state),
            (self._data["sensordata"], worlds["sensordata"]),
        ):
            target[ids] = torch.where(moved, values, target[ids])
        return self.from_tensor(broken & asked)

    def _with_every_contact(
        self, ids: Tensor, function: Callable[..., None], times: int = 1
    ) -> Worlds:
        """Runs it again with more room if one env's contacts have crowded out another's."""
        while self._room <= MOST_ROOM:
            worlds = self._loaded(ids)
            worlds["overflow"].zero_()
            worlds.run(function, times)
            if not worlds.crowded():
                return worlds
            self._room *= 2
            self._worlds.clear()
        raise HandError("this scene has more contacts than Warp has room for; use mujoco")

    def _loaded(self, ids: Tensor) -> Worlds:
        """The worlds of these envs, in their present state."""
        if len(ids) not in self._worlds:
            self._worlds[len(ids)] = self._build(ids)
        worlds, rows = self._worlds[len(ids)], slice(None) if ids is self._everyone else ids
        for field in STATE:
            worlds[field].copy_(self._data[field][rows])
        for field, values in self._live.items():
            worlds[field].copy_(values[rows].reshape(worlds[field].shape))
        return worlds

    def _build(self, ids: Tensor) -> Worlds:
        drawn = {field: self._drawn[field][ids] for field in VARIABLE_FIELDS & set(self._drawn)}
        worlds = Worlds(self.model, len(ids), drawn, self.device, self._room)
        # Warp places the geoms that never move as in the nominal model, unless it is told that
        # they do. They then stay where each env's own draw has them.
        welds = worlds["body_weldid"]
        kept = welds.clone()
        welds.clamp_(min=1)
        worlds.run(mjw.kinematics)
        welds.copy_(kept)
        return worlds

    def _rotations(self, quaternions: Tensor) -> Tensor:
        return (quaternions[..., None] * quaternions[..., None, :]).flatten(-2) @ self._products


def _rotation_of_products() -> np.ndarray:
    """[16, 9]: a rotation matrix is linear in the products of its quaternion's components."""

    def rotation(quaternion: np.ndarray) -> np.ndarray:
        mujoco.mju_quat2Mat(matrix := np.empty(9), quaternion)
        return matrix

    pairs = product(np.eye(4), repeat=2)
    return np.array([rotation(a + b) - rotation(a) - rotation(b) for a, b in pairs]) / 2
