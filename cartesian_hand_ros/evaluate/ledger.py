"""Every episode that a study has played. A study is repeatable, so it resumes by starting again
and finding here what it had already played."""

import hashlib
import json
import pickle
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import mujoco
import torch
from pydantic import BaseModel

from .. import files, tasks
from ..errors import HandError
from ..flow.job import open_job
from ..home import home, save
from .chunks import Chunk, Player
from .evaluation import Episode, Evaluation
from .setup import Setup, software

Candidate = dict[str, float]  # the fields that differ from their defaults


class _File(BaseModel, extra="forbid"):
    version: files.Version
    played: dict[str, list[Episode]]


class Ledger:
    """`defaults` are those of the searched fields, and `fixed` the settings of all candidates."""

    def __init__(
        self,
        player: Player,
        defaults: Candidate,
        fixed: Mapping[str, Any],
        batchable: bool,
        on_progress: Callable[[str, float], None],
    ) -> None:
        self._player, self._defaults, self._fixed = player, defaults, fixed
        self._batchable, self._on_progress = batchable, on_progress
        name = f"{Path(player.setup.task).stem}-{_fingerprint(player.setup, fixed)}.json"
        self.path = home() / "studies" / name
        self._file = _File(version=1, played={})
        if self.path.exists():
            self._file = files.from_json(_File, self.path.read_bytes(), str(self.path), "a study")
        self.resumed = self.episodes

    @property
    def episodes(self) -> int:
        return sum(map(len, self._file.played.values()))

    def play(
        self, stage: str, candidates: Sequence[Candidate], seeds: range, most_seconds: float
    ) -> list[Evaluation]:
        """Each candidate on the same seeds. A lone one gets plain numbers, as its variant would."""
        together = self._batchable and len(candidates) > 1
        keys = [
            json.dumps([candidate, seeds.start, seeds.stop, most_seconds], sort_keys=True)
            for candidate in candidates
        ]
        played, fresh = self._file.played, {}
        for key, candidate in zip(keys, candidates, strict=True):
            if key in played:
                continue
            try:
                self._player.setup.plan({**self._fixed, **candidate})
                fresh[key] = candidate
            except HandError as error:
                played[key] = [Episode(seed, False, str(error), "refused", 0, 0) for seed in seeds]
        if fresh:
            chunks = self._chunks(list(fresh.values()), seeds, most_seconds, together)
            episodes = self._player.play(chunks, lambda share: self._on_progress(stage, share))
            for index, key in enumerate(fresh):
                played[key] = episodes[index * len(seeds) :][: len(seeds)]
            save(self.path, self._file.model_dump_json().encode(), overwrite=True)
        return [
            Evaluation(played[key], self._player.setup, {**self._fixed, **candidate})
            for key, candidate in zip(keys, candidates, strict=True)
        ]

    def _chunks(
        self, candidates: list[Candidate], seeds: range, most_seconds: float, together: bool
    ) -> list[Chunk]:
        if not together:
            return [Chunk(seeds, {**self._fixed, **each}, most_seconds) for each in candidates]
        columns = {
            name: torch.tensor([each.get(name, default) for each in candidates for _ in seeds])
            for name, default in self._defaults.items()
        }
        return [Chunk([*seeds] * len(candidates), {**self._fixed, **columns}, most_seconds)]


def _fingerprint(setup: Setup, fixed: Mapping[str, Any]) -> str:
    """Changes with anything that could change an episode, so that no stale one is used."""
    about = [software(), setup.scene.model_dump_json(), setup.hand, setup.engine, fixed]
    with open_job(setup.task) as job:
        names = [action.stereotype for action in job.from_scratch().flow.task.actions]
        lineages = (tasks.module(base) for name in names for base in tasks.lineage(name))
        sources = [Path(str(module.__file__)) for module in lineages]
    # A task may import any file beside it, and a compiled object has its meshes and includes.
    folders = [*(source.parent for source in sources), home() / "goals"]
    code = (path.read_bytes() for folder in folders for path in sorted(folder.glob("*.py")))
    shapes = (item.mjcf.file for item in setup.scene.objects.values() if item.mjcf)
    models = (pickle.dumps(mujoco.MjSpec.from_file(str(file)).compile()) for file in shapes)
    content = b"".join([repr(about).encode(), *code, *models])
    return hashlib.sha256(content).hexdigest()[:16]
