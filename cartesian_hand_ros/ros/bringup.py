"""Which nodes make up the stack, for the launch file and for `cartesian-hand up` alike."""

import ctypes
import json
import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import yaml
from ament_index_python import get_package_prefix, get_package_share_directory, has_resource

from ..errors import HandError, UnknownNameError

PACKAGE = "cartesian_hand"
STOP_S = 5.0
PR_SET_PDEATHSIG = 1

# An argument that is left empty takes its value from the parameter file.
ARGUMENTS = {
    "backend": "mujoco (the default), warp, or serial for a real hand",
    "scene": "The simulated scene, by name or file (default: bottle)",
    "hand": "The hand's name (default: sim, or the one that answers on the port)",
    "port": "The real hand's serial device (default: search for it)",
    "speed": "1 is real time (the default); 0 is as fast as possible",
    "control_hz": "Control ticks a second (default: the hand's own)",
    "namespace": "The namespace of every node",
    "prefix": "Put before every joint and frame name",
    "cell": "A file that describes a real arm, base and perception (default: none)",
    "serve_cell": "Such a file, for whose arm, base and perception the simulation stands in",
    "standalone": "false if an arm's URDF includes the hand (default: true, but not in a cell)",
    "rviz": "true starts RViz",
    "studio": "true starts the browser page",
    "params_file": "A file of node parameters (default: config/bringup.yaml)",
}
# These decide what is started, so it is not enough that the nodes read them from the file.
STRUCTURAL = ("backend", "namespace", "cell", "serve_cell", "standalone", "rviz", "studio")


class NodeSpec(NamedTuple):
    executable: str
    namespace: str
    params_file: str
    parameters: Mapping[str, str | bool]


def _completed(arguments: Mapping[str, str]) -> dict[str, str]:
    """Those that are not empty, with the parameter file and what it adds to them."""
    for name in arguments.keys() - ARGUMENTS:
        raise UnknownNameError("argument", name, ARGUMENTS)
    default_file = Path(get_package_share_directory(PACKAGE), "config", "bringup.yaml")
    path = Path(arguments.get("params_file") or default_file)
    try:
        content = yaml.safe_load(path.read_bytes())
    except OSError:
        raise HandError(f"params_file: no such file as {path}") from None
    except yaml.YAMLError as error:
        raise HandError(f"params_file: {path}: {' '.join(str(error).split())}") from None
    found = {name: value for name, value in arguments.items() if value}
    own_backends = []
    for key, section in content.items() if isinstance(content, dict) else ():
        match section:
            case {"ros__parameters": dict(values)} if key == "/**":
                given = (name for name in STRUCTURAL if values.get(name) not in (None, ""))
                found = {name: str(values[name]) for name in given} | found
            case {"ros__parameters": {"backend": "serial"}}:
                own_backends.append(key)
    if own_backends and "backend" not in found:  # or a simulation would start in its place
        raise HandError(f"{path} has a backend for {own_backends[0]} alone; give backend:=serial")
    return found | {"params_file": str(path)}


def nodes(arguments: Mapping[str, str]) -> list[NodeSpec]:
    given = _completed(arguments)
    for name in ("rviz", "studio"):
        given.pop(name, None)
    namespace = given.pop("namespace", "")
    if not re.fullmatch(r"/?([A-Za-z_]\w*(/[A-Za-z_]\w*)*)?", namespace, re.ASCII):
        raise HandError(f"{namespace!r} is not a valid ROS namespace")
    params_file = given.pop("params_file")
    real = given.get("backend") == "serial"
    for name in given.keys() & ({"scene", "speed", "serve_cell"} if real else {"port"}):
        raise HandError(f"{name} is for {'a simulation, not ' if real else ''}backend:=serial")
    shared: dict[str, str | bool] = {key: given[key] for key in given.keys() & {"prefix", "cell"}}
    if "serve_cell" in given:
        shared["use_sim_time"] = True
    if given.keys() & {"cell", "serve_cell"}:
        given.setdefault("standalone", "false")
    return [
        NodeSpec("driver" if real else "sim", namespace, params_file, given),
        NodeSpec("task_executor", namespace, params_file, shared),
        NodeSpec("goal_checker", namespace, params_file, shared),
    ]


def companions(arguments: Mapping[str, str]) -> dict[str, list[str]]:
    """The command lines of the other programs to start, by name."""
    arguments = _completed(arguments)
    namespace = str(PurePosixPath("/", arguments.get("namespace", "")))

    def switch(name: str, default: str = "false") -> bool:
        if (value := (arguments.get(name) or default).lower()) not in ("true", "false", "1", "0"):
            raise HandError(f"{name} must be true or false, got {arguments[name]!r}")
        return value in ("true", "1")

    def stock(package: str, *more: str) -> list[str]:
        program = str(Path(get_package_prefix(package), "lib", package, package))
        starter = [sys.executable, "-m", f"{__package__}.stock"]
        return [*starter, program, namespace, arguments.get("backend", ""), *more]

    found = {}
    in_cell = arguments.get("cell") or arguments.get("serve_cell")
    if switch("standalone", str(not in_cell)) and has_resource("packages", "robot_state_publisher"):
        found["robot_state_publisher"] = stock("robot_state_publisher")
    if switch("rviz"):
        if not has_resource("packages", "rviz2"):
            raise HandError("rviz:=true needs the ROS package rviz2, which is not installed")
        found["rviz2"] = stock("rviz2", f"{get_package_share_directory(PACKAGE)}/config/hand.rviz")
    if switch("studio"):
        program = str(Path(get_package_prefix(PACKAGE), "bin", "cartesian-hand"))
        found["studio"] = [program, "studio", "--ros", "--namespace", namespace]
    return found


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
    prctl, parent = ctypes.CDLL(None).prctl, os.getpid()

    def end_with_parent() -> None:
        prctl(PR_SET_PDEATHSIG, signal.SIGTERM)
        if os.getppid() != parent:  # it went just before
            os._exit(1)

    processes: list[subprocess.Popen[bytes]] = []
    try:
        for words in commands:
            # In a group of its own, a node is spared the Ctrl-C that should only cancel a goal.
            process = subprocess.Popen(
                words,
                stdin=subprocess.DEVNULL,
                start_new_session=True,
                preexec_fn=end_with_parent,  # noqa: PLW1509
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
