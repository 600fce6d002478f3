"""Builds each action's policies without running them, to learn what would go wrong."""

from dataclasses import replace
from itertools import chain

from torch import Tensor

from ..actions import Performer
from ..errors import TaskError
from ..primitives import carrying
from .drive import observation_of
from .rig import Rig
from .schema import ActionConfig, TaskConfig
from .task_action import TaskAction


class Rehearsal:
    """Give it the actions in order, and it raises what they would.

    `measured` names what they measure, and `moved` whether they move a cell's `wrist` or `base`.
    """

    def __init__(self, task: TaskConfig, rig: Rig) -> None:
        self.measured: dict[str, None] = {}
        self.moved: set[str] = set()
        self._task, self._rig = task, rig

    def go_through(self, action: ActionConfig, performer: Performer) -> None:
        """Only the first action's start is known. For another, any likely one will do."""
        here = self._rig.state.reading.position_mm
        travel = self._rig.hand.upper(here.device).expand_as(here)
        errors = []
        for start in [here] if action is self._task.actions[0] else [here, travel * 0, travel]:
            try:
                return self._build(action, performer, start)
            except TaskError as error:
                errors.append(error)
        raise errors[0]

    def _build(self, action: ActionConfig, performer: Performer, start_mm: Tensor) -> None:
        rig = self._rig
        state = replace(rig.state, reading=replace(rig.state.reading, position_mm=start_mm))
        stage, observation = rig.stage(self._task, action, state), observation_of(state, 0)
        with carrying(dict.fromkeys(self.measured, rig.state.reading.position_mm[:, 0])):
            for policy in chain(performer.phases(stage), performer.after_goal(stage)):
                progress = policy.initial_state(observation)
                if rig.cell and not isinstance(performer, TaskAction):
                    first, _ = policy.step(observation, progress)
                    targets = {"wrist": first.wrist, "base": first.base}
                    self.moved |= {name for name, target in targets.items() if target is not None}
                measures = getattr(policy, "measures", None)
                if measures is None and isinstance(performer, TaskAction):
                    measures = performer.may_measure()
                self.measured |= dict.fromkeys(measures or ())
