"""The seven servos: a speed profile towards the goal, and a force cap that follows effort."""

import numpy as np

from ..config import JOINTS, HandConfig
from ..model.drive import KNEE_EFFORT, STALL_FORCE_N
from ..policy import Action
from .stepper import Array, Mask, Stepper


class Servos:
    """Sets the speeds of the rotors, and the forces at which their clutches slip."""

    def __init__(self, stepper: Stepper, hand: HandConfig, period_s: float) -> None:
        self._stepper = stepper
        model, array = stepper.model, stepper.array
        self._qvel = stepper.data("qvel")
        self._velocities = array(np.concatenate([model.joint(name).dofadr for name in JOINTS]))
        self._rotors = self._qvel[:, model.joint(f"{JOINTS[0]}_rotor").dofadr[0] :][
            :, : len(JOINTS)
        ]
        self._clutches = stepper.parameter("tendon_frictionloss")[:, : len(JOINTS)]

        def row(values: np.ndarray | float) -> Array:
            """An array as an operand costs less than a Python number does."""
            return array(np.broadcast_to(values, (1, len(JOINTS))).astype(float))

        self._row, self._period_s = row, period_s
        self.set_acceleration(hand.acceleration_mm_s2().double().numpy())
        self._zero, self._metre_per_mm, self._knee = row(0), row(0.001), row(KNEE_EFFORT)
        self._count_m, self._count_mm = row(hand.mm_per_count / 1000), row(hand.mm_per_count)
        self._stall_force = row(STALL_FORCE_N)
        self.datum_mm = array(np.zeros((stepper.n_envs, len(JOINTS))))

    def set_acceleration(self, mm_s2: np.ndarray) -> None:
        acceleration = mm_s2 / 1000
        self._twice_acceleration = self._row(2 * acceleration)
        self._speed_step = self._row(acceleration * self._period_s)
        self._speed_step_squared = self._speed_step**2

    def set_torque(self, on: bool) -> None:
        self._stall_force[...] = STALL_FORCE_N if on else 0.0

    def encoders_mm(self, positions: Array) -> Array:
        mm = (positions / self._count_m).round() * self._count_mm - self.datum_mm
        return self._stepper.xp.asarray(mm, dtype=self._stepper.xp.float32)

    def drive(self, orders: Action, positions: Array, envs: Mask) -> None:
        stepper, xp, step = self._stepper, self._stepper.xp, self._speed_step
        goal = (stepper.from_tensor(orders.goal_mm) + self.datum_mm) * self._metre_per_mm
        error = goal - positions
        # The greatest speed from which it can still stop at the goal, one period from now.
        braking = xp.sqrt(self._speed_step_squared + self._twice_acceleration * abs(error)) - step
        allowed = stepper.from_tensor(orders.max_speed_mm_s) * self._metre_per_mm
        wanted = xp.copysign(xp.minimum(braking, allowed), error)
        # A joint that is held back ramps from the speed it has, so a stall winds nothing up.
        actual = self._qvel[:, self._velocities]
        low, high = xp.minimum(actual, self._zero), xp.maximum(actual, self._zero)
        present = xp.minimum(xp.maximum(self._rotors, low), high)
        speed = xp.minimum(xp.maximum(wanted, present - step), present + step)
        stepper.put(self._rotors, speed, envs)
        effort = stepper.from_tensor(orders.effort_limit)
        self._clutches[...] = self._stall_force * xp.tanh(effort / self._knee)
