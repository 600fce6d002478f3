"""Streams a real arm's targets. Like the guard before a hand, it bounds whatever a policy asks."""

import math

import numpy as np
from geometry_msgs.msg import PoseStamped
from rclpy.node import Node
from std_msgs.msg import Header

from ..errors import HandError
from ..scene.cell import RealArm
from .frames import Frames, apart, between, chained, is_pose, to_pose
from .units import NANOSECONDS, to_stamp

LONGEST_STEP_S = 0.1  # a pause in the stream is not made up for with a leap
SLACK_M = 1e-6


class ArmStream:
    """Poses are the end effector's, in the arm's base frame. An idle stream publishes nothing."""

    def __init__(self, node: Node, frames: Frames, arm: RealArm, end_effector_frame: str) -> None:
        self._frames, self._arm, self._end_effector = frames, arm, end_effector_frame
        self._targets = node.create_publisher(PoseStamped, arm.target_topic, 10)
        self._aim: np.ndarray | None = None
        self._sent = np.empty(7)
        self._sent_at = 0

    @property
    def streaming(self) -> bool:
        return self._aim is not None

    def check_present(self) -> None:
        if not self._targets.get_subscription_count():
            raise HandError(f"no arm listens on {self._targets.topic_name}")
        self._frames.fresh(self._end_effector, self._arm.tool_frame)
        self.pose()

    def pose(self) -> np.ndarray:
        return self._frames.fresh(self._arm.base_frame, self._end_effector).pose

    def aim(self, pose: np.ndarray) -> None:
        """Head for this pose, starting from where the arm is."""
        if not is_pose(pose):
            raise HandError("the wrist's target is not a pose")
        if not self.streaming:
            self.check_present()
            self._sent, self._sent_at = self.pose(), self._frames.now()
        # An arm that starts outside may come in, but go no further out.
        if self._outside(pose) > self._outside(self._sent) + SLACK_M:
            raise HandError(
                f"IK_FAIL: the wrist's target is {self._outside(pose):.3f} m outside the "
                f"workspace of {self._arm.name}"
            )
        self._aim = pose

    def step(self) -> None:
        """Send the next target, unless the arm lags too far behind the last."""
        if self._aim is None:
            return
        arm, now = self._arm, self._frames.now()
        self.check_present()
        metres, radians = apart(self.pose(), self._sent)
        if metres > arm.max_lag or radians > arm.max_turn_lag:
            raise HandError(
                f"LAG: {arm.name} is {metres:.3f} m and {radians:.2f} rad from its target, with "
                f"max_lag {arm.max_lag:g} m and max_turn_lag {arm.max_turn_lag:g} rad"
            )
        elapsed_s = min(max(now - self._sent_at, 0) / NANOSECONDS, LONGEST_STEP_S)
        metres, radians = apart(self._sent, self._aim)
        needed_s = max(metres / arm.speed, radians / arm.turn_speed)
        share = elapsed_s / needed_s if needed_s > elapsed_s else 1.0
        self._sent, self._sent_at = between(self._sent, self._aim, share), now
        self._publish(self._sent, now)

    def rest(self) -> None:
        """Leave the last target in force."""
        self._aim = None

    def halt(self) -> None:
        """Make the present pose the target. If TF does not tell it, the last target stands.

        TF may be wrong, so even this target keeps to the workspace, and within a lag of the last.
        """
        if not self.streaming:
            return
        self.rest()
        arm, last, pose = self._arm, self._sent, self.pose()
        metres, radians = apart(last, pose)
        pose = between(last, pose, 1 / max(1, metres / arm.max_lag, radians / arm.max_turn_lag))
        box = arm.workspace
        pose[:3] = pose[:3].clip(np.minimum(box.min, last[:3]), np.maximum(box.max, last[:3]))
        self._publish(pose, self._frames.now())

    def _publish(self, pose: np.ndarray, now: int) -> None:
        tool = self._frames.fresh(self._end_effector, self._arm.tool_frame).pose
        header = Header(stamp=to_stamp(now), frame_id=self._arm.base_frame)
        self._targets.publish(PoseStamped(header=header, pose=to_pose(chained(pose, tool))))

    def _outside(self, pose: np.ndarray) -> float:
        box = self._arm.workspace
        return math.dist(pose[:3], pose[:3].clip(box.min, box.max))
