"""The wrist and the base, on the tabletop."""

import math

import pytest
import torch
from test_sim import Bench

from cartesian_hand_ros.config import BASE_JAW

DOWN = [math.sqrt(0.5), 0, math.sqrt(0.5), 0]


def reach(bench, position, seconds, rotation=DOWN):
    """Gives the [ticks, N, 7] poses on the way."""
    n = bench.sim.n_envs
    parts = [
        torch.as_tensor(part, dtype=torch.float64).expand(n, -1) for part in (position, rotation)
    ]
    bench.move({}, 0.02, wrist=torch.cat(parts, 1))
    return torch.stack([bench.guard.tick().reading.wrist for _ in range(round(seconds * 50))])


def pick_and_place(bench, name, effort):
    up = torch.tensor([0, 0, 0.08])
    cube, tray = (bench.world.things[thing].pose[:, :3] for thing in (name, "tray"))
    reach(bench, cube + up, 1.5)
    reach(bench, cube, 0.8)
    bench.move({BASE_JAW: 0}, 0.6, effort)
    reach(bench, cube + up, 0.8)
    carried = bench.world
    reach(bench, tray + up, 2)
    reach(bench, torch.cat([tray[:, :2], cube[:, 2:] + 0.0035], 1), 0.8)
    placed = bench.world
    bench.move({BASE_JAW: 30}, 0.6)
    reach(bench, tray + up, 0.8)
    return carried, placed


@pytest.mark.parametrize("name", ["red_cube", "cube"])
def test_a_cube_is_carried_to_the_tray_by_friction(name):
    bench = Bench("tabletop", n_envs=4, seed=0)
    carried, placed = pick_and_place(bench, name, effort=0.1)
    assert (carried.ee - carried.things[name].pose)[:, :3].norm(dim=1).max() < 0.002
    assert (placed.ee - placed.things["tray"].pose)[:, :3].norm(dim=1).max() < 0.02
    cube, tray = bench.world.things[name], bench.world.things["tray"]
    assert (cube.pose - tray.pose)[:, :2].abs().max() < 0.002
    assert cube.box[:, 0, 2].tolist() == pytest.approx([0.003] * 4, abs=0.0002)


def test_a_slippery_heavy_cube_stays_behind(write):
    write(
        "scenes/greasy.yaml",
        """
        version: 1
        hand: {pad_friction: 0.02}
        arm: {}
        floor: 0
        objects:
          cube:
            position: [0.4, 0, 0.015]
            mass: 0.5
            shapes: [{type: box, size: [0.03, 0.03, 0.03]}]
          tray: {position: [0.4, 0.2, 0.005], shapes: [{type: tray, size: [0.16, 0.2, 0.01]}]}
        """,
    )
    carried, _ = pick_and_place(Bench("greasy"), "cube", effort=0.1)
    assert carried.things["cube"].signals["base_grip"].since["flow"].high > 20
    assert carried.things["cube"].pose[0, 2] < 0.016


def test_the_wrist_keeps_to_its_speeds_and_takes_the_short_way_round():
    bench = Bench("tabletop")
    path = reach(bench, [0.3, 0.3, 0.3], 2.5, rotation=[-1, 0, 0, 0])[:, 0]
    speeds = path[:, :3].diff(dim=0).norm(dim=1) * 50
    turns = 2 * (path[1:, 3:] * path[:-1, 3:]).sum(1).clamp(max=1).acos()
    assert speeds.max() == pytest.approx(0.25, rel=0.02)
    assert turns.max() * 50 == pytest.approx(1.5, rel=0.02)
    assert turns.sum() == pytest.approx(math.pi / 2, abs=0.1)
    assert path[-1].tolist() == pytest.approx([0.3, 0.3, 0.3, 1, 0, 0, 0], abs=0.001)


def test_the_table_blocks_the_wrist():
    bench = Bench("tabletop")
    tip_height = reach(bench, [0.2, 0, -0.1], 2)[:, 0, 2] - 0.00993
    assert tip_height.min() > -0.003
    assert tip_height[-1] == pytest.approx(0, abs=0.0005)


def test_the_reach_is_limited_and_moves_with_the_base():
    bench = Bench("tabletop")
    assert reach(bench, [1.0, 0, 0.2], 2.5)[-1, 0, 0] == pytest.approx(0.7, abs=0.001)
    orders, arm = bench.guard.state.orders, bench.sim.scene.arm
    assert arm.overreach(orders.base, orders.wrist) == pytest.approx(0.3)
    bench.move({}, 0.4, base=torch.tensor([[0.5, 0, 1.0]]))
    assert bench.guard.state.reading.base[0].tolist() == pytest.approx([0.2, 0, 0.4])
    bench.wait(2)
    assert bench.world.ee[0, 0] == pytest.approx(1.0, abs=0.001)
    expected = [0.5, 0, 0, math.cos(0.5), 0, 0, math.sin(0.5)]
    assert bench.world.things["arm"].pose[0].tolist() == pytest.approx(expected)
