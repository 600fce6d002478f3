"""A simulation at one moment, in memory, in a message or in a file."""

import io
import re
import zipfile
from dataclasses import dataclass, field, fields
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import BaseModel

from .. import world
from ..errors import HandError
from ..files import Version, from_json
from ..home import save
from ..policy import Action
from ..scene import Scene

MOST_BYTES = 2**28


class _Header(BaseModel):
    version: Version = 1
    scene: Scene
    seed: int | None
    action: str
    measured: list[dict[str, float]]


@dataclass(frozen=True, eq=False)
class Snapshot:
    """One that a flow saved also names the `action` that came next, and what was `measured`."""

    scene: Scene
    seed: int | None
    world: world.Snapshot
    orders: Action
    action: str = ""
    measured: list[dict[str, float]] = field(default_factory=list)

    def encode(self) -> bytes:
        """NumPy's npz: a JSON `header`, and the arrays `world/...` and `orders/...`."""
        header = _Header(
            scene=self.scene, seed=self.seed, action=self.action, measured=self.measured
        )
        orders = {f"orders/{part.name}": getattr(self.orders, part.name) for part in fields(Action)}
        tensors = orders | {f"world/{name}": tensor for name, tensor in self.world.items()}
        arrays: dict[str, Any] = {
            name: value.cpu().numpy() for name, value in tensors.items() if value is not None
        }
        buffer = io.BytesIO()
        np.savez(buffer, **arrays, header=np.bytes_(header.model_dump_json().encode()))
        return buffer.getvalue()

    @classmethod
    def decode(cls, content: bytes, source: str) -> "Snapshot":
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                if sum(entry.file_size for entry in archive.infolist()) > MOST_BYTES:
                    raise HandError(f"{source} is larger than the limit of 256 MB")
            arrays = dict(np.load(io.BytesIO(content)))
            header = from_json(_Header, arrays.pop("header").item(), source, "a snapshot")
            parts: dict[str, dict[str, torch.Tensor]] = {"world": {}, "orders": {}}
            for key, array in arrays.items():
                part, name = key.split("/", 1)
                parts[part][name] = torch.from_numpy(array)
            orders = Action(**parts["orders"])
        except (ValueError, KeyError, TypeError, AttributeError, zipfile.BadZipFile) as error:
            raise HandError(f"{source} is damaged, or is not a snapshot") from error
        return cls(
            header.scene, header.seed, parts["world"], orders, header.action, header.measured
        )

    @classmethod
    def load(cls, path: Path) -> "Snapshot":
        try:
            with path.open("rb") as file:
                return cls.decode(file.read(MOST_BYTES), str(path))
        except OSError as error:
            raise HandError(f"{path}: {error.strerror}") from None

    def save(self, folder: Path) -> Path:
        name = re.sub(r"\W+", "_", self.action)[:50]
        path = folder / f"{name}-{datetime.now():%Y%m%d-%H%M%S-%f}.npz"
        save(path, self.encode())
        return path
