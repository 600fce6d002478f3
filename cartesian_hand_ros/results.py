"""What a run reports, while it lasts and when it ends."""

import json
from dataclasses import asdict, dataclass, field

MEASURED_DECIMALS = 4  # far finer than one encoder count


@dataclass(frozen=True)
class RetryContext:
    """The retry that an action is part of. `attempt` counts from 1."""

    attempt: int
    max_retries: int
    triggered_by: str
    triggered_by_reason: str
    retry_from: str
    rollback_state: bool


@dataclass(frozen=True)
class Progress:
    """Where a run is. `progress` goes from 0 to 1."""

    action: str
    row: str
    progress: float
    retry: RetryContext | None = None


@dataclass(frozen=True)
class TaskEvent:
    """What a `task_observer` is told. The kinds are listed in msg/TaskEvent.msg."""

    kind: str
    flow: str
    action: str = ""
    reason: str = ""
    retry: RetryContext | None = None
    env: int = 0


@dataclass(frozen=True, slots=True)
class ActionResult:
    name: str
    success: bool
    reason: str = ""
    retry: RetryContext | None = None


@dataclass(frozen=True, slots=True)
class GoalResult:
    name: str
    satisfied: bool
    message: str


@dataclass(frozen=True)
class RunResult:
    """How one env's run ended.

    `verified` says that goals were checked against the world. `seconds` is task time, and
    `measured` holds the tasks' measurements in millimetres.
    """

    success: bool
    verified: bool
    backend: str
    reason: str = ""
    seconds: float = 0.0
    measured: dict[str, float] = field(default_factory=dict)
    actions: list[ActionResult] = field(default_factory=list)
    goals: list[GoalResult] = field(default_factory=list)

    def to_json(self) -> str:
        return json.dumps(asdict(self))
