from collections.abc import Iterator

from ..files import Positive
from ..goals import Verdict
from ..goals._grippers import stalled
from ..policy import Policy
from ..primitives import Move
from ._jaws import JAW, MM_PER_WIDTH, Effort, Gripper, Rows, Side, sides
from ._standing import Require
from ._stereotype import Stage, Stereotype, bad_parameter

LEAST_OPENING_M = 0.001


class Release(Stereotype):
    """Open a jaw, and let go of what it holds."""

    gripper: Gripper = "base"
    """Which jaw opens."""
    width: Positive | None = None
    """The gap between the pads to open to, in metres. By default, the widest."""
    effort: Effort | None = None
    """As a share of the servo's full torque. By default, enough to move it."""

    def phases(self, stage: Stage) -> Iterator[Policy]:
        goal = {}
        for jaw in (JAW[side] for side in sides(self.gripper)):
            widest = stage.hand.per_joint("travel_mm")[jaw] / MM_PER_WIDTH
            if self.width and self.width > widest:
                raise bad_parameter("width", f"the jaw opens to {widest:g} m, not {self.width:g}")
            goal[jaw] = (self.width or widest) * MM_PER_WIDTH
        if self.width:
            yield from (_lets_go(stage, side, self.width) for side in sides(self.gripper))
        yield Rows(stage, "COLLISION", [Move(label="open", goal=goal, effort=self.effort)])


def _lets_go(stage: Stage, side: Side, width: float) -> Require:
    """A jaw that stayed on its object would be near enough to its goal to count as there."""
    gap = stage.state.reading.position_mm[:, JAW[side]] / MM_PER_WIDTH

    def message(env: int) -> str:
        return (
            f"COLLISION: the {side} jaw holds something {gap[env]:.4f} m wide, "
            f"so a width of {width:g} m would not let go"
        )

    holds = stalled(stage.state, side).satisfied
    return Require(Verdict(~holds | (width >= gap + LEAST_OPENING_M), message))
