"""The servos, and what the simulation promises as a Hand and as a World."""

import math
import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from apt_programs import opengl

from cartesian_hand_ros.arrays import BY_DEVICE
from cartesian_hand_ros.config import AUX_JAW, AUX_LEFT, AUX_RIGHT, BASE_JAW, HAND_3, SIM_HAND, Z
from cartesian_hand_ros.errors import HandError
from cartesian_hand_ros.guard import Guard
from cartesian_hand_ros.scene import load_scene
from cartesian_hand_ros.sim import Simulation


class Bench:
    """A simulation behind its guard, moved by scripted targets."""

    def __init__(self, scene="bottle", n_envs=1, seed=None, hand=SIM_HAND, **options):
        self.sim = Simulation(hand, load_scene(scene), n_envs, seed, **options)
        self.guard = Guard(self.sim)
        self.lease = self.guard.claim("a test")

    @property
    def world(self):
        return self.sim.observe(self.guard.state)

    def wait(self, seconds, active=None):
        """Gives the [ticks, N, J] positions."""
        ticks = range(round(seconds * self.sim.config.control_hz))
        return torch.stack([self.guard.tick(active).reading.position_mm for _ in ticks])

    def move(self, goals, seconds=1.2, effort=0.15, speed=100.0, active=None, **arm):
        orders = self.guard.state.orders
        goal, speeds = orders.goal_mm.clone(), orders.max_speed_mm_s.clone()
        efforts = orders.effort_limit.clone()
        for dof, target in goals.items():
            goal[:, dof], speeds[:, dof], efforts[:, dof] = target, speed, effort
        action = replace(orders, goal_mm=goal, max_speed_mm_s=speeds, effort_limit=efforts, **arm)
        self.guard.command(self.lease, action)
        return self.wait(seconds, active)

    def stroke(self, sign=1, span=45):
        """Turns whatever is in the aux jaw; anticlockwise from above, if `sign` is positive."""
        lead, other = (AUX_LEFT, AUX_RIGHT)[::sign]
        self.move({AUX_JAW: 25}, 0.5)
        self.move({lead: span, other: 0}, 1.0)
        self.move({AUX_JAW: 0}, 0.6)
        self.move({lead: 0, other: span}, 1.0)

    def take_bottle(self):
        self.move({BASE_JAW: 0, Z: 15}, 0.7)


def same(a, b, envs_a=slice(None), envs_b=slice(None)):
    return all(torch.equal(a[name][envs_a], b[name][envs_b]) for name in a)


@pytest.mark.parametrize(
    ("hand", "timestep_s"),
    [(SIM_HAND.variant(control_hz=hz), 0.01) for hz in (10, 30, 50, 200, 1000)]
    + [(SIM_HAND, 0.005), (HAND_3, 0.01)],
)
def test_a_move_is_a_trapezoid_at_any_rate(hand, timestep_s):
    bench = Bench("empty", hand=hand, timestep_s=timestep_s)
    path = bench.move({AUX_LEFT: 50, Z: 50}, 1.3, effort=1.0, speed=60)[:, 0]
    acceleration, time = 245.4, torch.arange(1, len(path) + 1) / hand.control_hz
    ramp = 60 / acceleration

    def area(t):  # under a speed that ramps up from time 0
        return acceleration / 2 * t.clamp(0, ramp) ** 2 + 60 * (t - ramp).clamp(min=0)

    for dof in (AUX_LEFT, Z):
        assert (path[:, dof] - (area(time) - area(time - 50 / 60))).abs().max() < 1.0
        assert path[:, dof].max() < 50.05
        assert path[-1, dof] == pytest.approx(50, abs=0.02)


def test_readings_are_whole_counts_and_a_creep_is_steady():
    path = Bench("empty").move({AUX_LEFT: 50}, 2, effort=0.03, speed=0.75)[:, 0, AUX_LEFT]
    counts = path / SIM_HAND.mm_per_count
    assert (counts - counts.round()).abs().max() < 0.001
    assert path[[49, 99]].tolist() == pytest.approx([0.75, 1.5], abs=0.03)


def test_friction_and_gravity_set_the_floors():
    bench = Bench("empty")
    assert bench.move({AUX_LEFT: 20}, effort=0.018)[-1, 0, AUX_LEFT] < 0.05
    assert bench.move({AUX_LEFT: 20}, effort=0.023)[-1, 0, AUX_LEFT] > 19.9
    assert bench.move({Z: 20}, effort=0.024)[-1, 0, Z] < 0.05
    assert bench.move({Z: 20}, effort=0.030)[-1, 0, Z] > 19.9
    assert bench.move({Z: 0}, effort=0.020)[-1, 0, Z] < 0.1


@pytest.mark.parametrize("effort", [0.08, 0.2, 1.0])
def test_a_grip_follows_effort_to_within_the_friction(effort):
    bench = Bench()
    assert bench.move({BASE_JAW: 0}, 2.5, effort)[-1, 0, BASE_JAW] == pytest.approx(22, abs=0.5)
    force = bench.world.things["bottle"].signals["base_force"].now
    assert force == pytest.approx(174 * math.tanh(effort / 0.231), abs=15.5)


def test_a_halted_grip_keeps_holding_and_torque_off_goes_limp():
    bench = Bench()
    bench.move({BASE_JAW: 0}, effort=0.8)
    bench.guard.release()
    bench.sim.begin("action")
    bench.wait(10)
    assert bench.world.things["bottle"].signals["base_grip"].since["action"].low > 70
    bench.sim.set_torque(False)
    bench.wait(2)
    assert bench.world.things["bottle"].signals["base_grip"].now < 8
    bench.lease = bench.guard.claim("a test")
    assert bench.move({AUX_LEFT: 20}, effort=1.0)[-1, 0, AUX_LEFT] == 0
    bench.sim.set_torque(True)
    assert bench.wait(1)[-1, 0, AUX_LEFT] > 19.9


def test_the_stops_are_hard_and_a_datum_shifts_readings_and_goals():
    bench = Bench("empty")
    assert bench.move(dict.fromkeys(range(7), -80), 1.5, effort=1.0)[-1].abs().max() < 0.2
    bench.guard.set_datum(bench.lease, torch.full((1, 7), 5.0))
    assert bench.guard.state.reading.position_mm[0, Z] == pytest.approx(-5, abs=0.2)
    assert bench.move({Z: 10})[-1, 0, Z] == pytest.approx(10, abs=0.02)
    assert bench.world.things["hand"].joints["z_stage"].now == pytest.approx(0.015, abs=2e-5)


def test_history_covers_the_flow_and_the_action():
    bench = Bench(n_envs=2)
    bench.move({BASE_JAW: 0, Z: 30})
    before = bench.world
    bench.move({BASE_JAW: 30, Z: 20})
    bench.sim.begin("action", torch.tensor([True, False]))
    bench.move({BASE_JAW: 0, Z: 25})
    z = bench.world.things["hand"].joints["z_stage"].since
    grip = bench.world.things["bottle"].signals["base_grip"].since
    assert z["flow"].high.tolist() == pytest.approx([0.03, 0.03], abs=1e-4)
    assert z["action"].high.tolist() == pytest.approx([0.025, 0.03], abs=1e-4)
    assert z["action"].first.tolist() == pytest.approx([0.02, 0], abs=1e-4)
    assert (grip["flow"].losses.tolist(), grip["action"].losses.tolist()) == ([1, 1], [0, 1])
    assert before.things["hand"].joints["z_stage"].now[0] == pytest.approx(0.03, abs=1e-4)
    bench.sim.begin("flow")
    assert not bench.world.things["bottle"].signals["base_grip"].since["flow"].losses.any()


def unscrew(bench):
    bench.take_bottle()
    bench.stroke()
    bench.stroke()


def test_each_env_of_a_batch_does_exactly_what_it_does_alone():
    batch = Bench(n_envs=4, seed=20)
    unscrew(batch)
    batch.stroke(-1)
    assert batch.world.things["cap"].signals["threaded"].since["flow"].losses.any()
    assert not same(batch.sim.snapshot(), batch.sim.snapshot(), 0, 1)
    for env in (0, 3):
        alone = Bench(seed=20 + env)
        unscrew(alone)
        alone.stroke(-1)
        assert same(batch.sim.snapshot(), alone.sim.snapshot(), env, 0)


@pytest.mark.parametrize("scene", ["bottle", "tabletop"])
def test_an_inactive_env_stands_still_and_then_carries_on(scene):
    bench = Bench(scene, n_envs=2)
    wrist = bench.guard.state.reading.wrist
    arm = {} if wrist is None else {"wrist": wrist + 0.05, "base": torch.ones(2, 3)}
    bench.move({BASE_JAW: 0, Z: 15}, 0.2, **arm)
    paused = bench.sim.snapshot()
    bench.wait(0.5, torch.tensor([True, False]))
    assert same(bench.sim.snapshot(), paused, 1, 1)
    assert not same(bench.sim.snapshot(), paused, 0, 0)
    assert bench.world.things  # looking changes nothing either
    bench.wait(0.5, torch.tensor([False, True]))
    assert same(bench.sim.snapshot(), bench.sim.snapshot(), 0, 1)


def test_a_restored_env_repeats_itself_exactly():
    bench = Bench(n_envs=2)
    bench.take_bottle()
    bench.stroke()
    bench.move({Z: 17}, 0.06)  # in mid-ramp
    saved, orders, cap = bench.sim.snapshot(), bench.guard.state.orders, bench.world.things["cap"]
    bench.stroke()
    ended = bench.sim.snapshot()
    assert bench.world.things["cap"].signals["threaded"].now.tolist() == [0, 0]

    bench.sim.restore(saved, torch.tensor([True, False]))
    assert same(bench.sim.snapshot(), ended, 1, 1)
    assert torch.equal(bench.world.things["cap"].pose[0], cap.pose[0])
    bench.guard.rewind(orders)
    bench.stroke()
    assert same(bench.sim.snapshot(), ended, 0, 0)


def test_a_foreign_snapshot_is_refused():
    sim = Bench(seed=1).sim
    with pytest.raises(HandError, match="another seed"):
        sim.restore(Bench(seed=2).sim.snapshot())
    with pytest.raises(HandError, match="scene 'bottle'"):
        sim.restore(Bench("empty", seed=1).sim.snapshot())


def test_a_diverged_env_is_reported_and_spares_the_others(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bench = Bench(n_envs=2)
    bench.move({Z: 10})
    healthy = bench.sim.snapshot()
    bench.sim.batch.qvel[1] = math.nan
    assert bench.move({Z: 20})[-1, :, Z].tolist() == pytest.approx([20, 10], abs=0.02)
    assert bench.guard.state.reading.faults == {1: "the simulation diverged"}
    tight = next(goal for goal in bench.sim.scene.goals["cap"] if goal.stereotype == "on_thread")
    assert tight.check(bench.world).satisfied.tolist() == [True, False]
    assert not list(tmp_path.iterdir())
    bench.sim.restore(healthy)
    assert not bench.sim.read().faults


@pytest.mark.filterwarnings("ignore:The given NumPy array is not writable")
@pytest.mark.parametrize(("scene", "moved"), [("bottle", "cap"), ("tabletop", "arm")])
def test_the_logic_also_runs_on_torch(scene, moved, monkeypatch):
    things = []
    for on_torch in (False, True):
        if on_torch:
            monkeypatch.delitem(BY_DEVICE, "cpu")
        bench = Bench(scene, n_envs=2, seed=0)
        if (wrist := bench.guard.state.reading.wrist) is None:
            unscrew(bench)
        else:
            bench.move({}, wrist=wrist + 0.1, base=torch.full((2, 3), 0.2))
        things.append(bench.world.things[moved])
    torch.testing.assert_close(things[0].pose, things[1].pose, atol=0.01, rtol=0)
    torch.testing.assert_close(things[0].box, things[1].box, atol=0.001, rtol=0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_envs": 0}, "n_envs must be"),
        ({"n_envs": 10**9}, "n_envs must be"),
        ({"seed": -1}, "a seed must be"),
        ({"timestep_s": 0.02}, "timestep_s must be"),
        ({"hand": SIM_HAND.variant(travel_mm=30)}, "starts base_jaw at 0.04 m, past"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(HandError, match=message):
        Bench(**options)


def test_a_picture_shows_the_scene(tmp_path):
    # MuJoCo picks its OpenGL back end when it is imported, so this needs a process of its own.
    code = """
import sys, numpy
from cartesian_hand_ros import config, scene, sim
simulation = sim.Simulation(config.SIM_HAND, scene.load_scene("bottle"))
numpy.save(sys.argv[1], simulation.render(width=160, height=120))
simulation.close()
"""
    command = [sys.executable, "-c", code, tmp_path / "picture.npy"]
    opengl()
    subprocess.run(command, env=os.environ | {"MUJOCO_GL": "osmesa"}, check=True)
    picture = np.load(tmp_path / "picture.npy").astype(int)
    assert picture.shape == (120, 160, 3)
    red, green, blue = picture.reshape(-1, 3).T
    assert (blue > 3 * red).sum() > 30, "the cap"
    assert (red > 3 * green).sum() > 30, "the fingers"
