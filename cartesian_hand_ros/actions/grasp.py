from collections.abc import Iterator

from ..policy import Policy
from ._jaws import Gripper, Gripping
from ._stereotype import Stage


class Grasp(Gripping):
    """Close on whatever is between the pads, and keep holding it."""

    gripper: Gripper = "base"
    """Which jaw closes."""

    def phases(self, stage: Stage) -> Iterator[Policy]:
        yield self.close(stage, self.gripper)
