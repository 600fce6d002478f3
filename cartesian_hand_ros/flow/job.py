"""What a user asked to run: a task or a flow, by name, file or text."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import files, tasks
from ..errors import HandError, UnknownNameError
from ..home import FILE_SUFFIXES, file_named, files_by_name, is_yaml
from ..plugins import one_look
from ..scene import scene_names
from .salvage import salvage
from .schema import ActionConfig, FlowFile, TaskConfig
from .task_action import DEFAULT_SCENE, default_scene, followed_task
from .task_fields import settable_fields

SHIPPED_FLOWS = Path(__file__).with_name("examples")
NEED_AN_ARM = {"pick", "place", "navigate"}
SCENE_WITH_AN_ARM = "tabletop"


def flow_files() -> dict[str, Path]:
    return files_by_name(SHIPPED_FLOWS, "flows", *FILE_SUFFIXES)


@dataclass(frozen=True)
class Job:
    """`document` is the file that the flow came from; a bare task has none."""

    flow: FlowFile
    document: files.Document[FlowFile] | None = None

    @classmethod
    def named(cls, name: str, overrides: Mapping[str, Any] | None = None) -> "Job":
        """A task or a flow, shipped or in the user's folder. A name is never read as a path."""
        is_task, flows = name in tasks.names(), flow_files()
        if is_task and name in flows:
            raise HandError(f"{name!r} is both a task and the flow {flows[name]}; rename one")
        if is_task:
            action = ActionConfig(
                stereotype=name, name=name, extra_parameters=dict(overrides or {})
            )
            return cls(FlowFile(task=TaskConfig(name=name, actions=[action])))
        if name not in flows:
            raise UnknownNameError("task", name, [*tasks.names(), *flows])
        return cls.of(file_named("flow", name, SHIPPED_FLOWS, "flows"), overrides)

    @classmethod
    @one_look()
    def of(cls, flow: Path | str, overrides: Mapping[str, Any] | None = None) -> "Job":
        """From a flow's file, or from its text."""
        if overrides:
            raise HandError("a flow has no fields to set; edit its actions' extra_parameters")
        if isinstance(flow, Path):
            document = files.load(FlowFile, flow, salvage)
        else:
            document = files.loads(FlowFile, flow, "flow", salvage)
        return cls(document.model, document)

    @property
    @one_look()
    def scene(self) -> str:
        """The scene to simulate, where the caller names none."""
        if scene := self.flow.scene:
            if scene not in scene_names():
                self.refuse([(["scene"], str(UnknownNameError("scene", scene, scene_names())))])
            return scene
        names = tasks.names()
        used = [action.stereotype for action in self.flow.task.actions]
        if not (task := next((each for each in used if each in names), None)):
            return DEFAULT_SCENE if NEED_AN_ARM.isdisjoint(used) else SCENE_WITH_AN_ARM
        try:
            return default_scene(task)
        except HandError:
            return DEFAULT_SCENE  # planning reports a broken task, along with every other problem

    def from_scratch(self) -> "Job":
        """For a simulation that starts afresh: a bare task comes after the one that it `follows`.

        The two share the fields that both have.
        """
        if self.document:
            return self
        [action] = self.flow.task.actions
        actions, given = [action], action.extra_parameters
        while earlier := followed_task(actions[0].stereotype):
            if earlier in (each.stereotype for each in actions):
                raise HandError(f"task {earlier!r} follows itself")
            known = settable_fields(tasks.config(earlier))
            shared = {name: value for name, value in given.items() if name in known}
            actions[:0] = Job.named(earlier, shared).flow.task.actions
        if len(actions) == 1:
            return self
        return Job(FlowFile(scene=self.scene, task=TaskConfig(name=action.name, actions=actions)))

    def refuse(self, problems: Iterable[files.Problem]) -> None:
        """Raise a HandError for these problems, if there are any."""
        if self.document:
            self.document.refuse(problems)
        elif lines := [_for_bare_task(*problem) for problem in problems]:
            raise HandError(f"{self.flow.task.name}: {'; '.join(dict.fromkeys(lines))}")


@contextmanager
def open_job(task: Path | str, overrides: Mapping[str, Any] | None = None) -> Iterator[Job]:
    """A task or a flow, by name or from a file."""
    path = Path(task)
    if path.suffix == ".py":
        if not path.is_file():
            raise HandError(f"{path}: No such file")
        with tasks.including(path):
            yield Job.named(path.stem, overrides)
    elif is_yaml(path) or len(path.parts) > 1 or (path.suffix and path.is_file()):
        yield Job.of(path, overrides)
    else:
        yield Job.named(str(task), overrides)


def _for_bare_task(keys: Iterable[str | int], message: str) -> str:
    *before, last = keys
    is_field = before[-1] == "extra_parameters"
    return f"{last} {message}" if is_field and message.startswith("should") else message


def parse_overrides(settings: Iterable[str]) -> dict[str, str]:
    overrides: dict[str, str] = {}
    for setting in settings:
        name, equals, value = (part.strip() for part in setting.partition("="))
        if not (name and equals):
            raise HandError(f"expected FIELD=VALUE, got {setting!r}")
        if overrides.setdefault(name, value) != value:
            raise HandError(f"{name} is set twice, to {overrides[name]} and to {value}")
    return overrides
