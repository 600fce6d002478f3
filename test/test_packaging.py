"""What pip and colcon install works away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
from importlib.metadata import Distribution, requires
from pathlib import Path

import pytest
from ament_index_python import get_package_prefix
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
LIBRARY = "cartesian_hand_ros"
# The command, in a Python to which every package is missing but those named in argv[1].
WITH_ONLY = """\
import sys
from importlib.metadata import entry_points, packages_distributions

from packaging.utils import canonicalize_name

allowed = sys.argv.pop(1).split()
for module, owners in packages_distributions().items():
    if module not in sys.stdlib_module_names and not any(
        canonicalize_name(owner) in allowed for owner in owners
    ):
        sys.modules[module] = None
sys.modules.update(rclpy=None, cartesian_hand=None)
sys.exit(entry_points(group="console_scripts")["cartesian-hand"].load()())
"""


def files(folder):
    found = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return {path.relative_to(folder): path.read_bytes() for path in found if path.is_file()}


def pip(*words):
    offline = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]
    subprocess.run([sys.executable, "-m", "pip", *words, *offline], check=True)


def brought_by(requirements, extras=()):
    """The names of all that pip would install for these requirements."""
    names = set()
    for each in map(Requirement, requirements or ()):
        if not each.marker or any(each.marker.evaluate({"extra": e}) for e in ("", *extras)):
            names |= {canonicalize_name(each.name), *brought_by(requires(each.name), each.extras)}
    return names


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The source distribution, unpacked."""
    folder = tmp_path_factory.mktemp("sdist")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "sdist", "--directory", folder]
    subprocess.run(build, cwd=ROOT, check=True)
    with tarfile.open(next(folder.glob("*.tar.gz"))) as archive:
        archive.extractall(folder, filter="data")
    return next(folder.glob("*/"))


@pytest.fixture(scope="module")
def site(source, tmp_path_factory):
    """Where pip installed a wheel that was built from the source distribution."""
    folder = tmp_path_factory.mktemp("wheel")
    pip("wheel", "--wheel-dir", folder, source)
    pip("install", "--no-compile", "--target", folder / "site", *folder.glob("*.whl"))
    return folder / "site"


def test_the_wheel_holds_every_file_of_the_library_and_nothing_else(site):
    assert files(site / LIBRARY).keys() == files(ROOT / LIBRARY).keys()
    assert {path.name for path in site.iterdir() if path.suffix != ".dist-info"} == {"bin", LIBRARY}


def test_the_wheel_runs_cap_with_no_ros_and_only_what_it_asks_pip_for(site, tmp_path):
    [wheel] = Distribution.discover(path=[str(site)])
    allowed = " ".join(["cartesian-hand", *brought_by(wheel.requires)])

    def run(*words):
        command = [sys.executable, "-c", WITH_ONLY, allowed, *words]
        env = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.run(
            command, cwd=tmp_path, env=env, capture_output=True, text=True, check=False
        )

    done = run("run", "cap", "--json")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["verified"]
    refusal = run("send", "cap")
    assert (refusal.returncode, "send needs ROS" in refusal.stderr) == (2, True)


def test_a_git_url_installs_the_same_as_the_wheel(source, site, tmp_path):
    repository = shutil.copytree(source, tmp_path / "repository")
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message", "All"]):
        subprocess.run([*git, *words], check=True, capture_output=True)
    pip("install", "--no-compile", "--target", tmp_path / "site", f"git+{repository.as_uri()}")
    assert files(tmp_path / "site" / LIBRARY) == files(site / LIBRARY)


def test_what_colcon_installs_serves_run_task_without_its_sources(ros, tmp_path):
    # Installing the existing build once more takes a second, where a new build takes minutes.
    workspace, install = Path(get_package_prefix("cartesian_hand")).parent, tmp_path / "install"
    build = workspace / "build/cartesian_hand"
    if not build.is_dir():
        pytest.skip("needs the build that ./run makes")
    subprocess.run(["cmake", "--install", build, "--prefix", install], check=True)
    assert not [path for path in install.rglob("*") if path.is_symlink()]
    for path, content in files(install).items():
        assert not [old for old in (build, ROOT / LIBRARY) if bytes(old) in content], path

    env = dict(ros.env)
    for name in ("PATH", "PYTHONPATH", "LD_LIBRARY_PATH", "AMENT_PREFIX_PATH"):
        entries = [entry for entry in env[name].split(":") if entry != str(ROOT)]
        env[name] = ":".join(entries).replace(str(workspace), str(tmp_path))
    demo = [install / "bin/cartesian-hand", "demo", "--speed", "0", "--json"]
    done = subprocess.run(demo, cwd=tmp_path, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["verified"]
    assert "cap: open: turn" in done.stderr


def test_what_the_ros2_tool_imports_needs_nothing_from_pip():
    # The tool runs on ROS's own Python, whichever virtual environment is active.
    absent = ["matplotlib", "mujoco", "pydantic", "scipy", "torch", "tyro", "viser", "websockets"]
    modules = ", ".join(f"{LIBRARY}.{name}" for name in ("cli", "ros.bringup", "ros.stock"))
    code = f"import sys; sys.modules.update(dict.fromkeys({absent})); import {modules}"
    subprocess.run([sys.executable, "-c", code], check=True)
