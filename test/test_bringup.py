"""Starting and ending the nodes, in every order."""

import json
import signal
import sys
from pathlib import Path

import psutil
import pytest
from ros_domain import PATIENCE_S, bite, flow
from sensor_msgs.msg import JointState

from cartesian_hand_ros import backends
from cartesian_hand_ros.config import BASE_JAW
from cartesian_hand_ros.errors import HandError
from cartesian_hand_ros.ros.bringup import companions, nodes
from cartesian_hand_ros.ros.result_messages import result_from_message

ENDLESS = ["cycles=0"]
LAUNCH = """\
import sys
from launch import LaunchDescription, LaunchService
from launch.actions import IncludeLaunchDescription

service = LaunchService()
arguments = {"speed": "0", "namespace": "left", "prefix": "1"}.items()
include = IncludeLaunchDescription(sys.argv[1], launch_arguments=arguments)
service.include_launch_description(LaunchDescription([include]))
sys.exit(service.run())
"""


def gripping(ros):
    goal = ros.send("cap", overrides=ENDLESS)
    ros.until(lambda: any(news.row == "open: turn" for news in goal.feedback))
    return goal


def test_up_applies_its_settings_in_a_namespace_and_ctrl_c_cancels_and_stops(ros, tmp_path):
    params = tmp_path / "my params.yaml"
    params.write_text("/**:\n  ros__parameters: {speed: 0, prefix: from_file_, control_hz: 100}\n")
    up = ros.cli("up", "namespace:=left", f"params_file:={params}", "prefix:=1")
    send = ros.cli(
        "send", "cap", "--namespace", "left", "--set", *ENDLESS, "--timeout", "120", "--json"
    )
    next(line for line in send.stderr if "cap: probe" in line)
    send.send_signal(signal.SIGINT)
    out, _ = send.communicate()
    assert (send.returncode, json.loads(out)["reason"]) == (1, "cancelled")
    assert ros.next(JointState, "left/joint_states").name[0] == "1base_jaw"
    state = ros.state("left")
    assert state.stamp.sec * 100 + state.stamp.nanosec // 10**7 == state.tick
    up.send_signal(signal.SIGINT)
    _, err = up.communicate()  # returns only when every node has let go of the pipe
    assert up.returncode == 0
    assert "Traceback" not in err


@pytest.mark.parametrize(
    "arguments",
    [
        {"cell": "a.yaml", "serve_cell": "a.yaml"},
        {"backend": "serial", "standalone": "false", "namespace": "left", "studio": "true"},
    ],
)
def test_a_parameter_file_starts_what_the_same_arguments_would(write, arguments):
    def started(**arguments):
        return [node._replace(params_file="") for node in nodes(arguments)], companions(arguments)

    file = write("params.yaml", json.dumps({"/**": {"ros__parameters": arguments}}))
    assert started(params_file=str(file)) == started(**arguments) != started()


def test_a_file_that_is_meant_for_a_real_hand_starts_no_simulation_unasked(write):
    text = "driver: {ros__parameters: {backend: serial}}\n/**: {ros__parameters: {studio: off}}"
    file = {"params_file": str(write("params.yaml", text))}
    with pytest.raises(HandError, match="give backend:=serial"):
        nodes(file)
    assert nodes(file | {"backend": "mujoco"})[0].executable == "sim"
    assert "studio" not in companions(file | {"backend": "serial"})


def test_up_ends_with_the_reason_when_the_hands_node_cannot_start(ros):
    up = ros.cli("up", "scene:=botle")
    assert "unknown scene 'botle'; did you mean bottle" in up.communicate()[1]
    assert up.returncode == 2


def test_a_port_in_a_parameter_file_is_not_taken_for_a_simulations(ros, write, tmp_path):
    params = write("params.yaml", f"/**: {{ros__parameters: {{port: {tmp_path}/hand}}}}")
    ros.start("sim", params_file=params)
    assert ros.processes["sim"].wait(PATIENCE_S) == 2


def test_settings_apply_under_any_name_and_no_task_moves_without_its_judge(ros, write):
    settings = "{prefix: mine_, scene: tube, discovery_timeout: 0.5}"
    params = write("params.yaml", f"/**: {{ros__parameters: {settings}}}")
    for name in ("sim", "task_executor"):
        ros.start(name, params_file=params, namespace="a/b", extra=["-r", f"__node:=my_{name}"])
    assert ros.next(JointState, "a/b/joint_states").name[0] == "mine_base_jaw"
    absent = "no node served /a/b/check_goal within 0.5 s"
    ros.until(lambda: ros.run("uncap", namespace="a/b").reason == absent)
    assert not ros.state("a/b").ended_lease


def test_nodes_start_in_any_order_and_a_grip_outlasts_the_executor(ros):
    ros.start("task_executor")
    early = ros.send("base_grasp", scene="bottle")
    ros.start("sim", "goal_checker", speed=4, extra=["-p", "silence_timeout:=3.0"])
    [at_any_speed] = backends.run("base_grasp")
    assert result_from_message(ros.wait(early.ending).result) == at_any_speed

    send = ros.cli("send", "cap", "--set", *ENDLESS, "--json")
    next(line for line in send.stderr if "cap: open: turn" in line)
    ros.processes["task_executor"].kill()
    ros.start("task_executor")
    assert "the executor went away" in json.loads(send.communicate()[0])["reason"]
    halted = ros.until(
        lambda: not (state := ros.state()).lease and state.orders.goal[BASE_JAW] > 0 and state
    )
    assert "silent" in halted.ended_reason
    assert bite(halted) == pytest.approx(0.002, abs=3e-4)
    ros.connect()
    pause = {"stereotype": "wait", "extra_parameters": {"seconds": 0.5}}
    held = {"stereotype": "contacts_alive", "object_name": "bottle", "gripper": "base"}
    assert ros.run(flow=flow(pause, goals=[held])).success
    assert bite(ros.state()) == pytest.approx(0.002, abs=3e-4)


def test_a_goal_ends_with_the_reason_when_either_node_goes(ros):
    ros.start(speed=0)
    goal = gripping(ros)
    ros.processes["sim"].kill()
    assert "sent no state" in ros.wait(goal.ending).result.reason

    ros.start("sim", speed=0)
    ros.state()
    goal = gripping(ros)
    ros.processes["task_executor"].send_signal(signal.SIGINT)
    assert ros.wait(goal.ending).result.reason == "the executor shut down"
    assert ros.processes["task_executor"].wait(30) == 0
    halted = ros.until(lambda: (state := ros.state()).orders.goal[BASE_JAW] > 0 and state)
    assert halted.ended_reason == "the hand was released"
    assert bite(halted) == pytest.approx(0.002, abs=3e-4)


def test_the_launch_file_starts_the_same_stack(ros):
    pytest.importorskip("launch_ros")
    file = Path(__file__).parents[1] / "launch" / "bringup.launch.py"
    launch = ros.spawn("launch", [sys.executable, "-c", LAUNCH, str(file)])
    try:
        assert ros.run("base_grasp", namespace="left").verified
        assert ros.next(JointState, "left/joint_states").name[0] == "1base_jaw"
    finally:
        launch.send_signal(signal.SIGINT)
    assert launch.wait(30) == 0


def test_the_nodes_end_with_an_up_that_is_killed_outright(ros):
    up = ros.cli("up")
    ros.until(lambda: len(psutil.Process(up.pid).children()) == 3)
    up.kill()
    up.communicate(timeout=PATIENCE_S)  # returns only when every node has let go of the pipe
