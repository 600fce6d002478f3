"""What one `Sequence.step` costs."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any
from unittest.mock import patch

import torch
from torch.utils._python_dispatch import TorchDispatchMode

from cartesian_hand_ros import tasks
from cartesian_hand_ros.arrays import BY_DEVICE
from cartesian_hand_ros.config import SIM_HAND, Z
from cartesian_hand_ros.policy import Observation
from cartesian_hand_ros.primitives import Move, Sequence
from cartesian_hand_ros.primitives.values import Measurements

from . import Figure, at_most, best, noted

HOST_READS = ("_local_scalar_dense", "nonzero", "equal", "is_nonzero")


def operations(call: Callable[[], object]) -> Counter[str]:
    """Every tensor operation that reaches torch's dispatcher, views included."""
    counts: Counter[str] = Counter()

    class Counting(TorchDispatchMode):
        def __torch_dispatch__(
            self, operation: Any, _: Any, args: Any = (), kwargs: Any = None
        ) -> Any:
            counts[operation.overloadpacket.__name__] += 1
            return operation(*args, **kwargs or {})

    with Counting():
        call()
    return counts


def stepper(policy: Sequence, start: torch.Tensor) -> Callable[[], object]:
    seen = Observation(start, start * 0, start < 0, start[:, 0].long())
    state = policy.initial_state(seen)
    return lambda: policy.step(seen, state)


def rows(count: int, start: torch.Tensor) -> Callable[[], object]:
    moves = [Move(goal={Z: 50 * index / count}) for index in range(count)]
    settings = {"travel_torque": 50, "approach_torque": 150, "approach_speed": 800}
    return stepper(Sequence(moves, hand=SIM_HAND, start_mm=start, **settings), start)


def measure() -> Iterator[Figure]:
    start = torch.full((1, 7), 20.0)
    with patch.dict(BY_DEVICE, clear=True):  # count what a GPU would run
        cap = tasks.make("cap", SIM_HAND, start)
    whole = operations(stepper(cap, start))
    m = Measurements(dict.fromkeys(cap.measures, start[:, 0]))
    own = operations(lambda: [formula(m) for formula in cap.table.formulas]).total()
    yield at_most("Sequence.step on cap: tensor operations of the engine", whole.total() - own, 150)
    yield noted("Sequence.step on cap: tensor operations of the task's functions", own)
    yield at_most("Sequence.step on cap: host reads", sum(whole[name] for name in HOST_READS), 0)
    with torch.inference_mode():
        for n_envs, rounds in ((1, 1500), (4096, 45)):
            batch = start.repeat(n_envs, 1)
            few, many = best(rows(16, batch), rows(200, batch), rounds=rounds)
            yield at_most(f"Sequence.step, {n_envs} env: 200 rows / 16 rows", many / few, 1.3)
