"""Rows, and the `Sequence` that runs them: what a task is written with."""

from ..config import SERVO_NO_LOAD_RPM
from .formulas import floored_effort, lift_effort, strokes_for_revolutions
from .rows import Hold, Loop, Move, Probe, Row
from .sequence import Sequence, SequenceState
from .twist import Twist, TwistPress
from .values import Value, carrying
from .watch import CONFIRM_TICKS, START_GRACE_TICKS, STUCK_SPEED_MM_S

__all__ = [
    "CONFIRM_TICKS",
    "SERVO_NO_LOAD_RPM",
    "START_GRACE_TICKS",
    "STUCK_SPEED_MM_S",
    "Hold",
    "Loop",
    "Move",
    "Probe",
    "Row",
    "Sequence",
    "SequenceState",
    "Twist",
    "TwistPress",
    "Value",
    "carrying",
    "floored_effort",
    "lift_effort",
    "strokes_for_revolutions",
]
