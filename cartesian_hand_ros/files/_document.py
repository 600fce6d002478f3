"""A model that remembers its file, so that any later problem can be given a line."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError

from ..errors import HandError
from ._model import MOST_PROBLEMS_SHOWN, NEWER, Problem, explain
from ._tree import Keys, Located, Node, UnreadableError, build

MOST_BYTES = 2**20

Model = TypeVar("Model", bound=BaseModel)


class FileError(HandError):
    """All that is wrong with a file, one problem to a line."""


@dataclass(frozen=True)
class Document(Generic[Model]):
    model: Model
    source: str
    _root: Node = field(repr=False)
    _malformed: Sequence[Located] = ()

    def refuse(self, problems: Iterable[Problem]) -> None:
        """Raise a FileError if there are `problems`, whose keys count from the top of the file."""
        if located := [*self._malformed, *(self._root.locate(*problem) for problem in problems)]:
            raise _error(self.source, located)


def loads(
    model: type[Model],
    text: str | bytes,
    source: str,
    salvage: Callable[[Any], Model | None] | None = None,
) -> Document[Model]:
    """Validate YAML. Errors name `source` as the file.

    Where `salvage` makes a model of malformed data, the errors wait for `Document.refuse`.
    """
    content = text if isinstance(text, bytes) else text.encode(errors="surrogatepass")
    if len(content) > MOST_BYTES:
        raise FileError(f"{source}: larger than the limit of 1 MB")
    try:
        root, problems = build(content)
    except UnreadableError as error:
        line, message = error.args
        raise _error(source, [(line, (), message)]) from None
    try:
        valid = model.model_validate(root.value)
    except ValidationError as error:
        reported = {problem[:2] for problem in problems}
        located = (root.locate(*problem) for problem in explain(error))
        problems += [problem for problem in located if problem[:2] not in reported]
    if not problems:
        return Document(valid, source, root)
    if newer := [problem for problem in problems if _is_newer(*problem[1:])]:
        raise _error(source, newer)  # the rest may be no mistakes at all
    if salvage and len(problems) <= MOST_PROBLEMS_SHOWN and (sound := salvage(root.value)):
        return Document(sound, source, root, problems)
    raise _error(source, problems)


def load(
    model: type[Model], path: Path | str, salvage: Callable[[Any], Model | None] | None = None
) -> Document[Model]:
    try:
        with Path(path).open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise FileError(f"{path}: {error.strerror}") from None
    return loads(model, content, str(path), salvage)


def parse(model: type[Model], text: str | bytes, source: str) -> Model:
    return loads(model, text, source).model


def read(model: type[Model], path: Path | str) -> Model:
    return load(model, path).model


def from_json(model: type[Model], content: bytes, source: str, kind: str) -> Model:
    """Read what this product wrote. `kind` says what that should be, as in "a snapshot"."""
    try:
        return model.model_validate_json(content)
    except ValidationError as error:
        for keys, message in explain(error):
            if _is_newer(keys, message):
                raise FileError(f"{source}: version {message}") from None
        raise FileError(f"{source} is damaged, or is not {kind}") from None


def _is_newer(keys: Sequence[str | int], message: str) -> bool:
    return tuple(keys) == ("version",) and NEWER in message


def _error(source: str, problems: list[Located]) -> FileError:
    ordered = sorted(dict.fromkeys(problems), key=lambda problem: problem[0])
    lines = [
        f"{source}:{line}: {_dotted(keys)}{message}"
        for line, keys, message in ordered[:MOST_PROBLEMS_SHOWN]
    ]
    if len(ordered) > len(lines):
        lines.append(f"{source}: and more")
    return FileError("\n".join(lines))


def _dotted(keys: Keys) -> str:
    path = "".join(f"[{key}]" if isinstance(key, int) else f".{key[:80]}" for key in keys)
    return f"{path.removeprefix('.')}: " if keys else ""
