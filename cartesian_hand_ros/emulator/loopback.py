"""The emulator as a port inside this process, for runs that must be fast and repeatable."""

import errno

from ..hardware.packets import Instruction
from .chain import Emulator

INSTRUCTION_AT = 4


class Loopback:
    """Each sync read first steps the emulator once, and no wall time is waited for."""

    name = "the emulator"

    def __init__(self, emulator: Emulator) -> None:
        self.emulator = emulator
        self.timeout: float | None = 60.0
        self._incoming = b""
        self._broken = False

    @property
    def in_waiting(self) -> int:
        return len(self._incoming)

    def read(self, size: int) -> bytes:
        taken, self._incoming = self._incoming[:size], self._incoming[size:]
        return taken

    def write(self, data: bytes) -> int:
        self._broken |= self.emulator.unplugged_s > 0
        if self._broken:
            raise OSError(errno.EIO, "unplugged")
        if data[INSTRUCTION_AT] == Instruction.SYNC_READ:
            self.emulator.step()
        self._incoming += b"".join(self.emulator.receive(data))
        return len(data)

    def reset_input_buffer(self) -> None:
        self._incoming = b""

    def close(self) -> None:
        self._broken = True
