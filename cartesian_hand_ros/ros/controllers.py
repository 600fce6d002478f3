"""Serves the standard gripper and trajectory actions, as one commander of the hand."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from rclpy.action import ActionServer, GoalResponse
from rclpy.action.server import ServerGoalHandle

from ..config import AUX_JAW, BASE_JAW, HandConfig
from ..controllers import only
from ..errors import HandError
from ..flow.drive import Drive
from ..flow.requests import Asking, Command
from ..guard import halted
from ..hand import HandState
from ..policy import Action, Report
from .controller_goals import Controller, GripperController, TrajectoryController
from .remote import RemoteHand
from .serving import reason_for
from .spinning import Patient
from .waiting import Waiter

TRAJECTORY = "follow_joint_trajectory"
FEEDBACK_HZ = 20


@dataclass
class Motion:
    """One goal under way. It is over when it has a `report`."""

    goal: ServerGoalHandle
    controller: Controller
    policy: Any
    drive: Drive
    requests: Asking[None]
    first_tick: int | None = None
    report: Report | None = None


class Controllers:
    """They hold the hand from the first goal until none is left. `task` names a running task."""

    def __init__(
        self, waiter: Waiter, hand: RemoteHand, task: Callable[[], str], result_s: int
    ) -> None:
        self._waiter, self._hand, self._task, self._node = waiter, hand, task, waiter.node
        self._callers: list[str] = []  # the actions of goals that have no motion yet
        self._motions: dict[str, Motion] = {}
        self._session: Any = None  # the task that claims, commands and releases
        self._config: HandConfig | None = None  # known while the hand is ours
        self._state: HandState
        self._orders: Action
        self._trouble = ""
        self._shutting_down = False
        group = Patient(task)  # while a task runs, these could only refuse their goals
        controllers: dict[str, Controller] = {
            "base_gripper/gripper_cmd": GripperController(self._node, BASE_JAW),
            "aux_gripper/gripper_cmd": GripperController(self._node, AUX_JAW),
            TRAJECTORY: TrajectoryController(self._node),
        }
        for name, controller in controllers.items():
            ActionServer(
                self._node,
                controller.action,
                name,
                partial(self._execute, name, controller),
                callback_group=group,
                goal_callback=partial(_respond, controller),
                cancel_callback=waiter.accept_cancel,
                result_timeout=result_s,
            )

    @property
    def busy_with(self) -> str:
        names = [*self._motions, *self._callers]
        return names[0] if names else "a standard action" if self._session else ""

    def shut_down(self) -> None:
        self._shutting_down = True
        self._waiter.wake()

    async def _execute(self, name: str, controller: Controller, goal: ServerGoalHandle) -> Any:
        state = None
        try:
            motion = await self._begin(name, controller, goal)
            await self._waiter.until(lambda: motion.report or goal.is_cancel_requested)
            report, state = self._end(name, motion, Report(reason="cancelled")), self._state
        except Exception as error:  # whatever it is, the executor serves on
            report = Report(reason=reason_for(error))
        # Whoever gets the last result finds the hand free.
        await self._waiter.until(lambda: self._motions or self._callers or not self._session)
        if not report.reason:
            goal.succeed()
        elif goal.is_cancel_requested:
            goal.canceled()
        else:
            goal.abort()
            self._node.get_logger().warning(f"{name}: {report.reason}")
        return controller.result(report, state, self._hand.stamp)

    async def _begin(self, name: str, controller: Controller, goal: ServerGoalHandle) -> Motion:
        """A goal that is refused leaves its predecessor running."""
        others = [*self._motions, *self._callers]
        rivals = [other for other in others if (other == TRAJECTORY) != (name == TRAJECTORY)]
        for rival in filter(None, [self._task(), *rivals]):
            raise HandError(f"the executor is busy with {rival}")
        self._callers.append(name)
        try:
            hand = await self._hold_hand(goal)
            policy = controller.policy(goal.request, hand, self._state, self._hand.stamp)
        finally:
            self._callers.remove(name)
            self._waiter.wake()
        if earlier := self._motions.get(name):
            self._end(name, earlier, Report(reason="replaced by a newer goal"))
        drive = Drive(policy, self._state, [0])
        self._motions[name] = Motion(goal, controller, policy, drive, drive.requests(False))
        return self._motions[name]

    async def _hold_hand(self, goal: ServerGoalHandle) -> HandConfig:
        def interrupt() -> None:
            if goal.is_cancel_requested:
                raise HandError("cancelled")

        while not self._config:
            if not self._session:
                self._trouble = ""
                self._session = self._node.executor.create_task(self._command)
            session = self._session
            await self._waiter.until(
                lambda: self._config or self._session is not session,  # noqa: B023
                interrupt=interrupt,
            )
            if self._trouble:
                raise HandError(self._trouble)
        return self._config

    async def _command(self) -> None:
        try:
            rig = await self._hand.describe("", self._interrupt)
            if not rig.state.reading.zeroed:
                raise HandError("the hand has no trusted zero; run the task zero first")
            self._state = await self._hand.claim("")
            self._config, self._orders = rig.hand, self._state.orders
            self._waiter.wake()
            await self._waiter.until(lambda: not self._callers)
            await self._hand.perform(self._script(rig.hand), self._interrupt, lambda: None)
        except _IdleError:
            pass
        except Exception as error:
            self._trouble = reason_for(error)
        self._config = None
        for name, motion in list(self._motions.items()):
            self._end(name, motion, Report(reason=self._trouble))
        await self._hand.release()
        self._session = None
        self._waiter.wake()

    def _interrupt(self) -> None:
        if self._shutting_down:
            raise HandError("the executor shut down")
        if not (self._motions or self._callers):
            raise _IdleError

    def _script(self, hand: HandConfig) -> Asking[None]:
        while True:
            for name, motion in list(self._motions.items()):
                self._step(name, motion, hand.control_hz)
            self._state = yield Command(self._orders)

    def _step(self, name: str, motion: Motion, hz: float) -> None:
        # The hand's own copy of the orders may be a tick behind.
        state = motion.drive.state = replace(self._state, orders=self._orders)
        try:
            if motion.first_tick is None:
                motion.first_tick, request = state.tick, next(motion.requests)
            else:
                request = motion.requests.send(state)
        except StopIteration:
            self._end(name, motion, motion.drive.endings[0].report)
            return
        assert isinstance(request, Command)
        self._orders = request.action or self._orders
        if (ticks := state.tick - motion.first_tick) % math.ceil(hz / FEEDBACK_HZ) == 0:
            news = motion.controller.feedback(motion.policy, state, ticks / hz, self._hand.stamp)
            motion.goal.publish_feedback(news)

    def _end(self, name: str, motion: Motion, report: Report) -> Report:
        """Halt its joints, as a release would, and leave the other gripper's alone."""
        if not motion.report:
            motion.report = report
            del self._motions[name]
            stop = halted(self._orders, self._state.reading)
            self._orders = only(motion.policy.joints, stop, self._orders)
            self._waiter.wake()
        return motion.report


class _IdleError(Exception):
    """No goal is left."""


def _respond(controller: Controller, request: object) -> GoalResponse:
    return GoalResponse.ACCEPT if controller.accepts(request) else GoalResponse.REJECT
