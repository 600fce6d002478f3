"""What RViz is given to draw."""

import pytest
from cartesian_hand import msg, srv
from std_srvs.srv import SetBool
from visualization_msgs.msg import Marker, MarkerArray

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


def test_markers_show_the_scene_the_row_the_goals_and_what_an_action_asks_for(ros):
    ros.start(speed=0)
    arrays = ros.listen(MarkerArray, "world/markers")
    ros.until(lambda: arrays.subscription.get_publisher_count() == 2)

    def shown(group):
        """As RViz would have it by now."""
        kept = {(each.ns, each.id): each for array in arrays for each in array.markers}
        return [each for each in kept.values() if each.ns == group and each.action == Marker.ADD]

    def verdicts():
        return {each.text: each.color.g > each.color.r for each in shown("goals") if each.text}

    ros.until(lambda: shown("objects/bottle"))
    assert shown("objects/bottle")[0].scale.x == pytest.approx(0.044)
    assert not shown("contacts")
    ros.call(SetBool, "sim/pause", data=True)
    goal = ros.send(flow=SHOWN)
    states = ros.listen(msg.HandState, "hand/state", 1)
    tick = ros.until(lambda: states and states[-1].lease and states[-1].tick)
    while not shown("path"):  # one tick at a time, so that the picture is of the first move
        ros.call(srv.StepSim, "sim/step")
        tick = ros.until(lambda last=tick: states[-1].tick > last and states[-1].tick)
    ros.stop_listening(states)
    assert shown("row")[0].text.startswith("take: ")
    assert verdicts() == {"in_hand": False, "stacked": False, "near": True}
    [box], [cube] = shown("target"), ros.until(lambda: shown("objects/cube"))
    assert len(box.points) == 24
    assert sum(point.y for point in box.points) / 24 == pytest.approx(cube.pose.position.y)
    assert len(shown("end_effector")) == 3
    regions = {each.type: each.scale for each in shown("goals") if not each.text}
    assert (regions[Marker.SPHERE].x, regions[Marker.CUBE].z) == pytest.approx((0.8, 0.02))

    ros.call(SetBool, "sim/pause", data=False)
    reason = ros.wait(goal.ending).result.reason
    ros.until(lambda: shown("row")[0].text == reason and shown("contacts"))
    assert verdicts() == {"in_hand": True, "stacked": False, "near": True}
    assert not shown("target") + shown("path") + shown("end_effector") + shown("objects/bottle")
