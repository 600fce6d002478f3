"""Instructions as arrays, so that a tick costs the same however many rows a task has."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import torch
from torch import Tensor

from ..arrays import Array, Arrays
from ..config import N_DOF
from .assembly import ZERO, Event, Instruction
from .values import Measurements, Register, Term

ORDERS = [Register(kind, dof) for kind in ("goal", "speed", "effort") for dof in range(N_DOF)]
POSITIONS = [Register("position", dof) for dof in range(N_DOF)]


class Fetched(NamedTuple):
    """Each env's present instruction, with its values worked out. R counts the registers."""

    on_entry: Array  # [N, R]
    on_exit: Array  # [N, R]
    tolerance_mm: Array  # [N, 1], as are the next four
    seconds: Array
    from_rest: Array
    jump_if: Array
    may_block: Array
    written_on_entry: Array  # [N, R] flags, as are the next two
    written_on_exit: Array
    zeroed_if_short: Array
    unwatched: Array  # [N, J] flags
    accept: Array  # [N, 1] with a bit for each event, as is the next
    reject: Array
    following: Array  # [N, 1] instruction indices, as is the next
    jump: Array


class Table:
    """Each value is an offset plus one column of a pool that is laid out afresh every tick.

    The pool holds a zero, the task's [N] tensors, the positions, the registers, and the results
    of the task's functions.
    """

    def __init__(
        self,
        instructions: Sequence[Instruction],
        measured: Sequence[str],
        start_mm: Tensor,
        arrays: Arrays,
    ) -> None:
        self._arrays = arrays
        written = [key for step in instructions for key in (*step.on_entry, *step.on_exit)]
        named = [Register("measured", name) for name in measured]
        self.registers = list(dict.fromkeys([*ORDERS, *named, *written]))
        self.measured = {name: len(ORDERS) + index for index, name in enumerate(measured)}
        self._measured_columns = slice(len(ORDERS), len(ORDERS) + len(measured))
        self._last: tuple[Array, Array] | None = None

        terms = [self._terms(step) for step in instructions]
        sources = list(dict.fromkeys(term.source for row in terms for term in row))
        tensors = [source for source in sources if isinstance(source, Tensor)]
        self.formulas = [source for source in sources if callable(source)]
        self._known = arrays.from_tensor(
            torch.stack([torch.zeros_like(start_mm[:, 0]), *tensors], 1)
        )
        pool = [None, *tensors, *POSITIONS, *self.registers, *self.formulas]
        column = {source: index for index, source in enumerate(pool)}

        def table(rows: Sequence[Sequence[float]], dtype: torch.dtype) -> Array:
            return arrays.from_tensor(torch.tensor(rows, dtype=dtype, device=start_mm.device))

        self._offsets = table([[term.offset for term in row] for row in terms], torch.float32)
        self._columns = table([[column[term.source] for term in row] for row in terms], torch.long)
        self._flags = table([self._flags_of(step) for step in instructions], torch.bool)
        integers = [
            [sum(set(step.accept)), sum({*step.reject, Event.NOT_A_NUMBER}), index + 1, step.jump]
            for index, step in enumerate(instructions)
        ]
        self._integers = table(integers, torch.long)
        self._env_starts = table([[env * len(pool)] for env in range(len(start_mm))], torch.long)
        width = len(self.registers)
        layouts = [width, width, 1, 1, 1, 1, 1], [width, width, width, N_DOF], [1, 1, 1, 1]
        self._parts = list(map(_columns_of, layouts))

    def fetch(self, counter: Array, position_mm: Array, registers: Array) -> Fetched:
        """Look up the instruction that each env's [N] program `counter` points at."""
        pool = [self._known, position_mm, registers]
        if self.formulas:
            pool.append(self._results(registers[:, self._measured_columns]))
        sources = self._arrays.xp.concatenate(pool, 1).take(
            self._columns[counter] + self._env_starts
        )
        rows = sources + self._offsets[counter], self._flags[counter], self._integers[counter]
        return Fetched(
            *[row[part] for row, parts in zip(rows, self._parts, strict=True) for part in parts]
        )

    def _results(self, measured: Array) -> Array:
        """[N, functions] values of the task's functions."""
        arrays = self._arrays
        if self._last is None or not arrays.known_equal(measured, self._last[0]):
            columns = arrays.to_tensor(measured).clone().unbind(1)
            m = Measurements(dict(zip(self.measured, columns, strict=True)))
            results = torch.stack([formula(m) for formula in self.formulas], 1).float()
            self._last = measured, arrays.from_tensor(results)
        return self._last[1]

    def _terms(self, step: Instruction) -> list[Term]:
        return [
            *(step.on_entry.get(register, ZERO) for register in self.registers),
            *(step.on_exit.get(register, ZERO) for register in self.registers),
            step.tolerance_mm,
            step.seconds,
            Term(None, step.from_rest),
            step.jump_if,
            step.may_block,
        ]

    def _flags_of(self, step: Instruction) -> list[bool]:
        return [
            *(register in step.on_entry for register in self.registers),
            *(register in step.on_exit for register in self.registers),
            *(register == step.zeroed_if_short for register in self.registers),
            *(dof not in step.watched for dof in range(N_DOF)),
        ]


def _columns_of(widths: Sequence[int]) -> list[tuple[slice, slice]]:
    return [(slice(None), slice(*ends)) for ends in pairwise(accumulate(widths, initial=0))]
