"""A cell's file, what a plan makes of it, TF look-ups and objects' sizes, all in this process."""

import math

import numpy as np
import pytest
import torch
from scipy.spatial.transform import Rotation

from cartesian_hand_ros.backends import open_station
from cartesian_hand_ros.errors import HandError
from cartesian_hand_ros.flow.job import Job
from cartesian_hand_ros.flow.plan import plan
from cartesian_hand_ros.ros.frames import FrameTree, Sighting, floor_pose
from cartesian_hand_ros.scene.cell import read_cell
from cartesian_hand_ros.sim.sizes import Sizes

BARE = "version: 1\nworld_frame: map\n"
ARM = BARE + (
    "end_effector_frame: tip\n"
    "arm: {base_frame: a, tool_frame: b, workspace: {min: [0, 0, 0], max: [1, 1, 1]}}\n"
)
SEEING = ARM + "perception: {scene: bottle}\nnavigation: {base_frame: floor}\n"
CHEST = """
version: 1
objects:
  chest:
    position: [1, 0, 0]
    rotation: [0.3, 0.2, 0.1]
    fixed: true
    shapes: [{type: box, size: [0.1, 0.2, 0.05], position: [0.3, 0, 0]}]
    parts:
      lid:
        joint: hinge
        axis: [0, 1, 0]
        shapes: [{type: cylinder, radius: 0.02, height: 0.2, position: [0.1, 0, 0.2]}]
"""


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (ARM.replace(", workspace: {min: [0, 0, 0], max: [1, 1, 1]}", ""), "workspace: required"),
        (ARM.replace("[1, 1, 1]", "[1, 0, 1]"), "must be below max"),
        (ARM.replace("[1, 1, 1]", "[600, 400, 400]"), "less than or equal to 10"),
        (ARM.replace("end_effector_frame: tip\n", ""), "end_effector_frame: required with an arm"),
        (ARM.replace("a,", "a, speed: 100,"), "cell.yaml:4: arm.speed"),
        (ARM.replace("a,", "a, target_topic: a-b,"), "arm.target_topic"),
        (ARM.replace("version: 1", "version: 2"), "version"),
        (BARE + "perception: {scene: botle}", "did you mean bottle"),
        (BARE + "perception: {scene: gone.yaml}", "gone.yaml"),
        (BARE + "perception: {scene: bottle, frames: {capp: x}}", "did you mean cap"),
        (BARE + "perception: {scene: bottle, joints: {thread: x}}", "cap/thread"),
    ],
)
def test_a_bad_cell_file_is_refused_with_the_cause(write, text, reason):
    with pytest.raises(HandError, match=reason):
        read_cell(write("cell.yaml", text))


@pytest.fixture(scope="module")
def rig():
    return open_station(scene="tabletop").rig()


@pytest.fixture
def planned(rig, write):
    def planned(text, action, goals="[]"):
        cell = read_cell(write("cell.yaml", text + "allow_simulated_hand: true"))
        job = Job.of(f"task: {{name: t, actions: [{{name: a, {action}}}], goals: {goals}}}")
        return plan(job, rig.in_cell(cell))

    return planned


THERE = "extra_parameters: {pose: {position: [1, 0, 0]}}"


@pytest.mark.parametrize(
    ("action", "needs"),
    [
        ("stereotype: cap", set()),
        ("stereotype: move, extra_parameters: {joints: {z_stage: 0.01}}", set()),
        (f"stereotype: move, {THERE}", {"wrist"}),
        ("stereotype: pick, extra_parameters: {object_name: bottle}", {"wrist"}),
        (f"stereotype: navigate, {THERE}", {"base"}),
        ("stereotype: grasp, wait_robot_stopped: true", {"watch"}),
    ],
)
def test_a_plan_knows_what_it_needs_of_the_cell(planned, action, needs):
    assert planned(SEEING, action).needs == needs


@pytest.mark.parametrize(
    ("text", "action", "reason"),
    [
        (BARE, f"stereotype: move, {THERE}", "needs an arm, but the cell has none"),
        (ARM, f"stereotype: navigate, {THERE}", "the cell has no navigation"),
        (ARM, "stereotype: pick", "the cell has no perception"),
        (SEEING, f"stereotype: navigate, {THERE[:-1]}, speed: 0.1}}", "Nav2 keeps to its own"),
        (SEEING, "stereotype: grasp, save_snapshot: true", "only a simulation"),
        (SEEING, "stereotype: grasp, retry_config: {rules: [{rollback_state: true}]}", "roll back"),
    ],
)
def test_what_the_cell_cannot_do_is_refused(planned, text, action, reason):
    with pytest.raises(HandError, match=reason):
        planned(text, action)


def test_a_simulated_hand_commands_no_real_arm_unasked(rig, write):
    with pytest.raises(HandError, match=r"simulated \(mujoco\), but its cell is real"):
        rig.in_cell(read_cell(write("cell.yaml", ARM)))


def test_a_scenes_goal_that_cannot_be_seen_is_skipped_and_a_flows_own_never(planned):
    [step] = planned(SEEING, "stereotype: cap").steps
    assert (step.goals, step.unobserved) == ([], True)
    with pytest.raises(HandError, match="cap has no thread that can be observed"):
        planned(SEEING, "stereotype: cap", "[{stereotype: on_thread, object_name: cap}]")


def matrix(pose):
    result = np.eye(4)
    result[:3, 3], result[:3, :3] = pose[:3], Rotation.from_quat(np.roll(pose[3:], -1)).as_matrix()
    return result


def test_look_ups_in_random_trees_agree_with_matrices():
    random = np.random.default_rng(0)
    tree, in_root = FrameTree(), [np.eye(4)]
    for child in range(1, 30):
        parent, q = random.integers(child), random.normal(size=4)
        pose = np.r_[random.normal(size=3), q / np.linalg.norm(q)]
        tree.add(str(parent), str(child), Sighting(random.choice([5, math.inf]), pose))
        in_root.append(in_root[parent] @ matrix(pose))
    for a, b in random.integers(30, size=(100, 2)):
        expected = np.linalg.inv(in_root[a]) @ in_root[b]
        assert matrix(tree.look_up(str(a), str(b)).pose) == pytest.approx(expected, abs=1e-9)


def test_what_a_moving_camera_saw_is_placed_by_where_the_camera_then_was():
    tree = FrameTree()
    for stamp in (0, 100, 200):
        tree.add("map", "camera", Sighting(stamp, floor_pose(stamp / 100, 0, stamp / 100)))
    tree.add("camera", "cube", Sighting(50, floor_pose(1, 0, 0)))
    stamp, pose = tree.look_up("map", "cube")
    assert stamp == 50
    assert pose == pytest.approx(floor_pose(0.5 + math.cos(0.5), math.sin(0.5), 0.5))


def test_broken_trees_and_transforms_give_no_pose():
    tree = FrameTree()
    for parent, child in ("ab", "ba", "cd"):
        tree.add(parent, child, Sighting(1, floor_pose(0, 0, 0)))
    tree.add("a", "nan", Sighting(1, floor_pose(math.nan, 0, 0)))
    tree.add("a", "zero", Sighting(1, np.zeros(7)))
    for frame, reason in (("d", "does not join"), ("nan", "no frame"), ("zero", "no frame")):
        with pytest.raises(HandError, match=reason):
            tree.look_up("a", frame)


def test_a_perceived_object_has_the_box_that_a_simulated_one_has(write):
    station = open_station(scene=write("chest.yaml", CHEST))
    sizes = Sizes(station.scene)
    for _ in range(30):  # the lid falls
        station.guard.tick()
    chest = station.observe().thing("chest")
    assert chest.joints["lid"].now.abs() > 0.5
    assert torch.allclose(sizes.boxes({"chest": chest})["chest"], chest.box, atol=1e-4)
