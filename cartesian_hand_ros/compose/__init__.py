"""Writes task files into the user's folder. They run without whatever wrote them."""

from ._saving import task_path
from .loading import Line, lines_of, load_timeline, outline
from .timeline import JOINT_GROUPS, Gate, Row, Timeline, joint_names, program_source, save_timeline
from .variants import save_variant, variant_path

__all__ = [
    "JOINT_GROUPS",
    "Gate",
    "Line",
    "Row",
    "Timeline",
    "joint_names",
    "lines_of",
    "load_timeline",
    "outline",
    "program_source",
    "save_timeline",
    "save_variant",
    "task_path",
    "variant_path",
]
