"""The rails and what lies between the jaws, as the servos' shafts feel them."""

from collections.abc import Sequence

import torch

from ..config import EMULATED_HAND, FULL_TORQUE, JOINTS, MEASURED_RAIL_MM, N_DOF
from ..hand import HandState
from ..policy import Action
from ..scene import Scene
from ..sim import Simulation
from .servo import Drive

# The shafts at their stops. Within its travel, every joint's angle wraps through 0.
STOPS = (197, 2684, 1512, 1741, 430, 2012, 2666)
READY_MM = EMULATED_HAND.ready_mm
MM_PER_COUNT = EMULATED_HAND.mm_per_count
PUSH = (40.0, 0.3)  # the speed and effort of somebody who moves a limp joint


class Mechanism:
    """A carriage that passes the end of its rail is `derailed`, and its servo then spins freely."""

    def __init__(self, scene: Scene, step_hz: float) -> None:
        start = {joint: mm / 1000 for joint, mm in zip(JOINTS, READY_MM, strict=True)}
        hand = EMULATED_HAND.variant(travel_mm=MEASURED_RAIL_MM, control_hz=step_hz)
        setup = scene.hand.model_copy(update={"start": start})
        self._simulation = Simulation(hand, scene.model_copy(update={"hand": setup}))
        self._step_s = 1 / step_hz
        self.position_mm: list[float] = self._simulation.read().position_mm[0].tolist()
        self._mm_s2: list[float] = []
        self.derailed: set[int] = set()
        self.pushed: dict[int, float] = {}
        self.jammed: dict[int, float] = {}
        self.blocked: dict[int, float] = {}  # these get no further in than that
        self.binding: set[int] = set()  # and these no further in than they are

    def shafts(self) -> list[int]:
        pairs = zip(STOPS, self.position_mm, strict=True)
        return [stop - round(mm / MM_PER_COUNT) for stop, mm in pairs]

    def step(self, drives: Sequence[Drive]) -> None:
        if (rates := [drive.acceleration * MM_PER_COUNT for drive in drives]) != self._mm_s2:
            self._mm_s2 = rates
            self._simulation.set_acceleration(rates)
        rows = []
        for dof, (goal, speed, torque, _) in enumerate(drives):
            if torque:
                self.pushed.pop(dof, None)
            row = (STOPS[dof] - goal) * MM_PER_COUNT, speed * MM_PER_COUNT, torque / FULL_TORQUE
            forced_mm = self.jammed.get(dof, self.pushed.get(dof))
            goal_mm, *rest = row if forced_mm is None else (forced_mm, *PUSH)
            if dof in self.binding:
                self.blocked[dof] = max(self.position_mm[dof], self.blocked.get(dof, 0.0))
            rows.append((max(goal_mm, self.blocked.get(dof, goal_mm)), *rest))
        self._simulation.apply(Action(*torch.tensor(rows).T.split(1)))
        for dof, mm in enumerate(self._simulation.read().position_mm[0].tolist()):
            if dof not in self.derailed:
                self.position_mm[dof] = mm
                if mm > MEASURED_RAIL_MM[dof]:
                    self.derailed.add(dof)
            elif rows[dof][2]:
                reach = rows[dof][1] * self._step_s
                self.position_mm[dof] += min(
                    max(rows[dof][0] - self.position_mm[dof], -reach), reach
                )

    def objects(self) -> dict[str, dict[str, dict[str, float]]]:
        """The joints and signals of each object: now, at their lowest and highest, and losses."""
        still = torch.zeros(1, N_DOF)
        state = HandState(
            0, self._simulation.read(), still, still.bool(), Action(still, still, still)
        )
        world = self._simulation.observe(state)
        return {
            name: {
                key: {"now": float(quantity.now)}
                | {
                    end: float(getattr(quantity.since["flow"], end))
                    for end in ("low", "high", "losses")
                    if quantity.since
                }
                for key, quantity in {**thing.joints, **thing.signals}.items()
            }
            for name, thing in world.things.items()
            if name != world.robot
        }
