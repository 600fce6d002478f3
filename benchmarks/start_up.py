"""How soon the command line answers."""

import subprocess
import sys
import time
from collections.abc import Iterator

from . import Figure, at_most

# With no time to wait for an executor, `send` starts ROS, looks for one and gives up.
COMMANDS = {
    "--help": ["--help"],
    "send": ["send", "cap", "--namespace", "nobody", "--timeout", "0"],
}


def seconds(words: list[str]) -> float:
    best = float("inf")
    for _ in range(5):
        began = time.perf_counter()
        subprocess.run(words, capture_output=True, check=False)
        best = min(best, time.perf_counter() - began)
    return best


def measure() -> Iterator[Figure]:
    baseline = seconds([sys.executable, "-c", "import torch"])
    for name, words in COMMANDS.items():
        ratio = seconds(["cartesian-hand", *words]) / baseline
        yield at_most(f"cartesian-hand {name}: start-up / import torch", ratio, 0.5)
