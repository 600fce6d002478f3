"""A short soak, and a fault for each of its checks to find."""

import subprocess

import pytest
from ros_domain import TASK, Domain
from soak import Soak
from soak_goals import TASKS
from soak_hands import EmulatedHand, SimulatedHand
from std_srvs.srv import SetBool

from cartesian_hand_ros.config import BASE_JAW, Z

LET_GO = f"Move(goal={{{BASE_JAW}: 30}}), Probe(group={BASE_JAW}, creep=True, grip=0.3), "
LEAK = "import sys\nsys.kept = b'1' * 2**23\n"
STRAY = "import subprocess\nsubprocess.Popen(['tail', '-f', '--pid={}', '/dev/null'])\n"


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with Domain(tmp_path_factory.mktemp("home")) as ros, SimulatedHand(ros) as hand:
        yield Soak(ros, hand, seed=1)


@pytest.fixture
def soak(running):
    yield running
    running.ros.write_task("lift", TASKS["lift"])


def lift_after(soak, code):
    (soak.ros.home / "tasks" / "lift.py").write_text(code + TASK.format(TASKS["lift"]))
    soak.one_goal("lift")


def test_every_kind_of_goal_and_the_kill_of_every_node(soak):
    soak.run(40)
    assert all(soak.counts[f"upset: {node}"] for node in ("sim", "task_executor", "goal_checker"))
    assert all(soak.counts[f"succeeded: {name}"] for name in ("cap", "recap", "slip_and_retry"))


def test_it_finds_a_false_success(soak):
    soak.ros.write_task("lift", f"Move(goal={{{Z}: cfg.mm + 3}})")
    with pytest.raises(AssertionError, match="false success"):
        soak.one_goal("lift")


def test_it_finds_a_grip_that_was_lost_for_a_moment(soak):
    soak.ros.write_task("lift", LET_GO + TASKS["lift"])
    with pytest.raises(AssertionError, match="dropped the bottle"):
        soak.one_goal("lift")


def test_it_finds_a_hang(soak, monkeypatch):
    monkeypatch.setattr(soak, "hang_s", 0.2)
    soak.ros.call(SetBool, "sim/pause", data=True)
    with pytest.raises(AssertionError, match="hangs"):
        soak.one_goal("lift")
    soak.ros.call(SetBool, "sim/pause", data=False)
    soak.ros.until(lambda: soak.ros.run("lift", overrides=["mm=25"]).success)


def test_it_finds_a_leak(soak):
    settled = soak.megabytes()
    lift_after(soak, LEAK)
    with pytest.raises(AssertionError, match="memory grew"):
        soak.check_memory(settled)


def test_it_finds_a_process_that_is_left_behind(soak):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as leash:  # the stray ends with it
        lift_after(soak, STRAY.format(leash.pid))
        with pytest.raises(AssertionError, match=r"left behind: \[\['tail'"):
            soak.end()


def test_on_the_emulator_a_brown_out_is_survived_and_a_derailing_is_found(ros):
    with EmulatedHand(ros) as hand:
        soak = Soak(ros, hand)
        for upset in ("lose 0.05", "driver", "brownout 0.2"):
            soak.one_goal("lift", upset)
        ros.call(SetBool, "hand/torque", data=False)
        hand.inject("push 101 70")
        ros.until(lambda: hand.inject("status")["derailed"])
        with pytest.raises(AssertionError, match="derailed"):
            soak.one_goal("no_such_task")
