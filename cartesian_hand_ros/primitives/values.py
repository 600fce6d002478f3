"""A row's values: numbers, [N] tensors, or functions of earlier measurements."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from typing import Any, NamedTuple, NoReturn

import torch
from torch import Tensor

from ..errors import TaskError

Formula = Callable[[Any], Any]
Value = float | Tensor | Formula

CARRIED: ContextVar[Mapping[str, Tensor] | None] = ContextVar("carried", default=None)


@contextmanager
def carrying(measured: Mapping[str, Tensor]) -> Iterator[None]:
    """Sequences built in this block start with these [N] measurements already taken."""
    token = CARRIED.set(measured)
    try:
        yield
    finally:
        CARRIED.reset(token)


class Measurements:
    """The `m` that a task's functions are given."""

    def __init__(self, values: Mapping[str, Tensor]) -> None:
        vars(self).update(values)

    def __getattr__(self, name: str) -> Tensor:
        taken = ", ".join(name for name in vars(self) if name.isidentifier()) or "none"
        raise UntakenError(
            f"m.{name} is read before any row measures it (measured so far: {taken})"
        )


class UntakenError(TaskError, AttributeError):
    """A measurement that no earlier row takes."""


class Register(NamedTuple):
    """A number that each env keeps: a joint's order, a measurement or a loop's counter."""

    kind: str
    key: int | str


class Term(NamedTuple):
    """`source + offset`, the form in which a table holds any value."""

    source: Register | Tensor | Formula | None
    offset: float = 0.0

    def extremes(self) -> list[float]:
        """Its least and greatest over the envs, if it is known before the task runs."""
        if isinstance(self.source, Tensor):
            return [float(end) + self.offset for end in self.source.aminmax()]
        return [self.offset] if self.source is None else []


class _ManyEnvs(Tensor):
    """A measurement that will not turn into one Python number, even where N is 1."""

    def _refuse(self, *_: object) -> NoReturn:
        raise TaskError(
            "it turns a measurement into one Python number, which works for one env only; use "
            "torch.where, torch.clamp or torch.ceil in place of if, max, float or math"
        )

    __bool__ = __float__ = __int__ = __index__ = item = tolist = _refuse


class Terms:
    """Checks a task's values, and turns them into terms."""

    def __init__(self, n_envs: int, device: torch.device) -> None:
        self._n_envs = n_envs
        self._device = device
        self._formulas: dict[Formula, Formula] = {}

    def of(self, value: Value, taken: Collection[str] = ()) -> Term:
        """`taken` are the measurements that a function may read."""
        if not callable(value):
            return self._constant(value)
        result = self._try(value, dict.fromkeys(taken, self._sample(self._n_envs)))
        if not isinstance(result, _ManyEnvs):
            return self._constant(result)
        self._check_envs_are_apart(value, taken)
        # Several instructions may use one function, which then runs once a tick.
        return Term(self._formulas.setdefault(value, lru_cache(maxsize=1)(value)))

    def derive(self, function: Callable[..., Tensor], *terms: Term) -> Term:
        readers = [self._reader(term) for term in terms]
        if any(callable(term.source) for term in terms):
            return Term(lambda m: function(*[read(m) for read in readers]))
        return self._constant(function(*[read(None) for read in readers]))

    def add(self, a: Term, b: Term) -> Term:
        if b.source is None and a.offset == 0:
            return Term(a.source, b.offset)
        return self.derive(torch.add, a, b)

    def choose(self, flag: Term, if_true: Term, if_false: Term) -> Term:
        if flag.source is None:
            return if_true if flag.offset else if_false
        return self.derive(lambda on, a, b: torch.where(on != 0, a, b), flag, if_true, if_false)

    def _reader(self, term: Term) -> Formula:
        source, offset = term
        if callable(source):
            return (lambda m: source(m) + offset) if offset else source
        number = torch.tensor(offset, device=self._device)
        known = number + source if isinstance(source, Tensor) else number
        return lambda _: known

    def _constant(self, value: Any) -> Term:
        try:
            values = torch.as_tensor(value, dtype=torch.float32, device=self._device)
        except (TypeError, ValueError, RuntimeError):
            raise TaskError(f"expected a number, a tensor or a function, got {value!r}") from None
        if values.shape not in ((), (1,), (self._n_envs,)):
            raise TaskError(f"expected shape [{self._n_envs}], got {list(values.shape)}")
        if values.ndim and (values != values[0]).any():
            term = Term(values)
        else:
            term = Term(None, float(values.reshape(-1)[0]))
        if any(map(math.isnan, term.extremes())):
            raise TaskError("expected a number, got NaN")
        return term

    def _sample(self, n_envs: int) -> Tensor:
        return torch.linspace(10, 20, n_envs, device=self._device).as_subclass(_ManyEnvs)

    def _try(self, formula: Formula, measured: Mapping[str, Tensor]) -> Any:
        try:
            return formula(Measurements(measured))
        except TaskError:
            raise
        except Exception as error:
            raise TaskError(f"its function raised {type(error).__name__}: {error}") from error

    def _check_envs_are_apart(self, formula: Formula, taken: Collection[str]) -> None:
        """Refuse a function such as `m.r[0]` or `m.r.mean()`, which mixes envs silently."""

        def outcome(sample: Tensor) -> Tensor:
            result = self._try(formula, dict.fromkeys(taken, sample)).as_subclass(Tensor)
            if result.shape != sample.shape:
                raise TaskError(
                    f"its function must give one value for each env, but for {len(sample)} it "
                    f"gave shape {list(result.shape)}"
                )
            return result.nan_to_num()

        outcome(self._sample(self._n_envs))
        sample = self._sample(max(2, self._n_envs))
        try:
            before = outcome(sample)
        except TaskError as error:
            if isinstance(error.__cause__, RuntimeError) and "size" in str(error):
                return  # it stacks measurements with the task's own [1] tensors
            raise
        first = torch.arange(len(sample), device=self._device) == 0
        for changed in (first, ~first):
            if not outcome(sample + 7 * changed)[~changed].equal(before[~changed]):
                raise TaskError("its function lets one env's measurement change another's value")
