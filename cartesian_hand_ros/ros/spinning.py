"""An executor that spends its time on the control loop.

rclpy rebuilds its wait set twice for each message, at a cost that grows with every entity. With
all of them in it, that is half of a node's work.
"""

from collections.abc import Callable
from time import monotonic
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.event_handler import EventHandler
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.service import Service

GLANCE_EVERY_S = 0.04
STOCK_SERVICES = ("rcl_interfaces.", "type_description_interfaces.")


class Patient(ReentrantCallbackGroup):
    """Callbacks that can wait for the next glance, as long as `busy()`."""

    def __init__(self, busy: Callable[[], object]) -> None:
        super().__init__()
        self.busy = busy


class Glancing(SingleThreadedExecutor):
    """Looks at QoS warnings, parameter services and `Patient` groups only now and then."""

    _glanced_s, _glancing = 0.0, True

    def get_nodes(self) -> list[Node]:
        """Called once for each wait set."""
        self._glancing = (now := monotonic()) - self._glanced_s > GLANCE_EVERY_S
        if self._glancing:
            self._glanced_s = now
        return super().get_nodes()

    def can_execute(self, entity: Any) -> bool:
        if not self._glancing:
            kind, group = type(entity), entity.callback_group
            if (
                kind is EventHandler
                or (type(group) is Patient and group.busy())
                or (kind is Service and entity.srv_type.__module__.startswith(STOCK_SERVICES))
            ):
                return False
        return super().can_execute(entity)
