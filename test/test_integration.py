"""What the manual promises to other ROS programs: MoveIt, RViz and clients of your own."""

import io
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
import yourdfpy
from rcl_interfaces.srv import DescribeParameters, ListParameters
from ros_domain import Domain, bite
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

from cartesian_hand_ros.config import Z
from cartesian_hand_ros.errors import HandError
from cartesian_hand_ros.ros.bringup import ARGUMENTS, companions
from cartesian_hand_ros.ros.hand_node import LATCHED

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with Domain(tmp_path_factory.mktemp("home")) as ros:
        ros.start(speed=0, prefix="my_")
        yield ros


def test_every_joint_that_moveit_waits_for_is_published_and_its_controllers_are_served(stack):
    text = stack.next(String, "robot_description", LATCHED).data
    robot = yourdfpy.URDF.load(io.StringIO(text), build_scene_graph=False)
    assert set(stack.next(JointState, "joint_states").name) == set(robot.actuated_joint_names)
    frames = {each.child_frame_id: each for each in stack.next(TFMessage, "/tf").transforms}
    assert set(frames) == {"my_mount", "my_bottle", "my_cap"}
    assert frames["my_mount"].transform.translation.x == pytest.approx(-0.047)

    manager = yaml.safe_load((ROOT / "config/moveit_controllers.yaml").read_text())
    manager = manager["moveit_simple_controller_manager"]
    for name in manager["controller_names"]:
        action = Path("/", name, manager[name]["action_ns"], "_action/send_goal")
        served = str(action), [f"control_msgs/action/{manager[name]['type']}_SendGoal"]
        stack.until(lambda served=served: served in stack.node.get_service_names_and_types())


def test_the_manuals_clients_work(stack):
    manual = (ROOT / "docs/integration.md").read_text()
    client, stream = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    assert client.count("\n") <= 10
    for code, said in ((client, "succeeded\n"), (stream, "")):
        assert (
            subprocess.check_output([sys.executable, "-c", code], env=stack.env, text=True) == said
        )
    state = stack.state()
    assert state.position[Z] == pytest.approx(0.02, abs=0.0011)
    assert bite(state) > 0.001


def test_the_manual_has_every_interface_and_each_parameter_describes_itself(stack):
    names = set(ARGUMENTS)
    for node in ("sim", "task_executor", "goal_checker"):
        own = set(stack.call(ListParameters, f"{node}/list_parameters").result.names)
        own -= {"use_sim_time", "start_type_description_service"}
        answer = stack.call(DescribeParameters, f"{node}/describe_parameters", names=sorted(own))
        for each in answer.descriptors:
            assert each.description
            assert bool(each.integer_range or each.floating_point_range) == (each.type in (2, 3))
        served = stack.node.get_service_names_and_types_by_node(node, "/")
        published = stack.node.get_publisher_names_and_types_by_node(node, "/")
        stock = (f"/{node}/", "/rosout", "/parameter_events")
        names |= own | {name for name, _ in served + published if not name.startswith(stock)}
    manual = (ROOT / "docs/interfaces.md").read_text()
    documented = {name.lstrip("/") for name in re.findall("`(.*?)`", manual)}
    assert {name.lstrip("/").partition("/_action")[0] for name in names} <= documented


def test_the_stock_programs_start_with_the_hands_own_description(stack, tmp_path, monkeypatch):
    """Scripts that print what they are given stand where the programs would be installed."""
    monkeypatch.setenv("AMENT_PREFIX_PATH", f"{tmp_path}:{os.environ['AMENT_PREFIX_PATH']}")
    for name in ("robot_state_publisher", "rviz2"):
        for path in (f"share/ament_index/resource_index/packages/{name}", f"lib/{name}/{name}"):
            (file := tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            file.write_text('#!/bin/bash\necho "$@"; cat "${@: -1}"')
            file.chmod(0o755)
    assert not companions({"standalone": "false"})
    with pytest.raises(HandError, match="rviz must be true or false"):
        companions({"rviz": "maybe"})
    commands = companions({"rviz": "true", "studio": "True", "backend": "serial"})
    assert commands.pop("studio")[1:] == ["studio", "--ros", "--namespace", "/"]
    publisher, rviz = (
        subprocess.check_output(words, env=stack.env, text=True).splitlines()
        for words in commands.values()
    )
    parameters = yaml.safe_load(publisher[1])["/**"]["ros__parameters"]
    description = stack.next(String, "robot_description", LATCHED).data
    assert parameters == {"use_sim_time": False, "robot_description": description}
    _, config, _, frame, *_ = rviz[0].split()
    assert frame == "my_mount"
    displays = yaml.safe_load(Path(config).read_text())["Visualization Manager"]["Displays"]
    topics = {value["Value"] for each in displays for key, value in each.items() if "Topic" in key}
    assert topics == {"robot_description", "world/markers"}
