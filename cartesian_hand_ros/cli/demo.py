"""`cartesian-hand demo`."""

import os

from ..errors import HandError
from ..ros.bringup import command, nodes, running
from ._display import interruptions
from ._options import parse
from .send import follow

START_S = 120.0


def main(args: list[str]) -> int:
    return parse(demo, "demo", args)


def demo(speed: float = 3.0, json: bool = False) -> int:
    """Start the nodes, send `cap` over the action run_task, and stop them again.

    Args:
        speed: 1 is real time; 0 is as fast as possible.
        json: Print the result as one JSON object.
    """
    # Names of its own keep the demo away from any hand, clock or frames that are already running.
    namespace = f"demo_{os.getpid()}"
    specs = nodes({"namespace": namespace, "speed": str(speed)})
    private = ["/clock:=clock", "/tf:=tf", "/tf_static:=tf_static", "/diagnostics:=diagnostics"]
    commands = [[*command(node, private), "--log-level", "warn"] for node in specs]
    with interruptions() as interrupted, running(commands) as processes:

        def cancelled() -> bool:
            for node, process in zip(specs, processes, strict=True):
                if process.poll() is not None:
                    raise HandError(f"the node {node.executable} stopped")
            return interrupted()

        return follow("cap", "bottle", (), namespace, START_S, json, cancelled)
