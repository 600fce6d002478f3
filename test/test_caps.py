"""Ratchets, the two halves of cap, and the rack of tubes."""

import math
from pathlib import Path

import pytest
from std_srvs.srv import Trigger
from test_sim import Bench, same

from cartesian_hand_ros import backends, scene
from cartesian_hand_ros.config import AUX_JAW, AUX_LEFT, AUX_RIGHT, Z
from cartesian_hand_ros.errors import HandError
from cartesian_hand_ros.flow.job import Job, flow_files
from cartesian_hand_ros.flow.plan import plan
from cartesian_hand_ros.flow.run import Run

TUBES = range(1, 7)


def shipped_scene(name):
    return Path(scene.__file__).with_name(f"{name}.yaml").read_text()


def as_a_goal(station, task):
    return station.execute(Run(plan(Job.named(task), station.rig())))[0]


def thread_angle(bench):
    return bench.world.things["cap"].joints["thread"].now.item()


def pressed_stroke(bench):
    bench.move({AUX_JAW: 25}, 0.5)
    bench.move({AUX_LEFT: 28, AUX_RIGHT: 0, Z: 15}, 1.0)
    bench.move({AUX_JAW: 0}, 0.6)
    bench.move({Z: 0}, 0.5, effort=0.05)
    bench.move({AUX_LEFT: 0, AUX_RIGHT: 28}, 1.0)
    bench.move({AUX_JAW: 25, Z: 15}, 0.5)


def test_a_ratchet_unscrews_only_when_pressed_and_always_screws_in():
    bench = Bench("child_safe_bottle")
    bench.take_bottle()
    bench.stroke(span=28)
    w, *_, z = bench.world.things["cap"].pose[0, 3:].tolist()
    assert 2 * math.atan2(z, w) == pytest.approx(2, abs=0.1), "the cap itself has spun"
    assert thread_angle(bench) < 0.05
    pressed_stroke(bench)
    assert (opened := thread_angle(bench)) == pytest.approx(2, abs=0.2)
    bench.stroke(span=28)
    assert thread_angle(bench) == pytest.approx(opened, abs=0.05)
    bench.stroke(-1, span=14)
    assert thread_angle(bench) == pytest.approx(opened - 1, abs=0.15)


def test_a_snapshot_has_the_pawl():
    bench, endings = Bench("child_safe_bottle"), []
    bench.take_bottle()
    saved, orders = bench.sim.snapshot(), bench.guard.state.orders
    for _ in range(2):
        bench.sim.restore(saved)
        bench.guard.rewind(orders)
        bench.stroke()
        endings.append(bench.sim.snapshot())
    assert same(*endings)


def test_a_ratchet_that_could_not_slip_is_refused(write):
    stiff = shipped_scene("child_safe_bottle").replace("ratchet:", "ratchet:\n        torque: 0.1")
    with pytest.raises(HandError, match=r"ratchet\.torque: must be less than the thread's"):
        scene.read_scene(write("stiff.yaml", stiff))


def test_plain_cap_never_opens_a_child_safe_bottle():
    station = backends.open_station(scene="child_safe_bottle", seed=0, n_envs=3)
    assert "cap never came off" in as_a_goal(station, "cap").reason
    assert station.observe().things["cap"].joints["thread"].since["flow"].high.max() < 0.1


def test_the_cap_rows_work_at_200_hz_and_half_the_physics_step():
    station = backends.open_station(scene="child_safe_bottle", seed=0, control_hz=200)
    assert station.hand.timestep_s == 0.005
    assert as_a_goal(station, "child_safe_cap").reason == ""


@pytest.mark.parametrize(("task", "seed"), [("cap", 800_001), ("child_safe_cap", 800_000)])
def test_on_the_stiffest_hand_no_turn_creeps_until_its_deadline(task, seed):
    """The first has a tight cap near the point of slip; the second, a shoulder near the pads."""
    assert backends.run(task, hand="hand_3", seed=seed)[0].reason == ""


def test_recap_works_as_a_later_goal_and_only_with_a_cap_in_hand():
    station = backends.open_station(scene="tube", seed=3)
    before = station.guard.state.reading.position_mm
    assert "expect the cap from uncap': aux_jaw reached" in as_a_goal(station, "recap").reason
    assert (station.guard.state.reading.position_mm - before).abs().max() < 2.1
    assert as_a_goal(station, "uncap").success
    for _ in range(100):
        station.guard.tick()
    result = as_a_goal(station, "recap")
    assert (result.success, result.verified) == (True, True)
    assert station.observe().things["tube"].signals["base_grip"].now > 0


def test_alone_in_a_fresh_simulation_recap_comes_after_uncap_and_shares_its_settings():
    settings = {"finger_stroke": 30, "close_torque": 140}  # the cap lands 7.5 mm off, if unshared
    [result] = backends.run("recap", scene="tube", overrides=settings)
    assert (result.reason, [action.name for action in result.actions]) == ("", ["uncap", "recap"])


def test_the_rack_retries_a_cap_that_needs_more_turns_and_waits_only_once(write):
    flow = flow_files()["tube_rack"].read_text().partition("    # Tube 2")[0]
    rack = shipped_scene("rack").partition("  slot_2")[0].replace("turns: 0.7", "turns: 1.7")
    events = []

    def signal(_, station):
        if events and events[-1].action == "wait_1":
            station.guard.signal()

    [result] = backends.run(
        write("one_tube.yaml", flow),
        scene=write("long_thread.yaml", rack),
        task_observer=events.append,
        on_tick=signal,
    )
    assert result.reason == ""
    assert [event.action for event in events if event.kind == "retry"] == ["uncap_1", "recap_1"]
    assert [event.action for event in events if event.kind == "action_started"].count("wait_1") == 1


def test_the_rack_flow_handles_six_tubes_over_ros(ros):
    ros.start(speed=0, scene="rack", control_hz=20)  # fewer ticks, for four minutes of task time
    goal, answered = ros.send("tube_rack"), []

    def new_wait():
        news = goal.feedback[-1] if goal.feedback else None
        waiting = news and news.row == "wait for the signal" and news.action not in answered
        return news.action if waiting else goal.ending.done()

    while (action := ros.until(new_wait)) is not True:
        answered.append(action)
        assert ros.call(Trigger, "hand/signal").success

    result = goal.ending.result().result
    assert (result.reason, result.success, result.verified) == ("", True, True)
    assert answered == [f"wait_{n}" for n in TUBES]
    assert {goal.name for goal in result.goals if goal.satisfied} == {
        f"tube_{n}_{what}" for n in TUBES for what in ("opened", "closed", "back", "in_rack")
    }
