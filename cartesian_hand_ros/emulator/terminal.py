"""The emulator behind a pseudo-terminal, in real time."""

import os
import select
import time
import tty
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from ..errors import HandError
from .chain import Emulator

BYTE_S = 10e-6  # ten bits at 1 Mbaud
TURNAROUND_S = 70e-6  # before each reply; with it, a grouped read takes the 1.5 ms of a real one
MOST_STEPS_AT_ONCE = 5


class Terminal:
    """`link` names the device. It vanishes during an unplug, as a real adapter's name does."""

    def __init__(self, emulator: Emulator, link: Path) -> None:
        self._emulator, self._link = emulator, link
        self._ends: tuple[int, int] | None = None
        self._step_at = self._free_at = time.monotonic()
        if link.is_symlink() and not link.exists():  # left by an emulator that was killed
            link.unlink()
        self._plug()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._unplug()

    def serve(self, others: Sequence[int] = ()) -> list[int]:
        """Answer the bus for at most one step. Returns those of `others` that can be read."""
        if self._emulator.unplugged_s:
            self._unplug()
        elif not self._ends:
            self._plug()
        wire = self._ends[:1] if self._ends else ()
        ready, _, _ = select.select(
            [*wire, *others], [], [], max(self._step_at - time.monotonic(), 0)
        )
        if wire and wire[0] in ready:
            self._answer(wire[0])
        elif time.monotonic() > self._free_at + self._emulator.step_s:
            self._emulator.idle()
        # On a machine that cannot keep up, the hand slows down but the bus stays alive.
        now, step_s = time.monotonic(), self._emulator.step_s
        self._step_at = max(self._step_at, now - MOST_STEPS_AT_ONCE * step_s)
        while self._step_at <= now:
            self._emulator.step()
            self._step_at += step_s
        return [each for each in ready if each in others]

    def _answer(self, wire: int) -> None:
        began = max(time.monotonic(), self._free_at)
        request = os.read(wire, 4096)
        replies = self._emulator.receive(request)
        answer = b"".join(replies)
        self._free_at = began + (len(request) + len(answer)) * BYTE_S + len(replies) * TURNAROUND_S
        if answer:
            time.sleep(max(self._free_at - time.monotonic(), 0))
            with suppress(BlockingIOError):  # nobody is reading
                os.write(wire, answer)

    def _plug(self) -> None:
        # The device's end stays open here too, so that clients can come and go.
        wire, device = os.openpty()
        tty.setraw(device)
        os.set_blocking(wire, False)
        try:
            self._link.symlink_to(os.ttyname(device))
        except OSError as error:
            os.close(wire)
            os.close(device)
            raise HandError(f"cannot make the link {self._link}: {error.strerror}") from None
        self._ends = wire, device

    def _unplug(self) -> None:
        if self._ends:
            self._link.unlink(missing_ok=True)
            for end in self._ends:
                os.close(end)
            self._ends = None
