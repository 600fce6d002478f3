"""What every hand's node must do, simulated or real."""

import math
import signal

import emulated
import pytest
from cartesian_hand import msg, srv
from ros_domain import Domain, bite
from sensor_msgs.msg import JointState
from std_srvs.srv import SetBool, Trigger

from cartesian_hand_ros.config import BASE_JAW, BASE_LEFT, JOINTS


def start_sim(ros):
    ros.start("sim", scene="bottle", prefix="left_", extra=["-p", "silence_timeout:=1.0"])
    return ros.processes["sim"]


def start_driver(ros):
    extra = ["-p", "silence_timeout:=1.0"]
    return emulated.start_driver(ros, "bottle", prefix="left_", extra=extra)


@pytest.fixture(scope="module", params=[start_sim, start_driver])
def domain(request, tmp_path_factory):
    """A zeroed hand with a bottle between its open jaws."""
    with Domain(tmp_path_factory.mktemp("home")) as ros:
        ros.hand_process = request.param(ros)
        ros.commands = ros.node.create_publisher(msg.HandCommand, "hand/command", 10)
        ros.until(ros.commands.get_subscription_count)
        ros.states = ros.listen(msg.HandState, "hand/state", 1)
        yield ros


class Commander:
    def __init__(self, ros):
        self.ros = ros
        claim = ros.call(srv.Claim, "hand/claim", commander="first")
        assert claim.success, claim.message
        self.lease, self.orders = claim.state.lease, claim.state.orders
        ros.states[:] = [claim.state]

    def aim(self, dof, metres, speed=0.08, effort=0.3):
        self.orders.goal[dof], self.orders.max_speed[dof] = metres, speed
        self.orders.effort_limit[dof] = effort

    def send(self, orders=None):
        self.ros.commands.publish(msg.HandCommand(lease=self.lease, orders=orders or self.orders))

    def drive(self, ready):
        """Repeat the orders until `ready(state)`."""
        states = self.ros.states
        for _ in range(2000):
            self.send()
            states.clear()
            if ready(self.ros.until(lambda: states)[-1]):
                return states[-1]
        raise AssertionError(f"the hand stayed at {states[-1]}")

    def move(self, dof, metres):
        self.aim(dof, metres)
        return self.drive(
            lambda state: (
                abs(state.position[dof] - metres) < 0.001 and abs(state.velocity[dof]) < 0.001
            )
        )

    def release(self):
        return self.ros.call(srv.Claim, "hand/claim", release=self.lease)


@pytest.fixture
def commander(domain):
    commander = Commander(domain)
    yield commander
    commander.release()
    domain.call(Trigger, "hand/resume")


def state_when(ros, ready):
    ros.states.clear()
    return ros.until(lambda: next(filter(ready, ros.states), None))


def test_joint_states_name_every_joint_with_the_prefix(domain):
    joints = domain.next(JointState, "joint_states")
    assert joints.name == [f"left_{name}" for name in JOINTS]
    assert len(joints.position) == len(joints.velocity) == 7
    assert all(-0.001 < metres < 0.056 for metres in joints.position)
    assert not joints.effort


def test_a_second_commander_is_refused_with_the_reason(domain, commander):
    second = domain.call(srv.Claim, "hand/claim", commander="second")
    assert (second.success, second.message) == (False, "the hand is busy with first")


def test_no_goal_passes_the_travel_limit(commander):
    commander.aim(BASE_LEFT, 0.2)
    state = commander.drive(lambda state: state.position[BASE_LEFT] > 0.054)
    assert state.orders.goal[BASE_LEFT] == pytest.approx(0.055)
    commander.move(BASE_LEFT, 0.0275)


@pytest.mark.parametrize("goal", [[0.01] * 6, [0.01] * 6 + [math.nan]])
def test_a_malformed_command_is_refused_whole(domain, commander, goal):
    before = commander.drive(lambda _: True).orders
    commander.send(msg.Orders(goal=goal, max_speed=[0.05] * 7, effort_limit=[0.3] * 7))
    domain.states.clear()
    domain.until(lambda: len(domain.states) > 4)
    assert all(state.orders == before for state in domain.states)


def test_stop_halts_voids_late_commands_and_lasts_until_resume(domain, commander):
    commander.aim(BASE_LEFT, 0.055, speed=0.004)
    commander.drive(lambda state: state.velocity[BASE_LEFT] > 0.002)
    assert domain.call(Trigger, "hand/stop").success
    commander.send()
    halted = state_when(
        domain, lambda state: state.stopped and abs(state.velocity[BASE_LEFT]) < 3e-4
    )
    assert (halted.ended_lease, halted.ended_reason) == (commander.lease, "the hand was stopped")
    assert halted.orders.goal[BASE_LEFT] == pytest.approx(halted.position[BASE_LEFT], abs=0.001)
    assert "hand/resume" in domain.call(srv.Claim, "hand/claim").message
    assert domain.call(Trigger, "hand/resume").success
    assert Commander(domain).release().success


def test_silence_halts_and_keeps_the_grip(domain, commander):
    commander.aim(BASE_JAW, 0.0, speed=0.02, effort=0.45)
    commander.drive(lambda state: state.velocity[BASE_JAW] < -0.005)
    gripping = commander.drive(lambda state: abs(state.velocity[BASE_JAW]) < 2e-4)
    halted = state_when(domain, lambda state: not state.lease and state.orders.goal[BASE_JAW] > 0)
    assert "first was silent" in halted.ended_reason
    assert gripping.position[BASE_JAW] > 0.015
    assert bite(halted) == pytest.approx(0.002, abs=3e-4)
    assert 0.1 < halted.orders.effort_limit[BASE_JAW] <= 0.4 + 1e-6


def test_torque_goes_off_on_request_and_comes_back_without_a_jump(domain):
    assert domain.call(SetBool, "hand/torque", data=False).success
    assert "torque is off" in domain.call(srv.Claim, "hand/claim").message
    limp = state_when(domain, lambda state: not state.torque_on)
    assert domain.call(SetBool, "hand/torque", data=True).success
    later = state_when(domain, lambda state: state.torque_on and state.tick > limp.tick + 20)
    assert later.position == pytest.approx(limp.position, abs=5e-4)


def test_the_signal_is_counted_in_the_state(domain):
    before = state_when(domain, lambda _: True).signals
    assert domain.call(Trigger, "hand/signal").success
    assert state_when(domain, lambda state: state.signals != before).signals == before + 1


def test_ctrl_c_in_mid_move_halts_and_exits_cleanly(domain):
    commander = Commander(domain)
    commander.aim(BASE_JAW, 0.0)
    commander.drive(lambda state: state.position[BASE_JAW] < 0.023 and bite(state) > 0.01)
    commander.drive(lambda state: abs(state.velocity[BASE_JAW]) < 2e-4)
    commander.aim(BASE_LEFT, 0.0, speed=0.004)
    commander.drive(lambda state: state.velocity[BASE_LEFT] < -0.002)
    domain.hand_process.send_signal(signal.SIGINT)
    last = state_when(domain, lambda state: state.ended_lease == commander.lease)
    assert last.orders.goal[BASE_LEFT] == pytest.approx(last.position[BASE_LEFT], abs=0.001)
    assert (last.torque_on, bite(last)) == (True, pytest.approx(0.002, abs=3e-4))
    assert domain.hand_process.wait(30) == 0
