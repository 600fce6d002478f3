"""Takes the page's orders between control ticks, and tells it what the hand reports."""

import math
from collections.abc import Callable
from functools import partial
from itertools import count
from multiprocessing.connection import Connection
from pathlib import Path
from time import monotonic

from ..config import N_DOF
from ..errors import HandError
from ..flow.plan import Plan, Rig, plan
from ..flow.run import Run
from ..flow.station import CancelledError
from ..motions import as_policy
from ..results import Progress, RunResult, TaskEvent
from ..world import Thing
from .link import Link
from .messages import Activity, JogTo, Order, Pace, Reset, Seen, Setup, Sight, Start, Torque
from .policies import Jog, plan_for, up_to_row

PAGE_SILENT_S = 2.0
MOST_RETRIES_SHOWN = 5


class Desk:
    """It has no thread of its own, and does a fraction of a millisecond's work in a tick."""

    def __init__(
        self, link: Link, page: Connection, watch: bool, ended: Callable[[], bool]
    ) -> None:
        self.link, self.page = link, page
        self.on_first_look: Callable[[], None] | None = None
        self.page_gone = False
        self._watch, self._ended = watch, ended
        self._numbers = count()
        self._next: Callable[[], None] | None = None
        self._activity: Activity | None = None
        self._run: Run | None = None
        self._jog: Jog | None = None
        self._commanding = False  # a run of ours, other than a jog, is under way
        self._ending = ""  # why the run or jog under way is to end
        self._refusal = ""
        self._looked_at = 0.0
        self._speed = 1
        self._rig_shown: Rig | None = None

    def serve(self) -> None:
        while not (self.page_gone or self._ended()):
            self.link.idle()
            self._take_orders()
            if self._next and self.link.present:
                work, self._next, self._ending = self._next, None, ""
                try:
                    work()
                except HandError as error:
                    self.refuse(str(error))

    def start(self, order: Start) -> None:
        self._queue(partial(self._perform, Path(order.task).stem, order, self._for_task(order)))

    def start_policy(self, policy: object) -> None:
        """`policy` is anything that a task's `build` may return."""

        def planned(rig: Rig) -> Plan:
            if not rig.state.reading.zeroed:
                raise HandError("the hand has no trusted zero; run the task zero first")
            return plan_for(as_policy(policy, rig.hand), "policy", rig)

        self._queue(partial(self._perform, "policy", None, partial(self._execute, planned, "")))

    def refuse(self, why: str) -> None:
        self._refusal = why

    def note(self, news: TaskEvent | Progress) -> None:
        """Of any run on this hand, whoever started it."""
        activity = self._activity
        if isinstance(news, Progress):
            activity = self._activity = activity or Activity(next(self._numbers), news.action)
            activity.progress = news
        elif news.kind == "flow_started" and not self._commanding:
            self._activity = Activity(next(self._numbers), news.flow)
        elif activity and news.kind == "retry":
            attempt = f" {news.retry.attempt} of {news.retry.max_retries}" if news.retry else ""
            activity.retries.append(f"Retry{attempt} after {news.action}: {news.reason}")
            del activity.retries[:-MOST_RETRIES_SHOWN]
        elif activity and news.kind in ("flow_failed", "flow_succeeded") and not self._commanding:
            activity.result = activity.result or RunResult(not news.reason, False, "", news.reason)

    def _take_orders(self) -> None:
        for news in self.link.news():
            if isinstance(news, str):
                self.refuse(news)
            else:
                self.note(news)
        try:
            while not self.page_gone and self.page.poll():
                try:
                    self._obey(self.page.recv())
                except HandError as error:
                    self.refuse(str(error))
        except (EOFError, ConnectionError):
            self.page_gone = True

    def _attend(self) -> None:
        self._take_orders()
        if self.page_gone or self._ended():
            raise CancelledError("the studio shut down")
        if self._jog and monotonic() - self._looked_at > PAGE_SILENT_S:
            raise CancelledError("the page fell silent")
        if self._ending:
            raise CancelledError(self._ending)

    def _obey(self, order: Order) -> None:
        match order:
            case "look":
                self._looked_at = monotonic()
                self.page.send(self._sight())
                if announce := self.on_first_look:
                    self.on_first_look = None
                    announce()
            case "stop":
                self._end("stopped")
                self.link.stop()
            case "end jog":
                if self._jog:
                    self._end("the page closed")
            case _ if self._watch:
                raise HandError("this studio only watches")
            case "resume":
                self.link.resume()
            case "signal":
                self.link.signal()
            case Torque(on):
                if not on:
                    self._end("the torque was switched off")
                self.link.set_torque(on)
            case Pace(speed):
                self._speed = speed
                self.link.speed = 1 if self._jog else speed
            case Reset(scene):
                self._end("the scene was reset")
                self._next = partial(self.link.reset, scene)
            case JogTo():
                self._aim(order)
            case Start():
                self.start(order)

    def _end(self, why: str) -> None:
        """Whatever moves the hand, or is about to."""
        self._ending, self._next, self._jog = why, None, None

    def _queue(self, work: Callable[[], None]) -> None:
        if self._commanding and self._activity:
            raise HandError(f"the hand is busy with {self._activity.name}")
        self._end("a task took over")
        self._next = work

    def _aim(self, target: JogTo) -> None:
        if not (rig := self.link.present) or not all(map(math.isfinite, target)):
            return
        if not self._jog:
            self._queue(self._perform_jog)
            self._jog = Jog(rig.hand.effort_floor(), rig.hand.control_hz)
        self._jog.aim(target._replace(goal_mm=rig.hand.clamped_mm(target.dof, target.goal_mm)))

    def _perform_jog(self) -> None:
        jog = self._jog
        assert jog
        self.link.speed = 1  # a person steers it, in real time
        try:
            self.link.execute(lambda rig: Run(plan_for(jog, "jog", rig)), "", self._attend)
        except CancelledError:
            pass
        finally:
            self._jog = None if self._jog is jog else self._jog

    def _for_task(self, order: Start) -> Callable[[], RunResult]:
        def planned(rig: Rig) -> Plan:
            with order.job() as job:
                whole = plan(job, rig)
            return whole if order.until_row is None else up_to_row(whole, order.until_row)

        if self.link.send and order.goes_by_name():
            return partial(self.link.send, order.task, order.overrides, order.scene, self._attend)
        return partial(self._execute, planned, order.scene)

    def _execute(self, planned: Callable[[Rig], Plan], scene: str) -> RunResult:
        def prepare(rig: Rig) -> Run:
            self._run = Run(planned(rig), self.note)
            return self._run

        return self.link.execute(prepare, scene, self._attend)

    def _perform(self, name: str, start: Start | None, run: Callable[[], RunResult]) -> None:
        activity = self._activity = Activity(next(self._numbers), name, start)
        self._commanding, self.link.speed = True, self._speed
        try:
            activity.result = run()
        except HandError as error:
            activity.result = RunResult(False, False, "", str(error))
        finally:
            self._commanding = False
        if self._run and not activity.result.success:
            activity.progress = activity.progress or self._run.progress()
        activity.measured, self._run = activity.result.measured, None

    def _sight(self) -> Sight | None:
        if not (rig := self.link.present):
            return None
        if self._run and self._activity and (progress := self._run.progress()).row:
            self._activity.progress, self._activity.measured = progress, self._run.measured()
        setup = None
        if rig is not self._rig_shown:
            setup = Setup(rig.backend, rig.hand, rig.scene.model_dump_json() if rig.scene else "")
        state, stopped, torque_on, busy = self.link.status()
        world = self.link.world()
        refusal, self._refusal, self._rig_shown = self._refusal, "", rig
        return Sight(
            position_mm=state.reading.position_mm[0].tolist(),
            goal_mm=state.orders.goal_mm[0].tolist(),
            effort=state.orders.effort_limit[0].tolist(),
            degrees=self.link.degrees() or [None] * N_DOF,
            zeroed=state.reading.zeroed,
            fault=state.reading.faults.get(0, ""),
            stopped=stopped,
            torque_on=torque_on,
            busy=busy or self._commanding,
            jogging=self._jog is not None,
            things={name: _seen(thing) for name, thing in world.things.items()} if world else {},
            ee=world.ee[0].tolist() if world and world.ee is not None else None,
            activity=self._activity,
            setup=setup,
            refusal=refusal,
        )


def _seen(thing: Thing) -> Seen:
    pose = None if thing.pose is None else thing.pose[0].tolist()
    return Seen(pose, {name: float(joint.now) for name, joint in thing.joints.items()})
