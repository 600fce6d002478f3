"""The arm: a wrist of limited speed, force and reach, on a base that drives over the floor."""

import numpy as np

from ..policy import Action
from ..scene import Arm
from .bodies import floats
from .stepper import Array, Mask, Stepper

MASS_KG = 3.0
# The wrist's joints are heavily damped, so that a force on them commands a velocity.
DAMPING, MOST_FORCE_N, DECELERATION = 2500.0, 100.0, 1.0
TURN_DAMPING, MOST_TORQUE_NM, TURN_DECELERATION = 100.0, 20.0, 5.0
SETTLING_S = 0.06
SETTINGS = ("shoulder_height", "reach", "speed", "turn_speed", "base_speed", "base_turn_speed")


def settings(arm: Arm) -> list[float]:
    return floats([*arm.base, *(getattr(arm, name) for name in SETTINGS)])


class Wrist:
    def __init__(self, stepper: Stepper, by_env: np.ndarray, period_s: float) -> None:
        self._stepper, self._period_s = stepper, period_s
        first = stepper.model.joint("wrist_x")
        self.pose = stepper.data("qpos")[:, first.qposadr[0] :][:, :7]
        self._velocity = stepper.data("qvel")[:, first.dofadr[0] :][:, :6]
        self._force = stepper.data("qfrc_applied")[:, first.dofadr[0] :][:, :6]
        table = stepper.array(by_env)
        self._limits = {name: table[:, 3 + n, None] for n, name in enumerate(SETTINGS)}
        self.base = table[:, :3]
        self.target, self.base_target = self.pose + 0, self.base + 0
        self.state = {"base": self.base, "base_target": self.base_target, "target": self.target}

    def drive(self, orders: Action, envs: Mask) -> None:
        stepper, xp, limits = self._stepper, self._stepper.xp, self._limits
        if orders.wrist is not None:
            stepper.put(self.target, stepper.from_tensor(orders.wrist), envs)
        if orders.base is not None:
            stepper.put(self.base_target, stepper.from_tensor(orders.base), envs)
        if stepper.may_have(self.base_target != self.base):
            self._drive_base(envs)
        shoulder = xp.concatenate([self.base[:, :2], limits["shoulder_height"]], 1)
        aim = shoulder + self._at_most(self.target[:, :3] - shoulder, limits["reach"])
        linear, angular = self._velocity[:, :3], self._velocity[:, 3:]
        wanted = self._approach(aim - self.pose[:, :3], limits["speed"], DECELERATION)
        force = DAMPING * linear + self._at_most(DAMPING * (wanted - linear), MOST_FORCE_N)
        wanted = self._approach(self._turn_left(), limits["turn_speed"], TURN_DECELERATION)
        torque = self._at_most(TURN_DAMPING * (wanted - angular), MOST_TORQUE_NM)
        stepper.put(self._force, xp.concatenate([force, TURN_DAMPING * angular + torque], 1), envs)

    def _drive_base(self, envs: Mask) -> None:
        xp, limits, left = self._stepper.xp, self._limits, self.base_target - self.base
        yaw = xp.arctan2(xp.sin(left[:, 2:]), xp.cos(left[:, 2:]))
        shift = left[:, :2] - self._at_most(left[:, :2], limits["base_speed"] * self._period_s)
        turn = yaw - self._at_most(yaw, limits["base_turn_speed"] * self._period_s)
        self._stepper.put(self.base, self.base_target - xp.concatenate([shift, turn], 1), envs)

    def _turn_left(self) -> Array:
        """The shortest rotation to the target, as a vector in the wrist's own frame."""
        xp = self._stepper.xp
        w, v, tw, tv = self.pose[:, 3:4], self.pose[:, 4:], self.target[:, 3:4], self.target[:, 4:]
        ahead, behind = [1, 2, 0], [2, 0, 1]
        scalar = w * tw + (v * tv).sum(1)[:, None]
        vector = w * tv - tw * v - v[:, ahead] * tv[:, behind] + v[:, behind] * tv[:, ahead]
        sine = self._length(vector)
        return vector * xp.copysign(2 * xp.arctan2(sine, abs(scalar)) / sine, scalar)

    def _approach(self, error: Array, speed: Array, deceleration: float) -> Array:
        xp, distance, lag = self._stepper.xp, self._length(error), deceleration * SETTLING_S
        braking = xp.sqrt(lag**2 + 2 * deceleration * distance) - lag
        return error * (xp.minimum(braking, speed) / distance)

    def _length(self, vectors: Array) -> Array:
        """Never quite zero, so that it can divide."""
        return self._stepper.xp.sqrt((vectors * vectors).sum(1)[:, None] + 1e-30)

    def _at_most(self, vectors: Array, length: Array | float) -> Array:
        return vectors * (length / self._length(vectors)).clip(max=1.0)
