"""Python programs as processes that start at once, because their imports have been done."""

import multiprocessing
import os
import runpy
import signal
import sys
import threading

from cartesian_hand_ros.ros.bringup import STOP_S

NODES = ("sim", "driver", "task_executor", "goal_checker")

_server = multiprocessing.get_context("forkserver")
_server.set_forkserver_preload([f"cartesian_hand_ros.ros.{name}" for name in NODES])


class Forked(_server.Process):
    """Runs the script `words[0]`. It is used as a Popen is, and ends with its `with` block."""

    def __init__(self, words, env):
        super().__init__(name=words[0])
        self.words, self.env = words, env

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.terminate()
        self.join(STOP_S)
        self.kill()
        self.join()

    def run(self):
        os.setsid()
        os.environ.clear()
        os.environ.update(self.env)
        sys.argv = self.words
        threading.Thread(target=_end_with_parent, daemon=True).start()
        runpy.run_path(self.words[0], run_name="__main__")

    def send_signal(self, number):
        os.kill(self.pid, number)

    def poll(self):
        return self.exitcode

    def wait(self, seconds=None):
        self.join(seconds)
        return self.exitcode


def _end_with_parent():
    multiprocessing.parent_process().join()
    os.kill(os.getpid(), signal.SIGTERM)
