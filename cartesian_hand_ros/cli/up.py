"""`cartesian-hand up`."""

import time

from ..errors import HandError
from ..ros.bringup import ARGUMENTS, command, companions, nodes, running
from ._display import interruptions


def main(args: list[str]) -> int:
    if {"-h", "--help"} & set(args):
        print("usage: cartesian-hand up [name:=value ...]\n\nStart the nodes; Ctrl-C stops them.\n")
        print(*(f"  {name:13}{meaning}" for name, meaning in ARGUMENTS.items()), sep="\n")
        return 0
    arguments = launch_arguments(args)
    commands = [*map(command, nodes(arguments)), *companions(arguments).values()]
    with interruptions() as stopping, running(commands) as processes:
        # As under the launch file, the hand outlives a node that commands it.
        while not stopping() and processes[0].poll() is None:
            time.sleep(0.1)
        return 2 if processes[0].returncode else 0


def launch_arguments(args: list[str]) -> dict[str, str]:
    for word in args:
        if ":=" not in word:
            raise HandError(f"expected name:=value, got {word!r}")
    return dict(word.split(":=", 1) for word in args)
