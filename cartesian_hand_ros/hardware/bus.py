"""Requests and replies on the servo bus. A reply that does not come is absent, never made up."""

import termios
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Protocol, Self

from ..errors import HandError
from .packets import BROADCAST, OVERHEAD, SERVO_IDS, Instruction, Packet, split
from .registers import EEPROM, ID, RAM, Memory, Register

TRIES = 6
SCAN_S = 0.01


class LinkError(HandError):
    """The serial device itself is missing or has failed."""


class Port(Protocol):
    """What the bus needs of `serial.Serial`."""

    @property
    def name(self) -> str | None: ...
    @property
    def timeout(self) -> float | None: ...
    @timeout.setter
    def timeout(self, seconds: float | None) -> None: ...
    @property
    def in_waiting(self) -> int: ...
    def read(self, size: int, /) -> bytes: ...
    def write(self, data: bytes, /) -> int | None: ...
    def reset_input_buffer(self) -> None: ...
    def close(self) -> None: ...


class Bus:
    """`noise` counts the bytes received that were no part of an awaited reply."""

    def __init__(self, port: Port) -> None:
        self.port = port
        self.noise = 0
        self.pending: tuple[list[int], range] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def ping(self, servo_id: int) -> Packet | None:
        return self._ask(Packet(servo_id, Instruction.PING), 0)

    def read(self, servo_id: int, span: range) -> Packet | None:
        request = Packet(servo_id, Instruction.READ, bytes((span.start, len(span))))
        return self._ask(request, len(span))

    def write(self, servo_id: int, address: int, data: bytes) -> Packet | None:
        return self._ask(Packet(servo_id, Instruction.WRITE, bytes((address,)) + data), 0)

    def sync_read(self, ids: Collection[int], span: range) -> dict[int, Packet]:
        self.request(ids, span)
        return self.collect()

    def request(self, ids: Collection[int], span: range) -> None:
        """Start a sync read, whose replies are lost unless `collect` is the next call."""
        self._send(Packet(BROADCAST, Instruction.SYNC_READ, bytes((span.start, len(span), *ids))))
        self.pending = list(ids), span

    def collect(self) -> dict[int, Packet]:
        pending, self.pending = self.pending, None
        return self._receive(pending[0], len(pending[1])) if pending else {}

    def sync_write(self, address: int, data: Mapping[int, bytes]) -> None:
        """Write as many bytes to each servo. None of them replies."""
        if data:
            (size,) = {len(part) for part in data.values()}
            parts = b"".join(bytes((servo_id,)) + part for servo_id, part in data.items())
            self._send(Packet(BROADCAST, Instruction.SYNC_WRITE, bytes((address, size)) + parts))

    def gather(self, ids: Collection[int], span: range, tries: int = TRIES) -> dict[int, Packet]:
        """A sync read that asks again where a reply is missing."""
        replies: dict[int, Packet] = {}
        for _ in range(tries):
            if missing := [servo_id for servo_id in ids if servo_id not in replies]:
                replies |= self.sync_read(missing, span)
        return replies

    def answering(self, ids: Collection[int]) -> set[int]:
        return set(self.gather(ids, range(ID.address, ID.end), tries=3))

    def memories(self, ids: Collection[int]) -> dict[int, Memory]:
        """All the registers of the servos that answer."""
        settings = self.gather(ids, EEPROM)
        states = self.gather(settings, RAM)
        return {each: Memory(settings[each].data + state.data) for each, state in states.items()}

    def garbled(self, servo_id: int) -> bool:
        """Whether something answers at this ID every time, but never with a sound packet."""
        for _ in range(3):
            noise = self.noise
            if self.read(servo_id, RAM) or self.noise == noise:
                return False
        return True

    def scan(self) -> tuple[list[int], list[int]]:
        """The IDs that answer soundly, and those that answer with garbage."""
        patience, heard = self.port.timeout or 0.0, set()
        self.wait_at_most(min(patience, SCAN_S))
        for servo_id in SERVO_IDS:
            noise = self.noise
            if self.ping(servo_id):
                heard.add(servo_id)
            elif self.noise != noise:  # perhaps a slow reply to one of the last few pings
                heard.update(SERVO_IDS[max(servo_id - 7, 0) : servo_id + 1])
        self.wait_at_most(patience)
        found = [each for each in sorted(heard) if self.read(each, RAM) or self.read(each, RAM)]
        return found, [each for each in sorted(heard) if each not in found and self.garbled(each)]

    def store(self, register: Register, values: Mapping[int, int]) -> list[int]:
        """Write values until they read back. Returns the IDs at which they never did."""
        left = {servo_id: register.encode(value) for servo_id, value in values.items()}
        for _ in range(TRIES):
            if left:
                self.sync_write(register.address, left)
                replies = self.sync_read(left, range(register.address, register.end))
                for servo_id, reply in replies.items():
                    if reply.data == left[servo_id]:
                        del left[servo_id]
        return list(left)

    def wait_at_most(self, seconds: float) -> None:
        """Set how long a reply may take."""
        if seconds != self.port.timeout:
            with self._link():
                self.port.timeout = seconds

    def close(self) -> None:
        self.port.close()

    def _ask(self, request: Packet, size: int) -> Packet | None:
        self._send(request)
        if request.servo_id == BROADCAST:
            return None
        return self._receive([request.servo_id], size).get(request.servo_id)

    def _send(self, request: Packet) -> None:
        self.collect()  # there is one wire, so nothing may be sent while replies are on it
        with self._link():
            self.port.reset_input_buffer()
            self.port.write(request.encode())

    def _receive(self, ids: list[int], size: int) -> dict[int, Packet]:
        replies: dict[int, Packet] = {}
        tail, received = b"", 0
        deadline = time.monotonic() + (self.port.timeout or 0)
        with self._link():
            # Servos answer in the order asked, so nothing follows the last one's reply.
            while ids[-1] not in replies and (chunk := self.port.read(1)):
                overdue = time.monotonic() > deadline
                chunk += self.port.read(self.port.in_waiting)
                received += len(chunk)
                packets, tail = split(tail + chunk, size)
                replies |= {reply.servo_id: reply for reply in packets if reply.servo_id in ids}
                if overdue:
                    break
        self.noise += received - len(replies) * (size + OVERHEAD)
        return replies

    @contextmanager
    def _link(self) -> Iterator[None]:
        try:
            yield
        except (OSError, termios.error) as error:
            raise LinkError(f"lost {self.port.name}; check the USB cable") from error
