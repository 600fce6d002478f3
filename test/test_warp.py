"""MuJoCo Warp, on a GPU if there is one. All of it uses one scene, whose kernels compile once."""

import math
from collections import Counter
from dataclasses import replace

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from cartesian_hand_ros import sim, tasks
from cartesian_hand_ros.arrays import BY_DEVICE
from cartesian_hand_ros.config import BASE_JAW, SIM_HAND
from cartesian_hand_ros.evaluate import evaluate
from cartesian_hand_ros.policy import PolicyRunner

HOST_READS = {"_local_scalar_dense", "nonzero", "equal", "is_nonzero", "masked_select"}
pytestmark = pytest.mark.timeout(900)  # the first step on a machine compiles for a minute


def test_cap_comes_off_and_goes_back_as_on_mujoco_and_a_weak_grip_fails():
    options = {"n_envs": 3, "seed": 0, "overrides": {"squeeze_torque": torch.tensor([80, 5, 80])}}
    on_warp, on_mujoco = sim.run_warp("cap", **options), sim.run("cap", **options)
    assert on_warp.success.tolist() == on_mujoco.success.tolist() == [True, False, True]
    assert "never came off" in on_warp[1].reason
    for warp, mujoco in zip(on_warp, on_mujoco, strict=True):
        assert (warp.backend, warp.verified) == ("warp", warp.success)
        assert warp.measured == pytest.approx(mujoco.measured, abs=0.2)


def test_an_episode_is_the_same_alone_and_after_finished_envs_are_left_out(monkeypatch):
    from cartesian_hand_ros.sim import warp_stepper

    sizes, worlds = [], warp_stepper.Worlds
    monkeypatch.setitem(warp_stepper.FEWEST_WORLDS, "cpu", 4)
    monkeypatch.setitem(warp_stepper.FEWEST_WORLDS, "cuda", 4)
    monkeypatch.setattr(warp_stepper, "Worlds", lambda *it: sizes.append(it[1]) or worlds(*it))
    speeds = torch.tensor([800.0, 800, 800, 400])
    options = {"backend": "warp", "episodes": 4, "overrides": {"approach_speed": speeds}}
    together = evaluate("base_grasp", **options)
    assert together.successes == 4
    assert min(sizes) < 4
    alone = evaluate(
        "base_grasp", backend="warp", seed=3, episodes=1, overrides={"approach_speed": 400}
    )
    assert alone.episodes == together.episodes[3:]
    assert "--backend warp --device c" in together.replay(together.episodes[0])


def test_an_env_that_diverges_harms_no_other_and_can_be_reset():
    env = sim.Environment("bottle", 3, backend="warp", goals="base_grasp")
    orders = env.reset().observation.orders
    goal = orders.goal_mm.clone()
    goal[:, BASE_JAW] = 0
    close = replace(orders, goal_mm=goal, effort_limit=torch.full_like(goal, 0.1))
    sound = env.step(close, 40)
    env.reset()
    env._station.hand._stepper.data("qvel")[1] = math.nan
    broken = env.step(close, 40)
    assert broken.diverged.tolist() == [False, True, False]
    assert broken.satisfied[:, 0].tolist() == [True, False, True]
    poses = sound.world.things["bottle"].pose
    assert broken.world.things["bottle"].pose[::2].equal(poses[::2])
    env.reset(broken.diverged)
    assert env.step(close, 40).world.things["bottle"].pose[1].equal(poses[1])


def test_envs_that_fill_the_shared_room_for_contacts_lose_none(monkeypatch):
    from cartesian_hand_ros.sim import warp_worlds

    def gripped():
        results = sim.run_warp("base_grasp", n_envs=2, seed=0)
        return [(result.reason, result.measured, result.goals) for result in results]

    roomy, make_data, rooms = gripped(), warp_worlds.mjw.make_data, set()

    def cramped(*args, nconmax, **kwargs):
        rooms.add(nconmax)
        return make_data(*args, nconmax=nconmax // 16, **kwargs)

    monkeypatch.setattr(warp_worlds.mjw, "make_data", cramped)
    assert gripped() == roomy
    assert len(rooms) > 1
    assert [reason for reason, *_ in roomy] == ["", ""]


def test_both_backends_put_each_draw_in_the_same_place():
    warp, mujoco = (
        sim.Environment("bottle", 2, backend=backend).reset().world
        for backend in ("warp", "mujoco")
    )
    for name, thing in mujoco.things.items():
        torch.testing.assert_close(warp.things[name].box.cpu(), thing.box, atol=1e-6, rtol=0)
        torch.testing.assert_close(warp.things[name].pose.cpu(), thing.pose, atol=1e-6, rtol=0)


def test_a_tick_reads_back_only_whether_contacts_had_room(monkeypatch):
    monkeypatch.delitem(BY_DEVICE, "cpu")  # so that a CPU takes the same path as a GPU
    guard = sim.open_simulation(sim.Engine("warp"), "bottle", seed=0, n_envs=2).guard
    simulation, start = guard.hand, guard.state.reading.position_mm
    runner = PolicyRunner(tasks.make("cap", SIM_HAND, start), SIM_HAND.control_hz)
    active, seen = torch.tensor([True, False], device=start.device), Counter()

    class Operations(TorchDispatchMode):
        def __torch_dispatch__(self, operation, _, args=(), kwargs=None):
            seen[operation.overloadpacket.__name__] += 1
            return operation(*args, **kwargs or {})

    def tick():
        simulation.apply(runner.tick(guard.state.reading.position_mm), active)
        guard.tick(active)

    tick()
    with Operations():
        for _ in range(10):
            tick()
    assert "where" in seen
    assert sum(seen[name] for name in HOST_READS) == 2 * 10  # each `tick` above steps twice
    assert (guard.state.reading.position_mm != start).any(1).tolist() == [True, False]


def test_the_sim_node_steps_on_warp(ros):
    ros.start(backend="warp", speed=0)
    result = ros.run("base_grasp")
    assert (result.success, result.verified, result.backend) == (True, True, "warp")
