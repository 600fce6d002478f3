"""Composing a task from rows, and stepping through one that cannot be edited."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import viser

from ... import compose, tasks
from ...errors import HandError
from ...home import save
from ...scene import scene_names
from ..messages import Sight
from . import markup
from .draft import Draft
from .progress import line_cells
from .row_editor import RowEditor
from .shell import Panel, Shell, task_options

MOST_ROWS_SHOWN, MOST_LINES_SHOWN = 6, 15
NO_ROWS = "none yet"
EMPTY = "Press Insert to add the first row, or load a task below."


class TimelinePanel(Panel):
    def __init__(self, shell: Shell) -> None:
        self._shell, gui = shell, shell.gui
        self._draft = draft = Draft()
        self._scratch = TemporaryDirectory(prefix="cartesian_hand_")
        self._viewed, self._why = "", ""  # a task that is shown in place of the draft
        self._lines: list[compose.Line] = []

        # The buttons come before the table, whose changing height would slide this one under
        # a pointer that is clicking another.
        self._run = shell.button(
            "Run to row", self._run_to_row, icon=viser.Icon.PLAYER_PLAY, visible=not shell.watch
        )
        edits: dict[str, Callable[[], None]] = {
            "Insert": draft.insert,
            "Delete": draft.delete,
            "Up": partial(draft.move, -1),
            "Down": partial(draft.move, 1),
            "Undo": draft.undo,
        }
        self._edits = gui.add_button_group("Rows", list(edits))
        self._picker: Any = gui.add_dropdown("Selected row", [NO_ROWS])
        self._table = gui.add_html("")
        self._back = shell.button("Back to my timeline", self._leave_task, color="gray")
        self._editing = gui.add_folder("Edit the row")
        with self._editing:
            self._editor = RowEditor(shell, draft, self._list_rows)
            shell.button("Take the goal from the hand", self._take_pose, color="gray")
        self._saving = gui.add_folder("Save as a task")
        with self._saving:
            self._name = gui.add_text("Task name", "", hint="Such as pinch_and_lift")
            self._texts: dict[str, Any] = {
                "label": gui.add_text("Button", "", hint="Its button's text; empty for none"),
                "description": gui.add_text("Description", "", multiline=True),
            }
            shell.button("Save task", self._save, icon=viser.Icon.DEVICE_FLOPPY)
        with gui.add_folder("Start from a task"):
            self._task = gui.add_dropdown("Task to load", tasks.names(), initial_value="cap")
            shell.button("Load task", self._load, color="gray")

        shell.on(self._picker, self._select)
        shell.on(self._edits, lambda name: self._then_refresh(edits[name]))
        for field, handle in self._texts.items():
            shell.on(handle, partial(self._describe, field))
        shell.attempt(draft.restore)
        self._refresh()

    def list_files(self) -> None:
        task_options(self._task)

    def show(self, sight: Sight) -> None:
        runnable = (
            self._lines and self._lines[0].last is not None if self._viewed else self._draft.row
        )
        self._run.disabled = not (sight.free and runnable)

    def close(self) -> None:
        self._draft.close()
        self._scratch.cleanup()

    def _then_refresh(self, change: Callable[[], None]) -> None:
        change()
        self._refresh()

    def _refresh(self) -> None:
        row, viewing = self._draft.row, bool(self._viewed)
        self._back.visible, self._edits.visible = viewing, not viewing
        self._editing.visible = self._saving.visible = bool(row) and not viewing
        if row:
            self._editor.fill(row)
        for field, handle in self._texts.items():
            handle.value = getattr(self._draft.timeline, field)
        self._list_rows(self._selected if viewing else None)

    @property
    def _selected(self) -> int:
        return self._picker.options.index(self._picker.value)

    def _list_rows(self, at: int | None = None) -> None:
        at = self._draft.selected if at is None else at
        if self._viewed:
            names, cells = [line.name for line in self._lines], map(line_cells, self._lines)
        else:
            rows = self._draft.timeline.rows
            names = [row.label or compose.joint_names(row.joints) for row in rows]
            cells = map(_cells, rows)
        options = tuple(f"{n}. {markup.shortened(name)}" for n, name in enumerate(names, 1))
        if self._picker.options != (options or (NO_ROWS,)):
            self._picker.options = options or (NO_ROWS,)
        self._picker.value = self._picker.options[at]
        self._picker.visible = bool(options)
        listed = [[str(number), *each] for number, each in enumerate(cells, 1)]
        note, tolerance = "" if listed else EMPTY, self._draft.timeline.tolerance_mm
        if tolerance != compose.Timeline().tolerance_mm:
            note = f"As in the loaded task, a joint within {tolerance:g} mm counts as at its goal."
        self._table.content = markup.block(
            markup.text(self._why or note, markup.FAINT),
            markup.window(listed, at, MOST_LINES_SHOWN if self._viewed else MOST_ROWS_SHOWN),
        )

    def _select(self, option: str) -> None:
        if option in self._picker.options and not self._viewed:
            self._draft.select(self._picker.options.index(option))
        self._refresh()

    def _describe(self, field: str, text: str) -> None:
        self._draft.describe(**{field: text})

    def _take_pose(self) -> None:
        if row := self._draft.row:
            goal = round(self._shell.sight.position_mm[row.joints[0]], 1)
            self._then_refresh(partial(self._draft.edit, goal=goal, frame="abs"))

    def _load(self) -> None:
        task, hand, here = self._task.value, self._shell.setup.hand, self._shell.here_mm
        lines = compose.outline(task, hand, here)
        try:
            timeline = compose.load_timeline(task, hand, here)
        except HandError as error:
            self._viewed, self._why, self._lines = task, f"{error}.", lines
            self._list_rows(0)
            self._refresh()
            return
        self._draft.load(timeline)
        self._shell.say(f"Loaded {task}'s rows, without its goals. Undo brings yours back.")
        self._leave_task()

    def _leave_task(self) -> None:
        self._viewed, self._why, self._lines = "", "", []
        self._refresh()

    def _run_to_row(self) -> None:
        """The draft runs from the very file that would be saved."""
        if self._viewed:
            self._shell.start(self._viewed, until_row=self._selected)
            return
        source = compose.program_source(self._draft.timeline.up_to(self._draft.selected))
        path = Path(self._scratch.name, "preview.py")
        save(path, source.encode(), overwrite=True)
        self._shell.start(str(path))

    def _save(self) -> None:
        name, timeline, scene = self._name.value.strip(), self._draft.timeline, self._shell.scene
        if scene and scene.name in scene_names():
            timeline = timeline.model_copy(update={"scene": scene.name})
        compose.program_source(timeline)  # a refusal should come before the question
        self._shell.save(compose.task_path(name), partial(compose.save_timeline, name, timeline))


def _cells(row: compose.Row) -> list[str]:
    goal = f"by {row.goal:+g}" if row.frame == "here" else f"to {row.goal:g}"
    notes = [row.stop] * (row.stop != "goal") + ["gated"] * bool(row.when)
    name = "(with above)" if row.together else row.label
    return [name, compose.joint_names(row.joints), f"{goal} mm", ", ".join(notes)]
