"""One description of the hand, and the models that are generated from it."""

from .geometry import END_EFFECTOR, LINKS, MOUNT, PADS
from .mujoco_xml import mjcf
from .urdf_xml import urdf, xacro

__all__ = ["END_EFFECTOR", "LINKS", "MOUNT", "PADS", "mjcf", "urdf", "xacro"]
