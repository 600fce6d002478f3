"""The goal checker node: says whether one goal holds in the world as it is."""

from collections.abc import Callable

from builtin_interfaces.msg import Time
from cartesian_hand.srv import CheckGoal
from rclpy.node import Node

from ..goals import Goal, parse_goal
from ..plugins import explain
from .observer import Observer
from .serving import serve
from .state_messages import LeftOutError
from .units import to_nanoseconds
from .waiting import ANSWER_S, Waiter, never


class GoalChecker(Node):
    def __init__(self) -> None:
        super().__init__("goal_checker")
        self._waiter = Waiter(self)
        self._world = Observer(self._waiter)
        self.create_service(CheckGoal, "check_goal", self._check, callback_group=self._waiter.group)

    async def _check(
        self, request: CheckGoal.Request, response: CheckGoal.Response
    ) -> CheckGoal.Response:
        try:
            goal = parse_goal(request.goal)
            if service := goal.remote_service:
                if self.resolve_service_name(service) == self.resolve_service_name("check_goal"):
                    response.message = "a service goal must name a service other than this one"
                    return response
                seconds = getattr(goal, "timeout", ANSWER_S)
                return await self._waiter.call(
                    CheckGoal, service, never, seconds, goal=request.goal, stamp=request.stamp
                )
            response.satisfied, response.message = await self._judge(goal, request.stamp)
        except Exception as error:  # a user's own stereotype may raise anything
            response.message = explain(error)
        return response

    async def _judge(self, goal: Goal, stamp: Time) -> tuple[bool, str]:
        """Most goals look only at the objects that they name, and a whole world is slow to send."""

        async def given(only: list[str]) -> tuple[bool, str]:
            verdict = goal.check(await self._world.since(to_nanoseconds(stamp), only=only))
            return bool(verdict.satisfied[0]), verdict.message(0)

        try:
            return await given([value for _, value in goal if isinstance(value, str)])
        except LeftOutError:
            return await given([])

    def wind_down(self, _: Callable[[], None]) -> None:
        pass


def main() -> int:
    return serve(GoalChecker)
