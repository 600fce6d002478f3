"""Some envs of a batch as MuJoCo Warp's worlds, with their steps captured in graphs."""

from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import mujoco
import mujoco_warp as mjw
import torch
import warp as wp
from torch import Tensor

from ..errors import HandError

wp.config.log_level = wp.LOG_WARNING  # or it prints to standard output

CONTACTS, CONTACTS_PER_GEOM = 32, 2
# The worlds share their room for contacts, so these say nothing of the world that has them.
CROWDED = int(mjw.OverflowType.BROADPHASE | mjw.OverflowType.NARROWPHASE | mjw.OverflowType.CCD)
# A solver that stops at its limit has still found a usable answer.
BREAKDOWNS = int(
    mjw.OverflowType.ALL & ~(mjw.OverflowType.ITERATIONS | mjw.OverflowType.LS_ITERATIONS)
)
VARIABLE_FIELDS = {
    field.name for field in fields(mjw.Model) if getattr(field.type, "shape", ())[:1] == ("*",)
}


class Worlds:
    """`parameters` are [worlds, ...] model fields. `room` multiplies the room for contacts."""

    def __init__(
        self,
        model: mujoco.MjModel,
        count: int,
        parameters: Mapping[str, Tensor],
        device: torch.device,
        room: int = 1,
    ) -> None:
        self._device, self._torch_device = wp.get_device(str(device)), device
        with wp.ScopedDevice(self._device):
            try:
                self.model = mjw.put_model(model, dict.fromkeys(parameters, count))
            except NotImplementedError as error:
                raise HandError(f"Warp cannot simulate this scene: {error}") from None
            # Warp loosens this for float32, but the heavy rotors have loosened its scale already.
            self.model.opt.tolerance.fill_(model.opt.tolerance)
            self.model.opt.warn_overflow = False
            self.model.opt.deterministic = True
            self.data = _make_data(model, count, room)
            wp.synchronize_device()
        self._views: dict[str, Tensor] = {}
        self._graphs: dict[tuple[Callable[..., None], int], Any] = {}
        for field, values in parameters.items():
            self[field].copy_(values.reshape(self[field].shape))

    def __getitem__(self, field: str) -> Tensor:
        """A live view of a field of the data or the model."""
        if field not in self._views:
            owner = self.data if hasattr(self.data, field) else self.model
            with torch.inference_mode(False):  # or it could not be written to after a run
                self._views[field] = wp.to_torch(getattr(owner, field))
        return self._views[field]

    def crowded(self) -> bool:
        """Whether contacts were lost since `overflow` was cleared. This waits for the device."""
        in_last_run = torch.maximum(self["nacon"], self["ncollision"]) > self.data.naconmax
        return bool((in_last_run | (self["overflow"] & CROWDED != 0)).any())

    def run(self, function: Callable[..., None], times: int = 1) -> None:
        """Call one of MuJoCo Warp's functions, in order with torch's operations."""
        if (function, times) not in self._graphs:
            with wp.ScopedDevice(self._device), wp.ScopedCapture() as capture:
                for _ in range(times):
                    function(self.model, self.data)
            self._graphs[function, times] = capture.graph
        stream = wp.stream_from_torch(self._torch_device) if self._device.is_cuda else None
        wp.capture_launch(self._graphs[function, times], stream)


def _make_data(model: mujoco.MjModel, count: int, room: int = 1) -> Any:
    contacts = CONTACTS + CONTACTS_PER_GEOM * model.ngeom
    rows = 3 * contacts + 2 * model.nv + model.ntendon + 6 * model.neq
    return mjw.make_data(model, nworld=count, nconmax=room * contacts, njmax=rows)


def bytes_per_world(model: mujoco.MjModel) -> int:
    """The solver and the collision search take about twice as much again as the data."""
    with wp.ScopedDevice("cpu"):
        return 3 * _bytes(_make_data(model, 1))


def _bytes(node: Any) -> int:
    if is_dataclass(node):
        return sum(_bytes(getattr(node, field.name, None)) for field in fields(node))
    return node.capacity if isinstance(node, wp.array) else 0
