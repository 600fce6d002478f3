"""Rows become flat instructions, each of which sets registers and then waits for an event."""

import operator
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import IntEnum

import torch
from torch import Tensor

from ..config import FULL_TORQUE, JOINTS, N_DOF, HandConfig
from ..errors import TaskError, UnknownNameError
from .values import CARRIED, Register, Term, Terms, Value
from .watch import DERIVED

Joint = int | str
Group = Joint | Iterable[Joint]
Writes = dict[Register, Term]

ZERO, ONE = Term(None, 0.0), Term(None, 1.0)


class Event(IntEnum):
    """One bit each."""

    ARRIVED = 1
    STALLED = 2
    BLOCKED = 4  # stalled at an effort that moves a free joint, so something is in the way
    LATE = 8
    SIGNALLED = 16
    ANY_SIGNALLED = 32
    NOT_A_NUMBER = 64  # its goal or deadline is none, which fails any instruction


@dataclass
class Instruction:
    """Ends when each watched joint has met an `accept` event; a `reject` event fails it first.

    It then goes to the next instruction, or to `jump` where `jump_if` is above zero. With no
    arguments it takes one tick.
    """

    phase: str = ""
    on_entry: Writes = field(default_factory=dict)
    on_exit: Writes = field(default_factory=dict)
    watched: tuple[int, ...] = ()
    accept: tuple[Event, ...] = ()
    reject: tuple[Event, ...] = ()
    may_block: Term = ONE  # zero in the envs where no stall counts as BLOCKED
    tolerance_mm: Term = ONE
    seconds: Term = Term(None, DERIVED)  # noqa: RUF009
    from_rest: bool = True
    jump: int = 0
    jump_if: Term = ZERO
    zeroed_if_short: Register | None = None
    row: str = ""
    title: str = ""


def joints(group: Group) -> tuple[int, ...]:
    """The DOF numbers of one joint or of several, each given by number or by name."""
    if isinstance(group, str):
        if group not in JOINTS:
            raise TaskError(str(UnknownNameError("joint", group, JOINTS)))
        return (JOINTS.index(group),)
    if isinstance(group, Iterable):
        return tuple(dof for member in group for dof in joints(member))
    if not hasattr(group, "__index__") or not 0 <= group < N_DOF:
        raise TaskError(f"unknown joint {group!r}; joints are numbered 0 to {N_DOF - 1}")
    return (operator.index(group),)


def joint(name: Joint) -> int:
    if len(found := joints(name)) != 1:
        raise TaskError(f"expected one joint, got {name!r}")
    return found[0]


class Assembly:
    """What rows write themselves into, with the task's settings that they draw on."""

    def __init__(
        self,
        hand: HandConfig,
        start_mm: Tensor,
        travel_torque: float | Tensor,
        approach_torque: float | Tensor,
        approach_speed: float | Tensor,
        stall_fallback: bool,
    ) -> None:
        self.hand = hand
        self.terms = Terms(len(start_mm), start_mm.device)
        self.instructions: list[Instruction] = []
        self.carried = dict(CARRIED.get() or {})
        self.taken = list(self.carried)
        self.touches = (Event.BLOCKED, Event.SIGNALLED) if stall_fallback else (Event.SIGNALLED,)
        self.floors = [self.terms.of(floor) for floor in hand.effort_floor().tolist()]
        self.travel_effort = self._floored("travel_torque", travel_torque)
        self.approach_effort = self._floored("approach_torque", approach_torque)
        self.top_speed = self.terms.of(hand.top_speed_mm_s)
        counts_s = self.positive("approach_speed", approach_speed)
        creep = self.terms.derive(torch.mul, counts_s, self.terms.of(hand.mm_per_count))
        self.creep_speed = self.terms.derive(torch.minimum, creep, self.top_speed)
        self._rows = 0
        self._depth = 0
        self._row = ("", "")

    def value(self, name: str, value: Value) -> Term:
        try:
            return self.terms.of(value, self.taken)
        except TaskError as error:
            raise type(error)(f"{name}: {error}") from error.__cause__

    def within(self, name: str, value: Value, low: float, high: float) -> Term:
        term = self.value(name, value)
        for number in term.extremes():
            if not low <= number <= high:
                raise TaskError(f"{name} must be from {low:g} to {high:g}, got {number:g}")
        return term

    def positive(self, name: str, value: Value) -> Term:
        term = self.value(name, value)
        for number in term.extremes():
            if number <= 0:
                raise TaskError(f"{name} must be above 0, got {number:g}")
        return term

    def effort(self, name: str, value: Value) -> Term:
        return self.within(name, value, 0, 1)

    def at_least(self, a: Term, b: Term) -> Term:
        return self.terms.derive(torch.maximum, a, b)

    def order(self, dof: int, goal: Term, speed: Term, effort: Term) -> Writes:
        parts = {"goal": goal, "speed": speed, "effort": effort}
        return {Register(kind, dof): term for kind, term in parts.items()}

    def measure(self, measure: Mapping[str, Joint] | None) -> Writes:
        """Store where joints are. Values checked from here on may read them."""
        writes: Writes = {}
        for name, dof in (measure or {}).items():
            if not (isinstance(name, str) and name.isidentifier()):
                raise TaskError(f"a measurement's name must be an identifier, got {name!r}")
            writes[Register("measured", name)] = Term(Register("position", joint(dof)))
            if name not in self.taken:
                self.taken.append(name)
        return writes

    def emit(self, instruction: Instruction) -> Instruction:
        if Event.BLOCKED in instruction.accept:
            for dof in instruction.watched:
                self._check_can_move(dof, instruction.on_entry[Register("effort", dof)])
        instruction.row, instruction.title = self._row
        self.instructions.append(instruction)
        return instruction

    @contextmanager
    def row(self, kind: str, label: str, hint: str = "") -> Iterator[None]:
        """Name the instructions emitted, and the errors raised, in this block."""
        self._rows += 1
        title = f"row {self._rows} '{label}'" if label else f"row {self._rows} ({kind})"
        in_reasons = f"{title} ({hint})" if hint else title
        outer, self._row = self._row, (label or kind.lower(), in_reasons)
        try:
            yield
        except TaskError as error:
            if str(error).startswith("row "):
                raise
            raise type(error)(f"{title}: {error}") from error.__cause__
        self._row = outer

    @contextmanager
    def repeat(self, count: Term) -> Iterator[Register]:
        """Run the block's instructions `count` times, and at least once. Yields the counter."""
        counter = Register("counter", self._depth)
        self.emit(Instruction(on_exit={counter: count}))
        body = len(self.instructions)
        self._depth += 1
        yield counter
        self._depth -= 1
        remaining = Term(counter, -1.0)
        self.emit(Instruction(on_exit={counter: remaining}, jump=body, jump_if=remaining))

    def _floored(self, name: str, torque: float | Tensor) -> list[Term]:
        checked = self.within(name, torque, 0, FULL_TORQUE)
        effort = self.terms.derive(lambda torque: torque / FULL_TORQUE, checked)
        return [self.at_least(effort, floor) for floor in self.floors]

    def _check_can_move(self, dof: int, effort: Term) -> None:
        if effort.source is None and effort.offset < (floor := self.floors[dof].offset):
            raise TaskError(
                f"effort {effort.offset:.3g} is under the {floor:.3g} that moves {JOINTS[dof]} on "
                f"{self.hand.name}, so a joint that never moved would pass for one that stalled"
            )
