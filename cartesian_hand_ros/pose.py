"""Poses: as users write them, and as [..., 7] tensors of metres, then w x y z."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

import torch
from pydantic import AfterValidator, Discriminator, Tag, model_validator
from torch import Tensor

from .files import Number, Strict, refusal

ROUNDING = 0.02  # how far from unit length a rotation may be: enough for two decimals


def conjugate(q: Tensor) -> Tensor:
    return torch.cat([q[..., :1], -q[..., 1:]], dim=-1)


def multiply(p: Tensor, q: Tensor) -> Tensor:
    """The [..., 4] rotation `q`, followed in the world frame by `p`."""
    p, q = torch.broadcast_tensors(p, q)
    (pw, pv), (qw, qv) = p.split([1, 3], dim=-1), q.split([1, 3], dim=-1)
    w = pw * qw - (pv * qv).sum(dim=-1, keepdim=True)
    return torch.cat([w, pw * qv + qw * pv + pv.cross(qv, dim=-1)], dim=-1)


def rotate(q: Tensor, vector: Tensor) -> Tensor:
    """Turn [..., 3] vectors by unit quaternions."""
    axis, vector = torch.broadcast_tensors(q[..., 1:], vector)
    twice = 2 * axis.cross(vector, dim=-1)
    return vector + q[..., :1] * twice + axis.cross(twice, dim=-1)


def compose(a: Tensor, b: Tensor) -> Tensor:
    """The pose `b`, given in the frame of `a`, in the frame that `a` is given in."""
    position = a[..., :3] + rotate(a[..., 3:], b[..., :3])
    return torch.cat([position, multiply(a[..., 3:], b[..., 3:])], dim=-1)


def inverse(pose: Tensor) -> Tensor:
    back = conjugate(pose[..., 3:])
    return torch.cat([-rotate(back, pose[..., :3]), back], dim=-1)


def distance(a: Tensor, b: Tensor) -> Tensor:
    """Metres between two poses."""
    return (a[..., :3] - b[..., :3]).norm(dim=-1)


def angle(a: Tensor, b: Tensor) -> Tensor:
    """Radians between two poses, from 0 to pi; NaN if a quaternion is all zeros."""
    turn = multiply(conjugate(a[..., 3:]), b[..., 3:])
    turn = turn / turn.norm(dim=-1, keepdim=True)
    return 2 * torch.atan2(turn[..., 1:].norm(dim=-1), turn[..., 0].abs())


def from_euler(angles: Tensor) -> Tensor:
    """Quaternions from [..., 3] roll, pitch and yaw: about the fixed x, then y, then z axis."""
    half = angles[..., None] / 2
    axes = torch.eye(3, dtype=angles.dtype, device=angles.device)
    x, y, z = torch.cat([half.cos(), half.sin() * axes], dim=-1).unbind(-2)
    return multiply(z, multiply(y, x))


def from_matrix(matrix: Tensor) -> Tensor:
    """Quaternions from [..., 3, 3] rotation matrices."""
    trace = matrix.diagonal(dim1=-2, dim2=-1).sum(dim=-1, keepdim=True)
    skew = (matrix - matrix.mT)[..., [2, 0, 1], [1, 2, 0]]
    eye = torch.eye(3, dtype=matrix.dtype, device=matrix.device)
    lower = torch.cat([skew[..., None], matrix + matrix.mT + (1 - trace[..., None]) * eye], dim=-1)
    # Every row of this matrix is a multiple of the quaternion; the longest is the most exact.
    rows = torch.cat([torch.cat([1 + trace, skew], dim=-1)[..., None, :], lower], dim=-2)
    longest = rows.norm(dim=-1, keepdim=True).argmax(dim=-2, keepdim=True)
    return torch.nn.functional.normalize(rows.take_along_dim(longest, dim=-2)[..., 0, :], dim=-1)


def _nearly_unit(q: Sequence[float]) -> Sequence[float]:
    if abs((length := math.hypot(*q)) - 1) > ROUNDING:
        raise ValueError(f"a quaternion (w x y z) must have length 1, got length {length:.3g}")
    return q


def _layout(raw: Any) -> str:
    nested = isinstance(raw, list | tuple) and any(isinstance(row, list | tuple) for row in raw)
    return "rows" if nested else "flat"


Vector = tuple[Number, Number, Number]
Quaternion = Annotated[tuple[Number, Number, Number, Number], AfterValidator(_nearly_unit)]
Numbers = Annotated[
    Annotated[tuple[Number, ...], Tag("flat")]
    | Annotated[tuple[tuple[Number, ...], ...], Tag("rows")],
    Discriminator(_layout),
]

SHAPES: dict[str, list[tuple[int, ...]]] = {
    "quaternion": [(4,)],
    "euler_xyz": [(3,)],
    "rot6d": [(6,)],
    "rotation_matrix": [(3, 3), (9,)],
    "homogeneous_matrix": [(4, 4), (16,)],
}


class Pose(Strict):
    """A literal pose in the world frame."""

    type: Literal["quaternion", "rotation_matrix", "homogeneous_matrix", "euler_xyz", "rot6d"] = (
        "quaternion"
    )
    """How the rotation is written."""
    position: Vector | None = None
    """x, y and z in metres. A homogeneous matrix has its own."""
    rotation: Numbers | None = None
    """w x y z; three rows; roll, pitch and yaw in radians; or the first two columns (rot6d)."""
    matrix: Numbers | None = None
    """The four rows of a homogeneous matrix."""

    @model_validator(mode="after")
    def _is_a_pose(self) -> Self:
        whole = self.type == "homogeneous_matrix"
        needed, unused = (
            ("matrix", ("position", "rotation")) if whole else ("position", ("matrix",))
        )
        problems = [
            ([key], f"not used with type {self.type}, which takes {needed}")
            for key in unused
            if getattr(self, key) is not None
        ]
        if getattr(self, needed) is None:
            problems.append(([needed], "required, but missing"))
        if problems:
            raise refusal(problems)
        try:
            self.tensor()
        except ValueError as error:
            raise refusal([(["matrix" if whole else "rotation"], str(error))]) from None
        return self

    def tensor(self, like: Tensor | None = None) -> Tensor:
        """[7], as float64 on the CPU unless `like` is given. No `rotation` means the identity."""
        position: Any = self.position
        if self.matrix is not None:
            matrix = self._shaped(self.matrix)
            if matrix[3].tolist() != [0, 0, 0, 1]:
                raise ValueError(f"the last row must be 0, 0, 0, 1, got {matrix[3].tolist()}")
            position, q = matrix[:3, 3].tolist(), _from_written_matrix(matrix[:3, :3])
        elif self.rotation is None:
            q = torch.tensor([1.0, 0, 0, 0], dtype=torch.float64)
        else:
            q = self._quaternion(self._shaped(self.rotation))
        pose = torch.cat([q.new_tensor(position), q])
        return pose if like is None else pose.to(like)

    def _shaped(self, numbers: Numbers) -> Tensor:
        widths = {len(row) for row in numbers if isinstance(row, tuple)}
        shapes = SHAPES[self.type]
        if (shape := (len(numbers), *widths)) not in shapes:
            wanted, got = (" by ".join(map(str, each)) for each in (shapes[0], shape))
            got = "rows of different lengths" if len(widths) > 1 else got
            raise ValueError(f"type {self.type} takes {wanted} numbers, got {got}")
        return torch.tensor(numbers, dtype=torch.float64).reshape(shapes[0])

    def _quaternion(self, rotation: Tensor) -> Tensor:
        if self.type == "quaternion":
            _nearly_unit(rotation.tolist())
            return rotation / rotation.norm()
        if self.type == "euler_xyz":
            if rotation.abs().max() > 2 * math.pi + ROUNDING:
                raise ValueError(
                    f"angles are in radians, but {rotation.tolist()} looks like degrees"
                )
            return from_euler(rotation)
        if self.type == "rotation_matrix":
            return _from_written_matrix(rotation)
        x, y = (column / column.norm() for column in rotation.split(3))
        z = x.cross(y, dim=0)
        if not z.norm() > ROUNDING:
            raise ValueError("the two columns must be neither zero nor parallel")
        z = z / z.norm()
        return from_matrix(torch.stack([x, z.cross(x, dim=0), z], dim=1))


def _from_written_matrix(matrix: Tensor) -> Tensor:
    if not (matrix @ matrix.T - torch.eye(3)).abs().max() <= ROUNDING:
        raise ValueError("not a rotation: the rows must be perpendicular and of length 1")
    if matrix[0].cross(matrix[1], dim=0) @ matrix[2] < 0:
        raise ValueError("not a rotation but a reflection: the determinant is -1")
    return from_matrix(matrix)
