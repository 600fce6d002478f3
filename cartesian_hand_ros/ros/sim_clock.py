"""One `/clock` for all the simulations of a ROS domain."""

from collections.abc import Callable
from time import monotonic

from builtin_interfaces.msg import Time
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.subscription import Subscription
from rosgraph_msgs.msg import Clock

from .units import NANOSECONDS, to_nanoseconds
from .waiting import NEWEST

LISTENING_S = 1.0  # time to discover a clock that is already running
# A namespace suggests company, and DDS repeats a missed announcement only every 3 s.
LISTENING_IN_NAMESPACE_S = 7.0


class SimClock:
    """The simulation that is furthest on publishes `/clock`, and the others tick to it.

    Two publishers would make time jump to and fro. When the leader goes, a follower carries on.
    """

    def __init__(self, node: Node, control_hz: float, on_due: Callable[[], None]) -> None:
        self._node, self._hz, self._on_due = node, control_hz, on_due
        self._offset = self._published = self._heard = self._stamp = 0
        self._in: Subscription | None = None
        self._out: Publisher | None = None
        self._lead(LISTENING_S if node.get_namespace() == "/" else LISTENING_IN_NAMESPACE_S)

    @property
    def following(self) -> bool:
        return self._out is None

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
        others = self._node.count_publishers("/clock") - (not self.following)
        if others and not self._in:
            # Not sooner: a lone simulation would pay for hearing each of its own ticks.
            self._in = self._node.create_subscription(Clock, "/clock", self._hear, NEWEST)
        elif self.following and not others:
            self._node.destroy_subscription(self._in)
            self._lead(LISTENING_S)

    def _lead(self, listening_s: float) -> None:
        self._out = self._node.create_publisher(Clock, "/clock", 10)
        self._in = None
        self._silent_until = monotonic() + listening_s

    def _hear(self, message: Clock) -> None:
        self._heard = to_nanoseconds(message.clock)
        if self._out and self._heard > self._published:
            self._node.get_logger().info("following the /clock of another simulation")
            self._node.destroy_publisher(self._out)
            self._out = None
        if self.following and self._heard >= self._stamp + int(NANOSECONDS / self._hz):
            self._on_due()
