"""The standard gripper and trajectory actions, over DDS."""

import math
import signal

import emulated
import pytest
from action_msgs.msg import GoalStatus
from cartesian_hand import srv
from control_msgs.action import FollowJointTrajectory
from control_msgs.msg import JointTolerance
from diagnostic_msgs.msg import DiagnosticArray
from ros_domain import Domain, bite
from std_srvs.srv import SetBool, Trigger

from cartesian_hand_ros.config import AUX_JAW, BASE_JAW, BASE_LEFT, Z
from cartesian_hand_ros.emulator.mechanism import READY_MM

SUCCEEDED, CANCELED, ABORTED = (
    GoalStatus.STATUS_SUCCEEDED,
    GoalStatus.STATUS_CANCELED,
    GoalStatus.STATUS_ABORTED,
)
Codes = FollowJointTrajectory.Result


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


def ending(ros, goal):
    ended = ros.wait(goal.ending)
    return ended.status, ended.result


def under_way(ros, goal):
    ros.until(lambda: goal.feedback)
    return goal


def creep(ros, side):
    """It would take hours."""
    return under_way(ros, ros.grip(side, 0.0, velocity=[1e-6]))


def crawl(ros):
    return under_way(ros, ros.follow(["my_z_stage"], [(10_000, 0.05)]))


def test_stopping_on_an_object_succeeds_and_the_grip_outlasts_a_trajectory(stack):
    status, result = ending(stack, stack.grip("base", 0.0, name=["my_base_jaw"], effort=[0.35]))
    assert (status, result.stalled, result.reached_goal) == (SUCCEEDED, True, False)
    assert result.state.position[0] == pytest.approx(0.022, abs=5e-4)

    joints = ["my_z_stage", "my_aux_left_finger"]
    goal = stack.follow(joints, [(0.5, 0.01, 0.0), (1.5, 0.03, 0.02)])
    status, result = ending(stack, goal)
    assert (status, result.error_code) == (SUCCEEDED, Codes.SUCCESSFUL)
    assert goal.feedback[0].joint_names == joints
    assert max(abs(error) for news in goal.feedback for error in news.error.positions) < 0.003
    state = stack.state()
    assert state.position[Z] == pytest.approx(0.03, abs=0.001)
    assert bite(state) == pytest.approx(0.002, abs=3e-4)
    assert state.orders.effort_limit[BASE_JAW] == pytest.approx(0.35)

    status, result = ending(stack, stack.grip("base", 0.04))
    assert (status, result.stalled, result.reached_goal) == (SUCCEEDED, False, True)


def test_the_grippers_run_together_and_each_goal_replaces_only_its_own_predecessor(stack):
    base, aux = creep(stack, "base"), creep(stack, "aux")
    assert ending(stack, stack.grip("aux", 0.045))[1].reached_goal
    status, result = ending(stack, aux)
    assert (status, result.reached_goal, base.ending.done()) == (ABORTED, False, False)
    base.cancel_goal_async()
    assert ending(stack, base)[0] == CANCELED
    state = stack.until(lambda: not (state := stack.state()).lease and state)
    assert 0 <= bite(state) < 0.0021
    assert state.position[AUX_JAW] == pytest.approx(0.045, abs=0.001)


def test_a_bad_gripper_goal_moves_nothing(stack):
    before = stack.state().orders
    assert not stack.grip("base").accepted
    assert not stack.grip("base", 0.01, 0.01).accepted
    for position, fields in [
        (0.06, {}),
        (-0.01, {}),
        (math.nan, {}),
        (0.0, {"effort": [10.0]}),
        (0.0, {"velocity": [-1.0]}),
        (0.0, {"name": ["my_aux_jaw"]}),
    ]:
        status, result = ending(stack, stack.grip("base", position, **fields))
        assert (status, result.reached_goal, result.stalled) == (ABORTED, False, False)
    assert stack.state().orders == before


def test_a_bad_trajectory_gets_the_standard_code_and_moves_nothing(stack):
    before, z, one = stack.state().orders, ["my_z_stage"], [(1, 0.01)]
    stack.until(lambda: stack.state().stamp.sec >= 2)
    for code, words, joints, points, more in [
        (Codes.INVALID_JOINTS, "did you mean my_z_stage", ["my_z_stag"], one, {}),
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
        status, result = ending(stack, stack.follow(joints, points, **more))
        assert (status, result.error_code) == (ABORTED, code)
        assert words in result.error_string
    assert stack.state().orders == before


def test_a_trajectory_is_replaced_only_by_a_good_one_and_keeps_to_its_tolerances(stack):
    first = crawl(stack)
    assert ending(stack, stack.follow(["my_z_stage"], [(1, 1.0)]))[0] == ABORTED
    assert not first.ending.done()
    tight = [JointTolerance(name="my_base_left_finger", position=0.002)]
    second = stack.follow(["my_base_left_finger"], [(0.1, 0.05)], path_tolerance=tight)
    assert "replaced" in ending(stack, first)[1].error_string
    assert ending(stack, second)[1].error_code == Codes.PATH_TOLERANCE_VIOLATED
    assert stack.state().orders.goal[BASE_LEFT] < 0.01
    blocked = stack.follow(["my_base_jaw"], [(0.5, 0.019)])
    assert ending(stack, blocked)[1].error_code == Codes.GOAL_TOLERANCE_VIOLATED


def test_there_is_one_commander_at_a_time_and_a_stop_ends_it(stack):
    moving = crawl(stack)
    assert stack.run("ready").reason == "the executor is busy with follow_joint_trajectory"
    assert ending(stack, stack.grip("base", 0.0))[0] == ABORTED
    stack.call(Trigger, "hand/stop")
    assert ending(stack, moving)[1].error_string == "the hand was stopped"
    assert "hand/resume" in ending(stack, stack.follow(["my_z_stage"], [(1, 0.0)]))[1].error_string
    assert "stopped" in stack.next(DiagnosticArray, "/diagnostics").status[0].message
    stack.call(Trigger, "hand/resume")

    task = under_way(stack, stack.send("cap", overrides=["cycles=0"]))
    assert (
        "busy with cap" in ending(stack, stack.follow(["my_z_stage"], [(1, 0.0)]))[1].error_string
    )
    task.cancel_goal_async()
    assert ending(stack, task)[0] == CANCELED


def test_a_trajectory_is_cancelled_while_time_stands_still(stack):
    moving = crawl(stack)
    stack.call(SetBool, "sim/pause", data=True)
    moving.cancel_goal_async()
    assert ending(stack, moving)[0] == CANCELED
    stack.call(SetBool, "sim/pause", data=False)
    assert ending(stack, stack.grip("aux", 0.045))[1].reached_goal


def test_a_real_hand_needs_its_zero_and_then_grips_through_a_trajectory(ros):
    only, patient = ("driver", "task_executor"), ["-p", "silence_timeout:=10.0"]
    emulated.start_driver(ros, "bottle", patient, only, zeroed=False, prefix="my_")
    ros.state()
    assert "zero first" in ending(ros, ros.follow(["my_z_stage"], [(1, 0.0)]))[1].error_string
    state = ros.call(srv.Claim, "hand/claim").state
    stops = [at - mm / 1000 for at, mm in zip(state.position, READY_MM, strict=True)]
    for found in (stops, []):  # the second call keeps the datum
        assert ros.call(srv.SetDatum, "hand/set_datum", lease=state.lease, stops=found).success
    ros.call(srv.Claim, "hand/claim", release=state.lease)

    assert ending(ros, ros.grip("base", 0.0))[1].stalled
    assert ending(ros, ros.follow(["my_z_stage"], [(0.5, 0.03)]))[0] == SUCCEEDED
    assert ros.emulator()["objects"]["bottle"]["base_grip"]["now"] > 0
    assert ros.state().position[Z] == pytest.approx(0.03, abs=0.001)


def test_ctrl_c_ends_a_trajectory_with_the_reason(stack):
    moving = crawl(stack)
    stack.processes["task_executor"].send_signal(signal.SIGINT)
    assert ending(stack, moving)[1].error_string == "the executor shut down"
    assert stack.processes["task_executor"].wait(30) == 0
