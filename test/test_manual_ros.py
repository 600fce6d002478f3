"""The manual's commands that start nodes and send them goals.

The wheels have no `ros2`, so its arguments and goals are given to what it would call.
"""

import json
import signal
import subprocess
from functools import wraps
from importlib import import_module

import pytest
import soak
import tyro
import yaml
from cartesian_hand.srv import ResetSim
from ros_domain import PATIENCE_S, Domain, bite
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from test_manual import README, ROOT, commands, example, shell

from cartesian_hand_ros.cli.up import launch_arguments
from cartesian_hand_ros.ros.bringup import nodes

QUICK = {"speed": 0, "control_hz": 20}  # flat out, and with fewer ticks


def launches(page):
    lines = shell(page, "ros2 launch cartesian_hand bringup.launch.py")
    return [launch_arguments(words) for words in lines]


def send(ros, words):
    process = ros.cli(*words, "--timeout", str(PATIENCE_S), "--json")
    out, err = process.communicate()
    assert process.returncode == 0, out + err
    return json.loads(out)


def filled(message, fields):
    for name, value in fields.items():
        nested = isinstance(value, dict)
        setattr(message, name, filled(getattr(message, name), value) if nested else value)
    return message


def send_goal(ros, page):
    [(*_, name, kind, fields)] = shell(page, "ros2 action send_goal")
    module, _, action = kind.replace("/", ".").rpartition(".")
    kind = getattr(import_module(module), action)
    return ros.goal(kind, name, filled(kind.Goal(), yaml.safe_load(fields)))


def met(result):
    return {goal["name"] for goal in result["goals"] if goal["satisfied"]}


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    [arguments] = launches(README)
    assert launches("install.md") == [arguments]
    with Domain(tmp_path_factory.mktemp("home")) as ros:
        ros.start(**arguments, **QUICK)
        yield ros


@pytest.fixture
def bottle(stack):
    assert stack.call(ResetSim, "sim/reset", scene="bottle").success
    return stack


def test_the_demo_unscrews_a_cap(ros):
    [words] = shell(README, "./run demo")
    command = [ROOT / "run", "demo", *words, "--speed", "0", "--json"]
    out = subprocess.check_output(command, env=ros.env, stdin=subprocess.DEVNULL)
    assert "cap_came_off" in met(json.loads(out))


def test_the_first_goal_unscrews_a_cap(bottle):
    result = bottle.wait(send_goal(bottle, README).ending).result
    assert (result.reason, result.verified) == ("", True)


def test_the_gripper_goal_grips_the_bottle(bottle):
    assert bottle.wait(send_goal(bottle, "integration.md").ending).result.stalled
    assert bite(bottle.state()) > 0.001


def test_recap_is_sent_after_uncap(stack):
    uncap, recap = (met(send(stack, words)) for words in commands("caps.md", "send"))
    assert {"cap_came_off", "tube_held"} <= uncap
    assert {"cap_back_on", "tube_held"} <= recap


def test_cubes_are_stacked_in_a_simulated_cell(ros, write, monkeypatch):
    patient = f"max_age: 3\ntimeout: {PATIENCE_S}\n"  # for a busy machine
    cell = example("arms.md", "version") + "allow_simulated_hand: true\n" + patient
    monkeypatch.chdir(write("cell.yaml", cell).parent)
    [words], [stack_cubes] = commands("arms.md", "up"), commands("arms.md", "send stack_cubes")
    up = ros.cli(*words, *(f"{name}:={value}" for name, value in QUICK.items()))
    ros.state()
    assert "red_on_blue" in met(send(ros, stack_cubes))
    ros.until(lambda: ros.node.count_publishers("target_frame"))  # the executor used the cell's arm
    up.send_signal(signal.SIGINT)
    _, err = up.communicate()
    assert up.returncode == 0, err


def test_of_two_hands_only_the_one_that_is_named_moves(ros):
    for arguments in launches("arms.md"):
        if "namespace" in arguments:
            ros.start(**arguments, **QUICK)
            ros.next(Clock, "/clock")  # the first must lead, or the idle one would set the pace
    [words] = commands("arms.md", "send cap")
    assert "cap_came_off" in met(send(ros, words))
    assert [bool(ros.state(side).ended_lease) for side in ("left", "right")] == [True, False]
    assert ros.next(JointState, "right/joint_states").name[0] == "right_base_jaw"


def test_each_launch_of_a_real_hand_starts_the_programs_that_two_hosts_share():
    """They are not started here, since the driver would search for a real adapter."""
    programs = shell("arms.md", "ros2 run cartesian_hand")
    for arguments in (launches("hardware.md")[0], launches("arms.md")[0]):
        assert [[node.executable] for node in nodes(arguments)] == programs


def test_the_soak_has_the_options_that_it_is_given():
    """On the emulator even the shortest takes minutes, so test_soak.py runs its parts."""
    [words] = shell("performance.md", "./run python test/soak.py")
    assert tyro.cli(wraps(soak.main)(lambda *_, **__: "parsed"), args=words) == "parsed"
