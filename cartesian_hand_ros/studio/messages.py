"""What passes between the page's process and the one that holds the hand. All is plain data."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from .. import tasks
from ..backends import open_job
from ..config import HandConfig
from ..flow.job import Job
from ..flow.task_action import followed_task
from ..results import Progress, RunResult


@dataclass(frozen=True)
class Start:
    """Run a task or a flow, by name or file.

    With a `scene`, a simulation starts afresh in it. `until_row` indexes a Sequence's rows.
    """

    task: str
    overrides: dict[str, Any] = field(default_factory=dict)
    scene: str = ""
    until_row: int | None = None

    @contextmanager
    def job(self) -> Iterator[Job]:
        with open_job(self.task, self.overrides) as job:
            yield job.from_scratch() if self.scene else job

    def including(self) -> AbstractContextManager[None]:
        """In this block, a task that was given as a file goes by its name."""
        path = Path(self.task)
        return tasks.including(path) if path.suffix == ".py" else nullcontext()

    def goes_by_name(self) -> bool:
        """An executor cannot be asked for a file, a part of a task, or a task with its lead-up."""
        led_up = self.scene and self.task in tasks.names() and followed_task(self.task)
        return not (Path(self.task).suffix or self.until_row is not None or led_up)


class JogTo(NamedTuple):
    dof: int
    goal_mm: float
    speed_mm_s: float


class Torque(NamedTuple):
    on: bool


class Reset(NamedTuple):
    scene: str


class Pace(NamedTuple):
    """How many times faster than real time a simulation runs."""

    speed: int


# Each "look" is answered with one Sight, so a page that falls behind never blocks the loop.
Word = Literal["look", "stop", "resume", "signal", "end jog"]
Order = Start | JogTo | Torque | Reset | Pace | Word


class Setup(NamedTuple):
    """`scene` is JSON, and empty on a real hand."""

    backend: str
    hand: HandConfig
    scene: str


@dataclass
class Activity:
    """The latest run. One that something else started has no `start`."""

    number: int
    name: str
    start: Start | None = None
    progress: Progress | None = None
    measured: dict[str, float] = field(default_factory=dict)
    retries: list[str] = field(default_factory=list)
    result: RunResult | None = None


class Seen(NamedTuple):
    """An object, as in `Thing`."""

    pose: list[float] | None
    joints: dict[str, float]


@dataclass(frozen=True)
class Sight:
    """The hand now. `setup` and `refusal` are sent once each."""

    position_mm: list[float]
    goal_mm: list[float]
    effort: list[float]
    degrees: list[float | None]
    zeroed: bool
    fault: str
    stopped: bool
    torque_on: bool
    busy: bool
    jogging: bool
    things: dict[str, Seen]
    ee: list[float] | None
    activity: Activity | None
    setup: Setup | None
    refusal: str

    @property
    def free(self) -> bool:
        """A run or a jog could start. Either takes over from a jog."""
        taken = self.busy and not self.jogging
        return self.torque_on and not (taken or self.stopped or self.fault)
