"""The studio's control loop, given the orders that a page would send."""

import socket
import threading
import time
from contextlib import closing, contextmanager
from multiprocessing import Pipe
from unittest.mock import MagicMock

import pytest
import torch
from cartesian_hand import msg
from emulated import calibrate, on_terminal

from cartesian_hand_ros import cli, compose, studio, tasks
from cartesian_hand_ros.backends import open_station
from cartesian_hand_ros.config import AUX_LEFT, BASE_JAW, SIM_HAND, Z
from cartesian_hand_ros.errors import HandError
from cartesian_hand_ros.results import Progress
from cartesian_hand_ros.ros.studio_link import RosLink
from cartesian_hand_ros.studio import desk, door
from cartesian_hand_ros.studio.link import LocalLink
from cartesian_hand_ros.studio.messages import Activity, JogTo, Pace, Reset, Start, Torque
from cartesian_hand_ros.studio.page.progress import ProgressPanel

PATIENCE_S = 120


class Page:
    def __init__(self, pipe):
        self.send, self._pipe = pipe.send, pipe
        self._number = -1

    def until(self, holds=bool):
        deadline = time.monotonic() + PATIENCE_S
        while True:
            self.send("look")
            assert self._pipe.poll(PATIENCE_S)
            if (sight := self._pipe.recv()) and holds(sight):
                return sight
            assert time.monotonic() < deadline, sight
            time.sleep(0.02)

    def finished(self):
        """The sight in which the next run has ended."""
        sight = self.until(
            lambda s: s.activity and s.activity.number > self._number and s.activity.result
        )
        self._number = sight.activity.number
        return sight

    def run(self, *words, **options):
        self.send(Start(*words, **options))
        return self.finished()


@contextmanager
def serving(link, watch=False, policy=None):
    ours, theirs = Pipe()
    served = desk.Desk(link, theirs, watch, lambda: False)
    if policy:
        served.start_policy(policy)
    thread = threading.Thread(target=torch.inference_mode()(served.serve))
    with closing(link), theirs:
        thread.start()
        try:
            with ours:
                yield Page(ours)
        finally:
            thread.join()


def simulated(scene="bottle", **options):
    return serving(LocalLink(open_station(scene=scene)), **options)


def test_run_to_row_stops_inside_a_loop_and_keeps_the_grip():
    names = [line.name for line in compose.outline("cap", SIM_HAND, torch.zeros(1, 7))]
    with simulated() as page:
        page.send(Pace(1000))
        sight = page.run("cap", scene="bottle", until_row=names.index("lift"))
        assert sight.activity.result.success
        assert not sight.activity.result.verified
        assert sight.position_mm[Z] > 45
        assert sight.position_mm[AUX_LEFT] > 10
        assert sight.goal_mm[BASE_JAW] < sight.position_mm[BASE_JAW] - 1


def test_retries_and_refusals_are_told():
    with simulated() as page:
        page.send(Pace(1000))
        activity = page.run("slip_and_retry", scene="heavy_block").activity
        assert activity.result.success
        assert activity.retries[0].startswith("Retry 1 of 3 after lift_block")
        sight = page.run("cap", {"lift_mm": "high"}, scene="bottle")
        assert "lift_mm should be" in sight.activity.result.reason
        assert "block" in sight.things


def test_stop_halts_a_jog_and_holds_until_resume():
    with simulated("empty") as page:
        page.send(JogTo(Z, 50, 2))
        page.until(lambda s: s.position_mm[Z] > 0.2)
        page.send("stop")
        page.until(lambda s: s.stopped and s.goal_mm[Z] < 45)
        page.send(JogTo(Z, 50, 40))
        assert "stopped" in page.until(lambda s: s.refusal).refusal
        page.send("resume")
        page.send(JogTo(Z, 999, 80))
        assert page.until(lambda s: s.position_mm[Z] > 49 and not s.busy).goal_mm[Z] == 50


def test_a_page_that_hangs_neither_blocks_the_loop_nor_keeps_its_jog(monkeypatch):
    link = LocalLink(open_station(scene="empty"))
    with serving(link) as page:
        page.send(JogTo(Z, 50, 1))
        page.until(lambda s: s.busy)
        monkeypatch.setattr(desk, "PAGE_SILENT_S", 0.1)
        while link.status()[3]:
            time.sleep(0.02)
        page.until(lambda s: s.goal_mm[Z] < 45)


def test_watching_refuses_everything_but_stop():
    with simulated(watch=True) as page:
        for order in (Start("cap"), JogTo(Z, 9, 9), Torque(False), Reset("empty"), "resume"):
            page.send(order)
            sight = page.until()
            assert sight.refusal == "this studio only watches"
        assert sight.free
        assert sight.activity is None
        page.send("stop")
        assert page.until().stopped


def test_a_real_hand_runs_a_policy_reports_its_heat_and_goes_limp(tmp_path):
    calibrate()
    with on_terminal(tmp_path / "hand"):
        station = open_station("serial", port=str(tmp_path / "hand"))
        link = LocalLink(station)
        rig = link.present
        policy = tasks.make("base_release", rig.hand, rig.state.reading.position_mm)
        with serving(link, policy=policy) as page:
            sight = page.finished()
            assert (sight.activity.result.reason, sight.activity.result.backend) == ("", "serial")
            assert all(15 < degrees < 70 for degrees in sight.degrees)
            assert "hand_is_empty" in page.run("zero").activity.result.reason
            page.send(Torque(False))
            assert not page.until().torque_on
            page.until(lambda _: not any(servo.torque_on for servo in station.hand.servos))


def test_over_ros_it_runs_jogs_previews_and_watches(ros, monkeypatch, tmp_path):
    ros.start(speed=0, namespace="left")
    monkeypatch.setenv("ROS_DOMAIN_ID", str(ros.id))
    lift = compose.Row(joints=(Z,), goal=20, torque=200, speed_mm_s=40)
    (preview := tmp_path / "preview.py").write_text(
        compose.program_source(compose.Timeline(rows=(lift,)))
    )
    with serving(RosLink("left")) as page:
        page.until(lambda s: "cap" in s.things)
        assert ros.wait(ros.send("base_release", "left").ending).result.success
        assert page.finished().activity.name == "base_release"

        result = page.run("base_grasp", {"approach_torque": 170.0}, "bottle").activity.result
        assert result.success
        assert result.measured
        assert page.run(str(preview)).activity.result.success
        page.until(lambda s: s.position_mm[Z] > 18)
        page.send(JogTo(Z, 5, 40))
        page.until(lambda s: s.position_mm[Z] < 6 and not s.busy)

        page.send(Start("cap", {"cycles": 0}, "bottle"))
        page.until(lambda s: s.activity.name == "cap" and s.activity.progress)
        page.send("stop")
        assert not page.finished().activity.result.success
        page.until(lambda s: s.stopped)
        assert ros.next(msg.HandState, "left/hand/state").stopped
        page.send(Reset("empty"))
        page.until(lambda s: s.setup and '"empty"' in s.setup.scene)


def test_the_name_of_anothers_run_opens_no_file_and_lends_no_rows(tmp_path):
    def rows_shown(name, action):
        shell = MagicMock(setup=MagicMock(hand=SIM_HAND), here_mm=torch.zeros(1, 7))
        shell.gui.add_html.side_effect = lambda _: MagicMock()
        panel = ProgressPanel(shell)
        panel.show(MagicMock(activity=Activity(0, name, progress=Progress(action, "probe", 0.1))))
        return "probe" in panel._rows.content

    (script := tmp_path / "script.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert not rows_shown(str(script), "script")
    assert not (tmp_path / "ran").exists()
    assert not rows_shown("cap", "wait")
    assert rows_shown("cap", "cap")


def test_beyond_loopback_the_address_has_a_token(monkeypatch):
    listener = MagicMock(getsockname=lambda: ("0.0.0.0", 8081))
    monkeypatch.setattr(socket, "create_server", lambda *_, **__: listener)
    first, second = (door.listen("0.0.0.0", 8081)[1] for _ in range(2))
    assert len(first.token) >= 32
    assert first.token != second.token
    assert first.url.endswith(first.token)


def test_bad_options_are_refused_before_anything_opens(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert cli.main(["studio", "--http-port", str(taken.getsockname()[1])]) == 2
    assert "already in use" in capsys.readouterr().err
    for options, why in [
        ({"task": "cpa"}, "did you mean cap"),
        ({"task": "cap", "watch": True}, "choose one"),
        ({"ros": True, "backend": "serial"}, "the running nodes decide"),
    ]:
        with pytest.raises(HandError, match=why):
            studio.live(**options)
