"""What a run looks like on a terminal: live progress on standard error, then its result."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console
from rich.text import Text

from ..results import Progress, RunResult


class Display:
    """A bar on a terminal; anywhere else, a line for each row."""

    def __init__(self, title: str) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        self._bar = bars.Progress(
            bars.SpinnerColumn(),
            bars.BarColumn(24),
            bars.TaskProgressColumn(),
            bars.TimeElapsedColumn(),
            bars.TextColumn("{task.description}", markup=False),
            console=self._console,
            transient=True,
            disable=not self._console.is_terminal,
        )
        self._task = self._bar.add_task(title, total=1)
        self._line = ""

    def __enter__(self) -> "Display":
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    @contextmanager
    def paused(self) -> Iterator[None]:
        self.__exit__()
        yield
        self.__enter__()

    def show(self, progress: Progress) -> None:
        retry = progress.retry
        attempt = f" (retry {retry.attempt} of {retry.max_retries})" if retry else ""
        line = f"{progress.action}{attempt}: {progress.row}" if progress.row else self._line
        self._bar.update(self._task, completed=progress.progress, description=line)
        if self._bar.disable and line != self._line:
            print(f"{progress.progress:4.0%} {line}", file=sys.stderr, flush=True)
        self._line = line

    def say(self, line: str) -> None:
        self._console.print(line, soft_wrap=True)


def conclude(result: RunResult, as_json: bool) -> int:
    """Print the result, and return the exit code."""
    if as_json:
        print(result.to_json())
        return 0 if result.success else 1
    console = Console(highlight=False, soft_wrap=True)

    def line(good: bool, verdict: str, detail: str) -> None:
        console.print(Text.assemble((verdict, "bold green" if good else "bold red"), detail))

    for goal in result.goals:
        line(
            goal.satisfied, "  met" if goal.satisfied else "unmet", f"  {goal.name}: {goal.message}"
        )
    for name, value in result.measured.items():
        console.print(Text(f"       {name} = {value:.2f}"))
    where = f" {result.seconds:.1f} s on {result.backend}" if result.backend else ""
    if result.success:
        line(True, "Succeeded", f" in{where}{'' if result.verified else '; not verified by goals'}")
    else:
        line(False, "Failed", f"{where and ' after' + where}: {result.reason}")
    return 0 if result.success else 1


@contextmanager
def interruptions(raising: bool = False, ctrl_z: bool = False) -> Iterator[Callable[[], bool]]:
    """In this block an interrupt only raises a flag, so that a run can halt the hand and report.

    A second Ctrl-C interrupts as usual, and so does the first while `raising`, as at a prompt.
    With `ctrl_z`, that raises the flag too: a suspended process would leave a real hand unwatched.
    """
    caught: list[int] = []

    def note(number: int, _: object) -> None:
        if raising or (caught and number in (signal.SIGINT, signal.SIGQUIT)):
            raise KeyboardInterrupt
        caught.append(number)

    numbers = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT]
    numbers += [signal.SIGTSTP] * ctrl_z
    before = {number: signal.signal(number, note) for number in numbers}
    try:
        yield lambda: bool(caught)
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
