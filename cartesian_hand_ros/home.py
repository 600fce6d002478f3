"""The user's folder: their tasks, flows, scenes, hands and calibration."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_config_path

from .errors import HandError, UnknownNameError

FILE_SUFFIXES = (".yml", ".yaml")


def home() -> Path:
    """`$CARTESIAN_HAND_HOME`, by default the platform's config folder."""
    chosen = os.environ.get("CARTESIAN_HAND_HOME")
    return Path(chosen).expanduser().absolute() if chosen else user_config_path("cartesian_hand")


def is_yaml(path: Path | str) -> bool:
    return Path(path).suffix.lower() in FILE_SUFFIXES


def files_by_name(shipped: Path, folder: str, *suffixes: str) -> dict[str, Path]:
    """Shipped files and those in the user's `folder`, by stem. The user's take precedence."""
    return {
        path.stem: path for place in (shipped, home() / folder) for path in _files(place, suffixes)
    }


def file_named(kind: str, name: str, shipped: Path, folder: str) -> Path:
    """One YAML file of `files_by_name`. A name is never read as a path."""
    paths = files_by_name(shipped, folder, *FILE_SUFFIXES)
    if name not in paths:
        raise UnknownNameError(kind, name, paths)
    twins = [path for path in _files(paths[name].parent, FILE_SUFFIXES) if path.stem == name]
    if len(twins) > 1:
        raise HandError(f"{twins[0]} and {twins[1].name} are both the {kind} {name!r}; remove one")
    return paths[name]


def _files(place: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """Editors' backups and locks have another suffix, or begin with a dot."""
    return sorted(
        path for path in place.glob("[!_.]*") if path.suffix.lower() in suffixes and path.is_file()
    )


def save(path: Path, content: bytes, *, overwrite: bool = False) -> None:
    """Write a file whole or not at all."""
    with saving(path, overwrite=overwrite) as draft:
        draft.write_bytes(content)


@contextmanager
def saving(path: Path, *, overwrite: bool = False) -> Iterator[Path]:
    """Yields a draft to write, which becomes `path` if the block ends without an error."""
    if overwrite:
        path = path.resolve()  # a link stays a link, and its target may be on another disk
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
        draft = Path(scratch, path.name)
        yield draft
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        if overwrite:
            draft.replace(path)
            return
        try:
            path.hardlink_to(draft)
        except FileExistsError:
            raise HandError(f"{path} already exists") from None
