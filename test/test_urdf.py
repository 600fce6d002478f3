"""The URDF, its xacro macro and the MoveIt snippets, as other people's tools read them."""

import io
import subprocess
from pathlib import Path
from xml.etree.ElementTree import fromstring

import mujoco
import numpy as np
import pytest
import xacro as xacro_tool
import yaml
import yourdfpy
from apt_programs import program
from test_manual import example

from cartesian_hand_ros.cli import main
from cartesian_hand_ros.config import JOINTS, SIM_HAND
from cartesian_hand_ros.model import LINKS, MOUNT, mjcf, urdf, xacro

CONFIG = Path(__file__).parents[1] / "config"
INCLUDE = '<xacro:include filename="$(find cartesian_hand)/config/hand.'
ON_AN_ARM = f"""{example("integration.md", INCLUDE + "urdf")}
<link name="tool0"/>
<xacro:cartesian_hand parent="tool0"><origin xyz="0 0.3 0"/></xacro:cartesian_hand>"""
SEMANTICS = example("integration.md", INCLUDE + "srdf")


def load(text):
    return yourdfpy.URDF.load(io.StringIO(text), load_meshes=False)


def expand(text):
    body = text.replace("$(find cartesian_hand)", str(CONFIG.parent))
    namespace = 'xmlns:xacro="http://www.ros.org/wiki/xacro"'
    document = xacro_tool.parse(f'<robot name="cell" {namespace}>{body}</robot>')
    xacro_tool.process_doc(document)
    return document.toxml()


def test_check_urdf_accepts_the_hand_alone_and_two_on_an_arm(tmp_path):
    check_urdf = program(["check_urdf"], ["liburdfdom-tools"])
    for text, root in ((urdf(SIM_HAND, "a_"), "a_mount"), (expand(ON_AN_ARM), "tool0")):
        (tmp_path / "robot.urdf").write_text(text)
        said = subprocess.check_output([check_urdf, tmp_path / "robot.urdf"], text=True)
        assert f"root Link: {root} has" in said


def test_every_link_and_collision_box_is_where_mujoco_puts_it():
    robot, model = load(urdf(SIM_HAND)), mujoco.MjModel.from_xml_string(mjcf(SIM_HAND))
    data, random = mujoco.MjData(model), np.random.default_rng(0)
    for _ in range(25):
        pose = dict(zip(JOINTS, random.uniform(0, 0.05, len(JOINTS)), strict=True))
        robot.update_cfg(pose)
        for joint in (link.joint for link in LINKS if link.joint):
            data.joint(joint.name).qpos = pose[joint.follows or joint.name]
        mujoco.mj_kinematics(model, data)
        for link in LINKS:
            frame, body = robot.get_transform(link.name, "base"), data.body(link.name)
            ours, geom = robot.link_map[link.name], model.body(link.name).geomadr[0]
            assert frame[:3, 3] == pytest.approx(body.xpos, abs=1e-9)
            assert frame[:3, :3].ravel() == pytest.approx(body.xmat, abs=1e-9)
            assert (frame @ ours.inertial.origin)[:3, 3] == pytest.approx(body.xipos, abs=1e-9)
            [box] = ours.collisions
            assert (frame @ box.origin)[:3, 3] == pytest.approx(data.geom_xpos[geom], abs=1e-9)
            assert box.geometry.box.size == pytest.approx(2 * model.geom_size[geom])
        tip = data.site("end_effector").xpos
        above = [0, 0, 0.032 + pose["z_stage"]]
        assert robot.get_transform("base_grasp", "base")[:3, 3] == pytest.approx(tip)
        assert robot.get_transform("aux_grasp", "base")[:3, 3] == pytest.approx(tip + above)


def test_the_mount_is_on_the_back_face_with_its_z_along_the_fingers():
    mount, turn = load(urdf(SIM_HAND)).get_transform("mount", "base"), np.empty(9)
    mujoco.mju_quat2Mat(turn, np.array(MOUNT[3:]))
    assert mount[:3, 3] == pytest.approx(MOUNT[:3])
    assert mount[:3, :3].ravel() == pytest.approx(turn)
    assert mount[:3, 2] == pytest.approx([1, 0, 0])
    assert MOUNT[0] == min(b.centre[0] - b.size[0] / 2 for link in LINKS for b in link.collision)


def test_masses_total_the_real_hands_and_limits_are_its_own():
    robot = load(urdf(SIM_HAND.variant(travel_mm=[30, 55, 55, 50, 45, 55, 55])))
    inertials = [link.inertial for link in robot.robot.links if link.inertial]
    assert sum(each.mass for each in inertials) == pytest.approx(0.85, abs=5e-4)
    assert all(2 * each.inertia.max() <= each.inertia.trace() for each in inertials)
    assert sorted(robot.actuated_joint_names) == sorted(JOINTS)
    uppers = [robot.joint_map[name].limit.upper for name in ("base_jaw_mirror", "aux_jaw")]
    assert uppers == [0.03, 0.045]


def test_the_shipped_macro_is_current_and_gives_the_same_hand():
    shipped = (CONFIG / "hand.urdf.xacro").read_text()
    assert shipped == xacro(SIM_HAND), "cartesian-hand describe xacro > config/hand.urdf.xacro"
    cell, alone = load(expand(ON_AN_ARM)), load(urdf(SIM_HAND, "hand_"))
    assert all(cell.joint_map[name] == joint for name, joint in alone.joint_map.items())
    assert cell.get_transform("hand_base_grasp", "tool0")[:3, 3] == pytest.approx([0.02, 0, 0.176])


def test_the_moveit_snippets_name_only_what_the_urdf_has():
    cell, srdf = load(expand(ON_AN_ARM)), fromstring(expand(SEMANTICS))
    assert {joint.get("name") for joint in srdf.iter("joint")} == {
        name for name, joint in cell.joint_map.items() if "hand_" in name[:5] and joint.limit
    }
    pairs = [{each.get("link1"), each.get("link2")} for each in srdf.iter("disable_collisions")]
    assert set().union(*pairs) == {"tool0", *(f"hand_{link.name}" for link in LINKS)}
    assert len(pairs) == 1 + len(LINKS) * (len(LINKS) - 1) // 2
    controllers = yaml.safe_load((CONFIG / "moveit_controllers.yaml").read_text())
    manager = controllers["moveit_simple_controller_manager"]
    assert manager["follow_joint_trajectory"]["joints"] == list(JOINTS)


def test_describe_prints_the_urdf_and_refuses_a_prefix_that_is_no_name(capsys):
    assert main(["describe", "urdf", "--prefix", "left/"]) == 0
    robot = load(capsys.readouterr().out)
    assert all(name.startswith("left/") for name in [*robot.link_map, *robot.joint_map])
    assert main(["describe", "urdf", "--prefix", 'a"><b']) == 2
    assert main(["describe", "mjcf", "--prefix", "a"]) == 2
