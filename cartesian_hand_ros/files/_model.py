"""The base of every model that users write by hand, and the wording of its errors."""

import reprlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, Self, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)
from pydantic_core import ErrorDetails, PydanticCustomError

from ..errors import suggest

Problem = tuple[Sequence[str | int], str]  # the keys that lead to a value, and what is wrong

VERSION = 1  # of every format
NEWER = "needs a newer release of cartesian-hand"
MOST_PROBLEMS_SHOWN = 200
EXPECTED = {
    "model_type": "keys with values",
    "dict_type": "keys with values",
    "list_type": "a list",
    "tuple_type": "a list",
    "string_type": "text (quote it if it looks like a number)",
    "float_type": "a number",
    "float_parsing": "a plain number, like 0.05",
}


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"expected a number, got {str(value).lower()}")
    return value


def _readable(version: int) -> int:
    if version > VERSION:
        raise ValueError(f"{version} {NEWER}; this one reads version {VERSION}")
    return version


def at_most(limit: int, things: str) -> WrapValidator:
    """For a list that may be long. It is read no further than its problems could be shown."""

    def check(items: Any, handler: ValidatorFunctionWrapHandler) -> Any:
        if not isinstance(items, list):
            return handler(items)
        if len(items) > limit:
            raise ValueError(f"{len(items):,} {things}, but the limit is {limit:,}")
        valid, problems = [], []
        for index, item in enumerate(items):
            try:
                valid += handler([item])
            except ValidationError as error:
                problems += [((index, *keys[1:]), message) for keys, message in explain(error)]
            if len(problems) > MOST_PROBLEMS_SHOWN:
                break
        if problems:
            raise refusal(problems)
        return valid

    return WrapValidator(check)


# Left alone, pydantic reads `true` as 1.
Number = Annotated[float, BeforeValidator(_not_a_flag)]
Positive = Annotated[float, Field(gt=0), BeforeValidator(_not_a_flag)]
NonNegative = Annotated[float, Field(ge=0), BeforeValidator(_not_a_flag)]
Count = Annotated[int, Field(ge=0), BeforeValidator(_not_a_flag)]
Version = Annotated[int, Field(ge=1), BeforeValidator(_not_a_flag), AfterValidator(_readable)]


class Strict(BaseModel):
    """Frozen, with no unknown keys and no NaN. A field's docstring is its description."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True
    )

    @classmethod
    def cross_check(cls, raw: Mapping[str, Any]) -> Iterable[Problem]:
        """Problems between fields. It sees them unvalidated, so other errors do not hide them."""
        return ()

    @model_validator(mode="wrap")
    @classmethod
    def _report_everything(cls, raw: Any, handler: ValidatorFunctionWrapHandler) -> Self:
        if not isinstance(raw, dict):
            return handler(raw)
        if None in raw.values():
            raw = {k: v for k, v in raw.items() if v is not None or not cls._may_be_blank(k)}
        problems = list(cls.cross_check(raw))
        try:
            model = handler(raw)
        except ValidationError as error:
            problems += explain(error, cls.model_fields)
        if problems:
            raise refusal(problems)
        return model

    @classmethod
    def _may_be_blank(cls, key: str) -> bool:
        """`goals:` with its items commented out is null to YAML, but means the default."""
        field = cls.model_fields.get(key)
        if field is None or type(None) in get_args(field.annotation):
            return False
        return isinstance(field.default, str | Strict) or field.default in ([], {}, ())


def refusal(problems: Iterable[Problem]) -> ValidationError:
    """For a validator to raise. The keys count from the value that it validates."""
    return ValidationError.from_exception_data(
        "input",
        [
            {
                "type": PydanticCustomError("refused", "{message}", {"message": message}),
                "loc": tuple(keys),
                "input": None,
            }
            for keys, message in problems
        ],
    )


def explain(error: ValidationError, fields: Iterable[str] = ()) -> list[Problem]:
    """Pydantic's errors in a user's terms. `fields` are those of the model that raised them."""
    return [
        (details["loc"], _reword(details, fields if index < MOST_PROBLEMS_SHOWN else ()))
        for index, details in enumerate(error.errors(include_url=False))
    ]


def _reword(error: ErrorDetails, fields: Iterable[str]) -> str:
    kind, value, context = error["type"], error["input"], error.get("ctx", {})
    match kind:
        case "refused":
            return error["msg"]
        case "value_error" | "assertion_error":
            return str(context["error"])
        case "missing" if isinstance(value, list | tuple):
            return f"too few items, got {reprlib.repr(value)}"
        case "missing":
            return "required, but missing"
        case "extra_forbidden":
            own = fields and len(error["loc"]) == 1
            return f"unknown key; {suggest(str(error['loc'][0]), fields)}" if own else "unknown key"
        case "union_tag_invalid":
            return _unknown(context["tag"], context["expected_tags"])
        case "union_tag_not_found":
            return f"needs a {context['discriminator']}"
        case "literal_error" | "enum":
            return _unknown(value, context["expected"])
        case "too_long" | "too_short":
            return error["msg"].replace("Tuple", "List").replace(" after validation", "").lower()
    message = f"expected {EXPECTED[kind]}" if kind in EXPECTED else error["msg"]
    got = "nothing" if value is None else reprlib.repr(value)
    return f"{message.replace('Input should', 'should')}, got {got}"


def _unknown(value: object, listed: str) -> str:
    """Pydantic gives the choices only as the text `'a', 'b' or 'c'`."""
    choices = [choice.strip("'") for choice in listed.replace(" or ", ", ").split(", ")]
    return f"unknown value {reprlib.repr(value)}; {suggest(str(value), choices)}"
