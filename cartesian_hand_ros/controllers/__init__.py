"""The standard controllers, as policies. Each commands its own joints and no others."""

from ._orders import only
from .gripper import Gripper
from .trajectory import Tolerances, Trajectory, TrajectoryError, Waypoint

__all__ = ["Gripper", "Tolerances", "Trajectory", "TrajectoryError", "Waypoint", "only"]
