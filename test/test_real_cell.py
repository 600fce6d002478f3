"""The driver, on the emulator, in a cell whose arm and base are processes of their own.

This process is the perception. The tests follow on from one another.
"""

import math
from itertools import pairwise

import mock_cell
import numpy as np
import pytest
from action_msgs.msg import GoalStatus, GoalStatusArray
from cartesian_hand import srv
from emulated import start_driver
from geometry_msgs.msg import PoseStamped
from mock_cell import LATCHED, parts, transform
from nav2_msgs.action import NavigateToPose
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from ros_domain import Domain, flow
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage

from cartesian_hand_ros.ros.units import to_nanoseconds

CELL = """
version: 1
world_frame: map
end_effector_frame: base_grasp
max_age: 1.5
timeout: 2
arm:
  base_frame: arm_base
  tool_frame: tool0
  workspace: {min: [0.2, -0.4, 0.05], max: [0.7, 0.4, 0.5]}
  max_lag: 0.08
  stall_time: 1.5
navigation: {base_frame: base_footprint}
perception:
  scene: bench.yaml
  frames: {bottle: tag_7}
  joints: {cap/thread: cap_angle}
"""
SCENE = """
version: 1
objects:
  bottle: {shapes: [{type: cylinder, radius: 0.02, height: 0.1}]}
  cap: {thread: {parent: bottle, turns: 1}, shapes: [{type: box, size: [0.02, 0.02, 0.02]}]}
goals:
  base_grasp:
    - {stereotype: contacts_alive, object_name: bottle}
    - {stereotype: holding, name: squeezed}
"""
CAP_ON_BOTTLE = "{stereotype: on_top, object_A_name: cap, object_B_name: bottle}"
CAP_TIGHT = "{stereotype: articulated_joint_state, object_name: cap, joint_positions: {thread: 0}}"
LEAP = """
from dataclasses import replace
from ._standing import Flags
from . import Stereotype

class Leap(Stereotype):
    rise: float

    def phases(self, stage):
        wrist = stage.state.reading.wrist
        yield Leaping(wrist + wrist.new_tensor([0, 0, self.rise, 0, 0, 0, 0]))

class Leaping:
    def __init__(self, target):
        self.target = target

    def initial_state(self, observation):
        return Flags(observation.contact[:, 0], observation.contact[:, 0])

    def step(self, observation, state):
        there = (observation.wrist - self.target).norm(dim=1) < 0.002
        return replace(observation.orders, wrist=self.target), state._replace(done=there)
"""


def go(stereotype, *position, rotation=None, **parameters):
    pose = {"position": position} | ({"rotation": rotation} if rotation else {})
    return {"stereotype": stereotype, "extra_parameters": {"pose": pose, **parameters}}


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with Domain(tmp_path_factory.mktemp("home")) as ros:
        (ros.home / "cell.yaml").write_text(CELL)
        (ros.home / "bench.yaml").write_text(SCENE)
        (ros.home / "actions").mkdir()
        (ros.home / "actions" / "leap.py").write_text(LEAP)
        start_driver(ros, "bottle", only=(), cell=ros.home / "cell.yaml")
        yield ros


@pytest.fixture(scope="module")
def robot(stack):
    for part in ("arm", "base"):
        stack.fork(part, [mock_cell.__file__, part])
    go_home(stack)
    return stack


def go_home(ros):
    ros.targets = ros.listen(PoseStamped, "target_frame")
    ros.trips = ros.listen(GoalStatusArray, "navigate_to_pose/_action/status", LATCHED)
    ros.until(lambda: not ros.run(flow=flow(go("navigate", 0, 0, 0), home())).refused)


@pytest.fixture
def cell(robot):
    robot.spin(0.1)
    robot.targets.clear()
    yield robot
    for part in ("arm", "base"):
        misbehave(robot, part, "")


def home():
    return go("move", 0.1, 0.4, 0.5)


def misbehave(ros, part, mode):
    setting = Parameter("mode", value=mode).to_parameter_msg()
    ros.call(SetParameters, f"{part}/set_parameters", parameters=[setting])


def link(ros, child):
    """Where a frame is in its parent."""
    messages = ros.listen(TFMessage, "/tf")
    found = ros.until(
        lambda: [each for m in messages for each in m.transforms if each.child_frame_id == child]
    )
    ros.stop_listening(messages)
    at = found[-1].transform.translation
    return np.array([at.x, at.y, at.z])


def speeds(targets):
    """From each target to the next."""
    return [
        math.dist(parts(a.pose)[0], parts(b.pose)[0])
        / (to_nanoseconds(b.header.stamp) - to_nanoseconds(a.header.stamp))
        * 1e9
        for a, b in pairwise(targets)
    ]


def creeping(ros):
    goal = ros.send(flow=flow(go("move", 0.1, 0.65, 0.5, speed=0.01)))
    ros.until(lambda: len(ros.targets) > 10)
    return goal


def driving(ros):
    goal = ros.send(flow=flow(go("navigate", 90, 0, 0)))
    ros.until(lambda: last_trip(ros) == GoalStatus.STATUS_EXECUTING)
    return goal


def last_trip(ros):
    statuses = ros.trips[-1].status_list
    return max(statuses, key=lambda each: to_nanoseconds(each.goal_info.stamp)).status


def test_an_absent_arm_or_nav2_is_named_before_the_hand_is_claimed(stack):
    for action, reason in [
        (home(), "no arm listens on /target_frame (waited 2 s)"),
        (go("navigate", 1, 0, 0), "no Nav2 server serves /navigate_to_pose (waited 2 s)"),
    ]:
        result = stack.run(flow=flow(action))
        assert (result.refused, result.reason) == (True, reason)
    listener = stack.listen(PoseStamped, "target_frame")
    assert "TF has no frame 'tool0'" in stack.run(flow=flow(home())).reason
    stack.stop_listening(listener)
    assert not stack.state().ended_lease


def test_what_a_real_hand_cannot_check_or_undo_is_refused_before_it_is_claimed(stack):
    grasp, touched = {"stereotype": "base_grasp"}, {"stereotype": "contacts_alive"}
    for text, reason in [
        (flow(grasp, goals=[touched | {"object_name": "bottle"}]), "no contacts that can be"),
        (flow(grasp, retry_config={"rules": [{"rollback_state": True}]}), "cannot roll back"),
    ]:
        result = stack.run(flow=text)
        assert result.refused
        assert reason in result.reason
    assert not stack.state().ended_lease


def test_a_task_needs_no_arm_and_skips_the_goals_that_cannot_be_seen(stack):
    result = stack.run("base_grasp")
    assert (result.success, result.verified) == (True, False)
    assert [goal.name for goal in result.goals] == ["squeezed"]


@pytest.mark.usefixtures("robot")  # or each check would wait for the robot's frames
def test_goals_are_judged_by_tf_and_joint_states_and_a_stale_or_missing_one_fails(stack):
    def ask(goal):
        answer = stack.call(srv.CheckGoal, "check_goal", goal=goal)
        return answer.satisfied, answer.message

    assert ask(CAP_ON_BOTTLE) == (
        False,
        "the bounding box of cap cannot be observed: TF has no frame 'cap'",
    )
    node, seen = stack.node, {"height": 0.06, "angle": 0.0, "late_s": 0}
    frames = node.create_publisher(TFMessage, "/tf", 10)
    joints = node.create_publisher(JointState, "object_joint_states", 10)

    def perceive():
        cap = transform(node, "tag_7", "cap", [0, 0, seen["height"]])
        cap.header.stamp.sec -= seen["late_s"]
        frames.publish(TFMessage(transforms=[transform(node, "map", "tag_7", [1, 2, 0.05]), cap]))
        joints.publish(JointState(header=cap.header, name=["cap_angle"], position=[seen["angle"]]))

    camera = node.create_timer(0.05, perceive)
    stack.until(lambda: ask(CAP_ON_BOTTLE)[0] and ask(CAP_TIGHT)[0])
    seen |= {"height": 0.16, "angle": 0.5}
    stack.until(lambda: "+0.1000 m from the top of bottle" in ask(CAP_ON_BOTTLE)[1])
    assert "is at 0.5000" in ask(CAP_TIGHT)[1]

    seen |= {"height": 0.06, "angle": 0.0}
    stack.until(lambda: ask(CAP_ON_BOTTLE)[0])
    camera.cancel()  # the cap may have fallen out of sight just now
    assert "the frame 'cap' is stale: " in ask(CAP_ON_BOTTLE)[1]

    seen["late_s"] = 60
    camera.reset()
    stack.until(lambda: "the joint 'cap_angle' is stale: " in ask(CAP_TIGHT)[1])
    goal = {"stereotype": "on_top", "object_A_name": "cap", "object_B_name": "bottle"}
    wait = {"stereotype": "wait", "extra_parameters": {"seconds": 0}}
    result = stack.run(flow=flow(wait, goals=[goal]))
    assert (result.success, result.refused) == (False, False)
    assert "the frame 'cap' is stale: " in result.reason
    node.destroy_timer(camera)


def test_a_flow_drives_the_base_and_then_streams_the_arm_from_where_it_is(cell):
    start, quarter = link(cell, "tool0"), [math.sqrt(0.5), 0, 0, math.sqrt(0.5)]
    there = {
        "stereotype": "pose",
        "position_tolerance": 0.003,
        "pose_A_params": {"robot_name": "hand"},
        "pose_B_source": "pose",
        "pose_B_params": {"position": [0.05, 0.1, 0.45]},
    }
    actions = go("navigate", 0.5, 0, 0, rotation=quarter), go("move", 0.05, 0.1, 0.45)
    result = cell.run(flow=flow(*actions, goals=[there]))
    assert (result.reason, result.verified, result.backend) == ("", True, "serial")
    assert link(cell, "base_footprint") == pytest.approx([0.5, 0, 0])
    # The arm's base is at [0.5, 0.1, 0.3] and faces -x, and the hand is 0.15 m long.
    assert link(cell, "tool0") == pytest.approx([0.3, 0, 0.15], abs=0.002)
    assert parts(cell.targets[0].pose)[0] == pytest.approx(start, abs=0.003)
    assert max(speeds(cell.targets)) <= 0.1 + 1e-6
    assert cell.run(flow=flow(go("navigate", 0, 0, 0, rotation=[1, 0, 0, 0]), home())).success


def test_no_target_leaves_the_workspace_or_outruns_the_speed_whoever_asks(cell):
    result = cell.run(flow=flow(go("move", 0.1, 0.4, 0.3)))
    assert "IK_FAIL: the target pose [0.100, 0.400, 0.300] is 0.050 m beyond the" in result.reason
    result = cell.run(flow=flow({"stereotype": "leap", "extra_parameters": {"rise": 0.5}}))
    assert "outside the workspace of main_arm" in result.reason
    assert not cell.targets
    assert cell.run(flow=flow({"stereotype": "leap", "extra_parameters": {"rise": 0.06}})).success
    assert len(cell.targets) > 5
    assert max(speeds(cell.targets)) <= 0.1 + 1e-6


@pytest.mark.parametrize(
    ("mode", "reason"),
    [("pushed", "LAG: main_arm is 0.1"), ("silent", "is stale"), ("stuck", "COLLISION: move")],
)
def test_an_arm_that_does_not_follow_ends_the_move(cell, mode, reason):
    goal = creeping(cell)
    misbehave(cell, "arm", mode)
    assert reason in cell.wait(goal.ending).result.reason
    if mode == "pushed":  # or TF is wrong, so the halt goes no further than max_lag
        start = parts(cell.targets[0].pose)[0]
        cell.until(lambda: parts(cell.targets[-1].pose)[0][2] < start[2] - 0.05)
        before, last = (parts(each.pose)[0] for each in cell.targets[-2:])
        assert math.dist(before, last) == pytest.approx(0.08)
    if mode == "stuck":
        at = link(cell, "tool0")
        cell.until(lambda: parts(cell.targets[-1].pose)[0] == pytest.approx(at, abs=1e-6))
    misbehave(cell, "arm", "")
    link(cell, "tool0")


def test_pick_follows_an_object_that_is_moved_and_fails_if_it_stays_behind(cell):
    """The emulated jaw stalls on a bottle of its own, which stands for anything but the cap."""
    node, at = cell.node, [0.1, 0.42, 0.42]
    camera = node.create_publisher(TFMessage, "/tf", 10)
    joints = node.create_publisher(JointState, "object_joint_states", 10)

    def see():
        frames = [transform(node, "map", "cap", at), transform(node, "map", "tag_7", [1, 1, 0])]
        camera.publish(TFMessage(transforms=frames))
        angle = JointState(name=["cap_angle"], position=[0.0])
        angle.header.stamp = node.get_clock().now().to_msg()
        joints.publish(angle)

    timer = node.create_timer(0.05, see)
    near = {"stereotype": "grasped", "robot_name": "hand", "object_name": "cap"}
    pick = {"stereotype": "pick", "extra_parameters": {"clearance": 0.03}, "goal_config": near}
    try:
        cell.run(flow=flow({"stereotype": "release"}, go("move", 0.1, 0.5, 0.55)))
        goal = cell.send(flow=flow(pick))
        cell.until(lambda: goal.ending.done() or "transit" in [news.row for news in goal.feedback])
        at[1] = 0.38
        result = cell.wait(goal.ending).result
    finally:
        node.destroy_timer(timer)
        level = go("move", 0.1, 0.4, 0.5, rotation=[math.sqrt(0.5), 0, 0, math.sqrt(0.5)])
        assert cell.run(flow=flow(level)).success
    assert "SLIP: cap is not in the base gripper" in result.reason
    assert [goal.satisfied for goal in result.goals] == [True]


def test_cancel_stops_the_arm_where_it_is(cell):
    goal = creeping(cell)
    goal.cancel_goal_async()
    assert cell.wait(goal.ending).status == GoalStatus.STATUS_CANCELED
    cell.spin(0.2)
    count = len(cell.targets)
    cell.spin(0.2)
    assert len(cell.targets) == count
    assert link(cell, "tool0")[0] < 0.4


def test_a_killed_executors_arm_stays_at_its_last_target_and_the_grip_is_kept(cell):
    creeping(cell)
    (killed := cell.processes["task_executor"]).kill()
    cell.until(lambda: not cell.state().lease)
    cell.fork("task_executor", killed.words)
    cell.connect()
    last, later = parts(cell.targets[-1].pose)[0], cell.listen(PoseStamped, "target_frame")
    assert cell.run(flow=flow({"stereotype": "wait", "extra_parameters": {"seconds": 0.2}})).success
    assert not later
    assert link(cell, "tool0") == pytest.approx(last, abs=0.002)
    assert last[0] < 0.4  # the move would have ended at 0.5
    assert cell.emulator()["objects"]["bottle"]["base_grip"]["now"] > 0
    go_home(cell)


def test_cancel_and_stop_end_the_nav2_goal_and_keep_the_grip(cell):
    goal = driving(cell)
    goal.cancel_goal_async()
    assert cell.wait(goal.ending).status == GoalStatus.STATUS_CANCELED
    cell.until(lambda: last_trip(cell) == GoalStatus.STATUS_CANCELED)
    goal = driving(cell)
    cell.call(Trigger, "hand/stop")
    assert cell.wait(goal.ending).result.reason == "the hand was stopped"
    cell.until(lambda: last_trip(cell) == GoalStatus.STATUS_CANCELED)
    cell.call(Trigger, "hand/resume")
    assert not cell.targets
    assert cell.emulator()["objects"]["bottle"]["base_grip"]["now"] > 0


def test_a_nav2_that_does_not_stop_is_reported_and_asked_again(cell):
    goal = driving(cell)
    misbehave(cell, "base", "deaf")
    goal.cancel_goal_async()
    assert "cancelled; the base may still be driving" in cell.wait(goal.ending).result.reason
    misbehave(cell, "base", "")
    cell.until(lambda: last_trip(cell) == GoalStatus.STATUS_CANCELED)


def test_nav2s_failure_is_the_actions_and_can_be_retried(cell):
    retried = go("navigate", -1, 0, 0) | {"retry_config": {"rules": [{"retry_times": 1}]}}
    misbehave(cell, "base", "lost")
    result = cell.run(flow=flow(retried))
    assert "NAV_FAIL: Nav2 gave up with error code 208: no valid path" in result.reason
    assert result.actions[-1].retry.attempt == 1
    misbehave(cell, "base", "refusing")
    assert "NAV_FAIL: Nav2 rejected the goal" in cell.run(flow=flow(retried)).reason


@pytest.mark.parametrize("restarted", [False, True])
def test_the_hands_node_cancels_a_killed_executors_nav2_goal_and_nobody_elses(cell, restarted):
    driving(cell)
    (killed := cell.processes["task_executor"]).kill()
    if restarted:
        (driver := cell.processes["driver"]).kill()
        driver.wait()
        cell.fork("driver", driver.words)
    cell.until(lambda: last_trip(cell) == GoalStatus.STATUS_CANCELED)
    cell.fork("task_executor", killed.words)
    goal = NavigateToPose.Goal()  # back to the origin
    goal.pose.header.frame_id = "map"
    ending = cell.wait(cell.goal(NavigateToPose, "navigate_to_pose", goal).ending)
    assert ending.status == GoalStatus.STATUS_SUCCEEDED
    cell.connect()
    go_home(cell)


def test_an_executor_that_shuts_down_cancels_the_nav2_goal(cell):
    goal = driving(cell)
    cell.processes["task_executor"].terminate()
    assert cell.wait(goal.ending).result.reason == "the executor shut down"
    cell.until(lambda: last_trip(cell) == GoalStatus.STATUS_CANCELED)
    assert cell.processes["task_executor"].wait(60) == 0
