"""The life of a node's process: parameters, spinning, and an orderly end."""

import signal
import sys
from collections.abc import Callable
from typing import Any, Protocol, TypeVar

import rclpy
import torch
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from rclpy.timer import Timer

from ..errors import HandError

T = TypeVar("T", str, float, int)


class Servable(Protocol):
    def wind_down(self, spin_once: Callable[[], None]) -> None:
        """Leave the hand safe and the clients answered, while ROS is still up."""


def serve(make_node: Callable[[], Servable]) -> int:
    """Spin one node on one thread until SIGINT or SIGTERM. Returns the exit code."""
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: signals.append(number))
    # rclpy's own handlers would shut ROS down before the hand could be halted.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    torch.set_num_threads(1)
    try:
        node: Any = make_node()
    except HandError as error:
        print(f"error: {error}", file=sys.stderr)
        rclpy.shutdown()
        return 2
    executor = SingleThreadedExecutor()
    executor.add_node(node)

    def spin_once() -> None:
        executor.spin_once(timeout_sec=0.1)

    with torch.inference_mode():
        try:
            while not signals:
                spin_once()
        finally:
            node.wind_down(spin_once)
            node.destroy_node()
            rclpy.shutdown()
    return 0


def setting(node: Node, name: str, default: T, description: str) -> T:
    """A parameter that is read once, at start-up. `1` and `1.0` are the same setting."""
    descriptor = ParameterDescriptor(description=description, read_only=True, dynamic_typing=True)
    value = node.declare_parameter(name, default, descriptor).value
    try:
        return type(default)(value)
    except (TypeError, ValueError):
        raise HandError(f"parameter {name} must be a number, got {value!r}") from None


def wall_timer(node: Node, seconds: float, callback: Callable[[], object]) -> Timer:
    """A timer that runs on while simulated time stands still."""
    return node.create_timer(seconds, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))
