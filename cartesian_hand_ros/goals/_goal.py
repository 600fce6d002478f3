"""The Goal contract."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

from pydantic import Field, model_validator
from torch import Tensor

from ..errors import HandError
from ..files import Strict
from ..world import History, Quantity, Span, WorldState


class UnobservableError(HandError):
    """The world does not offer what a goal needs."""


@dataclass(frozen=True)
class Verdict:
    """`satisfied` is [N] bool. `message(env)` is worded only when someone asks."""

    satisfied: Tensor
    message: Callable[[int], str]


class Goal(Strict):
    """A condition on the world. A subclass takes its stereotype from the name of its file."""

    stereotype: str = ""
    """The kind of goal."""
    name: str = "no_name_provided"
    """What results call this goal."""
    description: str = "no_description_provided"
    """A note for whoever reads the file."""
    extra_parameters: dict[str, Any] = Field(default={})
    """Your own data. The shipped goals ignore it."""

    @model_validator(mode="before")
    @classmethod
    def _named_after_its_file(cls, raw: Any) -> Any:
        stem = cls.__module__.rpartition(".")[2]
        return {"stereotype": stem} | raw if isinstance(raw, dict) else raw

    @abstractmethod
    def check(self, world: WorldState) -> Verdict:
        """Judge every env, changing nothing. Test for what passes, so that NaN fails."""

    @property
    def remote_service(self) -> str | None:
        """The ROS service to ask in place of `check`, if there is one."""
        return None

    def over(self, span: Span) -> Self:
        """This goal, looking back over `span` unless its author chose otherwise."""
        return self


class GoalOverTime(Goal):
    """A goal that looks at what has happened, and not only at the present."""

    since: Span | None = None
    """How far to look back. By default, an action's goal covers the action; others, the flow."""

    @property
    def span(self) -> Span:
        return self.since or "flow"

    def over(self, span: Span) -> Self:
        return self if self.since else self.model_copy(update={"since": span})

    def history(self, quantity: Quantity) -> History:
        if self.span not in quantity.since:
            raise UnobservableError(f"{self.stereotype} needs a history, which is not recorded")
        return quantity.since[self.span]
