"""Chooses what steps the physics, and refuses a batch that this machine cannot run."""

import os
from dataclasses import dataclass

import mujoco
import torch

from ..errors import HandError, UnknownNameError, needing_extra
from .stepper import BatchStepper, Stepper

SIMULATORS = ("mujoco", "warp")
RUNNER_BYTES = 16_000  # of each env's policy, cursor and results
USABLE_MEMORY = 0.8


@dataclass(frozen=True)
class Engine:
    """Warp's `device` is by default a GPU, if there is one. `threads` are MuJoCo's."""

    backend: str = "mujoco"
    device: str | None = None
    threads: int | None = None

    def __post_init__(self) -> None:
        if self.backend not in SIMULATORS:
            raise UnknownNameError("simulated backend", self.backend, SIMULATORS)

    def torch_device(self) -> torch.device:
        gpus = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
        if self.backend != "warp":
            if self.device not in (None, "cpu"):
                raise HandError(f"the mujoco backend runs on the cpu; for {self.device}, use warp")
            return torch.device("cpu")
        name = {None: [*gpus, "cpu"][0], "cuda": "cuda:0"}.get(self.device, str(self.device))
        if name not in ("cpu", *gpus):
            raise HandError(
                f"torch {torch.__version__} finds no device {self.device!r} here; "
                f"use the device {' or '.join([*gpus, 'cpu (slow)'])}, or the mujoco backend"
            )
        return torch.device(name)

    def open(self, model: mujoco.MjModel, n_envs: int) -> Stepper:
        device = self.torch_device()
        if self.backend == "mujoco":
            _check_fit(n_envs, _bytes_per_env(model), device)
            return BatchStepper(model, n_envs, self.threads)
        with needing_extra("warp", "the warp backend"):
            from .warp_stepper import WarpStepper
            from .warp_worlds import bytes_per_world
        _check_fit(n_envs, _bytes_per_env(model) + bytes_per_world(model), device)
        return WarpStepper(model, n_envs, device)


def memory_bytes(device: torch.device) -> int:
    if device.type == "cuda":
        free, _ = torch.cuda.mem_get_info(device)
        return free + torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def _bytes_per_env(model: mujoco.MjModel) -> int:
    state = mujoco.mj_stateSize(model, mujoco.mjtState.mjSTATE_INTEGRATION)
    return RUNNER_BYTES + 8 * (2 * state + model.nsensordata + 50 * (model.ngeom + model.nbody))


def _check_fit(n_envs: int, bytes_per_env: int, device: torch.device) -> None:
    memory = memory_bytes(device)
    if n_envs > (most := int(USABLE_MEMORY * memory / bytes_per_env)):
        raise HandError(
            f"{n_envs:,} envs need about {n_envs * bytes_per_env / 1e9:.1f} GB, and the {device} "
            f"has {memory / 1e9:.1f} GB; run at most {most:,} at a time"
        )
