"""Opens the hand, starts the page's process, and serves it."""

import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path

import torch

from ..backends import open_job, open_station
from ..config import HandConfig
from ..errors import HandError
from ..motions.runner import Controller
from ..policy import Policy
from .desk import Desk
from .door import listen
from .link import Link, LocalLink
from .messages import Start

PAGE_EXIT_S = 5.0


def live(
    hand: HandConfig | str | None = None,
    policy: Policy | Controller | None = None,
    task: str | None = None,
    *,
    backend: str = "mujoco",
    scene: Path | str | None = None,
    port: str | None = None,
    control_hz: float | None = None,
    ros: bool = False,
    namespace: str = "",
    watch: bool = False,
    host: str = "127.0.0.1",
    http_port: int = 8081,
    on_ready: Callable[[str], None] = lambda url: print(f"The studio is at {url}", flush=True),
    until: Callable[[], bool] = lambda: False,
) -> None:
    """Serve the page until Ctrl-C or `until()`, and then halt whatever it started.

    `policy` or `task` starts once the page is served, which is when `on_ready` gets its address.
    """
    if watch + bool(task) + (policy is not None) > 1:
        raise HandError("choose one of a task, a policy, and only watching")
    if ros and (hand or scene or port or control_hz is not None or backend != "mujoco"):
        raise HandError("over ROS, the running nodes decide the backend, hand, scene and port")
    if namespace and not ros:
        raise HandError("a namespace is for --ros")
    if ros and task and Path(task).suffix:
        raise HandError("over ROS, a task goes by its name: put the file in your folder")
    if task and not ros:
        with open_job(task) as job:
            scene = scene or (None if backend == "serial" else job.scene)

    def open_link() -> Link:
        if ros:
            from ..ros.studio_link import RosLink

            return RosLink(namespace)
        station = open_station(backend, scene=scene, hand=hand, port=port, control_hz=control_hz)
        return LocalLink(station)

    listener, door = listen(host, http_port)
    with listener, _page_process(listener) as page, closing(open_link()) as link:
        page.send((door, watch, ros))
        desk = Desk(link, page, watch, until)

        def begin() -> None:
            on_ready(door.url)
            if task:
                own = None if ros or not link.present else link.present.scene
                desk.start(Start(task, scene=own.name if own else ""))
            elif policy is not None:
                desk.start_policy(policy)

        desk.on_first_look = begin
        with torch.inference_mode(), suppress(KeyboardInterrupt):
            desk.serve()
    if desk.page_gone:
        raise HandError("the page's process ended, so the studio did too")


@contextmanager
def _page_process(listener: socket.socket) -> Iterator[Connection]:
    """It ends when its pipe closes. In a group of its own, it is spared Ctrl-C."""
    ours, theirs = Pipe()
    files = (theirs.fileno(), listener.fileno())
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-m", f"{__package__}.page", *map(str, files)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,  # viser announces an address that is not ours
            pass_fds=files,
            process_group=0,
        )
    try:
        with ours:
            yield ours
    finally:
        with suppress(subprocess.TimeoutExpired):
            process.wait(PAGE_EXIT_S)
        process.kill()
        process.wait()
