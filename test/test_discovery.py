"""Tasks as files, shipped or in the user's folder."""

import pytest

from cartesian_hand_ros import backends, tasks
from cartesian_hand_ros.errors import HandError

NUDGE = '''\
"""Raise the stage a little.

More on it."""
from dataclasses import dataclass, field

from ..config import Z
from ..primitives import Move, Sequence


@dataclass
class Config:
    label: str = "Nudge"
    scene: str = "empty"
    save_json: str = ""
    to_mm: float = field(default=30.0, metadata={"tune": (0.0, 40.0)})


def build(hand, start_mm, cfg=None, **kwargs):
    return Sequence([Move(goal={Z: cfg.to_mm}, measure={"z": Z})], hand=hand, start_mm=start_mm,
                    travel_torque=50, approach_torque=150, approach_speed=800)
'''
FEEBLE = """\
from . import cap

def build(hand, start_mm, **kwargs):
    return cap.build(hand, start_mm, cfg=cap.Config(num_revs_down=0.2), **kwargs)
"""


def test_a_saved_file_is_a_task_with_a_button_and_sliders(write):
    write("tasks/nudge.py", NUDGE)
    assert {"cap", "nudge"} <= set(tasks.names())
    assert tasks.describe()["nudge"] == "Raise the stage a little."
    assert tasks.tunables("nudge") == {"to_mm": (30, 0, 40)}
    assert ("nudge", "Nudge") in tasks.buttons()
    assert (tasks.sets_datum("nudge"), tasks.result_path("nudge")) == (False, None)
    [result] = backends.run("nudge", overrides={"to_mm": "35"})
    assert (result.success, result.verified) == (True, False)
    assert result.measured["z"] == pytest.approx(35, abs=1)


def test_an_edit_takes_effect_at_once_also_through_a_variant(write, home):
    write("tasks/nudge.py", NUDGE)
    write("tasks/again.py", "from . import nudge\nConfig = nudge.Config\nbuild = nudge.build\n")
    assert tasks.config("again").to_mm == 30
    write("tasks/nudge.py", NUDGE.replace("30.0", "31.0"))
    assert tasks.config("again").to_mm == 31
    assert sorted(path.name for path in (home / "tasks").iterdir()) == ["again.py", "nudge.py"]


def test_a_task_runs_from_a_file_anywhere(tmp_path):
    (tmp_path / "nudge.py").write_text(NUDGE)
    assert backends.run(tmp_path / "nudge.py")[0].success
    assert "nudge" not in tasks.names()


def test_a_variant_without_config_is_judged_as_its_parent_and_has_no_fields(write):
    write("tasks/feeble.py", FEEBLE)
    write("tasks/feebler.py", "from .feeble import build\n")
    assert tasks.config("feeble") is None
    assert tasks.lineage("feebler") == ["feebler", "feeble", "cap"]
    assert [name for name, label in tasks.buttons() if label == "Cycle cap"] == ["cap"]
    with pytest.raises(HandError, match="has no Config"):
        backends.run("feeble", overrides={"squeeze_torque": 80})
    [result] = backends.run("feeble")
    assert (result.success, result.verified) == (False, True)
    assert "cap is off its thread" in result.reason


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("def build(:\n", "SyntaxError"),
        ("import math\n1 / 0\n", r"ZeroDivisionError.*broken\.py, line 2"),
        ("import sys\nsys.exit(3)\n", "SystemExit"),
        ("x = 1\n", "has no build"),
        ("def build(): ...\nclass Config: ...\n", "must be a dataclass"),
    ],
)
def test_a_broken_file_takes_no_other_task_down(write, source, complaint):
    write("tasks/broken.py", source)
    assert tasks.describe()["cap"].startswith("Unscrew")
    assert "cap" in dict(tasks.buttons())
    with pytest.raises(HandError, match=complaint):
        backends.run("broken")


def test_a_file_cannot_replace_a_function_of_the_package(write):
    write("tasks/config.py", NUDGE)
    assert "rename config.py" in tasks.describe()["config"]
    assert tasks.config("cap").squeeze_torque == 80


def test_an_unknown_task_is_a_key_error_with_near_matches():
    with pytest.raises(KeyError, match=r"unknown task 'capp'; did you mean cap"):
        tasks.module("capp")


def test_results_are_added_to_the_tasks_file_which_no_override_can_choose(write, home):
    write("tasks/nudge.py", NUDGE.replace('save_json: str = ""', 'save_json: str = "log.json"'))
    backends.run("nudge")
    backends.run("nudge")
    assert (home / "log.json").read_text().count('"backend": "mujoco"') == 2
    with pytest.raises(HandError, match="unknown field 'save_json'"):
        backends.run("nudge", overrides={"save_json": "elsewhere.json"})
    (home / "log.json").write_text("my notes")
    with pytest.raises(HandError, match="move it aside"):
        backends.run("nudge")
    assert (home / "log.json").read_text() == "my notes"


def test_a_variant_that_goes_through_make_is_judged_too(write):
    write(
        "tasks/made.py", "from . import make\ndef build(*args): return make('base_grasp', *args)\n"
    )
    assert backends.run("made")[0].verified


def test_a_flow_is_not_verified_while_one_of_its_tasks_is_unjudged(write):
    write("tasks/nudge.py", NUDGE)
    actions = "[{stereotype: base_grasp, name: a}, {stereotype: nudge, name: b}]"
    [result] = backends.run(write("both.yaml", f"task: {{name: both, actions: {actions}}}"))
    assert (result.success, len(result.goals), result.verified) == (True, 1, False)
