"""The talk with a hand's seven servos, over an adapter that may come and go."""

from collections.abc import Callable, Iterable
from itertools import cycle

from ..config import N_DOF, HandConfig
from ..errors import HandError
from . import registers as reg
from .bus import TRIES, Bus
from .packets import Alarm
from .servo import RESUME_C, Servo

# Each tick reads the next of these. All hold the position and the torque limit; in turn they add
# the torque switch, or heat and current. No two are as long, so that a late reply is known as one.
SPANS = (range(40, 58), range(48, 71), range(40, 59), range(47, 71), range(40, 60), range(46, 71))
REPLY_S, HUSH_S = 0.02, 0.12
FRESH_S = 0.015  # how long before a tick its read may have been asked for
LATCHED = Alarm.OVERCURRENT | Alarm.OVERLOAD

Row = tuple[float, float, float]  # one joint's goal, speed and effort


class Link:
    """`servos` is in DOF order, and `bus` is None while the adapter is unplugged."""

    def __init__(
        self, bus: Bus, config: HandConfig, reconnect: Callable[[], Bus], clock: Callable[[], float]
    ) -> None:
        self.bus: Bus | None = bus
        self.servos = [Servo(config, dof, clock) for dof in range(N_DOF)]
        self._ids, self._period_s = config.servo_ids, 1 / config.control_hz
        self._reconnect, self._clock = reconnect, clock
        self._spans, self._span, self._asked_at = cycle(SPANS), SPANS[0], 0.0

    def attached(self) -> Bus:
        self.bus = self.bus or self._reconnect()
        return self.bus

    def close(self) -> None:
        if self.bus:
            self.bus.close()
            self.bus = None

    def poll(self) -> None:
        bus = self.attached()
        # When all fall silent at once, it is more often this computer that is busy than the hand.
        hushed = all(servo.silent and not servo.lost for servo in self.servos)
        bus.wait_at_most(max(2 * self._period_s, HUSH_S if hushed else REPLY_S))
        if not bus.pending or self._clock() - self._asked_at > FRESH_S:
            self._ask()
        replies = bus.collect()
        for servo in self.servos:
            servo.hear(replies.get(servo.id), self._span, self._asked_at)

    def ask_ahead(self) -> None:
        """Start the next poll now, if a tick is too short to spend waiting."""
        if 2 * self._period_s < FRESH_S:
            self._ask()

    def unsteady(self) -> Servo | None:
        """A servo that will not show that it is as we last knew it, if there is one."""
        unheard = self.servos
        for _ in range(TRIES):
            self.poll()
            if not (unheard := [servo for servo in unheard if not servo.steady]):
                return None
        return unheard[0]

    def driven(self) -> list[Servo]:
        """A goal might switch a servo's torque on, so a limp one gets none."""
        return [servo for servo in self.servos if servo.steady and servo.torque_on]

    def write(self, rows: list[Row], servos: Iterable[Servo]) -> None:
        orders = {servo.id: servo.order(*rows[servo.dof]) for servo in servos}
        self.attached().sync_write(reg.ACCELERATION.address, orders)

    def goals_read_back(self, servos: Iterable[Servo]) -> bool:
        return not self.attached().store(reg.GOAL, {servo.id: servo.goal for servo in servos})

    def let_go(self) -> None:
        self.attached().sync_write(reg.TORQUE_ON.address, {s.id: b"\0" for s in self.driven()})

    def switch_on(self, rows: list[Row]) -> None:
        """A servo jumps to whatever goal it holds, so its torque comes after its goal."""
        bus = self.attached()
        limp = [s for s in self.servos if not s.torque_on or s.alarms & LATCHED]
        limp = [servo for servo in limp if servo.headroom_c > RESUME_C]
        bus.store(reg.TORQUE_ON, {s.id: 0 for s in limp if s.alarms})  # which clears a latch
        self.write(rows, [s for s in self.servos if s.torque_on or s in limp])
        if not self.goals_read_back(limp):
            raise HandError("a servo did not take its goal, so its torque stays off")
        refused = bus.store(reg.TORQUE_ON, {servo.id: 1 for servo in limp})
        for servo in limp:
            servo.memory.set(reg.TORQUE_ON, servo.id not in refused)

    def leave_notes(self) -> None:
        """A servo that keeps no note is still safe: its turn is then worked out from its angle."""
        limits = {servo.id: servo.noted_limit() for servo in self.servos}
        refused = self.attached().store(reg.TORQUE_LIMIT, limits)
        for servo in self.servos:
            if servo.id not in refused:
                servo.memory.set(reg.TORQUE_LIMIT, limits[servo.id])

    def _ask(self) -> None:
        self._span, self._asked_at = next(self._spans), self._clock()
        self.attached().request(self._ids, self._span)
