"""Goals: a world state in, a verdict out. Each file, here or the user's, is one stereotype."""

from ._goal import Goal, GoalOverTime, UnobservableError, Verdict
from ._registry import AnyGoal, goal_class, parse_goal, stereotypes

__all__ = [
    "AnyGoal",
    "Goal",
    "GoalOverTime",
    "UnobservableError",
    "Verdict",
    "goal_class",
    "parse_goal",
    "stereotypes",
]
