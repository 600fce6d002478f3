"""The set-up tasks: through physics, and on plain rails for the faults that it does not model."""

from contextlib import closing

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from test_manual import example
from toy_hand import Rails, drive

from cartesian_hand_ros import backends, tasks
from cartesian_hand_ros.config import (
    AUX_FINGERS,
    AUX_JAW,
    AUX_LEFT,
    BASE_FINGERS,
    BASE_JAW,
    BASE_LEFT,
    HAND_2,
    HAND_3,
    HANDS,
    JAWS,
    JOINTS,
    N_DOF,
    SIM_HAND,
    Z,
)
from cartesian_hand_ros.errors import TaskError
from cartesian_hand_ros.guard import Guard
from cartesian_hand_ros.scene import load_scene
from cartesian_hand_ros.sim import Simulation

READY_MM = [42.5, 27.5, 27.5, 25, 42.5, 27.5, 27.5]
MIDWAY_MM = [20.0] * N_DOF


def perform(name, hand, **changes):
    guard = hand if isinstance(hand, Guard) else Guard(hand)
    cfg = tasks.module(name).Config(**changes)
    task = tasks.make(name, guard.hand.config, guard.state.reading.position_mm, cfg=cfg)
    return drive(task, guard, sets_datum=tasks.sets_datum(name))


def simulate(name, **options):
    """The result of one env, and its [ticks, J] positions."""
    path = []

    def record(_, station):
        path.append(station.guard.state.reading.position_mm[0])

    (result,) = backends.run(name, on_tick=record, **options)
    return result, torch.stack(path)


def trace(hand):
    """[ticks, J] positions, goals and efforts of the first env."""
    rows = [(at[0], orders.goal_mm[0], orders.effort_limit[0]) for at, orders in hand.log]
    return [torch.stack(column) for column in zip(*rows, strict=True)]


@pytest.mark.parametrize("hand", [SIM_HAND, HAND_3], ids=lambda hand: hand.name)
def test_zero_finds_simulated_stops_in_a_shifted_frame(hand):
    shift = torch.rand(4, N_DOF, generator=torch.Generator().manual_seed(1)) * 60 - 30
    with closing(Simulation(hand, load_scene("empty"), 4, seed=0)) as simulation:
        simulation.set_datum(shift)
        guard = Guard(simulation)
        reports = perform("zero", guard)
    assert [report.reason for report in reports] == [""] * 4
    assert (torch.tensor([report.datum_mm for report in reports]) + shift).abs().max() < 0.1


def test_zero_parks_in_the_ready_pose():
    result, path = simulate("zero")
    assert result.success, result.reason
    assert path.amin(0).max() < 0.1
    assert path[-1].tolist() == pytest.approx(READY_MM, abs=1)


@settings(max_examples=4, derandomize=True, deadline=None, database=None)
@given(st.sampled_from(list(HANDS.values())), st.integers(0, 1000))
def test_zero_finds_any_stops_without_a_datum(config, seed):
    generator = torch.Generator().manual_seed(seed)
    offset, room, on_stop = torch.rand(3, 64, N_DOF, generator=generator)
    stops = offset * 180 - 90
    start = stops + room * config.upper() * (on_stop > 0.2)
    hand = Rails(start, stops, config, zeroed=False)
    hand.dither = 1
    reports = perform("zero", hand)
    assert [report.reason for report in reports] == [""] * 64
    assert (torch.tensor([report.datum_mm for report in reports]) - stops).abs().max() < 0.1
    assert len(hand.log) / config.control_hz < 30


def test_zero_leans_on_no_stop_for_long():
    hand = Rails([50, 0, 55, 0, 0, 30, 2], config=HAND_3, zeroed=False)
    (report,) = perform("zero", hand)
    assert report.datum_mm
    position, goal, effort = trace(hand)
    leaning = (position < 0.01) & (goal < -0.5)
    # A servo stalled above 0.55 has tripped within 3 s.
    assert not leaning.unfold(0, 75, 1).all(2).any()
    assert leaning.sum(0).max() / HAND_3.control_hz < 3
    assert effort[:, [*JAWS, *BASE_FINGERS, *AUX_FINGERS]].max() <= 0.4
    assert not leaning[-1].any()
    assert effort[-1].equal(HAND_3.effort_floor())


def test_zero_fails_only_the_envs_in_doubt():
    hand = Rails(torch.full((4, N_DOF), 20.0), zeroed=False)
    hand.snags_mm[1, AUX_LEFT] = 12
    hand.snags_mm[2, Z] = 0.6
    hand.stops_mm = hand.stops_mm.clone()
    hand.stops_mm[3, AUX_JAW] = hand.snags_mm[3, AUX_JAW] = -500
    sound, snagged, gritty, derailed = perform("zero", hand)
    assert sound.datum_mm == [0] * N_DOF
    assert snagged.reason.startswith("aux_left_finger stopped at two places 12.00 mm apart")
    assert gritty.reason.startswith("z_stage stopped at two places 0.60 mm apart")
    assert derailed.reason.startswith("step 'seek jaws': aux_jaw reached")
    assert snagged.datum_mm is gritty.datum_mm is derailed.datum_mm is None
    assert hand.position[1, [BASE_JAW, Z]].tolist() == pytest.approx([20, 20], abs=0.01)


@pytest.mark.parametrize("seek_speed_mm_s", [5, 15, 20])
def test_zero_does_not_take_a_crawl_for_a_stop(seek_speed_mm_s):
    hand = Rails(MIDWAY_MM, zeroed=False)
    hand.speed_factor = 1 / 50
    (report,) = perform("zero", hand, seek_speed_mm_s=seek_speed_mm_s)
    assert report.datum_mm is None
    assert "speed_unit_counts_s to 1" in report.reason


@pytest.mark.parametrize("true_floor", [0.15, 0.35])
def test_zero_doubts_a_floor_that_is_set_too_low(true_floor):
    hand = Rails(MIDWAY_MM, config=HAND_2, zeroed=False)
    hand.floor[AUX_LEFT] = true_floor
    (report,) = perform("zero", hand)
    assert report.reason.startswith("aux_left_finger stopped at two places 20.00 mm apart")
    assert "raise its torque_min_to_move" in report.reason


def test_zero_does_not_replace_a_datum_with_a_jam():
    hand = Rails(MIDWAY_MM)
    hand.floor[AUX_JAW] = 2
    assert "aux_jaw stopped at 20.0 mm and would not back off" in perform("zero", hand)[0].reason


@pytest.mark.parametrize("field", ["extra_torque", "overtravel_mm"])
def test_zero_refuses_settings_that_would_void_its_checks(field):
    with pytest.raises(TaskError, match=f"{field} must be above 0"):
        perform("zero", Rails(MIDWAY_MM), **{field: 0})


def test_ready_opens_the_jaws_before_anything_else_moves():
    hand = Rails([10, 0, 0, 0, 10, 50, 50])
    assert not perform("ready", hand)[0].reason
    position, _, _ = trace(hand)
    assert position[position[:, Z] > 0.1][:, JAWS].min() > 41
    assert position[-1].tolist() == pytest.approx(READY_MM, abs=1)


@pytest.mark.parametrize(("jaw", "carried"), [(BASE_JAW, [1, 2]), (AUX_JAW, [Z, 5, 6])])
def test_ready_leaves_a_gripper_where_it_is_when_its_jaw_is_jammed(jaw, carried):
    start_mm = [10, 0, 0, 0, 10, 50, 50]
    hand = Rails(start_mm)
    hand.floor[jaw] = 0.9
    reason = perform("ready", hand)[0].reason
    assert f"step 'open jaws': {JOINTS[jaw]} stalled at 10.0 mm" in reason
    assert (hand.position[0] - torch.tensor(start_mm))[carried].abs().max() < 0.1


@pytest.mark.parametrize("hand", ["sim", "hand_2", "hand_3"])
def test_tilt_tips_a_rod(hand):
    result, path = simulate("tilt", scene="rod", hand=hand)
    assert result.success, result.reason
    assert path[-1, JAWS].tolist() == pytest.approx([12, 12], abs=1)
    assert path[-1, [*BASE_FINGERS, *AUX_FINGERS]].tolist() == pytest.approx([0, 0, 40, 40], abs=1)


def test_tilt_fails_on_air():
    result, path = simulate("tilt", scene="empty")
    assert "without touching anything" in result.reason
    assert path[-1, AUX_FINGERS].max() < 1


def test_base_release_opens_the_base_jaw_alone():
    with closing(Simulation(SIM_HAND, load_scene("bottle"))) as simulation:
        guard = Guard(simulation)
        perform("base_grasp", guard)
        gripping = guard.state.reading.position_mm[0].tolist()
        assert not perform("base_release", guard)[0].reason
    assert gripping[BASE_JAW] < 23
    assert guard.state.reading.position_mm[0].tolist() == pytest.approx([50, *gripping[1:]], abs=1)


def test_joint_monkey_opens_the_joints_in_order():
    result, path = simulate("joint_monkey", overrides={"dwell": 0.1})
    assert result.success, result.reason
    closed = (path.amax(1) < 2).nonzero()[0, 0]
    opened_at = (path[closed:] > 40).int().argmax(0)
    assert (opened_at.diff() > 20).all()
    assert path[-1].max() < 2


def test_speed_test_times_each_joint_clear_of_both_ends(home):
    result, path = simulate("speed_test")
    assert result.success, result.reason
    assert result.measured["slow_speed_ratio"] == pytest.approx(1, abs=0.1)
    for name in JOINTS:
        # Of the run, 14 mm go to reaching 84 mm/s, and as many to braking.
        assert result.measured[f"{name}_mm_s"] == pytest.approx(50, abs=5)
    timed = path[150:] / SIM_HAND.upper()
    assert 0.09 < timed.min() < timed.max() < 0.81
    assert "z_stage_mm_s" in (home / "speed.json").read_text()


@pytest.mark.parametrize("start_mm", [0, 27, 55])
@pytest.mark.parametrize(
    ("factor", "remedy"),
    [
        (1 / 50, "set speed_unit_counts_s to 1 for this hand in hands.yaml"),
        (50, "set speed_unit_counts_s to 50 for this hand in hands.yaml"),
        (0, "did not move"),
    ],
)
def test_speed_test_names_the_remedy_for_a_wrong_unit(start_mm, factor, remedy):
    hand = Rails([20, start_mm, 20, 20, 20, 20, 20])
    hand.speed_factor = factor
    (report,) = perform("speed_test", hand)
    assert remedy in report.reason
    assert list(report.measured) == ["slow_speed_ratio"]
    assert abs(hand.position[0, BASE_LEFT] - 27.5) <= max(abs(start_mm - 27.5), 20)


@pytest.mark.parametrize("config", [HAND_2, HAND_3, HANDS["hand_1"]], ids=lambda hand: hand.name)
@pytest.mark.parametrize("name", ["ready", "tilt", "base_release", "joint_monkey", "speed_test"])
def test_defaults_move_every_preset_without_overloading_it(name, config):
    object_mm = 10 * (name == "tilt")
    hand = Rails(MIDWAY_MM, [object_mm, 0, 0, 0, object_mm, 0, 0], config.variant(control_hz=20))
    assert perform(name, hand)[0].reason == ""
    _, _, effort = trace(hand)
    assert (effort >= config.effort_floor()).all()
    assert (effort <= config.effort_floor().clamp(min=0.4)).all()


def test_the_manuals_builder_moves_what_it_says(write):
    write("tasks/open_up.py", example("programs.md", "# tasks/open_up.py"))
    result, path = simulate("open_up", scene="empty")
    assert result.success, result.reason
    assert path[-1, [*JAWS, Z]].tolist() == pytest.approx([25, 30, 5], abs=1)


def test_the_manuals_example_measures_a_bottle(write):
    write("tasks/pinch.py", example("programs.md", '"""Measure'))
    results = backends.run("pinch", scene="bottle", n_envs=3, seed=0)
    assert [result.reason for result in results] == [""] * 3
    radii = {result.measured["radius_mm"] for result in results}
    assert len(radii) == 3
    assert all(18 < radius < 26 for radius in radii)
