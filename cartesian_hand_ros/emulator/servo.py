"""One HLS servo: its registers, its heat, and the ways in which it gives up."""

from typing import NamedTuple

from ..hardware import registers as reg
from ..hardware.packets import Alarm

TURN = 4096
SPEED_UNIT = 50  # counts/s
TOP_SPEED = 6827  # counts/s
ACCELERATION_UNIT = 100  # counts/s²
TOP_ACCELERATION = 254 * ACCELERATION_UNIT

# Fitted to a stalled jaw: it drew 385 at a cap of 400, 90 when aimed 2 mm past contact and none
# at 0.5 mm, and at 385 it warmed from 40 to 72 C in two minutes.
SLACK_COUNTS = 40
CURRENT_PER_COUNT = 0.55
RUNNING_CURRENT = 60
AMBIENT_C, COOLING_S, HEATING_C = 30.0, 200.0, 81 / 385**2

FACTORY = {
    reg.FIRMWARE: reg.EMULATED_FIRMWARE,
    reg.MODEL: 6922,
    reg.REPLY_LEVEL: 1,
    reg.MAX_TEMPERATURE: 70,
    reg.MAX_VOLTAGE: 140,
    reg.MIN_VOLTAGE: 90,
    reg.MAX_TORQUE: 980,
    reg.PHASE: reg.MULTI_TURN | 0x04,
    reg.CUTOUTS: Alarm.OVERHEAT | Alarm.OVERCURRENT | Alarm.OVERLOAD,
    reg.PROTECTION_CURRENT: 500,
    reg.OVERCURRENT_TIME: 200,
}
WRITABLE = range(reg.ID.address, reg.POSITION.address)


class Drive(NamedTuple):
    """What a servo asks of its shaft, in counts and seconds. `torque` is a cap."""

    goal: int
    speed: int
    torque: int
    acceleration: int


class EmulatedServo:
    """`shaft` is in counts from the encoder's own zero, and never loses a turn.

    It is not known whether a real servo switches its torque on when it is given a goal. One that
    `wakes` does.
    """

    def __init__(self, servo_id: int, shaft: int) -> None:
        self.eeprom = reg.Memory()
        for register, value in (FACTORY | {reg.ID: servo_id}).items():
            self.eeprom.set(register, value)
        self.shaft = shaft
        self.degrees = AMBIENT_C
        self.volts = 11.4
        self.wakes = False
        self.dead = False
        self.off_s = 0.0  # until its power returns
        self.trips = 0
        self._overloaded_s = 0.0
        self._power_up()

    @property
    def id(self) -> int:
        return self.memory[reg.ID.address]

    @property
    def awake(self) -> bool:
        return not self.dead and self.off_s <= 0

    def cut_power(self, seconds: float) -> None:
        self.off_s = seconds
        self._power_up()

    def read(self, address: int, count: int) -> bytes:
        return bytes(self.memory[address : address + count]).ljust(count, b"\0")

    def write(self, address: int, data: bytes) -> None:
        memory, written = self.memory, range(address, address + len(data))
        for place, byte in zip(written, data, strict=True):
            if place in WRITABLE:
                memory[place] = byte
                if place in reg.EEPROM and not memory.get(reg.LOCK):
                    self.eeprom[place] = byte
        if reg.TORQUE_ON.address in written:
            if not memory.get(reg.TORQUE_ON):
                self._latched = Alarm(0)
        elif reg.GOAL.address in written and self.wakes:
            memory.set(reg.TORQUE_ON, 1)
        self._report_alarms()

    def drive(self) -> Drive:
        memory = self.memory
        if not self.awake or memory.get(reg.TORQUE_ON) != 1:
            return Drive(self.shaft, TOP_SPEED, 0, TOP_ACCELERATION)
        speed = memory.get(reg.GOAL_SPEED) * SPEED_UNIT
        goal = memory.get(reg.GOAL)
        low, high = memory.get(reg.MIN_ANGLE), memory.get(reg.MAX_ANGLE)
        if low or high:
            goal = min(max(goal, low), high)
        error = goal - self._position()
        if memory.get(reg.MODE):
            error = TURN if speed > 0 else -TURN
        torque = min(memory.get(reg.GOAL_TORQUE), memory.get(reg.TORQUE_LIMIT), 1000)
        acceleration = memory.get(reg.ACCELERATION) * ACCELERATION_UNIT or TOP_ACCELERATION
        return Drive(self.shaft + error, min(abs(speed), TOP_SPEED), torque, acceleration)

    def moved(self, shaft: int, seconds: float) -> None:
        """Take in where the mechanism let the shaft go."""
        goal, _, cap, _ = self.drive()
        speed, error = (shaft - self.shaft) / seconds, goal - shaft
        self.shaft = shaft
        if self.off_s > 0:
            self.cut_power(self.off_s - seconds)
        demand = CURRENT_PER_COUNT * abs(error) if abs(error) > SLACK_COUNTS else 0
        current = min(0.97 * cap, RUNNING_CURRENT if abs(speed) > 300 else demand)
        self.degrees += (AMBIENT_C + HEATING_C * current**2 - self.degrees) * seconds / COOLING_S

        memory = self.memory
        over = current > memory.get(reg.PROTECTION_CURRENT)
        self._overloaded_s = self._overloaded_s + seconds if over else 0.0
        if self._overloaded_s > memory.get(reg.OVERCURRENT_TIME) / 100:
            self.trip(Alarm.OVERLOAD)
        if self.degrees > memory.get(reg.MAX_TEMPERATURE):
            self.trip(Alarm.OVERHEAT)
        self._sense(speed, current if error > 0 else -current)

    def trip(self, alarm: Alarm) -> None:
        """Let go, and stay limp until the torque has been switched off and on."""
        self.trips += alarm not in self._latched
        self._latched |= alarm
        self._report_alarms()

    def _power_up(self) -> None:
        memory = self.memory = reg.Memory(self.eeprom)
        memory.set(reg.GOAL_TORQUE, memory.get(reg.PROTECTION_CURRENT))
        memory.set(reg.TORQUE_LIMIT, memory.get(reg.MAX_TORQUE))
        memory.set(reg.LOCK, 1)
        self.deferred = b""
        self._lost_turns = self.shaft // TURN
        self._latched, self._overloaded_s = Alarm(0), 0.0
        self._sense(0, 0)

    def _position(self) -> int:
        if not self.memory.get(reg.PHASE) & reg.MULTI_TURN:
            return self.shaft % TURN
        return min(max(self.shaft - self._lost_turns * TURN, -reg.MOST_COUNTS), reg.MOST_COUNTS)

    def _sense(self, speed: float, current: float) -> None:
        memory = self.memory
        memory.set(reg.POSITION, self._position())
        memory.set(reg.SPEED, round(speed / SPEED_UNIT))
        memory.set(reg.LOAD, min(max(round(current + 1000 * speed / TOP_SPEED), -1000), 1000))
        memory.set(reg.VOLTAGE, round(self.volts * 10))
        memory.set(reg.TEMPERATURE, round(self.degrees))
        memory.set(reg.MOVING, abs(speed) >= SPEED_UNIT)
        memory.set(reg.CURRENT, round(current))
        self._report_alarms()

    def _report_alarms(self) -> None:
        memory, alarms = self.memory, int(self._latched)
        if not memory.get(reg.MIN_VOLTAGE) <= self.volts * 10 <= memory.get(reg.MAX_VOLTAGE):
            alarms |= Alarm.VOLTAGE
        memory.set(reg.STATUS, alarms)
        if alarms & memory.get(reg.CUTOUTS):
            memory.set(reg.TORQUE_ON, 0)
