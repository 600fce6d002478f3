"""What a run reports, to messages and back. A client needs no torch for these."""

from dataclasses import fields
from typing import Any, TypeVar

from cartesian_hand import msg
from cartesian_hand.action import RunTask

from ..results import (
    MEASURED_DECIMALS,
    ActionResult,
    GoalResult,
    Progress,
    RetryContext,
    RunResult,
    TaskEvent,
)
from .units import to_metres, to_millimetres

T = TypeVar("T", ActionResult, GoalResult, Progress, RetryContext, RunResult)


def progress_to_message(progress: Progress) -> RunTask.Feedback:
    return _with_retry(RunTask.Feedback, progress)


def progress_from_message(message: RunTask.Feedback) -> Progress:
    return _copy(Progress, message, retry=_retry(message))


def event_to_message(event: TaskEvent) -> msg.TaskEvent:
    return _with_retry(msg.TaskEvent, event)


def event_from_message(message: msg.TaskEvent) -> TaskEvent:
    return TaskEvent(message.kind, message.flow, message.action, message.reason, _retry(message))


def result_to_message(result: RunResult) -> RunTask.Result:
    measured = zip(result.measured, to_metres(result.measured.values()), strict=True)
    return _to_message(
        RunTask.Result,
        result,
        measured=[msg.Measurement(name=name, value=value) for name, value in measured],
        actions=[_with_retry(msg.ActionResult, action) for action in result.actions],
        goals=[_to_message(msg.GoalResult, goal) for goal in result.goals],
    )


def result_from_message(message: RunTask.Result) -> RunResult:
    values = to_millimetres(item.value for item in message.measured)
    return _copy(
        RunResult,
        message,
        measured={
            item.name: round(value, MEASURED_DECIMALS)
            for item, value in zip(message.measured, values, strict=True)
        },
        actions=[_copy(ActionResult, action, retry=_retry(action)) for action in message.actions],
        goals=[_copy(GoalResult, goal) for goal in message.goals],
    )


def _with_retry(message_type: type, value: ActionResult | Progress | TaskEvent) -> Any:
    retry = _to_message(msg.RetryContext, value.retry) if value.retry else msg.RetryContext()
    return _to_message(message_type, value, retry=retry)


def _to_message(message_type: Any, value: object, **converted: Any) -> Any:
    """With the fields that both have."""
    shared = (name for name in message_type.get_fields_and_field_types() if hasattr(value, name))
    return message_type(**{name: getattr(value, name) for name in shared} | converted)


def _retry(message: Any) -> RetryContext | None:
    return _copy(RetryContext, message.retry) if message.retry.attempt else None


def _copy(kind: type[T], message: Any, **converted: Any) -> T:
    return kind(**{field.name: getattr(message, field.name) for field in fields(kind)} | converted)
