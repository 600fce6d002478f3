"""Users' objects: their shapes, mechanisms and ranges."""

import math
import pickle

import mujoco
import numpy as np
import pytest
from test_sim import Bench

from cartesian_hand_ros.config import AUX_JAW, BASE_JAW, SIM_HAND, Z
from cartesian_hand_ros.errors import HandError
from cartesian_hand_ros.scene import Scene
from cartesian_hand_ros.sim.assembly import assemble

PUMP = """
version: 1
hand: {start: {z_stage: 0.04, aux_jaw: 0}}
objects:
  pump:
    fixed: true
    position: [0.1, 0, 0]
    shapes: [{type: cylinder, radius: 0.01, height: 0.03}]
    parts:
      plunger:
        joint: slide
        axis: [0, 0, -1]
        limits: [0, 0.02]
        friction: 1
        damping: 5
        spring: {stiffness: 2000, rest: -0.002}
        shapes: [{type: cylinder, radius: 0.006, height: 0.04, position: [0, 0, 0.03]}]
"""
KNOB = """
version: 1
hand: {start: {z_stage: 0.015}}
objects:
  dial:
    fixed: true
    position: [0.1, 0, 0]
    shapes: [{type: box, size: [0.02, 0.02, 0.02]}]
    parts:
      knob:
        joint: hinge
        position: [0, 0, 0.045]
        limits: [0, 2.5]
        start: 0.5
        friction: 0.05
        shapes: [{type: cylinder, radius: 0.015, height: 0.02}]
"""
SHAPES = """
version: 1
floor: 0
objects:
  ball:
    position: [0.3, 0, 0.02]
    rotation: [0.3, 0.5, 0.7]
    shapes: [{type: sphere, radius: 0.02}]
  rod:
    position: [0.3, 0.1, 0.01]
    rotation: [1.5707963, 0.7, 0]
    shapes: [{type: cylinder, radius: 0.01, height: 0.08}]
  hammer:
    fixed: true
    position: [0.5, 0, 0.1]
    rotation: [0, 0, 1.5707963]
    scale: 2
    shapes:
      - {type: box, size: [0.1, 0.01, 0.01], position: [0.05, 0, 0]}
      - {type: box, size: [0.02, 0.04, 0.02], position: [0.11, 0, 0]}
      - {type: sphere, radius: 0.5, solid: false}
"""
# Nominal values of zero, round which MuJoCo's compiler takes short cuts that a draw must not.
RANGES = """
version: 1
objects:
  jar:
    rotation: &any [{min: -1, max: 1}, {min: -1, max: 1}, {min: -1, max: 1}]
    mass: {min: 0.1, max: 1}
    shapes: &shapes
      - {type: box, size: [0.02, 0.03, 0.04], position: *any, rotation: *any}
      - {type: sphere, radius: {min: 0.01, max: 0.02}, position: *any}
    parts:
      flap:
        joint: hinge
        position: *any
        limits: [{min: -2, max: -1}, 1]
        friction: &some {min: 0, max: 1, nominal: 0}
        damping: *some
        spring: {stiffness: *some, rest: *some}
        shapes: *shapes
  lid:
    thread: {parent: jar, turns: {min: 1, max: 2}, pitch: {min: 0.001, max: 0.002}}
    position: *any
    shapes: *shapes
"""
LEVER = """
<mujoco>
  <option timestep="0.001"/>
  <worldbody>
    <geom type="plane" size="1 1 1"/>
    <body>
      <freejoint name="free"/>
      <geom type="box" size="0.05 0.05 0.01"/>
      <body pos="0 0 0.06">
        <joint name="pivot" axis="0 1 0" range="0 30" damping="0.001"/>
        <geom type="capsule" fromto="0 0 0 0.04 0 0" size="0.005"/>
      </body>
    </body>
  </worldbody>
  <actuator><position joint="pivot" kp="10"/></actuator>
  <sensor><jointpos joint="pivot"/></sensor>
</mujoco>
"""


@pytest.fixture
def bench_of(write):
    def bench_of(text, **options):
        write("scenes/mine.yaml", text)
        return Bench("mine", **options)

    return bench_of


def test_a_sprung_plunger_yields_to_effort_and_comes_back(bench_of):
    bench = bench_of(PUMP)

    def depth_mm(effort):
        bench.move({Z: 0}, 3, effort, speed=10)
        return bench.world.things["pump"].joints["plunger"].now.item() * 1000

    # z pushes with 37.1 N and its weight of 3.9 N, less 16 N of friction; the plunger takes 5 N.
    assert depth_mm(0.05) == pytest.approx((37.1 + 3.9 - 16 - 5) / 2, abs=0.7)
    assert bench.world.things["pump"].signals["aux_force"].now == pytest.approx(25, abs=2)
    assert depth_mm(0.3) == pytest.approx(20, abs=0.2)
    bench.move({Z: 45})
    assert bench.world.things["pump"].joints["plunger"].now == pytest.approx(0, abs=0.0002)


def test_a_knob_turns_as_far_as_its_limit(bench_of):
    bench = bench_of(KNOB)
    bench.stroke(span=15)
    assert bench.world.things["dial"].joints["knob"].now == pytest.approx(1.5, abs=0.05)
    bench.stroke()
    assert bench.world.things["dial"].joints["knob"].now == pytest.approx(2.5, abs=0.03)


def test_one_finger_presses_but_does_not_grip(bench_of):
    bench = bench_of(KNOB.replace("[0.1, 0, 0]", "[0.1, 0.01, 0]"))
    bench.move({BASE_JAW: 0, AUX_JAW: 40})
    signals = {name: q.now for name, q in bench.world.things["dial"].signals.items()}
    assert signals["base_force"] > 50
    assert signals["base_grip"] == signals["aux_force"] == 0


def test_poses_are_centres_and_boxes_are_tight(bench_of):
    things = bench_of(SHAPES).world.things
    for name, centre, size in [
        ("ball", [0.3, 0, 0.02], [0.04, 0.04, 0.04]),
        ("rod", [0.3, 0.1, 0.01], [0.02, 0.08, 0.02]),
        ("hammer", [0.5, 0.12, 0.1], [0.08, 0.24, 0.04]),
    ]:
        assert things[name].pose[0, :3].tolist() == pytest.approx(centre, abs=1e-6)
        assert things[name].box[0].mean(0).tolist() == pytest.approx(centre, abs=1e-6)
        assert things[name].box[0].diff(dim=0)[0].tolist() == pytest.approx(size, abs=1e-6)


def test_an_env_has_the_whole_model_of_its_draw(bench_of):
    sim = bench_of(RANGES, n_envs=3, seed=4).sim
    assert sim.batch.model.opt.disableflags & mujoco.mjtDisableBit.mjDSBL_MIDPHASE
    unused = ("signature", "bvh_child", "bvh_depth", "bvh_nodeid")
    for env in range(3):
        actual = sim.batch.get_model(env)
        expected = assemble(SIM_HAND, sim.scene.draw(4 + env), sim.timestep_s)
        for name in dir(expected):
            value = getattr(expected, name) if name[0] != "_" else None
            if isinstance(value, np.ndarray | int) and name not in unused:
                assert np.array_equal(getattr(actual, name), value), name


def test_a_thread_may_start_loose(bench_of):
    text = RANGES.replace("parent: jar,", "parent: jar, start: 0.5,").replace(
        "rotation: &any", "fixed: true\n    position: [5, 0, 0]\n    rotation: &any"
    )
    bench = bench_of(text.replace("min: -1, max: 1", "min: -0.01, max: 0.01"))
    before = bench.world.things["lid"].pose
    bench.wait(0.5)
    assert bench.world.things["lid"].joints["thread"].now == pytest.approx(math.pi, abs=0.05)
    assert (bench.world.things["lid"].pose - before).abs().max() < 0.03


def test_an_object_from_an_mjcf_file(bench_of, write):
    file = write("scenes/lever.xml", LEVER)
    bench = bench_of(
        "version: 1\nfloor: 0\nobjects: {lever: {mjcf: lever.xml, position: [1, 0, 0.1]}}"
    )
    bench.wait(2)
    lever = bench.world.things["lever"]
    assert lever.joints["pivot"].now == pytest.approx(math.radians(30), abs=0.02)
    assert lever.box[0, 0].tolist() == pytest.approx([0.95, -0.05, 0], abs=0.002)

    file.unlink()
    remote = Scene.model_validate_json(bench.sim.scene.model_dump_json())
    assert list(remote.outline(bench.guard.state).things["lever"].joints) == ["pivot"]


def test_a_model_that_does_not_compile_names_its_scene(bench_of, write):
    write("scenes/a.xml", '<mujoco><worldbody><geom size="0"/></worldbody></mujoco>')
    with pytest.raises(HandError, match=r"scene 'mine' cannot be simulated: .*size"):
        bench_of("version: 1\nobjects: {a: {mjcf: a.xml}}")


def test_an_object_starts_in_the_frame_and_at_the_scale_of_another(write):
    ball = "shapes: [{type: sphere, radius: 0.01}]"
    write(
        "scenes/pair.yaml",
        f"""version: 1
objects:
  a: {{{ball}, fixed: true, position: [{{min: 1, max: 2}}, 0, 0],
      rotation: [0, 0, 1.5708], scale: 2}}
  b: {{{ball}, relative_to: a, position: [0.1, 0, 0], scale: 3}}""",
    )
    a, b = (Bench("pair", 3, seed=0).world.things[name] for name in "ab")
    assert (b.pose - a.pose).tolist() == [pytest.approx([0, 0.2, 0, 0, 0, 0, 0], abs=1e-5)] * 3
    assert (b.box[:, 1] - b.box[:, 0]).flatten().tolist() == pytest.approx([0.12] * 9)


def test_each_of_a_hundred_objects_has_its_own_place_and_forces(bench_of):
    cube = "shapes: [{type: box, size: [0.03, 0.03, 0.03]}]"
    cubes = "".join(
        f"  c{n}: {{position: [{0.104 + n / 10}, 0, 0], {cube}}}\n" for n in reversed(range(100))
    )
    bench = bench_of(f"version: 1\nfloor: -0.015\nobjects:\n{cubes}")
    before = bench.world
    bench.move({BASE_JAW: 0}, 0.8)
    things = bench.world.things
    held = [name for name in bench.sim.scene.objects if things[name].signals["base_grip"].now > 0]
    assert held == ["c0"]
    centres = [float(things[f"c{n}"].box[0, :, 0].mean()) for n in range(100)]
    assert centres == pytest.approx([0.104 + n / 10 for n in range(100)], abs=1e-3)
    assert before.things["c0"].signals["base_grip"].since["flow"].high == 0, "it is as it was then"
    assert list(pickle.loads(pickle.dumps(before)).things) == list(things)
