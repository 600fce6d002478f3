"""How soon the command line answers."""

import sys
from collections.abc import Iterator

from . import Figure, at_most, best, command

# With no time to wait for an executor, `send` starts ROS, looks for one and gives up.
COMMANDS = {
    "--help": ["--help"],
    "send": ["send", "cap", "--namespace", "nobody", "--timeout", "0"],
}


def measure() -> Iterator[Figure]:
    ours = (command("cartesian-hand", *words, check=False) for words in COMMANDS.values())
    baseline, *times = best(command(sys.executable, "-c", "import torch"), *ours, rounds=5)
    for name, taken in zip(COMMANDS, times, strict=True):
        yield at_most(f"cartesian-hand {name}: start-up / import torch", taken / baseline, 0.5)
