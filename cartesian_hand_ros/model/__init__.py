"""One description of the hand, and the models that are generated from it."""

from .geometry import END_EFFECTOR, LINKS, MATERIALS, PADS, Box, Joint, Link
from .mujoco_xml import mjcf

__all__ = ["END_EFFECTOR", "LINKS", "MATERIALS", "PADS", "Box", "Joint", "Link", "mjcf"]
