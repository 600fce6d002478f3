import json
import math
import re
import shlex

import pytest
import torch
from batch_kit import furnish

from cartesian_hand_ros import backends
from cartesian_hand_ros.cli import main
from cartesian_hand_ros.config import HAND_2
from cartesian_hand_ros.errors import HandError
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
    assert "report version 1" in html
    assert not re.search(r'<script|<b>wide|src="(?!data:)|href=', html)

    assert main(words) == 2
    assert "already exists" in capsys.readouterr().err
    assert page.read_text() == html


def test_an_episode_that_ran_out_of_time_replays(capsys):
    found = evaluate("pinch", episodes=1, most_seconds=0.31)
    [episode] = found.episodes
    assert main([*shlex.split(found.replay(episode))[1:], "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["reason"] == episode.reason


def test_a_scene_or_a_hand_that_no_name_leads_to_replays_from_python():
    scene, hand = load_scene("block"), HAND_2
    found = evaluate("pinch", episodes=1, scene=scene, hand=hand, most_seconds=0.1)
    assert "--scene block --hand hand_2" in found.replay(found.episodes[0])

    scene, hand = scene.draw(5), hand.variant(torque_min_to_move=40, control_hz=40)
    found = evaluate("pinch", episodes=1, scene=scene, hand=hand, overrides={"grip": 0.1})
    [episode] = found.episodes
    [again] = eval(found.replay(episode), {"backends": backends, "scene": scene, "hand": hand})
    assert (again.success, again.reason, again.seconds) == (False, episode.reason, episode.seconds)


def test_a_flow_that_waits_gets_its_signal_and_replays(capsys, write):
    waits = [{"signal": True}, {"signal": True, "timeout": 0.6}]
    actions = [
        {"stereotype": "wait", "name": f"wait_{n}", "extra_parameters": wait}
        for n, wait in enumerate(waits)
    ]
    write("flows/patient.yaml", json.dumps({"task": {"name": "patient", "actions": actions}}))
    prompt = evaluate("patient", episodes=2, signal_after=0.5)
    assert (prompt.successes, prompt.mean_seconds) == (2, 1)
    assert main(["evaluate", "patient", "--episodes", "1"]) == 0
    out = capsys.readouterr().out
    assert "each wait for the signal got it after 1 s" in out
    [replay] = re.findall("cartesian-hand (run .*)", out)
    assert main([*shlex.split(replay), "--json"]) == 1
    again = json.loads(capsys.readouterr().out)
    assert (again["seconds"], "no signal came within 0.6 s" in again["reason"]) == (1.6, True)


@pytest.mark.parametrize(
    ("task", "settings", "message"),
    [
        ("pinch", {"grip": [0.2, 0.2, 0.2, 7]}, "effort must be from 0 to 1, got 7"),
        ("cap", {"squeeze_torque": [80, 80, 80, 1001]}, "from 0 to 1000, got 1001"),
        ("rotate_object", {"finger_stroke": [50, 50, 50, 150]}, "not to 75"),
        ("rotate_object", {"approach_torque": [150, 150, 150, math.nan]}, "finite"),
        ("scissors", {"normally_closed": [True, False]}, "same in every env"),
    ],
)
def test_a_bad_value_for_the_last_episode_is_refused_before_the_first(task, settings, message):
    tensors = {name: torch.tensor(values) for name, values in settings.items()}
    [episodes] = map(len, settings.values())
    with pytest.raises(HandError, match=message):
        evaluate(task, episodes=episodes, batch=1, overrides=tensors, on_progress=pytest.fail)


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


def test_it_is_not_verified_while_one_task_of_the_flow_is_unjudged(write):
    actions = [{"stereotype": task, "name": task} for task in ("pinch", "base_release")]
    write("flows/half.yaml", json.dumps({"task": {"name": "half", "actions": actions}}))
    assert not evaluate("half", episodes=1, most_seconds=0.1).verified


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
        (["--control-hz", "0"], "control_hz"),
        (["--signal-after", "-1"], "after 0 s or more"),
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
