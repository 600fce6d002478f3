"""One trip at a time, as a client of Nav2's NavigateToPose."""

from time import monotonic
from typing import Any

from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionClient
from rclpy.task import Future
from std_msgs.msg import Header

from ..errors import HandError
from ..policy import Trip
from .frames import floor_pose, to_pose
from .waiting import Waiter


class Nav2:
    def __init__(self, waiter: Waiter, action: str, frame: str, timeout_s: float) -> None:
        self._waiter, self._frame, self._timeout_s = waiter, frame, timeout_s
        self._client = ActionClient(
            waiter.node, NavigateToPose, action, callback_group=waiter.group
        )
        self._name = waiter.node.resolve_service_name(action)
        self._sent: Future | None = None  # of the trip that is wanted
        self._sent_at = 0.0
        self._ending: Future | None = None
        self._going: dict[Future, Any] = {}  # the handle of each unfinished goal, once there is one

    @property
    def at_rest(self) -> bool:
        return not self._going

    def check_present(self) -> None:
        if not self._client.server_is_ready():
            self._going.clear()
            raise HandError(f"no Nav2 server serves {self._name}")

    def go(self, x: float, y: float, yaw: float) -> None:
        self.check_present()
        self.halt()
        header = Header(stamp=self._waiter.node.get_clock().now().to_msg(), frame_id=self._frame)
        pose = to_pose(floor_pose(x, y, yaw))
        goal = NavigateToPose.Goal(pose=PoseStamped(header=header, pose=pose))
        self._sent, self._sent_at = self._client.send_goal_async(goal), monotonic()
        self._going[self._sent] = None
        self._sent.add_done_callback(self._on_answer)

    def trip(self) -> Trip | None:
        """How the last `go` stands."""
        if not self._sent:
            return None
        if self._ending and self._ending.done():
            return Trip(True, _complaint(self._ending.result()))
        if self._sent.done() and not self._sent.result().accepted:
            return Trip(True, "Nav2 rejected the goal")
        self.check_present()
        if not self._sent.done() and monotonic() - self._sent_at > self._timeout_s:
            raise HandError(f"{self._name} did not take the goal within {self._timeout_s:g} s")
        return Trip()

    def halt(self) -> None:
        if handle := self._going.get(self._sent):
            handle.cancel_goal_async()
        self._sent = self._ending = None

    def _on_answer(self, sent: Future) -> None:
        handle = sent.result()
        if not handle.accepted:
            self._on_end(sent)
            return
        self._going[sent] = handle
        ending = handle.get_result_async()
        ending.add_done_callback(lambda _: self._on_end(sent))
        if sent is self._sent:
            self._ending = ending
        else:  # halted while the goal was on its way
            handle.cancel_goal_async()

    def _on_end(self, sent: Future) -> None:
        self._going.pop(sent, None)
        self._waiter.wake()


def _complaint(ending: Any) -> str:
    result = ending.result
    if ending.status == GoalStatus.STATUS_SUCCEEDED and not result.error_code:
        return ""
    if ending.status == GoalStatus.STATUS_CANCELED:
        return "someone else cancelled the Nav2 goal"
    return f"Nav2 gave up with error code {result.error_code}: {result.error_msg or 'no reason'}"
