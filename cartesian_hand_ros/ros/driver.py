"""The driver node: a real hand on its serial bus."""

import logging
from collections.abc import Callable
from time import monotonic

from cartesian_hand import msg
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.lifecycle import LifecycleNode, LifecycleState, TransitionCallbackReturn
from rclpy.node import Node

from .. import hardware
from ..config import load_calibration
from ..errors import HandError
from ..flow.station import Station
from ..hardware.inspection import find_hand, survey
from ..hardware.serial_hand import SerialHand
from .diagnostics import Health
from .hand_node import HandServer, rate_setting, silence_setting
from .serving import prefix_setting, serve, setting, wall_timer
from .units import NANOSECONDS


class DriverServer(HandServer):
    def __init__(self, node: Node, hand: SerialHand, prefix: str, silence_s: float) -> None:
        self._hand, self._oldest, self._oldest_ns = hand, 0.0, 0
        super().__init__(node, Station(hand), prefix, silence_s)
        self._health = Health(hand, node.get_fully_qualified_name().lstrip("/"))
        self._diagnostics_out = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._diagnosis = wall_timer(node, 1.0, self._diagnose)

    def now(self) -> int:
        """A state is as old as its oldest position, so a silent servo holds the stamp back."""
        if (oldest := min(servo.heard_at for servo in self._hand.servos)) != self._oldest:
            age_ns = round((monotonic() - oldest) * NANOSECONDS)
            self._oldest, self._oldest_ns = oldest, super().now() - age_ns
        return max(self._oldest_ns, 0)

    def tick(self) -> msg.HandState:
        self._health.tick()
        faulty = bool(self.guard.state.reading.faults)
        state = super().tick()
        if faulty and not self.guard.state.reading.faults:
            self.node.get_logger().info("the fault has cleared; call hand/resume")
        return state

    def close(self) -> None:
        super().close()
        self.node.destroy_timer(self._diagnosis)
        self.node.destroy_publisher(self._diagnostics_out)

    def _diagnose(self) -> None:
        array = DiagnosticArray(status=self._health.report(self.guard.stopped))
        array.header.stamp = self.node.get_clock().now().to_msg()
        self._diagnostics_out.publish(array)


class Driver(LifecycleNode):
    """Configuring inspects the hand and writes nothing. The port is held only while active."""

    def __init__(self) -> None:
        super().__init__("driver")
        if setting(self, "backend", "serial", "Always serial") != "serial":
            raise HandError("the driver's backend is serial; the sim node has the others")
        self._hand = setting(self, "hand", "", "The hand's name; empty for the one that answers")
        self._port = setting(self, "port", "", "The serial device; empty to search for it")
        self._hz = rate_setting(self)
        self._prefix = prefix_setting(self)
        self._silence_s = silence_setting(self, 0.5)
        self._server: DriverServer | None = None
        self._stopped = False  # as of when it was last active
        self._refusal: HandError | None = None
        self._starting = setting(self, "autostart", True, "Configure and activate at once")
        logging.getLogger(hardware.__name__).addHandler(_ToRos(self))
        if self._starting:
            for transition in (self.trigger_configure, self.trigger_activate):
                if transition() != TransitionCallbackReturn.SUCCESS:
                    raise self._refusal or HandError("the driver could not start")
        self._starting = False

    def on_configure(self, _: LifecycleState) -> TransitionCallbackReturn:
        return self._attempt(self._inspect)

    def on_activate(self, _: LifecycleState) -> TransitionCallbackReturn:
        return self._attempt(self._open)

    def on_deactivate(self, _: LifecycleState) -> TransitionCallbackReturn:
        return self._attempt(self._close)

    on_shutdown = on_error = on_deactivate

    def wind_down(self, _: Callable[[], None]) -> None:
        self._close()

    def _inspect(self) -> None:
        bus, config = find_hand(self._hand, self._port)
        with bus:
            survey(bus, config)
        load_calibration(config.name)

    def _open(self) -> None:
        hand = hardware.open_hand(self._hand, self._port, self._hz or None)
        try:
            self._server = DriverServer(self, hand, self._prefix, self._silence_s)
        except HandError:
            hand.close()
            raise
        if self._stopped:
            self._server.guard.stop()
        zeroed = "" if hand.read().zeroed else "; run the task zero before any other"
        self.get_logger().info(f"driving {hand.config.name} on {hand.config.port}{zeroed}")

    def _close(self) -> None:
        if self._server:
            self._stopped = self._server.guard.stopped
            self._server.close()
            self._server = None

    def _attempt(self, step: Callable[[], None]) -> TransitionCallbackReturn:
        try:
            step()
        except HandError as error:
            self._refusal = error
            if not self._starting:  # when it ends the process, with this as its last word
                self.get_logger().error(str(error))
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS


class _ToRos(logging.Handler):
    def __init__(self, node: Node) -> None:
        super().__init__(logging.WARNING)
        self._logger = node.get_logger()

    def emit(self, record: logging.LogRecord) -> None:
        self._logger.warning(record.getMessage())


def main() -> int:
    return serve(Driver)
