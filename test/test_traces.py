"""Plots and videos of runs."""

import os
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from apt_programs import opengl, program
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageSequence

from cartesian_hand_ros import backends, traces
from cartesian_hand_ros.cli import main
from cartesian_hand_ros.config import BASE_JAW
from cartesian_hand_ros.errors import HandError
from cartesian_hand_ros.results import Progress
from cartesian_hand_ros.traces import timeline, video
from cartesian_hand_ros.traces.plot import figure_of

CLOSING_ON_AIR = r"""
scene: empty
task:
  name: miss
  actions:
    - {stereotype: release, name: open, extra_parameters: {width: 0.01}}
    - stereotype: grasp
      name: '$\take$'
      retry_config: {rules: [{retry_times: 2, retry_from: open}]}
"""


@pytest.fixture
def ffmpeg():
    return program(["ffmpeg"], ["ffmpeg"])


@pytest.fixture
def out(tmp_path, monkeypatch):
    """An empty working folder. Whatever renderer a test chooses is forgotten afterwards."""
    monkeypatch.setattr(os, "environ", os.environ.copy())
    (folder := tmp_path / "out").mkdir()
    monkeypatch.chdir(folder)
    return folder


def test_a_plot_has_each_joint_and_marks_rows_and_retries(write):
    record, states = traces.Recording(True, None, 0), {}

    def on_tick(run, station):
        record.on_tick(run, station)
        states[station.guard.state.tick] = station.guard.state

    backends.run(write("miss.yaml", CLOSING_ON_AIR), on_tick=on_tick, task_observer=record.on_event)
    figure = figure_of(record.timeline.samples, r"$\miss$")
    figure.draw_without_rendering()
    strip, efforts = figure.axes[BASE_JAW], figure.axes[7 + BASE_JAW]
    position, goal, effort = (line.get_ydata()[::2] for line in (*strip.lines, *efforts.lines))
    assert list(position) == [s.reading.position_mm[0, BASE_JAW] for s in states.values()]
    assert list(goal) == [s.orders.goal_mm[0, BASE_JAW] for s in states.values()]
    assert list(effort) == [s.orders.effort_limit[0, BASE_JAW] for s in states.values()]
    assert strip.lines[0].get_xdata()[-1] == pytest.approx((len(states) - 1) / 50)
    assert [label.get_text() for label in strip.child_axes[0].get_xticklabels()].count("close") == 3
    retries = [segment[0, 0] for segment in efforts.collections[-1].get_segments()]
    assert len(retries) == 2
    assert all(position[round(at * 50)] < 1.1 for at in retries), "where the jaw had met nothing"


@settings(max_examples=25)
@given(st.lists(st.integers(0, 50), min_size=1, max_size=80), st.data())
def test_a_full_timeline_keeps_its_extremes_and_its_retries(still_hand, positions, data):
    retry, line = data.draw(st.integers(0, len(positions) - 1)), timeline.Timeline()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(timeline, "MOST_SAMPLES", 8)
        for tick, mm in enumerate(positions):
            reading = replace(still_hand.reading, position_mm=still_hand.velocity_mm_s + mm)
            line.add(tick, replace(still_hand, reading=reading), Progress("a", "b", 0))
            if tick == retry:
                line.mark_retry()
    assert min(len(positions), 5) <= len(line.samples) <= 8
    ends = [sample.seconds for sample in line.samples[1:]] + [len(positions)]
    for sample, end in zip(line.samples, ends, strict=True):
        covered = positions[sample.seconds : end]
        extremes = sample.low[timeline.POSITION, 0], sample.high[timeline.POSITION, 0]
        assert extremes == (min(covered), max(covered))
        assert sample.retried == (sample.seconds <= retry < end)


@pytest.fixture(scope="module")
def still_hand():
    return backends.open_station(scene="empty").guard.state


def test_a_failed_run_is_plotted_and_replaces_a_file_only_when_asked(out, capsys):
    (out / "run.png").write_text("mine")
    words = ["run", "base_grasp", "--scene", "empty", "--plot", "run.png"]
    assert main(words) == 2
    assert "run.png already exists" in capsys.readouterr().err
    assert (out / "run.png").read_text() == "mine"
    assert main([*words, "--overwrite"]) == 1
    with Image.open(out / "run.png") as picture:
        assert picture.format == "PNG"
    assert [path.name for path in out.iterdir()] == ["run.png"]


def test_a_file_that_appears_during_the_run_survives(out):
    with pytest.raises(HandError, match="already exists"), traces.recording(out / "run.svg"):
        (out / "run.svg").write_text("mine")
    assert (out / "run.svg").read_text() == "mine"


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("cap --plot run.txt", "must end in .png or .svg or .pdf"),
        ("cap --plot run.png --video run.avi", "must end in .gif or .mp4"),
        ("cap --video run.mp4", "needs ffmpeg"),
        ("cap --video run.gif --video-speed 0", "speed must be from 0.1 to 100"),
        ("cap --video run.gif --backend serial --port no_such_port", "a video is of a simulation"),
        ("cap --plot ../a_file/run.png", "cannot write"),
        ("capp --plot run.png", "unknown task"),
    ],
)
def test_bad_input_is_refused_before_anything_moves(out, capsys, words, complaint):
    (out.parent / "a_file").touch()
    os.environ["PATH"] = ""
    assert main(["run", *words.split()]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert complaint in line
    assert not list(out.iterdir())


def test_a_gif_plays_back_the_frames_that_it_was_given(out):
    random, frames = np.random.default_rng(0), [np.zeros((30, 40, 3), np.uint8)]
    for size in (0, 1, 9, 40, 0, 5):
        frames.append(frames[-1].copy())
        top, left = random.integers(30, size=2)
        frames[-1][top : top + size, left : left + size] = random.integers(256, size=3)
    with video.gif(out / "run.gif") as add:
        for frame in frames:
            add(frame)
    with Image.open(out / "run.gif") as gif:
        assert (gif.info["duration"], gif.info["loop"]) == (100, 0)
        assert np.array_equal([each.convert("RGB") for each in ImageSequence.Iterator(gif)], frames)


def test_an_mp4_plays_back_the_frames_that_it_was_given(out, ffmpeg):
    shape = (video.HEIGHT, video.WIDTH, 3)
    colours = [(200, 30, 30), (30, 200, 30), (30, 30, 200)]
    with video.mp4(out / "-a b:c.mp4") as add:
        for colour in colours:
            add(np.full(shape, colour, np.uint8))
    decode = [ffmpeg, "-i", out / "-a b:c.mp4", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    pixels = subprocess.run(decode, capture_output=True, check=True).stdout
    found = np.frombuffer(pixels, np.uint8).reshape(-1, *shape).mean((1, 2))
    assert found == pytest.approx(np.array(colours), abs=6)


def test_a_failure_of_ffmpeg_is_reported(out, ffmpeg):
    with pytest.raises(HandError, match="ffmpeg failed"), video.mp4(out / "gone/run.mp4") as add:
        add(np.zeros((video.HEIGHT, video.WIDTH, 3), np.uint8))


def test_a_video_needs_no_display_and_shows_the_cap_lifted(out):
    opengl()
    env = {key: value for key, value in os.environ.items() if key not in ("DISPLAY", "MUJOCO_GL")}
    command = ["cartesian-hand", "run", "uncap", "--video", "run.gif", "--video-speed", "45"]
    subprocess.run(command, env=env, check=True, stdin=subprocess.DEVNULL)
    with Image.open(out / "run.gif") as gif:
        frames = np.array([each.convert("RGB") for each in ImageSequence.Iterator(gif)], int)
    assert frames.shape == (4, video.HEIGHT, video.WIDTH, 3)
    cap_rows = [np.nonzero(frame[..., 2] > 3 * frame[..., 0] + 20)[0].mean() for frame in frames]
    assert cap_rows[-1] < cap_rows[0] - 40
