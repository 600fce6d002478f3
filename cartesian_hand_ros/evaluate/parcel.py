"""A set-up with the user's files that it needs, for a machine that has none of them."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import mujoco

from ..config import HandConfig
from ..errors import HandError
from ..home import home
from ..scene import Scene
from ..scene.objects import Mjcf
from ..sim import Engine
from .chunks import Chunk, play_chunk
from .evaluation import Episode
from .setup import Setup, software

FOLDERS = ("tasks", "goals", "actions", "flows")
MOST_BYTES = 2**28


@dataclass(frozen=True)
class Parcel:
    """`origins` says where each folder of `files` came from. The scene is JSON, because its goals
    may be of classes that only those files define."""

    task: str
    scene: str
    hand: HandConfig
    engine: Engine
    files: dict[str, bytes]
    origins: dict[str, str]
    software: str

    @classmethod
    def of(cls, setup: Setup) -> "Parcel":
        task, origins = Path(setup.task), {"home": str(home())}
        paths = {f"home/{path.relative_to(home())}": path for path in _users_files()}
        if is_file := task.is_file() and bool(task.suffix or len(task.parts) > 1):
            beside = task.parent.glob("*.py") if task.suffix == ".py" else [task]
            paths |= {f"given/{path.name}": path for path in beside if path.is_file()}
            origins["given"] = str(task.parent.absolute())
        if (size := sum(path.stat().st_size for path in paths.values())) > MOST_BYTES:
            raise HandError(
                f"the files to send are {size >> 20} MiB, but the limit is {MOST_BYTES >> 20}; "
                f"move large ones out of {', '.join(FOLDERS)} in {home()}"
            )
        files = {name: path.read_bytes() for name, path in paths.items()}
        for name, item in setup.scene.objects.items():
            if item.mjcf:
                files[f"{name}.mjz"] = _archived(item.mjcf.file)
        name = f"given/{task.name}" if is_file else setup.task
        scene = setup.scene.model_dump_json()
        return cls(name, scene, setup.hand, setup.engine, files, origins, software())

    def play(self, chunk: Chunk) -> list[Episode]:
        if self.software != software():
            raise HandError("a worker has another version of cartesian-hand or of MuJoCo")
        with (
            TemporaryDirectory() as folder,
            patch.dict(os.environ, CARTESIAN_HAND_HOME=f"{folder}/home"),
        ):

            def as_at_home(text: str) -> str:
                for name, origin in self.origins.items():
                    text = text.replace(f"{folder}/{name}", origin)
                return text

            return [
                episode._replace(reason=as_at_home(episode.reason), cause=as_at_home(episode.cause))
                for episode in play_chunk(self._unpack(Path(folder)), chunk)
            ]

    def _unpack(self, folder: Path) -> Setup:
        for name, content in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        scene = Scene.model_validate_json(self.scene)
        objects = dict(scene.objects)
        for name, item in objects.items():
            if item.mjcf:
                mjcf = Mjcf(file=folder / f"{name}.mjz", joints=item.mjcf.joints)
                objects[name] = item.model_copy(update={"mjcf": mjcf})
        task = str(folder / self.task) if self.task in self.files else self.task
        scene = scene.model_copy(update={"objects": objects})
        return Setup(task, scene, self.hand, replace(self.engine, threads=1))


def _users_files() -> Iterator[Path]:
    for folder in FOLDERS:
        for path in sorted((home() / folder).rglob("*")):
            parts = path.relative_to(home()).parts
            if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in parts):
                yield path


def _archived(mjcf: Path) -> bytes:
    """One file, with the meshes and the includes."""
    spec = mujoco.MjSpec.from_file(str(mjcf))
    with TemporaryDirectory() as folder:
        spec.encode(str(archive := Path(folder, "object.mjz")), spec.compile())
        return archive.read_bytes()
