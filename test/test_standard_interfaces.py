"""The standard actions, markers, frames and the manual's clients, over DDS."""

import io
import math
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import emulated
import pytest
import yourdfpy
from action_msgs.msg import GoalStatus
from cartesian_hand import msg, srv
from control_msgs.action import FollowJointTrajectory, ParallelGripperCommand
from control_msgs.msg import JointTolerance
from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.srv import DescribeParameters, ListParameters
from rclpy.duration import Duration
from rclpy.time import Time
from ros_domain import Domain
from ruamel.yaml import YAML
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from std_srvs.srv import SetBool, Trigger
from tf2_msgs.msg import TFMessage
from trajectory_msgs.msg import JointTrajectoryPoint
from visualization_msgs.msg import Marker, MarkerArray

from cartesian_hand_ros.config import AUX_JAW, BASE_JAW, BASE_LEFT, Z
from cartesian_hand_ros.errors import HandError
from cartesian_hand_ros.ros.bringup import ARGUMENTS, companions
from cartesian_hand_ros.ros.hand_node import LATCHED

ROOT = Path(__file__).parents[1]
SUCCEEDED, CANCELED, ABORTED = (
    GoalStatus.STATUS_SUCCEEDED,
    GoalStatus.STATUS_CANCELED,
    GoalStatus.STATUS_ABORTED,
)
Codes = FollowJointTrajectory.Result
SHOWN = """
scene: tabletop
task:
  name: shown
  actions:
    - stereotype: pick
      name: take
      extra_parameters: {object_name: cube}
      goal_config: {stereotype: grasped, name: in_hand, robot_name: arm, object_name: cube}
      visualization_config:
        enable_target_bounding_box_visualization: true
        enable_planner_path_visualization: true
        enable_ee_pose_visualization: true
  goals:
    - {stereotype: on_top, name: stacked, object_A_name: cube, object_B_name: red_cube}
    - stereotype: pose
      name: near
      position_tolerance: 0.4
      rotation_tolerance: 3.0
      pose_A_params: {robot_name: arm}
      pose_B_params: {spawnable_name: cube}
"""


@pytest.fixture(scope="module")
def nodes(tmp_path_factory):
    with Domain(tmp_path_factory.mktemp("home")) as ros:
        ros.start(speed=0, prefix="my_")
        yield ros


@pytest.fixture
def stack(nodes):
    """A bottle stands between the open jaws."""
    assert nodes.call(srv.ResetSim, "sim/reset", scene="bottle").success
    return nodes


def grip(ros, side, *position, **fields):
    goal = ParallelGripperCommand.Goal(command=JointState(position=position, **fields))
    return ros.goal(ParallelGripperCommand, f"{side}_gripper/gripper_cmd", goal)


def follow(ros, joints, points, stamp_s=0, point=None, **fields):
    goal = FollowJointTrajectory.Goal(**fields)
    goal.trajectory.header.stamp = Time(seconds=stamp_s).to_msg()
    goal.trajectory.joint_names = [f"my_{name}" for name in joints]
    goal.trajectory.points = [
        JointTrajectoryPoint(
            positions=at, time_from_start=Duration(seconds=seconds).to_msg(), **point or {}
        )
        for seconds, *at in points
    ]
    return ros.goal(FollowJointTrajectory, "follow_joint_trajectory", goal)


def ending(ros, goal):
    ended = ros.wait(goal.ending)
    return ended.status, ended.result


def under_way(ros, goal):
    ros.until(lambda: goal.feedback)
    return goal


def creep(ros, side):
    """It would take hours."""
    return under_way(ros, grip(ros, side, 0.0, velocity=[1e-6]))


def crawl(ros):
    return under_way(ros, follow(ros, ["z_stage"], [(10_000, 0.05)]))


def bite(state):
    return state.position[BASE_JAW] - state.orders.goal[BASE_JAW]


def test_stopping_on_an_object_succeeds_and_the_grip_outlasts_a_trajectory(stack):
    status, result = ending(stack, grip(stack, "base", 0.0, name=["my_base_jaw"], effort=[0.35]))
    assert (status, result.stalled, result.reached_goal) == (SUCCEEDED, True, False)
    assert result.state.position[0] == pytest.approx(0.022, abs=5e-4)

    joints = ["z_stage", "aux_left_finger"]
    goal = follow(stack, joints, [(0.5, 0.01, 0.0), (1.5, 0.03, 0.02)])
    status, result = ending(stack, goal)
    assert (status, result.error_code) == (SUCCEEDED, Codes.SUCCESSFUL)
    assert goal.feedback[0].joint_names == [f"my_{name}" for name in joints]
    assert max(abs(error) for news in goal.feedback for error in news.error.positions) < 0.003
    state = stack.state()
    assert state.position[Z] == pytest.approx(0.03, abs=0.001)
    assert bite(state) == pytest.approx(0.002, abs=3e-4)
    assert state.orders.effort_limit[BASE_JAW] == pytest.approx(0.35)

    status, result = ending(stack, grip(stack, "base", 0.04))
    assert (status, result.stalled, result.reached_goal) == (SUCCEEDED, False, True)


def test_the_grippers_run_together_and_each_goal_replaces_only_its_own_predecessor(stack):
    base, aux = creep(stack, "base"), creep(stack, "aux")
    assert ending(stack, grip(stack, "aux", 0.045))[1].reached_goal
    status, result = ending(stack, aux)
    assert (status, result.reached_goal, base.ending.done()) == (ABORTED, False, False)
    base.cancel_goal_async()
    assert ending(stack, base)[0] == CANCELED
    state = stack.until(lambda: not (state := stack.state()).lease and state)
    assert 0 <= bite(state) < 0.0021
    assert state.position[AUX_JAW] == pytest.approx(0.045, abs=0.001)


def test_a_bad_gripper_goal_moves_nothing(stack):
    before = stack.state().orders
    assert not grip(stack, "base").accepted
    assert not grip(stack, "base", 0.01, 0.01).accepted
    for position, fields in [
        (0.06, {}),
        (-0.01, {}),
        (math.nan, {}),
        (0.0, {"effort": [10.0]}),
        (0.0, {"velocity": [-1.0]}),
        (0.0, {"name": ["my_aux_jaw"]}),
    ]:
        status, result = ending(stack, grip(stack, "base", position, **fields))
        assert (status, result.reached_goal, result.stalled) == (ABORTED, False, False)
    assert stack.state().orders == before


def test_a_bad_trajectory_gets_the_standard_code_and_moves_nothing(stack):
    before, z, one = stack.state().orders, ["z_stage"], [(1, 0.01)]
    stack.until(lambda: stack.state().stamp.sec >= 2)
    for code, words, joints, points, more in [
        (Codes.INVALID_JOINTS, "did you mean my_z_stage", ["z_stag"], one, {}),
        (Codes.INVALID_JOINTS, "each once", z * 2, [(1, 0.0, 0.0)], {}),
        (Codes.INVALID_JOINTS, "'z'", z, one, {"path_tolerance": [JointTolerance(name="z")]}),
        (Codes.INVALID_GOAL, "outside 0 to 0.05 m", z, [*one, (2, 0.051)], {}),
        (Codes.INVALID_GOAL, "point 1 is not later", z, [*one, (1, 0.02)], {}),
        (Codes.INVALID_GOAL, "1 finite positions", z, [(1, math.nan)], {}),
        (Codes.INVALID_GOAL, "1 finite positions", z, [(1, 0.0, 0.0)], {}),
        (Codes.INVALID_GOAL, "1 to 10000 points", z, [], {}),
        (Codes.INVALID_GOAL, "must be 0", z, one, {"point": {"velocities": [0.01]}}),
        (Codes.INVALID_GOAL, "efforts", z, one, {"point": {"effort": [1.0]}}),
        (Codes.INVALID_GOAL, "use_sim_time", z, one, {"stamp_s": 1.7e9}),
        (Codes.OLD_HEADER_TIMESTAMP, "ago", z, one, {"stamp_s": 0.001}),
    ]:
        status, result = ending(stack, follow(stack, joints, points, **more))
        assert (status, result.error_code) == (ABORTED, code)
        assert words in result.error_string
    assert stack.state().orders == before


def test_a_trajectory_is_replaced_only_by_a_good_one_and_keeps_to_its_tolerances(stack):
    first = crawl(stack)
    assert ending(stack, follow(stack, ["z_stage"], [(1, 1.0)]))[0] == ABORTED
    assert not first.ending.done()
    tight = [JointTolerance(name="my_base_left_finger", position=0.002)]
    second = follow(stack, ["base_left_finger"], [(0.1, 0.05)], path_tolerance=tight)
    assert "replaced" in ending(stack, first)[1].error_string
    assert ending(stack, second)[1].error_code == Codes.PATH_TOLERANCE_VIOLATED
    assert stack.state().orders.goal[BASE_LEFT] < 0.01
    blocked = follow(stack, ["base_jaw"], [(0.5, 0.019)])
    assert ending(stack, blocked)[1].error_code == Codes.GOAL_TOLERANCE_VIOLATED


def test_there_is_one_commander_at_a_time_and_a_stop_ends_it(stack):
    moving = crawl(stack)
    assert stack.run("ready").reason == "the executor is busy with follow_joint_trajectory"
    assert ending(stack, grip(stack, "base", 0.0))[0] == ABORTED
    stack.call(Trigger, "hand/stop")
    assert ending(stack, moving)[1].error_string == "the hand was stopped"
    assert "hand/resume" in ending(stack, follow(stack, ["z_stage"], [(1, 0.0)]))[1].error_string
    assert "stopped" in stack.next(DiagnosticArray, "/diagnostics").status[0].message
    stack.call(Trigger, "hand/resume")

    task = under_way(stack, stack.send("cap", overrides=["cycles=0"]))
    assert "busy with cap" in ending(stack, follow(stack, ["z_stage"], [(1, 0.0)]))[1].error_string
    task.cancel_goal_async()
    assert ending(stack, task)[0] == CANCELED


def test_a_trajectory_is_cancelled_while_time_stands_still(stack):
    moving = crawl(stack)
    stack.call(SetBool, "sim/pause", data=True)
    moving.cancel_goal_async()
    assert ending(stack, moving)[0] == CANCELED
    stack.call(SetBool, "sim/pause", data=False)
    assert ending(stack, grip(stack, "aux", 0.045))[1].reached_goal


def test_every_joint_that_moveit_waits_for_is_published_and_its_controllers_are_served(stack):
    text = stack.next(String, "robot_description", LATCHED).data
    robot = yourdfpy.URDF.load(io.StringIO(text), build_scene_graph=False)
    assert set(stack.next(JointState, "joint_states").name) == set(robot.actuated_joint_names)
    frames = {each.child_frame_id: each for each in stack.next(TFMessage, "/tf").transforms}
    assert set(frames) == {"my_mount", "my_bottle", "my_cap"}
    assert frames["my_mount"].transform.translation.x == pytest.approx(-0.047)

    manager = YAML().load(ROOT / "config/moveit_controllers.yaml")[
        "moveit_simple_controller_manager"
    ]
    served = dict(stack.node.get_service_names_and_types())
    for name in manager["controller_names"]:
        action = Path("/", name, manager[name]["action_ns"], "_action/send_goal")
        assert served[str(action)] == [f"control_msgs/action/{manager[name]['type']}_SendGoal"]


def test_markers_show_the_scene_the_row_the_goals_and_what_an_action_asks_for(stack):
    arrays = stack.listen(MarkerArray, "world/markers")
    stack.until(lambda: arrays.subscription.get_publisher_count() == 2)

    def shown(group):
        """As RViz would have it by now."""
        kept = {(each.ns, each.id): each for array in arrays for each in array.markers}
        return [each for each in kept.values() if each.ns == group and each.action == Marker.ADD]

    def verdicts():
        return {each.text: each.color.g > each.color.r for each in shown("goals") if each.text}

    stack.until(lambda: shown("objects/bottle"))
    assert shown("objects/bottle")[0].scale.x == pytest.approx(0.044)
    assert not shown("contacts")
    stack.call(SetBool, "sim/pause", data=True)
    goal = stack.send(flow=SHOWN)
    states = stack.listen(msg.HandState, "hand/state", 1)
    tick = stack.until(lambda: states and states[-1].lease and states[-1].tick)
    while not shown("path"):  # one tick at a time, so that the picture is of the first move
        stack.call(srv.StepSim, "sim/step")
        tick = stack.until(lambda last=tick: states[-1].tick > last and states[-1].tick)
    stack.stop_listening(states)
    assert shown("row")[0].text.startswith("take: ")
    assert verdicts() == {"in_hand": False, "stacked": False, "near": True}
    [box], [cube] = shown("target"), stack.until(lambda: shown("objects/cube"))
    assert len(box.points) == 24
    assert sum(point.y for point in box.points) / 24 == pytest.approx(cube.pose.position.y)
    assert len(shown("end_effector")) == 3
    regions = {each.type: each.scale for each in shown("goals") if not each.text}
    assert (regions[Marker.SPHERE].x, regions[Marker.CUBE].z) == pytest.approx((0.8, 0.02))

    stack.call(SetBool, "sim/pause", data=False)
    reason = ending(stack, goal)[1].reason
    stack.until(lambda: shown("row")[0].text == reason and shown("contacts"))
    assert verdicts() == {"in_hand": True, "stacked": False, "near": True}
    assert not shown("target") + shown("path") + shown("end_effector") + shown("objects/bottle")
    stack.stop_listening(arrays)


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
    parameters = YAML().load(publisher[1])["/**"]["ros__parameters"]
    description = stack.next(String, "robot_description", LATCHED).data
    assert parameters == {"use_sim_time": False, "robot_description": description}
    _, config, _, frame, *_ = rviz[0].split()
    assert frame == "my_mount"
    displays = YAML().load(Path(config))["Visualization Manager"]["Displays"]
    topics = {value["Value"] for each in displays for key, value in each.items() if "Topic" in key}
    assert topics == {"robot_description", "world/markers"}


def test_a_real_hand_needs_its_zero_and_then_grips_through_a_trajectory(ros):
    only, patient = ("driver", "task_executor"), ["-p", "silence_timeout:=10.0"]
    emulated.start_driver(ros, "bottle", patient, only, zeroed=False, prefix="my_")
    ros.state()
    assert "zero first" in ending(ros, follow(ros, ["z_stage"], [(1, 0.0)]))[1].error_string
    state = ros.call(srv.Claim, "hand/claim").state
    stops = [at - 0.04 * (dof in (BASE_JAW, AUX_JAW)) for dof, at in enumerate(state.position)]
    for found in (stops, []):  # the second call keeps the datum
        assert ros.call(srv.SetDatum, "hand/set_datum", lease=state.lease, stops=found).success
    ros.call(srv.Claim, "hand/claim", release=state.lease)

    assert ending(ros, grip(ros, "base", 0.0))[1].stalled
    assert ending(ros, follow(ros, ["z_stage"], [(0.5, 0.015)]))[0] == SUCCEEDED
    assert ros.emulator()["objects"]["bottle"]["base_grip"]["now"] > 0
    assert ros.state().position[Z] == pytest.approx(0.015, abs=0.001)


def test_ctrl_c_ends_a_trajectory_with_the_reason(stack):
    moving = crawl(stack)
    stack.processes["task_executor"].send_signal(signal.SIGINT)
    assert ending(stack, moving)[1].error_string == "the executor shut down"
    assert stack.processes["task_executor"].wait(30) == 0
