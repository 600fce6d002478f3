"""The executor node: runs tasks and flows as the action `run_task`, beside the standard ones."""

import signal
from collections.abc import Callable
from dataclasses import replace
from time import monotonic

from cartesian_hand import msg
from cartesian_hand.action import RunTask
from cartesian_hand.srv import ListTasks
from rclpy.action import ActionServer
from rclpy.action.server import ServerGoalHandle
from rclpy.node import Node

from .. import tasks
from ..errors import HandError
from ..flow.job import Job, flow_files, parse_overrides
from ..flow.plan import plan
from ..flow.run import Run
from ..plugins import explain
from ..results import Progress, RunResult, TaskEvent
from ..scene import scene_names
from .controllers import Controllers
from .remote import RemoteHand
from .result_messages import event_to_message, progress_to_message, result_to_message
from .run_markers import RunMarkers
from .serving import reason_for, serve, setting, wall_timer
from .waiting import Waiter

WIND_DOWN_S = 1.5
LAST_WORDS_S, LAST_SPINS = 0.1, 10
STUCK_S = 30.0  # of CPU time in one callback


class TaskExecutor(Node):
    """Every goal is accepted, because only an aborted one can carry a reason."""

    def __init__(self) -> None:
        super().__init__("task_executor")
        discovery_s = setting(
            self, "discovery_timeout", 20.0, "Seconds that a goal waits for other nodes", (0, 3600)
        )
        about = "Seconds for which a finished goal's result is kept"
        result_s = setting(self, "result_timeout", 10, about, (1, 3600))
        self._waiter = Waiter(self)
        self._hand = RemoteHand(self, self._waiter, discovery_s)
        self._goal: ServerGoalHandle | None = None
        self._controllers = Controllers(self._waiter, self._hand, self._task, result_s)
        self._markers = RunMarkers(self, self._hand)
        self._shutting_down = False
        self._shown: Progress | None = None
        self._descriptions: dict[str, str] = {}
        signal.signal(signal.SIGVTALRM, _break_in)
        wall_timer(self, 1.0, lambda: signal.setitimer(signal.ITIMER_VIRTUAL, STUCK_S, STUCK_S))
        self._events = self.create_publisher(msg.TaskEvent, "task_events", 100)
        self.create_service(ListTasks, "list_tasks", self._list)
        self._server = ActionServer(
            self,
            RunTask,
            "run_task",
            self._execute,
            callback_group=self._waiter.group,
            cancel_callback=self._waiter.accept_cancel,
            result_timeout=result_s,
        )

    def wind_down(self, spin_once: Callable[[], None]) -> None:
        self._shutting_down = True
        self._controllers.shut_down()
        deadline = monotonic() + WIND_DOWN_S
        while (self._goal or self._controllers.busy_with) and monotonic() < deadline:
            spin_once()
        # A result goes out after its goal has ended, behind whatever else is ready.
        spins, deadline = 0, monotonic() + LAST_WORDS_S
        while (spins := spins + 1) <= LAST_SPINS or monotonic() < deadline:
            spin_once()

    def _task(self) -> str:
        return (self._goal.request.task or "a flow") if self._goal else ""

    async def _execute(self, goal: ServerGoalHandle) -> RunTask.Result:
        try:
            if rival := self._task() or self._controllers.busy_with:
                raise HandError(f"the executor is busy with {rival}")
            self._goal = goal
            result = result_to_message(await self._run(goal))
        except (Exception, SystemExit) as error:  # whatever it is, the executor serves on
            result = RunTask.Result(reason=reason_for(error), refused=not goal.is_cancel_requested)
        if self._goal is goal:
            self._goal = None
        if result.success:
            goal.succeed()
        elif goal.is_cancel_requested:
            goal.canceled()
        else:
            goal.abort()
        self.get_logger().info(f"{goal.request.task or 'flow'}: {result.reason or 'succeeded'}")
        return result

    async def _run(self, goal: ServerGoalHandle) -> RunResult:
        def interrupt() -> None:
            if goal.is_cancel_requested:
                raise HandError("cancelled")
            if self._shutting_down:
                raise HandError("the executor shut down")

        job, scene = _job(goal.request), goal.request.scene
        rig = await self._hand.describe(scene, interrupt)
        if not scene and rig.scene and job.flow.scene:
            scene = job.flow.scene
            rig = await self._hand.describe(scene, interrupt)
        planned = plan(job, self._hand.in_cell(rig), services=True, confined=True)
        await self._hand.prepare(planned, interrupt)
        interrupt()
        run = Run(planned, self._tell)
        script = run.requests(await self._hand.claim(scene, planned.needs))
        self._shown = None

        def on_tick() -> None:
            self._show(goal, run.progress())
            self._markers.update(run, planned)

        try:
            await self._hand.perform(script, interrupt, on_tick)
        except Exception as error:
            run.abort(explain(error))
        danger = await self._hand.release()
        [result] = run.results()
        if danger:
            self.get_logger().error(danger)
            reason = "; ".join(filter(None, [result.reason, danger]))
            result = replace(result, success=False, reason=reason)
        self._markers.update(run, planned, last=True)
        return result

    def _show(self, goal: ServerGoalHandle, progress: Progress) -> None:
        """Only news is sent: another row, action or retry, or another hundredth of the way."""
        rounded = replace(progress, progress=round(progress.progress, 2))
        if rounded != self._shown:
            self._shown = rounded
            goal.publish_feedback(progress_to_message(progress))

    def _tell(self, event: TaskEvent) -> None:
        self._events.publish(event_to_message(event))

    def _list(self, _: ListTasks.Request, response: ListTasks.Response) -> ListTasks.Response:
        if not (self._goal or self._controllers.busy_with):  # importing could hold up the hand
            self._descriptions = tasks.describe()
        response.tasks = tasks.names()
        response.descriptions = [self._descriptions.get(name, "") for name in response.tasks]
        response.flows, response.scenes = sorted(flow_files()), scene_names()
        return response


def _break_in(*_: object) -> None:
    """An endless loop in a user's task would otherwise keep the node's one thread for good."""
    raise HandError(f"it computed for {STUCK_S:g} s without returning")


def _job(request: RunTask.Goal) -> Job:
    if bool(request.task) == bool(request.flow):
        raise HandError("a goal needs either a task's name in `task` or a flow's text in `flow`")
    overrides = parse_overrides(request.overrides)
    if request.task:
        return Job.named(request.task, overrides)
    return Job.of(request.flow, overrides)


def main() -> int:
    return serve(TaskExecutor)
