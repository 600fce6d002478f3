"""The way to a hand: the contract, and its implementation for a hand in this process."""

from collections.abc import Callable, Mapping
from typing import Any, Protocol

from ..backends import open_station
from ..flow.plan import Rig
from ..flow.run import Run
from ..flow.station import Station
from ..hand import HandState
from ..results import Progress, RunResult, TaskEvent
from ..world import WorldState

Attend = Callable[[], None]  # called at least once a tick; it ends a run by raising a HandError
Send = Callable[[str, Mapping[str, Any], str, Attend], RunResult]


class Link(Protocol):
    """`send` hands a task's name, overrides and scene to an executor, where there is one."""

    speed: int

    @property
    def send(self) -> Send | None: ...
    @property
    def present(self) -> Rig | None:
        """None until the hand is found. It is replaced when the scene is."""

    def status(self) -> tuple[HandState, bool, bool, bool]:
        """The state, and whether the hand is stopped, has torque, and has a commander."""

    def news(self) -> list[TaskEvent | Progress | str]:
        """Since the last call: of an executor's runs, and why any request was refused."""

    def degrees(self) -> list[float | None]: ...
    def world(self) -> WorldState | None: ...
    def idle(self) -> None:
        """Let about a tick pass."""

    def execute(self, prepare: Callable[[Rig], Run], scene: str, attend: Attend) -> RunResult:
        """A refusal raises a HandError, and leaves the scene as it was."""

    def stop(self) -> None: ...
    def resume(self) -> None: ...
    def signal(self) -> None: ...
    def set_torque(self, on: bool) -> None: ...
    def reset(self, scene: str) -> None: ...
    def close(self) -> None: ...


class LocalLink:
    send = None

    def __init__(self, station: Station) -> None:
        self.speed = 1
        self.present = station.rig()
        self._station, self._guard = station, station.guard
        self.stop, self.resume = station.guard.stop, station.guard.resume
        self.signal, self.set_torque = station.guard.signal, station.guard.set_torque

    def status(self) -> tuple[HandState, bool, bool, bool]:
        guard = self._guard
        return guard.state, guard.stopped, guard.torque_on, guard.lease is not None

    def news(self) -> list[TaskEvent | Progress | str]:
        return []

    def degrees(self) -> list[float | None]:
        servos = getattr(self._station.hand, "servos", ())
        return [None if servo.lost else servo.degrees for servo in servos]

    def world(self) -> WorldState | None:
        return self._station.observe() if self._station.simulated else None

    def idle(self) -> None:
        self._station.await_tick()
        self._guard.tick()

    def execute(self, prepare: Callable[[Rig], Run], scene: str, attend: Attend) -> RunResult:
        def on_tick(_: Run) -> None:
            if self._station.simulated and self._guard.state.tick % self.speed == 0:
                self._station.await_tick()
            attend()

        self._guard.check_free()
        fresh = self._afresh(scene) if scene else self._station
        run = prepare(fresh.rig())
        attend()
        self._restart_as(fresh)
        return self._station.execute(run, on_tick)[0]

    def reset(self, scene: str) -> None:
        self._restart_as(self._afresh(scene))

    def close(self) -> None:
        self._guard.release()
        self._guard.tick()
        self._station.hand.close()

    def _afresh(self, scene: str) -> Station:
        """The present scene may have come from a file, which its name would not find."""
        hand, present = self._station.hand, self._station.scene
        same = present and present.name == scene
        return open_station(hand.backend, scene=present if same else scene, hand=hand.config)

    def _restart_as(self, fresh: Station) -> None:
        if fresh is not self._station:
            fresh.hand.set_torque(self._guard.torque_on)
            self._station.restart_as(fresh)
            self.present = self._station.rig()
