"""The driver node on the emulator. test_hand_node.py has what it shares with the sim node."""

import signal
import subprocess

import pytest
from cartesian_hand import msg, srv
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from emulated import cap_came_off_and_went_back, start_driver
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from ros_domain import Domain
from std_srvs.srv import Trigger
from test_hand_node import Commander, state_when

from cartesian_hand_ros.config import BASE_JAW, BASE_LEFT, Z, load_offsets
from cartesian_hand_ros.ros.bringup import command, nodes

SLOW_MOVE = """
from ..primitives import Move, Sequence

def build(hand, start_mm, cfg=None, **kwargs):
    rows = [Move(goal={3: 50}, creep=True, speed_scale=0.2, seconds=100)]
    return Sequence(
        rows, hand=hand, start_mm=start_mm, travel_torque=99, approach_torque=99, approach_speed=800
    )
"""

# It takes the stops to lie a little in from where they were, which spares seeking them.
QUICK_ZERO = """
from ..motions import Checks, Move, program
from .zero import Config

def build(hand, start_mm, cfg=None, **_):
    yield program({0: Move(0, 99, "hold", frame="here")})
    return Checks(start_mm).result(start_mm * 0 - 0.25)

def after_datum(hand, start_mm, cfg=None):
    return program({4: Move(30, 99, speed_mm_s=40)})
"""

ANYWHERE = """
stereotype: articulated_joint_state
object_name: hand
joint_positions: {aux_left_finger: 0}
tolerance: 0.07
"""


def connect(ros):
    ros.commands = ros.node.create_publisher(msg.HandCommand, "hand/command", 10)
    ros.until(ros.commands.get_subscription_count)
    ros.states = ros.listen(msg.HandState, "hand/state", 1)


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    """Its tests follow on from one another, with the bottle held from the first to the last."""
    with Domain(tmp_path_factory.mktemp("home")) as ros:
        start_driver(ros, "bottle", only=())
        connect(ros)
        ros.reports = ros.listen(DiagnosticArray, "/diagnostics")
        yield ros


def diagnosis(ros, part, ready):
    def look():
        for status in (status for array in ros.reports for status in array.status):
            if status.name == f"driver: {part}" and ready(status):
                return status, {pair.key: pair.value for pair in status.values}
        return None

    ros.reports.clear()
    return ros.until(look)


def grip(ros):
    return ros.emulator()["objects"]["bottle"]["base_grip"]["now"]


def hold_the_bottle(ros):
    if not grip(ros):
        assert ros.run("base_grasp").success


def test_cap_over_a_noisy_bus_and_diagnostics_count_the_errors(stack):
    stack.emulator("lose 0.025")
    stack.emulator("corrupt 0.025")
    result = stack.run("cap")
    assert (result.success, result.backend) == (True, "serial"), result.reason
    assert cap_came_off_and_went_back(stack.emulator())
    status, values = diagnosis(stack, "z_stage", lambda status: "missed" in status.message)
    assert (status.level, status.hardware_id) == (DiagnosticStatus.WARN, "emulated")
    assert int(values["missed_replies"]) >= int(status.message.split()[-2]) > 0
    assert (values["id"], values["voltage_v"], values["faults"]) == ("103", "11.4", "")
    assert int(values["temperature_c"]) == pytest.approx(stack.emulator()["degrees"][Z], abs=2)
    # On a busy machine the loop skips ticks, so the same moves take fewer of them.
    assert int(diagnosis(stack, "control loop", bool)[1]["ticks"]) >= result.seconds * 50 > 0
    stack.emulator("lose 0")
    stack.emulator("corrupt 0")


def test_killing_the_executor_in_mid_move_halts_the_hand_and_keeps_the_grip(stack):
    hold_the_bottle(stack)
    (stack.home / "tasks").mkdir()
    (stack.home / "tasks" / "slow_move.py").write_text(SLOW_MOVE)
    stack.send("slow_move")
    state_when(stack, lambda state: state.lease and state.velocity[Z] > 0.001)
    stack.processes["task_executor"].kill()
    halted = state_when(stack, lambda state: not state.lease)
    assert "was silent" in halted.ended_reason
    state_when(stack, lambda state: state.tick > halted.tick + 50)
    assert stack.emulator()["position_mm"][Z] == pytest.approx(halted.position[Z] * 1000, abs=0.5)
    assert halted.position[Z] < 0.045
    assert grip(stack) > 10


def test_a_dead_servo_is_named_and_its_position_gets_no_new_stamp(stack):
    assert stack.call(srv.CheckGoal, "check_goal", goal=ANYWHERE).satisfied
    stack.emulator("kill 105")
    first = state_when(stack, lambda state: state.stopped)
    later = state_when(stack, lambda state: state.tick > first.tick + 5)
    assert first.fault == "servo 105 (aux_left_finger) does not answer; check its cable"
    assert later.stamp == first.stamp
    verdict = stack.call(srv.CheckGoal, "check_goal", goal=ANYWHERE)
    assert (verdict.satisfied, first.fault in verdict.message) == (False, True)
    diagnosis(stack, "aux_left_finger", lambda status: status.level == DiagnosticStatus.STALE)
    diagnosis(stack, "base_jaw", lambda status: status.level < DiagnosticStatus.ERROR)
    assert stack.call(Trigger, "hand/resume").message == first.fault
    stack.emulator("revive 105")
    assert state_when(stack, lambda state: not state.fault).stamp != first.stamp
    assert stack.call(Trigger, "hand/resume").success


def test_after_an_unplug_it_reconnects_and_waits_for_resume(stack):
    stack.emulator("unplug 1")
    assert "USB" in state_when(stack, lambda state: state.fault).fault
    assert state_when(stack, lambda state: not state.fault).stopped
    assert "hand/resume" in stack.call(srv.Claim, "hand/claim").message
    assert stack.call(Trigger, "hand/resume").success
    assert Commander(stack).release().success


def test_lowered_effort_is_reported_and_ctrl_c_reaches_the_bus(stack):
    commander = Commander(stack)
    commander.aim(BASE_JAW, 0.0, effort=0.9)
    stack.reports.clear()
    commander.drive(lambda _: "effort lowered to 0.40" in str(stack.reports))
    commander.aim(BASE_LEFT, 0.0, speed=0.007)
    commander.drive(lambda state: state.velocity[BASE_LEFT] < -0.001)
    stack.processes["driver"].send_signal(signal.SIGINT)
    assert stack.processes["driver"].wait(30) == 0
    before = stack.emulator()["position_mm"]
    stack.spin(0.7)
    after = stack.emulator()
    assert after["position_mm"] == pytest.approx(before, abs=1)
    assert before[BASE_LEFT] > 5
    assert (after["trips"], after["torque"][BASE_JAW]) == (0, 400)
    assert grip(stack) > 10


def test_a_zero_is_saved_only_once_it_has_parked(ros, write):
    write("tasks/quick_zero.py", QUICK_ZERO)
    start_driver(ros, only=())
    connect(ros)
    file = ros.home / "zero_offsets.json"
    before = load_offsets("emulated", path=file)
    ros.emulator("jam 104")
    assert "aux_jaw stalled" in ros.run("quick_zero", overrides=["hand_is_empty=true"]).reason
    state_when(ros, lambda state: not state.lease and not state.zeroed)
    assert load_offsets("emulated", path=file) == before
    assert "not zeroed" in ros.call(srv.CheckGoal, "check_goal", goal=ANYWHERE).message
    ros.emulator("free 104")
    assert ros.run("quick_zero", overrides=["hand_is_empty=true"]).success
    assert state_when(ros, lambda state: not state.lease).zeroed
    assert [offset % 4096 for offset in load_offsets("emulated", path=file)] == [
        stop + 40 for stop in before
    ]


def test_the_lifecycle_is_followed_under_any_name(ros, write):
    file = write("params.yaml", "/**: {ros__parameters: {autostart: false, control_hz: 25}}")
    start_driver(ros, zeroed=False, params_file=file, namespace="left", extra=["-r", "__node:=x"])

    def change(transition):
        return ros.call(
            ChangeState, "/left/x/change_state", transition=Transition(id=transition)
        ).success

    assert ros.call(GetState, "/left/x/get_state").current_state.label == "unconfigured"
    ros.emulator("volts 5")
    assert not change(Transition.TRANSITION_CONFIGURE)
    ros.emulator("volts 12")
    assert change(Transition.TRANSITION_CONFIGURE)
    assert not any(ros.emulator()["torque"])
    for was_stopped in (False, True):
        assert change(Transition.TRANSITION_ACTIVATE)
        state = ros.state("/left")
        assert (state.zeroed, state.stopped) == (False, was_stopped)
        assert ros.call(Trigger, "/left/hand/stop").success
        assert '"control_hz": 25' in ros.call(srv.Describe, "/left/hand/describe").config
        assert change(Transition.TRANSITION_DEACTIVATE)
        ros.until(lambda: not ros.node.count_publishers("/left/hand/state"))
        assert all(ros.emulator()["torque"])


def test_a_driver_that_cannot_start_says_why_in_one_line(ros, tmp_path):
    driver = nodes({"backend": "serial", "port": str(tmp_path / "gone")})[0]
    done = subprocess.run(command(driver), env=ros.env, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
    assert "gone does not exist; plug in" in done.stderr
