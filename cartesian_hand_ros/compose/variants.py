"""A task's file with other numbers: it reuses its base, and is judged by the same goals."""

import inspect
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from .. import tasks
from ..errors import HandError
from ..flow.task_action import TaskAction
from ..flow.task_fields import settable_fields
from ..home import save
from . import _source
from ._saving import SHIPPED, task_path

OWN_NAMES = ("build", "cfg", "hand", "kwargs", "partial", "start_mm", "after_datum")


def save_variant(
    name: str,
    base_task: str,
    overrides: Mapping[str, Any],
    docstring: str,
    overwrite: bool = False,
) -> Path:
    """Write `name`, which is `base_task` with these defaults, into the user's folder."""
    path = variant_path(name, base_task)
    save(path, _variant_source(base_task, overrides, docstring).encode(), overwrite=overwrite)
    return path


def variant_path(name: str, base_task: str) -> Path:
    """Where that variant would be saved. Refuses one that could not run from there."""
    path, base_file = task_path(name), Path(inspect.getfile(tasks.module(base_task)))
    if name in tasks.lineage(base_task):
        raise HandError(f"a variant of {base_task} builds on {name}, so it needs another name")
    if base_file.parent not in (SHIPPED, path.parent) or not base_task.isidentifier():
        raise HandError(
            f"a variant imports its base: put {base_file.name} in {path.parent}, "
            "under a name that Python can import"
        )
    if tasks.config(base_task) is None:
        raise HandError(f"task {base_task!r} has no Config, so it has no fields to vary")
    return path


def _variant_source(task: str, overrides: Mapping[str, Any], docstring: str) -> str:
    try:
        cfg = TaskAction(task, overrides).cfg  # converted and checked, as for a run
    except ValidationError as error:
        problems = (f"{each['loc'][0]}: {each['msg']}" for each in error.errors())
        raise HandError("; ".join(problems)) from None
    values = {name: getattr(cfg, name) for name in settable_fields(cfg) if name in overrides}
    for name, value in values.items():
        if type(value) not in (bool, int, float, str, type(None)):
            raise HandError(f"{name} must be one number, flag or text to be saved, got {value!r}")
    if getattr(cfg, "label", ""):
        if "label" not in (field.name for field in fields(cfg)):
            raise HandError(f"a variant needs a label of its own; write `label: str` in {task}")
        values = {"label": ""} | values  # or the page would show the base's button twice
    base = "base" if task in OWN_NAMES else task
    settings = (f"{name}={_source.literal(value)}" for name, value in values.items())
    arguments = ["hand", "start_mm", "cfg=cfg or Config()", "**kwargs"]
    lines = [
        "from functools import partial",
        "",
        f"from . import {task}" + (f" as {base}" if base != task else ""),
        "",
        _source.bracketed("Config = partial(", [f"{base}.Config", *settings]),
        *([f"after_datum = {base}.after_datum"] * hasattr(tasks.module(task), "after_datum")),
        "",
        "",
        "def build(hand, start_mm, cfg=None, **kwargs):",
        _source.indented(_source.bracketed(f"return {base}.build(", arguments, depth=1)),
    ]
    return _source.module(docstring.strip() or f"A variant of {task}.", lines)
