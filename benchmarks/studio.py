"""The studio's own control loop on the emulator, with a page open and without.

The browser runs on this machine, but draws no 3D pixels: that is a graphics card's work.
"""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from browser import User, chromium, studio
from emulated import calibrate, emulating

from cartesian_hand_ros.home import home, save
from cartesian_hand_ros.ros.diagnostics import LATE

from . import Figure, at_most, noted
from .serial_loop import WAVE

RATES_HZ, ROUNDS, SECONDS = (50, 200), 3, 4

TIMED = """
import time
from ..home import home
from . import wave

def build(hand, start_mm, **kwargs):
    policy, log = wave.build(hand, start_mm), open(home() / "ticks", "a", buffering=1)
    step = policy.step
    policy.step = lambda *both: print(time.monotonic(), file=log) or step(*both)
    return policy
"""


def late_percent(ticks: Path, spans: list[tuple[float, float]], hz: int) -> float:
    times = np.loadtxt(ticks)
    if times[-1] < spans[-1][1] - 1:
        raise RuntimeError("the task ended before the benchmark did")
    gaps = [np.diff(times[(began < times) & (times < ended)]) for began, ended in spans]
    return float(100 * np.mean(np.concatenate(gaps) * hz > LATE))


def pause() -> tuple[float, float]:
    time.sleep(1)  # for the page to finish opening or closing
    began = time.monotonic()
    time.sleep(SECONDS)
    return began, time.monotonic()


def measure() -> Iterator[Figure]:
    calibrate()
    for name, source in (("wave", WAVE), ("timed", TIMED)):
        save(home() / "tasks" / f"{name}.py", source.encode(), overwrite=True)
    link, ticks = home() / "hand", home() / "ticks"
    with chromium() as browser, emulating(link):
        for hz in RATES_HZ:
            words = ["--backend=serial", f"--port={link}", f"--control-hz={hz}", "--task=timed"]
            closed, opened = [], []
            with studio(*words) as url:
                for _ in range(ROUNDS):
                    closed.append(pause())
                    user = User(browser, url)
                    user.sees("Running timed")
                    opened.append(pause())
                    user.page.close()
            without, with_page = (late_percent(ticks, spans, hz) for spans in (closed, opened))
            yield noted(f"studio at {hz} Hz: late ticks with no page open, %", without)
            name = f"studio at {hz} Hz: more late ticks with a page open, points"
            yield at_most(name, with_page - without, 1)
