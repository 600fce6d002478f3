"""The Hand contract on the servo bus."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import cycle
from time import monotonic

import torch
from torch import Tensor

from ..config import (
    FULL_TORQUE,
    JAWS,
    JOINTS,
    N_DOF,
    HandConfig,
    load_calibration,
    save_offsets,
)
from ..errors import HandError
from ..guard import GRIP_BITE_MM, halted
from ..hand import Reading
from ..policy import Action
from . import registers as reg
from .bench import switch_off
from .bus import TRIES, Bus, LinkError
from .inspection import survey
from .packets import Alarm
from .servo import RESUME_C, Servo

log = logging.getLogger(__name__)

# Each tick reads the next of these. All hold the position and the torque limit; in turn they add
# the torque switch, or heat and current. No two are as long, so that a late reply is known as one.
SPANS = (range(40, 58), range(48, 71), range(40, 59), range(47, 71), range(40, 60), range(46, 71))
REPLY_S, HUSH_S, RETRY_S = 0.02, 0.12, 0.3
FRESH_S = 0.015  # how long before a tick its read may have been asked for
LATCHED = Alarm.OVERCURRENT | Alarm.OVERLOAD

Row = tuple[float, float, float]  # one joint's goal, speed and effort


class SerialHand:
    """A tick is one sync read and then one sync write.

    Reading first means that no goal reaches a servo that has lost its turn count since the last
    tick. A fault halts the hand, and lasts until all seven servos have been inspected again.
    """

    backend = "serial"
    real_time = True

    def __init__(
        self,
        bus: Bus,
        config: HandConfig,
        reconnect: Callable[[], Bus],
        clock: Callable[[], float] = monotonic,
    ) -> None:
        self.config = config
        self.bus: Bus | None = bus  # None while it is unplugged
        self.servos = [Servo(config, dof) for dof in range(N_DOF)]
        self._reconnect, self._clock = reconnect, clock
        self._calibration = load_calibration(config.name)
        self._spans, self._span, self._asked_at = cycle(SPANS), SPANS[0], 0.0
        self._powered = True
        self._fault = ""
        self._ticks_to_retry = 0
        self._orders = _action([self._at_rest(servo) for servo in self.servos])
        self._take_over(bus)
        if self._calibration and self._calibration.imported:
            log.warning(f"{config.name} has an imported calibration; run zero to confirm its stops")
        self._reading = self._report(following=False)

    def read(self) -> Reading:
        return self._reading

    def apply(self, orders: Action, active: Tensor | None = None) -> None:
        following = self._powered and not self._fault
        if following:
            self._orders = orders
        self._ticks_to_retry -= 1
        self._tick(inspect=bool(self._fault) and self._ticks_to_retry <= 0)
        self._reading = self._report(following and not self._fault)

    def set_torque(self, on: bool) -> None:
        self._powered = on
        self._orders = _action([self._at_rest(servo) for servo in self.servos])
        try:
            if on:
                self._take_over(self._attached())
            else:
                switch_off(self._attached(), self.config.servo_ids)
        except HandError as error:
            self._fail(error)
            raise
        finally:
            self._reading = self._report(following=False)

    def set_datum(self, stops_mm: Tensor) -> None:
        if self._fault:
            raise HandError(self._fault)
        pairs = zip(self.servos, stops_mm[0].tolist(), strict=True)
        offsets = [servo.offset_for(stop_mm) for servo, stop_mm in pairs]
        for servo, offset in zip(self.servos, offsets, strict=True):
            servo.offset, servo.trusted, servo.unproved = offset, True, True
        self._orders = replace(self._orders, goal_mm=self._orders.goal_mm - stops_mm)
        self._renew_notes()

    def settle_datum(self, proved: bool) -> None:
        if not proved:
            for servo in self.servos:
                servo.trusted &= not servo.unproved
            log.warning("the zero did not finish, so nothing was saved; run zero again")
            self._reading = self._report(following=not self._fault)
            return
        if self._fault or not all(servo.trusted and servo.unproved for servo in self.servos):
            raise HandError(self._fault or "the new zero was lost before it was saved; run zero")
        save_offsets(self.config.name, [s.offset for s in sorted(self.servos, key=lambda s: s.id)])
        self._calibration = load_calibration(self.config.name)
        for servo in self.servos:
            servo.unproved = False
        self._renew_notes()

    def close(self) -> None:
        """A sync write has no reply, so the last orders are repeated until they read back."""
        if (bus := self.bus) is None:
            return
        with bus, suppress(LinkError):
            for _ in range(TRIES):
                self._poll(bus)
                self._send(bus)
                driven = [s for s in self.servos if self._powered and s.steady and s.torque_on]
                goals = {servo.id: servo.goal for servo in driven}
                if not bus.store(reg.GOAL, goals) and all(not s.silent for s in self.servos):
                    break
        self.bus = None

    def _tick(self, inspect: bool) -> None:
        if inspect:
            self._ticks_to_retry = round(RETRY_S * self.config.control_hz)
        elif self.bus is None:
            return
        try:
            bus = self._attached()
            self._poll(bus)
            if complaint := self._complaint():
                self._fail(HandError(complaint))
            self._send(bus)
            if inspect and not any(servo.lost for servo in self.servos):
                self._take_over(bus)
            if 2 / self.config.control_hz < FRESH_S:  # too short a tick to spend waiting
                self._ask(bus)
        except HandError as error:
            self._fail(error)

    def _poll(self, bus: Bus) -> None:
        # When all fall silent at once, it is more often this computer that is busy than the hand.
        hushed = all(servo.silent and not servo.lost for servo in self.servos)
        bus.wait_at_most(max(2 / self.config.control_hz, HUSH_S if hushed else REPLY_S))
        if not bus.pending or monotonic() - self._asked_at > FRESH_S:
            self._ask(bus)
        replies = bus.collect()
        for servo in self.servos:
            servo.hear(replies.get(servo.id), self._span, self._asked_at)

    def _ask(self, bus: Bus) -> None:
        self._span, self._asked_at = next(self._spans), monotonic()
        bus.request(self.config.servo_ids, self._span)

    def _send(self, bus: Bus) -> None:
        """A goal might switch a servo's torque on, so a limp one gets none."""
        steady = [servo for servo in self.servos if servo.steady]
        if self._powered:
            self._write_orders(bus, [servo for servo in steady if servo.torque_on])
        else:
            bus.sync_write(reg.TORQUE_ON.address, {s.id: b"\0" for s in steady if s.torque_on})

    def _write_orders(self, bus: Bus, servos: list[Servo]) -> None:
        rows, now_s = _rows(self._orders), self._clock()
        bus.sync_write(
            reg.ACCELERATION.address, {s.id: s.order(*rows[s.dof], now_s) for s in servos}
        )

    def _complaint(self) -> str:
        if all(servo.lost for servo in self.servos):
            return "no servo answers; check the 12 V supply and its cable"
        if all(servo.restarted for servo in self.servos):
            return "the servos lost power; check the 12 V supply"
        complaints = (s.complaint(self._powered, bool(self._fault)) for s in self.servos)
        return "; ".join(filter(None, complaints))

    def _fail(self, error: HandError) -> None:
        if not self._fault:
            self._orders = halted(self._orders, Reading(self._position_mm()))
            self._ticks_to_retry = round(RETRY_S * self.config.control_hz)
        self._fault = str(error)
        if isinstance(error, LinkError) and self.bus:
            self.bus.close()
            self.bus = None

    def _attached(self) -> Bus:
        self.bus = self.bus or self._reconnect()
        return self.bus

    def _take_over(self, bus: Bus) -> None:
        """Learn where every joint is, and only then hold each one there."""
        memories = survey(bus, self.config)
        rows = zip(self.servos, memories, _rows(self._orders), strict=True)
        orders = _action([self._adopt(*row) for row in rows])
        self._orders = halted(orders, Reading(self._position_mm()))
        self._leave_notes(bus)
        if self._powered:
            self._switch_on(bus)
        self._confirm(bus)
        self._fault = self._complaint()
        if any(servo.unproved for servo in self.servos):
            log.warning("the last zero did not finish; run zero again")
        elif self._calibration and (doubtful := [s for s in self.servos if not s.trusted]):
            names = ", ".join(JOINTS[servo.dof] for servo in doubtful)
            log.warning(f"since the power was off, {names} could be a whole turn out; run zero")

    def _adopt(self, servo: Servo, memory: reg.Memory, last: Row) -> list[float]:
        """Returns the orders that the servo is to go on from."""
        before, bite_mm, restarted = servo.counts, servo.position_mm - last[0], servo.restarted
        place = servo.id - self.config.first_servo_id
        servo.adopt(memory, self._calibration.offsets[place] if self._calibration else None)
        goal_mm, speed, effort = self._at_rest(servo)
        if servo.torque_on and not restarted and not servo.alarms & LATCHED:
            effort = min(memory.get(reg.GOAL_TORQUE) / FULL_TORQUE, 1.0)
            return [servo.to_mm(memory.get(reg.GOAL)), speed, effort]
        # A jaw that went limp takes up its grip again, unless somebody has moved it since.
        turn = self.config.counts_per_rev
        slip_mm = ((servo.counts - before + turn / 2) % turn - turn / 2) * self.config.mm_per_count
        if servo.dof in JAWS and bite_mm > 0.1 and abs(slip_mm) < GRIP_BITE_MM:
            return [goal_mm - bite_mm, speed, last[2]]
        return [goal_mm, speed, effort]

    def _renew_notes(self) -> None:
        try:
            self._leave_notes(self._attached())
        except HandError as error:
            self._fail(error)
        self._reading = self._report(following=not self._fault)

    def _leave_notes(self, bus: Bus) -> None:
        """A servo that keeps no note is still safe: its turn is then worked out from its angle."""
        self._confirm(bus)
        limits = {servo.id: servo.noted_limit() for servo in self.servos}
        refused = bus.store(reg.TORQUE_LIMIT, limits)
        for servo in self.servos:
            if servo.id not in refused:
                servo.memory.set(reg.TORQUE_LIMIT, limits[servo.id])
        self._confirm(bus)

    def _switch_on(self, bus: Bus) -> None:
        limp = [s for s in self.servos if not s.torque_on or s.alarms & LATCHED]
        limp = [servo for servo in limp if servo.headroom_c > RESUME_C]
        bus.store(reg.TORQUE_ON, {s.id: 0 for s in limp if s.alarms})  # which clears a latch
        self._write_orders(bus, [s for s in self.servos if s.torque_on or s in limp])
        if bus.store(reg.GOAL, {servo.id: servo.goal for servo in limp}):
            raise HandError("a servo did not take its goal, so its torque stays off")
        refused = bus.store(reg.TORQUE_ON, {servo.id: 1 for servo in limp})
        for servo in limp:
            servo.memory.set(reg.TORQUE_ON, servo.id not in refused)

    def _confirm(self, bus: Bus) -> None:
        """Hear from every servo that it is as we last knew it."""
        unheard = self.servos
        for _ in range(TRIES):
            self._poll(bus)
            if not (unheard := [servo for servo in unheard if not servo.steady]):
                return
        raise HandError(self._complaint() or f"{unheard[0]} answers erratically; check its cable")

    def _at_rest(self, servo: Servo) -> list[float]:
        floor = self.config.per_joint("torque_min_to_move")[servo.dof] / FULL_TORQUE
        return [servo.position_mm, self.config.top_speed_mm_s, floor]

    def _position_mm(self) -> Tensor:
        return torch.tensor([[servo.position_mm for servo in self.servos]], dtype=torch.float32)

    def _report(self, following: bool) -> Reading:
        position_mm = self._position_mm()
        if not self._powered:
            self._orders = _action([self._at_rest(servo) for servo in self.servos])
        return Reading(
            position_mm,
            zeroed=all(servo.trusted and not servo.restarted for servo in self.servos),
            faults={0: self._fault} if self._fault else {},
            orders=None if following else self._orders,
        )


def _rows(orders: Action) -> list[Row]:
    parts = orders.goal_mm, orders.max_speed_mm_s, orders.effort_limit
    return list(zip(*(part.tolist()[0] for part in parts), strict=True))


def _action(rows: list[list[float]]) -> Action:
    return Action(*torch.tensor(rows, dtype=torch.float32).T.contiguous().split(1))
