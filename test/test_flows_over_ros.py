"""Flows through the executor and the goal checker."""

import json
from dataclasses import asdict

import pytest
from action_msgs.msg import GoalStatus
from cartesian_hand import msg, srv
from ros_domain import Domain, flow
from std_srvs.srv import Trigger

from cartesian_hand_ros import backends
from cartesian_hand_ros.results import RetryContext
from cartesian_hand_ros.ros.result_messages import progress_from_message, result_from_message

PAUSE = {"stereotype": "wait", "extra_parameters": {"seconds": 0.1}}
TRAY_IS_LOW = """
from . import Goal, Verdict

class TrayIsLow(Goal):
    def check(self, world):
        height = world.thing("tray").pose[:, 2]
        return Verdict(height < 0.1, lambda env: f"tray at {height[env]:.3f}")
"""


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with Domain(tmp_path_factory.mktemp("home")) as ros:
        ros.start(speed=0, extra=["-p", "discovery_timeout:=3.0"])
        ros.state()
        ros.call(srv.CheckGoal, "check_goal")
        yield ros


def test_a_slip_is_rolled_back_and_retried_as_in_process_and_the_client_sees_it(stack):
    events = stack.listen(msg.TaskEvent, "task_events")
    goal = stack.send("slip_and_retry")
    result = result_from_message(stack.wait(goal.ending).result)
    observed = []
    assert asdict(result) == asdict(
        backends.run("slip_and_retry", task_observer=observed.append)[0]
    )
    assert result.success

    retries = {progress_from_message(news).retry for news in goal.feedback}
    [failure] = [event.reason for event in observed if event.kind == "action_failed"]
    assert retries == {None, RetryContext(1, 3, "lift_block", failure, "lift_block", True)}
    stack.until(lambda: len(events) == len(observed))
    assert [(event.kind, event.action, event.retry.attempt) for event in events] == [
        (event.kind, event.action, event.retry.attempt if event.retry else 0) for event in observed
    ]


def test_a_goal_sees_objects_that_it_does_not_name(stack):
    assert stack.run(flow=flow(PAUSE), scene="tabletop").success
    some = stack.call(srv.ObserveWorld, "world/observe", only=["cube"])
    assert {thing.name for thing in some.world.things} == {"cube", some.world.robot}
    assert set(some.left_out) == {"red_cube", "tray"}
    (stack.home / "goals").mkdir(exist_ok=True)
    (stack.home / "goals/tray_is_low.py").write_text(TRAY_IS_LOW)
    verdict = stack.call(srv.CheckGoal, "check_goal", goal="{stereotype: tray_is_low}")
    assert (verdict.satisfied, verdict.message) == (True, "tray at 0.005")


def test_a_flow_can_be_cancelled_between_its_retries(stack):
    hopeless = PAUSE | {"goal_config": {"stereotype": "holding"}}
    rules = [{"retry_times": 1000000, "rollback_state": True}]
    goal = stack.send(flow=flow(hopeless, retry_config={"rules": rules}), scene="empty")
    stack.until(lambda: any(news.retry.attempt >= 3 for news in goal.feedback))
    goal.cancel_goal_async()
    ending = stack.wait(goal.ending)
    assert (ending.status, ending.result.reason) == (GoalStatus.STATUS_CANCELED, "cancelled")
    assert ending.result.actions[-1].retry.attempt >= 3
    assert stack.run(flow=flow(PAUSE)).success


def test_the_signal_ends_a_wait(stack):
    goal = stack.send(flow=flow({"stereotype": "wait", "extra_parameters": {"signal": True}}))
    stack.until(lambda: goal.feedback)
    stack.spin(0.2)
    assert not goal.ending.done()
    stack.call(Trigger, "hand/signal")
    assert stack.wait(goal.ending).result.success


def test_a_service_goal_asks_a_users_node_and_is_refused_without_one(stack):
    asking = {
        "stereotype": "service",
        "service_name": "vision",
        "extra_parameters": {"colour": "red"},
    }
    text = flow(PAUSE | {"goal_config": asking}, retry_config={"rules": [{"retry_times": 1}]})
    refusal = stack.run(flow=text)
    assert (refusal.refused, refusal.reason) == (True, "no node served /vision within 3 s")

    wrong = stack.run(flow=text.replace("vision", "sim/restore"))
    assert (wrong.refused, wrong.reason) == (True, "/sim/restore is not a CheckGoal service")

    questions = []

    def look(request, _):
        questions.append(request.goal)
        return srv.CheckGoal.Response(
            satisfied=len(questions) > 1, message=f"look {len(questions)}"
        )

    stack.node.create_service(srv.CheckGoal, "vision", look)
    result = stack.run(flow=text)
    assert (result.success, result.actions[0].retry.triggered_by_reason) == (True, "look 1")
    assert '"colour":"red"' in questions[0]
    assert stack.call(srv.CheckGoal, "check_goal", goal=json.dumps(asking)).message == "look 3"


@pytest.mark.parametrize(
    ("goal", "satisfied", "message"),
    [
        ("{stereotype: on_thread, object_name: cap}", True, "cap is on its thread"),
        ("{stereotype: off_thread, object_name: cap}", False, "cap"),
        ("{stereotype: on_thread, object_name: cop}", False, "did you mean cap"),
        ("{stereotype: on_thred}", False, "did you mean on_thread"),
        ("[", False, "not valid YAML"),
        ("{stereotype: service, service_name: check_goal}", False, "other than this one"),
    ],
)
def test_the_checker_answers_anyone_with_a_reason(stack, goal, satisfied, message):
    reset = stack.call(srv.ResetSim, "sim/reset", scene="bottle")
    answer = stack.call(srv.CheckGoal, "check_goal", goal=goal, stamp=stack.state().stamp)
    assert (reset.success, answer.satisfied) == (True, satisfied)
    assert message in answer.message


def test_the_checker_judges_a_world_that_is_only_published(ros):
    ros.start("goal_checker")
    hinge, world = msg.Quantity(name="hinge"), msg.WorldState()
    world.things = [msg.Thing(name="door", joints=[hinge])]
    publisher = ros.node.create_publisher(msg.WorldState, "world/state", 1)
    ros.node.create_timer(0.02, lambda: publisher.publish(world))
    goal = "{stereotype: articulated_joint_state, object_name: door, joint_positions: {hinge: 1}}"
    for hinge.now in (1.0, 0.0, 1.0):
        verdict = ros.call(srv.CheckGoal, "check_goal", goal=goal)
        assert verdict.satisfied == (hinge.now == 1), verdict.message


def test_a_snapshot_is_saved_inside_the_users_folder_only(stack, tmp_path):
    for outside in (tmp_path, "../zero_offsets.json"):
        result = stack.run(flow=flow(PAUSE | {"save_snapshot": True, "snapshot_dir": str(outside)}))
        assert "must lie inside the user's snapshots/" in result.reason
    text = flow(PAUSE | {"save_snapshot": True, "snapshot_dir": "kept"})
    assert stack.run(flow=text, scene="bottle").success
    [saved] = (stack.home / "snapshots" / "kept").iterdir()
    (tmp_path / "flow.yaml").write_text(text)
    assert backends.run(tmp_path / "flow.yaml", from_snapshot=saved)[0].success
