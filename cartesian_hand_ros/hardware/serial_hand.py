"""The Hand contract on the servo bus."""

from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import replace
from time import monotonic

import torch
from torch import Tensor

from ..config import FULL_TORQUE, JAWS, HandConfig
from ..errors import HandError
from ..guard import GRIP_BITE_MM, halted
from ..hand import Reading, at_rest
from ..policy import Action
from . import registers as reg
from .bench import switch_off
from .bus import TRIES, Bus, LinkError
from .datum import Datum
from .inspection import survey
from .link import LATCHED, Link, Row
from .servo import Servo

RETRY_S = 0.3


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
        self._link = Link(bus, config, reconnect, clock)
        self.servos = self._link.servos
        self._datum = Datum(config, self.servos)
        self._powered = True
        self._fault = ""
        self._ticks_to_retry = 0
        self._orders = self._at_rest()
        self._take_over()
        self._report(following=False)

    @property
    def connected(self) -> bool:
        return self._link.bus is not None

    def read(self) -> Reading:
        return self._reading

    def apply(self, orders: Action, active: Tensor | None = None) -> None:
        following = self._powered and not self._fault
        if following:
            self._orders = orders
        self._ticks_to_retry -= 1
        self._tick(inspect=bool(self._fault) and self._ticks_to_retry <= 0)
        self._report(following)

    def set_torque(self, on: bool) -> None:
        self._powered = on
        self._orders = self._at_rest()
        try:
            if on:
                self._take_over()
            else:
                switch_off(self._link.attached(), self.config.servo_ids)
        except HandError as error:
            self._fail(error)
            raise
        finally:
            self._report(following=False)

    def set_datum(self, stops_mm: Tensor) -> None:
        self._check_sound()
        used_mm = torch.tensor([self._datum.try_out(stops_mm[0].tolist())])
        orders = replace(self._orders, goal_mm=self._orders.goal_mm - used_mm)
        self._orders = halted(orders, Reading(self._position_mm()))
        self._renew_notes()
        self._report(following=False)

    def settle_datum(self, proved: bool) -> None:
        if proved:
            self._check_sound()
            self._datum.keep()
            self._renew_notes()
        else:
            self._datum.drop()
        self._report(following=True)

    def close(self) -> None:
        """A sync write has no reply, so the last orders are repeated until they read back."""
        if not self.connected:
            return
        with closing(self._link) as link, suppress(LinkError):
            for _ in range(TRIES):
                link.poll()
                self._send()
                taken = link.goals_read_back(link.driven() if self._powered else [])
                if taken and not any(servo.silent for servo in self.servos):
                    break

    def _tick(self, inspect: bool) -> None:
        if inspect:
            self._put_off_retry()
        elif not self.connected:
            return
        try:
            self._link.poll()
            if complaint := self._complaint():
                self._fail(HandError(complaint))
            self._send()
            self._datum.watch()
            if inspect and not any(servo.lost for servo in self.servos):
                self._take_over()
            self._link.ask_ahead()
        except HandError as error:
            self._fail(error)

    def _send(self) -> None:
        if self._powered:
            self._link.write(_rows(self._orders), self._link.driven())
        else:
            self._link.let_go()

    def _complaint(self) -> str:
        if all(servo.lost for servo in self.servos):
            return "no servo answers; check the 12 V supply and its cable"
        if all(servo.restarted for servo in self.servos):
            return "the servos lost power; check the 12 V supply"
        complaints = (s.complaint(self._powered, bool(self._fault)) for s in self.servos)
        return "; ".join(filter(None, complaints))

    def _check_sound(self) -> None:
        if self._fault:
            raise HandError(self._fault)

    def _fail(self, error: HandError) -> None:
        if not self._fault:
            self._orders = halted(self._orders, Reading(self._position_mm()))
            self._put_off_retry()
        self._fault = str(error)
        if isinstance(error, LinkError):
            self._link.close()

    def _put_off_retry(self) -> None:
        self._ticks_to_retry = round(RETRY_S * self.config.control_hz)

    def _take_over(self) -> None:
        """Learn where every joint is, and only then hold each one there."""
        memories = survey(self._link.attached(), self.config)
        rows = zip(self.servos, memories, _rows(self._orders), strict=True)
        orders = _action([self._adopt(*row) for row in rows])
        self._orders = halted(orders, Reading(self._position_mm()))
        self._leave_notes()
        if self._powered:
            self._link.switch_on(_rows(self._orders))
        self._confirm()
        self._fault = self._complaint()
        self._datum.explain()

    def _adopt(self, servo: Servo, memory: reg.Memory, last: Row) -> Row:
        """Returns the orders that the servo is to go on from."""
        before, bite_mm, restarted = servo.counts, servo.position_mm - last[0], servo.restarted
        servo.adopt(memory, self._datum.trusted_stop(servo))
        goal_mm, speed, effort = _rows(self._at_rest())[servo.dof]
        if servo.torque_on and not restarted and not servo.alarms & LATCHED:
            effort = min(memory.get(reg.GOAL_TORQUE) / FULL_TORQUE, 1.0)
            return servo.to_mm(memory.get(reg.GOAL)), speed, effort
        # A jaw that went limp takes up its grip again, unless somebody has moved it since.
        unmoved = servo.angle_apart_mm(servo.counts, before) < GRIP_BITE_MM
        if servo.dof in JAWS and bite_mm > 0.1 and unmoved:
            return goal_mm - bite_mm, speed, last[2]
        return goal_mm, speed, effort

    def _renew_notes(self) -> None:
        try:
            self._leave_notes()
        except HandError as error:
            self._fail(error)

    def _leave_notes(self) -> None:
        self._confirm()
        self._link.leave_notes()
        self._confirm()

    def _confirm(self) -> None:
        if servo := self._link.unsteady():
            raise HandError(self._complaint() or f"{servo} answers erratically; check its cable")

    def _at_rest(self) -> Action:
        return at_rest(self._position_mm(), self.config)

    def _position_mm(self) -> Tensor:
        return torch.tensor([[servo.position_mm for servo in self.servos]], dtype=torch.float32)

    def _report(self, following: bool) -> None:
        """Unless it is `following` the orders applied, the hand says which ones it keeps to."""
        if not self._powered:
            self._orders = self._at_rest()
        self._reading = Reading(
            self._position_mm(),
            zeroed=all(servo.trusted and not servo.restarted for servo in self.servos),
            faults={0: self._fault} if self._fault else {},
            orders=None if following and not self._fault else self._orders,
        )


def _rows(orders: Action) -> list[Row]:
    parts = orders.goal_mm, orders.max_speed_mm_s, orders.effort_limit
    return list(zip(*(part.tolist()[0] for part in parts), strict=True))


def _action(rows: list[Row]) -> Action:
    return Action(*torch.tensor(rows, dtype=torch.float32).T.contiguous().split(1))
