"""Each goal, on small worlds whose envs lie on both sides of its limits."""

import math
from dataclasses import replace

import pytest
import torch

from cartesian_hand_ros.config import AUX_JAW, BASE_JAW
from cartesian_hand_ros.errors import HandError, UnknownNameError
from cartesian_hand_ros.goals import UnobservableError, parse_goal, stereotypes
from cartesian_hand_ros.hand import HandState, Reading
from cartesian_hand_ros.policy import Action
from cartesian_hand_ros.world import History, Quantity, Thing, WorldState, hand_alone

NAN = math.nan
UPRIGHT = (1, 0, 0, 0)
QUARTER_TURN = (0.5**0.5, 0, 0, 0.5**0.5)  # about z


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("CARTESIAN_HAND_HOME", str(tmp_path))
    (tmp_path / "goals").mkdir()
    return tmp_path / "goals"


def tensor(*rows):
    return torch.tensor(rows, dtype=torch.float64)


def hand(*jaws, dof=BASE_JAW, **reading):
    """Each env's jaw is its position, goal and velocity in millimetres, then its effort."""
    values = torch.zeros(4, len(jaws), 7)
    values[:, :, dof] = torch.tensor(jaws, dtype=torch.float32).T
    position, goal, velocity, effort = values
    orders = Action(goal, torch.ones_like(goal), effort)
    return HandState(0, Reading(position, **reading), velocity, goal > math.inf, orders)


def world(n, ee=None, **things):
    return WorldState(hand(*[(0, 0, 0, 0)] * n), things, "rig", "left", ee)


def recorded(*series, action_from=0):
    """The quantity that took, in each env, one series of values."""
    values = tensor(*series)

    def history(part):
        falls = ((part[:, :-1] > 0) & (part[:, 1:] == 0)).sum(1)
        return History(part[:, 0], part.amin(1), part.amax(1), falls)

    spans = {"flow": history(values), "action": history(values[:, action_from:])}
    return Quantity(values[:, -1], spans)


def judge(fields, state):
    verdict = parse_goal(f"{{stereotype: {fields}}}").check(state)
    flags = verdict.satisfied.tolist()
    return flags, [verdict.message(env) for env in range(len(flags))]


def boxes(*spans):
    return Thing(box=tensor(*spans))


EE_AT_PART = (
    "pose_A_params: {robot_name: rig, arm_name: left}, pose_B_params: {spawnable_name: part}"
)


def test_pose_offsets_turn_with_b():
    part = Thing(pose=tensor(*[(1, 0, 0, *QUARTER_TURN)] * 4))
    ee = tensor(
        (1, 0.1, 0, 0.5, 0.5, 0.5, 0.5),
        (1.1, 0, 0, 0.5, 0.5, 0.5, 0.5),  # moved along the world's x
        (1, 0.1, 0, 0.5, 0.5, -0.5, 0.5),  # turned about the world's x
        (1, 0.1, 0, 0, 0, 0, 0),
    )
    goal = f"pose, {EE_AT_PART}, position_offset: [0.1, 0, 0], rotation_offset: [0.71, 0.71, 0, 0]"
    state = world(4, ee, part=part)
    flags, messages = judge(f"{goal}, position_tolerance: 1e-6, rotation_tolerance: 0.1", state)
    assert flags == [True, False, False, False]
    assert messages[1].startswith(
        "the end effector is at [1.1000, 0.0000, 0.0000], 0.1414 m from the target "
        "[1.0000, 0.1000, 0.0000] (tolerance 1e-06 m)"
    )
    assert judge(f"{goal}, position_tolerance: 0.1", state)[0] == [True, False, True, True]
    assert judge(f"{goal}, rotation_tolerance: 0.1", state)[0] == [True, True, False, False]


def test_pose_against_a_literal():
    part = Thing(pose=tensor((1, 2, 3, *QUARTER_TURN), (1, 2, 3, *UPRIGHT)))
    goal = (
        "pose, rotation_tolerance: 0.01, pose_A_source: spawnable, "
        "pose_A_params: {spawnable_name: part}, pose_B_source: pose, "
        "pose_B_params: {type: euler_xyz, position: [1, 2, 3], rotation: [0, 0, 1.57]}"
    )
    assert judge(goal, world(2, part=part))[0] == [True, False]


def cube(x, z):
    return [(x - 0.01, -0.01, z), (x + 0.01, 0.01, z + 0.02)]


TRAY = [(-0.1, -0.1, 0), (0.1, 0.1, 0.05)]
PAIR = "object_A_name: part, object_B_name: tray"


def test_on_top():
    cubes = [cube(0, 0.05), cube(0.09, 0.003), cube(0, 0.08), cube(0.11, 0.05)]
    cubes += [cube(0, -0.02), cube(0, 0.0001)]
    state = world(6, part=boxes(*cubes), tray=boxes(*[TRAY] * 6))
    flags, messages = judge(f"on_top, {PAIR}", state)
    assert flags == [True, True, False, False, False, False]
    assert "+0.0300 m from the top of tray (target 0 m, tolerance 0.02 m)" in messages[2]
    assert "0.0100 m off the outline of tray" in messages[3]
    assert "beneath" in messages[4]
    flags, _ = judge(f"on_top, {PAIR}, horizontal_check_mode: center_distance", state)
    assert flags == [True] + [False] * 5


def test_inside():
    cubes = boxes(cube(0, 0.01), cube(0, 0.033), cube(-0.1, 0.01))
    state = world(3, part=cubes, tray=boxes(*[TRAY] * 3))
    assert judge(f"inside, {PAIR}", state)[0] == [True, False, False]
    flags, messages = judge(f"inside, {PAIR}, max_offset: 0.005", state)
    assert flags == [True, True, False]
    assert "0.0100 m out of tray on the -x side (target 0 m, tolerance 0.005 m)" in messages[2]


def test_grasped_needs_nearness_and_a_squeeze():
    goal = "grasped, robot_name: rig, object_name: part"
    part = Thing(pose=tensor(*[(0, 0, z, *UPRIGHT) for z in (0.05, 0.05, 0.1)]))
    state = world(3, tensor(*[(0, 0, 0, *UPRIGHT)] * 3), part=part)
    state = replace(state, hand=hand((9, 7, 0, 0.3), (9, 9, 0, 0.3), (9, 7, 0, 0.3)))
    assert judge(goal, state)[0] == [True, False, False]
    assert judge(f"{goal}, require_contact: false", state)[0] == [True, True, False]
    # Contacts show that the first env's jaw squeezes something else.
    grips = {"base_grip": Quantity(tensor(0, 0, 0)), "aux_grip": Quantity(tensor(0, 2, 2))}
    state = replace(state, things={"part": replace(part, signals=grips)})
    assert judge(goal, state)[0] == [False, True, False]


def test_holding_measures_the_whole_gap():
    jaws = [(15, 13, 0.12, 0.3), (15, 15, 0, 0.3), (15, 0, -3, 0.3), (15, 13, 0, 0)]
    jaws += [(0.1, -2, 0, 0.3), (25, 23, 0, 0.3)]
    state = hand_alone(hand(*jaws, dof=AUX_JAW))
    assert judge("holding", state)[0] == [True, False, False, False, False, True]
    assert not any(judge("holding, gripper: base", state)[0])
    assert not any(judge("holding, gripper: both", state)[0])
    flags, messages = judge("holding, gripper: aux, min_width: 0.028, max_width: 0.032", state)
    assert flags == [True] + [False] * 5
    assert "not squeezing" in messages[1]
    assert "still moving" in messages[2]
    assert "0.0500 m (target: stalled at 0.028 m to 0.032 m)" in messages[5]


def test_holding_trusts_no_faulty_or_unzeroed_hand():
    jaws = [(15, 13, 0, 0.3)] * 2
    flags, messages = judge("holding", hand_alone(hand(*jaws, faults={1: "overload"})))
    assert flags == [True, False]
    assert "overload" in messages[1]
    assert judge("holding", hand_alone(hand(*jaws, zeroed=False)))[0] == [False, False]


def test_the_hand_is_an_articulated_object():
    goal = (
        "articulated_joint_state, object_name: hand, joint_positions: {base_jaw: 0.02, z_stage: 0}"
    )
    flags, messages = judge(goal, hand_alone(hand((20.5, 0, 0, 0), (18, 0, 0, 0))))
    assert flags == [True, False]
    assert (
        messages[1] == "base_jaw of hand is at 0.0180 (target 0.02, error 0.0020, tolerance 0.001)"
    )


def test_sweep_looks_back_over_its_span():
    state = world(2, door=Thing(joints={"hinge": recorded((0, 2, 0), (-1, 1, 1), action_from=1)}))
    goal = "sweep_at_least, object_name: door, joint_name: hinge, min_sweep: 1.5"
    assert judge(goal, state)[0] == [True, True]
    assert judge(f"{goal}, since: action", state)[0] == [True, False]


def test_contacts_alive():
    grip = recorded((0, 3, 3, 3), (0, 3, 0, 3), (0, 3, 3, 0), (0, 0, 0, 0))
    state = world(4, jar=Thing(signals={"base_grip": grip}))
    goal = "contacts_alive, object_name: jar, gripper: base"
    flags, messages = judge(goal, state)
    assert flags == [True, False, False, False]
    assert "lost jar" in messages[1]
    assert "never pinched jar" in messages[3]
    assert judge(f"{goal}, max_losses: 1", state)[0] == [True, True, False, False]


def test_contact_forces():
    base, aux = recorded((6, 6), (6, 0), (0, 6), (1, 1)), recorded(*[(0, 0)] * 4)
    state = world(4, egg=Thing(signals={"base_force": base, "aux_force": aux}))
    above = "contact_force_above, object_name: egg, min_force: 5"
    assert judge(above, state)[0] == [True, True, True, False]
    assert judge(f"{above}, measure: lowest", state)[0] == [True, False, False, False]
    assert judge(f"{above}, measure: present", state)[0] == [True, False, True, False]
    flags, messages = judge("contact_force_below, object_name: egg, max_force: 5", state)
    assert flags == [False, False, False, True]
    assert messages[1].endswith("egg in this flow is 6.00 N (target: at most 5 N)")


def test_thread_goals():
    """Off and back on, stuck, left off, put back loosely, and off from the start."""
    threaded = recorded((1, 0, 1), (1, 1, 1), (1, 0, 0), (1, 0, 1), (0, 0, 1))
    angle = recorded((0, 9, 0.2), (0, 0.03, 0.03), (0, 9, 0), (0, 9, 2), (9, 9, 0))
    clearance = recorded((0, 0.02, 0), (0, 0, 0), (0, 0.02, 0.02), (0, 0.001, 0), (0, 0, 0))
    signals = {"threaded": threaded, "clearance": clearance}
    state = world(5, cap=Thing(joints={"thread": angle}, signals=signals))
    flags, messages = judge("left_thread, object_name: cap", state)
    assert flags == [True, False, True, True, False]
    assert messages[1] == "cap never came off its thread: it turned 0.03 rad"
    lifted = "lifted_clear, object_name: cap, min_height: 0.005"
    assert judge(lifted, state)[0] == [True, False, True, False, False]
    assert judge("on_thread, object_name: cap", state)[0] == [True, True, False, False, True]
    assert judge("off_thread, object_name: cap", state)[0] == [False, False, True, False, False]


ON_OBJECTS = [
    f"pose, position_tolerance: 1, {EE_AT_PART}",
    f"on_top, {PAIR}",
    f"inside, {PAIR}",
    "grasped, robot_name: rig, object_name: part",
    "articulated_joint_state, object_name: part, joint_positions: {thread: 0}",
    "sweep_at_least, object_name: part, joint_name: thread, min_sweep: 1",
    "contacts_alive, object_name: part",
    "contact_force_above, object_name: part, min_force: 1",
    "contact_force_below, object_name: part, max_force: 1",
    "left_thread, object_name: part",
    "lifted_clear, object_name: part, min_height: 1",
    "on_thread, object_name: part",
    "off_thread, object_name: part",
    "screwed, object_name: part, direction: in, min_angle: 1",
    "rolled, object_name: part, angle: 1",
    "strokes_at_least, object_name: part, joint_name: thread",
]
SERVICE = "service, service_name: /camera/check, extra_parameters: {area: 1e-7, label: é}"


def filled(value):
    quantity = recorded((value, value))
    names = ["threaded", "clearance", "base_grip", "aux_grip", "base_force", "aux_force"]
    names += ["spin", "thread/out"]
    pose, box = torch.full((1, 7), value), torch.full((1, 2, 3), value)
    thing = Thing(pose, box, {"thread": quantity}, dict.fromkeys(names, quantity))
    return replace(world(1, pose, part=thing, tray=thing), hand=hand((value,) * 4))


def test_every_stereotype_survives_json():
    goals = [parse_goal(f"{{stereotype: {each}}}") for each in [*ON_OBJECTS, "holding", SERVICE]]
    assert sorted(goal.stereotype for goal in goals) == stereotypes()
    assert [parse_goal(goal.model_dump_json()) for goal in goals] == goals
    assert [goal.remote_service for goal in goals if goal.remote_service] == ["/camera/check"]


@pytest.mark.parametrize("goal", [*ON_OBJECTS, "holding"])
def test_a_world_of_zeros_can_be_judged_and_nan_never_passes(goal):
    assert judge(goal, filled(0.0))[1][0]
    assert judge(goal, filled(NAN))[0] == [False]


@pytest.mark.parametrize("goal", ON_OBJECTS)
def test_unknown_and_unobservable_objects_are_told_apart(goal):
    ee = torch.zeros(1, 7)
    with pytest.raises(UnknownNameError, match="did you mean parts"):
        judge(goal, world(1, ee, parts=Thing(), tray=Thing()))
    with pytest.raises(UnobservableError):
        judge(goal, world(1, ee, part=Thing(), tray=Thing()))


@pytest.mark.parametrize(
    ("goal", "why"),
    [
        ("sweep_at_least, object_name: hand, joint_name: z_stage, min_sweep: 1", "history"),
        ("grasped, robot_name: hand, object_name: hand", "end effector"),
        (SERVICE, "over ROS"),
    ],
)
def test_what_a_bare_hand_cannot_tell(goal, why):
    with pytest.raises(UnobservableError, match=why):
        judge(goal, hand_alone(hand((0, 0, 0, 0))))


@pytest.mark.parametrize(
    ("goal", "why"),
    [
        (f"pose, {EE_AT_PART}", "every pose passes"),
        (f"pose, {EE_AT_PART}, rotation_tolerance: 5", "5 degrees are 0.0873 radians"),
        (f"pose, {EE_AT_PART}, rotation_tolerance: 1, rotation_offset: [1, 0, 0, 1]", "length"),
        (f"pose, {EE_AT_PART}, position_tolerance: 1, pose_B_source: ee", "B_params.robot_name"),
        ("inside, object_A_name: part, object_B_name: part", "both 'part'"),
        ("holding, min_width: 0.03, max_width: 0.02", "below min_width"),
        ("articulated_joint_state, object_name: part, joint_positions: {}", "at least 1"),
        ("articulated_joint_state, object_name: part, joint_positions: {tread: 1}", "mean thread"),
        ("grasped, robot_name: rig, object_name: part, max_distance: 0", "greater than 0"),
        ("grasped, robot_name: rigg, object_name: part", "unknown robot"),
        ("grasped, robot_name: rig, arm_name: right, object_name: part", "unknown arm"),
        ("ontop", "did you mean on_top"),
        ("_goal", "unknown goal stereotype"),
    ],
)
def test_refusals(goal, why):
    with pytest.raises(HandError, match=why):
        judge(goal, filled(0.0))


HIGH = """
from . import Goal, Verdict

class High(Goal):
    height: float = {}

    def check(self, world):
        return Verdict(world.thing("part").pose[:, 2] > self.height, str)
"""


def test_a_users_file_is_a_stereotype_as_soon_as_it_is_saved(folder):
    (folder / "broken.py").write_text("1 / 0")
    (folder / "empty.py").write_text("from . import Goal")
    with pytest.raises(HandError, match="unknown goal stereotype"):
        judge("high", filled(2.0))
    (folder / "high.py").write_text(HIGH.format(1))
    assert judge("high", filled(2.0))[0] == [True]
    (folder / "high.py").write_text(HIGH.format(30))
    assert judge("high", filled(2.0))[0] == [False]
    with pytest.raises(HandError, match=r"ZeroDivisionError.*broken\.py, line 1"):
        judge("broken", filled(2.0))
    with pytest.raises(HandError, match="must define one Goal subclass"):
        judge("empty", filled(2.0))
