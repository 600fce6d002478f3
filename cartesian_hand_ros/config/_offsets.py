"""The calibration file: for each hand, the encoder readings at its seven stops, in ID order.

The original's `zero_offsets.json` has the same shape, less the version and the scale, so the two
programs can share one file.
"""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock

from ..errors import HandError
from ..files import VERSION
from ..home import home, save
from ._hand import N_DOF, HandConfig

MOCK_OFFSET = 6000  # what the original's mock bus records for every joint
MOST_COUNTS = 0x7FFF
USUAL_MM_PER_COUNT = HandConfig("any").mm_per_count
IMPORTED = "it is imported, and the original software does not confirm its stops"


class Calibration(NamedTuple):
    """One with a `doubt` is not to be trusted until a zero has found the stops again."""

    offsets: list[int]
    doubt: str
    mm_per_count: float = USUAL_MM_PER_COUNT  # the scale under which it was found

    def stop(self, hand: HandConfig, dof: int) -> int:
        return self.offsets[hand.servo_ids[dof] - hand.first_servo_id]


def calibration_path() -> Path:
    """`$CARTESIAN_HAND_CALIB`, by default `zero_offsets.json` in the user's folder."""
    chosen = os.environ.get("CARTESIAN_HAND_CALIB")
    return Path(chosen).expanduser().absolute() if chosen else home() / "zero_offsets.json"


CALIB_PATH = calibration_path()


def load_calibration(
    name: str, n_dof: int = N_DOF, path: Path | str | None = None
) -> Calibration | None:
    """None if this hand was never zeroed. A damaged file is an error."""
    path = Path(path or calibration_path())
    entries = _entries(path)
    if name not in entries:
        return None
    entry = entries[name] if isinstance(entries[name], dict) else {"offsets": entries[name]}
    if not _is_count(version := entry.get("version", VERSION)) or version < 1:
        raise _damaged(path, f"{name} has {version!r} for the number of its version")
    if version > VERSION:
        raise HandError(
            f"{path} has version {version} for {name}, which needs a newer release of "
            f"cartesian-hand; this one reads version {VERSION}"
        )
    offsets = entry.get("offsets")
    if not isinstance(offsets, list) or len(offsets) != n_dof or not all(map(_is_count, offsets)):
        raise _damaged(path, f"{name} needs {n_dof} whole numbers as its offsets")
    if offsets == [MOCK_OFFSET] * n_dof:
        return None
    doubt = str(entry.get("doubt") or "") if "version" in entry else IMPORTED
    if not isinstance(scale := entry.get("mm_per_count", USUAL_MM_PER_COUNT), float):
        raise _damaged(path, f"{name} has {scale!r} for its mm_per_count")
    return Calibration(list(map(int, offsets)), doubt, scale)


def load_offsets(name: str, n_dof: int = N_DOF, path: Path | str | None = None) -> list[int] | None:
    calibration = load_calibration(name, n_dof, path)
    return calibration.offsets if calibration else None


def save_offsets(
    name: str,
    offsets: Iterable[int],
    path: Path | str | None = None,
    mm_per_count: float = USUAL_MM_PER_COUNT,
) -> None:
    """Replace this hand's entry and keep the others. A damaged file is left as it is."""
    counts = [int(offset) for offset in offsets]
    if len(counts) != N_DOF or not all(map(_is_count, counts)):
        raise HandError(f"a calibration is {N_DOF} encoder readings, got {counts}")
    now = datetime.now().astimezone().isoformat(timespec="seconds")
    with _changing(name, Path(path or calibration_path())) as entries:
        entries[name] = {
            "version": VERSION,
            "offsets": counts,
            "mm_per_count": mm_per_count,
            "timestamp": now,
        }


def doubt_calibration(name: str, why: str) -> bool:
    """Note in this hand's entry why it is not to be trusted. Returns whether it was until now."""
    saved = load_calibration(name)
    if not saved or saved.doubt:
        return False
    with _changing(name, calibration_path()) as entries:
        entries[name]["doubt"] = why
    return True


@contextmanager
def _changing(name: str, path: Path) -> Iterator[dict[str, Any]]:
    try:
        with FileLock(path.with_name(f".{path.name}.lock"), timeout=5):
            load_calibration(name, path=path)
            entries = _entries(path)
            yield entries
            save(path, (json.dumps(entries, indent=2) + "\n").encode(), overwrite=True)
    except OSError as error:
        raise HandError(f"cannot save the calibration in {path}: {error}") from error


def _entries(path: Path) -> dict[str, Any]:
    try:
        entries = json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise HandError(f"cannot read the calibration in {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise _damaged(path, str(error)) from error
    if not isinstance(entries, dict):
        raise _damaged(path, "expected an entry for each hand's name")
    return entries


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for key, value in pairs:
        if key in entries:
            raise ValueError(f"{key!r} appears twice")
        entries[key] = value
    return entries


def _is_count(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) <= MOST_COUNTS and value == int(value)


def _damaged(path: Path, why: str) -> HandError:
    return HandError(f"{path} is damaged ({why}); repair it, or move it away and run zero")
