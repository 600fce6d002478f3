"""What a flow's goals say about the object to pick, and about where it goes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from torch import Tensor

from ..goals import Goal
from ..goals.pose import EndEffector, PoseGoal, Spawnable
from ..world import WorldState


@dataclass(frozen=True)
class Aim:
    """Where to set something down: `onto` an object, at an [N, 7] `pose`, or both.

    The pose is the wrist's if `of_wrist`, else the object's, and its rotation counts only if it
    `turns`. With a `subject`, the aim is for that object alone.
    """

    onto: str | None = None
    pose: Callable[[WorldState], Tensor] | None = None
    of_wrist: bool = False
    turns: bool = False
    subject: str | None = None

    def suits(self, name: str) -> bool:
        return self.subject in (None, name) and self.onto != name


def subject_of(goal: Goal | None) -> str | None:
    """The object that a goal wants held or moved."""
    if isinstance(goal, PoseGoal):
        sources = (goal.pose_A_params, goal.pose_B_params)
        return next((each.spawnable_name for each in sources if isinstance(each, Spawnable)), None)
    return getattr(goal, "object_A_name", None) or getattr(goal, "object_name", None)


def aims_of(goals: Iterable[Goal | None], robot: str) -> list[Aim]:
    aims = []
    for goal in goals:
        if isinstance(goal, PoseGoal):
            a, b = goal.pose_A_params, goal.pose_B_params
            subject = a.spawnable_name if isinstance(a, Spawnable) else None
            onto = b.spawnable_name if isinstance(b, Spawnable) else None
            of_wrist = isinstance(a, EndEffector)
            locates = goal.position_tolerance is not None and not isinstance(b, EndEffector)
            if locates and (of_wrist or subject not in (None, robot)):
                turns = goal.rotation_tolerance is not None
                aims.append(
                    Aim(None if onto == robot else onto, goal.target, of_wrist, turns, subject)
                )
        elif onto := getattr(goal, "object_B_name", None):
            aims.append(Aim(onto, subject=subject_of(goal)))
    return aims
