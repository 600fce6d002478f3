"""Instructions as tensors, so that a tick costs the same however many rows a task has."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from ..config import N_DOF
from .assembly import ZERO, Event, Instruction
from .values import Measurements, Register, Term

ORDERS = [Register(kind, dof) for kind in ("goal", "speed", "effort") for dof in range(N_DOF)]
POSITIONS = [Register("position", dof) for dof in range(N_DOF)]


class Fetched(NamedTuple):
    """Each env's present instruction, with its values worked out. R counts the registers."""

    on_entry: Tensor  # [N, R]
    on_exit: Tensor  # [N, R]
    tolerance_mm: Tensor  # [N, 1], as are the next three
    seconds: Tensor
    from_rest: Tensor
    jump_if: Tensor
    written_on_entry: Tensor  # [N, R] flags, as are the next two
    written_on_exit: Tensor
    zeroed_if_short: Tensor
    unwatched: Tensor  # [N, J] flags
    accept: Tensor  # [N, events] flags
    reject: Tensor
    following: Tensor  # [N, 1], as is the next
    jump: Tensor


class Table:
    """Each value is an offset plus one column of a pool that is laid out afresh every tick.

    The pool holds a zero, the task's [N] tensors, the positions, the registers, and the results
    of the task's functions.
    """

    def __init__(
        self, instructions: Sequence[Instruction], measured: Sequence[str], start_mm: Tensor
    ) -> None:
        self.measured = list(measured)
        written = [key for step in instructions for key in (*step.on_entry, *step.on_exit)]
        named = [Register("measured", name) for name in measured]
        self.registers = list(dict.fromkeys([*ORDERS, *named, *written]))
        self._measured_columns = slice(len(ORDERS), len(ORDERS) + len(named))

        terms = [self._terms(step) for step in instructions]
        sources = list(dict.fromkeys(term.source for row in terms for term in row))
        tensors = [source for source in sources if isinstance(source, Tensor)]
        self.formulas = [source for source in sources if callable(source)]
        self._known = torch.stack([torch.zeros_like(start_mm[:, 0]), *tensors], dim=1)
        pool = [None, *tensors, *POSITIONS, *self.registers, *self.formulas]
        column = {source: index for index, source in enumerate(pool)}

        def table(rows: Sequence[Sequence[float]], dtype: torch.dtype) -> Tensor:
            return torch.tensor(rows, dtype=dtype, device=start_mm.device)

        self._offsets = table([[term.offset for term in row] for row in terms], torch.float32)
        self._columns = table([[column[term.source] for term in row] for row in terms], torch.long)
        self._flags = table([self._flags_of(step) for step in instructions], torch.bool)
        self._targets = table(
            [[i + 1, step.jump] for i, step in enumerate(instructions)], torch.long
        )
        width = len(self.registers)
        self._value_widths = [width, width, 1, 1, 1, 1]
        self._flag_widths = [width, width, width, N_DOF, len(Event), len(Event)]

    def measurements(self, registers: Tensor) -> dict[str, Tensor]:
        columns = registers[:, self._measured_columns].unbind(1)
        return dict(zip(self.measured, columns, strict=True))

    def fetch(self, counter: Tensor, position_mm: Tensor, registers: Tensor) -> Fetched:
        """Look up the instruction that each env's [N] program `counter` points at."""
        pool = [self._known, position_mm, registers]
        if self.formulas:
            m = Measurements(self.measurements(registers))
            pool.append(torch.stack([formula(m) for formula in self.formulas], dim=1).float())
        sources = torch.cat(pool, dim=1).gather(1, self._columns.index_select(0, counter))
        values = sources + self._offsets.index_select(0, counter)
        return Fetched(
            *values.split_with_sizes(self._value_widths, 1),
            *self._flags.index_select(0, counter).split_with_sizes(self._flag_widths, 1),
            *self._targets.index_select(0, counter).split_with_sizes([1, 1], 1),
        )

    def _terms(self, step: Instruction) -> list[Term]:
        return [
            *(step.on_entry.get(register, ZERO) for register in self.registers),
            *(step.on_exit.get(register, ZERO) for register in self.registers),
            step.tolerance_mm,
            step.seconds,
            Term(None, step.from_rest),
            step.jump_if,
        ]

    def _flags_of(self, step: Instruction) -> list[bool]:
        return [
            *(register in step.on_entry for register in self.registers),
            *(register in step.on_exit for register in self.registers),
            *(register == step.zeroed_if_short for register in self.registers),
            *(dof not in step.watched for dof in range(N_DOF)),
            *(event in step.accept for event in Event),
            *(event in step.reject for event in Event),
        ]
