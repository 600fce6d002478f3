"""What pip and colcon install works away from the checkout."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).parents[1]
WITHOUT_ROS = """\
import sys
sys.modules.update(rclpy=None, cartesian_hand=None)
import cartesian_hand_ros.cli
assert cartesian_hand_ros.__file__.startswith(sys.argv[1])
sys.exit(cartesian_hand_ros.cli.main(sys.argv[2:]))
"""


def test_the_package_that_pip_installs_runs_cap_without_ros(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    source.mkdir()
    parts = ["cartesian_hand_ros", "pyproject.toml", "README.md", "LICENSE"]
    subprocess.run(["cp", "-r", *parts, source], cwd=ROOT, check=True)
    install = ["pip", "install", "--quiet", "--no-deps", "--no-compile", "--target", site, source]
    subprocess.run([sys.executable, "-m", *install], check=True)

    def run(*words):
        command = [sys.executable, "-c", WITHOUT_ROS, site, *words]
        env = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.run(
            command, cwd=tmp_path, env=env, capture_output=True, text=True, check=False
        )

    assert (site / "bin" / "cartesian-hand").exists()
    assert json.loads(run("run", "cap", "--json").stdout)["verified"]
    refusal = run("send", "cap")
    assert (refusal.returncode, "send needs ROS" in refusal.stderr) == (2, True)


def test_package_xml_and_the_pip_metadata_agree():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    package = ElementTree.parse(ROOT / "package.xml")
    for field in ("version", "license", "description"):
        assert package.findtext(field).rstrip(".") == project[field]
