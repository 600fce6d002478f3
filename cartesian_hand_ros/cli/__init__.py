"""`cartesian-hand`. Each command is a module with `main(args)`, imported only when it is used."""

import atexit
import gc
import os
import sys
from importlib import import_module

from ..errors import HandError, UnknownNameError
from ..results import RunResult

COMMANDS = {
    "run": "Run a task or a flow in this process, with no ROS",
    "list": "Show tasks, flows and scenes, or the fields of one task",
    "check": "Validate a file without moving anything",
    "evaluate": "Run randomised episodes of a task or a flow, and say how they went",
    "tune": "Search a task's tune ranges in simulation, and save a better variant",
    "describe": "Print the hand's model, or the JSON Schema of flows",
    "servo": "Bench tools for a real hand's servos",
    "emulate": "Put a simulated hand behind a serial device",
    "studio": "Serve the browser page, to watch, jog, tune and compose",
    "up": "Start the ROS nodes, where ros2 launch is missing",
    "send": "Send a goal to running nodes, and show its progress",
    "demo": "Start the nodes, unscrew a simulated bottle's cap over ROS, and stop them",
}
GIVE_A_RUN_RESULT = {"run", "send", "demo"}
NEEDS_ROS = {"rclpy", "cartesian_hand", "ament_index_python"}
EPILOGUE = """
`cartesian-hand COMMAND --help` gives a command's options.
Exit codes: 0 success, 1 the task failed, 2 bad input or set-up."""


def main(args: list[str] | None = None) -> int:
    """With no `args`, this process is the command."""
    if args is None:
        args = sys.argv[1:]
        # Sweeping torch's objects, as they are made and again at exit, is a fifth of a short run.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    try:
        code = _dispatch(args)
        print(end="", flush=True)
    except BrokenPipeError:  # as after `| head`; the flush at exit must not meet it again
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return code


def _dispatch(args: list[str]) -> int:
    name, *rest = args or ["--help"]
    if name in ("-h", "--help"):
        print("usage: cartesian-hand COMMAND ...\n")
        print(*(f"  {command:10}{summary}" for command, summary in COMMANDS.items()), sep="\n")
        print(EPILOGUE)
        return 0

    def report(reason: str) -> None:
        if name in GIVE_A_RUN_RESULT and "--json" in rest:
            print(RunResult(False, False, "", reason).to_json())

    try:
        if name not in COMMANDS:
            raise UnknownNameError("command", name, COMMANDS)
        return import_module(f".{name}", __name__).main(rest)
    except HandError as error:
        code, reason = 2, str(error)
    except ModuleNotFoundError as error:
        if error.name not in NEEDS_ROS:
            raise
        advice = "source a ROS 2 workspace that has cartesian_hand, or use ./run"
        code, reason = 2, f"{name} needs ROS: {advice}"
    except SystemExit as ending:  # the parser has said what is wrong
        if ending.code:
            report("the command's options are not valid")
        raise
    except KeyboardInterrupt:
        code, reason = 1, "cancelled"
    print(f"error: {reason}" if code == 2 else reason, file=sys.stderr)
    report(reason)
    return code
