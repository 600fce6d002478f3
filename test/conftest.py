import os
import signal

import pytest
import torch
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has a user's folder of its own."""
    folder = tmp_path / "home"
    monkeypatch.setenv("CARTESIAN_HAND_HOME", str(folder))
    monkeypatch.delenv("CARTESIAN_HAND_CALIB", raising=False)
    return folder


@pytest.fixture
def write(home):
    """Save a file in the user's folder."""

    def write(name, text):
        path = home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    return write


@pytest.fixture
def ros(home):
    """A ROS domain of this test's own, on loopback."""
    from ros_domain import Domain

    with Domain(home) as domain:
        yield domain


def pytest_configure():
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    # A shell's background job ignores Ctrl-C, and the tests that press it would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
