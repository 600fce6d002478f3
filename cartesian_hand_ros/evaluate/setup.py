"""What all the episodes of an evaluation or a study have in common."""

import hashlib
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import mujoco
import torch

from ..config import HandConfig
from ..flow.job import open_job
from ..flow.plan import Plan, Rig
from ..scene import Scene, load_scene
from ..scene.loading import find_scene
from ..sim import Engine, open_simulation
from ..sim.runs import per_env, plan_for_batch

PACKAGE = Path(__file__).parents[1]
FRONT_ENDS = {"cli", "compose", "emulator", "hardware", "ros", "studio", "traces"}


@dataclass(frozen=True)
class Setup:
    """`options` are those of `cartesian-hand run` that give this scene and hand."""

    task: str
    scene: Scene
    hand: HandConfig
    engine: Engine
    options: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        task: Path | str,
        scene: Scene | Path | str | None,
        hand: HandConfig | str | None,
        control_hz: float | None,
        engine: Engine,
    ) -> "Setup":
        with open_job(task) as job:
            chosen = find_scene(scene) if scene else load_scene(job.from_scratch().scene)
            options = ["--benchmark"] if job.flow.benchmark.goals else []
        config = open_simulation(Engine(), chosen, hand, control_hz=control_hz).hand.config
        for flag, given in (("--scene", scene), ("--hand", hand), ("--control-hz", control_hz)):
            if given:
                name = given.name if isinstance(given, Scene | HandConfig) else given
                options += [flag, str(name)]
        return cls(str(task), chosen, config, engine, tuple(options))

    def plan(self, overrides: Mapping[str, Any], n_envs: int = 1) -> Plan:
        """Raises the HandError that a run would, and simulates nothing."""
        with open_job(self.task, per_env(overrides, n_envs, torch.device("cpu"))) as job:
            rig = self._lone_rig if n_envs == 1 else self._rig(n_envs)
            return plan_for_batch(job.from_scratch(), rig)

    def command(self, seed: int, settings: Mapping[str, Any]) -> str:
        words = ["cartesian-hand", "run", self.task, "--seed", str(seed), *self.options]
        if self.engine.backend != "mujoco":
            words += ["--backend", self.engine.backend, "--device", str(self.engine.device)]
        for name, value in settings.items():
            words += ["--set", f"{name}={value}"]
        return shlex.join(words)

    @cached_property
    def _lone_rig(self) -> Rig:
        return self._rig(1)

    def _rig(self, n_envs: int) -> Rig:
        return open_simulation(Engine(), self.scene, self.hand, n_envs=n_envs).rig()


@cache
def software() -> str:
    """A digest of the code that decides how an episode goes."""
    digest = hashlib.sha256(mujoco.__version__.encode())
    for path in sorted(PACKAGE.rglob("*.py")):
        if path.relative_to(PACKAGE).parts[0] not in FRONT_ENDS:
            digest.update(path.read_bytes())
    return digest.hexdigest()
