"""`cartesian-hand evaluate` in the background, where it slows neither the page nor the hand."""

import json
import subprocess
import sys
from collections.abc import Mapping
from tempfile import TemporaryFile
from time import monotonic
from typing import Any

from ...flow.task_action import TaskAction, default_scene
from . import markup

EPISODES = 100
MOST_CAUSES = 3


class Trial:
    def __init__(self, task: str, overrides: Mapping[str, Any]) -> None:
        self._judged = TaskAction(task, overrides).has_goals
        self._scene = default_scene(task)
        self._began = monotonic()
        self._outcome = ""
        words = [sys.executable, "-m", "cartesian_hand_ros.cli", "evaluate", task]
        words += ["--episodes", str(EPISODES), "--json"]
        words += [f"--set={name}={value}" for name, value in overrides.items()]
        self._out, self._errors = TemporaryFile("w+"), TemporaryFile("w+")  # noqa: SIM115
        self._process = subprocess.Popen(words, stdout=self._out, stderr=self._errors)

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def report(self) -> str:
        if self.running:
            return markup.text(f"Trying, in simulation: {monotonic() - self._began:.0f} s so far")
        self._outcome = self._outcome or self._read()
        return self._outcome

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._out.close()
        self._errors.close()

    def _read(self) -> str:
        self._out.seek(0)
        self._errors.seek(0)
        try:
            found = json.loads(self._out.read().splitlines()[-1])
        except (IndexError, ValueError):
            complaint = self._errors.read().strip().rpartition("\n")[2]
            return markup.text(f"The trial did not finish. {complaint}", markup.BAD)
        successes, episodes = found["successes"], found["episodes"]
        words = f"{successes} of {episodes} succeeded, in simulated draws of {self._scene}"
        unjudged = "" if self._judged else "It has no goals, so this only says that it finished."
        causes = list(found["failures"].items())[:MOST_CAUSES]
        return "".join(
            [
                markup.text(words, markup.GOOD if successes == episodes else markup.BAD, True),
                markup.text(unjudged, markup.FAINT),
                *(markup.text(f"{count} failed: {cause}") for cause, count in causes),
            ]
        )
