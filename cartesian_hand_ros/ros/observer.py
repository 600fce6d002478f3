"""Where a node gets the world from: the hand's node alone, or that and a cell's perception."""

from collections.abc import Callable
from pathlib import Path

from ..scene.cell import read_cell
from ..world import WorldState
from .serving import setting
from .waiting import Waiter, WorldFeed, never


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
