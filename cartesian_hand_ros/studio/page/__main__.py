"""Started by `live`, with the file descriptors of its pipe and of its listening socket."""

import os
import socket
import sys
from contextlib import ExitStack, closing, suppress
from multiprocessing.connection import Connection

import torch

from ..door import serve_page
from .jog import JogPanel
from .joints import JointsPanel
from .progress import ProgressPanel
from .shell import Shell
from .status import StatusPanel
from .stop import StopButton
from .tasks import TasksPanel
from .timeline import TimelinePanel
from .tune import TunePanel
from .view import View

NICENESS = 5


def main(pipe_fd: int, listener_fd: int) -> None:
    os.nice(NICENESS)
    torch.set_num_threads(1)
    with ExitStack() as stack:
        pipe = stack.enter_context(Connection(pipe_fd))
        door, watch, ros = pipe.recv()
        server = serve_page(socket.socket(fileno=listener_fd), door)
        shell, gui = Shell(server, pipe, watch, ros), server.gui
        gui.configure_theme(show_logo=False, show_share_button=False, brand_color=(40, 90, 160))
        work, run, hand = gui.add_panel(), gui.add_panel(), gui.add_panel()
        work.dock_left()
        work.set_width(370)
        run.dock_right()
        hand.dock_below(run)
        run.set_width(390)
        gui.main_panel.float(x=12, y=-72, width=330)  # viser's own notices cover the top
        shell.panels += [StopButton(shell), View(shell), StatusPanel(shell)]
        with run.add_tab("Progress"):
            shell.panels.append(ProgressPanel(shell))
        with hand.add_tab("Joints"):
            shell.panels.append(JointsPanel(shell))
        if not watch:
            with work.add_tab("Tasks"):
                shell.panels.append(TasksPanel(shell))
            with work.add_tab("Jog"):
                shell.panels.append(JogPanel(shell))
        with work.add_tab("Tune"):
            shell.panels.append(stack.enter_context(closing(TunePanel(shell))))
        with work.add_tab("Timeline"):
            shell.panels.append(stack.enter_context(closing(TimelinePanel(shell))))
        shell.serve()


with suppress(EOFError, ConnectionError):
    main(*map(int, sys.argv[1:]))
