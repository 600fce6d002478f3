"""A scene's goals are by occasion: a task's name and any settings, as in `screwdriver cw=false`."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, Self

import torch
from pydantic import AfterValidator

from ..errors import HandError, UnknownNameError
from ..goals import Goal, Verdict
from ..world import Span, WorldState

VALUE = r"(?i:true|false)|-?(0|[1-9][0-9]{0,9})(\.[0-9]+)?"


def _well_formed(key: str) -> str:
    if not re.fullmatch(rf"[^ =]+( \w+=({VALUE}))*", key):
        raise ValueError("expected a task's name, and then any settings, as in 'task cw=false'")
    return key


Occasion = Annotated[str, AfterValidator(_well_formed)]


def task_of(occasion: str) -> str:
    return occasion.partition(" ")[0]


def settings_of(occasion: str) -> dict[str, float]:
    pairs = (pair.split("=") for pair in occasion.split(" ")[1:])
    return {field: json.loads(value.lower()) for field, value in pairs}


def choose_goals(
    goals: Mapping[str, list[Goal]], task: str, settings: Mapping[str, Any]
) -> list[Goal] | None:
    """Where the settings are [N] tensors, each env is judged by the entry that it has alone."""
    own = [key for key in goals if task_of(key) == task]
    left, chosen = torch.tensor(True), {}
    for key in sorted(own, key=lambda key: -len(settings_of(key))):
        envs = left
        for field, value in settings_of(key).items():
            if field not in settings:
                raise UnknownNameError(f"field in the scene's goals for {task},", field, settings)
            envs = envs & (torch.as_tensor(settings[field]).cpu() == value)
        if envs.any():
            chosen[key], left = envs, left & ~envs
    if not chosen:
        return None
    # An env that nothing is asked of would pass for verified among the others.
    asking = [key for key in chosen if goals[key]]
    if left.any() or 0 < len(asking) < len(chosen):
        raise HandError(
            f"the scene's goals for {' and '.join(asking or chosen)} fit only some envs; "
            f"give {task} goals for the others, or run those in a batch of their own"
        )
    return [
        goal if envs.all() else _InSomeEnvs(name=goal.name, goal=goal, envs=envs.tolist())
        for key, envs in chosen.items()
        for goal in goals[key]
    ]


class _InSomeEnvs(Goal):
    """Asks nothing of the other envs."""

    goal: Goal
    envs: list[bool]

    def check(self, world: WorldState) -> Verdict:
        verdict = self.goal.check(world)
        return replace(
            verdict,
            satisfied=verdict.satisfied | ~verdict.satisfied.new_tensor(self.envs),
            message=lambda env: verdict.message(env) if self.envs[env] else "not asked of this env",
        )

    def over(self, span: Span) -> Self:
        return self.model_copy(update={"goal": self.goal.over(span)})
