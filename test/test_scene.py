import subprocess
import sys

import pytest
import torch
from test_manual import example

from cartesian_hand_ros import backends
from cartesian_hand_ros.config import SIM_HAND
from cartesian_hand_ros.errors import HandError, UnknownNameError
from cartesian_hand_ros.flow.task_action import TaskAction
from cartesian_hand_ros.guard import Guard
from cartesian_hand_ros.scene import Scene, load_scene, read_scene, scene_names
from cartesian_hand_ros.sim import Simulation

SHIPPED = ["bottle", "empty", "tabletop"]
BALL = "shapes: [{type: sphere, radius: 0.01}]"


def with_part(fields):
    return f"objects: {{a: {{{BALL}, parts: {{p: {{{fields}, {BALL}}}}}}}}}"


def layout(world):
    def quantities(found):
        return {
            name: (q.now.shape, q.now.dtype, {span: h.losses.dtype for span, h in q.since.items()})
            for name, q in found.items()
        }

    things = {
        name: (
            thing.pose.shape,
            thing.box.shape,
            quantities(thing.joints),
            quantities(thing.signals),
        )
        for name, thing in world.things.items()
    }
    return things, world.robot, world.arm, world.ee.shape


@pytest.mark.parametrize("name", SHIPPED)
def test_the_outline_survives_json_and_matches_the_simulation(name):
    scene = load_scene(name)
    copy = Scene.model_validate_json(scene.model_dump_json())
    assert copy == scene
    assert copy.name == name
    sim = Simulation(SIM_HAND, scene, 2)
    state = Guard(sim).state
    assert layout(copy.outline(state)) == layout(sim.observe(state))
    for goals in copy.goals.values():
        assert not all(goal.check(sim.observe(state)).satisfied.all() for goal in goals)
        assert all(goal.check(copy.outline(state)).satisfied.shape == (2,) for goal in goals)


def test_the_manuals_examples_work(write):
    write("scenes/pump.yaml", example("scenes.md", "version"))
    [result] = backends.run("base_grasp", scene="pump", seed=0)
    assert (result.reason, result.verified) == ("", True)
    scene = read_scene(write("screw.yaml", "version: 1\n" + example("scenes.md", "goals:")))
    ways = [scene.goals_for("screwdriver", {"cw": cw})[0].direction for cw in (True, False)]
    assert ways == ["in", "out"]


def test_reading_a_scene_needs_no_mujoco():
    code = (
        "import sys; from cartesian_hand_ros.scene import load_scene; load_scene('bottle');"
        "sys.exit('mujoco' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_users_scene_is_found_at_once_and_takes_precedence(write):
    assert set(SHIPPED) <= set(scene_names())
    write("scenes/mine.yml", "version: 1")
    write("scenes/bottle.yaml", "version: 1\ndescription: my own")
    assert "mine" in scene_names()
    assert load_scene("bottle").description == "my own"


def test_a_name_is_never_a_path(write):
    path = write("elsewhere.yaml", "version: 1")
    for name in (str(path), "../elsewhere"):
        with pytest.raises(UnknownNameError):
            load_scene(name)
    with pytest.raises(UnknownNameError, match="did you mean bottle"):
        load_scene("botle")


def test_draws_fill_their_ranges_and_repeat():
    scene, radius = load_scene("bottle"), "objects.cap.shapes.0.radius"
    assert scene.sample(None)[radius] == 0.014
    assert scene.sample(None)["hand.pad_friction"] == 0.8
    radii = [scene.sample(seed)[radius] for seed in range(200)]
    assert 0.010 <= min(radii) < 0.0105
    assert 0.0195 < max(radii) <= 0.020
    assert scene.draw(7).objects["cap"].shapes[0].radius == radii[7]
    assert len(set(scene.draw(7).hand.floors)) == 7


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("flor: 0", r":2: flor: unknown key; did you mean floor"),
        ("floor: true", "expected a number"),
        ("floor: .nan", "finite"),
        ("floor: {min: 1, max: 0}", "min <= nominal <= max"),
        ("floor: {min: 0, max: 1, nominal: 2}", "min <= nominal <= max"),
        ("hand: {start: {base_jw: 0.01}}", "did you mean base_jaw"),
        ("hand: {start: {base_jaw: 40}}", "must be from 0 to 0.1 m, got 40"),
        ("hand: {floors: [1, 1]}", "at least 7"),
        ("arm: {reach: 0.1}", "beyond the reach"),
        ("place_target: tray", "place_target: unknown object 'tray'"),
        (f"objects: {{hand: {{{BALL}}}}}", "the robot has this name"),
        (f"objects: {{a/b: {{{BALL}}}}}", "no slash"),
        ("objects: {a: {}}", "at least one solid shape"),
        ("objects: {a: {shapes: [{type: cilinder}]}}", "did you mean cylinder"),
        ("objects: {a: {shapes: [{type: sphere, radius: 8}]}}", r"radius: must be from .* 3 m"),
        (f"objects: {{a: {{position: [100, 0, 0], {BALL}}}}}", "to 20 m, got 100"),
        (with_part("joint: hinge, limits: [0, 90]"), "limits: must be within 40 rad of 0, got 90"),
        (with_part("joint: slide, start: 20"), "start: must be within 3 m"),
        ("objects: {a: {shapes: [{type: sphere, radius: {min: -1, max: 2}}]}}", "got -1"),
        ("objects: {a: {shapes: [{type: tray, size: [1, 1, 0.002]}]}}", "no inside"),
        (f"objects: {{a: {{rotation: [0, 0, 90], {BALL}}}}}", "rad, got 90"),
        (
            f"objects:\n  a:\n    {BALL}\n    thread: {{parent: a, turns: 1}}",
            r":5: objects.a.thread.parent: 'a' is not an earlier object",
        ),
        (with_part("joint: slide, limits: [1, 2]"), "start: must be within the limits"),
        (with_part("joint: hinge, parent: q"), "'q' is not an earlier part"),
        ("objects: {a: {mjcf: a.xml, mass: 1}}", "mass: cannot be given with mjcf"),
        ("objects: {a: {mjcf: missing.xml}}", "missing.xml: there is no such MJCF file"),
        ("objects: {a: {mjcf: bad.yaml}}", "bad.yaml: "),
        ("goals: {cap: [{stereotype: on_thred}]}", "on_thread"),
        ("objects:\n" + "".join(f"  o{n}: {{{BALL}}}\n" for n in range(129)), "at most 128"),
        (f"objects: {{a: {{{BALL}, relative_to: a}}}}", "not an earlier object"),
        (f"objects: {{a: {{{BALL}, fixed: true, track_spin: true}}}}", "cannot spin"),
        ("goals: {screwdriver cw: []}", "task's name, and then any settings"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_scene_is_refused_with_the_cause(write, text, message):
    with pytest.raises(HandError, match=message):
        read_scene(write("bad.yaml", f"version: 1\n{text}\n"))


@pytest.mark.parametrize(("text", "message"), [("floor: 0", "missing"), ("version: 2", "newer")])
def test_the_version_is_checked(write, text, message):
    with pytest.raises(HandError, match=f"version: .*{message}"):
        read_scene(write("bad.yaml", text))


@pytest.fixture
def goals_of(write):
    """The goals for the screwdriver's settings, among entries that each have one named alike."""

    def goals_of(keys, **settings):
        entries = (f"  {key}: [{{stereotype: holding, name: {key}}}]" for key in keys)
        scene = read_scene(write("many.yaml", "\n".join(["version: 1", "goals:", *entries])))
        return TaskAction("screwdriver", settings).goals_in(scene)

    return goals_of


def test_each_env_has_the_goals_of_the_entry_that_names_most_of_its_settings(goals_of):
    keys = ["screwdriver cw=false cycles=1", "screwdriver", "screwdriver cw=False"]
    cw, cycles = [False, True, False], [1, 1, 3]
    alone = [goals_of(keys, cw=way, cycles=count) for way, count in zip(cw, cycles, strict=True)]
    assert [goal.name for [goal] in alone] == keys
    together = goals_of(keys, cw=torch.tensor(cw), cycles=torch.tensor(cycles))
    nothing_held = Simulation(SIM_HAND, load_scene("empty"), 3)
    world = nothing_held.observe(Guard(nothing_held).state)
    failing = {goal.name: (~goal.check(world).satisfied).nonzero().item() for goal in together}
    assert failing == {key: env for env, key in enumerate(keys)}


def test_goals_that_fit_no_field_or_only_some_envs_are_refused(goals_of):
    with pytest.raises(HandError, match=r"'ccw'.*cw"):
        goals_of(["screwdriver ccw=true"])
    with pytest.raises(HandError, match="fit only some envs"):
        goals_of(["screwdriver cw=true"], cw=torch.tensor([True, False]))


def test_an_env_with_no_goals_cannot_pass_for_verified_among_others():
    scene = load_scene("screw")
    scene = scene.model_copy(update={"goals": scene.goals | {"screwdriver cw=false": []}})
    assert scene.goals_for("screwdriver", {"cw": False}) == []
    with pytest.raises(HandError, match="for screwdriver fit only some envs"):
        scene.goals_for("screwdriver", {"cw": torch.tensor([True, False])})
