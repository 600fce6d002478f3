"""Checks all of a job against the hand and its scene, before anything moves."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path

import torch
from pydantic import ValidationError

from .. import tasks
from ..actions import Performer, Stage, stereotype_class, stereotypes
from ..config import HandConfig
from ..errors import HandError, TaskError, UnknownNameError
from ..files import Problem
from ..goals import Goal, UnobservableError
from ..hand import HandState
from ..home import home
from ..plugins import explain
from ..policy import Action
from ..primitives import carrying
from ..scene import Scene
from ..scene.cell import Cell
from ..world import WorldState, hand_alone
from .drive import observation_of
from .job import Job
from .retry import rules_for
from .schema import ActionConfig, TaskConfig
from .task_action import TaskAction, unconfirmed

Keys = tuple[str | int, ...]


@dataclass(frozen=True)
class Rig:
    """The hand that a job is to run on.

    `scene` has the objects that can be observed: by the simulation or, in a `cell`, by perception.
    """

    backend: str
    hand: HandConfig
    state: HandState
    scene: Scene | None
    cell: Cell | None = None

    @property
    def simulated(self) -> bool:
        """Everything is, so the world can be saved and put back."""
        return bool(self.scene and not self.cell)

    @cached_property
    def outline(self) -> WorldState:
        """A world with every name that can be observed, and no meaningful numbers."""
        around = self.cell or self.scene
        return around.outline(self.state) if around else hand_alone(self.state)

    def in_cell(self, cell: Cell) -> "Rig":
        """This hand, with the cell in place of any scene. The poses are only for rehearsal."""
        if self.simulated and not cell.allow_simulated_hand:
            raise HandError(
                f"the hand is simulated ({self.backend}), but its cell is real: start with "
                "backend:=serial, or put allow_simulated_hand: true in the cell's file"
            )
        origin = torch.tensor([[0, 0, 0, 1, 0, 0, 0]], dtype=torch.float64)
        arm, base = origin if cell.arm else None, origin[:, :3] if cell.base_frame else None
        reading = replace(self.state.reading, wrist=arm, mount=arm, base=base)
        orders = replace(self.state.orders, wrist=None, base=None)
        state = replace(self.state, reading=reading, orders=orders)
        return replace(self, state=state, scene=cell.scene, cell=cell)

    def stage(self, task: TaskConfig, action: ActionConfig, state: HandState) -> Stage:
        goals = action.goal_config, task.goals
        return Stage(self.hand, state, self.scene, self.outline, *goals, cell=self.cell)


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


def plan(
    job: Job, rig: Rig, *, services: bool = False, confined: bool = False, benchmark: bool = False
) -> Plan:
    """Raises a HandError that lists every problem.

    `services` says that ROS services can be asked. A `confined` job, such as one from the network,
    writes only inside the user's `snapshots/`.
    """
    planner = _Planner(job, rig, services, confined)
    task = job.flow.task
    steps = [planner.step(("task", "actions", i), action) for i, action in enumerate(task.actions)]
    for index, goal in enumerate(task.goals):
        planner.check_goal(("task", "goals", index), goal)
    further = tuple(job.flow.benchmark.goals if benchmark else ())
    for index, goal in enumerate(job.flow.benchmark.goals if rig.simulated else ()):
        planner.check_goal(("benchmark", "goals", index), goal)
    job.refuse(planner.problems)
    return Plan(task, [step for step in steps if step], rig, frozenset(planner.needs), further)


class _Planner:
    def __init__(self, job: Job, rig: Rig, services: bool, confined: bool) -> None:
        self.problems: list[Problem] = []
        self.needs: set[str] = set()
        self._job, self._rig, self._services, self._confined = job, rig, services, confined
        self._tasks, self._stereotypes = tasks.names(), stereotypes()
        self._zeroed = rig.state.reading.zeroed
        self._measured: dict[str, None] = {}
        self._rehearsed: dict[str, Performer] = {}

    def step(self, keys: Keys, action: ActionConfig) -> Step | None:
        self._check_robot(keys, action)
        if action.goal_config:
            self.check_goal((*keys, "goal_config"), action.goal_config)
        rules = rules_for(self._job.flow.task, action)
        if not self._rig.simulated and any(rule.rollback_state for rule in rules):
            real = "cell" if self._rig.cell else "hand"
            self.problems.append((keys, f"a real {real} cannot roll back; remove rollback_state"))
        if action.wait_robot_stopped and self._rig.cell and self._rig.cell.base_frame:
            self.needs.add("watch")
        folder = self._snapshot_folder(keys, action) if action.save_snapshot else None
        with self._noting(keys):
            if performer := self._performer(keys, action):
                scene, own = self._rig.scene, [action.goal_config] if action.goal_config else []
                if not isinstance(performer, TaskAction):
                    return Step(action, performer, own, folder)
                asked = performer.goals_in(scene) if scene else []
                if self._rig.simulated:
                    unjudged = not (asked or own or self._job.flow.task.goals)
                    return Step(action, performer, asked + own, folder, unjudged)
                checkable = [goal for goal in asked if self._can_check(goal)]
                unobserved = len(checkable) < len(asked) if asked else performer.has_goals
                return Step(action, performer, checkable + own, folder, unobserved)
        return None

    def _can_check(self, goal: Goal) -> bool:
        try:
            goal.check(self._rig.outline)
        except UnobservableError:
            return bool(goal.remote_service and self._services)
        return True

    def check_goal(self, keys: Keys, goal: Goal) -> None:
        if goal.remote_service and self._services:
            return
        try:
            goal.check(self._rig.outline)
        except Exception as error:
            unknown = error.args[1] if isinstance(error, UnknownNameError) else None
            field = [name for name, value in goal if unknown and value == unknown]
            self.problems.append(((*keys, *field[:1]), explain(error)))

    @contextmanager
    def _noting(self, keys: Keys) -> Iterator[None]:
        try:
            yield
        except ValidationError as error:
            self.problems += [((*keys, *each["loc"]), each["msg"]) for each in error.errors()]
        except (Exception, SystemExit) as error:  # a user's own code may raise anything
            self.problems.append((keys, explain(error)))

    def _performer(self, keys: Keys, action: ActionConfig) -> Performer | None:
        # A long flow repeats itself, and a rehearsal costs as much as building the task.
        same = repr(
            (action.stereotype, action.extra_parameters, action.goal_config, self._measured)
        )
        if same not in self._rehearsed:
            if not (performer := self._make(keys, action)):
                return None
            self._rehearse(performer, action, first=keys[-1] == 0)
            self._rehearsed[same] = performer
        performer = self._rehearsed[same]
        if isinstance(performer, TaskAction):
            self._zeroed |= performer.sets_datum
            nothing_in_reach = self._rig.simulated and len(self._rig.outline.things) == 1
            if not nothing_in_reach and (questions := unconfirmed(performer.cfg)):
                asks = (
                    f"{question} If so, set {name}=true" for name, question in questions.items()
                )
                raise HandError("; ".join(asks))
        if performer.needs_datum and not self._zeroed:
            self._zeroed = True  # once is enough to say so
            raise HandError("the hand has no trusted zero; run the task zero first")
        return performer

    def _make(self, keys: Keys, action: ActionConfig) -> Performer | None:
        name = action.stereotype
        is_task, is_action = name in self._tasks, name in self._stereotypes
        with self._noting((*keys, "stereotype")):
            if not (is_task or is_action):
                raise UnknownNameError("stereotype", name, self._tasks + self._stereotypes)
            if is_task and is_action and self._job.document:
                raise HandError(f"{name!r} is both a task and an action; rename the task")
            kind = None if is_task else stereotype_class(name)
            if is_task:
                tasks.config(name)
            with self._noting((*keys, "extra_parameters")):
                parameters = action.extra_parameters
                return kind.model_validate(parameters) if kind else TaskAction(name, parameters)
        return None

    def _rehearse(self, performer: Performer, action: ActionConfig, first: bool) -> None:
        """Build each phase. A later action starts elsewhere, so one likely pose is enough."""
        state = self._rig.state
        here = state.reading.position_mm
        travel = self._rig.hand.upper(here.device).expand_as(here)
        errors = []
        for position in [here] if first else [here, travel * 0, travel]:
            posed = replace(state, reading=replace(state.reading, position_mm=position))
            stage = self._rig.stage(self._job.flow.task, action, posed)
            try:
                with carrying(dict.fromkeys(self._measured, here[:, 0])):
                    for policy in chain(performer.phases(stage), performer.after_goal(stage)):
                        observation = observation_of(posed, 0)
                        start = policy.initial_state(observation)
                        if self._rig.cell and not isinstance(performer, TaskAction):
                            self._note_needs(policy.step(observation, start)[0])
                        self._measured |= dict.fromkeys(getattr(policy, "measures", ()))
                return
            except TaskError as error:
                errors.append(error)
        raise errors[0]

    def _note_needs(self, first: Action) -> None:
        self.needs |= {name for name in ("wrist", "base") if getattr(first, name) is not None}

    def _check_robot(self, keys: Keys, action: ActionConfig) -> None:
        world = self._rig.outline
        for kind, given, name in (
            ("robot", action.robot_name, world.robot),
            ("arm", action.arm_name, world.arm),
        ):
            if given not in (None, name):
                error = UnknownNameError(kind, given, [name] if name else [])
                self.problems.append(((*keys, f"{kind}_name"), str(error)))

    def _snapshot_folder(self, keys: Keys, action: ActionConfig) -> Path | None:
        with self._noting((*keys, "snapshot_dir" if action.snapshot_dir else "save_snapshot")):
            if not self._rig.simulated:
                raise HandError("only a simulation can save a snapshot")
            usual = (home() / "snapshots").resolve()
            folder = (usual / Path(action.snapshot_dir or "").expanduser()).resolve()
            if self._confined and not folder.is_relative_to(usual):
                raise HandError("over ROS, snapshot_dir must lie inside the user's snapshots/")
            nearest = next(path for path in (folder, *folder.parents) if path.exists())
            if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
                raise HandError(f"cannot save a snapshot under {nearest}")
            return folder
        return None
