"""What is sound in a malformed flow, so that its names can be checked in the same go.

The result is only ever checked: its document refuses it along with the format's own errors.
"""

from typing import Any

from pydantic import TypeAdapter, ValidationError

from ..goals import AnyGoal
from .schema import MOST_ACTIONS, MOST_GOALS, ActionConfig, FlowFile, TaskConfig

# These keep the places of what cannot be saved, and can run anywhere.
NO_ACTION = {"stereotype": "wait", "extra_parameters": {"seconds": 0}}
NO_GOAL = {"stereotype": "holding"}
NAMING_FIELDS = ("robot_name", "arm_name", "goal_config", "extra_parameters")
_GOAL: TypeAdapter[Any] = TypeAdapter(AnyGoal)


def salvage(raw: Any) -> FlowFile | None:
    task = raw.get("task") if isinstance(raw, dict) else None
    if not isinstance(task, dict):
        return None
    actions, goals = (task.get(key) or [] for key in ("actions", "goals"))
    if not (isinstance(actions, list) and isinstance(goals, list)):
        return None
    if len(actions) > MOST_ACTIONS or len(goals) > MOST_GOALS:
        return None
    sound = TaskConfig(
        name="malformed",
        actions=[_action(action, str(index)) for index, action in enumerate(actions)],
        goals=[_goal(goal) for goal in goals],
    )
    scene = raw.get("scene")
    return FlowFile(task=sound, scene=scene if scene and isinstance(scene, str) else None)


def _action(raw: Any, name: str) -> ActionConfig:
    try:
        kept = {key: raw[key] for key in ("stereotype", *NAMING_FIELDS) if key in raw}
        return ActionConfig(name=name, **kept)
    except (TypeError, ValidationError):
        return ActionConfig.model_validate(NO_ACTION | {"name": name})


def _goal(raw: Any) -> Any:
    try:
        return _GOAL.validate_python(raw)
    except ValidationError:
        return NO_GOAL
