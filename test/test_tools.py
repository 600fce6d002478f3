"""The tasks that work tools, and what their scenes and goals add. See also test_conformance.py."""

import math
from pathlib import Path

import pytest
import torch
from test_goals import judge, recorded, world
from test_sim import Bench
from toy_hand import START, WALLS, play

from cartesian_hand_ros import backends, tasks
from cartesian_hand_ros.arrays import BY_DEVICE
from cartesian_hand_ros.config import AUX_FINGERS, AUX_JAW, BASE_JAW, HAND_3, HANDS, SIM_HAND, Z
from cartesian_hand_ros.errors import HandError
from cartesian_hand_ros.guard import SUSTAINABLE_EFFORT
from cartesian_hand_ros.tasks import screwdriver
from cartesian_hand_ros.world import Thing

TOOLS = ["screwdriver", "pipette", "syringe", "scissors", "tilt", "rotate_object"]
SCENES = Path(tasks.__file__).parents[1] / "scene"


def perform(task, hand=None, seed=None, n_envs=1, scene=None, **overrides):
    """The results, the world at the end, and the hand's state at each tick."""
    states, stations = [], set()

    def watch(_, station):
        stations.add(station)
        states.append(station.guard.state)

    results = backends.run(
        task, hand=hand, scene=scene, seed=seed, n_envs=n_envs, overrides=overrides, on_tick=watch
    )
    return results, stations.pop().observe(), states


def unmet(result):
    return [goal.name for goal in result.goals if not goal.satisfied]


@pytest.mark.parametrize("task", [*TOOLS, "child_safe_cap"])
def test_on_the_stiffest_hand_it_works_and_no_servo_is_too_weak_or_strains_for_long(task):
    floor = HAND_3.effort_floor()
    assert all((hand.effort_floor() <= floor).all() for hand in HANDS.values())
    [result], _, states = perform(task, HAND_3)
    assert (result.reason, result.verified) == ("", True)
    effort = torch.cat([state.orders.effort_limit for state in states])
    assert task not in TOOLS or (effort >= floor).all()  # the cap tasks grip gently, as told
    assert (effort <= floor.clamp(min=SUSTAINABLE_EFFORT)).all()
    goal = torch.cat([state.orders.goal_mm for state in states])
    position = torch.cat([state.reading.position_mm for state in states])
    speed = torch.cat([state.velocity_mm_s for state in states]).abs()
    straining = ((goal - position).abs() > 2.5) & (speed < 0.3) & (effort > SUSTAINABLE_EFFORT)
    assert not straining.unfold(0, 75, 1).all(-1).any()  # 1.5 s, and a servo trips after 2 s


def test_cw_picks_the_direction_and_the_press_in_each_env():
    cw = torch.tensor([True, False])
    results, end, states = perform("screwdriver", n_envs=2, cw=cw, cycles=1)
    assert list(map(unmet, results)) == [
        ["screw_driven_in"],
        ["screw_drawn_out"],
    ]  # too few strokes
    screw = end.things["screw"]
    turned, risen = (
        quantity.now - quantity.since["flow"].first
        for quantity in (screw.joints["thread"], screw.signals["clearance"])
    )
    assert turned.tolist() == pytest.approx([-40 / 12, 40 / 12], abs=0.25)
    assert risen.tolist() == pytest.approx((turned * 0.00125 / math.tau).tolist(), abs=1e-4)
    lowest = torch.stack([state.orders.goal_mm[:, Z] for state in states[50:]]).amin(0)
    assert lowest.tolist() == [8, 10]
    squeeze = torch.stack([state.orders.effort_limit[:, BASE_JAW] for state in states])
    assert squeeze.max() <= 0.0501


def test_in_one_batch_a_stall_is_a_screw_that_is_home_going_in_and_stuck_coming_out():
    def seized(_, was, moved):
        gripped = was[:, AUX_JAW, None] <= WALLS[0, AUX_JAW]
        return torch.where(gripped & (torch.arange(7) > AUX_JAW), was, moved)

    start, cfg = START.expand(2, 7), screwdriver.Config(cw=torch.tensor([True, False]), cycles=1)
    home, stuck = play(screwdriver.build(SIM_HAND, start, cfg), start, disturb=seized).reports
    assert home.reason == ""
    assert "'turn': aux_left_finger stalled" in stuck.reason


def test_unscrewing_is_judged_as_unscrewing():
    [result], *_ = perform("screwdriver", cw="false")
    assert (result.success, [goal.name for goal in result.goals]) == (True, ["screw_drawn_out"])


def test_a_pipette_keeps_its_tip_unless_the_ejector_goes_all_the_way():
    [result], *_ = perform("pipette", eject_z=20, press_seconds=0.5)
    assert unmet(result) == ["ejector_pressed", "tip_in_bin"]


def test_one_pull_does_not_fill_a_syringe():
    [result], end, _ = perform("syringe", pull_strokes=1, reveal_s=0)
    assert unmet(result) == ["drawn"]
    drawn = end.things["syringe"].joints["plunger"].since["flow"].high
    assert drawn == pytest.approx(0.015, abs=0.001)


def test_a_blocked_syringe_is_a_failure_that_needs_no_perception(write):
    shipped = (SCENES / "syringe.yaml").read_text()
    stiff = write("scenes/stiff.yaml", shipped.replace("{min: 6, max: 24}", "70"))
    [result], *_ = perform("syringe", scene=stiff, pull_strokes=1, reveal_s=0, push_torque=40)
    assert "'push': z_stage" in result.reason


def test_scissors_cut_as_often_as_told():
    [result], _, states = perform("scissors", num_cuts=3)
    assert result.success
    is_open = torch.stack([state.reading.position_mm[0, Z] > 25 for state in states])
    assert (is_open[1:] & ~is_open[:-1]).sum() == 3


def test_scissors_that_start_open_are_shut_and_opened_again(write):
    shipped = (SCENES / "scissors.yaml").read_text()
    text = shipped.replace("limits: [0, 1]", "limits: [0, 1]\n        start: 0.3")
    scene = write("scenes/ajar.yaml", text)
    with pytest.raises(HandError, match="handle_offset of at least their travel"):
        perform("scissors", scene="ajar", normally_closed=False)
    _, end, _ = perform("scissors", scene=scene, normally_closed=False, handle_offset=25, travel=20)
    pivot = end.things["scissors"].joints["pivot"]
    assert pivot.since["flow"].low < 0.01
    assert pivot.now > 0.2  # of 0.3; the handles slip a little in the pads


def test_rods_of_any_size_roll_by_the_angle_asked_for():
    results, end, _ = perform("rotate_object", seed=3, n_envs=3, angle=90, cycles=1)
    spin = end.things["rod"].signals["spin"].since["flow"]
    assert (spin.high - spin.low).tolist() == pytest.approx([math.pi / 2] * 3, abs=0.05)
    assert [unmet(result) for result in results] == [["rod_rolled"]] * 3


def test_tilt_follows_its_formula():
    _, end, _ = perform("tilt", tilt_mm=20, z_offset=20)
    w, _, y, _ = end.things["rod"].pose[0, 3:].tolist()
    assert 2 * math.atan2(y, w) == pytest.approx(math.atan(20 / (64 + 20)), abs=0.03)


@pytest.fixture(params=["numpy", "torch"])
def either_library(request, monkeypatch):
    if request.param == "torch":
        monkeypatch.delitem(BY_DEVICE, "cpu")


@pytest.mark.filterwarnings("ignore:The given NumPy array is not writable")
def test_spin_counts_whole_turns_and_is_restored(either_library):
    bench = Bench("rod")
    bench.stroke(span=40)
    saved, once = bench.sim.snapshot(), bench.world.things["rod"].signals["spin"].now
    bench.stroke(span=40)
    assert (
        math.tau < bench.world.things["rod"].signals["spin"].now == pytest.approx(80 / 12, rel=0.05)
    )
    bench.sim.restore(saved)
    assert bench.world.things["rod"].signals["spin"].now == once


@pytest.mark.filterwarnings("ignore:The given NumPy array is not writable")
def test_only_a_whole_stroke_there_and_back_counts(either_library):
    bench = Bench("pipette")
    twice = "strokes_at_least, object_name: pipette, joint_name: plunger, min_strokes: 2"
    bench.move({BASE_JAW: 0, Z: 50}, 1.0)
    bench.move({AUX_JAW: 0, **dict.fromkeys(AUX_FINGERS, 0)}, 1.0)
    made = []
    for z in (36, 50, 20, 36, 20, 50, 20, 50):  # the plunger's stroke is from 42 to 30
        bench.move({Z: z}, 0.9, effort=0.08)
        [passed], [message] = judge(twice, bench.world)
        made.append((int(message.split()[4]), passed))
    assert made == [(0, False)] * 5 + [(1, False)] * 2 + [(2, True)]


def test_the_new_goals_have_limits_on_both_sides():
    angle = recorded((9, 1), (9, 17), (9, 8), (9, 1))
    height = recorded((0, -0.002), (0, 0.002), (0, -0.002), (0, 0))
    signals = {"clearance": height, "spin": angle, "thread/out": recorded(*[(1, 0)] * 4)}
    state = world(4, screw=Thing(joints={"thread": angle}, signals=signals))
    screwed = "screwed, object_name: screw, min_angle: 7, min_advance: 0.001, direction:"
    assert judge(f"{screwed} in", state)[0] == [True, False, False, False]
    assert judge(f"{screwed} out", state)[0] == [False, True, False, False]
    assert judge("rolled, object_name: screw, angle: 1", state)[0] == [False, False, True, False]
    assert judge("rolled, object_name: screw, angle: 8", state)[0] == [True, True, False, True]
    only_came_back = "strokes_at_least, object_name: screw, joint_name: thread"
    assert judge(only_came_back, state)[0] == [False] * 4


@pytest.mark.parametrize(
    ("goal", "remedy"),
    [
        ("rolled, object_name: pipette, angle: 1", "set track_spin"),
        ("strokes_at_least, object_name: pipette, joint_name: knob", "it needs limits"),
    ],
)
def test_a_goal_says_what_its_object_lacks(goal, remedy):
    with pytest.raises(HandError, match=remedy):
        judge(goal, Bench("pipette").world)
