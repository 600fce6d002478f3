"""Threads, and the task that works one."""

import math

import pytest
import torch
from test_sim import Bench, unscrew

from cartesian_hand_ros import tasks
from cartesian_hand_ros.config import AUX_JAW, AUX_LEFT, AUX_RIGHT, Z
from cartesian_hand_ros.policy import PolicyRunner
from cartesian_hand_ros.tasks import cap


def unmet_goals(bench, **settings):
    """Runs `cap`, in which no row may fail."""
    guard, hand = bench.guard, bench.sim.config
    policy = tasks.make("cap", hand, guard.state.reading.position_mm, cfg=cap.Config(**settings))
    runner = PolicyRunner(policy, hand.control_hz)
    bench.sim.begin("flow")
    while not runner.finished():
        guard.command(bench.lease, runner.tick(guard.state.reading.position_mm))
        guard.tick(~runner.state.done)
    assert not runner.failed()
    guard.release()
    bench.lease = guard.claim("a test")
    goals, world = bench.sim.scene.goals["cap"], bench.world
    return [goal.name for goal in goals if not goal.check(world).satisfied.all()]


def test_cap_works_again_and_again():
    bench = Bench()
    for _ in range(3):
        assert unmet_goals(bench) == []
        assert bench.world.things["cap"].joints["thread"].now < 0.05


def test_cap_works_on_random_bottles():
    assert unmet_goals(Bench(n_envs=16, seed=5)) == []


def test_cap_works_gently_and_at_half_the_step():
    assert unmet_goals(Bench(timestep_s=0.005), squeeze_torque=40) == []


def test_too_weak_a_closing_grip_fails_no_row_but_the_cap_stays_loose():
    assert unmet_goals(Bench(), close_squeeze_torque=5) == ["cap_back_on"]


def test_the_cap_turns_by_rolling_and_rises_by_its_pitch():
    bench = Bench()
    height = bench.world.things["cap"].pose[0, 2]
    bench.take_bottle()
    bench.stroke(span=28)
    bench.move({AUX_JAW: 25})
    thing = bench.world.things["cap"]
    angle = thing.joints["thread"].now.item()
    assert angle == pytest.approx(28 / 14, rel=0.04)
    assert thing.pose[0, 2] - height == pytest.approx(0.003 * angle / math.tau, abs=5e-5)
    assert 2 * torch.atan2(thing.pose[0, 6], thing.pose[0, 3]) == pytest.approx(angle, abs=0.01)


def test_a_thread_catches_only_on_its_seat_going_inwards_at_the_yaw_where_it_let_go():
    bench = Bench()

    def threaded():
        return bench.world.things["cap"].signals["threaded"]

    unscrew(bench)  # 2 rad past the mouth
    bench.stroke()
    bench.stroke(span=30)  # over the mouth again, outwards, and 1.5 rad past it
    bench.stroke(-1, span=7)
    assert threaded().now == 0
    assert threaded().since["flow"].losses == 1

    bench.move({AUX_JAW: 25})
    bench.move({AUX_LEFT: 0, AUX_RIGHT: 30})
    bench.move({AUX_JAW: 0})
    saved, orders = bench.sim.snapshot(), bench.guard.state.orders
    bench.move({Z: 30})
    bench.move({AUX_LEFT: 30, AUX_RIGHT: 0})
    assert threaded().now == 0
    assert bench.world.things["cap"].signals["clearance"].now > 0.014

    bench.sim.restore(saved)
    bench.guard.rewind(orders)
    bench.move({AUX_LEFT: 30, AUX_RIGHT: 0})
    assert threaded().now == 1
