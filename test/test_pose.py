"""Pose mathematics, against scipy."""

import numpy as np
import pytest
import torch
from scipy.spatial.transform import RigidTransform, Rotation

from cartesian_hand_ros import pose
from cartesian_hand_ros.files import FileError, parse
from cartesian_hand_ros.pose import Pose

# Half turns and no turn are where conversions tend to break.
AWKWARD = Rotation.from_rotvec(np.pi * np.array([*np.eye(3), [0.6, -0.8, 0], [0, 0, 0]]))


def transforms(seed, n=200):
    rng = np.random.default_rng(seed)
    rotations = Rotation.concatenate([AWKWARD, Rotation.random(n, rng=rng)])
    return RigidTransform.from_components(rng.normal(size=(len(rotations), 3)), rotations)


def as_tensor(transform):
    parts = [transform.translation, transform.rotation.as_quat(scalar_first=True)]
    return torch.tensor(np.concatenate(parts, axis=-1))


def assert_same(poses, transform):
    poses = poses.numpy()
    np.testing.assert_allclose(np.linalg.norm(poses[..., 3:], axis=-1), 1)
    rotation = Rotation.from_quat(poses[..., 3:], scalar_first=True)
    got = RigidTransform.from_components(poses[..., :3], rotation)
    np.testing.assert_allclose(got.as_matrix(), transform.as_matrix(), atol=1e-9)


def test_compose_and_inverse():
    a, b = transforms(1), transforms(2)
    assert_same(pose.compose(as_tensor(a), as_tensor(b)), a * b)
    assert_same(pose.compose(as_tensor(a), as_tensor(b[9])), a * b[9])
    assert_same(pose.compose(as_tensor(a[9]), as_tensor(b)), a[9] * b)
    assert_same(pose.inverse(as_tensor(a)), a.inv())


@pytest.mark.parametrize("sign", [1, -1])
def test_distance_and_angle(sign):
    a, b = transforms(3), transforms(4)
    other = as_tensor(b) * torch.tensor([1] * 3 + [sign] * 4)
    between = a.inv() * b
    metres = np.linalg.norm(between.translation, axis=1)
    np.testing.assert_allclose(pose.distance(as_tensor(a), other), metres)
    radians = between.rotation.magnitude()
    np.testing.assert_allclose(pose.angle(as_tensor(a), other), radians, atol=1e-9)


def test_small_angles_survive_float32():
    turned = torch.cat([torch.zeros(3), pose.from_euler(torch.tensor([0, 0, 1e-4]))])
    assert pose.angle(turned, Pose(position=(0, 0, 0)).tensor(turned)) == pytest.approx(1e-4)


def test_batches_of_matrices():
    a = transforms(5)
    q = pose.from_matrix(torch.tensor(a.rotation.as_matrix()))
    assert_same(torch.cat([torch.tensor(a.translation), q], dim=1), a)


SPELLINGS = [
    ("quaternion", lambda r: r.as_quat(scalar_first=True) * 1.01),
    ("euler_xyz", lambda r: r.as_euler("xyz")),
    ("rotation_matrix", lambda r: r.as_matrix()),
    ("rotation_matrix", lambda r: r.as_matrix().ravel()),
    ("rot6d", lambda r: r.apply([[2, 0, 0], [0.5, 3, 0]]).ravel()),
]


@pytest.mark.parametrize(("kind", "spell"), SPELLINGS)
def test_literal_rotations(kind, spell):
    for each in transforms(6, n=20):
        position, rotation = each.translation.tolist(), spell(each.rotation).tolist()
        assert_same(Pose(type=kind, position=position, rotation=rotation).tensor(), each)


def test_literal_homogeneous_matrices():
    for each in transforms(7, n=20):
        assert_same(
            Pose(type="homogeneous_matrix", matrix=each.as_matrix().tolist()).tensor(), each
        )


@pytest.mark.parametrize(
    ("fields", "why"),
    [
        ("rotation: [1, 1, 0, 0]", "length 1.41"),
        ("rotation: [0, 0, 0, 0]", "length 0"),
        ("rotation: [0, 0, 1]", "takes 4 numbers, got 3"),
        ("type: euler_xyz, rotation: [0, 0, 90]", "degrees"),
        ("type: rot6d, rotation: [1, 0, 0, 2, 0, 0]", "parallel"),
        ("type: rot6d, rotation: [0, 0, 0, 0, 1, 0]", "zero"),
        ("type: rotation_matrix, rotation: [1, 0, 0, 0, 1, 0, 0, 0, -1]", "reflection"),
        ("type: rotation_matrix, rotation: [2, 0, 0, 0, 1, 0, 0, 0, 1]", "not a rotation"),
        ("type: rotation_matrix, rotation: [[1, 0, 0], [0, 1], [0, 0, 1]]", "different lengths"),
        ("type: homogeneous_matrix", "position: not used(.|\n)*matrix: required"),
    ],
)
def test_what_is_not_a_pose_is_refused(fields, why):
    with pytest.raises(FileError, match=why):
        parse(Pose, f"{{position: [0, 0, 0], {fields}}}", "pose")


def test_a_transposed_homogeneous_matrix_is_refused():
    with pytest.raises(ValueError, match="last row"):
        Pose(type="homogeneous_matrix", matrix=transforms(8)[9].as_matrix().T.tolist())
