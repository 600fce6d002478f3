"""What a job is planned for: a hand, and whatever can be seen and moved round it."""

from dataclasses import dataclass, replace
from functools import cached_property

import torch

from ..actions import Stage
from ..config import HandConfig
from ..errors import HandError
from ..hand import HandState
from ..scene import Scene
from ..scene.cell import Cell
from ..world import WorldState, hand_alone
from .schema import ActionConfig, TaskConfig


@dataclass(frozen=True)
class Rig:
    """`scene` has the objects that can be observed: simulated or, in a `cell`, perceived."""

    backend: str
    hand: HandConfig
    state: HandState
    scene: Scene | None
    cell: Cell | None = None

    @property
    def simulated(self) -> bool:
        """Everything is, so the world can be saved and put back."""
        return bool(self.scene and not self.cell)

    @cached_property
    def outline(self) -> WorldState:
        """A world with every name that can be observed, and no meaningful numbers."""
        around = self.cell or self.scene
        return around.outline(self.state) if around else hand_alone(self.state)

    def in_cell(self, cell: Cell) -> "Rig":
        """This hand, with the cell in place of any scene. The poses are only for rehearsal."""
        if self.simulated and not cell.allow_simulated_hand:
            raise HandError(
                f"the hand is simulated ({self.backend}), but its cell is real: start with "
                "backend:=serial, or put allow_simulated_hand: true in the cell's file"
            )
        origin = torch.tensor([[0, 0, 0, 1, 0, 0, 0]], dtype=torch.float64)
        arm, base = origin if cell.arm else None, origin[:, :3] if cell.base_frame else None
        reading = replace(self.state.reading, wrist=arm, mount=arm, base=base)
        orders = replace(self.state.orders, wrist=None, base=None)
        state = replace(self.state, reading=reading, orders=orders)
        return replace(self, state=state, scene=cell.scene, cell=cell)

    def stage(self, task: TaskConfig, action: ActionConfig, state: HandState) -> Stage:
        goals = action.goal_config, task.goals
        return Stage(self.hand, state, self.scene, self.outline, *goals, cell=self.cell)
