"""Fixed programs, and the generator tasks that yield them."""

from .moves import FRAMES, STOPS, WHEN_KINDS, Move, Outcome, When
from .programs import Motions, Program, Step, program
from .result import Checks, Result, Task
from .runner import ProgramPolicy, TaskRunner, as_policy

__all__ = [
    "FRAMES",
    "STOPS",
    "WHEN_KINDS",
    "Checks",
    "Motions",
    "Move",
    "Outcome",
    "Program",
    "ProgramPolicy",
    "Result",
    "Step",
    "Task",
    "TaskRunner",
    "When",
    "as_policy",
    "program",
]
