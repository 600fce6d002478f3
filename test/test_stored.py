"""What runs write: snapshots and results. None of it costs a user a file."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch
from flow_kit import Bench, act, on_top, task_of

from cartesian_hand_ros import backends, cli
from cartesian_hand_ros.errors import HandError
from cartesian_hand_ros.home import save, saving

SAMPLES = Path(__file__).with_name("samples")
NEWER = "version 2 needs a newer release"
LOGGED = (
    task_of('Move(goal={"z_stage": 5}, measure={"z": "z_stage"})')
    + """
from dataclasses import dataclass

@dataclass
class Config:
    scene: str = "empty"
    save_json: str = "log.json"
"""
)


@pytest.fixture
def bench(write):
    return Bench(write)


def test_a_run_resumes_from_a_saved_snapshot(bench, home, capsys):
    save = {"save_snapshot": True, "snapshot_dir": "kept"}
    actions = [act("pick", "take"), act("place", "put", config=save)]
    flow = bench.flow(actions, goals=[on_top("cube", "tray")])
    whole = bench.succeeds(flow, seed=3)
    ending = bench.station.snapshot().world["physics"]
    [file] = (home / "snapshots" / "kept").iterdir()

    resumed = bench.succeeds(flow, None, from_snapshot=file)
    assert bench.started() == ["put"]
    assert resumed.measured == whole.measured
    assert torch.equal(bench.station.snapshot().world["physics"], ending)

    assert cli.main(["run", str(flow), "--from-snapshot", str(file), "--json"]) == 0
    assert [action["name"] for action in json.loads(capsys.readouterr().out)["actions"]] == ["put"]
    file.write_bytes(file.read_bytes()[:500])
    assert cli.main(["run", str(flow), "--from-snapshot", str(file)]) == 2
    assert "is damaged" in capsys.readouterr().err


def test_a_flow_and_a_snapshot_of_version_1_still_open_whole():
    [result] = backends.run(SAMPLES / "flow_v1.yaml", from_snapshot=SAMPLES / "snapshot_v1.npz")
    assert (result.reason, result.verified, result.seconds) == ("", True, 0.2)
    assert result.measured["contact_mm"] == pytest.approx(22, abs=0.5)


def test_a_newer_snapshot_is_refused(tmp_path):
    with np.load(SAMPLES / "snapshot_v1.npz") as arrays:
        header = json.loads(arrays["header"].item()) | {"version": 2}
        np.savez(tmp_path / "new.npz", **{**arrays, "header": json.dumps(header).encode()})
    with pytest.raises(HandError, match=rf"new\.npz: {NEWER}"):
        backends.run(SAMPLES / "flow_v1.yaml", from_snapshot=tmp_path / "new.npz")


def test_each_attempt_saves_a_snapshot_of_its_own_whatever_its_name(bench, home):
    rules, config = [{"retry_times": 2}], {"save_snapshot": True}
    flow = [act("wait", "../up", signal=True, timeout=0.02, rules=rules, config=config)]
    bench.run(flow, "empty")
    assert [path.parent for path in home.rglob("*.npz")] == [home / "snapshots"] * 3


def test_results_of_version_1_are_kept_and_added_to_in_the_same_form(write):
    write("tasks/logged.py", LOGGED)
    log = write("log.json", sample := (SAMPLES / "results_v1.json").read_text())
    [result] = backends.run("logged")
    written = json.loads(log.read_text())
    new = written["runs"].pop()
    assert written == json.loads(sample)
    measured = {"z": pytest.approx(result.measured["z"], abs=1e-4)}
    assert new == written["runs"][0] | {"time": new["time"], "measured": measured}


@pytest.mark.parametrize(
    ("text", "why"), [("my notes", "not a file of results"), ('{"version": 2, "laps": 1}', NEWER)]
)
def test_any_other_file_in_their_place_is_kept_and_refused_before_the_run(write, text, why):
    write("tasks/logged.py", LOGGED)
    log = write("log.json", text)
    with pytest.raises(HandError, match=why):
        backends.run("logged")
    assert log.read_text() == text


def test_a_write_is_whole_or_nothing_and_replaces_nothing_unasked(tmp_path):
    save(file := tmp_path / "notes", b"first")
    with pytest.raises(HandError, match="already exists"):
        save(file, b"second")
    with pytest.raises(ZeroDivisionError), saving(file, overwrite=True) as draft:
        draft.write_text(f"{draft.write_text('half') / 0}")
    assert (list(tmp_path.iterdir()), file.read_text()) == ([file], "first")

    (link := tmp_path / "link").symlink_to(file)
    save(link, b"third", overwrite=True)
    assert (link.is_symlink(), file.read_text()) == (True, "third")
