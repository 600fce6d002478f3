"""The fields of a task's Config: which can be set, to what, and which ask a question."""

from collections.abc import Mapping
from dataclasses import Field, fields
from typing import Any, get_type_hints

from pydantic import ConfigDict, TypeAdapter, ValidationError
from torch import Tensor

from .. import tasks
from ..errors import TaskError, UnknownNameError
from ..files import refusal
from ..tasks._reading import ignores_config

# These describe the task itself. Set from outside, they could aim a write at any file.
FIXED_FIELDS = ("label", "scene", "follows", "sets_datum", "save_json")


def settable_fields(cfg: Any) -> dict[str, Field[Any]]:
    every = fields(cfg) if cfg else ()
    return {field.name: field for field in every if field.init and field.name not in FIXED_FIELDS}


def unconfirmed(cfg: Any) -> dict[str, str]:
    """By field, the questions that need a yes before the task moves a hand that is in use."""
    return {
        name: field.metadata["confirm"]
        for name, field in settable_fields(cfg).items()
        if "confirm" in field.metadata and not getattr(cfg, name)
    }


def check_safeguards(task: str, cfg: Any) -> None:
    """A task that builds on another must ask its questions, and say what becomes of its datum."""
    asked = [name for name, field in settable_fields(cfg).items() if "confirm" in field.metadata]
    for base in tasks.ancestors(task):
        lacking = [name for name in unconfirmed(tasks.config(base)) if name not in asked]
        if tasks.sets_datum(base) and not hasattr(cfg, "sets_datum"):
            lacking.append("sets_datum")
        if lacking:
            raise TaskError(
                f"task {task!r} builds on {base}, so its Config needs {' and '.join(lacking)} "
                f"as {base}.Config has them; derive it from that"
            )


def configured(task: str, parameters: Mapping[str, Any]) -> Any:
    cfg = tasks.config(task)
    if not parameters:
        return cfg
    if cfg is None:
        raise TaskError(f"task {task!r} has no Config, so it has no fields to set")
    if parameters.keys() - unconfirmed(cfg) and ignores_config(tasks.module(task)):
        raise TaskError(f"the build of task {task!r} never reads cfg, so no field can be set")
    known, hints = settable_fields(cfg), get_type_hints(type(cfg))
    values, problems = {}, []
    for name, value in parameters.items():
        try:
            if name not in known:
                raise UnknownNameError("field", name, known)
            values[name] = _converted(value, hints[name], known[name])
        except (UnknownNameError, ValueError) as error:
            problems.append(([name], str(error)))
    if problems:
        raise refusal(problems)
    return tasks.module(task).Config(**values)  # afresh, for any field that follows from these


def _converted(value: Any, hint: Any, field: Field[Any]) -> Any:
    """`value` may be text from a command line, or a tensor with a value for each env."""
    adapter = TypeAdapter(
        hint, config=ConfigDict(allow_inf_nan=False, arbitrary_types_allowed=True)
    )
    if not isinstance(value, Tensor):
        return _checked(value, adapter, field)
    for each in value.unique().tolist():
        _checked(each, adapter, field)
    return value


def _checked(value: Any, adapter: TypeAdapter[Any], field: Field[Any]) -> Any:
    try:
        converted = adapter.validate_python(value)
    except ValidationError as error:
        complaint = error.errors()[0]["msg"].removeprefix("Input ").partition(",")[0]
        raise ValueError(f"{complaint}, got {value!r}") from None
    if isinstance(value, bool) and not isinstance(converted, bool):
        raise ValueError(f"should be a number, got {str(value).lower()}")
    if "limits" in field.metadata:
        low, high = field.metadata["limits"]
        if not low <= converted <= high:
            raise ValueError(f"should be from {low:g} to {high:g}, got {converted:g}")
    return converted
