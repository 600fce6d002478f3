"""The user's folder: their tasks, flows, scenes, hands and calibration."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_config_path

from .errors import HandError

FILE_SUFFIXES = (".yml", ".yaml")


def home() -> Path:
    """`$CARTESIAN_HAND_HOME`, by default the platform's config folder."""
    chosen = os.environ.get("CARTESIAN_HAND_HOME")
    return Path(chosen).expanduser().absolute() if chosen else user_config_path("cartesian_hand")


def files_by_name(shipped: Path, folder: str, *suffixes: str) -> dict[str, Path]:
    """Shipped files and those in the user's `folder`, by stem. The user's take precedence."""
    return {
        path.stem: path
        for place in (shipped, home() / folder)
        for suffix in suffixes
        for path in sorted(place.glob(f"*{suffix}"))
        if not path.name.startswith(("_", ".")) and path.is_file()
    }


def save(path: Path, content: bytes, *, overwrite: bool = False) -> None:
    """Write a file whole or not at all."""
    with saving(path, overwrite=overwrite) as draft:
        draft.write_bytes(content)


@contextmanager
def saving(path: Path, *, overwrite: bool = False) -> Iterator[Path]:
    """Yields a draft to write, which becomes `path` if the block ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
        draft = Path(scratch, path.name)
        yield draft
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        if overwrite:
            draft.replace(path.resolve())
            return
        try:
            path.hardlink_to(draft)
        except FileExistsError:
            raise HandError(f"{path} already exists") from None
