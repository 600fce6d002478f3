"""The timeline being edited, with its undo history. It is kept in the user's folder."""

from collections import deque
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import ValidationError

from ...compose import Row, Timeline
from ...config import BASE_JAW
from ...errors import HandError
from ...files import FileError, from_json
from ...home import home, save

MOST_UNDONE = 200
FIRST_ROW = Row(joints=(BASE_JAW,), goal=30.0, torque=250.0, speed_mm_s=20.0)


class Draft:
    def __init__(self) -> None:
        self.timeline, self.selected = Timeline(), 0
        self._path = home() / "studio" / "draft.json"
        self._past: deque[tuple[Timeline, int]] = deque(maxlen=MOST_UNDONE)
        self._editing: object = None
        self._held = ExitStack()

    @property
    def row(self) -> Row | None:
        return self.timeline.rows[self.selected] if self.timeline.rows else None

    def restore(self) -> None:
        """From the first file that no other studio holds. An unreadable one is left as it is."""
        unread = ""
        for number in count(2):
            try:
                self._held.enter_context(FileLock(self._path.with_suffix(".lock"), timeout=0))
                self.timeline = _read(self._path)
                break
            except Timeout:
                pass
            except FileError as error:
                unread = str(error)
            self._path = self._path.with_stem(f"draft-{number}")
        if unread:
            raise HandError(f"{unread}. Your rows are kept in {self._path.name} instead")

    def close(self) -> None:
        self._held.close()

    def select(self, index: int) -> None:
        self.selected, self._editing = max(0, min(index, len(self.timeline.rows) - 1)), None

    def load(self, timeline: Timeline) -> None:
        self._become(timeline, 0)

    def describe(self, **fields: Any) -> None:
        self._become(_changed(self.timeline, **fields), self.selected, tuple(fields))

    def edit(self, **fields: Any) -> None:
        if self.row:
            self._splice(self.selected, 1, [_changed(self.row, **fields)], 0, tuple(fields))

    def insert(self) -> None:
        """After the selected row, with its joints and numbers."""
        row = self.row or FIRST_ROW
        new = Row(joints=row.joints, goal=row.goal, torque=row.torque, speed_mm_s=row.speed_mm_s)
        self._splice(self.selected + 1, 0, [new], 1)

    def delete(self) -> None:
        """Rows that started with this one stay a step of their own, and so start no earlier."""
        match self.timeline.rows[self.selected : self.selected + 2]:
            case (first, second) if second.together and not first.together:
                heir = _changed(second, together=False, label=first.label)
                self._splice(self.selected, 2, [heir], 0)
            case _:
                self._splice(self.selected, 1, [], 0)

    def move(self, by: int) -> None:
        first = min(self.selected, self.selected + by)
        if 0 <= first < len(self.timeline.rows) - 1:
            self._splice(first, 2, list(reversed(self.timeline.rows[first : first + 2])), by)

    def undo(self) -> None:
        if self._past:
            self.timeline, selected = self._past.pop()
            self.select(selected)
            self._keep()

    def _splice(self, at: int, old: int, new: list[Row], by: int, editing: object = None) -> None:
        rows = self.timeline.rows
        changed = _changed(self.timeline, rows=(*rows[:at], *new, *rows[at + old :]))
        if not changed.rows:  # a loaded task's tolerance goes with the last of its rows
            changed = _changed(changed, tolerance_mm=Timeline().tolerance_mm)
        self._become(changed, self.selected + by, editing and ("row", editing))

    def _become(self, timeline: Timeline, selected: int, editing: object = None) -> None:
        """All the keystrokes in one field are undone together."""
        if timeline != self.timeline:
            if editing is None or editing != self._editing:
                self._past.append((self.timeline, self.selected))
            self.timeline = timeline
            self._keep()
        self.select(selected)
        self._editing = editing

    def _keep(self) -> None:
        save(self._path, self.timeline.model_dump_json().encode(), overwrite=True)


def _read(path: Path) -> Timeline:
    try:
        return from_json(Timeline, path.read_bytes(), str(path), "a draft")
    except FileNotFoundError:
        return Timeline()
    except OSError as error:
        raise FileError(f"{path}: {error.strerror}") from None


def _changed(model: Any, **fields: Any) -> Any:
    try:
        return model.model_validate(dict(model) | fields)
    except ValidationError as error:
        problem = error.errors()[0]
        raise HandError(f"{problem['loc'][-1]}: {problem['msg']}") from None
