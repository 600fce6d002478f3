"""The contract between an action and the runner."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from pydantic import ValidationError
from torch import Tensor

from ..config import HandConfig
from ..files import Strict, refusal
from ..goals import Goal
from ..hand import HandState
from ..policy import Policy
from ..results import RetryContext
from ..scene import Scene
from ..scene.cell import Cell
from ..world import WorldState


@dataclass
class Stage:
    """What an action may know. The runner brings it up to date before each phase.

    `scene` has the objects that can be observed, and `cell` any real arm, base and perception.
    `world` holds real poses only for an action that `observes`.
    `goal` is the action's own, and `final_goals` are the flow's. `retries` has each env's
    present retry, if it is in one.
    """

    hand: HandConfig
    state: HandState
    scene: Scene | None
    world: WorldState
    goal: Goal | None
    final_goals: Sequence[Goal]
    retries: Sequence[RetryContext | None] = ()
    cell: Cell | None = None

    @property
    def attempt(self) -> Tensor:
        """[N] the number of each env's retry, or 0."""
        like = self.state.reading.position_mm[:, 0]
        attempts = [retry.attempt if retry else 0 for retry in self.retries]
        return like.new_tensor(attempts or [0] * len(like))


class Performer(ABC):
    """An action, as policies that run one after another until one fails.

    Each is also built once before anything moves, in a world with the right names but no poses.
    A HandError then refuses the flow.
    """

    observes: ClassVar[bool] = False
    needs_datum: ClassVar[bool] = True

    @abstractmethod
    def phases(self, stage: Stage) -> Iterator[Policy]: ...

    def after_goal(self, stage: Stage) -> Iterator[Policy]:
        """Phases that follow the judging of the action's own goal, such as a retreat."""
        return iter(())


class Stereotype(Strict, Performer):
    """A kind of action, whose fields are its `extra_parameters`."""


def bad_parameter(name: str, message: str) -> ValidationError:
    """Raise this from `phases` to refuse a flow, pointing at one of the action's parameters."""
    return refusal([(["extra_parameters", name], message)])
