from collections.abc import Iterator

from ..files import Positive
from ..policy import Policy
from ..primitives import Move
from ._jaws import JAW, MM_PER_WIDTH, Effort, Gripper, Rows, sides
from ._stereotype import Stage, Stereotype, bad_parameter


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
        yield Rows(stage, "COLLISION", [Move(label="open", goal=goal, effort=self.effort)])
