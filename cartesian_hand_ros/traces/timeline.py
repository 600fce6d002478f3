"""What the joints of one hand did, in bounded memory however long it ran."""

from dataclasses import dataclass

import numpy as np

from ..hand import HandState
from ..results import Progress

MOST_SAMPLES = 4096  # twice the pixels across a plot
GOAL, POSITION, EFFORT = range(3)


@dataclass(slots=True)
class Sample:
    """A stretch of time, with its extremes so that no spike is lost. Those are [3, J]."""

    seconds: float
    action: str
    row: str
    low: np.ndarray
    high: np.ndarray
    retried: bool = False

    def absorb(self, later: "Sample") -> "Sample":
        self.low, self.high = np.minimum(self.low, later.low), np.maximum(self.high, later.high)
        self.retried |= later.retried
        return self


class Timeline:
    """A sample for each tick until it is full. From then on, each covers twice as many."""

    def __init__(self) -> None:
        self.samples: list[Sample] = []
        self._ticks, self._ticks_per_sample = 0, 1

    def add(self, seconds: float, state: HandState, progress: Progress) -> None:
        parts = state.orders.goal_mm, state.reading.position_mm, state.orders.effort_limit
        values = np.array([part[0].tolist() for part in parts], np.float32)
        row = progress.row.partition(": ")[0]  # without the phase of a stroke
        sample = Sample(seconds, progress.action, row, values, values)
        if self._ticks % self._ticks_per_sample:
            self.samples[-1].absorb(sample)
        else:
            if len(self.samples) == MOST_SAMPLES:
                self.samples = list(map(Sample.absorb, self.samples[::2], self.samples[1::2]))
                self._ticks_per_sample *= 2
            self.samples.append(sample)
        self._ticks += 1

    def mark_retry(self) -> None:
        if self.samples:
            self.samples[-1].retried = True
