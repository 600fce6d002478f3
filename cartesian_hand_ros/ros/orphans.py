"""A trip of the base lasts no longer than the lease of whoever sent it.

An executor that is killed or cut off cannot cancel its Nav2 goal, so the hand's node does. It knows
such a goal by its ID, which names the hand and the lease, and it leaves all others alone.
"""

import os
import struct
import zlib
from time import monotonic

from action_msgs.msg import GoalInfo, GoalStatus, GoalStatusArray
from action_msgs.srv import CancelGoal
from rclpy.node import Node
from rclpy.qos import qos_profile_action_status_default
from rclpy.task import Future

CANCEL_EVERY_S = 0.5
UNDER_WAY = (GoalStatus.STATUS_ACCEPTED, GoalStatus.STATUS_EXECUTING)
ID = struct.Struct("<IQ4s")  # the hand, the lease, and what tells one of its trips from the next


def trip_id(node: Node, lease: int) -> object:
    """A goal's UUID."""
    goal_id = GoalInfo().goal_id
    goal_id.uuid = list(ID.pack(_hand(node), lease, os.urandom(4)))
    return goal_id


def _hand(node: Node) -> int:
    return zlib.crc32(node.resolve_service_name("hand/claim").encode())


class Orphans:
    """The goals of `action` whose lease has ended."""

    def __init__(self, node: Node, action: str) -> None:
        self._node, self._hand, action = node, _hand(node), node.resolve_topic_name(action)
        self._trips: list[tuple[int, GoalInfo]] = []  # under way, each with its lease
        self._asked: list[Future] = []
        self._asked_s = 0.0
        self._cancels = node.create_client(CancelGoal, f"{action}/_action/cancel_goal")
        self._statuses = node.create_subscription(
            GoalStatusArray,
            f"{action}/_action/status",
            self._hear,
            qos_profile_action_status_default,
        )

    def cancel(self, lease_in_force: int) -> None:
        """Call this often. It asks again and again, until they are over."""
        orphans = [goal for lease, goal in self._trips if lease != lease_in_force]
        if not orphans or monotonic() - self._asked_s < CANCEL_EVERY_S:
            return
        for question in self._asked:
            self._cancels.remove_pending_request(question)
        # With a stamp, a request would also cancel every earlier goal.
        requests = [CancelGoal.Request(goal_info=GoalInfo(goal_id=it.goal_id)) for it in orphans]
        self._asked, self._asked_s = list(map(self._cancels.call_async, requests)), monotonic()

    def close(self) -> None:
        self._node.destroy_subscription(self._statuses)
        self._node.destroy_client(self._cancels)

    def _hear(self, statuses: GoalStatusArray) -> None:
        self._trips = []
        for each in statuses.status_list:
            hand, lease, _ = ID.unpack(bytes(each.goal_info.goal_id.uuid))
            if hand == self._hand and each.status in UNDER_WAY:
                self._trips.append((lease, each.goal_info))
