"""Many randomised episodes of a task or a flow. docs/batches.md describes them."""

from .episodes import evaluate
from .evaluation import Episode, Evaluation, Failure

__all__ = ["Episode", "Evaluation", "Failure", "evaluate"]
