"""Measuring the least torque that moves each joint. The hand need not be zeroed."""

import time

import torch
from torch import Tensor

from ..config import FULL_TORQUE, JOINTS, N_DOF, Z
from ..errors import HandError
from ..guard import Guard
from ..policy import Action

TORQUES = (20, 30, 40, 60, 80, 100, 125, 150, 200, 250, 300, 350, 400, 500, 600, 700, 800)
MOST_SIDEWAYS = 400  # a finger or a jaw that needs more is binding, or is against something
STROKE_MM, ARRIVED_MM = 5.0, 0.5
SPEED_MM_S = 20.0
TRIAL_S = 1.0


def measure_floors(guard: Guard) -> list[int]:
    """Each joint goes 5 mm towards its stop and back, so never further out than it has been."""
    lease = guard.claim("the measurement of floors")
    config, outer = guard.hand.config, guard.state.reading.position_mm
    inner = outer - STROKE_MM
    most = torch.tensor([[TORQUES[-1] if dof == Z else MOST_SIDEWAYS for dof in range(N_DOF)]])
    known = config.gain_vector("torque_min_to_move")[None]

    def go(goal_mm: Tensor, torque: Tensor) -> Tensor:
        """Which joints got there in time."""
        speed = torch.full_like(goal_mm, SPEED_MM_S)
        guard.command(lease, Action(goal_mm, speed, torque / FULL_TORQUE))
        for _ in range(round(TRIAL_S * config.control_hz)):
            time.sleep(1 / config.control_hz if guard.hand.real_time else 0)
            reading = guard.tick().reading
            if reading.faults:
                raise HandError(reading.faults[0])
            if (arrived := (reading.position_mm - goal_mm).abs() <= ARRIVED_MM).all():
                break
        return arrived

    def least(start_mm: Tensor, goal_mm: Tensor) -> Tensor:
        found = torch.zeros_like(most)
        for torque in TORQUES:
            trial = torch.where(found > 0, found, most.clamp(max=torque))
            found = torch.where(go(goal_mm, trial), trial, 0)
            if (found > 0).all():
                return found
            # A part of the stroke at each of several torques must not add up to a whole one.
            go(torch.where(found > 0, goal_mm, start_mm), torch.maximum(trial, known))
            if ((found > 0) | (trial >= most)).all():
                break
        stuck = ", ".join(JOINTS[dof] for dof in range(N_DOF) if not found[0, dof])
        raise HandError(
            f"{stuck} did not move {STROKE_MM:g} mm; run `cartesian-hand servo release`, slide "
            "every joint clear of its stop, and check that none binds"
        )

    try:
        return torch.maximum(least(outer, inner), least(inner, outer))[0].tolist()
    finally:
        guard.release()
        guard.tick()
