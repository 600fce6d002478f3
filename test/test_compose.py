import ast
import subprocess
import sys
from dataclasses import fields
from pathlib import Path
from typing import get_args

import pytest
import torch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cartesian_hand_ros import backends, compose, motions, tasks
from cartesian_hand_ros.compose import Gate, Row, Timeline
from cartesian_hand_ros.config import AUX_JAW, BASE_JAW, SIM_HAND, Z
from cartesian_hand_ros.errors import HandError
from cartesian_hand_ros.flow.task_action import TaskAction, default_scene
from cartesian_hand_ros.scene import load_scene

SAMPLES = Path(__file__).with_name("samples")
HERE = torch.tensor([[40.0, 0, 0, 0, 40, 0, 0]])
OPEN = Row(joints=(BASE_JAW,), goal=30, torque=200, speed_mm_s=40)
NASTY = ['"""', "'''", "\\", '\\"', "\n", "\r", "\0", "{x}", "# noqa", "\u202e", "\u0430", " ", "é"]

texts = st.lists(st.sampled_from(NASTY) | st.text(max_size=12), max_size=12).map("".join)
dofs = st.integers(0, 6)


def between(low, high):
    return st.integers(round(100 * low), 100 * high).map(lambda hundredths: hundredths / 100)


@st.composite
def timelines(draw):
    rows, moved = [], []
    for _ in range(draw(st.integers(1, 4))):
        joints = draw(st.lists(dofs, min_size=1, unique=True))
        cut = draw(st.integers(1, len(joints)))
        gates = st.builds(
            Gate,
            kind=st.sampled_from(motions.WHEN_KINDS),
            dof=st.sampled_from(moved or [0]),
            threshold_mm=between(-99, 99),
        )
        row = st.builds(
            Row,
            joints=st.just(tuple(joints[:cut])),
            goal=between(-1000, 1000),
            torque=between(0, 999),
            label=texts,
            stop=st.sampled_from(motions.STOPS),
            timeout_s=st.none() | between(0, 3600),
            when=st.none() | gates if moved else st.none(),
            frame=st.sampled_from(motions.FRAMES),
            speed_mm_s=between(0, 99),
            rest=st.booleans(),
        )
        rows.append(draw(row))
        if rest := tuple(joints[cut:]):
            rows.append(Row(joints=rest, goal=0, torque=1000, together=True))
        moved += joints
    return Timeline(
        rows=tuple(rows),
        description=draw(texts),
        label=draw(texts),
        tolerance_mm=draw(st.just(1.0) | between(0.01, 9)),
    )


def assert_ruff_passes(folder):
    for words in (["check"], ["format", "--diff"]):
        command = [sys.executable, "-m", "ruff", *words, "--no-cache", "--config", "pyproject.toml"]
        done = subprocess.run([*command, folder], capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr


def test_rows_survive_saving_and_loading_whatever_text_they_hold(tmp_path):
    (kept := tmp_path / "kept").mkdir()

    @settings(max_examples=40, suppress_health_check=list(HealthCheck))
    @given(timelines())
    def round_trip(timeline):
        source = compose.save_timeline("mine", timeline, overwrite=True).read_text()
        loaded = compose.load_timeline("mine", SIM_HAND, HERE)
        assert loaded.model_copy(update={"description": timeline.description}) == timeline
        if wanted := "".join(timeline.description.split()):
            assert "".join(loaded.description.split()) == wanted
        calls = {ast.unparse(n.func) for n in ast.walk(ast.parse(source)) if type(n) is ast.Call}
        ours = {"field", "Config", "Program", "len", "When", "step.set"}
        assert calls <= ours | {"program.step", "program.build"}
        (kept / f"file_{len(list(kept.iterdir()))}.py").write_text(source)

    round_trip()
    assert_ruff_passes(kept)


def test_tasks_that_were_saved_as_version_1_run(write):
    for name in ("timeline_v1", "variant_v1"):
        write(f"tasks/{name}.py", (SAMPLES / f"{name}.py").read_text())
        assert backends.run(name)[0].reason == ""
    drafted = Timeline.model_validate_json((SAMPLES / "draft_v1.json").read_text())
    assert compose.load_timeline("timeline_v1", SIM_HAND, HERE) == drafted
    assert tasks.config("variant_v1").approach_torque == 170


def test_a_row_can_say_all_that_a_move_can():
    assert {field.name for field in fields(motions.Move)} <= set(Row.model_fields)
    assert get_args(Row.model_fields["stop"].annotation) == motions.STOPS
    assert get_args(Row.model_fields["frame"].annotation) == motions.FRAMES
    assert get_args(Gate.model_fields["kind"].annotation) == motions.WHEN_KINDS


def test_a_saved_timeline_is_tunable_and_its_gates_work():
    def lift_if(kind, goal):
        when = Gate(kind=kind, dof=BASE_JAW, threshold_mm=5)
        return Row(joints=(Z,), goal=goal, frame="here", torque=600, speed_mm_s=40, when=when)

    touch = Row(joints=(BASE_JAW,), goal=0, torque=150, stop="stuck", speed_mm_s=40)
    rows = touch, lift_if("stopped_at_ge", 8), lift_if("stopped_at_le", 20)
    compose.save_timeline("pinch", Timeline(rows=rows, scene="bottle"))
    assert tasks.tunables("pinch")["goal_2"] == (8, 4, 16)
    assert tasks.tunables("pinch")["torque_2"] == (600, 300, 1000)
    heights = []
    [result] = backends.run(
        "pinch",
        overrides={"goal_2": 12},
        on_tick=lambda _, station: heights.append(station.guard.state.reading.position_mm[0, Z]),
    )
    assert result.success
    assert heights[-1] == pytest.approx(12, abs=1.1)


@pytest.mark.parametrize(
    ("rows", "why"),
    [
        ((), "no rows"),
        ((OPEN, OPEN.model_copy(update={"together": True})), "row 2 moves base_jaw"),
        ((OPEN.model_copy(update={"when": Gate(kind="stopped_ok", dof=AUX_JAW)}),), "gated on"),
    ],
)
def test_rows_that_cannot_work_are_not_saved(home, rows, why):
    with pytest.raises(HandError, match=why):
        compose.save_timeline("mine", Timeline(rows=rows))
    assert not home.exists()


@pytest.mark.parametrize(("task", "why"), [("cap", "a Sequence"), ("zero", "several programs")])
def test_a_task_that_cannot_be_loaded_says_why_and_still_lists_its_rows(task, why):
    with pytest.raises(HandError, match=why):
        compose.load_timeline(task, SIM_HAND, HERE)
    assert len(compose.outline(task, SIM_HAND, HERE)) > 5


@pytest.mark.parametrize("task", ["ready", "tilt"])
def test_a_shipped_program_loads_and_its_copy_ends_in_the_same_pose(task):
    def last_pose(name):
        poses = []
        [result] = backends.run(
            name, on_tick=lambda _, station: poses.append(station.guard.state.reading.position_mm)
        )
        assert result.success, result.reason
        return poses[-1][0].tolist()

    compose.save_timeline("mine", compose.load_timeline(task, SIM_HAND, HERE))
    assert "mine" not in dict(tasks.buttons())
    assert last_pose("mine") == pytest.approx(last_pose(task), abs=0.1)


def test_every_shipped_task_has_an_outline():
    assert all(compose.outline(task, SIM_HAND, HERE) for task in tasks.names())


def test_a_hand_written_program_loads_as_the_numbers_it_computes(write):
    write(
        "tasks/nudge.py",
        "from ..motions import Move, program\n"
        "def build(hand, start_mm, **_):\n"
        "    yield program({(0, 4): Move(start_mm[:, 0] - 0.3, 99), 3: Move(5, 99)}, label='in')\n",
    )
    assert compose.load_timeline("nudge", SIM_HAND, HERE).rows == (
        Row(joints=(0, 4), goal=39.7, torque=99, label="in"),
        Row(joints=(3,), goal=5, torque=99, together=True),
    )


def test_a_variant_keeps_its_bases_ranges_and_goals_and_can_be_varied_again(home):
    compose.save_variant("gentle", "cap", {"squeeze_torque": 70}, 'Says """ and \\ and "')
    compose.save_variant("gentler", "gentle", {"lift_mm": "45"}, "")
    compose.save_variant("my_zero", "zero", {}, "word " * 50)
    assert_ruff_passes(home / "tasks")
    assert tasks.summary("gentle").strip() == 'Says """ and \\ and "'
    assert tasks.tunables("gentler")["squeeze_torque"] == (
        70,
        *tasks.tunables("cap")["squeeze_torque"][1:],
    )
    assert default_scene("gentler") == "bottle"
    assert "gentle" not in dict(tasks.buttons())
    assert tasks.sets_datum("my_zero")
    assert tasks.module("my_zero").after_datum
    bottle = load_scene("bottle")
    assert (
        TaskAction("gentler", {}).goals_in(bottle) == TaskAction("cap", {}).goals_in(bottle) != []
    )


@pytest.mark.parametrize(
    "name",
    ["", "../up", "a b", "a.b", "1st", "_x", "class", "é", "x\n", "x" * 41],
)
def test_a_name_must_be_a_plain_identifier(home, name):
    with pytest.raises(HandError, match="cannot name a task"):
        compose.save_variant(name, "cap", {}, "")
    assert not home.exists()


@pytest.mark.parametrize("name", ["cap", "config", "pick", "stack_cubes"])
def test_a_name_that_would_hide_something_is_refused(name):
    with pytest.raises(HandError, match="is taken by"):
        compose.save_timeline(name, Timeline(rows=(OPEN,)))


def test_nothing_is_overwritten_unasked_or_with_bad_values():
    path = compose.save_variant("gentle", "cap", {"lift_mm": 40}, "")
    before = path.read_text()
    for base, overrides, overwrite, why in [
        ("cap", {"lift_mm": 30}, False, "already exists"),
        ("gentle", {"lift_mm": 30}, True, "needs another name"),
        ("cap", {"lift": 30}, True, "did you mean lift_mm"),
        ("cap", {"squeeze_torque": 5000}, True, "squeeze_torque"),
    ]:
        with pytest.raises(HandError, match=why):
            compose.save_variant("gentle", base, overrides, "", overwrite)
    assert path.read_text() == before


CHOOSY = """
from dataclasses import dataclass
from ..motions import Move, program

@dataclass
class Config:
    base_mm: float = 40.0
    aux_mm: float | None = None

    def __post_init__(self):
        self.aux_mm = self.aux_mm or self.base_mm

def build(hand, start_mm, cfg):
    here = yield program({0: Move(cfg.base_mm - 5, 150)})
    assert (here != start_mm).any()
    yield program({4: Move(cfg.aux_mm, 150)})
"""


def test_a_task_that_chokes_on_made_up_measurements_is_not_loaded_in_part(write):
    write("tasks/choosy.py", CHOOSY)
    with pytest.raises(HandError, match="depends on how its moves go"):
        compose.load_timeline("choosy", SIM_HAND, HERE)
    assert len(compose.outline("choosy", SIM_HAND, HERE)) == 1


def test_a_variant_has_the_config_that_its_settings_ran_with(write):
    write("tasks/choosy.py", CHOOSY)
    compose.save_variant("mine", "choosy", {"base_mm": 12}, "")
    assert tasks.config("mine") == TaskAction("choosy", {"base_mm": 12}).cfg
    assert tasks.config("mine").aux_mm == 12


def test_no_variant_is_saved_that_could_not_run(write):
    write("tasks/choosy.py", CHOOSY.replace("    base_mm:", "    label = 'Open'\n    base_mm:"))
    with pytest.raises(HandError, match="write `label: str`"):
        compose.save_variant("mine", "choosy", {"base_mm": 12}, "")
