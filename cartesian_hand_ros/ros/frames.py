"""Looks up poses in TF, by the rules of tf2 but with no need of it."""

import math
from bisect import bisect_left
from collections import deque
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import mujoco
import numpy as np
from geometry_msgs.msg import Point, Pose, Quaternion, Transform, TransformStamped, Vector3
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from ..goals import UnobservableError
from ..pose import ROUNDING
from .units import NANOSECONDS, to_nanoseconds, to_stamp

KEPT_NS = 10 * NANOSECONDS
MOST_KEPT = 5000
REWOUND_NS = NANOSECONDS  # a stamp that goes back further than this comes from a restarted clock
POSTDATED_S = 2.0  # localisation stamps its transform a second ahead
ORIGIN = np.array([0.0, 0, 0, 1, 0, 0, 0])


class Sighting(NamedTuple):
    """A pose (metres, then w x y z) as of `stamp` nanoseconds: infinity for a static one."""

    stamp: float
    pose: np.ndarray


class FrameTree:
    def __init__(self) -> None:
        self._parents: dict[str, str] = {}
        self._pasts: dict[str, deque[Sighting]] = {}

    def add(self, parent: str, child: str, sighting: Sighting) -> None:
        """A transform that is no pose is left out, so that its frame goes missing or stale."""
        if not is_pose(sighting.pose) or parent == child:
            return
        mujoco.mju_normalize4(sighting.pose[3:])
        past = self._pasts.setdefault(child, deque(maxlen=MOST_KEPT))
        if past and (
            self._parents[child] != parent or past[-1].stamp - sighting.stamp > REWOUND_NS
        ):
            past.clear()
        if past and past[-1].stamp > sighting.stamp:
            return
        if past and past[-1].stamp == sighting.stamp:
            past.pop()
        while past and past[0].stamp < sighting.stamp - KEPT_NS:
            past.popleft()
        self._parents[child] = parent
        past.append(sighting)

    def look_up(self, reference: str, frame: str) -> Sighting:
        """The pose of `frame` in `reference`, at the newest time that every link between has.

        Taking the newest of each would misplace whatever a moving camera saw.
        """
        ups, downs = self._ancestry(reference), self._ancestry(frame)
        if (shared := next((each for each in downs if each in ups), None)) is None:
            known = {*self._parents, *self._parents.values()}
            if missing := [each for each in (frame, reference) if each not in known]:
                raise UnobservableError(f"TF has no frame {missing[0]!r}")
            raise UnobservableError(f"TF does not join the frames {reference!r} and {frame!r}")
        ups, downs = ups[: ups.index(shared)], downs[: downs.index(shared)]
        stamp = min((self._pasts[each][-1].stamp for each in ups + downs), default=math.inf)
        up, down = (
            chained(*(self._at(each, stamp) for each in reversed(links))) for links in (ups, downs)
        )
        return Sighting(stamp, chained(inverted(up), down))

    def _ancestry(self, frame: str) -> list[str]:
        line = [frame]
        while (parent := self._parents.get(line[-1])) and parent not in line:
            line.append(parent)
        return line

    def _at(self, child: str, stamp: float) -> np.ndarray:
        past = self._pasts[child]
        if past[-1].stamp in (stamp, math.inf):
            return past[-1].pose
        index = bisect_left(past, stamp, key=lambda each: each.stamp)
        if index == 0:  # older than this link's whole past, so either stale or brand new
            return past[0].pose
        before, after = past[index - 1], past[index]
        return between(
            before.pose, after.pose, (stamp - before.stamp) / (after.stamp - before.stamp)
        )


class Frames:
    """Listens to TF, and gives only poses that are fresh by the node's clock."""

    def __init__(self, node: Node, max_age_s: float) -> None:
        self.tree = FrameTree()
        self._clock, self._max_age_s = node.get_clock(), max_age_s
        latched = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        node.create_subscription(TFMessage, "/tf", self._hear, 100)
        node.create_subscription(
            TFMessage, "/tf_static", lambda message: self._hear(message, static=True), latched
        )

    def now(self) -> int:
        return self._clock.now().nanoseconds

    def fresh(self, reference: str, frame: str) -> Sighting:
        sighting = self.tree.look_up(reference, frame)
        self.check_age(f"the frame {frame!r}", sighting.stamp)
        return sighting

    def check_age(self, what: str, stamp: float) -> None:
        if not (now := self.now()):
            raise UnobservableError("use_sim_time is set, but nothing has come on /clock")
        age_s = (now - stamp) / NANOSECONDS
        if stamp == math.inf or -self._max_age_s - POSTDATED_S <= age_s <= self._max_age_s:
            return
        when = f"{age_s:.2f} s old" if age_s > 0 else f"stamped {-age_s:.2f} s ahead"
        hint = "" if 0 < age_s < 1e6 else "; do the clocks agree, and use_sim_time?"
        raise UnobservableError(
            f"{what} is stale: {when}, with max_age {self._max_age_s:g} s{hint}"
        )

    def _hear(self, message: TFMessage, static: bool = False) -> None:
        for each in message.transforms:
            stamp = math.inf if static else to_nanoseconds(each.header.stamp)
            pose = from_parts(each.transform.translation, each.transform.rotation)
            parent, child = each.header.frame_id.lstrip("/"), each.child_frame_id.lstrip("/")
            self.tree.add(parent, child, Sighting(stamp, pose))


# For one pose at a time, these cost a tenth of what their like on tensors does.
def chained(*poses: np.ndarray) -> np.ndarray:
    """Each pose is given in the frame of the one before."""

    def product(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        result = np.empty(7)
        mujoco.mju_mulPose(result[:3], result[3:], a[:3], a[3:], b[:3], b[3:])
        return result

    return reduce(product, poses, ORIGIN.copy())


def inverted(pose: np.ndarray) -> np.ndarray:
    result = np.empty(7)
    mujoco.mju_negPose(result[:3], result[3:], pose[:3], pose[3:])
    return result


def apart(a: np.ndarray, b: np.ndarray) -> tuple[float, float]:
    """Metres and radians."""
    return math.dist(a[:3], b[:3]), math.hypot(*_turn(a, b))


def between(a: np.ndarray, b: np.ndarray, share: float) -> np.ndarray:
    """Along the line, and the shortest turn."""
    result = a.copy()
    result[:3] += share * (b[:3] - a[:3])
    mujoco.mju_quatIntegrate(result[3:], _turn(a, b), share)
    return result


def _turn(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    turn = np.empty(3)
    mujoco.mju_subQuat(turn, b[3:], a[3:])
    return turn


def is_pose(numbers: np.ndarray) -> bool:
    return math.isfinite(numbers.sum()) and abs(math.hypot(*numbers[3:]) - 1) <= ROUNDING


def floor_pose(x: float, y: float, yaw: float) -> np.ndarray:
    return np.array([x, y, 0, math.cos(yaw / 2), 0, 0, math.sin(yaw / 2)])


def from_parts(position: Point | Vector3, q: Quaternion) -> np.ndarray:
    return np.array([position.x, position.y, position.z, q.w, q.x, q.y, q.z])


def to_pose(pose: Sequence[float] | np.ndarray) -> Pose:
    x, y, z, w, i, j, k = map(float, pose)
    return Pose(position=Point(x=x, y=y, z=z), orientation=Quaternion(x=i, y=j, z=k, w=w))


def to_transform(
    nanoseconds: int, parent: str, child: str, pose: Sequence[float] | np.ndarray
) -> TransformStamped:
    message = to_pose(pose)
    at = message.position
    return TransformStamped(
        header=Header(stamp=to_stamp(nanoseconds), frame_id=parent),
        child_frame_id=child,
        transform=Transform(
            translation=Vector3(x=at.x, y=at.y, z=at.z), rotation=message.orientation
        ),
    )
