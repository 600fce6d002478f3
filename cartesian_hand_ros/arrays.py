"""Logic that runs every tick is written once, in the operations that numpy and torch share.

On a CPU it runs on numpy, over the tensors' own memory: at small N a call is all overhead, and
numpy's is less than half of torch's. On any other device it runs on torch.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

Array = Any


class Arrays(NamedTuple):
    xp: Any
    from_tensor: Callable[[Tensor], Array]
    to_tensor: Callable[[Array], Tensor]
    # These two let logic skip work. On a GPU, looking would cost more than the work.
    known_equal: Callable[[Array, Array], bool]
    may_have: Callable[[Array], bool]


TORCH = Arrays(
    torch, lambda tensor: tensor, lambda array: array, lambda _, __: False, lambda _: True
)
NUMPY = Arrays(
    np,
    lambda tensor: tensor.numpy(force=tensor.requires_grad),
    torch.from_numpy,
    lambda a, b: a.tobytes() == b.tobytes(),
    lambda flags: bool(np.count_nonzero(flags)),
)
BY_DEVICE = {"cpu": NUMPY}


def making_tensors_like(tensor: Tensor) -> AbstractContextManager[Any]:
    """In this block, a task that names no device for its tensors also works on a GPU."""
    return nullcontext() if tensor.is_cpu else tensor.device


def arrays_on(device: torch.device) -> Arrays:
    return BY_DEVICE.get(device.type, TORCH)
