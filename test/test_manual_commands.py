"""The manual's commands that need no nodes. Options are appended to shorten the long ones."""

import json
import math
import os
import re
import subprocess
from pathlib import Path

import pytest
from apt_programs import opengl
from PIL import Image
from test_manual import README, ROOT, commands, shell

from cartesian_hand_ros import cli, tasks


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def outcome(capsys):
    def outcome(*words):
        code, (out, err) = cli.main([*words, "--json"]), capsys.readouterr()
        assert code == 0, out + err
        return json.loads(out)

    return outcome


def option(words, name):
    return words[words.index(name) + 1]


def test_the_first_command_after_pip_unscrews_a_cap(outcome):
    [words] = commands(README)
    assert commands("install.md") == [words]
    assert "cap_came_off" in [goal["name"] for goal in outcome(*words)["goals"]]


@pytest.mark.parametrize("page", ["caps.md", "traces.md"])
def test_a_run_leaves_its_plot_and_its_video(page):
    opengl()
    [words] = commands(page, "run cap")
    # A process of its own, because MuJoCo chooses its renderer when it is first imported.
    env = {key: value for key, value in os.environ.items() if key not in ("DISPLAY", "MUJOCO_GL")}
    command = ["cartesian-hand", *words, "--video-speed", "100", "--json"]
    result = json.loads(subprocess.check_output(command, env=env, stdin=subprocess.DEVNULL))
    assert result["verified"]
    with Image.open(option(words, "--plot")) as plot, Image.open(option(words, "--video")) as video:
        assert plot.format == "PNG"
        assert video.n_frames == math.ceil(result["seconds"] / 10)


def test_every_tube_of_the_rack_is_opened_closed_and_put_back(outcome):
    [words] = commands("caps.md", "run tube_rack")
    goals = outcome(*words, "--signal-after", "0")["goals"]
    assert {goal["name"] for goal in goals if goal["satisfied"]} == {
        f"tube_{n}_{what}" for n in range(1, 7) for what in ("opened", "closed", "back", "in_rack")
    }


def test_the_first_episode_of_each_success_rate_succeeds(outcome):
    [words] = commands("caps.md", "evaluate")
    rows = re.findall(r"(?m)^\| `(\w+)` \| `(\w+)` \| \d", (ROOT / "docs/caps.md").read_text())
    assert rows
    for task, scene in rows:
        filled = [{"TASK": task, "SCENE": scene}.get(word, word) for word in words]
        found = outcome(*filled, "--episodes", "1")
        assert (found["successes"], found["verified"]) == (1, True), filled


def test_an_evaluation_leaves_its_report(outcome):
    [words] = commands("batches.md", "evaluate")
    assert outcome(*words, "--episodes", "2")["successes"] == 2
    assert "2 of 2" in Path(option(words, "--report")).read_text()


def test_tuning_saves_a_variant_that_then_runs(outcome):
    [tune], [run] = commands("batches.md", "tune"), commands("batches.md", "run")
    # A shorter pause is quicker on every seed, so the fewest episodes prove it.
    least = ["--fields", "clear_wait_s", "--trials", "0", "--episodes", "1", "--confirm", "8"]
    changes = outcome(*tune, *least)["changes"]
    assert tasks.config(run[1]).clear_wait_s == changes["clear_wait_s"]
    assert outcome(*run)["verified"]


def test_a_benchmark_gives_its_figures_and_exits_by_their_targets():
    [synopsis] = shell("performance.md", "./run bench")
    words = re.sub(r"[][.]", "", " ".join(synopsis)).replace("NAME", "engine").split()
    done = subprocess.run([ROOT / "run", "bench", *words], stdout=subprocess.PIPE, check=False)
    met = {figure["name"]: figure["met"] for figure in json.loads(done.stdout)}
    # This is a count. A busy machine may miss the timed ones.
    assert met["Sequence.step on cap: host reads"]
    assert done.returncode == (not all(met.values()))
