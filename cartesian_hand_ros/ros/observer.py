"""Where a node gets the world from: the hand's node alone, or that and a cell's perception."""

from collections.abc import Callable
from time import monotonic

from cartesian_hand.srv import ObserveWorld

from ..world import WorldState
from .serving import cell_setting
from .state_messages import world_from_message
from .units import to_nanoseconds
from .waiting import ANSWER_S, POLL_S, UnansweredError, Waiter, never

FRESH_S = ANSWER_S / 2  # so that whoever asked in turn is still there to hear why


class Observer:
    """It asks each time, since a stream of large worlds would keep the hand's node busy."""

    def __init__(self, waiter: Waiter) -> None:
        self._waiter = waiter
        waiter.client(ObserveWorld, "world/observe")  # discovered by the time that it is needed
        self.perceiver = None
        if cell := cell_setting(waiter.node):
            from .perception import Perceiver

            self.perceiver = Perceiver(waiter, cell)

    async def since(self, nanoseconds: int, interrupt: Callable[[], None] = never) -> WorldState:
        """The world as of this stamp of the hand's, or later."""
        deadline = monotonic() + FRESH_S
        while True:
            answer = await self._waiter.ask(ObserveWorld, "world/observe", interrupt, FRESH_S)
            if to_nanoseconds(answer.world.hand.stamp) >= nanoseconds:
                break
            if monotonic() > deadline:
                raise UnansweredError(f"the hand did not reach that stamp within {FRESH_S:g} s")
            await self._waiter.sleep(POLL_S, interrupt)
        world = world_from_message(answer.world)
        return await self.perceiver.observe(world.hand, interrupt) if self.perceiver else world
