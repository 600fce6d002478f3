"""Any task as an action, with its Config's fields for parameters."""

from collections.abc import Callable, Iterator, Mapping
from difflib import get_close_matches
from functools import cached_property, partial
from typing import Any

from torch import Tensor

from .. import tasks
from ..actions import Performer, Stage
from ..errors import TaskError
from ..goals import Goal
from ..motions import as_policy
from ..policy import Policy
from ..scene import Scene, load_scene, scene_names
from ..scene.occasions import task_of
from ..tasks._reading import names_as_keys
from .task_fields import check_safeguards, configured, settable_fields

DEFAULT_SCENE = "bottle"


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
        self.cfg = configured(name, parameters)
        check_safeguards(name, self.cfg)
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
    for name in sorted(set(map(task_of, occasions)) - set(known)):
        if get_close_matches(name.lower(), known, n=1) == [task]:
            raise TaskError(f"the scene has goals for {name!r}, which is no task; is it {task}?")
