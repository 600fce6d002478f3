"""One trip at a time, as a client of Nav2's NavigateToPose."""

from functools import partial
from time import monotonic
from typing import Any

from action_msgs.msg import GoalStatus
from action_msgs.srv import CancelGoal
from geometry_msgs.msg import PoseStamped
from nav2_msgs.action import NavigateToPose
from rclpy.action import ActionClient
from rclpy.task import Future
from std_msgs.msg import Header

from ..errors import HandError
from ..policy import Trip
from .frames import floor_pose, to_pose
from .orphans import CANCEL_EVERY_S, trip_id
from .serving import wall_timer
from .waiting import UnansweredError, Waiter

STOPPING_S = 1.0
OVER = (CancelGoal.Response.ERROR_UNKNOWN_GOAL_ID, CancelGoal.Response.ERROR_GOAL_TERMINATED)


class Nav2:
    """A goal that is no longer wanted is cancelled again and again, until it is over."""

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
        self._unconfirmed: set[Future] = set()  # those of them that `stopped` has yet to report
        wall_timer(waiter.node, CANCEL_EVERY_S, self._cancel_unwanted)

    def check_present(self) -> None:
        if not self._client.server_is_ready():
            raise HandError(f"no Nav2 server serves {self._name}")

    def go(self, lease: int, x: float, y: float, yaw: float) -> None:
        self.check_present()
        self.halt()
        header = Header(stamp=self._waiter.node.get_clock().now().to_msg(), frame_id=self._frame)
        pose = to_pose(floor_pose(x, y, yaw))
        goal = NavigateToPose.Goal(pose=PoseStamped(header=header, pose=pose))
        name = trip_id(self._waiter.node, lease)
        self._sent, self._sent_at = self._client.send_goal_async(goal, goal_uuid=name), monotonic()
        self._going[self._sent] = None
        self._unconfirmed.add(self._sent)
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
        if self._sent:
            self._sent = self._ending = None
            self._cancel_unwanted()

    async def stopped(self) -> str:
        """Give Nav2 a moment to confirm a halt. Says so if it does not."""
        try:
            complaint = f"the base may still be driving: {self._name} did not stop"
            await self._waiter.until(lambda: not self._unconfirmed, STOPPING_S, complaint)
        except UnansweredError as error:
            self._unconfirmed.clear()
            return str(error)
        return ""

    def _cancel_unwanted(self) -> None:
        for sent, handle in self._going.items():
            if handle and sent is not self._sent and self._client.server_is_ready():
                handle.cancel_goal_async().add_done_callback(partial(self._on_cancel, sent))

    def _on_cancel(self, sent: Future, answer: Future) -> None:
        if answer.result().return_code in OVER:
            self._on_end(sent)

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
            self._cancel_unwanted()

    def _on_end(self, sent: Future) -> None:
        self._going.pop(sent, None)
        self._unconfirmed.discard(sent)
        self._waiter.wake()


def _complaint(ending: Any) -> str:
    result = ending.result
    if ending.status == GoalStatus.STATUS_SUCCEEDED and not result.error_code:
        return ""
    if ending.status == GoalStatus.STATUS_CANCELED:
        return "someone else cancelled the Nav2 goal"
    return f"Nav2 gave up with error code {result.error_code}: {result.error_msg or 'no reason'}"
