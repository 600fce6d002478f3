"""The memory map of a Feetech HLS servo. Addresses under 40 are in EEPROM."""

from typing import NamedTuple


class Register(NamedTuple):
    """One or two bytes, little-endian. A signed one has a sign bit, not two's complement."""

    address: int
    size: int = 1
    sign_bit: int = 0

    @property
    def end(self) -> int:
        return self.address + self.size

    def encode(self, value: int) -> bytes:
        if self.sign_bit:
            if abs(value) >> self.sign_bit:
                raise OverflowError(f"{value} does not fit register {self.address}")
            value = abs(value) | (value < 0) << self.sign_bit
        return value.to_bytes(self.size, "little")


FIRMWARE = Register(0, 2)
MODEL = Register(3, 2)
ID = Register(5)
REPLY_LEVEL = Register(8)
MIN_ANGLE = Register(9, 2)
MAX_ANGLE = Register(11, 2)
MAX_TEMPERATURE = Register(13)
MAX_VOLTAGE = Register(14)
MIN_VOLTAGE = Register(15)
MAX_TORQUE = Register(16, 2)
PHASE = Register(18)
CUTOUTS = Register(19)
PROTECTION_CURRENT = Register(28, 2)
MODE = Register(33)
OVERCURRENT_TIME = Register(38)
TORQUE_ON = Register(40)
ACCELERATION = Register(41)
GOAL = Register(42, 2, 15)
GOAL_TORQUE = Register(44, 2)
GOAL_SPEED = Register(46, 2, 15)
TORQUE_LIMIT = Register(48, 2)
LOCK = Register(55)
POSITION = Register(56, 2, 15)
SPEED = Register(58, 2, 15)
LOAD = Register(60, 2, 10)
VOLTAGE = Register(62)
TEMPERATURE = Register(63)
STATUS = Register(65)
MOVING = Register(66)
CURRENT = Register(69, 2, 15)

EEPROM = range(TORQUE_ON.address)
RAM = range(TORQUE_ON.address, CURRENT.end)
MULTI_TURN = 0x10  # in PHASE
MOST_COUNTS = 0x7FFF
LOWEST_VOLTS = 9.0
EMULATED_FIRMWARE = 0x4D45  # version 69.77, by which our emulator's servos are told from real ones


class Memory(bytearray):
    """One servo's registers."""

    def __init__(self, content: bytes | bytearray = bytes(RAM.stop)) -> None:
        super().__init__(content)

    def get(self, register: Register) -> int:
        address, size, sign_bit = register
        value = self[address] if size == 1 else self[address] | self[address + 1] << 8
        sign = 1 << sign_bit
        return -(value ^ sign) if sign_bit and value & sign else value

    def set(self, register: Register, value: int) -> None:
        self.put(register.address, register.encode(value))

    def put(self, address: int, data: bytes) -> None:
        self[address : address + len(data)] = data

    @property
    def volts(self) -> float:
        return self.get(VOLTAGE) / 10

    @property
    def emulated(self) -> bool:
        return self.get(FIRMWARE) == EMULATED_FIRMWARE

    @property
    def multi_turn(self) -> bool:
        limited = self.get(MIN_ANGLE) or self.get(MAX_ANGLE)
        return bool(self.get(PHASE) & MULTI_TURN) and not limited


def order(acceleration: int, goal: int, torque: int, speed: int) -> bytes:
    """What is written at ACCELERATION to move a servo."""
    return (
        ACCELERATION.encode(acceleration)
        + GOAL.encode(goal)
        + GOAL_TORQUE.encode(torque)
        + GOAL_SPEED.encode(speed)
    )
