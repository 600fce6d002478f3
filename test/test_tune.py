import json
import sys
from pathlib import Path

import pytest
from batch_kit import PINCH, furnish

from cartesian_hand_ros import tasks
from cartesian_hand_ros.cli import main
from cartesian_hand_ros.errors import HandError
from cartesian_hand_ros.evaluate import Episode, Evaluation, Tuning, evaluate, tune
from cartesian_hand_ros.evaluate.chunks import InProcess
from cartesian_hand_ros.evaluate.ledger import Ledger
from cartesian_hand_ros.evaluate.setup import Setup
from cartesian_hand_ros.sim import Engine

SMALL = {"trials": 4, "episodes": 1, "confirm": 12}
WORDS = [word for name, value in SMALL.items() for word in (f"--{name}", str(value))]


@pytest.fixture(autouse=True)
def users_files(write):
    furnish(write)


def test_an_interrupted_study_resumes_and_saves_a_variant_that_is_better(capsys, home):
    def interrupt(stage, _):
        if stage == "the shortlist":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tune("pinch", on_progress=interrupt, **SMALL)
    assert main(["tune", "pinch", "--json", *WORDS]) == 0
    out, err = capsys.readouterr()
    assert json.loads(out)["resumed_episodes"] > 15
    assert "one field at a time" not in err
    assert main(["tune", "pinch", "--save-as", "quick", "--json", *WORDS]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["resumed_episodes"] == found["episodes"]
    assert not list((home / "studies").iterdir())

    assert found["no_difference"] == ["unused"]
    cfg = tasks.config("quick")
    assert (cfg.wait_s < 0.3, cfg.unused, cfg.times) == (True, 1, 1)
    evidence = tasks.module("quick").__doc__
    assert "simulated" in evidence
    assert "seeds 17 to 28, which the search never saw" in " ".join(evidence.split())
    rerun = evaluate("quick", episodes=12, seed=17)
    assert (rerun.verified, rerun.successes) == (True, 12)
    assert rerun.mean_seconds == found["tuned"]["mean_seconds"]
    assert found["speed_up"] > 1.3


def test_nothing_is_saved_where_nothing_is_better(capsys, home, write):
    # A task that takes no tensors, and refuses part of its own range.
    fussy = "    if cfg.unused > 1.5:\n        raise ValueError('too much')\n    rows = ["
    write("tasks/pinch.py", PINCH.replace("    rows = [", fussy))
    words = ["tune", "pinch", "--save-as", "same", "--fields", "unused", "--set", "wait_s=0.1"]
    assert main([*words, *WORDS]) == 1
    out = capsys.readouterr().out
    assert "Nothing was found that is really better" in out
    assert "also for the defaults: wait_s=0.1" in out
    assert not (home / "tasks/same.py").exists()


def test_a_study_of_a_task_that_has_changed_starts_afresh(write):
    stages = []

    def interrupt(stage, _):
        stages.append(stage)
        if stage == "one field at a time":
            raise KeyboardInterrupt

    def first_stage():
        stages.clear()
        with pytest.raises(KeyboardInterrupt):
            tune("pinch", fields=["grip"], on_progress=interrupt, **SMALL)
        return stages[0]

    assert [first_stage(), first_stage()] == ["trying the defaults", "one field at a time"]
    write("tasks/pinch.py", PINCH.replace("4000", "3000"))
    assert first_stage() == "trying the defaults"
    write("tasks/rows.py", "SPEED = 1")  # which the task could import
    assert first_stage() == "trying the defaults"


def test_a_study_of_version_1_is_read_and_a_newer_or_damaged_one_is_left_alone(write):
    player = InProcess(Setup.of("pinch", None, None, None, Engine()))

    def ledger_of(text):
        write(Ledger(player, {}, {}, False, pytest.fail).path, text)
        return Ledger(player, {}, {}, False, pytest.fail)

    sample = (Path(__file__).with_name("samples") / "study_v1.json").read_text()
    ledger = ledger_of(sample)
    [found] = ledger.play("a stage", [{"grip": 0.1}], range(2), 600.0)
    assert (ledger.resumed, found.successes, found.episodes[1].seed) == (4, 0, 1)
    assert "target" in found.episodes[1].reason
    for text, message in (
        (sample.replace('"version":1', '"version":2'), "version 2 needs a newer release"),
        (sample[:100], "damaged, or is not a study"),
    ):
        ledger.path.unlink()
        with pytest.raises(HandError, match=message):
            ledger_of(text)
        assert ledger.path.read_text() == text


@pytest.mark.parametrize(
    ("before", "after", "gain"),
    [
        ((0, 10, 50), (0, 5, 50), "is 2.00 times as fast"),
        ((0, 10, 50), (1, 5, 50), ""),
        ((0, 10, 50), (0, 9.9, 50), ""),
        ((8, 10, 50), (0, 20, 50), "succeeds more often"),
        ((2, 10, 50), (0, 10, 50), ""),
        ((0, 10, 50), (0, 10, 30), "is gentler"),
        ((0, 10, 50), (0, 11, 30), ""),
    ],
)
def test_better_means_beyond_chance_with_no_loss_of_success(before, after, gain):
    def played(failures, seconds, force):
        episodes = [Episode(n, n >= failures, "", "", seconds, force) for n in range(40)]
        return Evaluation(episodes, None, {})

    assert Tuning({}, {}, [], played(*before), played(*after), 0, 0).gain == gain


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["pinch", "--scene", "empty"], "has no goals for pinch"),
        (["wide_only"], "is a flow"),
        (["pinch", "--fields", "grp"], "did you mean grip"),
        (["pinch", "--save-as", "../up"], "cannot name a task"),
        (["cap", "--save-as", "pinch"], "already exists"),
        (["pinch", "--confirm", "1"], "confirm must be from 8"),
    ],
)
def test_bad_input_is_refused_before_the_search(capsys, home, words, message):
    assert main(["tune", *words]) == 2
    assert message in capsys.readouterr().err
    assert not (home / "studies").exists()


@pytest.mark.parametrize(("package", "extra"), [("optuna", "tune"), ("ray", "ray")])
def test_a_missing_extra_names_its_install_command(capsys, monkeypatch, package, extra):
    monkeypatch.setitem(sys.modules, package, None)
    assert main(["tune", "pinch", "--ray", "local"]) == 2
    assert f"[{extra}]'" in capsys.readouterr().err
