"""`./run`: the real script on the finished environment, and its set-up logic on scratch folders."""

import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import distributions
from pathlib import Path

import pytest
from ament_index_python import get_package_share_path
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from portable.environment import DISCOVERY, LOWEST, Environment
from portable.steps import LOCK, SetupError, Step, pinned, plan, requirements, set_up

ROOT = Path(__file__).resolve().parents[1]
RUN = ROOT / "run"

through_run = pytest.mark.skipif(
    not Path(sys.prefix).is_relative_to(ROOT / ".run"), reason="would install the environment"
)


def run(*argv, script=RUN, **options):
    command = [sys.executable, script, *argv]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


@pytest.fixture
def checkout(tmp_path):
    """A copy of what set-up reads, with nothing set up."""
    root = tmp_path / "checkout"
    for folder in ("cmake", "portable"):
        shutil.copytree(ROOT / folder, root / folder)
    for file in ("CMakeLists.txt", "package.xml", "pyproject.toml", "run"):
        shutil.copy(ROOT / file, root)
    return root


def sourced(prefix, *packages):
    """The variables of a shell that has sourced a prefix whose index lists `packages`."""
    index = prefix / "share/ament_index/resource_index/packages"
    index.mkdir(parents=True, exist_ok=True)
    for package in packages:
        (index / package).touch()
    return {"AMENT_PREFIX_PATH": str(prefix)}


def fingerprints(root, variables=None):
    steps = plan(Environment(root, variables or {}))
    return {step.folder.name: step.fingerprint for step in steps}


def changed(before, after):
    return {name for name in before if before[name] != after[name]}


@through_run
def test_command_keeps_its_folder_streams_and_exit_code(tmp_path):
    done = run("sh", "-c", 'pwd; cat; echo "$0"; exit 7', "a b", cwd=tmp_path, input="in\n")
    assert (done.returncode, done.stdout, done.stderr) == (7, f"{tmp_path}\nin\na b\n", "")


@through_run
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGPIPE])
def test_command_takes_over_the_process_and_its_signals(number):
    command = [RUN, "sh", "-c", "echo $$; exec cat"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert int(process.stdout.readline()) == process.pid
        process.send_signal(number)
        assert process.wait() == -number


@through_run
def test_python_package_is_the_checkouts_own(tmp_path):
    code = "import cartesian_hand_ros; print(*cartesian_hand_ros.__path__)"
    assert run("python", "-c", code, cwd=tmp_path).stdout == f"{ROOT / 'cartesian_hand_ros'}\n"


@through_run
def test_launch_files_are_the_checkouts_own_and_where_ros2_launch_looks():
    share = get_package_share_path("cartesian_hand")
    walked = {Path(top, name).resolve() for top, _, names in os.walk(share) for name in names}
    assert {*ROOT.glob("launch/*.py"), *ROOT.glob("config/*.yaml")} <= walked


@through_run
def test_scripts_hold_no_path_that_a_move_would_break():
    scripts = [path for path in Path(sys.prefix, "bin").iterdir() if path.is_file()]
    assert not [path.name for path in scripts if bytes(ROOT) in _first_line(path)]


def _first_line(path):
    with path.open("rb") as file:
        return file.readline()


@through_run
def test_unknown_command_is_one_line():
    done = run("no-such-command")
    assert done.returncode == 2
    assert re.fullmatch(r"run: cannot run 'no-such-command': .*\n", done.stderr)


def test_usage_sets_nothing_up(checkout):
    assert run(script=checkout / "run").returncode == 2
    assert "./run demo" in run("--help", script=checkout / "run").stdout
    assert not (checkout / ".run").exists()


def test_missing_compiler_is_named_before_any_download(checkout):
    done = run("true", script=checkout / "run", env={"PATH": str(checkout)})
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.splitlines()[-1] == "run: needs c++ on PATH (apt install g++)"


@pytest.mark.parametrize(
    ("file", "steps"),
    [
        ("msg/New.msg", {"package"}),
        ("srv/New.srv", {"package"}),
        ("action/New.action", {"package"}),
        ("CMakeLists.txt", {"package"}),
        ("package.xml", {"package"}),
        ("cmake/interfaces.cmake", {"stand_ins", "package"}),
        ("portable/stand_ins/new_msgs/package.xml", {"stand_ins"}),
        (LOCK, {"venv", "stand_ins", "package"}),
        ("pyproject.toml", set()),
        ("cartesian_hand_ros/new.py", set()),
        ("config/new.yaml", {"package"}),
    ],
)
def test_an_edit_redoes_only_the_steps_that_read_it(checkout, file, steps):
    before = fingerprints(checkout)
    (checkout / file).parent.mkdir(exist_ok=True)
    with (checkout / file).open("a") as stream:
        stream.write("# edited\n")
    assert changed(before, fingerprints(checkout)) == steps


def test_moving_rebuilds_but_installs_nothing(checkout):
    before = fingerprints(checkout)
    moved = checkout.rename(checkout.with_name("moved"))
    assert changed(before, fingerprints(moved)) == {"stand_ins", "package"}


def test_losing_the_interpreter_reinstalls(checkout):
    env = Environment(checkout, {})
    env.python.parent.mkdir(parents=True)
    env.python.symlink_to(sys.executable)
    step = next(plan(env))
    step.stamp.write_text(step.fingerprint)
    assert next(plan(env)).is_done()

    env.python.unlink()
    env.python.symlink_to(checkout / "uninstalled")
    assert not next(plan(env)).is_done()


def one_step(fill, fingerprint="first"):
    return lambda env: [Step("filling", env.package, fingerprint, fill)]


def test_interrupted_step_starts_again_from_nothing(checkout):
    env = Environment(checkout, {})
    found = []

    def interrupted(env, call):
        (env.package / "half").touch()
        raise KeyboardInterrupt

    finished = one_step(lambda env, call: found.append(list(env.package.iterdir())))
    set_up(env, finished)
    with pytest.raises(KeyboardInterrupt):
        set_up(env, one_step(interrupted, "second"))
    set_up(env, finished)
    set_up(env, finished)
    assert found == [[], []]


def test_concurrent_set_ups_do_the_work_once(checkout):
    env = Environment(checkout, {})
    all_found_it_missing = threading.Barrier(3)
    fills = []

    class Racing(Step):
        def is_done(self):
            done = super().is_done()
            if not hasattr(local, "waited"):
                local.waited = all_found_it_missing.wait()
            return done

    local = threading.local()
    step = Racing("filling", env.package, "", lambda env, call: fills.append(call(["/bin/true"])))
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: set_up(env, lambda env: [step]), range(3)))
    assert len(fills) == 1


def test_failed_tool_shows_its_output_on_stderr(checkout, capfd):
    steps = one_step(lambda env, call: call(["sh", "-c", "echo the cause; exit 1"]))
    with pytest.raises(SetupError, match=r"filling failed; .*package\.log"):
        set_up(Environment(checkout, os.environ), steps)
    assert capfd.readouterr() == ("", "run: filling\nthe cause\n")


def test_sourced_ros_is_used_and_its_interfaces_need_no_stand_in(checkout, tmp_path):
    variables = sourced(tmp_path / "ros", "rclpy")
    env = Environment(checkout, variables)
    assert env.variables()["AMENT_PREFIX_PATH"] == str(tmp_path / "ros")
    assert env.folder != Environment(checkout, {}).folder

    before = fingerprints(checkout, variables)
    sourced(tmp_path / "ros", "tf2_msgs")
    assert changed(before, fingerprints(checkout, variables)) == {"stand_ins"}


def test_nesting_changes_nothing(checkout):
    outer = Environment(checkout, {"PATH": "/usr/bin"})
    sourced(outer.venv, "rclpy")
    assert Environment(checkout, outer.variables()).variables() == outer.variables()


@pytest.mark.parametrize(
    ("packages", "given", "used"),
    [
        ((), "", "LOCALHOST"),
        ((), "SUBNET", "SUBNET"),
        (("rclpy",), "SUBNET", "LOCALHOST"),
        (("rclpy",), "OFF", "OFF"),
    ],
)
def test_discovery_stays_on_loopback_unless_chosen(checkout, tmp_path, packages, given, used):
    variables = sourced(tmp_path / "ros", *packages) | {DISCOVERY: given}
    assert Environment(checkout, variables).variables()[DISCOVERY] == used


def test_lowest_holds_each_library_to_its_bound_in_an_environment_of_its_own(checkout):
    usual, lowest = Environment(checkout, {}), Environment(checkout, {LOWEST: "1"})
    assert Environment(checkout, lowest.variables()).folder == lowest.folder != usual.folder
    pins = pinned(lowest)
    assert "numpy==1.26" in pins
    assert not [pin for pin in pins if ">=" in pin]
    assert set(pins) >= {pin for pin in pinned(usual) if pin.startswith("ros-")}


def test_lock_covers_pyproject_and_what_is_installed():
    pins = dict(line.split("==") for line in (ROOT / LOCK).read_text().splitlines()[1:])
    for wanted in map(Requirement, requirements(ROOT, wheels=True)):
        assert pins[canonicalize_name(wanted.name)] in wanted.specifier
    installed = {canonicalize_name(each.name) for each in distributions()}
    assert {name for name in installed if name.startswith("ros-")} <= pins.keys()
    assert "launch" not in pins  # PyPI's package of that name is not ROS 2's.
