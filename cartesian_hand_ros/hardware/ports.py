"""Finding and opening the serial adapter."""

import errno
import termios
from pathlib import Path

import serial
from serial.tools.list_ports import comports

from .bus import Bus, LinkError

BAUD = 1_000_000
ADAPTER_VENDOR = 0x1A86
REPLY_S = 0.05
STABLE_NAMES = Path("/dev/serial/by-id")
REMEDIES = {
    errno.ENOENT: "does not exist; plug in the hand's USB adapter, or name another port",
    errno.EACCES: "is closed to you; run `sudo usermod -aG dialout $USER` and log in again",
    errno.EAGAIN: "is in use; stop the driver or the other program that has it open",
    errno.EBUSY: "is in use; stop the driver or the other program that has it open",
}


def find_port() -> str:
    """The only adapter, by a name that lasts across an unplug where it has one."""
    stable = {str(link.resolve()): str(link) for link in STABLE_NAMES.glob("*")}
    found = sorted(stable.get(p.device, p.device) for p in comports() if p.vid == ADAPTER_VENDOR)
    if not found:
        raise LinkError("no servo adapter found; plug in the hand's USB cable, or name its port")
    # Many other boards use the same chip, so none is sent anything on a guess.
    if len(found) > 1:
        raise LinkError(f"several adapters found; name the hand's port: {', '.join(found)}")
    return found[0]


def open_bus(port: str | None = None) -> Bus:
    path = str(Path(port).expanduser()) if port else find_port()
    try:
        return Bus(serial.Serial(path, BAUD, timeout=REPLY_S, write_timeout=0.5, exclusive=True))
    except (OSError, termios.error) as error:
        remedy = REMEDIES.get(error.args[0], "is not a working serial port; name another")
        raise LinkError(f"{path} {remedy}") from error
