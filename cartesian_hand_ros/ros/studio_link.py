"""The studio's way to running nodes. One thread spins, between the page's orders."""

from collections.abc import Callable, Coroutine, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from time import monotonic
from typing import Any, TypeVar

from cartesian_hand import msg, srv
from cartesian_hand.action import RunTask
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.serialization import deserialize_message
from std_srvs.srv import SetBool, Trigger

from ..config import JOINTS
from ..errors import HandError
from ..flow.plan import Rig
from ..flow.run import Run
from ..hand import HandState
from ..plugins import explain
from ..results import Progress, RunResult, TaskEvent
from ..world import WorldState
from .client import follow_goal, own_node
from .remote import RemoteHand
from .result_messages import event_from_message, progress_from_message
from .state_messages import state_from_message, world_from_message
from .waiting import NEWEST, UnansweredError, Waiter, never

SPIN_S = 0.02
DESCRIBE_EVERY_S = 1.0
FIND_S = 5.0
SILENT_S = 2.0

T = TypeVar("T")


class RosLink:
    """Named tasks go to the executor. For anything else it claims the hand, as anyone may."""

    speed = 1  # the sim node has its own

    def __init__(self, namespace: str) -> None:
        self._stack = ExitStack()
        node, self._client = self._stack.enter_context(own_node("studio", namespace))
        self._node, self._executor = node, node.executor
        self._waiter = Waiter(node)
        self._hand = RemoteHand(node, self._waiter, FIND_S)
        self.present: Rig | None = None
        self._news: list[TaskEvent | Progress | str] = []
        self._degrees: dict[str, float | None] = {}
        self._state = self._world = b""  # decoded only when the page looks
        self._heard = 0.0
        self._services = {
            name: node.create_client(kind, name)
            for name, kind in {
                "hand/stop": Trigger,
                "hand/resume": Trigger,
                "hand/signal": Trigger,
                "hand/torque": SetBool,
                "sim/reset": srv.ResetSim,
            }.items()
        }
        listen = node.create_subscription
        listen(msg.HandState, "hand/state", self._keep_state, NEWEST, raw=True)
        listen(msg.WorldState, "world/state", self._keep_world, NEWEST, raw=True)
        listen(DiagnosticArray, "/diagnostics", self._keep_degrees, 10)
        listen(
            msg.TaskEvent, "task_events", lambda e: self._news.append(event_from_message(e)), 100
        )
        listen(RunTask.Impl.FeedbackMessage, "run_task/_action/feedback", self._keep_progress, 100)
        self._executor.create_task(self._keep_described())

    def status(self) -> tuple[HandState, bool, bool, bool]:
        message = deserialize_message(self._state, msg.HandState)
        state = state_from_message(message)
        if monotonic() - self._heard > SILENT_S:
            faults = {0: "the hand's node has fallen silent"}
            state = replace(state, reading=replace(state.reading, faults=faults))
        return state, message.stopped, message.torque_on, bool(message.lease)

    def news(self) -> list[TaskEvent | Progress | str]:
        news, self._news = self._news, []
        return news

    def degrees(self) -> list[float | None]:
        return [self._degrees.get(joint) for joint in JOINTS]

    def world(self) -> WorldState | None:
        if not self._world:
            return None
        return world_from_message(deserialize_message(self._world, msg.WorldState))

    def idle(self) -> None:
        self._executor.spin_once(timeout_sec=SPIN_S)

    def send(
        self, task: str, overrides: Mapping[str, Any], scene: str, attend: Callable[[], None]
    ) -> RunResult:
        def cancelled() -> bool:
            try:
                attend()
            except HandError:
                return True
            return False

        settings = [f"{name}={value}" for name, value in overrides.items()]
        goal = RunTask.Goal(task=task, scene=scene, overrides=settings)
        try:
            return follow_goal(self._node, self._client, goal, FIND_S, lambda _: None, cancelled)
        except KeyboardInterrupt:
            self.stop()  # the goal would outlive us
            raise

    def execute(
        self, prepare: Callable[[Rig], Run], scene: str, attend: Callable[[], None]
    ) -> RunResult:
        endings: list[HandError] = []

        def interrupt() -> None:
            if endings:
                raise endings[0]

        def spin(work: Coroutine[Any, Any, T]) -> T:
            task = self._executor.create_task(work)
            while not task.done():
                self.idle()
                try:
                    attend()
                except HandError as error:
                    endings.append(error)
                    self._waiter.wake()
            return task.result()

        run = prepare(spin(self._hand.describe(scene, interrupt)))
        attend()
        script = run.requests(spin(self._hand.claim(scene)))
        try:
            spin(self._hand.perform(script, interrupt, never))
        except Exception as error:
            run.abort(explain(error))
        finally:
            with suppress(UnansweredError):
                spin(self._hand.release())
        return run.results()[0]

    def stop(self) -> None:
        self._request("hand/stop")

    def resume(self) -> None:
        self._request("hand/resume")

    def signal(self) -> None:
        self._request("hand/signal")

    def set_torque(self, on: bool) -> None:
        self._request("hand/torque", data=on)

    def reset(self, scene: str) -> None:
        same = self.present and self.present.scene and self.present.scene.name == scene
        self._request("sim/reset", scene="" if same else scene)

    def close(self) -> None:
        self._stack.close()

    def _request(self, name: str, **fields: object) -> None:
        """Never waits, and never saves a request for a node that may turn up later."""
        client = self._services[name]
        if not client.service_is_ready():
            raise HandError(f"no node serves {self._node.resolve_service_name(name)}")

        def check(answer: Any) -> None:
            if not answer.result().success:
                self._news.append(answer.result().message)

        client.call_async(client.srv_type.Request(**fields)).add_done_callback(check)

    async def _keep_described(self) -> None:
        """Anyone may change the scene, and no message says so."""
        while True:
            await self._waiter.until(lambda: self._state)
            with suppress(HandError):
                rig, known = await self._hand.describe("", never), self.present
                if not known or _essentials(known) != _essentials(rig):
                    self.present = rig
            with suppress(UnansweredError):
                await self._waiter.until(never, DESCRIBE_EVERY_S)

    def _keep_state(self, serialized: bytes) -> None:
        self._state, self._heard = serialized, monotonic()

    def _keep_world(self, serialized: bytes) -> None:
        self._world = serialized

    def _keep_progress(self, message: Any) -> None:
        self._news.append(progress_from_message(message.feedback))

    def _keep_degrees(self, array: DiagnosticArray) -> None:
        """Every hand reports on this one topic, under its node's full name."""
        for status in array.status:
            node, _, joint = status.name.partition(": ")
            if (f"/{node}".rpartition("/")[0] or "/") == self._node.get_namespace():
                found = (float(pair.value) for pair in status.values if pair.key == "temperature_c")
                self._degrees[joint] = next(found, None)


def _essentials(rig: Rig) -> tuple[object, ...]:
    return rig.backend, rig.hand, rig.scene and rig.scene.model_dump_json()
