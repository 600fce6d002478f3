"""A guarded hand and its world, which answer a run's requests in this process."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

import torch

from ..errors import HandError
from ..goals import Goal, Verdict
from ..guard import Guard, Lease, packed
from ..hand import Hand
from ..plugins import explain
from ..results import RunResult
from ..scene import Scene
from ..world import World, WorldState, hand_alone, without_doubtful_joints
from .plan import Rig
from .requests import (
    Check,
    Command,
    KeepDatum,
    Observe,
    Request,
    Restore,
    SetDatum,
    Store,
    TakeSnapshot,
)
from .run import Run
from .snapshot import Snapshot


class Simulated(NamedTuple):
    world: World
    scene: Scene
    seed: int | None


class CancelledError(HandError):
    """Raise this from `on_tick` to end a run."""


class Station:
    def __init__(self, hand: Hand, simulated: Simulated | None = None) -> None:
        self.guard = Guard(hand)
        self.simulated = simulated
        self._next_tick_s = 0.0
        self._judged: WorldState | None = None  # goals that follow each other share one look

    @property
    def hand(self) -> Hand:
        return self.guard.hand

    @property
    def scene(self) -> Scene | None:
        return self.simulated.scene if self.simulated else None

    def rig(self) -> Rig:
        return Rig(self.hand.backend, self.hand.config, self.guard.state, self.scene)

    def restart_as(self, other: "Station") -> None:
        """Take over another simulation. The guard stays, so that ticks go on counting."""
        if other is not self:
            self.simulated = other.simulated
            self.guard.swap(other.hand)

    def claim(self, commander: str) -> Lease:
        lease = self.guard.claim(commander)
        if self.simulated:
            self.simulated.world.begin("flow")
        return lease

    def begin_action(self, envs: torch.Tensor | None = None) -> None:
        if self.simulated:
            self.simulated.world.begin("action", envs)

    def observe(self) -> WorldState:
        if self.simulated:
            return self.simulated.world.observe(self.guard.state)
        return without_doubtful_joints(hand_alone(self.guard.state))

    def snapshot(self) -> Snapshot:
        world, scene, seed = self._simulation()
        return Snapshot(scene, seed, world.snapshot(), self.guard.state.orders)

    def restore(self, snapshot: Snapshot, envs: torch.Tensor | None = None) -> None:
        world, scene, seed = self._simulation()
        if (snapshot.scene.model_dump_json(), snapshot.seed) != (scene.model_dump_json(), seed):
            raise HandError(
                f"the snapshot is of the scene {snapshot.scene.name} with seed {snapshot.seed}, "
                f"and differs from this one, {scene.name} with seed {seed}"
            )
        layouts = [
            {name: (tensor.shape, tensor.dtype) for name, tensor in state.items()}
            for state in (snapshot.world, world.snapshot())
        ]
        orders = packed(snapshot.orders, self.guard.state.reading)
        if layouts[0] != layouts[1] or not orders.isfinite().all():
            raise HandError("the snapshot does not fit this simulation")
        world.restore(snapshot.world, envs)
        self.guard.rewind(snapshot.orders, envs)

    def execute(self, run: Run, on_tick: Callable[[Run], None] | None = None) -> list[RunResult]:
        """Answer the run's requests. However it ends, the hand is halted and keeps its grips."""
        lease = self.claim("a run in this process")
        requests, answer = run.requests(self.guard.state), None
        try:
            with torch.inference_mode():
                while True:
                    if on_tick:  # first, so that a run that is already cancelled commands nothing
                        on_tick(run)
                    answer = self._answer(lease, requests.send(answer))
        except StopIteration:
            pass
        except (HandError, OSError) as error:
            run.abort(str(error))
        finally:
            self._judged = None
            self.guard.release()
            self.guard.tick()
        return run.results()

    def _answer(self, lease: Lease, request: Request) -> Any:
        if not isinstance(request, Check):
            self._judged = None
        match request:
            case Command(action, envs, begins_action):
                if action or self.guard.lease is not lease:
                    self.guard.command(lease, action or self.guard.state.orders, envs)
                if begins_action:
                    self.begin_action(envs)
                if self.hand.real_time:
                    self.await_tick()
                self.guard.tick(envs)
            case Check(goal):
                return self._check(goal)
            case Observe():
                return self.observe()
            case TakeSnapshot():
                return self.snapshot()
            case Restore(snapshot, envs):
                self.restore(snapshot, envs)
            case SetDatum(stops_mm):
                self.guard.set_datum(lease, stops_mm)
            case KeepDatum():
                self.guard.keep_datum(lease)
            case Store(write):
                return write()
        return self.guard.state

    def _check(self, goal: Goal) -> Verdict:
        try:
            self._judged = self._judged or self.observe()
            return goal.check(self._judged)
        except Exception as error:  # a user's own stereotype may raise anything
            why = explain(error)
            return Verdict(torch.zeros_like(self.guard.state.contact[:, 0]), lambda _: why)

    def await_tick(self) -> None:
        """A late tick is not made up for, since a burst of reads would look like a stall."""
        time.sleep(max(0.0, self._next_tick_s - time.monotonic()))
        period_s = 1 / self.hand.config.control_hz
        self._next_tick_s = max(self._next_tick_s, time.monotonic() - period_s / 2) + period_s

    def _simulation(self) -> Simulated:
        if not self.simulated:
            raise HandError("a real hand has no snapshots")
        return self.simulated
