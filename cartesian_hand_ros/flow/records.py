"""The file to which a task with `save_json` adds its measurements."""

from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ..files import FileError, Version, from_json
from ..home import save


class Records(BaseModel, extra="forbid"):
    version: Version = 1
    runs: list[dict[str, Any]] = []


def read_records(path: Path) -> Records:
    if not path.exists():
        return Records()
    try:
        return from_json(Records, path.read_bytes(), str(path), "a file of results")
    except FileError as error:
        raise FileError(f"{error}; move it aside to start a new one") from None


def append_record(path: Path, entries: list[dict[str, Any]]) -> Path:
    from filelock import FileLock  # slow to import, and most runs save nothing

    time = datetime.now().astimezone().isoformat(timespec="seconds")
    with FileLock(path.with_name(f".{path.name}.lock")):
        records = read_records(path)
        records.runs += [{"time": time} | entry for entry in entries]
        save(path, records.model_dump_json(indent=2).encode(), overwrite=True)
    return path
