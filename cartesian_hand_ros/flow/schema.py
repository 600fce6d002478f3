"""A flow file, as data."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator
from pydantic.json_schema import GenerateJsonSchema

from ..errors import suggest
from ..files import Count, NonNegative, Problem, Strict, Version, at_most
from ..goals import AnyGoal, Goal

MOST_ACTIONS = 10_000
MOST_GOALS = 10_000
MOST_RULES = 100
MOST_SUGGESTIONS = 20  # each is a search of all the actions' names

Name = Annotated[str, Field(min_length=1)]
Goals = Annotated[list[AnyGoal], at_most(MOST_GOALS, "goals")]
Failure = Literal["goal_not_satisfied", "execution_failed"]


class RetryRule(Strict):
    """What to do about one kind of failure."""

    condition: Literal["all", Failure] = "all"
    """Whether it applies when the action fails, when the action's goal does, or in both cases."""
    reason_pattern: str | None = None
    """Text that the failure's reason must contain, such as IK_FAIL. Case matters."""
    retry_times: Count = 0
    """How many retries it grants each action, over the whole flow."""
    retry_from: str | None = None
    """The action to resume at: the one that failed (the default), or an earlier one."""
    rollback_state: bool = False
    """First put the simulation back as it was before that action."""


class RetryConfig(Strict):
    """How failures are retried."""

    rules: Annotated[list[RetryRule], at_most(MOST_RULES, "rules")] = Field(default=[])
    """The first rule that matches decides, even when its retries are used up."""


class VisualizationConfig(Strict):
    """Markers to show while an action runs."""

    enable_target_bounding_box_visualization: bool = False
    """Show the bounding box of the action's target."""
    enable_planner_path_visualization: bool = False
    """Show the path planned for the end effector."""
    enable_ee_pose_visualization: bool = False
    """Show the pose of the end effector."""


class ActionConfig(Strict):
    """One step of a flow."""

    stereotype: Name
    """What to do: an action such as pick, or the name of a task."""
    name: Name
    """What results and `retry_from` call this action. Unique within the flow."""
    description: str = ""
    """A note for whoever reads the file."""
    robot_name: str | None = None
    """The robot that acts; by default, the scene's."""
    arm_name: str | None = None
    """That robot's arm."""
    goal_config: AnyGoal | None = None
    """A goal that must hold right after the action."""
    visualization_config: VisualizationConfig = VisualizationConfig()
    """Markers to show while it runs."""
    wait_robot_stopped: bool = False
    """Let the robot come to rest first."""
    wait_robot_stopped_timeout: NonNegative = 3.0
    """How long to wait for that, in seconds."""
    save_snapshot: bool = False
    """Save the scene first, so that a later run can resume here."""
    snapshot_dir: str | None = None
    """The folder for that snapshot."""
    retry_config: RetryConfig | None = None
    """Rules that replace the task's for this action."""
    extra_parameters: dict[str, Any] = Field(default={})
    """The stereotype's parameters."""

    @field_validator("goal_config")
    @classmethod
    def _covers_the_action(cls, goal: Goal | None) -> Goal | None:
        return goal and goal.over("action")


class TaskConfig(Strict):
    """Actions in order, and the goals that say whether they worked."""

    name: Name
    """What results call this flow."""
    description: str = ""
    """A note for whoever reads the file."""
    actions: Annotated[list[ActionConfig], at_most(MOST_ACTIONS, "actions")] = Field(default=[])
    """Run in order."""
    goals: Goals = Field(default=[])
    """All must hold after the last action. They trigger no retry."""
    retry_config: RetryConfig | None = None
    """Rules for the actions that have none of their own."""

    @classmethod
    def cross_check(cls, raw: Mapping[str, Any]) -> Iterator[Problem]:
        actions = _items(raw, "actions")
        names = [_get(action, "name") for action in actions]
        places: dict[str, int] = {}
        for index, name in enumerate(names):
            if isinstance(name, str) and (first := places.setdefault(name, index)) != index:
                yield ("actions", index, "name"), f"{name!r} already names actions[{first}]"

        @lru_cache
        def hint(target: str) -> str:
            affordable = hint.cache_info().misses <= MOST_SUGGESTIONS
            return f"; {suggest(target, places)}" if affordable else ""

        # The task's rules must suit the first action that falls back on them.
        heirs = (i for i, action in enumerate(actions) if _get(action, "retry_config") is None)
        owners: list[tuple[tuple[str | int, ...], Any, int]] = [
            ((), raw, next(heirs, len(actions)))
        ]
        owners += [(("actions", index), action, index) for index, action in enumerate(actions)]
        for place, owner, index in owners:
            for number, rule in enumerate(_items(_get(owner, "retry_config"), "rules")):
                if not isinstance(target := _get(rule, "retry_from"), str):
                    continue
                keys = (*place, "retry_config", "rules", number, "retry_from")
                if target not in places:
                    yield keys, f"unknown action {target!r}{hint(target)}"
                elif places[target] > index:
                    fix = "" if place else f"; give {names[index]!r} a retry_config of its own"
                    yield (
                        keys,
                        f"{names[index]!r} cannot retry from {target!r}, which is later{fix}",
                    )


class BenchmarkConfig(Strict):
    """What batch evaluation adds."""

    goals: Goals = Field(default=[])
    """All must hold at the end of an episode."""


class FlowFile(Strict):
    """A flow for the Cartesian Hand. Units are metres, radians, newtons and seconds."""

    version: Version = 1
    """The version of this format."""
    scene: Name | None = None
    """The scene to simulate, unless the caller names one."""
    task: TaskConfig
    """The flow itself."""
    benchmark: BenchmarkConfig = BenchmarkConfig()
    """Further goals, for batch evaluation."""


def _get(raw: Any, key: str) -> Any:
    """A field of something that may be a model, plain data or nonsense."""
    return raw.get(key) if isinstance(raw, Mapping) else getattr(raw, key, None)


def _items(raw: Any, key: str) -> list[Any]:
    items = _get(raw, key)
    return list(items) if isinstance(items, list | tuple) else []


def json_schema() -> dict[str, Any]:
    """For editors. It has every goal stereotype that loads, the user's included."""
    schema = FlowFile.model_json_schema()
    return {"$schema": GenerateJsonSchema.schema_dialect, **schema}
