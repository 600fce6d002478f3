"""Stretches of rows that several tasks share.

A servo that stalls far from its goal draws its whole cap, and overheats or shuts itself off. So
a grip or a push ends by aiming close to where the joint stopped.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import torch
from torch import Tensor

from ..config import FULL_TORQUE, JOINTS, HandConfig, Z
from ..guard import GRIP_BITE_MM, SUSTAINABLE_EFFORT
from ..primitives import Hold, Move, Probe, Row, floored_effort
from ..primitives.sequence import SHORT_OF_GOAL_MM
from ..primitives.values import Value

SETTLE_S = 0.3
LOADED_FLOORS = 1.6  # the floor itself only moves a finger that carries nothing


def finger_effort(hand: HandConfig, fingers: Iterable[int], torque: float) -> Tensor:
    """One effort that moves all of these fingers under load."""
    floor = float(hand.effort_floor()[list(fingers)].max())
    least = max(floor, min(LOADED_FLOORS * floor, SUSTAINABLE_EFFORT))
    return (torch.as_tensor(torque) / FULL_TORQUE).clamp(min=least)


def _aim(label: str, dof: int, name: str, offset_mm: float, effort: float | Tensor) -> Hold:
    return Hold(label=label, group=dof, goal=lambda m: getattr(m, name) + offset_mm, effort=effort)


def take_hold(jaws: dict[str, int], torque: float, goal: Value = 0) -> list[Row]:
    """Close the jaws until they touch, measure each under its name, and squeeze as hard as told."""
    return [
        Probe(label="probe", group=tuple(jaws.values()), goal=goal, creep=True, measure=jaws),
        *(
            _aim(f"grip {JOINTS[jaw]}", jaw, name, -GRIP_BITE_MM, torque / FULL_TORQUE)
            for name, jaw in jaws.items()
        ),
    ]


def carry(label: str, goal: Mapping[Any, Value], effort: Value, **options: Any) -> list[Row]:
    """Move under load, which may leave a joint a little short, and let it finish."""
    return [
        Move(label=label, goal=goal, effort=effort, tolerance_mm=SHORT_OF_GOAL_MM, **options),
        Hold(label=label, seconds=SETTLE_S),
    ]


def let_go(hand: HandConfig, jaw: int, goal: Value, torque: float) -> Move:
    return Move(label="let go", goal={jaw: goal}, effort=floored_effort(hand, jaw, torque))


def push(hand: HandConfig, label: str, z: Value, torque: float, bite_mm: float = 0) -> list[Row]:
    """Lower the stage to `z` or until it is blocked, and stay `bite_mm` past there."""
    effort = floored_effort(hand, Z, torque)
    return [
        Move(label=label, goal={Z: z}, effort=effort, accept_stall=True, measure={"pushed_to": Z}),
        _aim(label, Z, "pushed_to", -bite_mm, effort),
    ]
