"""What an evaluation found."""

import re
from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

from scipy.stats import binomtest

from ..results import RunResult

CONFIDENCE = 0.95
NUMBER = re.compile(r"(?<![\w'\"\[.])-?\d+(\.\d+)?(e[-+]?\d+)?(?![\w'\"\]])")


class Episode(NamedTuple):
    """`cause` is the reason in a form that like failures share. `seconds` is task time."""

    seed: int
    success: bool
    reason: str
    cause: str
    seconds: float

    @classmethod
    def of(cls, seed: int, result: RunResult) -> "Episode":
        unmet = [goal.name for goal in result.goals if not goal.satisfied]
        cause = f"unmet: {', '.join(unmet)}" if unmet else NUMBER.sub("#", result.reason)
        return cls(seed, result.success, result.reason, cause, result.seconds)


class Failure(NamedTuple):
    """The episodes that failed for one cause."""

    cause: str
    episodes: list[Episode]


@dataclass(frozen=True)
class Evaluation:
    episodes: list[Episode]
    env_ticks: int
    wall_seconds: float

    @property
    def successes(self) -> int:
        return sum(episode.success for episode in self.episodes)

    @property
    def rate(self) -> float:
        return self.successes / len(self.episodes)

    @property
    def interval(self) -> tuple[float, float]:
        """Where the true rate lies, with 95 % confidence (Wilson)."""
        test = binomtest(self.successes, len(self.episodes))
        low, high = test.proportion_ci(CONFIDENCE, method="wilson")
        return float(low), float(high)

    @property
    def mean_seconds(self) -> float:
        """Of the successes; of all the episodes where there was none."""
        counted = [episode for episode in self.episodes if episode.success] or self.episodes
        return fmean(episode.seconds for episode in counted)

    @property
    def failures(self) -> list[Failure]:
        """The commonest first."""
        groups = defaultdict(list)
        for episode in self.episodes:
            if not episode.success:
                groups[episode.cause].append(episode)
        return sorted(map(Failure._make, groups.items()), key=lambda group: -len(group.episodes))

    def summary(self) -> dict[str, Any]:
        return {
            "episodes": len(self.episodes),
            "successes": self.successes,
            "failures": {cause: len(episodes) for cause, episodes in self.failures},
            "mean_seconds": self.mean_seconds,
            "env_ticks": self.env_ticks,
            "wall_seconds": self.wall_seconds,
        }
