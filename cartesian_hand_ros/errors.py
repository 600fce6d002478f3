"""What is raised for bad input or set-up. A task that fails is data, not an exception."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from functools import lru_cache

MOST_NAMES_LISTED = 12


class HandError(Exception):
    """Bad input or set-up. The message is complete enough to show without a traceback."""


class TaskError(HandError):
    """A task that cannot run as it is written."""


class UnknownNameError(HandError, KeyError):
    """A name that is not among the valid ones."""

    def __init__(self, kind: str, name: object, known: Iterable[str]) -> None:
        super().__init__(kind, name, sorted(known))
        self.name = name

    def __str__(self) -> str:
        kind, name, known = self.args
        return f"unknown {kind} {name!r}; {suggest(str(name), known)}"


@contextmanager
def needing_extra(extra: str, purpose: str) -> Iterator[None]:
    """Round the imports of an optional package."""
    try:
        yield
    except ImportError as error:
        install = f"run pip install '.[{extra}]' in the source folder"
        raise HandError(f"{purpose} needs a package that is missing ({error}): {install}") from None


def suggest(name: str, known: Iterable[str]) -> str:
    """The near matches for `name` or, where there are none, the valid names."""
    return _suggestion(name[:100], tuple(sorted(known)))


@lru_cache  # a long file repeats its mistakes
def _suggestion(name: str, names: tuple[str, ...]) -> str:
    if near := get_close_matches(name, names):
        return f"did you mean {' or '.join(near)}?"
    if not names:
        return "there are none"
    more = ", ..." if len(names) > MOST_NAMES_LISTED else ""
    return f"choose from {', '.join(names[:MOST_NAMES_LISTED])}{more}"
