"""The latest run: its rows, measurements and retries, and then how it ended."""

from contextlib import nullcontext, suppress
from typing import Any

from ...compose import Line, outline
from ...errors import HandError
from ...flow.job import Job
from ...flow.schema import ActionConfig
from ...results import Progress, RunResult
from ..messages import Activity, Sight, Start
from . import markup
from .shell import Panel, Shell

MOST_ROWS_SHOWN = 9
INDENT = "\N{EM SPACE}"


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
        self._number, self._opened = -1, -1
        self._actions: list[ActionConfig] = []
        self._lines: list[Line] = []  # of the opened action alone, since a flow may have thousands

    def show(self, sight: Sight) -> None:
        if not (activity := sight.activity):
            return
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
        self._rows.content = markup.block(self._table(activity))

    def _table(self, activity: Activity) -> str:
        progress = activity.progress
        if activity.number != self._number:
            self._number, self._opened, self._actions = activity.number, -1, _actions(activity)
        names = [action.name for action in self._actions]
        begun = progress is not None and progress.action in names
        if not (names and (begun or activity.start)):  # another's flow may only share the name
            return ""
        index = names.index(progress.action) if progress and begun else max(self._opened, 0)
        if index != self._opened:
            self._opened, self._lines = index, self._outline(activity.start, index)
        rows = [["", *line_cells(line)] for line in self._lines]
        at = _current(self._lines, progress, len(names), index) if progress else 0
        if len(names) > 1 or not rows:
            inner = [["", INDENT + name, joints] for _, name, joints in rows]
            rows = [["", name, ""] for name in names]
            rows[index + 1 : index + 1] = inner
            at += index + bool(inner)
        if not begun or (activity.result and activity.result.success):
            return markup.window(rows, -1, MOST_ROWS_SHOWN)
        rows[at][0] = "▶"
        return markup.window(rows, at, MOST_ROWS_SHOWN)

    def _outline(self, start: Start | None, index: int) -> list[Line]:
        """Empty for an action that is not a task."""
        shell, action, lines = self._shell, self._actions[index], []
        with suppress(HandError), start.including() if start else nullcontext():
            settings = action.extra_parameters
            lines = outline(action.stereotype, shell.setup.hand, shell.here_mm, settings)
        if action is self._actions[-1] and start and start.until_row is not None:
            return lines[: start.until_row + 1]
        return lines


def _actions(activity: Activity) -> list[ActionConfig]:
    """The name of another's run comes from the network, and so is never taken for a path."""
    with suppress(HandError):
        if not activity.start:
            return Job.named(activity.name).flow.task.actions
        with activity.start.job() as job:
            return job.flow.task.actions
    return []


def _current(lines: list[Line], progress: Progress, actions: int, index: int) -> int:
    """Feedback names the row. Of those that share a name, it is the last one begun."""
    share = progress.progress * actions - index
    named = [i for i, line in enumerate(lines) if f"{progress.row}: ".startswith(f"{line.name}: ")]
    begun = [i for i in named if lines[i].progress <= share + 1e-6]
    return begun[-1] if begun else next(iter(named), 0)


def line_cells(line: Line) -> list[str]:
    return [INDENT * line.depth + line.name, line.joints]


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
