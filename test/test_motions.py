"""Fixed programs, on rails simple enough to say to the tick what must happen."""

import math
from dataclasses import replace
from unittest.mock import patch

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from toy_hand import Rails, drive, observe, rails

from cartesian_hand_ros import arrays, primitives
from cartesian_hand_ros.config import (
    AUX_FINGERS,
    AUX_JAW,
    BASE_JAW,
    BASE_LEFT,
    HAND_2,
    JAWS,
    N_DOF,
    Z,
)
from cartesian_hand_ros.errors import TaskError
from cartesian_hand_ros.guard import Guard
from cartesian_hand_ros.motions import (
    FRAMES,
    STOPS,
    WHEN_KINDS,
    Move,
    Outcome,
    Program,
    Result,
    TaskRunner,
    When,
    as_policy,
    program,
)
from cartesian_hand_ros.policy import Action


def fast(goal, stop="goal", **options):
    return Move(goal, 500, stop, speed_mm_s=50, **options)


@pytest.mark.parametrize(
    ("move", "outcome", "at_mm", "seconds", "reason"),
    [
        (fast(30), Outcome.GOAL, 30, 0.2, ""),
        (fast(-5, frame="here"), Outcome.GOAL, 15, 0.1, ""),
        (fast(0), Outcome.STUCK, 10, 0.5, "stalled at 10.0 mm, 10.0 mm from its goal of 0.0 mm"),
        (fast(45, timeout_s=0.2), Outcome.TIMEOUT, 29, 0.2, "ran out of time after 0.20 s at 29.0"),
        (fast(0, "stuck"), Outcome.STUCK, 10, 0.5, ""),
        (fast(12, "stuck"), Outcome.GOAL, 12, 0.16, "without touching anything"),
        (fast(90, "stuck"), Outcome.GOAL, 50, 0.9, "allows no goal past 50.0 mm"),
        (fast(0, "stuck", timeout_s=0.1), Outcome.TIMEOUT, 16, 0.1, "ran out of time"),
        (fast(45, "hold"), Outcome.GOAL, 20, 0.02, ""),
        (fast(0, "wait", timeout_s=1.5), Outcome.TIMEOUT, 10, 1.5, ""),
        (fast(25, "external"), Outcome.EXTERNAL, 25, 1.04, ""),
        (fast(25, "external", timeout_s=0.5), Outcome.TIMEOUT, 25, 0.5, "no signal within 0.50 s"),
        (Move(30, 500), Outcome.GOAL, 29, 2.46, ""),
        (Move(30, 50), Outcome.STUCK, 20, 1.28, "with torque 50"),
    ],
)
def test_stop_rules(move, outcome, at_mm, seconds, reason):
    motions = program({BASE_JAW: move})
    (report,) = drive(motions, rails(stops_mm=10), signal_at=50)
    assert motions.outcome[0, :, 0].tolist() == [outcome] + [Outcome.NOT_RUN] * 6
    assert motions.all_reached(BASE_JAW).item() == (not reason)
    assert motions.stop_position_mm[0, 0, 0].item() == pytest.approx(at_mm, abs=1.01)
    assert motions.seconds[0, 0, 0].item() == pytest.approx(seconds, abs=0.05)
    assert reason in report.reason
    assert report.reason.startswith("step 1: base_jaw") == bool(reason)


@pytest.mark.parametrize("hz", [20, 200])
def test_times_are_seconds_at_any_control_rate(hz):
    hand = rails(config=HAND_2.variant(control_hz=hz))
    drive(program({Z: fast(20, "wait", timeout_s=0.5)}), hand)
    assert len(hand.log) == hz // 2


def test_a_joint_that_the_guard_holds_back_has_not_stalled():
    (report,) = drive(program({Z: fast(40, "stuck")}), rails(zeroed=False))
    assert "z_stage stopped at 20.0 mm" in report.reason


def test_conditions_read_the_last_result_across_programs():
    def task():
        yield program({BASE_JAW: fast(0, "stuck")})
        yield program(
            {BASE_LEFT: fast(30, when=When("stopped_ok", BASE_JAW))},
            {BASE_LEFT: fast(40, when=When("stopped_failed", "base_jaw"))},
            {Z: fast(30, when=When("stopped_at_ge", BASE_JAW, 10))},
            {Z: fast(40, when=When("stopped_at_le", BASE_JAW, 10))},
            {AUX_JAW: fast(30, when=When("stopped_failed", AUX_JAW))},
            {AUX_FINGERS: fast(30, when=torch.tensor([False, True, False]))},
        )

    hand = rails(3, stops_mm=torch.tensor([[15.0], [5.0], [0.0]]))
    reports = drive(task(), hand)
    assert hand.log[-1][1].goal_mm.round().tolist() == [
        [0, 30, 20, 30, 20, 20, 20],
        [0, 30, 20, 40, 20, 30, 30],
        [0, 40, 20, 20, 20, 20, 20],
    ]
    assert [bool(report.reason) for report in reports] == [False, False, True]


def test_orders_stand_unless_a_move_rests():
    guard = Guard(rails(stops_mm=10))
    drive(program({BASE_JAW: fast(0, "stuck"), AUX_JAW: fast(0, "stuck", rest=True)}), guard)
    drive(program({Z: fast(30), BASE_JAW: fast(40, when=False)}), guard)
    orders = guard.state.orders
    assert orders.goal_mm[0, JAWS].tolist() == pytest.approx([0, 10], abs=0.01)
    assert orders.effort_limit[0, BASE_JAW] == 0.5


def test_the_documented_zeroing_generator():
    def build(start_mm):
        here, stops = start_mm, start_mm.clone()
        alive = torch.ones(len(start_mm), dtype=torch.bool)
        creep = HAND_2.gain_vector("torque_min_to_move")
        for dofs in ([1, 2, 5, 6], JAWS, [Z]):
            seek = program({d: Move(here[..., d] - 80, creep[d], "stuck", 3.0) for d in dofs})
            here = yield seek
            alive &= seek.succeeded()[:, dofs, 0].all(dim=1)
            stops[:, dofs] = here[:, dofs]
            park = torch.where(alive[:, None], here + 2, here)
            here = yield program({d: Move(park[..., d], 400, "goal", 2.0) for d in dofs})
        return Result(stops, alive, "no stop found")

    hand, progress = rails(2, stops_mm=torch.tensor([[16.0], [-50.0]])), []
    found, lost = drive(build(hand.position), hand, sets_datum=True, progress=progress)
    assert found.datum_mm == pytest.approx([16] * N_DOF, abs=0.01)
    assert lost.datum_mm is None
    assert lost.reason.startswith("no stop found (step 1: base_left_finger ran out of time")
    assert progress == sorted(progress)
    assert 0.5 < progress[-2] < progress[-1] == 1


def test_builder_spreads_values_and_leaves_steps_as_data():
    builder = Program(3, N_DOF, 50.0)
    goals = torch.tensor([[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]])
    builder.step("a").set(JAWS, [25, 30], 200).set(Z, torch.tensor([21, 22, 23]), 400, "hold")
    builder.step().set(AUX_FINGERS, goals, 200, frame="here", speed_mm_s=20)
    motions = builder.build()
    goals.zero_()
    assert motions.steps[0].label == "a"
    assert motions.steps[0].moves[AUX_JAW] == Move(30, 200)
    hand = rails(3)
    drive(motions, hand)
    assert hand.log[-1][1].goal_mm[2].round().tolist() == [25, 20, 20, 23, 30, 25, 26]
    assert motions.succeeded().shape == (3, N_DOF, 2)


def test_task_runner_needs_positions_only():
    def task():
        builder = Program(1, N_DOF, hz=100.0)
        builder.step().set(Z, 30, 400, "wait", 0.5).set(BASE_JAW, 5, 200, "external", 9)
        here = yield builder.build()
        return Result(here, torch.tensor([True]))

    runner, position, orders = TaskRunner(task(), 120), torch.full((1, N_DOF), 20.0), []
    while order := runner.tick(position, torch.tensor([len(orders) == 3])):
        orders.append(order)
    goal, torque, _ = orders[-1]
    assert len(orders) == 50
    assert goal[0].tolist() == [5, 20, 20, 30, 20, 20, 20]
    assert torque[0].tolist() == [200, 120, 120, 400, 120, 120, 120]
    assert runner.finished
    assert runner.result.value.equal(position)


def test_missed_ticks_count_towards_a_deadline():
    policy = as_policy(program({Z: fast(20, "wait", timeout_s=1)}), HAND_2)
    observation = observe(Guard(rails()))
    _, state = policy.step(observation, policy.initial_state(observation))
    assert not state.done.item()
    _, state = policy.step(replace(observation, elapsed_ticks=torch.tensor([49])), state)
    assert state.done.item()


def test_only_the_envs_in_which_a_move_runs_need_sound_numbers():
    goal, runs = torch.tensor([30, math.nan]), torch.tensor([True, False])
    hand = rails(2)
    drive(program({Z: Move(goal, 500, when=runs, speed_mm_s=torch.tensor([0, 500]))}), hand)
    assert hand.position[:, Z].tolist() == pytest.approx([30, 20], abs=1)
    with pytest.raises(TaskError, match="goal must be finite"):
        drive(program({Z: fast(goal)}), rails(2))


def test_a_policy_passes_through():
    class Still:
        def initial_state(self, observation): ...
        def step(self, observation, state) -> Action: ...

    policy = Still()
    assert as_policy(policy, HAND_2) is policy


def generator(*programs, returns=None):
    for motions in programs:  # noqa: UP028
        yield motions
    return returns() if callable(returns) else returns


def test_a_weak_stall_is_refused_before_its_program_moves_anything():
    hand = rails()
    weak = program({BASE_JAW: fast(40)}, {Z: Move(0, 399, "stuck")}, label="down")
    with pytest.raises(TaskError, match="'down', z_stage: torque 399 is under the 400 that moves"):
        as_policy(weak, HAND_2).initial_state(observe(Guard(hand)))
    with pytest.raises(TaskError, match="never moved"):
        drive(generator(program({Z: fast(25)}), weak), hand)
    assert hand.position[0, BASE_JAW] < 20.01


def test_a_generator_runs_once():
    policy = as_policy(generator(program({Z: fast(20)})), HAND_2)
    policy.initial_state(observe(Guard(rails())))
    drive(policy, rails())
    with pytest.raises(TaskError, match="runs once"):
        drive(policy, rails())


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: None, "build must return .* not None"),
        (lambda: Program(2), "not a Program"),
        (program, "at least one step"),
        (lambda: program([fast(1)]), "maps joints to moves"),
        (lambda: program({7: fast(1)}), "unknown joint 7"),
        (lambda: program({Z: primitives.Move(goal={})}), "got .*primitives"),
        (lambda: program({JAWS: fast(1), AUX_JAW: fast(2)}), "aux_jaw twice"),
        (lambda: program({Z: fast(1, "stuk")}), "did you mean stuck"),
        (lambda: program({Z: fast(1, frame="tool")}), "unknown frame"),
        (lambda: When("stopped", Z), "unknown condition"),
        (lambda: program({Z: fast(math.nan)}), "goal must be finite"),
        (lambda: program({Z: fast("far")}), "goal must be a number"),
        (lambda: program({Z: fast(torch.ones(3))}), r"shape \[2\], got \[3\]"),
        (lambda: program({JAWS: fast(torch.ones(2, 3))}), "cannot have shape"),
        (lambda: program({Z: Move(1, 1001)}), "torque must be from 0 to 1000"),
        (lambda: program({Z: fast(1, timeout_s=-1)}), "timeout_s must be from 0"),
        (lambda: program({Z: fast(1)}).succeeded(), "has not run"),
        (lambda: Program(2).step().set(JAWS, [1, 2], 200), "for the envs or for the joints"),
        (lambda: Program(2, stuck_speed_mm_s=1), "stuck_speed_mm_s"),
        (lambda: generator(Program(2)), "must yield"),
        (lambda: generator(returns=True), "must return a Result"),
        (lambda: generator(returns=lambda: 1 / 0), "raised ZeroDivisionError"),
        (lambda: generator(returns=Result(0, torch.ones(3))), "ok must have shape"),
        (lambda: generator(returns=Result(torch.ones(2, 6), torch.ones(2))), "sets the datum"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(TaskError, match=message):
        drive(make(), rails(2), sets_datum=True)


moves = st.builds(
    Move,
    goal=st.floats(-30, 60),
    torque=st.just(500),
    stop=st.sampled_from(STOPS),
    timeout_s=st.floats(0, 1.2),
    when=st.none() | st.builds(When, st.sampled_from(WHEN_KINDS), st.integers(0, 2), st.just(15)),
    frame=st.sampled_from(FRAMES),
    speed_mm_s=st.floats(20, 80),
    rest=st.booleans(),
)


@settings(max_examples=20, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.dictionaries(st.integers(0, 2), moves, min_size=1), min_size=2, max_size=4),
    st.integers(0, 1000),
)
def test_each_env_of_a_batch_does_what_it_does_alone(steps, seed):
    stops, room = torch.rand(2, 3, N_DOF, generator=torch.Generator().manual_seed(seed)) * 25
    together, batch = program(*steps), Rails(stops + room, stops)
    reports = drive(together, batch)
    for env, report in enumerate(reports):
        alone, hand = program(*steps), Rails((stops + room)[env], stops[env])
        assert drive(alone, hand) == [report]
        for mine, theirs in zip(alone.record, together.record, strict=True):
            assert mine[0].equal(theirs[env])
        for (mine, _), (theirs, _) in zip(hand.log, batch.log, strict=False):
            assert mine[0].equal(theirs[env])


@settings(max_examples=5)
@given(st.lists(st.dictionaries(st.integers(0, 2), moves, min_size=1), min_size=2, max_size=3))
def test_the_path_that_a_gpu_takes_gives_the_same_record(steps):
    on_numpy, on_torch = program(*steps), program(*steps)
    reports = drive(on_numpy, rails(2, stops_mm=12))
    with patch.dict(arrays.BY_DEVICE, clear=True):
        assert drive(on_torch, rails(2, stops_mm=12)) == reports
    for mine, theirs in zip(on_numpy.record, on_torch.record, strict=True):
        assert mine.allclose(theirs)
