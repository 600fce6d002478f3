"""The fields of the timeline's selected row. Each edit applies at once."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ...compose import JOINT_GROUPS, Gate, Row, joint_names
from ...config import FULL_TORQUE, LABELS
from .draft import Draft
from .shell import Shell

FINISHES = {
    "at the goal": "goal",
    "on contact (stuck)": "stuck",
    "at once, and hold": "hold",
    "after a wait": "wait",
    "on the outside signal": "external",
}
FRAMES = {"the closed stop": "abs", "where the joint is": "here"}
GATES = {
    "always": None,
    "if a joint's last move succeeded": "stopped_ok",
    "if a joint's last move failed": "stopped_failed",
    "if a joint stopped at or above": "stopped_at_ge",
    "if a joint stopped at or below": "stopped_at_le",
}
HINTS = {
    "torque": f"0 to {FULL_TORQUE}. Below the joint's floor it will not move.",
    "speed_mm_s": "0 is the hand's own speed gain.",
    "timeout_s": "The deadline, or the wait. 0 works it out from the distance, or waits 6 s.",
    "rest": "When the row ends, the joint stops pushing. Leave this off to keep a grip.",
}
CHANGED_TOO = {"joints": ("torque",), "kind": ("dof", "threshold_mm")}


def words_for(value: object, choices: Mapping[str, object]) -> str:
    return next(words for words, choice in choices.items() if choice == value)


class RowEditor:
    def __init__(self, shell: Shell, draft: Draft, on_edit: Callable[[], None]) -> None:
        self._shell, self._draft, self._on_edit, gui = shell, draft, on_edit, shell.gui
        self._fields: dict[str, Any] = {}

        def add(
            name: str, make: Callable[..., Any], label: str, *args: Any, **options: Any
        ) -> None:
            self._fields[name] = handle = make(label, *args, hint=HINTS.get(name), **options)
            shell.on(handle, lambda value: self._edit(name, value))

        add("label", gui.add_text, "Row label", "")
        add("joints", gui.add_dropdown, "Joints", list(JOINT_GROUPS))
        add("goal", gui.add_number, "Goal, mm", 0.0, step=0.01)
        add("frame", gui.add_dropdown, "Counted from", list(FRAMES))
        add("torque", gui.add_number, "Torque", 0.0, step=1.0)
        add("speed_mm_s", gui.add_number, "Speed, mm/s", 0.0, step=0.1)
        add("stop", gui.add_dropdown, "Finish", list(FINISHES))
        add("timeout_s", gui.add_number, "Time, s", 0.0, step=0.01)
        add("kind", gui.add_dropdown, "Run", list(GATES))
        add("dof", gui.add_dropdown, "That joint", LABELS)
        add("threshold_mm", gui.add_number, "Threshold, mm", 0.0, step=0.01)
        add("together", gui.add_checkbox, "With row above", False)
        add("rest", gui.add_checkbox, "Then relax", False)

    def fill(self, row: Row, only: Iterable[str] | None = None) -> None:
        groups = tuple(dict.fromkeys([*JOINT_GROUPS, joint_names(row.joints)]))
        if self._fields["joints"].options != groups:
            self._fields["joints"].options = groups
        gate = row.when
        values = dict(row) | {
            "joints": joint_names(row.joints),
            "frame": words_for(row.frame, FRAMES),
            "stop": words_for(row.stop, FINISHES),
            "timeout_s": row.timeout_s or 0.0,
            "kind": words_for(gate and gate.kind, GATES),
            "dof": LABELS[gate.dof if gate else row.joints[0]],
            "threshold_mm": gate.threshold_mm if gate else 0.0,
        }
        for name in self._fields if only is None else only:
            self._fields[name].value = values[name]
        self._reveal(row)

    def _reveal(self, row: Row) -> None:
        self._fields["dof"].visible = row.when is not None
        self._fields["threshold_mm"].visible = bool(row.when and "_at_" in row.when.kind)
        self._fields["together"].visible = self._draft.selected > 0
        self._fields["label"].disabled = row.together and self._draft.selected > 0

    def _edit(self, name: str, value: Any) -> None:
        if not (row := self._draft.row):
            return
        try:
            self._draft.edit(**self._changes(row, name, value))
        except Exception:
            self.fill(row)  # the page never shows a value that would not be run
            raise
        assert self._draft.row
        self._shell.say("")
        self.fill(self._draft.row, only=CHANGED_TOO.get(name, ()))
        self._on_edit()

    def _changes(self, row: Row, name: str, value: Any) -> dict[str, Any]:
        gate = dict(row.when or Gate(kind="stopped_ok", dof=row.joints[0]))
        match name:
            case "joints":
                joints = JOINT_GROUPS.get(value, row.joints)
                floors = self._shell.setup.hand.per_joint("torque_min_to_move")
                return {"joints": joints, "torque": max(row.torque, *(floors[j] for j in joints))}
            case "frame" | "stop":
                return {name: (FRAMES | FINISHES)[value]}
            case "timeout_s":
                return {name: value or None}
            case "kind":
                return {"when": GATES[value] and gate | {name: GATES[value]}}
            case "dof" | "threshold_mm":
                return {"when": gate | {name: LABELS.index(value) if name == "dof" else value}}
        return {name: value}
