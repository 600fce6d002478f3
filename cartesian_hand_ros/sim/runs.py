"""A task, a flow or a policy, run to its end in N simulations."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from ..actions import Performer, Stage
from ..actions.wait import Wait
from ..arrays import making_tensors_like
from ..config import SIM_HAND, HandConfig, get_hand
from ..errors import HandError
from ..flow.job import Job, open_job
from ..flow.plan import Plan, Rig, Step, plan
from ..flow.run import Run
from ..flow.schema import ActionConfig, TaskConfig
from ..flow.station import Simulated, Station
from ..flow.task_action import DEFAULT_SCENE, TaskAction
from ..goals import Goal
from ..motions import as_policy
from ..policy import Policy
from ..results import RunResult
from ..scene import Scene, load_scene
from ..scene.loading import find_scene
from .engines import Engine
from .simulation import Simulation

MOST_SECONDS = 600.0  # of task time, so that a task that never ends cannot hold up a batch
SIGNAL_AFTER_S = 1.0


class Results(list[RunResult]):
    """Each env's result, with their flags and task times also as [N] tensors."""

    @property
    def success(self) -> Tensor:
        return torch.tensor([result.success for result in self])

    @property
    def failed(self) -> Tensor:
        return ~self.success

    @property
    def done(self) -> Tensor:
        return torch.ones_like(self.success)

    @property
    def seconds(self) -> Tensor:
        return torch.tensor([result.seconds for result in self])


def simulated_hand(hand: HandConfig | str | None, control_hz: float | None) -> HandConfig:
    config = hand if isinstance(hand, HandConfig) else get_hand(hand or SIM_HAND.name)
    return config if control_hz is None else config.variant(control_hz=control_hz)


def open_simulation(
    engine: Engine,
    scene: Scene | Path | str | None = None,
    hand: HandConfig | str | None = None,
    seed: int | Sequence[int] | None = None,
    n_envs: int = 1,
    control_hz: float | None = None,
) -> Station:
    chosen = find_scene(scene or DEFAULT_SCENE)
    simulation = Simulation(simulated_hand(hand, control_hz), chosen, n_envs, seed, engine=engine)
    return Station(simulation, Simulated(simulation, chosen, simulation.seed))


def run(
    task: Path | str | Any,
    hand: HandConfig | str | None = None,
    *,
    n_envs: int = 1,
    scene: Scene | Path | str | None = None,
    seed: int | Sequence[int] | None = None,
    overrides: Mapping[str, Any] | None = None,
    goals: Sequence[Goal] = (),
    most_seconds: float = MOST_SECONDS,
    signal_after: float = SIGNAL_AFTER_S,
    engine: Engine | None = None,
    on_tick: Callable[[Run, Station], None] | None = None,
) -> Results:
    """Bad input raises a HandError first; an env that fails is one of the results.

    `task` is a task or a flow, by name or file; or a policy for `n_envs`; or a function like a
    task's `build`. An override may be an [N] tensor. `goals` are judged at the end, as are a
    flow's benchmark goals. A flow that waits for the signal gets it after `signal_after` seconds.
    No snapshots or measurements are saved to files.
    """
    engine, goals = engine or Engine(), checked_goals(goals)

    def execute(station: Station, make_plan: Callable[[Rig], Plan]) -> Results:
        with making_tensors_like(station.guard.state.contact):
            planned = signalled_after(make_plan(station.rig()), signal_after)
            for goal in goals:
                goal.check(planned.rig.outline)
            planned = replace(planned, benchmark=(*planned.benchmark, *goals))
            running = Run(planned, most_seconds=most_seconds)
            return Results(station.execute(running, on_tick and (lambda it: on_tick(it, station))))

    if not isinstance(task, Path | str):
        if overrides:
            raise HandError("a policy has no fields to set; give its Config to the task's build")
        station = open_simulation(engine, scene, hand, seed, n_envs)
        return execute(station, partial(_plan_for_policy, task))
    with open_job(task, per_env(overrides or {}, n_envs, engine.torch_device())) as asked:
        job = asked.from_scratch()
        station = open_simulation(engine, scene or load_scene(job.scene), hand, seed, n_envs)
        return execute(station, partial(plan_for_batch, job))


def run_warp(
    task: Path | str | Any,
    hand: HandConfig | str | None = None,
    *,
    device: str | None = None,
    **options: Any,
) -> Results:
    """`run`, on MuJoCo Warp. The `device` is by default a GPU, if there is one."""
    return run(task, hand, engine=Engine("warp", device), **options)


def checked_goals(goals: Sequence[Goal]) -> list[Goal]:
    if others := [type(goal).__name__ for goal in goals if not isinstance(goal, Goal)]:
        raise HandError(f"goals must be Goal objects, as in a scene's goals, not {others[0]}")
    return list(goals)


def per_env(overrides: Mapping[str, Any], n_envs: int, device: torch.device) -> dict[str, Any]:
    """Refuses a tensor of the wrong shape, and puts the others where the task will run."""
    tensors = {name: value for name, value in overrides.items() if isinstance(value, Tensor)}
    for name, value in tensors.items():
        if value.shape not in ((), (n_envs,)):
            raise HandError(f"{name} must have shape [{n_envs}], got {list(value.shape)}")
    placed = {name: value.detach().to(device).expand(n_envs) for name, value in tensors.items()}
    return {**overrides, **placed}


def plan_for_batch(job: Job, rig: Rig) -> Plan:
    planned = plan(job, rig, benchmark=True)
    for step in planned.steps:
        if isinstance(step.performer, TaskAction):
            step.performer.result_path = None
    return replace(planned, steps=[replace(step, snapshot_folder=None) for step in planned.steps])


def waits_for_signal(step: Step) -> bool:
    return isinstance(step.performer, Wait) and step.performer.signal


def signalled_after(planned: Plan, seconds: float) -> Plan:
    """Stands in for an operator, who ends each wait for the signal after so many seconds."""
    if not planned.rig.simulated:
        raise HandError("only a simulation can do without the signal")
    if not 0 <= seconds < math.inf:
        raise HandError(f"the signal must come after 0 s or more, got {seconds}")

    def answered(step: Step) -> Step:
        wait: Any = step.performer
        in_time = waits_for_signal(step) and seconds <= (wait.timeout or math.inf)
        return replace(step, performer=Wait(seconds=seconds)) if in_time else step

    return replace(planned, steps=list(map(answered, planned.steps)))


@dataclass
class _Given(Performer):
    policy: Policy

    def phases(self, stage: Stage) -> Iterator[Policy]:
        yield self.policy


def _plan_for_policy(given: Any, rig: Rig) -> Plan:
    start_mm = rig.state.reading.position_mm
    is_build = callable(given) and not hasattr(given, "step")
    policy = as_policy(given(rig.hand, start_mm.clone()) if is_build else given, rig.hand)
    made_for = getattr(policy, "start_mm", start_mm)
    if (len(made_for), made_for.device) != (len(start_mm), start_mm.device):
        raise HandError(
            f"the policy was built for {len(made_for)} envs on the {made_for.device}, "
            f"but this is {len(start_mm)} on the {start_mm.device}"
        )
    action = ActionConfig(stereotype="policy", name="policy")
    steps = [Step(action, _Given(policy), [], None)]
    return Plan(TaskConfig(name="policy", actions=[action]), steps, rig, frozenset())
