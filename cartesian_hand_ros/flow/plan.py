"""Checks all of a job against the hand and its scene, before anything moves."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import torch
from pydantic import ValidationError

from .. import tasks
from ..actions import Performer, stereotype_class, stereotypes
from ..errors import HandError, UnknownNameError
from ..files import MOST_PROBLEMS_SHOWN, Problem
from ..goals import Goal, UnobservableError
from ..home import home
from ..plugins import explain, one_look
from .job import Job
from .records import read_records
from .rehearsal import Rehearsal
from .retry import rules_for
from .rig import Rig
from .schema import ActionConfig, TaskConfig
from .task_action import TaskAction
from .task_fields import unconfirmed

__all__ = ["Plan", "Rig", "Step", "goal_problems", "plan"]

Keys = tuple[str | int, ...]  # a place in the flow's file


@dataclass(frozen=True)
class Step:
    """An action that is ready to run. `goals` are the scene's for it, then its own.

    It is `unobserved` where a scene has goals for it that cannot be checked on this rig, or no
    goal looks at what a task did.
    """

    config: ActionConfig
    performer: Performer
    goals: list[Goal]
    snapshot_folder: Path | None
    unobserved: bool = False


@dataclass(frozen=True)
class Plan:
    """`needs` is what it asks of a cell: to move the `wrist` or the `base`, or to `watch` them."""

    task: TaskConfig
    steps: list[Step]
    rig: Rig
    needs: frozenset[str]
    benchmark: tuple[Goal, ...] = ()  # judged last, in an evaluation

    @property
    def goals(self) -> list[Goal]:
        return [*(goal for step in self.steps for goal in step.goals), *self.task.goals]


@one_look()
def plan(
    job: Job, rig: Rig, *, services: bool = False, confined: bool = False, benchmark: bool = False
) -> Plan:
    """Raises a HandError that lists every problem.

    `services` says that ROS services can be asked. A `confined` job, such as one from the network,
    writes only inside the user's `snapshots/`. With `benchmark`, those goals are judged too.
    """
    task, further = job.flow.task, job.flow.benchmark.goals
    planner = _Planner(job, rig, services, confined)
    steps = [planner.step(("task", "actions", i), action) for i, action in enumerate(task.actions)]
    planner.check_goals(("task", "goals"), task.goals)
    if rig.scene and task.name in rig.scene.goals and task.name not in tasks.names():
        why = "the scene has goals under this name, but they judge only tasks; move them here"
        planner.problems.append((("task", "name"), why))
    if benchmark or rig.simulated:
        planner.check_goals(("benchmark", "goals"), further)
    job.refuse(planner.problems)

    needs = planner.rehearsal.moved
    if rig.cell and rig.cell.base_frame and any(each.wait_robot_stopped for each in task.actions):
        needs.add("watch")
    judged_last = tuple(further) if benchmark else ()
    return Plan(task, [step for step in steps if step], rig, frozenset(needs), judged_last)


def goal_problems(keys: Keys, goal: Goal, rig: Rig) -> Iterator[Problem]:
    try:
        _try_goal(goal, rig)
    except Exception as error:
        unknown = error.name if isinstance(error, UnknownNameError) else None
        field = [name for name, value in goal if unknown and value == unknown]
        yield (*keys, *field[:1]), explain(error)


def _try_goal(goal: Goal, rig: Rig) -> None:
    """Raises whatever would keep it from being judged."""
    flags, shape = goal.check(rig.outline).satisfied, rig.state.contact.shape[:1]
    if not (torch.is_tensor(flags) and (flags.dtype, flags.shape) == (torch.bool, shape)):
        raise HandError(f"the verdict of {goal.stereotype} must be an [N] tensor of bool")


def _check_writable(folder: Path, what: str) -> None:
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise HandError(f"cannot save {what} under {nearest}")


class _Planner:
    """Notes each problem, and goes on to find the next."""

    def __init__(self, job: Job, rig: Rig, services: bool, confined: bool) -> None:
        self.problems: list[Problem] = []
        self.rehearsal = Rehearsal(job.flow.task, rig)
        self._job, self._rig, self._services, self._confined = job, rig, services, confined
        self._tasks, self._stereotypes = tasks.names(), stereotypes()
        self._zeroed = rig.state.reading.zeroed
        self._rehearsed: dict[str, Performer] = {}

    def step(self, keys: Keys, action: ActionConfig) -> Step | None:
        """None, if a problem leaves nothing to run."""
        if len(self.problems) > MOST_PROBLEMS_SHOWN:
            return None
        own = [action.goal_config] if action.goal_config else []
        self._check_robot(keys, action)
        for goal in own:
            self._check_goal((*keys, "goal_config"), goal)
        self._check_rollback(keys, action)
        folder = self._snapshot_folder(keys, action) if action.save_snapshot else None
        with self._noting(keys):
            if performer := self._performer(keys, action):
                self._check_ready(performer)
                asked, unobserved = self._scenes_goals(action, performer)
                return Step(action, performer, asked + own, folder, unobserved)
        return None

    def check_goals(self, keys: Keys, goals: Sequence[Goal]) -> None:
        for index, goal in enumerate(goals):
            self._check_goal((*keys, index), goal)

    @contextmanager
    def _noting(self, keys: Keys) -> Iterator[None]:
        """What the block raises becomes a problem at `keys`."""
        try:
            yield
        except ValidationError as error:
            self.problems += [((*keys, *each["loc"]), each["msg"]) for each in error.errors()]
        except (Exception, SystemExit) as error:  # a user's own code may raise anything
            self.problems.append((keys, explain(error)))

    def _performer(self, keys: Keys, action: ActionConfig) -> Performer | None:
        # A long flow repeats itself, and a rehearsal costs as much as building the task.
        aim = None if action.stereotype in self._tasks else action.goal_config
        parameters = {  # a tensor's repr leaves out digits and envs
            name: id(value) if torch.is_tensor(value) else value
            for name, value in action.extra_parameters.items()
        }
        same = repr((action.stereotype, parameters, aim, self.rehearsal.measured))
        if same not in self._rehearsed and (performer := self._make(keys, action)):
            self.rehearsal.go_through(action, performer)
            if isinstance(performer, TaskAction) and performer.result_path:
                _check_writable(performer.result_path.parent, "results")
                read_records(performer.result_path)
            self._rehearsed[same] = performer
        return self._rehearsed.get(same)

    def _make(self, keys: Keys, action: ActionConfig) -> Performer | None:
        name, parameters = action.stereotype, action.extra_parameters
        is_task, is_action = name in self._tasks, name in self._stereotypes
        with self._noting((*keys, "stereotype")):
            if not (is_task or is_action):
                raise UnknownNameError("stereotype", name, self._tasks + self._stereotypes)
            if is_task and is_action and self._job.document:
                raise HandError(f"{name!r} is both a task and an action; rename the task")
            kind = None if is_task else stereotype_class(name)
            if is_task:
                tasks.config(name)  # so that a broken file is not blamed on the parameters
            with self._noting((*keys, "extra_parameters")):
                return kind.model_validate(parameters) if kind else TaskAction(name, parameters)
        return None

    def _check_ready(self, performer: Performer) -> None:
        """Whether the hand is zeroed by then, and its user has said yes to what a task asks."""
        if isinstance(performer, TaskAction):
            self._zeroed |= performer.sets_datum
            nothing_in_reach = self._rig.simulated and len(self._rig.outline.things) == 1
            if not nothing_in_reach and (questions := unconfirmed(performer.cfg)):
                asks = (f"{text} If so, set {name}=true" for name, text in questions.items())
                raise HandError("; ".join(asks))
        if performer.needs_datum and not self._zeroed:
            self._zeroed = True  # once is enough to say so
            raise HandError("the hand has no trusted zero; run the task zero first")

    def _scenes_goals(self, action: ActionConfig, performer: Performer) -> tuple[list[Goal], bool]:
        """Those of the scene's goals for a task that can be checked, and `Step.unobserved`."""
        if not isinstance(performer, TaskAction):
            return [], False
        scene, checkable = self._rig.scene, []
        asked = performer.goals_in(scene) if scene else []
        for goal in asked:
            try:
                if not self._asks_elsewhere(goal):
                    _try_goal(goal, self._rig)
                checkable.append(goal)
            except Exception as error:
                if self._rig.simulated or not isinstance(error, UnobservableError):
                    raise HandError(f"the scene's goal {goal.name}: {explain(error)}") from None
        if asked or self._rig.simulated:
            skipped = len(checkable) < len(asked)
        else:
            skipped = performer.has_goals
        unjudged = not (checkable or action.goal_config or self._job.flow.task.goals)
        return checkable, skipped or unjudged

    def _check_goal(self, keys: Keys, goal: Goal) -> None:
        if not self._asks_elsewhere(goal):
            self.problems += goal_problems(keys, goal, self._rig)

    def _asks_elsewhere(self, goal: Goal) -> bool:
        return bool(goal.remote_service and self._services)

    def _check_robot(self, keys: Keys, action: ActionConfig) -> None:
        world = self._rig.outline
        for kind, given, name in (
            ("robot", action.robot_name, world.robot),
            ("arm", action.arm_name, world.arm),
        ):
            if given not in (None, name):
                error = UnknownNameError(kind, given, [name] if name else [])
                self.problems.append(((*keys, f"{kind}_name"), str(error)))

    def _check_rollback(self, keys: Keys, action: ActionConfig) -> None:
        rules = rules_for(self._job.flow.task, action)
        if not self._rig.simulated and any(rule.rollback_state for rule in rules):
            real = "cell" if self._rig.cell else "hand"
            self.problems.append((keys, f"a real {real} cannot roll back; remove rollback_state"))

    def _snapshot_folder(self, keys: Keys, action: ActionConfig) -> Path | None:
        with self._noting((*keys, "snapshot_dir" if action.snapshot_dir else "save_snapshot")):
            if not self._rig.simulated:
                raise HandError("only a simulation can save a snapshot")
            usual = (home() / "snapshots").resolve()
            folder = (usual / Path(action.snapshot_dir or "").expanduser()).resolve()
            if self._confined and not folder.is_relative_to(usual):
                raise HandError("over ROS, snapshot_dir must lie inside the user's snapshots/")
            _check_writable(folder, "a snapshot")
            return folder
        return None
