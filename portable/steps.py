"""Set-up as three steps, each of which fills one folder and is redone when its inputs change."""

import fcntl
import hashlib
import re
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from .environment import Environment

REVISION = 1  # Raise it when a change to this file must reach existing environments.
LOCK = Path("portable/requirements.lock")
STAND_INS = Path("portable/stand_ins")
BUILD_INPUTS = (
    "CMakeLists.txt",
    "package.xml",
    "cmake/*",
    "msg/*.msg",
    "srv/*.srv",
    "action/*.action",
)
WHEEL_PYTHONS = ("3.11", "3.12", "3.13")
JAZZY_PYTHON = "3.12"

Call = Callable[[Sequence[str | Path]], None]


class SetupError(Exception):
    """Something that the user has to put right, said in one line."""


class Step(NamedTuple):
    """Fills `folder` from nothing. The stamp comes last, so half-done work never counts."""

    title: str
    folder: Path
    fingerprint: str
    fill: Callable[[Environment, Call], None]

    @property
    def stamp(self) -> Path:
        return self.folder / "stamp"

    def is_done(self) -> bool:
        try:
            return self.stamp.read_text() == self.fingerprint
        except FileNotFoundError:
            return False


def plan(env: Environment) -> Iterator[Step]:
    """The steps in order. Lazy, because a step's fingerprint may read what an earlier one made."""
    wanted = requirements(env.root, wheels=not env.sourced)
    venv = _fingerprint([env.root / LOCK], wanted, env.sourced)
    step = Step("installing Python packages", env.venv, venv, _install_packages)
    if env.python.is_symlink() and not env.python.exists():  # Its interpreter was uninstalled.
        step.stamp.unlink(missing_ok=True)
    yield step

    # Unlike the virtual environment, builds hold absolute paths: a moved checkout redoes them.
    base = (venv, env.root, env.python.resolve())
    sources = [*(env.root / STAND_INS).rglob("*"), *env.root.glob("cmake/*")]
    stand_ins = _fingerprint(sources, base, _missing_interfaces(env))
    yield Step("building standard interfaces", env.stand_ins, stand_ins, _build_stand_ins)

    sources = [path for pattern in BUILD_INPUTS for path in env.root.glob(pattern)]
    package = _fingerprint(sources, base, _shared_files(env))
    yield Step("building cartesian_hand", env.package, package, _build_package)


def set_up(env: Environment, steps: Callable[[Environment], Iterable[Step]] = plan) -> None:
    """Redo the steps that are out of date, one process at a time."""
    if all(step.is_done() for step in steps(env)):
        return
    env.folder.mkdir(parents=True, exist_ok=True)
    with (env.folder / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            _say("waiting for another ./run to finish setting up")
            fcntl.flock(lock, fcntl.LOCK_EX)
        for step in steps(env):
            if not step.is_done():
                _redo(env, step, lock.fileno())


def requirements(root: Path, *, wheels: bool) -> list[str]:
    """What pyproject.toml asks for; the lock file then fixes every version."""
    project = tomllib.loads((root / "pyproject.toml").read_text())
    groups = project["dependency-groups"]
    extras = chain(*project["project"].get("optional-dependencies", {}).values())
    ros = groups["ros"] if wheels else []
    return [*project["project"]["dependencies"], *extras, *groups["dev"], *ros]


def pinned(env: Environment) -> list[str]:
    """The locked versions. For `--lowest`: each lower bound, and of the lock only ROS."""
    locked = (env.root / LOCK).read_text().splitlines()[1:]
    if not env.lowest:
        return locked
    bounded = [each for each in requirements(env.root, wheels=False) if ">=" in each]
    ros = [pin for pin in locked if pin.startswith("ros-")]
    return [*(each.replace(">=", "==") for each in bounded), *ros]


def _redo(env: Environment, step: Step, lock: int) -> None:
    log = step.folder.with_suffix(".log")

    def call(command: Sequence[str | Path]) -> None:
        # The tool shares the lock: if it outlives this process, the next one waits for it.
        code = subprocess.call(
            command,
            cwd=step.folder,
            env=env.variables(),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            pass_fds=[lock],
        )
        if code:
            print(*log.read_text(errors="replace").splitlines()[-30:], sep="\n", file=sys.stderr)
            raise SetupError(f"{step.title} failed; the whole log is {log}")

    _say(step.title)
    step.stamp.unlink(missing_ok=True)
    if step.folder.exists():
        shutil.rmtree(step.folder)
    step.folder.mkdir()
    with log.open("w") as output:
        step.fill(env, call)
    step.stamp.write_text(step.fingerprint)


def _install_packages(env: Environment, call: Call) -> None:
    _require_tools(env, "c++")  # Not needed yet, but better said before a long download.
    shared = ["--system-site-packages"] if env.sourced else []
    call([_find_python(env), "-m", "venv", *shared, env.venv])
    wanted = requirements(env.root, wheels=not env.sourced)
    pins = env.venv / "pins.txt"
    pins.write_text("\n".join(pinned(env)))
    call([env.python, "-m", "pip", "install", "--no-compile", "-c", pins, *wanted])

    # Scripts find Python on PATH instead of by absolute path, so the checkout can move.
    shebang = re.compile(rb"\A#!(.*/python[\d.]*|/bin/sh\n'''exec' .*\n' ''')\n")
    for script in (env.venv / "bin").iterdir():
        if script.is_file() and not script.is_symlink():
            _substitute(script, shebang, b"#!/usr/bin/env python3\n")
    # The message wheels export include folders of the machine that built them. The generator
    # adds this Python's and this NumPy's by itself.
    foreign = re.compile(rb'"/opt/python/[^"]*"')
    for export in env.venv.glob("share/*/cmake/export_*generator_pyExport.cmake"):
        _substitute(export, foreign, b'""')


def _build_stand_ins(env: Environment, call: Call) -> None:
    if missing := _missing_interfaces(env):
        _colcon_build(env, call, missing)


def _build_package(env: Environment, call: Call) -> None:
    _colcon_build(env, call, [env.root])
    # The installed copies give way to the checkout's own files, so that edits need no rebuild.
    install = env.package / "install"
    for copy in install.glob("lib/python*/site-packages/cartesian_hand_ros"):
        shutil.rmtree(copy)
    for name in _shared_files(env):  # One by one: ros2 launch does not follow a linked folder.
        copy = install / "share/cartesian_hand" / name
        copy.unlink()
        copy.symlink_to(env.root / name)


def _shared_files(env: Environment) -> list[Path]:
    paths = [*env.root.glob("config/[!.]*.*"), *env.root.glob("launch/*.py")]
    return sorted(path.relative_to(env.root) for path in paths)


def _colcon_build(env: Environment, call: Call, packages: list[Path]) -> None:
    _require_tools(env, "c++", "cmake", "colcon")
    cmake = [f"-DPython3_EXECUTABLE={env.python}", "-DCMAKE_BUILD_TYPE=Release"]
    if not env.sourced:
        cmake.append("-GNinja")
    call(["colcon", "build", "--merge-install", "--paths", *packages, "--cmake-args", *cmake])


def _missing_interfaces(env: Environment) -> list[Path]:
    """The stand-ins for packages that ROS 2 lacks here. The wheels lack them all."""
    folders = sorted(path.parent for path in (env.root / STAND_INS).glob("*/package.xml"))
    return [folder for folder in folders if not env.sourced_prefix(folder.name)]


def _find_python(env: Environment) -> Path:
    """An interpreter that ROS 2 works with, and that has what building on it takes."""
    numbers = (JAZZY_PYTHON,) if env.lowest else WHEEL_PYTHONS
    if env.sourced:
        need, probe = "the Python that the sourced ROS 2 was built for", "import rclpy.node"
    else:
        need = f"Python {' or '.join(numbers)} on PATH, or a sourced ROS 2"
        probe = f"import sysconfig; assert sysconfig.get_python_version() in {numbers}"

    def passes(python: Path, code: str) -> bool:
        command = [str(python), "-c", code]
        return not subprocess.run(command, capture_output=True, check=False).returncode

    names = [sys.executable, "/usr/bin/python3", *(f"python{number}" for number in numbers)]
    found = (Path(path).resolve() for path in map(shutil.which, names) if path)
    python = next((python for python in found if passes(python, probe)), None)
    if python is None:
        raise SetupError(f"needs {need}")
    if not passes(python, "import ensurepip"):
        raise SetupError(f"{python} cannot make virtual environments (apt install python3-venv)")
    if not passes(python, "import sysconfig; open(sysconfig.get_path('include') + '/Python.h')"):
        raise SetupError(f"{python} has no C headers (apt install python3-dev)")
    return python


def _require_tools(env: Environment, *tools: str) -> None:
    packages = {"c++": "g++", "cmake": "cmake", "colcon": "python3-colcon-common-extensions"}
    for tool in tools:
        if not shutil.which(tool, path=env.variables()["PATH"]):
            raise SetupError(f"needs {tool} on PATH (apt install {packages[tool]})")


def _substitute(path: Path, pattern: re.Pattern[bytes], replacement: bytes) -> None:
    text, count = pattern.subn(replacement, path.read_bytes())
    if count:
        path.write_bytes(text)


def _fingerprint(paths: Iterable[Path], *values: object) -> str:
    files = [
        (path.parent.name, path.name, path.read_bytes()) for path in sorted(paths) if path.is_file()
    ]
    return hashlib.sha256(repr((REVISION, files, values)).encode()).hexdigest()


def _say(message: str) -> None:
    print(f"run: {message}", file=sys.stderr)
