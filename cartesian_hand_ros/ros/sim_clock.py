"""One `/clock` for all the simulations of a ROS domain."""

import socket
import zlib
from collections.abc import Callable
from contextlib import suppress
from time import monotonic

from builtin_interfaces.msg import Time
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.subscription import Subscription
from rosgraph_msgs.msg import Clock

from .units import NANOSECONDS, to_nanoseconds
from .waiting import NEWEST

LISTENING_S = 1.0  # time to discover a clock that is already running


class SimClock:
    """One simulation publishes `/clock`, and the others tick to it. Two would make time jump.

    Discovery can take any time, so on one host a lock decides which. Its holder still yields to a
    clock that is ahead, from another host or program. When the leader goes, a follower carries on.
    """

    def __init__(self, node: Node, control_hz: float, on_due: Callable[[], None]) -> None:
        self._node, self._hz, self._on_due = node, control_hz, on_due
        self._topic = node.resolve_topic_name("/clock")
        self._offset = self._published = self._heard = self._stamp = 0
        self._in: Subscription | None = None
        self._out: Publisher | None = None
        self._lock = socket.socket(socket.AF_UNIX)
        self._yielded = self.following = False
        self._try_lock()
        self.upkeep()

    def at(self, tick: int) -> int:
        """Nanoseconds."""
        self._stamp = self._offset + round(tick * NANOSECONDS / self._hz)
        return self._stamp

    def catch_up(self, tick: int) -> None:
        """Before this tick is made. One that was held up skips the time that it missed."""
        earliest = self._heard if self.following else self._heard + 1
        self._offset += max(0, earliest - self.at(tick))

    def publish(self, stamp: Time) -> None:
        if self._out and monotonic() > self._silent_until:
            self._published = self._stamp
            self._out.publish(Clock(clock=stamp))

    def upkeep(self) -> None:
        others = self._node.count_publishers(self._topic) > bool(self._out)
        self._yielded &= others
        if not self._lock.getsockname():
            self._try_lock()  # and lead only next time, when the last leader's last tick is in
        elif not (self._out or self._yielded):
            self._lead()
        if others and not self._in:
            # Not sooner: a lone simulation would pay for hearing each of its own ticks.
            self._in = self._node.create_subscription(Clock, "/clock", self._hear, NEWEST)
        self.following = others and not self._out

    def close(self) -> None:
        self._lock.close()

    def _try_lock(self) -> None:
        """An abstract socket's name is no file, and is free again however its holder ends."""
        domain, topic = self._node.context.get_domain_id(), zlib.crc32(self._topic.encode())
        with suppress(OSError):
            self._lock.bind(f"\0cartesian_hand/clock/{domain}/{topic}")

    def _lead(self) -> None:
        if self._in:
            self._node.destroy_subscription(self._in)
        self._out, self._in = self._node.create_publisher(Clock, "/clock", 10), None
        self._silent_until = monotonic() + LISTENING_S

    def _hear(self, message: Clock) -> None:
        self._heard = to_nanoseconds(message.clock)
        if self._out and self._heard > self._published:
            self._node.get_logger().info("following a /clock that is ahead of this simulation's")
            self._node.destroy_publisher(self._out)
            self._out, self._yielded, self.following = None, True, True
        if self.following and self._heard >= self._stamp + int(NANOSECONDS / self._hz):
            self._on_due()
