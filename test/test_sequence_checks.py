"""What is refused when a task is built, before it can move anything."""

import math

import pytest
import torch
from toy_hand import START, sequence

from cartesian_hand_ros.config import AUX_JAW, HAND_3, Z
from cartesian_hand_ros.errors import TaskError
from cartesian_hand_ros.primitives import Hold, Loop, Move, Probe, Twist

PROBE = Probe(group=AUX_JAW, measure={"radius": AUX_JAW})


@pytest.mark.parametrize(
    ("row", "complaint"),
    [
        (Move(goal={7: 10}), "unknown joint 7"),
        (Move(goal={-1: 10}), "unknown joint -1"),
        (Move(goal={"z_stag": 10}), "did you mean z_stage"),
        (Probe(group=0, measure={"x": 9}), "unknown joint 9"),
        (Move(goal={Z: 10, (Z, 0): 5}), "names z_stage twice"),
        (Move(goal={Z: 60}), "z_stage travels from 0 to 50 mm, not to 60"),
        (Move(goal={Z: math.nan}), "got NaN"),
        (Move(goal={Z: "high"}), "expected a number"),
        (Move(goal={Z: torch.zeros(3)}), r"expected shape \[1\], got \[3\]"),
        (Move(goal=10), "must map joints"),
        (Move(goal={Z: 10}, effort=300), "effort must be from 0 to 1, got 300"),
        (Move(goal={Z: 10}, speed_scale=0), "speed_scale must be above 0"),
        (Hold(seconds=-1), "seconds must be from 0"),
        (Probe(), "names no joint"),
        (Twist(jaw=4, left=5, right=5), "three different joints"),
        (Twist(jaw=4, left=5, right=6, span=70), "span must be from 0 to 55"),
        ("Move", "expected a Move"),
        (Move(goal={Z: lambda m: 1 / 0}), "ZeroDivisionError"),
    ],
)
def test_a_bad_row_is_named(row, complaint):
    with pytest.raises(TaskError, match=f"^row 2 .*{complaint}"):
        sequence([PROBE, row])


@pytest.mark.parametrize(
    "rows",
    [
        [PROBE, Move(goal={Z: lambda m: m.height})],
        [PROBE, Move(goal={Z: lambda m: m.height}), Move(goal={Z: 1}, measure={"height": Z})],
        [PROBE, Move(goal={Z: lambda m: m.height}, measure={"height": Z})],
        [PROBE, Loop(count=lambda m: m.height, rows=[Move(goal={Z: 1}, measure={"height": Z})])],
    ],
)
def test_a_measurement_cannot_be_read_before_it_is_taken(rows):
    with pytest.raises(AttributeError, match=r"m\.height is read before .* so far: radius"):
        sequence(rows)


@pytest.mark.parametrize("n_envs", [1, 3])
@pytest.mark.parametrize(
    "formula",
    [
        lambda m: max(m.radius, 5.0),
        lambda m: 5 if m.radius > 3 else 6,
        lambda m: math.ceil(m.radius),
        lambda m: float(m.radius) + 1,
        lambda m: m.radius.item(),
        lambda m: m.radius[0],
        lambda m: m.radius.mean(),
        lambda m: m.radius - m.radius.min(),
        lambda m: m.radius / m.radius.max(),
        lambda m: m.radius[:, None],
    ],
)
def test_a_function_that_works_for_one_env_only_is_refused(formula, n_envs):
    with pytest.raises(TaskError, match=r"^row 2 \(Move\): goal: .*env"):
        sequence([PROBE, Move(goal={Z: formula})], START.expand(n_envs, 7))


@pytest.mark.parametrize("n_envs", [1, 3])
def test_batched_functions_are_accepted(n_envs):
    start = START.expand(n_envs, 7)
    formulas = [
        lambda m: torch.where(m.radius > 3, 5, 6),
        lambda m: torch.stack([m.radius, start[:, Z]]).amin(0),
        lambda m: m.radius.double().clamp(max=9),
        lambda _: 5.0,
    ]
    policy = sequence([PROBE, *(Move(goal={Z: formula}) for formula in formulas)], start)
    assert len(policy.table.formulas) == 3


@pytest.mark.parametrize(
    "row", [Probe(group=0, effort=0.1), Move(goal={0: 5}, effort=0.1, accept_stall=True)]
)
def test_a_row_too_weak_to_move_may_not_count_on_a_stall(row):
    with pytest.raises(TaskError, match=r"0\.1 is under the 0\.25 that moves base_jaw on hand_3"):
        sequence([row], hand=HAND_3)


@pytest.mark.parametrize(
    ("row", "complaint"),
    [
        (Move(goal={Z: torch.tensor([10, 60])}), "travels from 0 to 50 mm, not to 60"),
        (Move(goal={Z: torch.tensor([10, math.nan])}), "got NaN"),
        (Hold(group=Z, effort=torch.tensor([0.3, 300])), "from 0 to 1, got 300"),
        (Hold(speed_scale=torch.tensor([1, 0])), "must be above 0"),
    ],
)
def test_a_value_that_is_refused_alone_is_refused_in_a_batch(row, complaint):
    with pytest.raises(TaskError, match=complaint):
        sequence([row], START.expand(2, 7))
