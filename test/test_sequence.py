"""What rows do as they run."""

import math
from itertools import groupby
from unittest.mock import patch

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.utils._python_dispatch import TorchDispatchMode
from toy_hand import START, WALLS, play, sequence

from cartesian_hand_ros import tasks
from cartesian_hand_ros.arrays import BY_DEVICE, NUMPY, TORCH
from cartesian_hand_ros.config import (
    AUX_FINGERS,
    AUX_JAW,
    AUX_LEFT,
    AUX_RIGHT,
    BASE_JAW,
    BASE_LEFT,
    HAND_3,
    JAWS,
    SIM_HAND,
    Z,
)
from cartesian_hand_ros.policy import Action, Observation, PolicyRunner
from cartesian_hand_ros.primitives import (
    Hold,
    Loop,
    Move,
    Probe,
    Twist,
    TwistPress,
    carrying,
    lift_effort,
    strokes_for_revolutions,
)

GOAL, SPEED, EFFORT = range(3)
AUX = {
    "jaw": AUX_JAW,
    "left": AUX_LEFT,
    "right": AUX_RIGHT,
    "radius": 14,
    "clearance": 3,
    "grip": 0.08,
}


def run(*rows, **options):
    return play(sequence(rows), **options)


def visits(played, row):
    return sum(name == row for name, _ in groupby(played.rows))


def test_a_move_ends_within_tolerance_and_measures():
    [report] = run(Move(goal={Z: 40, AUX_FINGERS: 5}, tolerance_mm=0.5, measure={"z": Z})).reports
    assert not report.reason
    assert report.measured["z"] == pytest.approx(40, abs=0.5)


def test_a_stall_fails_a_move_with_the_row_the_joint_and_the_numbers():
    played = run(Hold(), Move(label="shut", goal={BASE_JAW: 5}), Move(goal={Z: 50}))
    assert played.reports[0].reason == (
        "row 2 'shut': base_jaw stalled at 22.0 mm, 17.0 mm from its goal of 5.0 mm, "
        "with effort 0.05"
    )
    assert (played.commands[:, 0, GOAL, Z] == 20).all()


@pytest.mark.parametrize("option", ["accept_stall", "loaded"])
def test_a_move_may_accept_a_stall(option):
    assert not run(Move(goal={BASE_JAW: 5}, **{option: True})).reports[0].reason


def test_a_deadline_fails_even_a_move_that_accepts_stalls():
    played = run(Move(goal={Z: 50}, creep=True, accept_stall=True, seconds=0.5))
    assert "z_stage ran out of time after 0.50 s" in played.reports[0].reason
    assert played.ticks == 25


@pytest.mark.parametrize(("mm_s", "in_time"), [(20, True), (5, False)])
def test_a_derived_deadline_allows_for_load_but_not_for_ever(mm_s, in_time):
    played = run(
        Move(goal={Z: 50}), disturb=lambda _, was, moved: torch.minimum(moved, was + mm_s / 50)
    )
    assert ("ran out of time" not in played.reports[0].reason) == in_time


def test_a_slow_move_gets_a_longer_deadline_and_is_no_stall():
    slow = sequence([Move(goal={Z: 23}, creep=True, speed_scale=0.5)], approach_speed=25)
    assert not play(slow).reports[0].reason


def test_a_probe_measures_then_grips_and_the_grip_stands():
    probe = Probe(group=JAWS, creep=True, grip=0.3, measure={"r": AUX_JAW})
    played = run(probe, Move(goal={Z: lambda m: m.r + 1}))
    assert played.reports[0].measured == {"r": 14}
    assert played.commands[0, 0, :, AUX_JAW].tolist() == pytest.approx([0, 9.817, 0.15], abs=1e-3)
    assert played.commands[-1, 0, EFFORT, JAWS].tolist() == pytest.approx([0.3, 0.3])
    assert played.commands[-1, 0, GOAL, Z] == 15


def test_a_probe_that_touches_nothing_fails_and_measures_nothing():
    [report] = run(Probe(label="probe", group=BASE_LEFT, measure={"x": BASE_LEFT})).reports
    assert report.reason.startswith("row 1 'probe': base_left_finger reached")
    assert report.reason.endswith("without touching anything")
    assert not report.measured


def test_the_end_of_a_rail_is_not_contact():
    played = run(Probe(group=Z, goal=80), disturb=lambda _, __, moved: SIM_HAND.clamp(moved))
    assert "without touching anything" in played.reports[0].reason


@pytest.mark.parametrize("slack_mm", [0, 0.3])
def test_a_slow_start_is_not_contact(slack_mm):
    def sticky(tick, _, moved):
        return torch.maximum(moved, START - slack_mm) if tick < 45 else moved

    [report] = run(
        Probe(group=BASE_JAW, creep=True, measure={"r": BASE_JAW}), disturb=sticky
    ).reports
    assert report.measured == {"r": 22}


def test_contact_is_confirmed_in_time_despite_dither():
    def dither(tick, _, moved):
        return moved + (-1) ** tick * SIM_HAND.mm_per_count

    probe = Probe(group=BASE_JAW, creep=True)
    calm, dithering = run(probe), run(probe, disturb=dither)
    assert not dithering.reports[0].reason
    assert abs(dithering.ticks - calm.ticks) <= 2


def test_without_stall_fallback_only_the_signal_is_contact():
    policy = sequence([Probe(group=BASE_JAW, creep=True)], stall_fallback=False)
    assert "ran out of time" in play(policy).reports[0].reason
    signalled = play(policy, contact=lambda tick: torch.full((1, 7), tick == 30))
    assert (signalled.reports[0].reason, signalled.ticks) == ("", 31)


def test_an_env_too_weak_to_move_fails_alone_and_does_not_pass_for_contact():
    start = START.expand(2, 7)
    policy = sequence([Probe(group=BASE_JAW, effort=torch.tensor([0.01, 0.2]))], start)
    weak, strong = play(policy, start).reports
    assert weak.reason.endswith("with effort 0.01, under the 0.03 that moves it")
    assert not strong.reason


def test_efforts_are_floored_unless_explicit_and_unloaded():
    rows = [Hold(group=Z), Hold(group=0, effort=0.1), Hold(group=1, effort=0.1, loaded=True)]
    efforts = play(sequence(rows, hand=HAND_3)).commands[-1, 0, EFFORT]
    assert efforts[:4].tolist() == pytest.approx([0.1, 0.25, 0.25, 0.8])
    assert (lift_effort(HAND_3, 500), lift_effort(SIM_HAND, 500)) == (0.8, 0.5)


@pytest.mark.parametrize("hz", [50, 200])
def test_a_hold_lasts_its_seconds_at_any_rate(hz):
    policy = sequence([Hold(seconds=0.2), Hold()], hand=SIM_HAND.variant(control_hz=hz))
    assert play(policy, hz=hz).ticks == 0.2 * hz + 1


def test_a_time_that_is_not_a_number_fails_even_a_hold():
    rows = [Move(goal={Z: 20}, measure={"z": Z}), Hold(seconds=lambda m: (-m.z).sqrt())]
    assert run(*rows).reports[0].reason == "row 2 (Hold): one of its values is not a number"


def test_an_interruptible_hold_ends_on_any_joints_signal():
    def on_one_joint(tick):
        return (torch.arange(7) == 5)[None] & (tick == 3)

    assert run(Hold(seconds=math.inf, interruptible=True), contact=on_one_joint).ticks == 4
    assert run(Hold(seconds=1), contact=on_one_joint).ticks == 50


def test_a_policy_starts_from_the_standing_orders():
    orders = Action(START - 2, torch.full((1, 7), 9.0), torch.full((1, 7), 0.4))
    seen = Observation(START, START * 0, START < 0, torch.zeros(1, dtype=torch.long), orders)
    policy = sequence([Move(goal={Z: 30})])
    action, _ = policy.step(seen, policy.initial_state(seen))
    assert action.goal_mm[0].tolist() == [38, 18, 18, 30, 38, 18, 18]
    assert action.effort_limit[0, BASE_JAW] == pytest.approx(0.4)


def test_loops_nest_and_run_at_least_once():
    inner = Loop(count=3, rows=[Hold(label="a"), Hold(label="b")])
    played = run(
        Loop(count=2, rows=[inner, Loop(count=0, rows=[Hold(label="c")])]), Hold(label="d")
    )
    assert "".join(name for name, _ in groupby(played.rows)) == "abababc" * 2 + "d"


def test_a_loop_reads_its_count_once_and_may_be_endless():
    body = [Move(label="up", goal={Z: lambda m: m.z + 10}, measure={"z": Z}), Hold(label="rest")]
    first = Move(goal={Z: 20}, measure={"z": Z})
    assert visits(run(first, Loop(count=lambda m: m.z / 10, rows=body)), "up") == 2
    assert run(Loop(count=math.inf, rows=[Hold()]), most_ticks=300).ticks == 300


@pytest.mark.parametrize(("reverse", "last"), [(None, [0, 30]), (torch.tensor([True]), [30, 0])])
def test_a_twist_strokes_and_ends_gripping(reverse, last):
    played = run(Twist(label="t", span=30, count=2, reverse=reverse, measure={"r": AUX_JAW}, **AUX))
    phases = [name for name, _ in groupby(played.rows) if name]
    assert (
        phases == [f"t: {phase}" for phase in ("release", "reset", "settle", "re-grip", "turn")] * 2
    )
    assert played.commands[-1, 0, GOAL, AUX_FINGERS].tolist() == last
    assert played.commands[-1, 0, [GOAL, EFFORT], AUX_JAW].tolist() == pytest.approx([0, 0.08])
    assert played.reports[0].measured == {"r": 14}


def test_a_twist_fails_when_its_regrip_closes_on_air():
    reason = run(Twist(label="t", span=30, **AUX), walls=WALLS * 0).reports[0].reason
    assert reason.startswith("row 1 't', re-grip: aux_jaw reached")


@pytest.mark.parametrize(("short_mm", "turns"), [(10, 1), (2.5, 3)])
def test_stop_on_stall_ends_the_strokes_only_for_a_turn_that_is_really_short(short_mm, turns):
    walls = WALLS + short_mm * (torch.arange(7) == AUX_LEFT)
    played = run(Twist(label="t", span=30, count=3, stop_on_stall=True, **AUX), walls=walls)
    assert (played.reports[0].reason, visits(played, "t: turn")) == ("", turns)


def test_only_the_active_envs_press_and_they_end_released():
    start = START.expand(2, 7)
    press = TwistPress(Z, torch.tensor([True, False]), 10, 25, 0.1, 0.5)
    played = play(sequence([Twist(span=30, press=press, **AUX)], start), start)
    assert played.positions[:, :, Z].amin(0).tolist() == pytest.approx([10, 20])
    assert played.commands[-1, :, GOAL, Z].tolist() == [25, 20]
    assert played.commands[-1, :, GOAL, AUX_JAW].tolist() == [17, 0]


def test_carried_measurements_can_be_read():
    with carrying({"r": torch.tensor([33.0])}):
        policy = sequence([Move(goal={Z: lambda m: m.r})])
    assert play(policy).commands[-1, 0, GOAL, Z] == 33


def test_strokes_cover_the_turn_and_none_exceeds_half_a_turn():
    radii = torch.tensor([1.0, 14, 20])
    assert strokes_for_revolutions(1, radii, 45).tolist() == [2, 2, 3]
    assert strokes_for_revolutions(0, radii, 45).tolist() == [1, 1, 1]


ENV = st.fixed_dictionaries(
    {
        "radius": st.sampled_from([0.0, 6.5, 14.0, 19.25]),
        "height": st.floats(0, 50, width=32),
        "count": st.integers(0, 2),
        "reverse": st.booleans(),
        "press": st.booleans(),
        "grip": st.floats(0.03125, 0.5, width=32),
        "speed": st.sampled_from([1500.0, 4000.0]),
        "jam": st.sampled_from([0.0, 8.0]),
    }
)


def play_batch(envs):
    p = {name: torch.tensor([env[name] for env in envs]) for name in envs[0]}
    start, walls = START.expand(len(envs), 7), WALLS.repeat(len(envs), 1)
    walls[:, AUX_JAW], walls[:, AUX_LEFT] = p["radius"], p["jam"]
    twist = Twist(
        **AUX | {"radius": lambda m: m.r, "grip": p["grip"], "clearance": p["grip"] + 2},
        span=lambda m: m.r + 10,
        count=lambda m: strokes_for_revolutions(0.5, m.r, 45),
        reverse=p["reverse"],
        press=TwistPress(Z, p["press"], 5, p["height"], 0.1, 0.5),
        measure={"r": AUX_JAW},
        stop_on_stall=True,
    )
    rows = [
        Probe(group=AUX_JAW, creep=True, grip=p["grip"], measure={"r": AUX_JAW}),
        Loop(count=p["count"], rows=[Move(goal={Z: p["height"]}), twist]),
        Hold(seconds=p["grip"]),
    ]
    return play(sequence(rows, start, approach_speed=p["speed"]), start, walls)


@settings(max_examples=12)
@given(st.lists(ENV, min_size=2, max_size=4))
def test_each_env_of_a_mixed_batch_does_exactly_what_it_does_alone(envs):
    never_skipping = NUMPY._replace(known_equal=TORCH.known_equal, may_have=TORCH.may_have)
    with patch.dict(BY_DEVICE, cpu=never_skipping):
        in_full = play_batch(envs)
    together = play_batch(envs)
    assert together.commands.equal(in_full.commands)
    assert together.reports == in_full.reports
    for index, env in enumerate(envs):
        alone = play_batch([env])
        assert together.ticks[index] == alone.ticks
        assert together.reports[index] == alone.reports[0]
        assert together.commands[: alone.ticks, index].equal(alone.commands[:, 0])


def test_on_torch_as_on_a_gpu_cap_gives_the_same_commands(monkeypatch):
    """There, no tick skips any of its work."""
    on_numpy = play(tasks.make("cap", SIM_HAND, START))
    monkeypatch.delitem(BY_DEVICE, "cpu")
    on_torch = play(tasks.make("cap", SIM_HAND, START))
    assert on_torch.commands.equal(on_numpy.commands)
    assert on_torch.reports == on_numpy.reports


def test_a_step_reads_nothing_back_to_the_host(monkeypatch):
    monkeypatch.delitem(BY_DEVICE, "cpu")

    class Operations(TorchDispatchMode):
        def __torch_dispatch__(self, operation, _, args=(), kwargs=None):
            seen.add(operation.overloadpacket.__name__)
            return operation(*args, **kwargs or {})

    seen = set()
    runner = PolicyRunner(tasks.make("cap", SIM_HAND, START), 50)
    runner.tick(START)
    with Operations():
        runner.tick(START)
    assert "where" in seen
    assert not seen & {"_local_scalar_dense", "nonzero", "equal", "is_nonzero", "masked_select"}


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
def test_cap_runs_on_cuda_as_on_the_cpu_and_never_waits_for_it():
    start, walls = START.expand(3, 7), WALLS * torch.tensor([[0.0], [1], [1.4]])
    played = play(tasks.make("cap", SIM_HAND, start), start, walls)
    runner = PolicyRunner(tasks.make("cap", SIM_HAND, start.cuda()), 50)
    positions, goals = played.positions.cuda(), []
    runner.tick(positions[0])
    torch.cuda.set_sync_debug_mode("error")
    try:
        goals = [runner.tick(position).goal_mm for position in positions[1:]]
    finally:
        torch.cuda.set_sync_debug_mode("default")
    torch.testing.assert_close(torch.stack(goals).cpu(), played.commands[1:, :, GOAL])
    assert runner.state.failed.tolist() == [True, False, False]
