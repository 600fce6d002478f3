import json
import os
import signal
import subprocess
import sys

import pytest
from flow_kit import task_of

from cartesian_hand_ros.cli import main
from cartesian_hand_ros.cli._display import interruptions


def run_json(capsys, *words):
    code = main(["run", *words, "--json"])
    return code, json.loads(capsys.readouterr().out)


def test_cap_succeeds_by_its_scenes_goals(capsys):
    code, result = run_json(capsys, "cap")
    assert (code, result["success"], result["verified"]) == (0, True, True)
    assert (result["backend"], result["reason"]) == ("mujoco", "")
    assert result["actions"] == [{"name": "cap", "success": True, "reason": "", "retry": None}]
    assert [goal["satisfied"] for goal in result["goals"]] == [True] * 4
    assert 10 < result["measured"]["radius"] < 20
    assert 15 < result["seconds"] < 60


def test_too_weak_a_grip_fails_because_the_cap_never_came_off(capsys):
    code, result = run_json(capsys, "cap", "--set", "squeeze_torque=5")
    assert code == 1
    assert "the cap never came off" in result["reason"]


def test_an_empty_scene_fails_at_the_probe(capsys):
    assert main(["run", "cap", "--scene", "empty"]) == 1
    assert "row 2 'probe': base_jaw reached" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("run capp", "unknown task 'capp'; did you mean cap"),
        ("run cap --scene botle", "unknown scene 'botle'; did you mean bottle"),
        (
            "run cap --set squeze_torque=5",
            "unknown field 'squeze_torque'; did you mean squeeze_torque",
        ),
        (
            "run cap --set squeeze_torque=hard",
            "squeeze_torque should be a valid number, got 'hard'",
        ),
        ("run cap --set squeeze_torque=nan", "squeeze_torque should be a finite number"),
        ("run cap --set squeeze_torque=5000", "squeeze_torque should be from 0 to 1000"),
        ("run cap --set squeeze_torque", "expected FIELD=VALUE"),
        ("run cap --set lift_mm=1 --set lift_mm=2", "lift_mm is set twice"),
        ("run cap --set lift_mm=70", "z_stage travels from 0 to 50 mm, not to 70"),
        ("run cap --control-hz 0", "control_hz must be from 10 to 1000, got 0"),
        ("run cap --time-limit 1e308", "the time limit must be above 0 s, up to 1e9"),
        ("run ready --set jaw_fraction=5", "jaw_fraction should be from 0 to 1"),
        ("run cap --hand hand_9", "unknown hand 'hand_9'"),
        ("run cap --backend mujico", "did you mean mujoco"),
        ("run cap --port /dev/null", "a port is for the serial backend"),
        ("run missing.yaml", "missing.yaml: No such file"),
        ("list capp", "unknown task 'capp'"),
        ("up port:=/dev/null", "port is for backend:=serial"),
        ("up sped:=0", "unknown argument 'sped'; did you mean speed"),
        ("rnu", "unknown command 'rnu'; did you mean run"),
    ],
)
def test_bad_input_gets_one_line_and_exit_code_2(capsys, words, complaint):
    assert main(words.split()) == 2
    out, err = capsys.readouterr()
    assert not out
    assert complaint in err
    assert len(err.splitlines()) == 1


def test_bad_input_is_a_result_too_where_json_is_asked_for(capsys):
    assert main(["run", "capp", "--json"]) == 2
    result = json.loads(capsys.readouterr().out)
    assert (result["success"], result["reason"][:19]) == (False, "unknown task 'capp'")


def test_json_is_one_object_after_a_bad_option_and_after_a_plot_that_is_not_saved(capsys, write):
    with pytest.raises(SystemExit):
        main(["run", "cap", "--json", "--bogus"])
    assert not json.loads(capsys.readouterr().out)["success"]
    plot = write("tasks/mine.py", task_of("Hold()")).with_name("plot.png")
    write("tasks/mine.py", f"{task_of('Hold()')}\nopen({str(plot)!r}, 'w').close()")
    assert main(["run", "mine", "--json", "--plot", str(plot)]) == 2
    out, err = capsys.readouterr()
    assert json.loads(out)["success"]
    assert "plot.png already exists" in err


def test_list_shows_tasks_scenes_fields_and_users_text_as_it_is(capsys, write, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    write("tasks/mine.py", '"""[bold]Mine[/oops] :smile:"""\ndef build(): ...\n')
    assert main(["list"]) == 0
    listing = capsys.readouterr().out
    assert all(text in listing for text in ("base_grasp", "bottle", "[bold]Mine[/oops] :smile:"))
    assert main(["list", "cap"]) == 0
    [line] = [
        line for line in capsys.readouterr().out.splitlines() if line.startswith("lift_torque")
    ]
    assert line.split()[:6] == ["lift_torque", "500.0", "0-1000", "100", "to", "1000"]


def test_ctrl_c_cancels_a_run_started_as_a_module_and_still_reports():
    words = ["-m", "cartesian_hand_ros.sim", "--task", "cap", "--set", "cycles=0", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, *words], **pipes) as process:
        next(line for line in process.stderr if "cap: open" in line)
        process.send_signal(signal.SIGINT)
        out, err = process.communicate()
    assert (process.returncode, json.loads(out)["reason"]) == (1, "cancelled")
    assert "Traceback" not in err


@pytest.mark.parametrize("during", ["cli.run.parse", "traces.choose_renderer"])
def test_a_ctrl_c_before_the_run_starts_still_gives_a_result(capsys, monkeypatch, tmp_path, during):
    monkeypatch.setattr(
        f"cartesian_hand_ros.{during}", lambda *_: signal.raise_signal(signal.SIGINT)
    )
    code, result = run_json(capsys, "cap", "--video", str(tmp_path / "cap.gif"))
    assert (code, result["success"], result["reason"]) == (1, False, "cancelled")
    assert (result["actions"], list(tmp_path.iterdir())) == ([], [])


def test_ctrl_z_can_cancel_in_place_of_suspending():
    with interruptions(ctrl_z=True) as cancelled:
        assert callable(signal.getsignal(signal.SIGTSTP))
        signal.raise_signal(signal.SIGTSTP)
        assert cancelled()
    assert not callable(signal.getsignal(signal.SIGTSTP))


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_reader_that_has_left_is_no_error_to_print(monkeypatch, unbuffered):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-c", "from cartesian_hand_ros.cli import main; exit(main())"]
    with os.fdopen(writer, "wb") as pipe:
        ended = subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE, check=False)
    assert (ended.returncode, ended.stderr) == (1, b"")


def test_help_and_the_client_import_no_torch():
    modules = (
        "cartesian_hand_ros.cli.run, cartesian_hand_ros.cli.send, cartesian_hand_ros.ros.client"
    )
    subprocess.run(
        [sys.executable, "-c", f"import sys, {modules}; assert 'torch' not in sys.modules"],
        check=True,
    )
