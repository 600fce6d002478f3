"""The hand's joints, and what differs from one hand to the next.

Importing this does not import torch, which the bench tools have no use for.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self, Union

from ..errors import HandError, UnknownNameError

if TYPE_CHECKING:
    import torch
    from torch import Tensor


class JointGroup(list[int]):
    """A list of joints that can also be a key of `Move(goal={...})`."""

    def __hash__(self) -> int:  # type: ignore[override]
        return hash(tuple(self))


JOINTS = (
    "base_jaw",
    "base_left_finger",
    "base_right_finger",
    "z_stage",
    "aux_jaw",
    "aux_left_finger",
    "aux_right_finger",
)
N_DOF = len(JOINTS)
BASE_JAW, BASE_LEFT, BASE_RIGHT, Z, AUX_JAW, AUX_LEFT, AUX_RIGHT = range(N_DOF)
BASE_FINGERS = JointGroup([BASE_LEFT, BASE_RIGHT])
AUX_FINGERS = JointGroup([AUX_LEFT, AUX_RIGHT])
JAWS = JointGroup([BASE_JAW, AUX_JAW])
SWAPPED = (BASE_JAW, BASE_RIGHT, BASE_LEFT, Z, AUX_JAW, AUX_RIGHT, AUX_LEFT)

LABELS = tuple(name.replace("_", " ") for name in JOINTS)
AXIS = ("y", "x", "x", "z", "y", "x", "x")
ORIENTATION = (-1,) * N_DOF  # encoder counts fall as millimetres rise
LAYOUT = tuple(zip(AXIS, ORIENTATION, LABELS, strict=True))

STANDARD_TRAVEL = (50.0, 55.0, 55.0, 50.0, 50.0, 55.0, 55.0)
# The published lengths of the rails disagree. Either is more than the standard travel.
MEASURED_RAIL_MM = (52.0, 65.0, 65.0, 52.0, 52.0, 65.0, 65.0)
LONGEST_RAIL_MM = (52.63, 65.0, 65.0, 60.0, 52.63, 65.0, 65.0)
READY_JAWS, READY_OTHERS = 0.85, 0.5  # the ready pose, as shares of travel
STANDARD_SPEED = (300, 300, 300, 500, 300, 300, 300)
STANDARD_ACC = 200
STANDARD_TORQUE_MIN_TO_MOVE = (250, 250, 250, 800, 250, 250, 250)

FULL_TORQUE = 1000
SERVO_NO_LOAD_RPM = 100
ACC_UNIT_COUNTS_S2 = 100
GAINS = ("torque_min_to_move", "speed", "acc")

Device = Union["torch.device", str]


@dataclass(frozen=True)
class HandConfig:
    """One hand. A per-joint field takes one number, or seven in DOF order.

    `torque_min_to_move` is the least torque (0-1000) that moves a free joint. `speed` is in
    encoder counts per second, and `acc` in the servo's own unit. `speed_unit_counts_s` is what
    one step of the servo's speed register is worth. `swap_fingers` exchanges the servos of the
    left and right finger, in both grippers.
    """

    name: str
    port: str | None = None
    first_servo_id: int = 0
    travel_mm: Sequence[float] | float = STANDARD_TRAVEL
    torque_min_to_move: Sequence[int] | int = STANDARD_TORQUE_MIN_TO_MOVE
    speed: Sequence[int] | int = STANDARD_SPEED
    acc: Sequence[int] | int = STANDARD_ACC
    control_hz: float = 50.0
    gear_pitch_diameter_mm: float = 16.0
    counts_per_rev: int = 4096
    counts_per_mm: float | None = None
    speed_unit_counts_s: float = 50.0
    swap_fingers: bool = False
    check_multi_turn: bool = True

    def __post_init__(self) -> None:
        for name in ("travel_mm", *GAINS):
            values = self.per_joint(name)
            if len(values) != N_DOF or not all(0 < value < math.inf for value in values):
                raise HandError(f"{name} needs 1 or {N_DOF} positive numbers, got {values}")
        if not 10 <= self.control_hz <= 1000:
            raise HandError(f"control_hz must be from 10 to 1000, got {self.control_hz}")
        if not 0 < (unit := self.speed_unit_counts_s) < math.inf:
            raise HandError(f"speed_unit_counts_s must be a positive number, got {unit}")

    @property
    def n_dof(self) -> int:
        return N_DOF

    @property
    def servo_ids(self) -> list[int]:
        """In DOF order."""
        places = SWAPPED if self.swap_fingers else range(N_DOF)
        return [self.first_servo_id + place for place in places]

    @property
    def mm_per_count(self) -> float:
        if self.counts_per_mm:
            return 1 / self.counts_per_mm
        return math.pi * self.gear_pitch_diameter_mm / self.counts_per_rev

    @property
    def top_speed_mm_s(self) -> float:
        return SERVO_NO_LOAD_RPM / 60 * self.counts_per_rev * self.mm_per_count

    @property
    def ready_mm(self) -> list[float]:
        travels = enumerate(self.per_joint("travel_mm"))
        return [mm * (READY_JAWS if dof in JAWS else READY_OTHERS) for dof, mm in travels]

    def variant(self, **changes: Any) -> Self:
        return replace(self, **changes)

    def per_joint(self, name: str) -> list[float]:
        value = getattr(self, name)
        return list(value) if isinstance(value, Sequence) else [value] * N_DOF

    def lower(self, device: Device = "cpu") -> Tensor:
        return _tensor([0] * N_DOF, device).float()

    def upper(self, device: Device = "cpu") -> Tensor:
        return _tensor(self.per_joint("travel_mm"), device).float()

    def gain_vector(self, name: str, device: Device = "cpu") -> Tensor:
        """[J] integers."""
        if name not in GAINS:
            raise UnknownNameError("gain", name, GAINS)
        return _tensor(self.per_joint(name), device).long()

    def effort_floor(self, device: Device = "cpu") -> Tensor:
        """[J] least effort (0-1) that moves each joint."""
        return self.gain_vector("torque_min_to_move", device) / FULL_TORQUE

    def acceleration_mm_s2(self, device: Device = "cpu") -> Tensor:
        return self.gain_vector("acc", device) * (ACC_UNIT_COUNTS_S2 * self.mm_per_count)

    def clamped_mm(self, dof_id: int, want: float) -> float:
        return min(max(want, 0.0), self.per_joint("travel_mm")[dof_id])

    def clamp(self, positions_mm: Tensor) -> Tensor:
        return positions_mm.clamp(self.lower(positions_mm.device), self.upper(positions_mm.device))

    def travel_budget(
        self,
        dof_ids: Sequence[int],
        margin: float,
        distance_mm: float | None = None,
        speed_mm_s: float | None = None,
    ) -> float:
        """Seconds for a move; by default, the longest rail at the slowest `speed` gain."""
        if distance_mm is None:
            distance_mm = max(self.per_joint("travel_mm")[dof] for dof in dof_ids)
        if speed_mm_s is None:
            speed_mm_s = min(self.per_joint("speed")[dof] for dof in dof_ids) * self.mm_per_count
        return margin * distance_mm / speed_mm_s

    def counts_to_mm(self, counts: Tensor, zero_offset: Tensor) -> Tensor:
        return (zero_offset - counts) * self.mm_per_count

    def mm_to_counts(self, mm: Tensor, zero_offset: Tensor) -> Tensor:
        return (zero_offset - mm / self.mm_per_count).round().long()

    def normalize(self, positions_mm: Tensor) -> Tensor:
        """From 0..travel to -1..1."""
        return 2 * positions_mm / self.upper(positions_mm.device) - 1

    def denormalize(self, normalized: Tensor) -> Tensor:
        return (normalized + 1) / 2 * self.upper(normalized.device)


def _tensor(values: Sequence[float], device: Device) -> Tensor:
    import torch

    return torch.tensor(values, device=device)
