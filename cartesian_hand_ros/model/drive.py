"""What a servo and its slide do in newtons. These are assumptions: none was measured."""

from math import tanh

from ..config import FULL_TORQUE, JOINTS, HandConfig, Z
from .geometry import moving_mass

STALL_FORCE_N = 174.0  # the servo's rated stall torque at the pinion's radius
KNEE_EFFORT = 0.231  # force is STALL_FORCE_N * tanh(effort / KNEE_EFFORT)
ARMATURE_KG = 5.0  # the motor's inertia, seen through its gears
FRICTION_SHARE = 2 / 3  # of the force at a joint's floor, which therefore always moves it
GRAVITY = 9.81


def rack_force(effort: float) -> float:
    """A jaw's two pads get half of it each."""
    return STALL_FORCE_N * tanh(effort / KNEE_EFFORT)


def friction(hand: HandConfig) -> list[float]:
    """Of each joint, in newtons. The floor of z also has to lift the aux gripper."""
    floors = hand.per_joint("torque_min_to_move")
    forces = [FRICTION_SHARE * rack_force(floor / FULL_TORQUE) for floor in floors]
    forces[Z] = max(forces[Z] - GRAVITY * moving_mass(JOINTS[Z]), 0.0)
    return forces
