"""`cartesian-hand emulate`."""

import gc
import json
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import tyro

from ..errors import HandError
from ._options import parse

if TYPE_CHECKING:
    from ..emulator import Emulator


def main(args: list[str]) -> int:
    return parse(emulate, "emulate", args)


def emulate(
    link: Path,
    scene: str = "empty",
    fault: tyro.conf.UseAppendAction[tuple[str, ...]] = (),
    seed: int = 0,
) -> int:
    """Put seven emulated servos behind a serial device, until Ctrl-C.

    Each line of standard input is a fault to inject, such as `brownout 0.5`, and is answered with
    the hand's true state as JSON. `status` injects nothing, and `help` lists the faults.

    Args:
        link: The name to give the device.
        scene: What the hand finds between its jaws, by name or file.
        fault: A fault to start with, such as 'lose 0.05'. Repeatable.
        seed: Decides which replies the faults hit.
    """
    import torch

    from ..backends import find_scene
    from ..emulator import Emulator, Terminal, inject

    torch.set_num_threads(1)
    emulator = Emulator(find_scene(scene), seed=seed)
    for line in fault:
        inject(emulator, line)
    gc.freeze()  # or a full collection would silence the bus for long enough to be a fault
    endings: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: endings.append(number))
    # In a shell's background, reading the terminal then fails instead of freezing the servos.
    signal.signal(signal.SIGTTIN, signal.SIG_IGN)

    with Terminal(emulator, link.expanduser()) as terminal, torch.inference_mode():
        print(f"the hand `emulated` is on {link}", flush=True)
        inputs, typed = [sys.stdin.fileno()] if sys.stdin else [], b""
        while not endings:
            for ready in terminal.serve(inputs):
                more = b""
                with suppress(OSError):
                    more = os.read(ready, 4096)
                inputs = inputs if more else []
                *lines, typed = (typed + more).split(b"\n")
                for raw in lines:
                    print(_answer(emulator, raw.decode(errors="replace").strip()), flush=True)
    return 0


def _answer(emulator: "Emulator", line: str) -> str:
    from ..emulator.faults import FAULTS, inject

    if line == "help":
        return "\n".join(f"{usage:20}{effect}" for usage, effect in FAULTS.items())
    try:
        if line not in ("", "status"):
            inject(emulator, line)
    except HandError as error:
        return json.dumps({"error": str(error)})
    return json.dumps(emulator.status())
