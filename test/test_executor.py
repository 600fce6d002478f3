"""The executor, the simulation and the goal checker as processes, over DDS."""

import json
from dataclasses import asdict

import pytest
from action_msgs.msg import GoalStatus
from cartesian_hand import msg, srv
from ros_domain import Domain
from rosgraph_msgs.msg import Clock
from std_srvs.srv import SetBool, Trigger
from tf2_msgs.msg import TFMessage

from cartesian_hand_ros import backends
from cartesian_hand_ros.config import BASE_JAW, Z
from cartesian_hand_ros.ros.result_messages import result_from_message
from cartesian_hand_ros.ros.state_messages import orders_to_message

ROWS = """\
import math
from ..primitives import *

def build(hand, start_mm):
    return Sequence([{rows}], hand=hand, start_mm=start_mm,
                    travel_torque=50, approach_torque=150, approach_speed=800)
"""
FOR_EVER = {
    "crawl": "Loop(count=math.inf, rows=[Move(label='busy', goal={3: z}, creep=True) "
    "for z in (50, 0)])",
    "rest": "Hold(label='busy', seconds=math.inf)",
}


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with Domain(tmp_path_factory.mktemp("home")) as ros:
        (ros.home / "tasks").mkdir()
        for name, rows in (FOR_EVER | {"blink": "Hold()"}).items():
            (ros.home / "tasks" / f"{name}.py").write_text(ROWS.format(rows=rows))
        ros.start(speed=0, extra=["-p", "result_timeout:=1"])
        yield ros


def busy(ros, task, **fields):
    goal = ros.send(task, **fields)
    ros.until(lambda: any(news.row == "busy" for news in goal.feedback))
    return goal


def test_cap_sends_the_same_commands_over_ros_as_in_process(stack):
    expected = {}

    def note(_, station):
        expected[station.guard.state.tick] = station.guard.state.orders

    [alone] = backends.run("cap", on_tick=note)
    states = stack.listen(msg.HandState, "hand/state")
    goal = stack.send("cap", scene="bottle")
    ending = stack.wait(goal.ending)
    stack.until(lambda: not states[-1].lease)
    stack.stop_listening(states)

    assert ending.status == GoalStatus.STATUS_SUCCEEDED
    assert result_from_message(ending.result) == alone
    claimed = {state.tick: state.orders for state in states if state.lease}
    first = max(claimed) - max(expected)
    same = [
        claimed[first + tick] == orders_to_message(expected[tick])
        for tick in expected
        if first + tick in claimed
    ]
    assert all(same)
    assert len(same) > 0.9 * len(expected)  # a listener that falls behind misses some
    shares = [news.progress for news in goal.feedback]
    assert shares == sorted(shares)
    assert {"probe", "open: turn", "lift"} <= {news.row for news in goal.feedback}
    assert not any(news.retry.attempt for news in goal.feedback)


def test_cap_works_twice_in_a_row(stack):
    for scene in ("bottle", ""):
        result = stack.run("cap", scene=scene)
        assert (result.success, result.verified, result.reason) == (True, True, "")


def test_a_grip_made_by_one_goal_holds_during_the_next(stack):
    assert stack.run("base_grasp", scene="bottle").success
    grip = stack.state().orders.goal[BASE_JAW]
    goal = busy(stack, "crawl")
    stack.until(lambda: stack.state().position[Z] > 0.045)
    pinched = "{stereotype: contacts_alive, object_name: bottle, gripper: base}"
    assert stack.call(srv.CheckGoal, "check_goal", goal=pinched).satisfied
    assert stack.state().orders.goal[BASE_JAW] == grip
    goal.cancel_goal_async()
    stack.wait(goal.ending)


@pytest.mark.parametrize("task", FOR_EVER)
def test_an_endless_goal_is_cancelled_halts_and_delivers_its_result(stack, task):
    goal = busy(stack, task, scene="empty")
    stack.spin(1.2)  # past result_timeout
    goal.cancel_goal_async()
    ending = stack.wait(goal.ending)
    assert (ending.status, ending.result.reason) == (GoalStatus.STATUS_CANCELED, "cancelled")
    assert [(action.name, action.success) for action in ending.result.actions] == [(task, False)]
    stack.spin(0.3)
    state = stack.state()
    assert not state.lease
    assert state.orders.goal[Z] == pytest.approx(state.position[Z], abs=0.001)


def test_a_goal_that_is_cancelled_at_once_ends_and_frees_the_hand(stack):
    for _ in range(5):
        goal = stack.send("rest")
        goal.cancel_goal_async()
        assert stack.wait(goal.ending).status == GoalStatus.STATUS_CANCELED
    assert stack.run("blink").success


def test_a_second_goal_is_refused_and_a_stop_ends_the_first(stack):
    goal = busy(stack, "crawl", scene="empty")
    assert stack.run("cap").reason == "the executor is busy with crawl"
    stack.call(Trigger, "hand/stop")
    assert stack.wait(goal.ending).result.reason == "the hand was stopped"
    assert "hand/resume" in stack.run("blink").reason
    stack.call(Trigger, "hand/resume")
    assert stack.run("blink").success


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"task": "capp"}, "unknown task 'capp'; did you mean cap"),
        ({"task": "cap", "scene": "botle"}, "unknown scene 'botle'; did you mean bottle"),
        (
            {"task": "cap", "scene": "empty", "overrides": ["squeze_torque=1"]},
            "did you mean squeeze_torque",
        ),
        ({"task": "../tasks/rest.py"}, "unknown task"),
        ({"task": "cap", "scene": "../scene/bottle.yaml"}, "unknown scene"),
        ({}, "needs either"),
        ({"flow": "task: {name: x, actoins: []}"}, "flow:1: task.actoins: unknown key"),
    ],
)
def test_bad_input_aborts_the_goal_before_the_hand_is_claimed(stack, fields, reason):
    before = stack.state().ended_lease
    result = stack.run(**fields)
    assert result.refused
    assert reason in result.reason
    assert stack.state().ended_lease == before


def test_a_new_task_works_at_once_and_its_exception_leaves_the_executor_serving(stack):
    file = stack.home / "tasks" / "mine.py"
    file.write_text("def build(hand, start_mm):\n    raise ValueError('oops')\n")
    assert "ValueError: oops" in stack.run("mine").reason
    file.write_text('"""Mended."""\n' + ROWS.format(rows="Hold()"))
    assert stack.run("mine").success
    listing = stack.call(srv.ListTasks, "list_tasks")
    assert listing.descriptions[listing.tasks.index("mine")] == "Mended."
    assert "bottle" in listing.scenes


def test_a_pause_uses_up_no_deadline_and_steps_are_counted(stack):
    expected = stack.run("base_grasp", scene="bottle").seconds
    assert "sim/pause" in stack.call(srv.StepSim, "sim/step").message
    stack.call(SetBool, "sim/pause", data=True)
    goal = stack.send("base_grasp", scene="bottle")
    paused = stack.until(lambda: (state := stack.state()).lease and state)
    stack.spin(0.5)
    stack.call(srv.StepSim, "sim/step", ticks=3)
    stack.until(lambda: stack.state().tick == paused.tick + 3)
    stack.spin(0.2)
    assert stack.state().tick == paused.tick + 3
    stack.call(SetBool, "sim/pause", data=False)
    result = stack.wait(goal.ending).result
    assert (result.success, result.seconds) == (True, expected)


def test_the_clock_follows_the_ticks_and_neither_reset_nor_restore_rewinds_it(stack):
    clocks = stack.listen(Clock, "/clock")
    assert stack.call(srv.ResetSim, "sim/reset", scene="bottle", seed=3).success
    snapshot = stack.call(srv.TakeSnapshot, "sim/snapshot").snapshot
    start = stack.state().position
    assert stack.run("base_grasp").success
    restored = stack.call(srv.RestoreSnapshot, "sim/restore", snapshot=snapshot)
    assert restored.state.position == pytest.approx(start, abs=1e-4)
    assert "damaged" in stack.call(srv.RestoreSnapshot, "sim/restore", snapshot=b"junk").message
    assert stack.call(srv.ResetSim, "sim/reset").success
    assert "seed 3" in stack.call(srv.RestoreSnapshot, "sim/restore", snapshot=snapshot).message
    stack.spin(0.1)
    stack.stop_listening(clocks)
    times = [each.clock.sec * 10**9 + each.clock.nanosec for each in clocks]
    assert times == sorted(set(times))
    assert {time % 20_000_000 for time in times} == {0}
    frames = stack.next(TFMessage, "/tf").transforms
    assert {"bottle", "cap"} <= {frame.child_frame_id for frame in frames}


def test_send_prints_what_run_does_and_tells_failure_from_bad_input(stack):
    cases = [["base_grasp", "--scene", "bottle"], ["base_grasp", "--scene", "empty"], ["capp"]]
    endings = []
    for words in cases:
        process = stack.cli("send", *words, "--json")
        endings.append((process.communicate()[0], process.returncode))
    assert [code for _, code in endings] == [0, 1, 2]
    assert json.loads(endings[0][0]) == asdict(backends.run("base_grasp")[0])
