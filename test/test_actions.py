import math

import pytest
import torch
from flow_kit import TRAY, Bench, act, between, box, grasped, on_top, task_of
from pytest import approx  # noqa: PT013

from cartesian_hand_ros.actions import _grasps, _objects
from cartesian_hand_ros.config import AUX_JAW, BASE_JAW
from cartesian_hand_ros.errors import HandError
from cartesian_hand_ros.guard import GRIP_BITE_MM, SUSTAINABLE_EFFORT
from cartesian_hand_ros.model import geometry
from cartesian_hand_ros.pose import angle, distance

CUBE = [0.03, 0.03, 0.03]
DOWN = [math.sqrt(0.5), 0, math.sqrt(0.5), 0]
ANY_YAW = [0, 0, between(-3.1, 3.1)]
PICK_AND_PLACE = [act("pick"), act("place")]


@pytest.fixture
def bench(write):
    return Bench(write)


def pose_goal(a, b, **more):
    def side(letter, what):
        if isinstance(what, list):
            source, params = "pose", {"position": what}
        elif what == "ee":
            source, params = "ee", {"robot_name": "arm"}
        else:
            source, params = "spawnable", {"spawnable_name": what}
        return {f"pose_{letter}_source": source, f"pose_{letter}_params": params}

    return {"stereotype": "pose", "position_tolerance": 0.003} | side("A", a) | side("B", b) | more


@pytest.mark.parametrize("control_hz", [50, 200])
def test_wait_takes_its_time_whatever_the_signal_does(bench, control_hz):
    result = bench.succeeds(
        [act("wait", seconds=0.3)],
        "empty",
        each_tick=lambda _, station: station.guard.signal(),
        control_hz=control_hz,
    )
    assert result.seconds == approx(0.3)


def test_wait_ends_on_the_signal_or_fails_without_it(bench):
    def signal(_, station):
        if station.guard.state.tick == 20:
            station.guard.signal()

    flow = [act("wait", signal=True, timeout=1)]
    assert bench.succeeds(flow, "empty", each_tick=signal).seconds == approx(0.44, abs=0.03)
    late = bench.run(flow, "empty")
    assert "TIMEOUT: no signal came within 1 s" in late.reason
    assert late.seconds == approx(1)


@pytest.mark.parametrize("grip", ["grasp", "crush"])
def test_a_grip_lasts_through_a_wait_at_what_a_servo_can_bear(bench, write, grip):
    write("tasks/crush.py", task_of('Hold(group="base_jaw", goal=0, effort=0.9, seconds=1)'))
    states = []
    held = {"stereotype": "contacts_alive", "object_name": "bottle", "gripper": "base"}
    bench.succeeds(
        [act(grip), act("wait", seconds=2, goal=held)],
        "bottle",
        each_tick=lambda _, station: states.append(station.guard.state),
    )
    waiting = states[-20]  # before the halt that ends every run
    bite = waiting.reading.position_mm - waiting.orders.goal_mm
    assert bite[0, BASE_JAW] == approx(GRIP_BITE_MM, abs=0.3)
    assert waiting.orders.effort_limit[0, BASE_JAW] <= SUSTAINABLE_EFFORT


def test_grasp_and_release_touch_only_their_own_jaw(bench):
    level_with_cap = act("move", joints={"z_stage": 0.015})
    flow = [level_with_cap, act("grasp", gripper="both"), act("release", gripper="aux", width=0.06)]
    result = bench.succeeds(flow, "bottle")
    assert result.measured == approx({"base_contact_mm": 22, "aux_contact_mm": 14}, abs=0.3)
    assert bench.world.thing("bottle").signals["base_grip"].now > 10
    assert bench.world.thing("cap").signals["aux_grip"].now == 0
    assert bench.world.hand.reading.position_mm[0, AUX_JAW] == approx(30, abs=1)


@pytest.mark.parametrize("width", [0.043, 0.044])
def test_a_release_that_is_too_narrow_to_let_go_fails_and_keeps_the_grip(bench, width):
    result = bench.run([act("grasp"), act("release", width=width)], "bottle")
    assert "would not let go" in result.reason
    assert bench.world.thing("bottle").signals["base_grip"].now > 10


def test_grasp_fails_on_nothing(bench):
    reason = bench.run([act("grasp")], "empty").reason
    assert "GRASP_FAIL" in reason
    assert "without touching anything" in reason


def test_a_joint_moves_in_metres_or_says_what_blocks_it(bench):
    slowly = act("move", joints={"aux_left_finger": 0.02}, speed=0.02)
    assert bench.succeeds([slowly], "empty").seconds == approx(1, abs=0.1)
    assert bench.world.thing("hand").joints["aux_left_finger"].now == approx(0.02, abs=0.001)
    reason = bench.run([act("move", joints={"base_jaw": 0.005})], "bottle").reason
    assert "COLLISION" in reason
    assert "base_jaw stalled" in reason


def test_wrist_targets_start_where_it_is_and_keep_to_the_speed(bench):
    targets = [torch.tensor([0.3, 0, 0.15, *DOWN], dtype=torch.float64)]
    pose = {"type": "euler_xyz", "position": [0.4, 0.1, 0.25], "rotation": [0, 0.5, 1]}
    there = pose_goal("ee", [], pose_B_params=pose, rotation_tolerance=0.02)
    bench.succeeds(
        [act("move", pose=pose, speed=0.1, goal=there)],
        each_tick=lambda _, station: targets.append(station.guard.state.orders.wrist[0]),
    )
    stream = torch.stack(targets)
    assert distance(stream[1:], stream[:-1]).max() == approx(0.1 / 50, rel=0.01)
    assert angle(stream[1:], stream[:-1]).max() <= 1.5 / 50


def test_move_goes_to_an_object_with_an_offset(bench):
    bench.succeeds([act("move", target_name="cube", offset=[0, 0, 0.1])])
    assert bench.world.ee[0].tolist() == approx([0.4, -0.05, 0.115, *DOWN], abs=0.002)


def test_unreachable_and_blocked_moves_are_told_apart(bench):
    far = bench.run([act("move", pose={"position": [0.9, 0, 0.2]})])
    assert "IK_FAIL" in far.reason
    assert "0.200 m beyond" in far.reason
    assert bench.world.ee[0, :3].tolist() == approx([0.3, 0, 0.15], abs=1e-4)

    lags = []

    def note(_, station):
        state = station.guard.state
        lags.append(distance(state.orders.wrist, state.reading.wrist))

    under = bench.run([act("move", pose={"position": [0.3, 0, -0.3]})], each_tick=note)
    assert "COLLISION" in under.reason
    assert "IK_FAIL" not in under.reason
    assert max(lags) < 0.09
    assert lags[-1] < 0.002


def test_navigate_carries_the_arm_and_brings_far_things_within_reach(bench):
    scene = bench.scene({"far": box(CUBE, 0.5, 0.8)})
    assert "IK_FAIL" in bench.run([act("pick", object_name="far")], scene).reason

    pose = {"type": "euler_xyz", "position": [0.5, 0.4, 0], "rotation": [0, 0, math.pi / 2]}
    drive = act("navigate", pose=pose, goal=pose_goal("ee", [0.5, 0.7, 0.2]))
    back = act("navigate", pose={"position": [0.5, 0.2, 0]})
    bench.succeeds([drive, act("pick"), back], scene, [grasped("far")])
    assert bench.centre("arm") == approx([0.5, 0.2, 0], abs=1e-6)
    assert bench.centre("far") == approx([0.5, 0.6, 0.095], abs=0.004)


def test_navigate_stops_when_the_hand_meets_a_wall(bench):
    scene = bench.scene({"wall": box([0.02, 1, 0.5], 0.5, 0, fixed=True)})
    assert "COLLISION" in bench.run([act("navigate", pose={"position": [2, 0, 0]})], scene).reason
    assert bench.centre("arm")[0] < 0.3


def test_pick_and_place_work_on_random_draws_and_judge_before_the_retreat(bench):
    near = pose_goal("ee", "tray", position_tolerance=0.02)
    flow = [act("pick", goal=grasped("red_cube")), act("place", goal=near)]
    bench.succeeds(flow, goals=[on_top("red_cube", "tray")], seed=40, n_envs=16)
    assert (bench.world.ee[:, 2] > 0.11).all()
    assert bench.world.thing("red_cube").box[:, 0, 2].tolist() == approx([0.003] * 16, abs=3e-4)


@pytest.mark.parametrize(
    ("item", "parameters"),
    [
        (box([0.15, 0.03, 0.02], rotation=ANY_YAW), {}),
        (box([between(0.01, 0.08), between(0.01, 0.08), 0.006], rotation=ANY_YAW), {}),
        (box([0.05, 0.04, 0.15], between(0.25, 0.5), rotation=ANY_YAW), {}),
        (box(CUBE) | {"shapes": [{"type": "sphere", "radius": 0.015}]}, {}),
        (box(CUBE, rotation=ANY_YAW), {"gripper": "aux", "finger_extension": 0.02}),
    ],
    ids=["bar", "tile", "tower", "ball", "aux"],
)
def test_other_objects_are_picked_and_placed(bench, item, parameters):
    scene = bench.scene({"item": item, "tray": TRAY | {"scale": 1.2}})
    flow = [act("pick", **parameters), act("place")]
    bench.succeeds(flow, scene, [on_top("item", "tray")], seed=0, n_envs=4)
    centres = bench.world.thing("item").pose[:, :2]
    assert (centres - centres.new_tensor([0.4, 0.17])).abs().max() < 0.003


def test_place_reaches_into_a_bin_that_the_hand_does_not_fit(bench):
    shapes = [{"type": "tray", "size": [0.1, 0.1, 0.05], "position": [0, 0, 0.02]}]
    scene = bench.scene({"item": box(CUBE), "bin": TRAY | {"shapes": shapes}})
    bench.succeeds(PICK_AND_PLACE, scene, [on_top("item", "bin") | {"stereotype": "inside"}])


def test_a_tube_taken_from_the_side_can_be_uncapped_and_put_back(bench):
    def cylinder(radius, height):
        shape = {"type": "cylinder", "radius": radius, "height": height}
        return {"mass": 0.03, "shapes": [shape | {"position": [0, 0, height / 2]}]}

    thread = {"parent": "tube", "turns": 0.7, "torque": 0.06}
    tube = cylinder(0.012, 0.1) | {"position": [0.4, -0.15, 0]}
    cap = cylinder(0.013, 0.014) | {"position": [0, 0, 0.101], "thread": thread}
    back = pose_goal("tube", [0.4, -0.15, 0.051])
    flow = [act("pick", object_name="tube", direction="side"), act("cap"), act("place", goal=back)]
    goals = [{"stereotype": kind, "object_name": "cap"} for kind in ("left_thread", "on_thread")]
    bench.succeeds(flow, bench.scene({"tube": tube, "cap": cap}), [*goals, back])


def test_offsets_shape_the_path(bench):
    path = []
    offsets = {"approach_offset": [-0.05, 0, 0.04], "retreat_offset": [0, 0.03, 0.05]}
    bench.succeeds(
        [act("pick", object_name="cube", grasp_offset=[0, 0, 0.005], **offsets)],
        each_tick=lambda _, station: path.append(station.guard.state.reading.wrist[0]),
    )
    assert distance(torch.stack(path), torch.tensor([0.35, -0.05, 0.06])).min() < 0.002
    assert bench.centre("cube") == approx([0.4, -0.02, 0.065], abs=0.003)


ELSEWHERE = [0.25, -0.05, 0.016]


@pytest.mark.parametrize(
    ("place", "finals", "ends_at"),
    [
        (act("place"), [], [0.4, 0.17]),
        (act("place"), [on_top("cube", "tray"), on_top("red_cube", "cube")], [0.4, -0.05]),
        (
            act("place", goal=pose_goal("red_cube", ELSEWHERE)),
            [on_top("red_cube", "cube")],
            ELSEWHERE,
        ),
        (
            act("place", target_name="tray", offset=[0.02, 0, 0]),
            [on_top("red_cube", "cube")],
            [0.42, 0.17],
        ),
    ],
    ids=["scene", "final goal", "own goal", "parameter"],
)
def test_place_takes_the_most_direct_word_on_its_target(bench, place, finals, ends_at):
    result = bench.run([act("pick", object_name="red_cube"), place], goals=finals)
    assert [action.success for action in result.actions] == [True, True]
    assert bench.centre("red_cube")[:2] == approx(ends_at[:2], abs=0.002)


def test_place_turns_the_object_to_a_pose(bench):
    pose = {"type": "euler_xyz", "position": ELSEWHERE, "rotation": [0, 0, 0.6]}
    there = pose_goal("cube", [], pose_B_params=pose, rotation_tolerance=0.02)
    bench.succeeds([act("pick"), act("place", pose=pose)], goals=[there])


@pytest.mark.parametrize(
    ("item", "flow", "reason"),
    [
        (box([0.12, 0.13, 0.03]), PICK_AND_PLACE, "GRASP_FAIL: item is 0.120 m wide"),
        (box([0.05] * 3, mass=2), [act("pick", effort=0.01)], "SLIP: item is not in"),
        (box([0.05] * 3, mass=2), [act("pick", effort=0.03), act("place")], "SLIP: item fell"),
        (box(CUBE), [act("place")], "NOT_HOLDING"),
        (box(CUBE), [act("pick", grasp_offset=[0, 0, -0.02])], "COLLISION: approach"),
        (box(CUBE), [act("pick"), act("place", pose={"position": [1, 0, 0]})], "IK_FAIL"),
    ],
)
def test_pick_and_place_fail_with_the_true_reason(bench, item, flow, reason):
    scene = bench.scene({"item": item, "tray": TRAY})
    assert reason in bench.run(flow, scene, [on_top("item", "tray")]).reason


def test_pick_does_not_drop_one_object_for_another(bench):
    result = bench.run([act("pick", object_name="cube"), act("pick", object_name="red_cube")])
    assert "already holds cube" in result.reason
    assert bench.world.thing("cube").signals["base_grip"].now > 0


@pytest.mark.parametrize(
    ("action", "scene", "message"),
    [
        (act("pick", object_name="bottle"), "bottle", "needs an arm, but the scene bottle has"),
        (act("move", pose={"position": [0, 0, 0]}), "empty", "needs an arm"),
        (act("navigate", pose={"position": [0, 0, 0]}), "empty", "needs an arm"),
        (act("navigate", pose={"position": [0, 0, 1]}), "tabletop", "pose: .*on the floor"),
        (act("pick"), "tabletop", "object_name: required, as no goal"),
        (act("pick", object_name="tray"), "tabletop", "object_name: tray is fixed"),
        (act("pick", object_name="cube", finger_extension=20), "tabletop", "0.055 m at most"),
        (act("place", target_name="try"), "tabletop", r"target_name: .*did you mean tray\?"),
        (act("move"), "empty", "give one of joints, pose and target_name"),
        (act("move", joints={"z_stag": 0}), "empty", "z_stag: .*did you mean z_stage"),
        (act("move", joints={"z_stage": 20}), "empty", "z_stage: travels from 0 to 0.05 m"),
        (act("move", joints={"z_stage": 0}, offset=[0, 0, 1]), "empty", "offset: not used"),
        (act("grasp", effort=0.8), "empty", "effort: 0.8 is above 0.4"),
        (act("release", width=40), "empty", "width: the jaw opens to 0.1 m"),
        (act("wait"), "empty", "either seconds or signal"),
        (act("wait", seconds=1, timeout=2), "empty", "timeout is for signal"),
    ],
)
def test_bad_parameters_are_refused_before_anything_moves(bench, action, scene, message):
    with pytest.raises(HandError, match=message):
        bench.run([act("wait", seconds=0), action], scene)
    assert bench.events == []


def test_targets_that_cannot_be_inferred_are_refused(bench):
    scene = bench.scene({"a": box(CUBE), "b": box(CUBE, y=0.1)})
    with pytest.raises(HandError, match=r"(?s)goals name a, b.*target_name: required"):
        bench.run(PICK_AND_PLACE, scene, [grasped("a"), grasped("b")])


def test_grasps_are_planned_for_the_hand_that_is_modelled():
    [pad] = next(link for link in geometry.LINKS if link.name == "base_left_pad").collision
    tip = pad.centre[0] + pad.size[0] / 2 - geometry.END_EFFECTOR[0]
    planned = (_grasps.FINGERTIP_M, _grasps.PAD_EDGE_M, _objects.AUX_HEIGHT_M)
    assert planned == approx((tip, pad.size[2] / 2, geometry.AUX_HEIGHT), abs=1e-4)
