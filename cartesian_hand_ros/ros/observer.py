"""Where a node gets the world from: the hand's node alone, or that and a cell's perception."""

import math
from collections.abc import Callable
from pathlib import Path
from time import monotonic

from cartesian_hand import msg
from rclpy.serialization import deserialize_message

from ..scene.cell import read_cell
from ..world import WorldState
from .serving import setting
from .state_messages import world_from_message
from .units import to_nanoseconds
from .waiting import ANSWER_S, NEWEST, Waiter, never

FRESH_S = 1.0


class WorldFeed:
    """The newest `world/state`, decoded only when someone asks for it."""

    def __init__(self, waiter: Waiter) -> None:
        self._waiter = waiter
        self._received = -math.inf
        self._serialized = b""
        self._decoded: tuple[int, WorldState] | None = None
        waiter.node.create_subscription(msg.WorldState, "world/state", self._keep, NEWEST, raw=True)

    async def since(self, nanoseconds: int, interrupt: Callable[[], None] = never) -> WorldState:
        """The world at this stamp or later; for 0, the next that arrives. Never a stale one."""
        oldest = monotonic() - (FRESH_S if nanoseconds else 0)

        def arrived() -> bool:
            return self._received >= oldest and self._newest()[0] >= nanoseconds

        await self._waiter.until(arrived, ANSWER_S / 2, "no fresh world/state came", interrupt)
        return self._newest()[1]

    def _keep(self, serialized: bytes) -> None:
        self._received, self._serialized, self._decoded = monotonic(), serialized, None
        self._waiter.wake()

    def _newest(self) -> tuple[int, WorldState]:
        if self._decoded is None:
            message = deserialize_message(self._serialized, msg.WorldState)
            self._decoded = to_nanoseconds(message.hand.stamp), world_from_message(message)
        return self._decoded


class Observer:
    def __init__(self, waiter: Waiter) -> None:
        self._feed = WorldFeed(waiter)
        self.perceiver = None
        about = "The file that describes a real arm, base and perception; empty for none"
        if file := setting(waiter.node, "cell", "", about):
            from .perception import Perceiver

            self.perceiver = Perceiver(waiter, read_cell(Path(file)))

    async def since(self, nanoseconds: int, interrupt: Callable[[], None] = never) -> WorldState:
        """The world as of this stamp of the hand's, or later."""
        world = await self._feed.since(nanoseconds, interrupt)
        return await self.perceiver.observe(world.hand, interrupt) if self.perceiver else world
