"""A call of `backends.run`, as text to paste."""

import shlex
from collections.abc import Mapping
from typing import Any

from ..config import HandConfig
from ..scene import Scene

FLAGS = {"most_seconds": "--time-limit"}


def spelt_out(task: str, keywords: Mapping[str, Any], settings: Mapping[str, Any]) -> str:
    """A command where one can say it all. Else Python, with `scene` and `hand` for the objects."""
    if all(
        isinstance(each, str | int | float) for each in (*keywords.values(), *settings.values())
    ):
        return _command(task, keywords, settings)
    arguments = [
        f"{keyword}={keyword if isinstance(value, Scene | HandConfig) else repr(value)}"
        for keyword, value in {**keywords, "overrides": dict(settings)}.items()
    ]
    return f"backends.run({task!r}, {', '.join(arguments)})"


def _command(task: str, keywords: Mapping[str, Any], settings: Mapping[str, Any]) -> str:
    words = ["cartesian-hand", "run", task]
    for keyword, value in keywords.items():
        flag = FLAGS.get(keyword, f"--{keyword.replace('_', '-')}")
        words += [flag] if value is True else [flag, str(value)]
    for name, value in settings.items():
        words += ["--set", f"{name}={value}"]
    return shlex.join(words)
