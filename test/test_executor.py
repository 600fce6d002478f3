"""The executor, the simulation and the goal checker as processes, over DDS."""

import json
import re
import signal
from dataclasses import asdict

import pytest
from action_msgs.msg import GoalStatus, GoalStatusArray
from cartesian_hand import msg, srv
from ros_domain import TASK, Domain, bite, flow
from rosgraph_msgs.msg import Clock
from std_srvs.srv import SetBool, Trigger
from tf2_msgs.msg import TFMessage

from cartesian_hand_ros import backends
from cartesian_hand_ros.config import BASE_JAW, Z
from cartesian_hand_ros.errors import HandError
from cartesian_hand_ros.ros import client
from cartesian_hand_ros.ros.client import greeting
from cartesian_hand_ros.ros.hand_node import LATCHED
from cartesian_hand_ros.ros.result_messages import result_from_message
from cartesian_hand_ros.ros.state_messages import orders_to_message
from cartesian_hand_ros.ros.units import to_nanoseconds

FOR_EVER = {
    "crawl": "Loop(count=math.inf, rows=[Move(label='busy', goal={3: z}, creep=True) "
    "for z in (50, 0)])",
    "rest": "Hold(label='busy', seconds=math.inf)",
}
SQUEEZE = "Probe(group=0, creep=True), Hold(group=0, goal=0, effort=0.45, seconds=0.1), "
TASKS = {
    "blink": "Hold()",
    "hurry": "Move(label='busy', goal={3: 2}, seconds=0.5)",
    "squeeze": SQUEEZE + FOR_EVER["rest"],
    "squeeze_and_fail": SQUEEZE + "Probe(group=4, goal=35)",
    "squeeze_and_err": SQUEEZE
    + "Move(goal={3: 5}, measure={'z': 3}), Hold(group=3, goal=lambda m: (-m.z).log())",
}
CENSUS = """\
import gc

def build(hand, start_mm):
    gc.collect()
    raise ValueError(len(gc.get_objects()))
"""
BLINK = {"stereotype": "blink"}


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    with Domain(tmp_path_factory.mktemp("home")) as ros:
        for name, rows in (FOR_EVER | TASKS).items():
            ros.write_task(name, rows)
        ros.start(speed=0, extra=["-p", "result_timeout:=1"])
        yield ros


def busy(ros, task, **fields):
    goal = ros.send(task, **fields)
    ros.until(lambda: any(news.row == "busy" for news in goal.feedback))
    return goal


def test_cap_sends_the_same_commands_over_ros_as_in_process_and_works_twice_in_a_row(stack):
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
    again = stack.run("cap")
    assert (again.reason, again.verified) == ("", True)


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


@pytest.mark.parametrize("ending", ["cancel", "stop", "squeeze_and_fail", "squeeze_and_err"])
def test_every_ending_leaves_a_grip_that_the_servo_can_sustain(stack, ending):
    if ending in TASKS:
        result = stack.run(ending, scene="bottle")
        assert (result.success, result.refused) == (False, False)
    else:
        goal = busy(stack, "squeeze", scene="bottle")
        assert stack.state().orders.goal[BASE_JAW] == 0
        goal.cancel_goal_async() if ending == "cancel" else stack.call(Trigger, "hand/stop")
        stack.wait(goal.ending)
        stack.call(Trigger, "hand/resume")
    state = stack.until(lambda: (state := stack.state()).orders.goal[BASE_JAW] and state)
    assert bite(state) == pytest.approx(0.002, abs=3e-4)
    assert state.orders.effort_limit[BASE_JAW] == pytest.approx(0.4)
    assert state.torque_on
    pinched = "{stereotype: contacts_alive, object_name: bottle, gripper: base}"
    assert stack.call(srv.CheckGoal, "check_goal", goal=pinched).satisfied


def test_a_task_that_gets_to_its_end_fails_unless_its_scenes_goals_hold(stack):
    result = stack.run("cap", scene="bottle", overrides=["num_revs_down=0.1"])
    assert not result.success
    assert [goal.name for goal in result.goals if not goal.satisfied] == ["cap_back_on"]
    result = stack.run("blink")
    assert (result.success, result.verified, result.backend) == (True, False, "mujoco")


def test_no_request_makes_a_node_import_read_or_write_a_file_that_it_names(stack, tmp_path):
    mark, code, scene, text = (tmp_path / name for name in ("mark", "a.py", "a.yaml", "b.yaml"))
    code.write_text(f"open({str(mark)!r}, 'w')\n" + TASK.format("Hold()"))
    scene.write_text("version: 1")
    text.write_text(flow(BLINK))
    for task in (code, code.with_suffix(""), text, "../tasks/blink.py"):
        assert "unknown task" in stack.run(str(task)).reason
    assert stack.run(flow=str(text)).refused
    for name in (str(scene), str(scene.with_suffix(""))):
        assert "unknown scene" in stack.run("blink", scene=name).reason
        assert "unknown scene" in stack.run(flow=flow(BLINK)[:-1] + f', "scene": "{name}"}}').reason
        assert "unknown scene" in stack.call(srv.ResetSim, "sim/reset", scene=name).message
        assert "unknown scene" in stack.call(srv.Claim, "hand/claim", scene=name).message
    foreign = {"stereotype": str(code.with_suffix(""))}
    assert "unknown" in stack.run(flow=flow(foreign)).reason
    assert "unknown" in stack.call(srv.CheckGoal, "check_goal", goal=json.dumps(foreign)).message
    assert "unknown field" in stack.run("speed_test", overrides=[f"save_json={mark}"]).reason
    assert not mark.exists()


def test_nothing_is_kept_of_a_thousand_goals(stack):
    """Each goal takes longer for every one that is still kept, so latency levels off too."""
    (stack.home / "tasks" / "census.py").write_text(CENSUS)

    def objects():
        """In the executor, once the earlier goals have expired."""
        for _ in range(20):
            stack.spin(1.1)
            reason = stack.run("census").reason
            kept = stack.next(GoalStatusArray, "run_task/_action/status", LATCHED).status_list
            if len(kept) == 1:
                return int(re.search(r"ValueError: (\d+)", reason)[1])
        raise AssertionError(f"{len(kept)} goals are kept")

    def send(count):
        """Every tenth runs, and the others are refused. A result may expire on a busy machine."""
        goals = (stack.send("" if number % 10 else "blink") for number in range(count))
        return sum(stack.wait(goal.ending).result.success for goal in goals)

    send(20)
    before = objects()
    assert 95 <= send(1000) <= 100
    assert objects() - before < 50  # fewer than the goals that ran, let alone those refused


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
    assert stack.call(srv.Claim, "hand/claim").message == "the hand is busy with /task_executor"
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
        ({}, "needs either"),
        ({"task": "cap", "overrides": ["squeeze_torque=firm"]}, "should be a valid number"),
        ({"flow": flow(BLINK, {"stereotype": "blnk"})}, "did you mean blink"),
        ({"flow": flow(BLINK, {"stereotype": "pick"}), "scene": "bottle"}, "arm"),
        ({"flow": flow(BLINK, goals=[{"stereotype": "on_thread", "object_name": "lid"}])}, "'lid'"),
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
    file.write_text('"""Mended."""\n' + TASK.format("Hold()"))
    assert stack.run("mine").success
    listing = stack.call(srv.ListTasks, "list_tasks")
    assert listing.descriptions[listing.tasks.index("mine")] == "Mended."
    assert "bottle" in listing.scenes


def test_a_pause_uses_up_no_deadline_and_steps_are_counted(stack):
    expected = stack.run("hurry", scene="bottle").seconds
    assert "sim/pause" in stack.call(srv.StepSim, "sim/step").message
    stack.call(SetBool, "sim/pause", data=True)
    goal = stack.send("hurry", scene="bottle")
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
    stack.until(lambda: clocks)
    assert stack.call(srv.ResetSim, "sim/reset", scene="bottle", seed=3).success
    snapshot = stack.call(srv.TakeSnapshot, "sim/snapshot").snapshot
    start = stack.state().position
    assert stack.run("base_grasp").success
    restored = stack.call(srv.RestoreSnapshot, "sim/restore", snapshot=snapshot)
    assert restored.state.position == pytest.approx(start, abs=1e-4)
    assert "damaged" in stack.call(srv.RestoreSnapshot, "sim/restore", snapshot=b"junk").message
    assert stack.call(srv.ResetSim, "sim/reset").success
    assert "seed 3" in stack.call(srv.RestoreSnapshot, "sim/restore", snapshot=snapshot).message
    hopeless = BLINK | {"goal_config": {"stereotype": "holding"}}
    rules = [{"retry_times": 2, "rollback_state": True}]
    result = stack.run(flow=flow(hopeless, retry_config={"rules": rules}))
    assert result.actions[-1].retry.rollback_state
    end = to_nanoseconds(stack.state().stamp)
    stack.until(lambda: to_nanoseconds(clocks[-1].clock) >= end)
    stack.stop_listening(clocks)
    times = [to_nanoseconds(each.clock) for each in clocks]
    assert times == sorted(set(times))
    assert {time % 20_000_000 for time in times} == {0}
    frames = stack.next(TFMessage, "/tf").transforms
    assert {"bottle", "cap"} <= {frame.child_frame_id for frame in frames}


def test_a_greeting_waits_for_an_answer_and_cancels_nothing(stack):
    goal = stack.send(flow=flow({"stereotype": "wait", "extra_parameters": {"signal": True}}))
    with greeting(stack.node, "nobody") as never, greeting(stack.node, "run_task") as answered:
        stack.until(lambda: never() or answered())
        assert not never()
    stack.until(lambda: goal.ending.done() or not stack.call(Trigger, "hand/signal"))
    assert stack.wait(goal.ending).result.success


def test_no_goal_is_sent_until_the_greeting_is_answered(stack, monkeypatch):
    monkeypatch.setattr(client, "ACCEPT_S", 0.2)
    monkeypatch.setattr(client, "greeting", lambda node, _: greeting(node, "nobody"))
    monkeypatch.setenv("ROS_DOMAIN_ID", str(stack.id))
    with pytest.raises(HandError, match="run_task did not answer"):
        client.send(task="blink")


@pytest.mark.parametrize("key", [signal.SIGTSTP, signal.SIGQUIT])
def test_send_cancels_its_goal_on_any_key_that_would_stop_it_watching(stack, key):
    process = stack.cli("send", "cap", "--scene", "bottle", "--set", "cycles=0", "--json")
    assert "cap" in process.stderr.readline()
    process.send_signal(key)
    assert json.loads(process.communicate(timeout=60)[0])["reason"] == "cancelled"


def test_send_cancels_its_goal_when_the_reader_of_its_progress_leaves(stack):
    process = stack.cli("send", "cap", "--scene", "bottle", "--set", "cycles=0")
    assert "cap" in process.stderr.readline()
    process.stderr.close()
    assert process.wait()
    stack.until(lambda: stack.run("blink").success, seconds=20)


def test_send_prints_what_run_does_and_tells_failure_from_bad_input(stack, tmp_path):
    (file := tmp_path / "From Notepad.YAML").write_text(
        flow({"stereotype": "base_grasp"}), "utf-16"
    )
    cases = [["base_grasp", "--scene", "bottle"], [file, "--scene", "empty"], ["capp"]]
    endings = []
    for words in cases:
        process = stack.cli("send", *words, "--json")
        endings.append((process.communicate()[0], process.returncode))
    assert [code for _, code in endings] == [0, 1, 2]
    assert json.loads(endings[0][0]) == asdict(backends.run("base_grasp")[0])
