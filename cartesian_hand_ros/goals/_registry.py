"""From a stereotype's name to its class."""

from contextlib import suppress
from typing import Annotated, Any

from pydantic import GetJsonSchemaHandler, GetPydanticSchema, RootModel
from pydantic_core import core_schema

from ..errors import HandError, suggest
from ..files import parse, refusal
from ..plugins import Plugins
from ._goal import Goal

_plugins = Plugins(__package__, "goal stereotype")


def stereotypes() -> list[str]:
    return _plugins.names()


def goal_class(stereotype: str) -> type[Goal]:
    """The class as it is on disk now."""
    return _plugins.subclass(stereotype, Goal)


def _validate(raw: Any) -> Goal:
    if isinstance(raw, Goal):
        return raw
    if not isinstance(raw, dict):
        raise ValueError("expected one goal, as keys with values")
    if raw.get("stereotype") is None:
        raise refusal([(["stereotype"], f"required, but missing; {suggest('', stereotypes())}")])
    try:
        kind = goal_class(str(raw["stereotype"]))
    except HandError as error:
        raise refusal([(["stereotype"], str(error))]) from None
    return kind.model_validate(raw)


def _json_schema(_: object, handler: GetJsonSchemaHandler) -> dict[str, Any]:
    """One of the stereotypes that load."""
    choices = []
    for stereotype in stereotypes():
        with suppress(HandError):
            fields = handler(goal_class(stereotype).__pydantic_core_schema__)
            named = {"stereotype": {"const": stereotype}}
            choices.append({"properties": named, "required": ["stereotype"], "allOf": [fields]})
    return {"anyOf": choices}


AnyGoal = Annotated[
    Goal,
    GetPydanticSchema(
        lambda *_: core_schema.no_info_plain_validator_function(
            _validate, serialization=core_schema.simple_ser_schema("any")
        ),
        _json_schema,
    ),
]


def parse_goal(text: str) -> Goal:
    """One goal from its YAML, or from what `model_dump_json` wrote."""
    return parse(_OneGoal, text, "goal").root


class _OneGoal(RootModel[AnyGoal]):
    pass
