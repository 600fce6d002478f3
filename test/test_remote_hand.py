"""The executor's end of a link to a hand that never waits, when messages are lost or slow."""

from dataclasses import replace

import pytest
from cartesian_hand import srv
from emulated import Bench

from cartesian_hand_ros.errors import HandError
from cartesian_hand_ros.flow.requests import Check, Command
from cartesian_hand_ros.goals import parse_goal
from cartesian_hand_ros.ros.hand_node import HandServer
from cartesian_hand_ros.ros.remote import RemoteHand
from cartesian_hand_ros.ros.waiting import Waiter, never


class Forgetful(HandServer):
    """Misses the first two commands that have new orders."""

    missed = 0

    def hear(self, command):
        new = command.orders != self.state_message().orders
        self.missed = self.missed + 1 if new else 0
        if not new or self.missed > 2:
            super().hear(command)


@pytest.fixture
def server(ros):
    return Forgetful(ros.node, Bench().start().station, "", 60.0)


@pytest.fixture
def perform(ros, server):
    waiter = Waiter(ros.node)
    hand = RemoteHand(ros.node, waiter, 60.0)

    async def session(script):
        await hand.describe("", never)
        try:
            await hand.perform(script(await hand.claim("")), never, never)
        except HandError as error:
            return str(error)
        return await hand.release()

    ros.waiter = waiter
    return lambda script: ros.wait(ros.node.executor.create_task(session, script))


def test_a_grip_that_one_command_sets_outlasts_its_loss(server, perform):
    def with_effort(state, jaw):
        effort = state.orders.effort_limit.clone()
        effort[0, jaw] = 0.375
        return replace(state.orders, effort_limit=effort)

    def script(state):
        state = yield Command(with_effort(state, 0))
        yield Command(with_effort(state, 4))

    assert perform(script) == ""
    assert server.guard.tick().orders.effort_limit[0, [0, 4]].tolist() == [0.375, 0.375]


def test_a_slow_verdict_is_not_counted_against_the_next_move(ros, server, perform):
    async def ponder(_, answer):
        asked = server.guard.state.tick
        await ros.waiter.until(lambda: server.guard.state.tick > asked + 60)
        return answer

    ros.node.create_service(srv.CheckGoal, "slow", ponder, callback_group=ros.waiter.group)
    ticks = []

    def script(state):
        yield Check(parse_goal("{stereotype: service, service_name: slow, timeout: 60}"))
        ticks.extend([state.tick, (yield Command(None)).tick])

    assert perform(script) == ""
    assert 0 < ticks[1] - ticks[0] < 30


def test_a_run_ends_although_the_news_of_its_leases_end_was_lost(server, perform):
    def script(_):
        yield Command(None)
        server.guard.release()
        server.guard.claim("a brief visitor")
        server.guard.release()
        while True:
            yield Command(None)

    assert perform(script) == "the hand's lease ended"
