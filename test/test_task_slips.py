"""Slips in users' own tasks. Each does what was meant, or is refused with its cause."""

from dataclasses import replace

import emulated
import pytest
import torch
from flow_kit import Bench, act, task_of
from test_manual import example

from cartesian_hand_ros import backends, cli, sim
from cartesian_hand_ros.config import BASE_LEFT, load_offsets
from cartesian_hand_ros.errors import HandError
from cartesian_hand_ros.evaluate import evaluate

HEAD = """\
from dataclasses import dataclass, field
from types import SimpleNamespace
from . import base_grasp, ready, tilt, zero
from ..motions import Checks, Move, Result, program
"""
IN_PLACE = """
class Reach:
    def initial_state(self, seen):
        return SimpleNamespace(done=seen.elapsed_ticks < 0, failed=seen.elapsed_ticks < 0)

    def step(self, seen, state):
        seen.orders.goal_mm[:, 1], seen.orders.effort_limit[:, 1] = 80, 0.3
        seen.position_mm[:, 1], state.done = 80, seen.elapsed_ticks > 75
        return seen.orders, state

def build(hand, start_mm):
    return Reach()
"""
GRASP = """
def build(hand, start_mm, cfg=None, **_):
    return base_grasp.build(hand, start_mm, cfg)
"""
ZERO = """
def build(hand, start_mm, cfg=None, **_):
    return zero.build(hand, start_mm, cfg)
"""
READY_THEN_ZERO = """
def build(hand, start_mm, cfg=None, **_):
    yield from ready.build(hand, start_mm, ready.Config(jaw_fraction=0, fraction=0))
    return (yield from zero.build(hand, start_mm, cfg))
"""
OWN_ZERO = """
@dataclass
class Config:
    sets_datum: bool = True
    hand_is_empty: bool = field(default=False, metadata={"confirm": "Is the hand empty?"})
    seek_speed_mm_s: float = 15.0

def build(hand, start_mm, cfg=None, **_):
    return zero.build(hand, start_mm, zero.Config(seek_speed_mm_s=cfg.seek_speed_mm_s))
"""
TWO_PROGRAMS = """
def build(hand, start_mm):
    yield program({0: Move(0, 150, "stuck", speed_mm_s=3)})
    yield program({0: Move(2, 150, frame="here")})
"""


def follows(task):
    return f"@dataclass\nclass Config:\n    follows: str = {task!r}\n"


def test_a_policy_that_edits_its_observation_stays_within_the_travel(write):
    write("tasks/reach.py", HEAD + IN_PLACE)
    bench = emulated.Bench().start()
    assert bench.run("reach").success
    bench.tick(1)
    assert bench.truth[BASE_LEFT] == pytest.approx(55, abs=0.1)


@torch.inference_mode()  # as a run is
def test_writing_to_the_guards_state_moves_nothing():
    bench = emulated.Bench().start()
    before = bench.truth
    bench.guard.state.orders.goal_mm[:] = bench.reading.position_mm[:] = 80
    bench.guard.release()
    bench.tick(0.1)
    bench.guard.state.orders.goal_mm[:] = 80
    bench.tick(1)
    assert bench.truth == pytest.approx(before, abs=0.1)


@pytest.mark.parametrize(
    ("source", "why"),
    [
        (ZERO, "builds on zero, so its Config needs hand_is_empty and sets_datum"),
        (
            "class Config(base_grasp.Config):\n    squeeze_torque: float = 60.0" + GRASP,
            "would ignore squeeze_torque = 60.0",
        ),
        (
            "@dataclass\nclass Config(base_grasp.Config):\n    scene = 'tube'" + GRASP,
            "would ignore scene = 'tube'",
        ),
        *(
            (
                f"@dataclass\nclass Config:\n    x: int = field(default=1, metadata={span}){GRASP}",
                r"must tune over \(low, high\)",
            )
            for span in ({"tune": (2, 1)}, {"tune": (0, 2, 0.1)})
        ),
        (
            "@dataclass\nclass Config(zero.Config):\n    hand_is_empty: bool = False" + ZERO,
            "its Config needs hand_is_empty as zero.Config has",
        ),
        *(
            (f"def build(hand, start_mm):\n    {late}(hand, start_mm)", "builds on zero")
            for late in (
                "from . import zero as z; return z.build",
                "from .zero import build as b; return b",
            )
        ),
        (follows("mine") + GRASP, "follows itself"),
        (task_of("Hold(goal=20, effort=0.3)"), "group names no joint"),
        (
            "@dataclass\nclass Config(base_grasp.Config):\n"
            "    save_json: str = 'tasks/mine.py/a.json'" + GRASP,
            "cannot save results under",
        ),
    ],
)
def test_a_slip_is_refused_before_anything_moves(write, source, why):
    write("tasks/mine.py", HEAD + source)
    with pytest.raises(HandError, match=why):
        backends.run("mine")


def test_a_setting_that_build_would_never_see_is_refused(write):
    write("tasks/mine.py", f"{HEAD}Config = base_grasp.Config{GRASP.replace('cfg', 'config')}")
    with pytest.raises(HandError, match="never reads cfg"):
        backends.run("mine", overrides={"squeeze_torque": 60})


def test_a_default_may_come_from_a_factory(write):
    own = "    squeeze_torque: float = field(default_factory=lambda: 250.0)"
    write("tasks/mine.py", f"{HEAD}@dataclass\nclass Config(base_grasp.Config):\n{own}{GRASP}")
    assert backends.run("mine")[0].success


@pytest.mark.parametrize(
    "source", [f"Config = zero.Config{ZERO}", f"Config = zero.Config{READY_THEN_ZERO}", OWN_ZERO]
)
def test_a_task_that_builds_on_zero_asks_saves_and_parks_as_zero_does(write, source):
    write("tasks/mine.py", HEAD + source)
    bench = emulated.Bench(zeroed=False, control_hz=20).start()
    with pytest.raises(HandError, match="Is the hand empty"):
        bench.run("mine")
    assert bench.run("mine", hand_is_empty=True, seek_speed_mm_s=60).success
    assert load_offsets("emulated")
    assert bench.truth == pytest.approx(bench.config.ready_mm, abs=1)


@pytest.mark.parametrize(
    ("ending", "why"),
    [
        ("checks.run(rise)", "a program never ran"),
        ("checks.require(start_mm[:, 0] < 0, 'no object')", "no object"),
        (
            "yield from tilt.build(hand, start_mm); return Result(None, True)",
            "without touching anything",
        ),
        ("return Result(None, start_mm[:, 0] * float('nan'))", "reported a failure"),
    ],
)
def test_a_generator_does_not_succeed_by_a_slip(write, ending, why):
    start = "checks, rise = Checks(start_mm), program({3: Move(2, 500)}); yield rise"
    write("tasks/mine.py", f"{HEAD}def build(hand, start_mm):\n    {start}\n    {ending}")
    assert why in backends.run("mine", scene="empty")[0].reason


def test_a_generators_measurements_carry_on_and_a_misspelt_one_is_refused(write):
    write("tasks/pinch.py", example("programs.md", '"""Measure an object'))
    write("tasks/mine.py", task_of("Move(goal={3: lambda m: m.radius_mm}, measure={'z': 3})"))
    write("tasks/typo.py", task_of("Move(goal={3: lambda m: m.radius})"))
    measured = Bench(write).run([act("pinch"), act("mine")], "bottle").measured
    assert measured["z"] == pytest.approx(measured["radius_mm"], abs=1)
    with pytest.raises(HandError, match=r"m\.radius is read before"):
        Bench(write).run([act("pinch"), act("typo")], "bottle")


def test_waiting_for_the_batch_uses_up_none_of_an_episodes_time(write):
    write("tasks/two.py", HEAD + TWO_PROGRAMS)
    together, alone = (evaluate("two", episodes=8, most_seconds=6.7, batch=n) for n in (8, 1))
    assert together.episodes == alone.episodes
    assert 0 < together.successes < 8


def test_a_task_comes_after_all_that_it_follows_in_a_run_and_in_a_check(write):
    write("tasks/first.py", task_of("Move(goal={3: 5}, measure={'z': 3})"))
    write("tasks/second.py", HEAD + follows("first") + task_of("Hold()"))
    last = write(
        "tasks/last.py", HEAD + follows("second") + task_of("Move(goal={3: lambda m: m.z})")
    )
    assert [action.name for action in backends.run("last")[0].actions] == [
        "first",
        "second",
        "last",
    ]
    assert cli.main(["check", str(last)]) == 0


def test_training_names_a_wrong_kind_of_argument():
    env = sim.Environment("empty", 2)
    orders = env.reset().observation.orders
    env.step(replace(orders, goal_mm=orders.goal_mm + 5))
    assert env.reset([True, False]).observation.elapsed_ticks.tolist() == [0, 1]
    with pytest.raises(HandError, match="must be an Action, not a Tensor"):
        env.step(torch.zeros(2, 7))
    with pytest.raises(HandError, match="must be Goal objects"):
        sim.run("base_grasp", goals=[{"stereotype": "holding"}])
