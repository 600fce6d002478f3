"""Any task as an action, with its Config's fields for parameters."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import Field, fields
from difflib import get_close_matches
from functools import cached_property, partial
from typing import Any, get_type_hints

from pydantic import ConfigDict, TypeAdapter, ValidationError
from torch import Tensor

from .. import tasks
from ..actions import Performer, Stage
from ..errors import TaskError, UnknownNameError
from ..files import refusal
from ..goals import Goal
from ..motions import as_policy
from ..policy import Policy
from ..scene import Scene, load_scene, scene_names
from ..tasks._reading import ignores_config, names_as_keys

DEFAULT_SCENE = "bottle"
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


def default_scene(task: str) -> str:
    return _inherited(task, "scene") or DEFAULT_SCENE


def followed_task(task: str) -> str | None:
    """The task that leaves the hand as this one needs to find it."""
    return _inherited(task, "follows")


def _inherited(task: str, field: str) -> str | None:
    values = (getattr(tasks.config(name), field, None) for name in tasks.lineage(task))
    return next(filter(None, values), None)


class TaskAction(Performer):
    def __init__(self, name: str, parameters: Mapping[str, Any]) -> None:
        self.name = name
        self._module = tasks.module(name)
        self._lineage = tasks.lineage(name)
        self.cfg = _configured(name, parameters)
        _check_safeguards(name, self.cfg)
        self.sets_datum = tasks.sets_datum(name)
        self._after_datum = _after_datum(name, self.cfg) if self.sets_datum else None
        self.result_path = tasks.result_path(name)

    def phases(self, stage: Stage) -> Iterator[Policy]:
        options = {"cfg": self.cfg} if self.cfg else {}
        controller = self._module.build(stage.hand, self._start_mm(stage), **options)
        yield as_policy(controller, stage.hand, sets_datum=self.sets_datum)
        if self._after_datum:
            yield as_policy(self._after_datum(stage.hand, self._start_mm(stage)), stage.hand)

    def may_measure(self) -> list[str]:
        """For a task that, unlike a Sequence, says what it measures only once it has ended."""
        return [key for name in self._lineage for key in names_as_keys(tasks.module(name))]

    def goals_in(self, scene: Scene) -> list[Goal]:
        """What the scene asks of this task or, failing that, of the one that it builds on."""
        for name in self._lineage:
            goals = scene.goals_for(name, self._settings(name))
            _check_spelling([key for key in scene.goals if goals is None or " " in key], name)
            if goals is not None:
                return [goal.over("action") for goal in goals]
        return []

    def _settings(self, task: str) -> dict[str, Any]:
        """The fields of a task in the lineage, as far as this action's own Config sets them."""
        default = tasks.config(task)
        return {
            name: getattr(self.cfg, name, getattr(default, name))
            for name in settable_fields(default)
        }

    @cached_property
    def has_goals(self) -> bool:
        scene = default_scene(self.name)
        return scene in scene_names() and bool(self.goals_in(load_scene(scene)))

    @staticmethod
    def _start_mm(stage: Stage) -> Tensor:
        return stage.state.reading.position_mm.clone()


def _check_safeguards(task: str, cfg: Any) -> None:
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


def _after_datum(task: str, cfg: Any) -> Callable[..., Any] | None:
    """Its own, or else that of a task that it builds on, with a Config which that understands."""
    for name in (task, *tasks.ancestors(task)):
        if found := getattr(tasks.module(name), "after_datum", None):
            own = tasks.config(name)
            return partial(found, cfg=cfg if isinstance(cfg, type(own)) else own)
    return None


def _check_spelling(occasions: list[str], task: str) -> None:
    """Goals that are meant for this task but misname it would not judge it."""
    known = tasks.names()
    for name in sorted({occasion.partition(" ")[0] for occasion in occasions} - set(known)):
        if get_close_matches(name.lower(), known, n=1) == [task]:
            raise TaskError(f"the scene has goals for {name!r}, which is no task; is it {task}?")


def _configured(task: str, parameters: Mapping[str, Any]) -> Any:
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
