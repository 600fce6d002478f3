"""The guard that stands in front of every hand. No command reaches a joint any other way."""

import math
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from .config import JAWS, N_DOF
from .errors import HandError
from .hand import Hand, HandState, Reading
from .policy import Action, Speedometer

GRIP_BITE_MM = 2.0  # past contact: enough to hold, at a quarter of the current of a full stall
SUSTAINABLE_EFFORT = 0.4  # a jaw stalled at 0.55 shuts itself off within seconds
SETTLING_MM = 1.0  # a joint this near its goal may finish its move
DEEPEST_GOAL_MM = -100.0  # past the closed stop, which is solid and which zeroing has to find
SLOWEST_MM_S = 0.01


class RefusedError(HandError):
    """The guard did not grant a claim or accept a command."""


@dataclass(frozen=True)
class Lease:
    number: int
    commander: str


def unusable(action: Action) -> Tensor | None:
    """[N] flags of the envs whose command holds a NaN or an infinity; None if there are none."""
    parts = [action.goal_mm, action.max_speed_mm_s, action.effort_limit, action.wrist, action.base]
    numbers = torch.cat([part for part in parts if part is not None], dim=1)
    if math.isfinite(numbers.sum(dtype=torch.float64)):
        return None
    return ~numbers.isfinite().all(dim=1)


def check_shape(action: Action, n_envs: int) -> None:
    widths = {"goal_mm": N_DOF, "max_speed_mm_s": N_DOF, "effort_limit": N_DOF}
    widths |= {name: n for name, n in (("wrist", 7), ("base", 3)) if getattr(action, name) is not None}
    for name, width in widths.items():
        if (shape := getattr(action, name).shape) != (n_envs, width):
            raise RefusedError(f"{name} must have shape [{n_envs}, {width}], got {list(shape)}")


class Guard:
    """Owns the standing orders, bounds every command, and admits one commander at a time."""

    def __init__(self, hand: Hand) -> None:
        self.hand = hand
        self.lease: Lease | None = None
        self.stopped = False
        self.torque_on = True
        self.ended = ""  # why the last lease ended
        self._leases = 0
        self._speedometer = Speedometer(hand.config.control_hz)
        reading = hand.read()
        position = reading.position_mm
        self._furthest_mm = position
        self._travel_mm = hand.config.upper(position.device)
        self._is_jaw = torch.tensor([dof in JAWS for dof in range(N_DOF)], device=position.device)
        self._deepest_mm = torch.full_like(self._travel_mm, DEEPEST_GOAL_MM)
        self._no_contact = torch.zeros_like(position, dtype=torch.bool)
        self._signalled = False
        self._orders = self._at_rest(reading)
        velocity = self._speedometer.update(position)
        self.state = HandState(0, reading, velocity, self._no_contact, self._orders)

    def claim(self, commander: str) -> Lease:
        if self.stopped:
            raise RefusedError("the hand is stopped; call hand/resume")
        if not self.torque_on:
            raise RefusedError("the hand's torque is off; call hand/torque")
        if self.lease:
            raise RefusedError(f"the hand is busy with {self.lease.commander}")
        self._leases += 1
        self.lease = Lease(self._leases, commander)
        return self.lease

    def release(self, why: str = "the hand was released") -> None:
        """Halt, and void whatever the commander still sends."""
        self.halt()
        if self.lease:
            self.lease, self.ended = None, why

    def stop(self, why: str = "the hand was stopped") -> None:
        """Release, and grant no lease until `resume`."""
        self.release(why)
        self.stopped = True

    def resume(self) -> None:
        self.stopped = False

    def signal(self) -> None:
        """Raise the outside signal on every joint for the next tick."""
        self._signalled = True

    def set_torque(self, on: bool) -> None:
        if on == self.torque_on:
            return
        self.release("the hand's torque was switched off")
        self._orders = self._at_rest(self.state.reading)
        self.hand.set_torque(on)
        self.torque_on = on

    def command(self, lease: Lease, action: Action, envs: Tensor | None = None) -> None:
        """Make `action` the standing orders of the [N] `envs`, within the hand's limits."""
        if lease != self.lease:
            raise RefusedError(f"the command came too late: {self.ended}")
        check_shape(action, len(self._furthest_mm))
        if (bad := unusable(action)) is not None and (envs is None or (bad & envs).any()):
            raise RefusedError("the command holds a NaN or an infinity")
        # The far end of each rail is open, and only a datum tells where it is.
        limit = self._travel_mm if self.state.reading.zeroed else self._furthest_mm
        bounded = Action(
            action.goal_mm.clamp(self._deepest_mm, limit),
            action.max_speed_mm_s.clamp(SLOWEST_MM_S, self.hand.config.top_speed_mm_s),
            action.effort_limit.clamp(0.0, 1.0),
            self._orders.wrist if action.wrist is None else action.wrist,
            self._orders.base if action.base is None else action.base,
        )
        self.replace_orders(bounded, envs)

    def halt(self, envs: Tensor | None = None) -> None:
        """Bring the [N] `envs` to rest without letting go of anything."""
        reading, orders = self.state.reading, self._orders
        position, goal, effort = reading.position_mm, orders.goal_mm, orders.effort_limit
        held = torch.where((goal - position).abs() <= SETTLING_MM, goal, position)
        closing = self._is_jaw & (goal < position)
        halted = Action(
            torch.where(closing, torch.maximum(goal, position - GRIP_BITE_MM), held),
            orders.max_speed_mm_s,
            torch.where(closing, effort.clamp(max=SUSTAINABLE_EFFORT), effort),
            reading.wrist,
            reading.base,
        )
        self.replace_orders(halted, envs)

    def set_datum(self, lease: Lease, stops_mm: Tensor) -> None:
        """Count from the [N, J] positions where the joints met their stops."""
        if lease != self.lease:
            raise RefusedError(f"the datum came too late: {self.ended}")
        if stops_mm.shape != self._furthest_mm.shape or not stops_mm.isfinite().all():
            raise RefusedError(f"a datum is {N_DOF} finite positions")
        self.halt()
        self.hand.set_datum(stops_mm)
        self._orders = replace(self._orders, goal_mm=self._orders.goal_mm - stops_mm)
        self.reread()

    def replace_orders(self, orders: Action, envs: Tensor | None = None) -> None:
        """Put orders in force unchecked: only for those that this guard has passed before."""
        if envs is not None:
            orders = Action(
                *(
                    None if new is None else torch.where(envs[:, None], new, getattr(self._orders, name))  # type: ignore[arg-type]
                    for name in Action.__slots__
                    for new in [getattr(orders, name)]
                )
            )
        self._orders = orders

    def reread(self) -> HandState:
        """Take in a hand whose positions jumped, as after a rollback. Ticks never rewind."""
        reading = self.hand.read()
        self._furthest_mm = reading.position_mm
        self._speedometer = Speedometer(self.hand.config.control_hz)
        return self._advance(reading)

    def swap(self, hand: Hand) -> None:
        """Stand in front of a simulation that starts afresh."""
        self.hand = hand
        self._orders = self._at_rest(hand.read())
        self._signalled = False
        self.reread()

    def tick(self, active: Tensor | None = None) -> HandState:
        """Send the standing orders, and read what came of them."""
        self.hand.apply(self._orders, active)
        return self._advance(self.hand.read())

    def _advance(self, reading: Reading) -> HandState:
        if not reading.zeroed:
            self._furthest_mm = torch.maximum(self._furthest_mm, reading.position_mm)
        contact = ~self._no_contact if self._signalled else self._no_contact
        self._signalled = False
        velocity = self._speedometer.update(reading.position_mm)
        self.state = HandState(self.state.tick + 1, reading, velocity, contact, self._orders)
        return self.state

    def _at_rest(self, reading: Reading) -> Action:
        position, config = reading.position_mm, self.hand.config
        speed = torch.full_like(position, config.top_speed_mm_s)
        effort = config.effort_floor(position.device).expand_as(position)
        return Action(position, speed, effort, reading.wrist, reading.base)
