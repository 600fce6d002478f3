"""The guard that stands in front of every hand. No command reaches a joint any other way."""

import time
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from .config import JAWS, N_DOF
from .errors import HandError
from .hand import Hand, HandState, Reading, at_rest
from .policy import Action, Speedometer

GRIP_BITE_MM = 2.0  # past contact: enough to hold, at a quarter of the current of a full stall
SUSTAINABLE_EFFORT = 0.4  # a jaw stalled at 0.55 shuts itself off within seconds
SETTLING_MM = 1.0  # a joint this near its goal may finish its move
REACH_MM = 200.0  # below the upper limit; well past the closed stop, which zeroing has to find
SLOWEST_MM_S = 0.01
WIDTHS = {"goal_mm": N_DOF, "max_speed_mm_s": N_DOF, "effort_limit": N_DOF, "wrist": 7, "base": 3}


class RefusedError(HandError):
    """The guard did not grant a claim or accept a command."""


@dataclass(frozen=True)
class Lease:
    number: int
    commander: str


def packed(action: Action, reading: Reading) -> Tensor:
    """All of a command's numbers, a row for each env. Refuses a part of the wrong shape."""
    if not isinstance(action, Action):
        raise RefusedError(f"a command must be an Action, not a {type(action).__name__}")
    parts, n_envs = [], len(reading.position_mm)
    for name, width in WIDTHS.items():
        part = getattr(action, name)
        if name in ("wrist", "base"):
            if part is None:
                continue
            if getattr(reading, name) is None:
                raise RefusedError(f"the command has a {name} target, but the hand is on no arm")
        if not isinstance(part, Tensor) or part.shape != (n_envs, width):
            got = list(part.shape) if isinstance(part, Tensor) else type(part).__name__
            raise RefusedError(f"{name} must be a tensor of shape [{n_envs}, {width}], got {got}")
        parts.append(part)
    return torch.cat(parts, dim=1)


def halted(orders: Action, reading: Reading) -> Action:
    """The orders that bring a hand to rest without letting go of anything."""
    position, goal, effort = reading.position_mm, orders.goal_mm, orders.effort_limit
    is_jaw = torch.tensor([dof in JAWS for dof in range(N_DOF)], device=position.device)
    closing = is_jaw & (goal < position)
    held = torch.where((goal - position).abs() <= SETTLING_MM, goal, position)
    return Action(
        torch.where(closing, torch.maximum(goal, position - GRIP_BITE_MM), held),
        orders.max_speed_mm_s,
        torch.where(closing, effort.clamp(max=SUSTAINABLE_EFFORT), effort),
        reading.wrist,
        reading.base,
    )


class Guard:
    """Owns the standing orders, bounds every command, and admits one commander at a time.

    Its `state` holds copies, so that nobody can move a joint by writing to that.
    """

    def __init__(self, hand: Hand) -> None:
        self.hand = hand
        self.lease: Lease | None = None
        self.stopped = False
        self.torque_on = True
        self.ended_lease, self.ended = 0, ""  # the last lease to end, and why
        self._speedometer = Speedometer(hand.config.control_hz)
        reading = hand.read()
        position = reading.position_mm
        self._furthest_mm = position
        self._travel_mm = hand.config.upper(position.device)
        self._no_contact = torch.zeros_like(position, dtype=torch.bool)
        self._signalled = self._datum_on_trial = False
        self._orders = reading.orders or self._at_rest(reading)
        self._shown = self._orders, self._orders.clone()
        self._show(0, reading, self._speedometer.update(position), self._no_contact)

    def check_free(self) -> None:
        if faults := self.state.reading.faults:
            raise RefusedError(next(iter(faults.values())))
        if self.stopped:
            raise RefusedError("the hand is stopped; call hand/resume")
        if not self.torque_on:
            raise RefusedError("the hand's torque is off; call hand/torque")
        if self.lease:
            raise RefusedError(f"the hand is busy with {self.lease.commander}")

    def claim(self, commander: str) -> Lease:
        self.check_free()
        self.lease = Lease(time.time_ns(), commander)  # a number that no restart hands out again
        return self.lease

    def release(self, why: str = "the hand was released") -> None:
        """Halt, and void whatever the commander still sends."""
        self._orders = halted(self._orders, self._reading)
        if self.lease:
            self.ended_lease, self.ended, self.lease = self.lease.number, why, None
        if self._datum_on_trial:
            self._settle_datum(proved=False)
            self._reread()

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
        if on and self.torque_on:
            return
        self.release("the hand's torque was switched off")
        self._orders = self._at_rest(self._reading)
        self.torque_on = on
        try:
            self.hand.set_torque(on)
        finally:
            if self.hand.read().orders:
                self._reread()

    def command(self, lease: Lease, action: Action, envs: Tensor | None = None) -> None:
        """Make `action` the standing orders of the [N] `envs`, within the hand's limits."""
        self._admit(lease)
        self._order(action, envs)

    def set_datum(self, lease: Lease, stops_mm: Tensor) -> None:
        """Count from the [N, J] positions where the joints met their stops.

        Without `keep_datum`, the trust ends with the lease.
        """
        self._admit(lease)
        if stops_mm.shape != self._furthest_mm.shape or not stops_mm.isfinite().all():
            raise RefusedError(f"a datum is {N_DOF} finite positions")
        orders = halted(self._orders, self._reading)
        self.hand.set_datum(stops_mm)
        self._datum_on_trial = True
        self._orders = replace(orders, goal_mm=orders.goal_mm - stops_mm)
        self._reread()

    def keep_datum(self, lease: Lease) -> None:
        """The joints have shown that they can leave their stops."""
        self._admit(lease)
        if not self._datum_on_trial:
            raise RefusedError("no datum was set under this lease")
        self._settle_datum(proved=True)

    def rewind(self, orders: Action, envs: Tensor | None = None) -> None:
        """Take in a simulation that went back to when it had these orders. Ticks never rewind."""
        self._order(orders, envs)
        self._reread(envs)

    def swap(self, hand: Hand) -> None:
        """Stand in front of a simulation that starts afresh."""
        self.hand = hand
        self._orders = self._at_rest(hand.read())
        self._signalled = False
        self._reread()

    def tick(self, active: Tensor | None = None) -> HandState:
        """Send the standing orders, and read what came of them."""
        self.hand.apply(self._orders, active)
        reading = self.hand.read()
        if not reading.zeroed:
            # Without the slack, encoder dither would walk a joint off its rail.
            self._furthest_mm = torch.maximum(self._furthest_mm, reading.position_mm - SETTLING_MM)
        return self._advance(reading, self._speedometer.update(reading.position_mm, active))

    def _admit(self, lease: Lease) -> None:
        if lease != self.lease:
            raise RefusedError(f"the command came too late: {self.ended}")

    def _settle_datum(self, proved: bool) -> None:
        self.hand.settle_datum(proved)
        self._datum_on_trial = False

    def _order(self, action: Action, envs: Tensor | None) -> None:
        finite = packed(action, self.state.reading).isfinite().all(dim=1)
        if not (finite if envs is None else finite[envs]).all():
            raise RefusedError("the command holds a NaN or an infinity")
        before = self._orders

        def merged(new: Tensor, old: Tensor) -> Tensor:
            return new if envs is None else torch.where(envs[:, None], new, old)

        def pose(new: Tensor | None, old: Tensor | None) -> Tensor | None:
            return old if new is None or old is None else merged(new.to(old, copy=True), old)

        # The far end of each rail is open, and only a datum tells where it is.
        limit = self._travel_mm if self.state.reading.zeroed else self._furthest_mm
        goal = action.goal_mm.float().clamp(limit - REACH_MM, limit)
        speed = action.max_speed_mm_s.float().clamp(SLOWEST_MM_S, self.hand.config.top_speed_mm_s)
        self._orders = Action(
            merged(goal, before.goal_mm),
            merged(speed, before.max_speed_mm_s),
            merged(action.effort_limit.float().clamp(0, 1), before.effort_limit),
            pose(action.wrist, before.wrist),
            pose(action.base, before.base),
        )

    def _reread(self, envs: Tensor | None = None) -> None:
        """The positions of the [N] `envs` jumped, without anything having moved."""
        reading = self.hand.read()
        self._furthest_mm = reading.position_mm
        self._advance(reading, self._speedometer.restart(reading.position_mm, envs))

    def _advance(self, reading: Reading, velocity_mm_s: Tensor) -> HandState:
        if reading.orders:
            self._orders, self._furthest_mm = reading.orders, reading.position_mm
        contact = ~self._no_contact if self._signalled else self._no_contact
        self._signalled = False
        self._show(self.state.tick + 1, reading, velocity_mm_s, contact)
        return self.state

    def _show(self, tick: int, reading: Reading, velocity_mm_s: Tensor, contact: Tensor) -> None:
        self._reading = reading
        if self._shown[0] is not self._orders:
            self._shown = self._orders, self._orders.clone()
        copy = replace(reading, position_mm=reading.position_mm.clone())
        self.state: HandState = HandState(tick, copy, velocity_mm_s, contact, self._shown[1])

    def _at_rest(self, reading: Reading) -> Action:
        orders = at_rest(reading.position_mm, self.hand.config)
        return replace(orders, wrist=reading.wrist, base=reading.base)
