import json
import re
import shlex

import pytest
import torch
from batch_kit import furnish

from cartesian_hand_ros.cli import main
from cartesian_hand_ros.evaluate import Episode, evaluate
from cartesian_hand_ros.evaluate.evaluation import wilson
from cartesian_hand_ros.flow.station import CancelledError
from cartesian_hand_ros.results import RunResult
from cartesian_hand_ros.scene import load_scene


@pytest.fixture(autouse=True)
def users_files(write):
    furnish(write)


def test_a_flow_is_judged_by_its_benchmark_goals_and_a_failure_replays(capsys, home, tmp_path):
    page = tmp_path / "report.html"
    words = ["evaluate", "wide_only", "--episodes", "12", "--seed", "5", "--report", str(page)]
    assert main([*words, "--json", "--min-success", "0.99"]) == 1
    found = json.loads(capsys.readouterr().out)
    radii = [load_scene("block").sample(5 + n)["objects.block.shapes.0.radius"] for n in range(12)]
    wide = sum(radius > 0.019 for radius in radii)
    assert 0 < wide < 12
    assert (found["episodes"], found["successes"], found["verified"]) == (12, wide, True)
    assert found["failures"] == {"goals unmet: <b>wide</b>": 12 - wide}
    assert found["env_ticks"] == pytest.approx(12 * 50 * found["mean_seconds"], rel=0.15)
    assert not (home / "snapshots").exists()

    [replay] = found["replays"].values()
    assert main([*shlex.split(replay)[1:], "--json"]) == 1
    reason = json.loads(capsys.readouterr().out)["reason"]
    html = page.read_text()
    assert f"{reason}</p><code>{replay}</code>" in html
    assert 'alt="Success against objects.block.shapes.0.radius"' in html
    assert 'alt="Cycle time"' in html
    assert not re.search(r'<script|<b>wide|src="(?!data:)|href=', html)

    assert main(words) == 2
    assert "already exists" in capsys.readouterr().err
    assert page.read_text() == html


def test_an_episode_that_ran_out_of_time_replays(capsys):
    found = evaluate("pinch", episodes=1, most_seconds=0.31)
    [episode] = found.episodes
    assert main([*shlex.split(found.replay(episode))[1:], "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["reason"] == episode.reason


def test_results_do_not_depend_on_the_chunks():
    grips, shares = torch.linspace(0.1, 0.25, 7), []
    options = {"episodes": 7, "overrides": {"grip": grips}}
    whole = evaluate("pinch", **options)
    assert (
        whole.episodes == evaluate("pinch", batch=2, on_progress=shares.append, **options).episodes
    )
    assert 0 < whole.successes < 7
    assert shares == sorted(shares)
    assert (shares[0] < 0.3, shares[-1]) == (True, 1)
    assert whole.replay(whole.episodes[6]) == "cartesian-hand run pinch --seed 6 --set grip=0.25"


def test_the_terminal_gets_the_rate_and_each_cause_with_its_command(capsys):
    assert main(["evaluate", "pinch", "--episodes", "3", "--scene", "empty"]) == 0
    out = capsys.readouterr().out
    assert "0 of 3 succeeded: 0.0 % (95 % interval 0.0 % to 56.1 %); not verified" in out
    assert "3  pinch failed: row 1 'touch': base_jaw reached # mm" in out
    assert "cartesian-hand run pinch --seed 0 --scene empty\n        also seeds 1, 2" in out


def test_a_cancelled_evaluation_gives_no_results():
    def cancel(_):
        raise CancelledError("cancelled")

    with pytest.raises(CancelledError):
        evaluate("pinch", episodes=2, on_progress=cancel)


def test_failures_in_different_rows_are_kept_apart():
    def cause(reason):
        return Episode.of(0, RunResult(False, True, "mujoco", reason), 0).cause

    assert cause("row 2 'a': stalled at 1.5 mm") == cause("row 2 'a': stalled at -12.25 mm")
    assert cause("row 12 'a': stalled at 1.5 mm") != cause("row 13 'a': stalled at 1.5 mm")
    assert cause("row 2 'lift 1': stalled") != cause("row 2 'lift 2': stalled")


def test_the_interval_is_wilsons():
    assert wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)  # Newcombe, 1998


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--episodes", "0"], "episodes must be from 1 to 1,000,000"),
        (["--episodes", "10000000000"], "episodes must be from"),
        (["--seed", "-1"], "seed must be from 0"),
        (["--batch", "0"], "batch must be from 1"),
        (["--backend", "serial"], "unknown simulated backend 'serial'"),
        (["--backend", "warp", "--device", "cuda:99"], "finds no device"),
        (["--set", "grp=1"], "did you mean grip"),
        (["--report", "/dev/null/report.html"], "cannot be written"),
    ],
)
def test_bad_input_is_refused_before_any_episode(capsys, words, message):
    assert main(["evaluate", "pinch", *words]) == 2
    assert re.fullmatch(f"error: .*{message}.*\n", capsys.readouterr().err)
