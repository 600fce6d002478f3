"""One joint's part in a step of a fixed program, and what can become of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from torch import Tensor

from ..errors import TaskError, UnknownNameError
from ..primitives.assembly import Joint, joint

Values = float | Sequence[Any] | Tensor

STOPS = ("goal", "stuck", "hold", "wait", "external")
FRAMES = ("abs", "here")
WHEN_KINDS = ("stopped_ok", "stopped_failed", "stopped_at_ge", "stopped_at_le")


class Outcome(IntEnum):
    """What ended a move. Whether that is a success depends on its stop rule."""

    NOT_RUN = 0
    GOAL = 1
    STUCK = 2
    TIMEOUT = 3
    EXTERNAL = 4


def _check_name(kind: str, name: object, known: Sequence[str]) -> None:
    if not isinstance(name, str) or name not in known:
        raise TaskError(str(UnknownNameError(kind, name, known)))


@dataclass(frozen=True)
class When:
    """A condition on the last move of joint `dof`. One on its position needs a success."""

    kind: str
    dof: Joint
    threshold_mm: Values = 0.0

    def __post_init__(self) -> None:
        _check_name("condition", self.kind, WHEN_KINDS)
        joint(self.dof)


@dataclass(frozen=True)
class Move:
    """Drive towards `goal` (mm) with at most `torque` (0-1000), until the `stop` rule is met.

    Each value is a number or an [N] tensor. With no `timeout_s` the deadline follows from the
    distance, and a speed of 0 is the hand's `speed` gain. The order outlasts the move, unless
    `rest` tells the joint to stay where the move ends.
    """

    goal: Values
    torque: Values
    stop: str = "goal"
    timeout_s: Values | None = None
    when: When | Values | None = None
    frame: str = "abs"
    speed_mm_s: Values = 0.0
    rest: bool = False

    def __post_init__(self) -> None:
        _check_name("stop rule", self.stop, STOPS)
        _check_name("frame", self.frame, FRAMES)
