"""What all the episodes of an evaluation or a study have in common."""

import hashlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import mujoco
import torch

from ..config import HandConfig, get_hand
from ..errors import HandError
from ..flow.job import open_job
from ..flow.plan import Plan, Rig
from ..scene import Scene, load_scene
from ..scene.loading import find_scene
from ..sim import Engine, open_simulation
from ..sim.runs import per_env, plan_for_batch, simulated_hand

PACKAGE = Path(__file__).parents[1]
FRONT_ENDS = {"cli", "compose", "emulator", "hardware", "ros", "studio", "traces"}


@dataclass(frozen=True)
class Setup:
    """`given` are the keywords of `backends.run` that lead to this scene and hand."""

    task: str
    scene: Scene
    hand: HandConfig
    engine: Engine
    given: Mapping[str, Any] = field(default_factory=dict)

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
        given = {
            "benchmark": bool(job.flow.benchmark.goals),
            "scene": _by_name(scene, load_scene),
            "hand": _by_name(hand, get_hand),
            "control_hz": control_hz,
        }
        given = {keyword: value for keyword, value in given.items() if value}
        return cls(str(task), chosen, simulated_hand(hand, control_hz), engine, given)

    def plan(self, overrides: Mapping[str, Any], n_envs: int = 1) -> Plan:
        """Raises the HandError that a run would, and simulates nothing."""
        if n_envs not in self._rigs:
            station = open_simulation(Engine(), self.scene, self.hand, n_envs=n_envs)
            self._rigs[n_envs] = station.rig()
        with open_job(self.task, per_env(overrides, n_envs, torch.device("cpu"))) as job:
            return plan_for_batch(job.from_scratch(), self._rigs[n_envs])

    @cached_property
    def _rigs(self) -> dict[int, Rig]:
        return {}


def _by_name(given: Any, load: Callable[[str], Any]) -> Any:
    """An object stays one, unless its name leads to the same."""
    if isinstance(given, Scene | HandConfig):
        with suppress(HandError):
            if load(given.name) == given:
                return given.name
    return str(given) if isinstance(given, Path) else given


@cache
def software() -> str:
    """A digest of the code that decides how an episode goes."""
    digest = hashlib.sha256(mujoco.__version__.encode())
    for path in sorted(PACKAGE.rglob("*.py")):
        if path.relative_to(PACKAGE).parts[0] not in FRONT_ENDS:
            digest.update(path.read_bytes())
    return digest.hexdigest()
