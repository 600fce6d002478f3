"""Between the package's conventions and those of ROS messages, on plain numbers.

A float32 millimetre comes back from float64 metres exactly, so a task gives the same commands
over ROS as in process.
"""

from collections.abc import Iterable, Sequence

from builtin_interfaces.msg import Time

NANOSECONDS = 10**9


def to_metres(millimetres: Iterable[float]) -> list[float]:
    return [value / 1000 for value in millimetres]


def to_millimetres(metres: Iterable[float]) -> list[float]:
    return [value * 1000 for value in metres]


def w_last(pose: Sequence[float]) -> list[float]:
    """From x y z w i j k to x y z i j k w. An empty pose stays empty."""
    return [*pose[:3], *pose[4:], *pose[3:4]]


def w_first(pose: Sequence[float]) -> list[float]:
    return [*pose[:3], *pose[6:], *pose[3:6]]


def to_stamp(nanoseconds: int) -> Time:
    return Time(sec=nanoseconds // NANOSECONDS, nanosec=nanoseconds % NANOSECONDS)


def to_nanoseconds(stamp: Time) -> int:
    return stamp.sec * NANOSECONDS + stamp.nanosec
