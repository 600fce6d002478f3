"""Tasks. One file is one task, here or in the user's `tasks/` folder; its stem is its name."""

import inspect
from collections.abc import Iterator
from dataclasses import MISSING, fields, is_dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from torch import Tensor

from ..config import HandConfig
from ..errors import HandError, TaskError
from ..home import home
from ..plugins import Plugins, explain, one_look
from ._reading import builds_called

_plugins = Plugins(__name__, "task")
including = _plugins.including


def names() -> list[str]:
    return _plugins.names()


def module(name: str) -> ModuleType:
    found = _plugins.module(name)
    if not callable(getattr(found, "build", None)):
        raise TaskError(f"task {name!r} has no build(hand, start_mm) in {found.__file__}")
    return found


@one_look()
def describe() -> dict[str, str]:
    """Each task's first line of documentation or, for a broken file, what is wrong with it."""
    return {name: summary(name) for name in names()}


def summary(name: str) -> str:
    try:
        config(name)
        return (inspect.getdoc(module(name)) or "").partition("\n")[0]
    except HandError as error:
        return str(error)


def make(name: str, hand: HandConfig, start_mm: Tensor, **kwargs: Any) -> Any:
    """What the task's `build` returns, given the [N, J] present positions."""
    return module(name).build(hand, start_mm, **kwargs)


def config(name: str) -> Any:
    """The task's default `Config`, or None if it has none."""
    factory = getattr(module(name), "Config", None)
    if factory is None:
        return None
    try:
        default = factory()
    except Exception as error:
        raise TaskError(f"task {name!r} has no default Config: {explain(error)}") from error
    if not is_dataclass(default):
        raise TaskError(f"the Config of task {name!r} must be a dataclass")
    _check_fields(name, default)
    return default


def tunables(name: str) -> dict[str, tuple[float, float, float]]:
    """The default, low and high of each field that has a tune range."""
    cfg = config(name)
    return {
        field.name: (getattr(cfg, field.name), *field.metadata["tune"])
        for field in (fields(cfg) if cfg else ())
        if "tune" in field.metadata
    }


@one_look()
def buttons() -> list[tuple[str, str]]:
    """The name and label of each working task that has a label."""
    return [(name, cfg.label) for name, cfg in _working_configs() if getattr(cfg, "label", "")]


def sets_datum(name: str) -> bool:
    return bool(getattr(config(name), "sets_datum", False))


def result_path(name: str) -> Path | None:
    """The file that the task's results are added to. A relative name is in the user's folder."""
    file = getattr(config(name), "save_json", None)
    return home() / Path(file).expanduser() if file else None


@one_look()
def lineage(name: str) -> list[str]:
    """The task, then the one task whose `build` it calls, and so on."""
    line = [name]
    while len(parents := _bases(line[-1]) - set(line)) == 1:
        line += parents
    return line


@one_look()
def ancestors(name: str) -> list[str]:
    """Every other task whose `build` it calls, by any way. The nearest come first."""
    found = [name]
    for each in found:
        found += sorted(_bases(each) - set(found))
    return found[1:]


def _bases(name: str) -> set[str]:
    """The other tasks whose `build` it calls."""
    return set(names()).intersection(builds_called(module(name))) - {name}


def _check_fields(name: str, cfg: Any) -> None:
    for field in fields(cfg):
        written = getattr(type(cfg), field.name, None)
        is_value = isinstance(written, int | float | str | tuple)
        if is_value and field.default is not MISSING and written is not field.default:
            raise TaskError(
                f"the Config of task {name!r} would ignore {field.name} = {written!r}; "
                "give that field a type, and its class @dataclass"
            )
        span = field.metadata.get("tune", (0, 1))
        if not (isinstance(span, tuple | list) and len(span) == 2 and span[0] <= span[1]):
            raise TaskError(f"{field.name} of task {name!r} must tune over (low, high), not {span}")


def _working_configs() -> Iterator[tuple[str, Any]]:
    for name in names():
        try:
            yield name, config(name)
        except HandError:
            continue
