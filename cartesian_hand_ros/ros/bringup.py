"""Which nodes make up the stack, for the launch file and for `cartesian-hand up` alike."""

import ctypes
import json
import os
import re
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ament_index_python import get_package_prefix, get_package_share_directory

from ..errors import HandError, UnknownNameError

PACKAGE = "cartesian_hand"
STOP_S = 5.0
PR_SET_PDEATHSIG = 1

# An argument that is left empty takes its value from the parameter file.
ARGUMENTS = {
    "backend": "mujoco (the default), or serial for a real hand",
    "scene": "The simulated scene, by name or file (default: bottle)",
    "hand": "The hand's name (default: sim, or the one that answers on the port)",
    "port": "The real hand's serial device (default: search for it)",
    "speed": "1 is real time (the default); 0 is as fast as possible",
    "control_hz": "Control ticks a second (default: the hand's own)",
    "namespace": "The namespace of every node",
    "prefix": "Put before every joint and frame name",
    "params_file": "A file of node parameters (default: config/bringup.yaml)",
}


class NodeSpec(NamedTuple):
    executable: str
    namespace: str
    params_file: str
    parameters: dict[str, str]


def nodes(arguments: Mapping[str, str]) -> list[NodeSpec]:
    for name in arguments.keys() - ARGUMENTS:
        raise UnknownNameError("argument", name, ARGUMENTS)
    given = {name: value for name, value in arguments.items() if value}
    namespace = given.pop("namespace", "")
    if not re.fullmatch(r"/?([A-Za-z_]\w*(/[A-Za-z_]\w*)*)?", namespace, re.ASCII):
        raise HandError(f"{namespace!r} is not a valid ROS namespace")
    default_file = Path(get_package_share_directory(PACKAGE), "config", "bringup.yaml")
    params_file = given.pop("params_file", str(default_file))
    if not Path(params_file).is_file():
        raise HandError(f"params_file: no such file as {params_file}")
    real = given.get("backend") == "serial"
    for name in given.keys() & ({"scene", "speed"} if real else {"port"}):
        raise HandError(f"{name} is for {'a simulation, not ' if real else ''}backend:=serial")
    return [
        NodeSpec("driver" if real else "sim", namespace, params_file, given),
        NodeSpec("task_executor", namespace, params_file, {}),
        NodeSpec("goal_checker", namespace, params_file, {}),
    ]


def command(node: NodeSpec, remappings: Sequence[str] = ()) -> list[str]:
    program = Path(get_package_prefix(PACKAGE), "lib", PACKAGE, node.executable)
    namespace = PurePosixPath("/", node.namespace)
    # Only under the node's full name does a value override one of another type, as 0.5 does 1.
    overrides = {str(namespace / node.executable): {"ros__parameters": node.parameters}}
    in_memory = os.memfd_create("parameters")
    os.write(in_memory, json.dumps(overrides, ensure_ascii=False).encode())
    words = [str(program), "--ros-args", "--params-file", node.params_file]
    words += ["--params-file", f"/proc/{os.getpid()}/fd/{in_memory}"] if node.parameters else []
    for remapping in (f"__ns:={namespace}", *remappings):
        words += ["-r", remapping]
    return words


@contextmanager
def running(commands: Sequence[Sequence[str]]) -> Iterator[list[subprocess.Popen[bytes]]]:
    """The nodes as processes, which end with the block, or with this process if it is killed."""
    prctl = ctypes.CDLL(None).prctl
    processes: list[subprocess.Popen[bytes]] = []
    try:
        for words in commands:
            # In a group of its own, a node is spared the Ctrl-C that should only cancel a goal.
            process = subprocess.Popen(
                words,
                stdin=subprocess.DEVNULL,
                start_new_session=True,
                preexec_fn=lambda: prctl(PR_SET_PDEATHSIG, signal.SIGTERM),  # noqa: PLW1509
            )
            processes.append(process)
        yield processes
    finally:
        for process in processes:
            process.terminate()
        for process in processes:
            try:
                process.wait(STOP_S)
            except subprocess.TimeoutExpired:
                process.kill()
