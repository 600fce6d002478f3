"""Packages in which one file is one thing, whether shipped or saved in the user's folder."""

import importlib
import inspect
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from types import ModuleType
from typing import Any

from .errors import HandError, UnknownNameError
from .home import files_by_name, home

_looked_at: ContextVar["set[Plugins] | None"] = ContextVar("looked_at", default=None)


@contextmanager
def one_look() -> Iterator[None]:
    """In this block each folder is read once. Outside it, every look-up reads it afresh."""
    outer = _looked_at.get()
    token = _looked_at.set(set() if outer is None else outer)
    try:
        yield
    finally:
        _looked_at.reset(token)


class Plugins:
    """The modules of `package` and of the user's folder of the same name.

    The user's files are imported into the package, so relative imports work alike in both.
    """

    def __init__(self, package: str, kind: str) -> None:
        self._package = sys.modules[package]
        self._kind = kind
        self._shipped = Path(self._package.__path__[0])
        self._guests: list[Path] = []
        self._names: set[str] = set()
        self._sources: dict[Path, tuple[int, int]] = {}
        self._refresh()

    def names(self) -> list[str]:
        self._look()
        return sorted(self._names)

    @contextmanager
    def including(self, file: Path) -> Iterator[None]:
        """In this block, a file from anywhere counts as one of the user's, as do its neighbours."""
        self._guests.insert(0, file.absolute())
        try:
            self._refresh()
            yield
        finally:
            del self._guests[0]
            self._refresh()

    def module(self, name: str) -> ModuleType:
        """The module as it is on disk now."""
        self._look()
        if name not in self._names:
            raise UnknownNameError(self._kind, name, self._names)
        qualified = f"{self._package.__name__}.{name}"
        if "." in name or not self._is_module(name):
            raise HandError(f"{name!r} cannot name a {self._kind}; rename {name}.py")
        # Cached bytecode would hide an edit made within the same second.
        previous, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        try:
            return importlib.import_module(qualified)
        except (Exception, SystemExit) as error:
            raise HandError(f"{self._kind} {name!r} does not load: {explain(error)}") from error
        finally:
            sys.dont_write_bytecode = previous

    def subclass(self, name: str, base: type) -> Any:
        """The one complete subclass of `base` that the module defines."""
        module = self.module(name)
        classes = {
            value
            for value in vars(module).values()
            if isinstance(value, type) and value.__module__ == module.__name__
            if issubclass(value, base) and not inspect.isabstract(value)
        }
        if len(classes) != 1:
            methods = " and ".join(sorted(getattr(base, "__abstractmethods__", ())))
            raise HandError(
                f"{module.__file__} must define one {base.__name__} subclass with a {methods} "
                f"method, but defines {len(classes)}"
            )
        return classes.pop()

    def _is_module(self, name: str) -> bool:
        """Importing any other would replace one of the package's own names, such as `config`."""
        taken = vars(self._package).get(name)
        return taken in (None, sys.modules.get(f"{self._package.__name__}.{name}"))

    def _look(self) -> None:
        looked_at = _looked_at.get()
        if looked_at is None or self not in looked_at:
            self._refresh()
        if looked_at is not None:
            looked_at.add(self)

    def _refresh(self) -> None:
        """If any of the user's files changed, forget them all, since they may import each other."""
        folders = [*(guest.parent for guest in self._guests), home() / self._shipped.name]
        self._package.__path__[:] = [str(folder) for folder in (*folders, self._shipped)]
        found = files_by_name(self._shipped, self._shipped.name, ".py")
        self._names = {*found, *(guest.stem for guest in self._guests)}
        sources = {}
        for path in (path for folder in folders for path in folder.glob("[!.]*.py")):
            with suppress(OSError):  # an editor may be replacing it just now
                stat = path.stat()
                sources[path] = stat.st_ctime_ns, stat.st_size
        if sources == self._sources:
            return
        for path in sources | self._sources:
            qualified = f"{self._package.__name__}.{path.stem}"
            if qualified in sys.modules and self._is_module(path.stem):
                del sys.modules[qualified]
                vars(self._package).pop(path.stem, None)
        self._sources = sources
        importlib.invalidate_caches()


def explain(error: BaseException) -> str:
    """One line on an exception from a user's code, with the place in that code."""
    frames = traceback.extract_tb(error.__traceback__)
    ours = (str(Path(__file__).parent), sys.prefix, sys.base_prefix, "<")
    theirs = [
        frame
        for frame in frames
        if frame.filename.startswith(str(home())) or not frame.filename.startswith(ours)
    ]
    place = f" ({theirs[-1].filename}, line {theirs[-1].lineno})" if theirs else ""
    kind = "" if isinstance(error, HandError) else f"{type(error).__name__}: "
    message = " ".join(str(error).split())
    return f"{kind}{message}{'' if place in message else place}"
