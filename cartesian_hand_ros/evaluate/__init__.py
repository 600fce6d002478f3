"""Many randomised episodes of a task or a flow, and a tuner. docs/batches.md describes them."""

from .episodes import evaluate
from .evaluation import Episode, Evaluation, Failure
from .tuning import Tuning, tune

__all__ = ["Episode", "Evaluation", "Failure", "Tuning", "evaluate", "tune"]
