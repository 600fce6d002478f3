"""What an evaluation found."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import NormalDist, fmean
from typing import Any, NamedTuple

from torch import Tensor

from ..goals import Goal
from ..results import RunResult
from .replay import spelt_out
from .setup import Setup

CONFIDENCE = 0.95
NUMBER = re.compile(r"(?<![\w'\"\[.])(?<!row )-?\d+(\.\d+)?(e[-+]?\d+)?(?![\w'\"\]])")


class Episode(NamedTuple):
    """`cause` is the reason in a form that like failures share. `seconds` is task time,
    and `force_n` the greatest that a gripper put on an object."""

    seed: int
    success: bool
    reason: str
    cause: str
    seconds: float
    force_n: float

    @classmethod
    def of(cls, seed: int, result: RunResult, force_n: float) -> "Episode":
        unmet = [goal.name for goal in result.goals if not goal.satisfied]
        named = unmet and Goal.model_fields["name"].default not in unmet
        cause = f"goals unmet: {', '.join(unmet)}" if named else NUMBER.sub("#", result.reason)
        return cls(seed, result.success, result.reason, cause, result.seconds, force_n)


class Failure(NamedTuple):
    """The episodes that failed for one cause."""

    cause: str
    episodes: list[Episode]


@dataclass(frozen=True)
class Evaluation:
    """It is `verified` if goals judge the episodes, and not only that they ran to their end.

    `signal_after` is None unless the flow waits for the signal.
    """

    episodes: list[Episode]
    setup: Setup
    overrides: Mapping[str, Any]
    verified: bool = True
    wall_seconds: float = 0.0
    most_seconds: float = math.inf
    signal_after: float | None = None

    @property
    def successes(self) -> int:
        return sum(episode.success for episode in self.episodes)

    @property
    def rate(self) -> float:
        return self.successes / len(self.episodes)

    @property
    def interval(self) -> tuple[float, float]:
        return wilson(self.successes, len(self.episodes))

    @property
    def mean_seconds(self) -> float:
        return fmean(episode.seconds for episode in self._counted)

    @property
    def mean_force_n(self) -> float:
        return fmean(episode.force_n for episode in self._counted)

    @property
    def _counted(self) -> list[Episode]:
        """Means are of the successes, if there are any."""
        return [episode for episode in self.episodes if episode.success] or self.episodes

    @property
    def env_ticks(self) -> int:
        return round(sum(each.seconds for each in self.episodes) * self.setup.hand.control_hz)

    @property
    def failures(self) -> list[Failure]:
        """The commonest first."""
        groups = defaultdict(list)
        for episode in self.episodes:
            if not episode.success:
                groups[episode.cause].append(episode)
        return sorted(map(Failure._make, groups.items()), key=lambda group: -len(group.episodes))

    def headline(self) -> str:
        low, high = self.interval
        return (
            f"{self.successes:,} of {len(self.episodes):,} succeeded: {_percent(self.rate)} "
            f"(95 % interval {_percent(low)} to {_percent(high)})"
        )

    def replay(self, episode: Episode) -> str:
        """The command that runs this episode again, alone; or the call, if no command can."""
        setup, index = self.setup, episode.seed - self.episodes[0].seed
        keywords = {"seed": episode.seed, **setup.given}
        if setup.engine.backend != "mujoco":
            keywords |= {"backend": setup.engine.backend, "device": setup.engine.device}
        if self.signal_after is not None:
            keywords["signal_after"] = self.signal_after
        if episode.seconds + 1 / setup.hand.control_hz >= self.most_seconds:
            keywords["most_seconds"] = self.most_seconds
        settings = {
            name: value[index].item() if isinstance(value, Tensor) else value
            for name, value in self.overrides.items()
        }
        return spelt_out(setup.task, keywords, settings)

    def summary(self) -> dict[str, Any]:
        return {
            "episodes": len(self.episodes),
            "successes": self.successes,
            "failures": {cause: len(episodes) for cause, episodes in self.failures},
            "mean_seconds": self.mean_seconds,
            "env_ticks": self.env_ticks,
            "wall_seconds": self.wall_seconds,
            "interval": self.interval,
            "replays": {cause: self.replay(episodes[0]) for cause, episodes in self.failures},
            "verified": self.verified,
            "backend": self.setup.engine.backend,
        }


def wilson(successes: int, episodes: int) -> tuple[float, float]:
    """Where the true rate lies, with 95 % confidence. SciPy's takes a second to import."""
    z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    centre, total = successes + z**2 / 2, episodes + z**2
    spread = z * math.sqrt(successes * (episodes - successes) / episodes + z**2 / 4)
    return max(0.0, (centre - spread) / total), min(1.0, (centre + spread) / total)


def _percent(share: float) -> str:
    """Only all is 100 %."""
    return f"{100 * (share if share > 1 - 1e-12 else min(share, 0.999)):.1f} %"
