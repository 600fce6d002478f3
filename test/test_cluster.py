"""Ray, with two nodes on loopback that have none of the user's files."""

import ipaddress
import socket
import subprocess
import sys

import psutil
import pytest
from batch_kit import BLOCK, PINCH, furnish

from cartesian_hand_ros.errors import HandError
from cartesian_hand_ros.evaluate import evaluate, tune
from cartesian_hand_ros.evaluate.cluster import private_ray

# The first worker to get this far is killed, in the middle of its chunk.
DYING = """
import os, pathlib, signal
from . import pinch

Config = pinch.Config


def build(hand, start_mm, cfg=None, **_):
    policy, step = (made := pinch.build(hand, start_mm, cfg)), made.step

    def fatal_step(observation, state):
        if os.getpid() != {driver} and observation.elapsed_ticks[0] == 10:
            try:
                pathlib.Path({mark!r}).touch(exist_ok=False)
                os.kill(os.getpid(), signal.SIGKILL)
            except FileExistsError:
                pass
        return step(observation, state)

    policy.step = fatal_step
    return policy
"""
PEBBLE = """<mujoco><asset><mesh file="meshes/pebble.obj"/></asset>
<worldbody><body><geom type="mesh" mesh="pebble"/></body></worldbody></mujoco>"""
TETRAHEDRON = "v 0 0 0\nv .03 0 0\nv 0 .03 0\nv 0 0 .03\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch, private_ray(loopback=True) as ray:
        from ray.cluster_utils import Cluster

        for name in ("CARTESIAN_HAND_HOME", "HOME"):
            patch.setenv(name, str(tmp_path_factory.mktemp("workers")))
        patch.setenv("RAY_worker_register_timeout_seconds", "300")
        patch.setenv("RAY_health_check_failure_threshold", "100")
        # A node gives its agents 15 s to start: on a busy machine, too little to compile them.
        subprocess.run([sys.executable, "-c", "import ray.dashboard.agent"], check=True)
        cluster = Cluster()
        try:
            for _ in range(2):
                cluster.add_node(num_cpus=1, object_store_memory=80 * 2**20)
            # One connection for all the tests, so that the workers import torch only once.
            ray.init(cluster.address, log_to_driver=False)
            yield cluster.address
        finally:
            ray.shutdown()
            cluster.shutdown()


def test_results_are_the_same_on_a_cluster_even_if_a_worker_is_killed(address, write, tmp_path):
    furnish(write)
    mark = tmp_path / "killed"
    write("elsewhere/pinch.py", PINCH)
    task = write("elsewhere/dying.py", DYING.format(driver=psutil.Process().pid, mark=str(mark)))
    write("elsewhere/meshes/pebble.obj", TETRAHEDRON)
    write("elsewhere/pebble.xml", PEBBLE)
    pebble = "objects:\n  pebble: {mjcf: pebble.xml, position: [0.5, 0, -0.04]}\n"
    scene = write("elsewhere/beach.yaml", BLOCK.replace("objects:\n", pebble))
    for job, options in ((task, {"scene": scene}), ("wide_only", {})):
        here = evaluate(job, episodes=7, **options)
        there = evaluate(job, episodes=7, ray=address, batch=2, **options)
        assert there.episodes == here.episodes
        assert here.successes
    assert mark.exists()


def test_a_study_finds_the_same_on_a_cluster(address, write):
    furnish(write)
    small = {"fields": ["wait_s"], "trials": 2, "episodes": 1, "confirm": 8}
    here, there = (tune("pinch", ray=ray, **small) for ray in (None, address))
    assert here.gain
    assert there.evidence() == here.evidence()


def test_the_cluster_keeps_to_loopback_and_starts_no_dashboard(address):
    processes = [each for each in psutil.Process().children(recursive=True) if each.is_running()]
    commands = [
        each.info["cmdline"] or [] for each in psutil.process_iter(["cmdline"]) if each in processes
    ]
    assert sum(words[0].endswith("raylet") for words in commands if words) == 2
    assert not any(word.endswith("/dashboard.py") for words in commands for word in words)
    pids = {each.pid for each in processes}
    hosts = {
        end.ip.removeprefix("::ffff:")
        for connection in psutil.net_connections()
        for end in (connection.laddr, connection.raddr)
        if end and connection.pid in pids
    }
    assert hosts
    assert all(ipaddress.ip_address(host).is_loopback for host in hosts), hosts


def test_an_address_with_no_cluster_is_refused_at_once(monkeypatch):
    monkeypatch.setattr("ray.is_initialized", lambda: False)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for address in (f"127.0.0.1:{deaf.getsockname()[1]}", "nonsense"):
            with pytest.raises(HandError, match="no Ray cluster answers"):
                evaluate("cap", ray=address)
