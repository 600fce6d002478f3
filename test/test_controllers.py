"""The gripper and trajectory policies, on the simulation in this process."""

import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.interpolate import BPoly

from cartesian_hand_ros.backends import open_station
from cartesian_hand_ros.config import BASE_JAW, BASE_LEFT, N_DOF, SIM_HAND, Z
from cartesian_hand_ros.controllers import Gripper, Tolerances, Trajectory, Waypoint
from cartesian_hand_ros.flow.drive import Drive


def tolerances(path_mm=math.inf, goal_mm=1.0, late_s=math.inf):
    table = torch.tensor([[path_mm, math.inf], [goal_mm, 10.0]])[..., None].expand(2, 2, N_DOF)
    return Tolerances(*table, late_s)


def follow(station, policy, dither=False):
    """The ending, and the positions at each tick."""
    guard, lease = station.guard, station.claim("test")
    drive, positions = Drive(policy, guard.state, [0]), []
    requests, state = drive.requests(False), None
    while True:
        try:
            request = requests.send(state)
        except StopIteration:
            guard.release()
            return drive.endings[0], torch.cat(positions)
        guard.command(lease, request.action or guard.state.orders)
        state = guard.tick()
        positions.append(state.reading.position_mm)
        if dither:
            seen = positions[-1] + state.tick % 2 * SIM_HAND.mm_per_count
            state = replace(state, reading=replace(state.reading, position_mm=seen))


def trajectory(station, joints, waypoints, delay_s=0.0, **limits):
    start = station.guard.state.reading.position_mm[0]
    return Trajectory(SIM_HAND, joints, waypoints, start, tolerances(**limits), 0.3, delay_s)


def test_a_gripper_confirms_contact_in_time_with_a_count_of_dither_on_every_joint():
    endings = []
    for dither in (False, True):
        station = open_station(scene="bottle")
        ending, positions = follow(station, Gripper(SIM_HAND, BASE_JAW, 0, 30, 0.3, 1), dither)
        assert (ending.report.row, ending.report.reason) == ("stalled", "")
        assert positions[-1, BASE_JAW] == pytest.approx(22, abs=0.5)
        endings.append(ending.ticks)
    assert abs(endings[0] - endings[1]) <= 2


def test_a_slow_and_gentle_gripper_does_not_take_free_air_for_an_object():
    ending, _ = follow(open_station(scene="empty"), Gripper(SIM_HAND, BASE_JAW, 38.7, 0.2, 0.01, 1))
    assert ending.report.row != "stalled"


@settings(max_examples=25)
@given(order=st.integers(1, 3), seed=st.integers(0, 999))
def test_the_spline_is_the_hermite_one_of_the_order_given(order, seed):
    random = np.random.default_rng(seed)
    times = np.cumsum(random.uniform(0.2, 1, 4))
    knots = random.uniform([20, -5, -5], [30, 5, 5], (4, 3))[:, :order]
    knots[-1, 1:2] = 0
    waypoints = [Waypoint(t, *([x] for x in knot)) for t, knot in zip(times, knots, strict=True)]
    ours = Trajectory(SIM_HAND, [Z], waypoints, torch.full([N_DOF], 25.0), tolerances(), 0.3)
    theirs = BPoly.from_derivatives([0, *times], [[25, 0, 0][:order], *knots])
    for t in random.uniform(0, times[-1], 8):
        expected = [float(theirs(t)), float(theirs.derivative()(t))]
        assert ours.sample(t)[:, Z].tolist() == pytest.approx(expected, abs=1e-3)


def test_a_brisk_trajectory_is_tracked_closely_and_never_overshot():
    station = open_station(scene="empty")
    points = [Waypoint(1.2, [45, 40], [0, 0]), Waypoint(2.4, [5, 10], [0, 0])]
    policy = trajectory(station, [BASE_LEFT, Z], points, path_mm=1.5, late_s=0.3)
    ending, positions = follow(station, policy)
    assert not ending.report.reason
    assert 44 < positions[:, BASE_LEFT].max() <= 45.1
    assert positions[-1, [BASE_LEFT, Z]].tolist() == pytest.approx([5, 10], abs=1)


@pytest.mark.parametrize(
    ("seconds", "limits", "reason"),
    [
        (0.0, {}, ""),
        (0.1, {"path_mm": 5}, "PATH_TOLERANCE_VIOLATED: z_stage is 0.0"),
        (0.1, {"late_s": 0.1}, "GOAL_TOLERANCE_VIOLATED: z_stage is 0.0"),
    ],
)
def test_a_trajectory_that_is_too_quick_fails_only_by_its_tolerances(seconds, limits, reason):
    station = open_station(scene="empty")
    ending, _ = follow(station, trajectory(station, [Z], [Waypoint(seconds, [50])], **limits))
    assert ending.report.reason.startswith(reason)
    assert bool(ending.report.reason) == bool(reason)


@pytest.mark.parametrize(
    ("end", "part"), [(Waypoint(0.5, [19]), "GOAL"), (Waypoint(4, [0]), "PATH")]
)
def test_a_blocked_joint_ends_a_trajectory_that_has_no_time_limit(end, part):
    station = open_station(scene="bottle")
    ending, _ = follow(station, trajectory(station, [BASE_JAW], [end]), dither=True)
    assert ending.report.reason.startswith(f"{part}_TOLERANCE_VIOLATED: base_jaw is blocked")


def test_a_stamp_delays_a_trajectory_or_skips_what_has_passed():
    station = open_station(scene="empty")
    points = [Waypoint(0, [0]), Waypoint(1, [30]), Waypoint(2, [10])]
    later, earlier = (trajectory(station, [Z], points, delay_s) for delay_s in (5, -1.5))
    assert [float(later.sample(t)[0, Z]) for t in (4.9, 6)] == pytest.approx([0, 30], abs=0.1)
    assert [float(earlier.sample(t)[0, Z]) for t in (0.25, 1)] == pytest.approx([5, 10], abs=0.1)
