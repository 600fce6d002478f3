"""Where a node gets the world from: the hand's node alone, or that and a cell's perception."""

from collections.abc import Callable, Sequence
from time import monotonic

from cartesian_hand import msg
from cartesian_hand.srv import ObserveWorld

from ..world import WorldState, without_doubtful_joints
from .serving import cell_setting
from .state_messages import world_from_message
from .units import to_nanoseconds
from .waiting import ANSWER_S, NEWEST, POLL_S, UnansweredError, Waiter, never

SERVICE, TOPIC = "world/observe", "world/state"
FRESH_S = ANSWER_S / 2  # so that whoever asked in turn is still there to hear why


class Observer:
    """It asks each time, since a stream of large worlds would keep the hand's node busy.

    Where the world is only published, as by a bag or another simulator, it waits for the next.
    """

    def __init__(self, waiter: Waiter) -> None:
        self._waiter = waiter
        self._client = waiter.client(ObserveWorld, SERVICE)  # discovered by the time it is needed
        self.perceiver = None
        if cell := cell_setting(waiter.node):
            from .perception import Perceiver

            self.perceiver = Perceiver(waiter, cell)

    async def since(
        self, nanoseconds: int, interrupt: Callable[[], None] = never, only: Sequence[str] = ()
    ) -> WorldState:
        """The world as of this stamp of the hand's, or later.

        With `only`, a look at any other thing but the robot may raise a LeftOutError.
        """
        deadline = monotonic() + FRESH_S
        while True:
            answer = await self._latest(interrupt, only)
            if to_nanoseconds((message := answer.world).hand.stamp) >= nanoseconds:
                break
            if monotonic() > deadline:
                raise UnansweredError(f"the hand did not reach that stamp within {FRESH_S:g} s")
            await self._waiter.sleep(POLL_S, interrupt)
        world = world_from_message(message, answer.left_out)
        if self.perceiver:
            world = await self.perceiver.observe(world.hand, interrupt)
        return without_doubtful_joints(world)

    async def _latest(
        self, interrupt: Callable[[], None], only: Sequence[str]
    ) -> ObserveWorld.Response:
        node, served = self._waiter.node, self._client.service_is_ready
        if not served():
            heard: list[msg.WorldState] = []
            listener = node.create_subscription(msg.WorldState, TOPIC, heard.append, NEWEST)
            service = node.resolve_service_name(SERVICE)
            silence = f"no node served {service} or published {listener.topic_name}"
            try:
                await self._waiter.until(lambda: heard or served(), FRESH_S, silence, interrupt)
            finally:
                node.destroy_subscription(listener)
            if heard:
                return ObserveWorld.Response(world=heard[-1])
        return await self._waiter.ask(ObserveWorld, SERVICE, interrupt, FRESH_S, only=only)
