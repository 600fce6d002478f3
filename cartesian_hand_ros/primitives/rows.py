"""The rows of a task. Lengths are millimetres, and efforts go from 0 to 1."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import torch

from ..config import JOINTS, N_DOF
from ..errors import TaskError
from .assembly import ONE, ZERO, Assembly, Event, Group, Instruction, Joint, Writes, joints
from .values import Register, Term, Value
from .watch import DERIVED


@dataclass(frozen=True, kw_only=True)
class Row:
    """`label` names the row in feedback and in reasons, and `hint` says what its failure means."""

    label: str = ""
    hint: str = ""

    def write(self, assembly: Assembly) -> None:
        raise TaskError("a bare Row does nothing; use Move, Probe, Hold, Twist or Loop")


def write_rows(rows: Iterable[Row], assembly: Assembly) -> None:
    for row in rows:
        with assembly.row(type(row).__name__, getattr(row, "label", ""), getattr(row, "hint", "")):
            if not isinstance(row, Row):
                raise TaskError("expected a Move, Probe, Hold, Twist or Loop")
            row.write(assembly)


@dataclass(frozen=True, kw_only=True)
class Driving(Row):
    """What the rows that drive joints have in common.

    `effort` is used as given, unless the row is `loaded`, which keeps it at travel effort or above.
    `creep` picks the task's approach speed, and `seconds` replaces the derived deadline.
    """

    effort: Value | None = None
    creep: bool = False
    loaded: bool = False
    seconds: Value | None = None
    speed_scale: Value = 1.0

    def _effort(self, assembly: Assembly, dof: int, usual: Term) -> Term:
        if self.effort is not None:
            usual = assembly.effort("effort", self.effort)
        return assembly.at_least(usual, assembly.travel_effort[dof]) if self.loaded else usual

    def _speed(self, assembly: Assembly) -> Term:
        speed = assembly.creep_speed if self.creep else assembly.top_speed
        scale = assembly.positive("speed_scale", self.speed_scale)
        top = assembly.hand.top_speed_mm_s
        return assembly.terms.derive(lambda a, b: (a * b).clamp(0.01, top), speed, scale)

    def _deadline(self, assembly: Assembly, usual: float = DERIVED) -> Term:
        if self.seconds is None:
            return Term(None, usual)
        return assembly.within("seconds", self.seconds, 0, math.inf)

    def _orders(self, assembly: Assembly, goals: Mapping[int, Term], *, approach: bool) -> Writes:
        efforts = assembly.approach_effort if approach else assembly.travel_effort
        speed = self._speed(assembly)
        writes: Writes = {}
        for dof, goal in goals.items():
            writes |= assembly.order(dof, goal, speed, self._effort(assembly, dof, efforts[dof]))
        return writes


@dataclass(frozen=True, kw_only=True)
class Move(Driving):
    """Drive joints to a goal. A stall fails the row, unless `accept_stall` or `loaded`."""

    goal: Mapping[Any, Value]
    tolerance_mm: Value = 1.0
    accept_stall: Value = False
    measure: Mapping[str, Joint] | None = None

    def write(self, assembly: Assembly) -> None:
        if not isinstance(self.goal, Mapping):
            raise TaskError(f"goal must map joints to millimetres, got {self.goal!r}")
        goals: dict[int, Term] = {}
        for group, value in self.goal.items():
            for dof in joints(group):
                if dof in goals:
                    raise TaskError(f"goal names {JOINTS[dof]} twice")
                goals[dof] = assembly.value("goal", value)
        tolerance = assembly.positive("tolerance_mm", self.tolerance_mm)
        may_stall = ONE if self.loaded else assembly.value("accept_stall", self.accept_stall)
        stalls_fail = may_stall.source is None and not may_stall.offset
        for dof, goal in goals.items() if stalls_fail else ():
            travel = assembly.hand.per_joint("travel_mm")[dof]
            for mm in goal.extremes():
                if abs(mm - travel / 2) > travel / 2 + max(tolerance.extremes(), default=math.inf):
                    raise TaskError(f"{JOINTS[dof]} travels from 0 to {travel:g} mm, not to {mm:g}")
        assembly.emit(
            Instruction(
                on_entry=self._orders(assembly, goals, approach=self.loaded),
                watched=tuple(goals),
                accept=(Event.ARRIVED,) if stalls_fail else (Event.ARRIVED, Event.BLOCKED),
                reject=(Event.STALLED, Event.LATE),
                may_block=may_stall,
                tolerance_mm=tolerance,
                seconds=self._deadline(assembly),
                on_exit=assembly.measure(self.measure),
            )
        )


@dataclass(frozen=True, kw_only=True)
class Probe(Driving):
    """Drive joints towards `goal` until all touch something, then squeeze with `grip`."""

    group: Group = ()
    goal: Value = 0.0
    measure: Mapping[str, Joint] | None = None
    grip: Value | None = None

    def write(self, assembly: Assembly) -> None:
        goal = assembly.value("goal", self.goal)
        # The end of a rail would otherwise pass for contact.
        goals = {dof: on_rail(assembly, dof, goal) for dof in joints(self.group)}
        if not goals:
            raise TaskError("group names no joint to probe with")
        grip = None if self.grip is None else assembly.effort("grip", self.grip)
        orders = self._orders(assembly, goals, approach=True)
        probe = touch(assembly, orders, tuple(goals), grip, self._deadline(assembly))
        probe.on_exit |= assembly.measure(self.measure)


def on_rail(assembly: Assembly, dof: int, goal: Term) -> Term:
    travel = assembly.hand.per_joint("travel_mm")[dof]
    return assembly.terms.derive(lambda mm: torch.clamp(mm, 0, travel), goal)


def touch(
    assembly: Assembly, orders: Writes, dofs: tuple[int, ...], grip: Term | None, seconds: Term
) -> Instruction:
    """Close until contact; to arrive is to have touched nothing."""
    too_weak = (Event.STALLED,) if Event.BLOCKED in assembly.touches else ()
    return assembly.emit(
        Instruction(
            on_entry=orders,
            on_exit={Register("effort", dof): grip for dof in dofs if grip is not None},
            watched=dofs,
            accept=assembly.touches,
            reject=(Event.ARRIVED, *too_weak, Event.LATE),
            seconds=seconds,
        )
    )


@dataclass(frozen=True, kw_only=True)
class Hold(Driving):
    """Change the group's standing orders, and keep all orders for `seconds`. It cannot fail.

    An `interruptible` hold also ends on the outside signal.
    """

    group: Group = ()
    goal: Value = 0.0
    interruptible: bool = False

    def write(self, assembly: Assembly) -> None:
        goals = dict.fromkeys(joints(self.group), assembly.value("goal", self.goal))
        if not goals and (self.effort is not None or self.goal is not Hold.goal):
            raise TaskError("group names no joint to take this goal or effort")
        assembly.emit(
            Instruction(
                on_entry=self._orders(assembly, goals, approach=self.loaded),
                watched=tuple(range(N_DOF)),
                accept=(Event.LATE, Event.ANY_SIGNALLED) if self.interruptible else (Event.LATE,),
                seconds=assembly.at_least(self._deadline(assembly, 0.0), ZERO),
            )
        )


@dataclass(frozen=True, kw_only=True)
class Loop(Row):
    """Run `rows` at least once, and `count` times: a value read on entry, or `math.inf`."""

    count: Value
    rows: Iterable[Row]

    def write(self, assembly: Assembly) -> None:
        with assembly.repeat(assembly.value("count", self.count)):
            write_rows(self.rows, assembly)
