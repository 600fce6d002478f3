"""The latest run: its rows, measurements and retries, and then how it ended."""

from contextlib import suppress
from typing import Any, NamedTuple

from ... import tasks
from ...compose import Line, outline
from ...errors import HandError
from ...results import Progress, RunResult
from ..messages import Activity, Sight, Start
from . import markup
from .shell import Panel, Shell

MOST_ROWS_SHOWN = 9
INDENT = "\N{EM SPACE}"


class Entry(NamedTuple):
    """One of an action's rows or, with no `line`, the action itself."""

    action: str
    line: Line | None


class ProgressPanel(Panel):
    def __init__(self, shell: Shell) -> None:
        self._shell, gui = shell, shell.gui
        hint = "Nothing has run yet. A run's rows and its verdict appear here."
        self._heading = gui.add_html(markup.block(markup.text(hint, markup.FAINT)))
        self._bar: Any = gui.add_progress_bar(0.0, visible=False)
        self._rows = gui.add_html("")
        self._signal = shell.button(
            "Send signal",
            lambda: shell.send("signal"),
            color="gray",
            visible=False,
            hint="Ends a row that waits for the outside signal. A probe takes it for contact.",
        )
        self._number = -1
        self._entries: list[Entry] = []

    def show(self, sight: Sight) -> None:
        if not (activity := sight.activity):
            return
        if activity.number != self._number:
            self._number, self._entries = activity.number, self._list(activity)
        result, progress = activity.result, activity.progress
        measured = ", ".join(f"{name} {value:.2f}" for name, value in activity.measured.items())
        self._heading.content = markup.block(
            _verdict(activity, result) if result else _position(activity),
            markup.text(measured and f"Measured: {measured}"),
            *(markup.text(retry, markup.BAD) for retry in activity.retries),
        )
        self._bar.visible = not result
        self._bar.value = round(100 * progress.progress) if progress else 0
        self._signal.visible = not (result or self._shell.watch)
        at = self._current(progress) if progress else -1
        if result and result.success:
            at = -1
        rows = [_row(entry, index == at) for index, entry in enumerate(self._entries)]
        self._rows.content = markup.block(markup.window(rows, at, MOST_ROWS_SHOWN))

    def _list(self, activity: Activity) -> list[Entry]:
        shell, entries = self._shell, []
        start = activity.start or Start(activity.name)
        with suppress(HandError), start.job() as job:
            actions = job.flow.task.actions
            for action in actions:
                lines: list[Line] = []
                if (name := action.stereotype) in tasks.names():
                    with suppress(HandError):
                        settings = action.extra_parameters
                        lines = outline(name, shell.setup.hand, shell.here_mm, settings)
                if action is actions[-1] and start.until_row is not None:
                    lines = lines[: start.until_row + 1]
                if len(actions) > 1 or not lines:
                    entries.append(Entry(action.name, None))
                    lines = [line._replace(depth=line.depth + 1) for line in lines]
                entries += [Entry(action.name, line) for line in lines]
        return entries

    def _current(self, progress: Progress) -> int:
        """Feedback names the row. Of those that share a name, it is the last one begun."""
        actions = list(dict.fromkeys(entry.action for entry in self._entries))
        if progress.action not in actions:
            return -1
        share = progress.progress * len(actions) - actions.index(progress.action)
        own = [(i, line) for i, (name, line) in enumerate(self._entries) if name == progress.action]
        named = [
            (index, line)
            for index, line in own
            if line and f"{progress.row}: ".startswith(f"{line.name}: ")
        ]
        begun = [index for index, line in named if line.progress <= share + 1e-6]
        return begun[-1] if begun else (named or own)[0][0]


def line_cells(line: Line) -> list[str]:
    return [INDENT * line.depth + line.name, line.joints]


def _row(entry: Entry, marked: bool) -> str:
    cells = line_cells(entry.line) if entry.line else [entry.action, ""]
    return markup.row(["▶" if marked else "", *cells], marked=marked)


def _position(activity: Activity) -> str:
    row = activity.progress.row if activity.progress else "starting"
    return markup.text(f"{activity.name}: {row}", bold=True)


def _verdict(activity: Activity, result: RunResult) -> str:
    took = f" after {result.seconds:.1f} s" if result.seconds else ""
    if not result.success:
        heading = markup.text(f"{activity.name} failed{took}: {result.reason}", markup.BAD, True)
    elif activity.start and (row := activity.start.until_row) is not None:
        heading = markup.text(f"{activity.name} reached row {row + 1}{took}", markup.GOOD, True)
    else:
        heading = markup.text(f"{activity.name} succeeded{took}", markup.GOOD, True)
        if result.backend and not result.verified:
            heading += markup.text("Not verified by goals.", markup.FAINT)
    return heading + "".join(
        markup.text(f"✓ {goal.name}: {goal.message}", markup.GOOD)
        if goal.satisfied
        else markup.text(f"✗ {goal.name}: {goal.message}", markup.BAD)
        for goal in result.goals
    )
