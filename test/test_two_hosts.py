"""The driver and the executor in two network namespaces of the test's own, joined by a cable."""

import json
import re
import subprocess
import time
from contextlib import ExitStack

import pytest
from apt_programs import program
from emulated import calibrate, cap_came_off_and_went_back, emulating
from ros_domain import PATIENCE_S
from test_driver import SLOW_MOVE

from cartesian_hand_ros.config import Z
from cartesian_hand_ros.ros.bringup import command, nodes, running

LOSS = """
table inet link {
    chain arriving {
        type filter hook input priority 0
        iifname "cable" numgen random mod 100 < %d counter drop
    }
}
"""


class Host:
    """Nothing is reachable from it but the other end of its cable."""

    def __init__(self, stack, home):
        self._stack = stack
        holder = subprocess.Popen(
            ["unshare", "--net", "sh", "-c", "echo; exec cat"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        stack.enter_context(holder).stdout.readline()
        self.pid = holder.pid
        self.inside = [
            *("nsenter", f"--net=/proc/{self.pid}/ns/net", "env", f"CARTESIAN_HAND_HOME={home}"),
            "ROS_AUTOMATIC_DISCOVERY_RANGE=SUBNET",
            "FASTDDS_BUILTIN_TRANSPORTS=UDPv4",  # or shared memory would bypass the cable
        ]

    def do(self, *words, stdin=None):
        return subprocess.check_output([*self.inside, *words], input=stdin, text=True)

    def start(self, *specs):
        self._stack.enter_context(running([[*self.inside, *command(each)] for each in specs]))

    def lose(self, percent):
        self.do("nft", "-f", "-", stdin="flush ruleset" + LOSS % percent)

    def lost(self):
        return int(re.search(r"packets (\d+)", self.do("nft", "list", "ruleset"))[1])

    def send(self, task):
        words = ["cartesian-hand", "send", task, "--json", "--timeout", str(PATIENCE_S)]
        process = subprocess.Popen([*self.inside, *words], stdout=subprocess.PIPE, text=True)
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process


@pytest.fixture
def hosts(home):
    if subprocess.run(["unshare", "--net", "true"], capture_output=True, check=False).returncode:
        pytest.skip("this user may not make network namespaces")
    program(["ip"], ["iproute2"])
    program(["nft"], ["nftables"])
    with ExitStack() as stack:
        robot, desk = Host(stack, home), Host(stack, home)
        ends = ["cable", "type", "veth", "peer", "cable", "netns", str(desk.pid)]
        robot.do("ip", "link", "add", *ends)
        for number, host in enumerate((robot, desk), 1):
            host.do("ip", "address", "add", f"10.77.0.{number}/30", "dev", "cable")
            for device in ("lo", "cable"):
                host.do("ip", "link", "set", device, "up")
        yield robot, desk


def wait_for(ready):
    deadline = time.monotonic() + PATIENCE_S
    while not ready():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)


def test_cap_finishes_with_2_percent_loss_and_a_cut_link_halts_with_the_grip(hosts, home, write):
    robot, desk = hosts
    write("tasks/slow_move.py", SLOW_MOVE)
    patient = f"silence_timeout: 1.0, discovery_timeout: {PATIENCE_S}"  # for a busy machine
    params = write("params.yaml", f"/**: {{ros__parameters: {{{patient}}}}}")
    calibrate()
    with emulating(home / "hand", "--scene", "bottle") as truth:
        for host in hosts:
            host.lose(2)
        arguments = {"backend": "serial", "port": str(home / "hand"), "params_file": str(params)}
        driver, *others = nodes(arguments)
        robot.start(driver)
        desk.start(*others)
        result = json.loads(desk.send("cap").communicate()[0])
        assert (result["reason"], result["backend"]) == ("", "serial")
        assert cap_came_off_and_went_back(truth())
        assert min(robot.lost(), desk.lost()) >= 5

        start = truth()["position_mm"][Z]
        moving = desk.send("slow_move")
        wait_for(lambda: truth()["position_mm"][Z] > start + 2)
        desk.do("ip", "link", "set", "cable", "down")
        assert "sent no state" in json.loads(moving.communicate()[0])["reason"]
        halted = truth()["position_mm"]
        time.sleep(0.5)
        assert truth()["position_mm"] == pytest.approx(halted, abs=0.2)
        assert halted[Z] < start + 10
        assert truth()["objects"]["bottle"]["base_grip"]["now"] > 10
