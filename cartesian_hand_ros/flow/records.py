"""The file to which a task with `save_json` adds its measurements."""

from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock
from pydantic import BaseModel, ValidationError

from ..errors import HandError
from ..home import save


class Records(BaseModel, extra="forbid"):
    version: Literal[1] = 1
    runs: list[dict[str, Any]] = []


def append_record(path: Path, entries: list[dict[str, Any]]) -> Path:
    time = datetime.now().astimezone().isoformat(timespec="seconds")
    with FileLock(path.with_name(f".{path.name}.lock")):
        try:
            records = Records.model_validate_json(path.read_bytes()) if path.exists() else Records()
        except ValidationError:
            raise HandError(f"{path} is not a file of results; move it aside") from None
        records.runs += [{"time": time} | entry for entry in entries]
        save(path, records.model_dump_json(indent=2).encode(), overwrite=True)
    return path
