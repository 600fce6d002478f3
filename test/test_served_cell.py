"""The sim node stands in for a cell's arm, Nav2 and perception, and flows run unchanged."""

import pytest
from action_msgs.msg import GoalStatus
from cartesian_hand.msg import WorldState
from geometry_msgs.msg import PoseStamped
from nav2_msgs.action import NavigateToPose
from ros_domain import Domain
from test_manual import example

from cartesian_hand_ros import backends

CELL = example("arms.md", "version")
FETCH = """
scene: tabletop
task:
  name: fetch
  actions:
    - {stereotype: pick, name: take, extra_parameters: {object_name: cube}}
    - stereotype: navigate
      name: drive
      extra_parameters: {pose: {type: euler_xyz, position: [0.05, 0.1, 0], rotation: [0, 0, 0.2]}}
    - {stereotype: place, name: put}
  goals:
    - {stereotype: on_top, object_A_name: cube, object_B_name: tray, max_vertical_offset: 0}
    - stereotype: pose
      position_tolerance: 0.003
      pose_A_source: spawnable
      pose_A_params: {spawnable_name: arm}
      pose_B_source: pose
      pose_B_params: {position: [0.05, 0.1, 0]}
"""


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with Domain(tmp_path_factory.mktemp("home")) as ros:
        cell = ros.home / "cell.yaml"
        cell.write_text(CELL + "allow_simulated_hand: true\nmax_age: 3\ntimeout: 60\n")
        ros.start(speed=0, scene="tabletop", cell=cell, serve_cell=cell)
        yield ros


def test_one_flow_picks_drives_and_places_in_process_and_over_the_standard_interfaces(stack, write):
    [alone] = backends.run(write("flows/fetch.yaml", FETCH))
    targets = stack.listen(PoseStamped, "target_frame")
    served = stack.run(flow=FETCH)
    assert (alone.reason, served.reason) == ("", "")
    assert (alone.verified, served.verified) == (True, True)
    assert len(targets) > 100
    assert not stack.state().wrist  # the hand's node told the executor nothing of the arm
    stack.stop_listening(targets)


def test_a_move_after_a_reset_starts_from_the_new_pose(stack):
    move = "{stereotype: move, name: a, extra_parameters: {pose: {position: [0.3, 0, 0.25]}}}"
    for _ in range(2):
        result = stack.run(flow=f"task: {{name: t, actions: [{move}]}}", scene="tabletop")
        assert result.reason == ""
        assert result.seconds >= 1  # 0.1 m at 0.1 m/s


def test_a_simulated_hand_commands_no_arm_unless_the_cell_allows_it(ros, write):
    ros.start("sim", "task_executor", scene="tabletop", cell=write("cell.yaml", CELL))
    targets = ros.listen(PoseStamped, "target_frame")
    result = ros.run(flow=FETCH)
    assert (result.refused, targets) == (True, [])
    assert "the hand is simulated (mujoco), but its cell is real" in result.reason


def test_any_nav2_client_can_drive_the_base_and_cancel(stack):
    def drive(frame, y):
        goal = NavigateToPose.Goal()
        goal.pose.header.frame_id, goal.pose.pose.position.y = frame, y
        return stack.goal(NavigateToPose, "navigate_to_pose", goal)

    def base_y():
        [robot] = [it for it in stack.next(WorldState, "world/state").things if it.name == "arm"]
        return robot.pose[1]

    assert "in map" in stack.wait(drive("odom", 1.0).ending).result.error_msg
    start, goal = base_y(), drive("map", 90.0)
    stack.until(lambda: base_y() > start + 0.02)
    goal.cancel_goal_async()
    assert stack.wait(goal.ending).status == GoalStatus.STATUS_CANCELED
    stopped = base_y()
    stack.spin(0.3)
    assert base_y() == stopped
