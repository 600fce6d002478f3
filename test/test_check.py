"""`check` and `list`, and how the user's folder is read."""

import subprocess
import sys

import pytest

from cartesian_hand_ros import cli, tasks
from cartesian_hand_ros.errors import HandError
from cartesian_hand_ros.flow.job import Job, flow_files
from cartesian_hand_ros.plugins import one_look
from cartesian_hand_ros.scene import scene_names

FLOW = "task: {name: mine, description: Mine., actions: [{stereotype: grasp, name: a}]}\n"
MISTAKES = """\
scene: tabletop
task:
  name: mistakes
  actions:
    - {stereotype: pik, name: a}
    - stereotype: pick
      name: b
      extra_parameters:
        object_name: red_cub
    - {stereotype: grasp, name: c, extra_parameters: {efort: 0.1}}
    - {stereotype: release, name: d, robot_name: arn}
    - {stereotype: cap, name: e, extra_parameters: {lift_m: 3}}
  goals:
    - {stereotype: on_top, object_A_name: cube, object_B_name: trey}
"""


def test_errors_in_the_format_hide_none_in_the_names(write, capsys):
    path = write("flows/mistakes.yaml", MISTAKES + "  retry_confg: {}\n")
    assert cli.main(["run", str(path)]) == 2
    complaints = capsys.readouterr().err
    assert all(
        f"did you mean {name}" in complaints for name in ("retry_config", "red_cube", "tray")
    )


def test_check_reports_every_error_at_once(write, capsys):
    path = write("flows/mistakes.yaml", MISTAKES)
    assert cli.main(["check", str(path)]) == 2
    lines = [line for line in capsys.readouterr().err.splitlines() if f"{path}:" in line]
    expected = [
        (5, "stereotype", "pick"),
        (9, "object_name", "red_cube"),
        (10, "efort", "effort"),
        (11, "robot_name", "arm"),
        (12, "lift_m", "lift_mm"),
        (14, "object_B_name", "tray"),
    ]
    assert len(lines) == len(expected)
    for line, (number, field, nearest) in zip(lines, expected, strict=True):
        assert f"{path}:{number}:" in line
        assert f"{field}: " in line
        assert f"did you mean {nearest}" in line


@pytest.mark.parametrize(
    ("name", "text", "code", "said"),
    [
        ("mine.YAML", FLOW, 0, "a flow that can run in the scene bottle"),
        ("mine.yaml", "name: mine\nactions: []\n", 2, ":1: task: required"),
        ("mine.yaml", "version: 1\nfloor: 0\n", 0, "a scene"),
        ("mine.yaml", "version: 1\nfloor: 0\nfloor: 1\n", 2, ":3: floor: repeated key"),
        (
            "mine.yaml",
            "version: 1\ngoals:\n  cap: [{stereotype: off_thread, object_name: lid}]\n",
            2,
            ":3: goals.cap[0].object_name: unknown object 'lid'",
        ),
        ("mine.yaml", "version: 1\ngoals: {capp: []}\n", 2, ":2: goals.capp: unknown task"),
        ("mine.yaml", "version: 1\ncamera:\n#  distance: 1\n", 0, "a scene"),
        ("mine.yaml", "version: 1\nobjects: {a: {shapes: [{}]}}\n", 2, "[0]: needs a 'type'"),
        ("mine.yaml", "version: 1\nworld_frame: map\n", 0, "a cell"),
        ("mine.yaml", "hands: {bench: {speed: 5}}\n", 0, "the hands bench"),
        ("mine.yaml", "hands: {bench: {speed: 0}}\n", 2, ":1: hands.bench.speed"),
        ("mine.py", "from .base_grasp import build\n", 0, "a task that can run"),
    ],
)
def test_check_knows_each_kind_of_file(write, capsys, name, text, code, said):
    assert cli.main(["check", str(write(name, text))]) == code
    [first, *_] = "".join(capsys.readouterr()).splitlines()
    assert said in first


def test_list_shows_what_can_be_run_and_what_cannot_be_read(write, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "400")
    write("flows/mine.yaml", FLOW)
    write("flows/torn.yaml", "task: [")
    write("tasks/unfinished.py", "def build(:")
    assert cli.main(["list"]) == 0
    rows = (line.partition(" ") for line in capsys.readouterr().out.splitlines()[:-1] if line)
    shown = {name: text.strip() for name, _, text in rows}
    assert shown.keys() == {"task", "flow", "scene", *tasks.names(), *flow_files(), *scene_names()}
    assert (shown["cap"], shown["mine"]) == (tasks.summary("cap"), "Mine.")
    assert "not valid YAML" in shown["torn"]
    assert "line 1" in shown["unfinished"]


def test_list_imports_no_torch():
    script = "from cartesian_hand_ros.cli import *; main(['list']); exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


def test_editors_leavings_are_no_flows_and_any_case_of_a_suffix_is(write, home):
    shipped = set(flow_files())
    for name in ("a.yaml~", "a.yaml.bak", ".a.yaml.swp", "#a.yaml#", "._a.yaml", "b.YAML", "c.yml"):
        write(f"flows/{name}", FLOW)
    (home / "flows/.#b.yaml").symlink_to("nowhere")
    assert set(flow_files()) - shipped == {"b", "c"}
    assert Job.named("b").flow.task.name == "mine"


def test_two_files_of_one_name_are_refused(write):
    write("flows/mine.yaml", FLOW)
    write("flows/mine.yml", FLOW)
    with pytest.raises(HandError, match=r"mine\.yaml and mine\.yml are both the flow 'mine'"):
        Job.named("mine")


def test_one_look_reads_the_folder_once_and_no_longer_than_it_lasts(write):
    with one_look():
        before = tasks.names()
        write("tasks/late.py", "")
        assert tasks.names() == before
    assert "late" in tasks.names()
