"""What carries the hand in a real cell. It stands between a run and the hand's node."""

import math
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace

import numpy as np
from torch import Tensor

from ..errors import HandError
from ..hand import HandState
from ..policy import Action
from .arm import ArmStream
from .frames import chained, inverted
from .nav2 import Nav2
from .perception import Perceiver
from .state_messages import numbers, si_tensor
from .waiting import UnansweredError, Waiter


class Carrier:
    """Takes the wrist's and the base's targets out of commands, and puts their poses in states.

    Whatever goes wrong with either stops both, and is a fault in each state until the run ends.
    """

    def __init__(self, waiter: Waiter, perceiver: Perceiver) -> None:
        self._waiter, self._cell, self._frames = waiter, perceiver.cell, perceiver.frames
        cell = self._cell
        self._arm = cell.arm and ArmStream(
            waiter.node, self._frames, cell.arm, str(cell.end_effector_frame)
        )
        self._nav2 = cell.navigation and Nav2(
            waiter, cell.navigation.action, cell.world_frame, cell.timeout
        )
        self._needs: Collection[str] = ()
        self._poses: dict[str, Tensor | None] = {}
        self._fault = ""

    async def find(self, needs: Collection[str], interrupt: Callable[[], None]) -> None:
        """Wait for all that a run with these `Plan.needs` uses. With none, the arm may be off."""

        def absence() -> str:
            try:
                for need, link in (("wrist", self._arm), ("base", self._nav2)):
                    if link and need in needs:
                        link.check_present()
                if needs:
                    self._look()
            except HandError as error:
                return str(error)
            return ""

        self.begin(needs)
        try:
            await self._waiter.until(lambda: not absence(), self._cell.timeout, "", interrupt)
        except UnansweredError:
            if why := absence():
                raise HandError(f"{why} (waited {self._cell.timeout:g} s)") from None

    def begin(self, needs: Collection[str]) -> None:
        # The poses that `find` saw get a run to its first tick, where a fault is reported.
        self._needs, self._poses, self._fault = needs, self._poses if needs else {}, ""

    async def catch_up(self, nanoseconds: int) -> None:
        """A simulation that stands in for the cell has started afresh: wait for its new poses."""
        cell, tree = self._cell, self._frames.tree
        frame = str(cell.end_effector_frame if "wrist" in self._needs else cell.base_frame)
        with suppress(HandError):  # the first tick reports what is missing
            await self._waiter.until(
                lambda: tree.look_up(cell.world_frame, frame).stamp >= nanoseconds, cell.max_age
            )

    def read(self, state: HandState) -> HandState:
        """Called once a tick, which also paces the arm's stream."""
        trip, reading = None, state.reading
        try:
            if reading.faults:
                self.halt()
            if self._needs:
                self._look()
            if self._arm:
                self._arm.step()
            trip = self._nav2.trip() if self._nav2 else None
        except HandError as error:
            self._fail(str(error))
        faults = reading.faults or ({0: self._fault} if self._fault else {})
        poses = dict.fromkeys(("wrist", "base", "mount")) | self._poses
        reading = replace(reading, faults=faults, trip=trip, **poses)  # type: ignore[arg-type]
        return replace(state, reading=reading, orders=replace(state.orders, wrist=None, base=None))

    def command(self, action: Action | None, begins_action: bool, lease: int) -> Action | None:
        """Gives what is left for the hand. To aim at the very pose last read is to halt."""
        if begins_action:
            self.rest()
        if action is None:
            return None
        try:
            if not self._fault:
                self._aim(action.wrist, action.base, lease)
        except HandError as error:
            self._fail(str(error))
        return replace(action, wrist=None, base=None)

    def rest(self) -> None:
        """Stop streaming, and leave the arm's last target in force."""
        if self._arm:
            self._arm.rest()

    def halt(self) -> None:
        if self._nav2:
            self._nav2.halt()
        if self._arm:
            with suppress(HandError):
                self._arm.halt()

    async def stopped(self) -> str:
        """After a halt. Names what may still be moving."""
        return await self._nav2.stopped() if self._nav2 else ""

    def _aim(self, wrist: Tensor | None, base: Tensor | None, lease: int) -> None:
        targets = {"wrist": wrist, "base": base}
        if not (given := {name: aim for name, aim in targets.items() if aim is not None}):
            return
        if all(aim is self._poses.get(name) for name, aim in given.items()):
            self.halt()
        elif base is not None:
            if not self._nav2 or wrist is not None:
                raise HandError("a real base moves only by Nav2, and with no target for the wrist")
            self.rest()
            self._nav2.go(lease, *numbers(base))
        elif self._arm:
            mount = np.array(numbers(self._poses["mount"]))
            self._arm.aim(chained(inverted(mount), np.array(numbers(wrist))))

    def _look(self) -> None:
        cell, poses = self._cell, {}
        x, y, _, w, i, j, k = self._frames.fresh(cell.world_frame, str(cell.base_frame)).pose
        poses["base"] = [x, y, math.atan2(2 * (w * k + i * j), 1 - 2 * (j * j + k * k))]
        if cell.arm and self._arm and {"wrist", "watch"}.intersection(self._needs):
            # Looked up apart, the wrist's pose need not wait for slower localisation.
            mount = self._frames.fresh(cell.world_frame, cell.arm.base_frame).pose
            poses |= {"mount": mount.tolist(), "wrist": chained(mount, self._arm.pose()).tolist()}
        self._poses = {name: si_tensor(pose) for name, pose in poses.items()}

    def _fail(self, why: str) -> None:
        self._fault = self._fault or why
        self.halt()
