"""The life of a node's process: parameters, spinning, and an orderly end."""

import gc
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol, TypeVar

import rclpy
import torch
from pydantic import ConfigDict, TypeAdapter
from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from rclpy.timer import Timer

from ..errors import HandError
from ..plugins import explain
from ..scene.cell import Cell, read_cell
from .spinning import Glancing

T = TypeVar("T", str, float, int, bool)
LARGEST = 1_000_000
_LENIENT = ConfigDict(coerce_numbers_to_str=True)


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
    executor = Glancing()
    executor.add_node(node)
    gc.freeze()  # or each full collection walks all of torch, for several ticks on end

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


def setting(
    node: Node,
    name: str,
    default: T,
    description: str,
    within: tuple[float, float] = (0, LARGEST),
) -> T:
    """A parameter that is read once, at start-up. A number must be `within` its range.

    Launch arguments arrive as text, so `"1"`, `1` and `1.0` are all the same setting.
    """
    if node.has_parameter(name):
        return node.get_parameter(name).value
    given = node.declare_parameter(name, default, ParameterDescriptor(dynamic_typing=True)).value
    node.undeclare_parameter(name)
    descriptor = ParameterDescriptor(description=description, read_only=True)
    low, high = within
    try:
        value: Any = TypeAdapter(type(default), config=_LENIENT).validate_python(given)
        if type(default) in (int, float) and not low <= value <= high:
            raise ValueError
    except ValueError:
        number = f"{'whole ' * isinstance(default, int)}number from {low:g} to {high:g}"
        kind = {str: "text", bool: "true or false"}.get(type(default), f"a {number}")
        raise HandError(f"parameter {name} must be {kind}, got {given!r}") from None
    if type(default) is float:
        span = FloatingPointRange(from_value=float(low), to_value=float(high))
        descriptor.floating_point_range = [span]
    elif type(default) is int:
        descriptor.integer_range = [IntegerRange(from_value=int(low), to_value=int(high), step=1)]
    return node.declare_parameter(name, value, descriptor, ignore_override=True).value


def reason_for(error: BaseException) -> str:
    """A HandError keeps its lines, which may be one for each problem of a file."""
    return str(error) if isinstance(error, HandError) else explain(error)


def wall_timer(node: Node, seconds: float, callback: Callable[[], object]) -> Timer:
    """A timer that runs on while simulated time stands still."""
    return node.create_timer(seconds, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


def prefix_setting(node: Node) -> str:
    return setting(node, "prefix", "", "Put before every joint and frame name")


def cell_setting(
    node: Node,
    name: str = "cell",
    about: str = "The file that describes a real arm, base and perception; empty for none",
) -> Cell | None:
    return read_cell(Path(file)) if (file := setting(node, name, "", about)) else None
