"""N simulations to train a policy in, with `reset` and `step`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from ..config import HandConfig
from ..errors import HandError, UnknownNameError
from ..flow.drive import observation_of
from ..flow.task_action import TaskAction
from ..goals import Goal
from ..policy import Action, Observation
from ..scene import Scene
from ..scene.loading import find_scene
from ..world import WorldState
from .engines import Engine
from .runs import checked_goals, open_simulation


class Transition(NamedTuple):
    """A real hand gives the `observation` alone, so that is all that a policy should see."""

    observation: Observation
    world: WorldState
    satisfied: Tensor  # [N, goals]
    diverged: Tensor  # [N] such an env stands still until it is reset


class Environment:
    """Env i is the draw `seed + i`. Commands pass through the guard, as on a real hand.

    `goals` is a list of them, or the name of the task whose goals the scene has.
    """

    def __init__(
        self,
        scene: Scene | Path | str,
        n_envs: int,
        *,
        seed: int | None = 0,
        goals: Sequence[Goal] | str = (),
        hand: HandConfig | str | None = None,
        backend: str = "mujoco",
        device: str | None = None,
    ) -> None:
        scene = find_scene(scene)
        self.goals = _goals_of(goals, scene) if isinstance(goals, str) else checked_goals(goals)
        self._station = open_simulation(Engine(backend, device), scene, hand, seed, n_envs)
        self._guard, self._lease = self._station.guard, self._station.claim("training")
        self.hand, self.n_envs = self._station.hand.config, n_envs
        assert self._station.simulated
        self._world = self._station.simulated.world
        self._start = self._world.snapshot(), self._guard.state.orders
        self._elapsed = observation_of(self._guard.state, 0).elapsed_ticks
        self._transition()  # refuses a goal that does not fit the scene

    def reset(self, mask: Tensor | None = None) -> Transition:
        """Put the envs that are true in the [N] `mask`, by default all, back at their start."""
        mask = None if mask is None else torch.as_tensor(mask, device=self._elapsed.device)
        if mask is not None and mask.dtype != torch.bool:
            raise HandError(f"a mask of envs is of dtype torch.bool, not {mask.dtype}")
        snapshot, orders = self._start
        self._world.restore(snapshot, mask)
        self._guard.rewind(orders, mask)
        self._elapsed = self._elapsed * (0 if mask is None else ~mask)
        return self._transition()

    @torch.no_grad()
    def step(self, action: Action, ticks: int = 1) -> Transition:
        """Let `ticks` control ticks pass under these orders."""
        if ticks < 1:
            raise HandError(f"ticks must be 1 or more, got {ticks}")
        self._guard.command(self._lease, action)
        for _ in range(ticks):
            self._guard.tick()
        self._elapsed = self._elapsed + ticks
        return self._transition()

    def _transition(self) -> Transition:
        state, world = self._guard.state, self._station.observe()
        diverged = torch.zeros_like(state.contact[:, 0])
        diverged[list(state.reading.faults)] = True
        verdicts = [goal.check(world).satisfied[:, None] for goal in self.goals]
        satisfied = torch.cat([state.contact[:, :0], *verdicts], 1)
        observation = replace(observation_of(state, 0), elapsed_ticks=self._elapsed)
        return Transition(observation, world, satisfied, diverged)


def _goals_of(task: str, scene: Scene) -> list[Goal]:
    if not (goals := TaskAction(task, {}).goals_in(scene)):
        raise UnknownNameError(f"task with goals in the scene {scene.name},", task, scene.goals)
    return goals
