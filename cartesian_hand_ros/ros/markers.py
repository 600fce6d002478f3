"""Markers for RViz: how to make one, and a publisher that withdraws those that are gone."""

from collections.abc import Iterable, Sequence
from time import monotonic

from geometry_msgs.msg import Point, Vector3
from rclpy.node import Node
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from ..plugins import explain
from .frames import ORIGIN, to_pose

EVERY_S = 0.1
Numbers = Sequence[float]


def marker(
    group: str, kind: int, size: Numbers, rgba: Numbers, pose: Numbers = (), **fields: object
) -> Marker:
    """`pose` is a position, or that and w x y z. RViz lists each `group` with a switch."""
    x, y, z = map(float, size)
    red, green, blue, alpha = map(float, rgba)
    return Marker(
        ns=group,
        type=kind,
        pose=to_pose([*pose, *ORIGIN[len(pose) :]]),
        scale=Vector3(x=x, y=y, z=z),
        color=ColorRGBA(r=red, g=green, b=blue, a=alpha),
        **fields,
    )


def points(positions: Iterable[Numbers]) -> list[Point]:
    return [Point(x=float(x), y=float(y), z=float(z)) for x, y, z, *_ in positions]


class Canvas:
    """One node's share of `world/markers`."""

    def __init__(self, node: Node) -> None:
        self._out = node.create_publisher(MarkerArray, "world/markers", 10)
        self._shown: set[tuple[str, int]] = set()
        self._drawn_s, self._log = 0.0, node.get_logger()

    def watched(self) -> bool:
        return bool(self._out.get_subscription_count())

    def due(self) -> bool:
        return monotonic() - self._drawn_s >= EVERY_S and self.watched()

    def show(self, markers: Iterable[Marker], frame: str) -> None:
        """With no stamp they suit any clock: RViz takes the newest transform."""
        array, counts = list[Marker](), dict[str, int]()
        try:
            array.extend(markers)
        except Exception as error:  # a picture is not worth ending a node for
            self._log.warning(f"markers are missing: {explain(error)}", throttle_duration_sec=10)
        for each in array:
            each.id = counts[each.ns] = counts.get(each.ns, -1) + 1
            each.header.frame_id = each.header.frame_id or frame
        gone, self._shown = self._shown, {(each.ns, each.id) for each in array}
        array += [Marker(ns=ns, id=id_, action=Marker.DELETE) for ns, id_ in gone - self._shown]
        self._out.publish(MarkerArray(markers=array))
        self._drawn_s = monotonic()
