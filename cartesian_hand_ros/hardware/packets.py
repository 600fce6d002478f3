"""Feetech's packet format: `FF FF id length code data... checksum`."""

from enum import IntEnum, IntFlag
from typing import NamedTuple

HEADER = b"\xff\xff"
BROADCAST = 0xFE
SERVO_IDS = range(BROADCAST)
OVERHEAD = 6  # bytes of a packet that are not data


class Instruction(IntEnum):
    PING = 0x01
    READ = 0x02
    WRITE = 0x03
    DEFER = 0x04
    EXECUTE = 0x05
    SYNC_READ = 0x82
    SYNC_WRITE = 0x83


class Alarm(IntFlag):
    """The error bits of a reply."""

    VOLTAGE = 0x01
    ANGLE_SENSOR = 0x02
    OVERHEAT = 0x04
    OVERCURRENT = 0x08
    OVERLOAD = 0x20

    def names(self) -> str:
        return ", ".join(str(bit.name).lower().replace("_", " ") for bit in Alarm if bit & self)


class Packet(NamedTuple):
    """`code` is a request's instruction, or a reply's error bits."""

    servo_id: int
    code: int
    data: bytes = b""

    def encode(self) -> bytes:
        body = bytes((self.servo_id, len(self.data) + 2, self.code)) + self.data
        return HEADER + body + bytes((_checksum(body),))


def split(stream: bytes, size: int | None = None) -> tuple[list[Packet], bytes]:
    """The sound packets in `stream`, and the tail that more bytes may still make into one.

    Data may look like a header. Giving the `size` of the data that is expected keeps a false
    header from holding up the true packets behind it.
    """
    packets: list[Packet] = []
    taken = at = 0
    while (at := stream.find(HEADER, at)) >= 0:
        if len(stream) < at + 4:
            return packets, stream[at:]
        servo_id, length = stream[at + 2], stream[at + 3]
        end = at + 4 + length
        if servo_id <= BROADCAST and length >= 2 and size in (None, length - 2):
            if len(stream) < end:
                return packets, stream[at:]
            if stream[end - 1] == _checksum(stream[at + 2 : end - 1]):
                packets.append(Packet(servo_id, stream[at + 4], stream[at + 5 : end - 1]))
                taken = at = end
                continue
        at += 1
    return packets, HEADER[:1] if stream[taken:].endswith(HEADER[:1]) else b""


def _checksum(body: bytes) -> int:
    return ~sum(body) & 0xFF
