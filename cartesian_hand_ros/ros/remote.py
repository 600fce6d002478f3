"""Answers a run's requests through a hand's node and the goal checker."""

import json
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from time import monotonic
from typing import Any

import torch
from cartesian_hand import msg, srv
from rclpy.node import Node

from ..config import HandConfig
from ..errors import HandError
from ..flow import requests
from ..flow.plan import Plan, Rig
from ..flow.snapshot import Snapshot
from ..goals import Goal, Verdict
from ..hand import HandState
from ..plugins import one_look
from ..policy import Action
from ..scene import Scene
from ..world import WorldState
from .observer import Observer
from .state_messages import numbers, orders_from_message, orders_to_message, state_from_message
from .units import to_metres, to_nanoseconds
from .waiting import ANSWER_S, NEWEST, UnansweredError, Waiter, never

HAND_SILENT_S = 5.0
CLAIMS = 3
LAST_REPEATS = 4  # of a run's last command, which may be the only one to set a grip


class RemoteHand:
    """Each `hand/state` is answered from its own callback, with no wait in between.

    While the run waits for something else, the last command is repeated, which keeps the lease.
    A real hand ticks on meanwhile, and may miss a command. The run is shown neither: its ticks
    leave out the wait, which would pass for a stall, and its standing orders are those it gave.
    """

    def __init__(self, node: Node, waiter: Waiter, discovery_s: float) -> None:
        self._waiter, self._discovery_s = waiter, discovery_s
        self._world = Observer(waiter)
        self._carrier = None
        if self._world.perceiver:
            from .carrier import Carrier

            self._carrier = Carrier(waiter, self._world.perceiver)
        self._commands = node.create_publisher(msg.HandCommand, "hand/command", 10)
        node.create_subscription(msg.HandState, "hand/state", self._on_state, NEWEST)
        # An answer is lost if its server has yet to discover the client, and these two cannot be
        # asked again. Made first, they are known by the time that hand/describe has answered.
        waiter.client(srv.Claim, "hand/claim")
        waiter.client(srv.SetDatum, "hand/set_datum")
        self._name = node.get_fully_qualified_name()
        self._command = msg.HandCommand()  # its lease is 0 unless the hand is ours
        self._latest = self._newest = msg.HandState()  # that the run was given, and that came
        self._waited_ticks = 0
        self._real = False
        self._orders: tuple[msg.Orders, Action] | None = None
        self._heard = 0.0
        self._lost = ""
        self._ended_lease = 0
        self._script: requests.Asking[None]
        self._on_tick: Callable[[], None] = never
        self._request: requests.Request | Exception | None = None

    @property
    def stamp(self) -> int:
        """The hand's clock at its last state that was taken in, in nanoseconds."""
        return to_nanoseconds(self._latest.stamp)

    async def observe(self) -> WorldState:
        return await self._world.since(self.stamp)

    async def describe(self, scene: str, interrupt: Callable[[], None]) -> Rig:
        await self._waiter.find(srv.Describe, "hand/describe", self._discovery_s, interrupt)
        answer = await self._waiter.ask(srv.Describe, "hand/describe", interrupt, scene=scene)
        self._real = answer.backend == "serial"
        with one_look():  # or each of the scene's goals would list the stereotypes' folders
            found = Scene.model_validate_json(answer.scene) if answer.scene else None
        config = HandConfig(**json.loads(answer.config))
        return Rig(answer.backend, config, state_from_message(answer.state), found)

    def in_cell(self, rig: Rig) -> Rig:
        return rig.in_cell(self._world.perceiver.cell) if self._world.perceiver else rig

    async def prepare(self, plan: Plan, interrupt: Callable[[], None]) -> None:
        """A goal that nobody can judge, or an absent arm, must stop the run before it moves."""
        for service in dict.fromkeys(goal.remote_service or "check_goal" for goal in plan.goals):
            await self._waiter.find(srv.CheckGoal, service, self._discovery_s, interrupt)
        if self._carrier:
            await self._carrier.find(plan.needs, interrupt)

    async def claim(self, scene: str, needs: Collection[str] = ()) -> HandState:
        """`needs` are a plan's."""
        if self._carrier:
            self._carrier.begin(needs)
        for _ in range(CLAIMS):
            answer = await self._waiter.ask(
                srv.Claim, "hand/claim", commander=self._name, scene=scene
            )
            if answer.state.lease != self._ended_lease:  # else the answer was too long on its way
                break
        self._latest = self._newest = state = answer.state
        self._heard, self._lost, self._waited_ticks = monotonic(), "", 0
        self._command = msg.HandCommand(
            lease=state.lease, tick=max(state.tick - 1, 0), orders=state.orders
        )
        if self._carrier and scene and needs:
            await self._carrier.catch_up(self.stamp)
        return self._adopt(state)

    async def release(self) -> str:
        """The hand's node halts it; if this is lost, silence does. Names what may still move."""
        last, self._command, self._request = self._command, msg.HandCommand(), None
        if self._carrier:
            self._carrier.halt()
        if last.lease and not self._lost:
            self._commands.publish(last)  # a repeat makes a racing simulation attend to requests
            with suppress(UnansweredError):
                await self._waiter.call(srv.Claim, "hand/claim", never, 1.0, release=last.lease)
        return await self._carrier.stopped() if self._carrier else ""

    async def perform(
        self,
        script: requests.Asking[None],
        interrupt: Callable[[], None],
        on_tick: Callable[[], None],
    ) -> None:
        """Answer every request. Raises a HandError if the hand is lost, or as `interrupt` does."""

        def watch() -> None:
            interrupt()
            if not self._lost and monotonic() - self._heard > HAND_SILENT_S:
                self._lost = f"the hand's node sent no state for {HAND_SILENT_S:g} s"
            if self._lost:
                raise HandError(self._lost)

        self._script, self._on_tick = script, on_tick
        answer = None
        while True:
            watch()
            self._advance(answer)
            await self._waiter.until(lambda: not self._commanding, interrupt=watch)
            if isinstance(self._request, StopIteration):
                if self._carrier:
                    self._carrier.rest()
                await self._waiter.until(self._delivered, interrupt=watch)
                return
            if isinstance(self._request, Exception):
                raise self._request
            answer = await self._answer(self._request, watch)

    @property
    def _commanding(self) -> bool:
        return isinstance(self._request, requests.Command)

    def _delivered(self) -> bool:
        """The guard may have capped the orders, so they need not come back as they were sent."""
        repeats = self._newest.tick - self._latest.tick
        taken = self._newest.orders == self._command.orders
        return not self._real or taken or repeats >= LAST_REPEATS

    def _on_state(self, state: msg.HandState) -> None:
        self._ended_lease = state.ended_lease
        if not (lease := self._command.lease):
            return
        if state.ended_lease == lease:
            self._lost = state.ended_reason
            self._waiter.wake()
        elif state.lease != lease and state.tick > self._newest.tick:
            # The states that said why were lost.
            self._lost = self._lost or "the hand's lease ended"
            self._waiter.wake()
        elif state.lease == lease and not self._lost:
            self._heard, self._newest = monotonic(), state
            if self._commanding and state.tick > self._command.tick:
                self._advance(self._adopt(state))
            else:
                self._commands.publish(self._command)

    def _advance(self, answer: Any) -> None:
        try:
            self._request = request = self._script.send(answer)
        except Exception as ending:
            self._request = ending
            self._waiter.wake()
            return
        if isinstance(request, requests.Command):
            action = request.action
            if self._carrier:
                action = self._carrier.command(action, request.begins_action, self._command.lease)
            if action:
                self._command.orders = orders_to_message(action)
            self._command.tick = max(self._newest.tick, self._latest.tick)
            self._command.begins_action = request.begins_action
            self._waited_ticks += self._command.tick - self._latest.tick
        else:
            self._waiter.wake()
        self._commands.publish(self._command)
        self._on_tick()

    def _adopt(self, state: msg.HandState) -> HandState:
        signalled, self._latest = state.signals != self._latest.signals, state
        orders = self._command.orders if self._real else state.orders
        if self._orders is None or self._orders[0] != orders:
            self._orders = orders, orders_from_message(orders)
        adopted = state_from_message(state, self._orders[1], signalled)
        if self._waited_ticks:
            adopted = replace(adopted, tick=state.tick - self._waited_ticks)
        return self._carrier.read(adopted) if self._carrier else adopted

    async def _jump(
        self, kind: type, name: str, interrupt: Callable[[], None], /, **fields: object
    ) -> HandState:
        """A request that changes the hand's positions, and so its orders."""
        answer = await self._waiter.ask(kind, name, interrupt, lease=self._command.lease, **fields)
        self._command.orders = answer.state.orders
        return self._adopt(answer.state)

    async def _answer(self, request: Any, interrupt: Callable[[], None]) -> Any:
        match request:
            case requests.Check(goal):
                return await self._check(goal, interrupt)
            case requests.Observe():
                return await self._world.since(self.stamp, interrupt)
            case requests.TakeSnapshot():
                answer = await self._waiter.ask(srv.TakeSnapshot, "sim/snapshot", interrupt)
                return Snapshot.decode(bytes(answer.snapshot), "the simulation's snapshot")
            case requests.Restore(snapshot):
                data = snapshot.encode()
                return await self._jump(
                    srv.RestoreSnapshot, "sim/restore", interrupt, snapshot=data
                )
            case requests.SetDatum(stops_mm):
                stops = to_metres(numbers(stops_mm))
                return await self._jump(srv.SetDatum, "hand/set_datum", interrupt, stops=stops)
            case requests.KeepDatum():
                return await self._jump(srv.SetDatum, "hand/set_datum", interrupt)
            case requests.Store(write):
                return write()

    async def _check(self, goal: Goal, interrupt: Callable[[], None]) -> Verdict:
        service, seconds = goal.remote_service or "check_goal", getattr(goal, "timeout", ANSWER_S)
        fields = {"goal": goal.model_dump_json(), "stamp": self._latest.stamp}
        try:
            answer = await self._waiter.call(srv.CheckGoal, service, interrupt, seconds, **fields)
        except UnansweredError as error:
            if not goal.remote_service:
                raise
            answer = srv.CheckGoal.Response(message=str(error))
        return Verdict(torch.tensor([answer.satisfied]), lambda _: answer.message)
