"""Seven emulated servos on a serial device, moved by the simulation's physics."""

from .chain import Emulator
from .faults import inject
from .loopback import Loopback
from .terminal import Terminal

__all__ = ["Emulator", "Loopback", "Terminal", "inject"]
