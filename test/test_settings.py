"""Parameters' types and ranges, and the extension of the ros2 tool."""

import subprocess
from importlib.metadata import entry_points
from importlib.util import find_spec

import pytest
import rclpy
from rclpy.parameter import Parameter

from cartesian_hand_ros.errors import HandError
from cartesian_hand_ros.ros.serving import setting


def test_a_setting_takes_its_defaults_type_and_must_lie_in_its_range(ros):
    good = [("1", 0.5, 1.0), (2, 0.5, 2.0), (3.0, 1, 3), (7, "", "7"), ("False", True, False)]
    bad = [(11, 0.5), ("nan", 0.5), ("fast", 0.5), (1.5, 1), (-1, 1), ("maybe", True), ([1], "")]
    given = [Parameter(f"p{n}", value=case[0]) for n, case in enumerate(good + bad)]
    node = rclpy.create_node("n", context=ros.node.context, parameter_overrides=given)
    for n, (_, default, expected) in enumerate(good):
        assert repr(setting(node, f"p{n}", default, "About", (0, 10))) == repr(expected)
    for n, (_, default) in enumerate(bad, len(good)):
        with pytest.raises(HandError, match=f"parameter p{n} must be"):
            setting(node, f"p{n}", default, "About", (0, 10))
    node.destroy_node()


def test_the_build_registers_ros2_hand():
    assert find_spec(entry_points(group="ros2cli.command")["hand"].module)


@pytest.mark.skipif(not find_spec("ros2cli"), reason="the wheels have no ros2 tool")
def test_ros2_hand_passes_on_words_options_and_exit_codes():
    for words in (["--help"], ["describe", "urdf", "--prefix", "a_"], ["sned"]):
        ours, theirs = (
            subprocess.run([*tool, *words], capture_output=True, check=False)
            for tool in (["cartesian-hand"], ["ros2", "hand"])
        )
        assert (ours.returncode, ours.stdout) == (theirs.returncode, theirs.stdout)
