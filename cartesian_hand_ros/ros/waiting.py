"""Waiting inside a callback, while the node's one thread serves everything else."""

import math
from collections.abc import Callable
from time import monotonic
from typing import Any

from rclpy.action import CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.task import Future

from ..errors import HandError
from .serving import wall_timer

POLL_S = 0.05
ANSWER_S = 10.0

# A killed node's services look alive for a while, and a request is lost on them before its
# successor is discovered. These change nothing, so they can be asked again.
REPEATABLE = ("hand/describe", "world/observe", "check_goal")
REPEAT_S = 1.0

# For streams in which each message replaces the last. Reliable delivery would hold back the newer
# ones until a lost one had been sent again, which can take seconds.
NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


class UnansweredError(HandError):
    """Another node is missing, or did not answer in time."""


def never() -> None:
    """An interruption that does not come."""


class Waiter:
    """Each wait takes an `interrupt`, which is called as it goes on and ends it by raising."""

    def __init__(self, node: Node) -> None:
        self.node = node
        # For callbacks that wait, which would otherwise shut out the ones that they wait for.
        self.group = ReentrantCallbackGroup()
        self._sleepers: list[Future] = []
        self._clients: dict[tuple[type, str], Any] = {}
        self._poll = wall_timer(node, POLL_S, self._look)

    def wake(self) -> None:
        sleepers, self._sleepers = self._sleepers, []
        for sleeper in sleepers:
            sleeper.set_result(None)
        if sleepers:
            self.node.executor.wake()  # or they would sleep on until the next message

    def accept_cancel(self, _: object) -> CancelResponse:
        """For an action whose goal waits here."""
        self.wake()
        return CancelResponse.ACCEPT

    def _look(self) -> None:
        if not self._sleepers:
            self._poll.cancel()  # an idle node is spared it
        self.wake()

    async def until(
        self,
        ready: Callable[[], object],
        seconds: float = math.inf,
        complaint: str = "",
        interrupt: Callable[[], None] = never,
    ) -> None:
        deadline = monotonic() + seconds
        while not ready():
            interrupt()
            if monotonic() > deadline:
                raise UnansweredError(f"{complaint} within {seconds:g} s")
            if self._poll.is_canceled():
                self._poll.reset()
            self._sleepers.append(Future(executor=self.node.executor))
            await self._sleepers[-1]

    async def sleep(self, seconds: float, interrupt: Callable[[], None] = never) -> None:
        end = monotonic() + seconds
        await self.until(lambda: monotonic() >= end, interrupt=interrupt)

    def client(self, kind: type, name: str) -> Any:
        if (key := (kind, name)) not in self._clients:
            self._clients[key] = self.node.create_client(kind, name, callback_group=self.group)
        return self._clients[key]

    async def find(
        self, kind: type, name: str, seconds: float, interrupt: Callable[[], None] = never
    ) -> Any:
        """A client of the service, once some node serves it."""
        full_name = self.node.resolve_service_name(name)
        missing = f"no node served {full_name}"
        if (kind, name) not in self._clients:
            # A client of the wrong type, which a goal could ask for, would shut out the right one.
            def types() -> list[str]:
                return dict(self.node.get_service_names_and_types()).get(full_name, [])

            await self.until(types, seconds, missing, interrupt)
            if not any(each.endswith(f"/{kind.__name__}") for each in types()):
                raise HandError(f"{full_name} is not a {kind.__name__} service")
        client = self.client(kind, name)
        await self.until(client.service_is_ready, seconds, missing, interrupt)
        return client

    async def call(
        self,
        kind: Any,
        name: str,
        interrupt: Callable[[], None] = never,
        seconds: float = ANSWER_S,
        /,
        **fields: object,
    ) -> Any:
        client = await self.find(kind, name, seconds, interrupt)
        asked: dict[Future, float] = {}

        def answer() -> Any:
            if not asked or (name in REPEATABLE and monotonic() > max(asked.values()) + REPEAT_S):
                question = client.call_async(kind.Request(**fields))
                question.add_done_callback(lambda _: self.wake())
                asked[question] = monotonic()
            return next((question.result() for question in asked if question.done()), None)

        try:
            await self.until(answer, seconds, f"{name} did not answer", interrupt)
            return answer()
        finally:
            for question in asked:
                client.remove_pending_request(question)

    async def ask(
        self,
        kind: Any,
        name: str,
        interrupt: Callable[[], None] = never,
        seconds: float = ANSWER_S,
        /,
        **fields: object,
    ) -> Any:
        """As `call`, for an answer with `success` and `message`. A refusal raises a HandError."""
        answer = await self.call(kind, name, interrupt, seconds, **fields)
        if not answer.success:
            raise HandError(answer.message)
        return answer
