import math
from dataclasses import replace

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from toy_hand import rails

from cartesian_hand_ros import backends
from cartesian_hand_ros.config import BASE_JAW, Z
from cartesian_hand_ros.flow.job import Job
from cartesian_hand_ros.flow.plan import plan
from cartesian_hand_ros.flow.run import Run
from cartesian_hand_ros.flow.station import CancelledError
from cartesian_hand_ros.guard import Guard, RefusedError
from cartesian_hand_ros.policy import Action


def seven(values):
    return st.lists(values, min_size=7, max_size=7).map(lambda row: torch.tensor([row]))


ANY = seven(st.floats(width=32) | st.floats(-80, 80, width=32))
WILD = seven(st.floats(-1e6, 1e6, width=32))


@settings(max_examples=50)
@given(st.lists(st.tuples(WILD | ANY, WILD, WILD), min_size=1, max_size=4))
def test_no_command_gets_past_the_limits(commands):
    guard = Guard(rails())
    lease = guard.claim("test")
    for parts in commands:
        before = guard.state.orders
        if parts[0].isfinite().all():
            guard.command(lease, Action(*parts))
        else:
            with pytest.raises(RefusedError, match="NaN"):
                guard.command(lease, Action(*parts))
            assert guard.tick().orders is before
        orders = guard.tick().orders
        assert (orders.goal_mm <= guard.hand.config.upper()).all()
        assert ((orders.effort_limit >= 0) & (orders.effort_limit <= 1)).all()
        assert ((orders.max_speed_mm_s > 0) & (orders.max_speed_mm_s < 84)).all()


def test_a_wrong_shape_or_a_wrist_that_is_not_there_is_refused():
    guard = Guard(rails())
    lease, orders = guard.claim("test"), guard.state.orders
    with pytest.raises(RefusedError, match=r"goal_mm .* \[1, 7\], got \[1, 6\]"):
        guard.command(lease, replace(orders, goal_mm=torch.zeros(1, 6)))
    with pytest.raises(RefusedError, match="on no arm"):
        guard.command(lease, replace(orders, wrist=torch.zeros(1, 7)))


def test_a_released_lease_commands_nothing_even_while_another_is_in_force():
    guard = Guard(rails())
    old = guard.claim("first")
    guard.release()
    guard.claim("first")
    with pytest.raises(RefusedError, match="too late"):
        guard.command(old, guard.state.orders)


def test_a_second_commander_is_refused_with_the_reason():
    guard = Guard(rails())
    lease = guard.claim("the first")
    with pytest.raises(RefusedError, match="busy with the first"):
        guard.claim("the second")
    guard.command(lease, guard.state.orders)
    guard.stop()
    with pytest.raises(RefusedError, match="too late: the hand was stopped"):
        guard.command(lease, guard.state.orders)
    with pytest.raises(RefusedError, match="call hand/resume"):
        guard.claim("the second")
    guard.resume()
    guard.claim("the second")


@given(st.lists(WILD | seven(st.floats(-30, 30, width=32)), min_size=1, max_size=6))
def test_without_a_datum_no_command_passes_the_furthest_position_seen(goals):
    guard = Guard(rails(zeroed=False))
    lease, start = guard.claim("test"), guard.state.reading.position_mm
    for goal in goals:
        guard.command(lease, Action(goal, torch.full_like(goal, 80), torch.ones_like(goal)))
        assert (guard.tick().orders.goal_mm <= start).all()


@pytest.mark.parametrize("ending", ["release", "stop"])
def test_a_halt_eases_a_closing_jaw_and_holds_the_others_where_they_are(ending):
    guard = Guard(rails())
    goal = torch.tensor([[0.0, 0, 50, 50, 50, 0, 50]])
    effort = torch.full_like(goal, 0.9)
    guard.command(guard.claim("test"), Action(goal, torch.full_like(goal, 50), effort))
    here = guard.tick().reading.position_mm[0].tolist()
    getattr(guard, ending)()
    orders = guard.tick().orders
    assert orders.goal_mm[0].tolist() == pytest.approx([here[BASE_JAW] - 2, *here[1:]])
    assert orders.effort_limit[0].tolist() == pytest.approx([0.4] + [0.9] * 6)


def test_a_halted_grip_holds_and_halting_again_does_not_loosen_it():
    station = backends.open_station(scene="bottle")
    assert station.execute(Run(plan(Job.named("base_grasp"), station.rig())))[0].success
    goal = station.guard.state.orders.goal_mm
    for _ in range(300):
        station.guard.release()
        state = station.guard.tick()
    assert state.orders.goal_mm[0, BASE_JAW] - goal[0, BASE_JAW] < 0.05
    assert station.observe().thing("bottle").signals["base_grip"].now > 10


RUNAWAY = """\
from types import SimpleNamespace
import torch
from ..policy import Action

class Runaway:
    def initial_state(self, seen):
        never = torch.zeros(len(seen.position_mm), dtype=torch.bool)
        return SimpleNamespace(done=never, failed=never)

    def step(self, seen, state):
        goal = seen.orders.goal_mm.clone()
        goal[:, 3] = 50
        if seen.elapsed_ticks[0] >= 10:
            {trouble}
        state.done = seen.elapsed_ticks >= 20
        return Action(goal, seen.orders.max_speed_mm_s, torch.full_like(goal, 0.5)), state

def build(hand, start_mm):
    return Runaway()
"""


def test_one_envs_nan_fails_that_env_alone(write):
    write("tasks/runaway.py", RUNAWAY.format(trouble=f"goal[0, 0] = float('{math.nan}')"))
    bad, good = backends.run("runaway", scene="empty", n_envs=2)
    assert "commanded a NaN" in bad.reason
    assert good.success


def test_an_exception_in_mid_move_fails_the_task_and_halts(write):
    write("tasks/runaway.py", RUNAWAY.format(trouble="raise ValueError('oops')"))
    station = backends.open_station(scene="empty")
    [result] = station.execute(Run(plan(Job.named("runaway"), station.rig())))
    assert "ValueError: oops" in result.reason
    assert "runaway.py, line 14" in result.reason
    assert station.guard.state.orders.goal_mm[0, Z] < 45


def test_a_run_that_is_cancelled_before_it_starts_leaves_a_grip_as_it_is():
    def cancelled(_):
        raise CancelledError("cancelled")

    station = backends.open_station(scene="bottle")
    station.execute(Run(plan(Job.named("base_grasp"), station.rig())))
    grip = station.guard.state.orders
    [result] = station.execute(Run(plan(Job.named("base_release"), station.rig())), cancelled)
    assert result.reason == "cancelled"
    assert station.guard.state.orders.effort_limit.equal(grip.effort_limit)
    assert station.guard.state.orders.goal_mm[0, BASE_JAW] - grip.goal_mm[0, BASE_JAW] < 0.05
