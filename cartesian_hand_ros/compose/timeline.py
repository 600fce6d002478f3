"""A fixed program as a flat list of rows, and the task file that it is saved as."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from .. import config
from ..config import FULL_TORQUE, JOINTS, LABELS, N_DOF, STANDARD_TRAVEL
from ..errors import HandError
from ..files import NonNegative, Number, Positive, Strict, Version
from ..home import save
from . import _source
from ._saving import task_path

MOST_ROWS = 200
LONGEST_LABEL = 200
LONGEST_DESCRIPTION = 4000

Dof = Annotated[int, Field(ge=0, lt=N_DOF)]
Millimetres = Annotated[Number, Field(ge=-1000, le=1000)]
Label = Annotated[str, Field(max_length=LONGEST_LABEL)]

# What a task file calls these joints.
_SINGLES = ("BASE_JAW", "BASE_LEFT", "BASE_RIGHT", "Z", "AUX_JAW", "AUX_LEFT", "AUX_RIGHT")
_CONSTANTS = {(getattr(config, name),): name for name in _SINGLES} | {
    tuple(getattr(config, name)): name for name in ("JAWS", "BASE_FINGERS", "AUX_FINGERS")
}

JOINT_GROUPS = {label: (dof,) for dof, label in enumerate(LABELS)} | {
    "both jaws": tuple(config.JAWS),
    "base fingers": tuple(config.BASE_FINGERS),
    "aux fingers": tuple(config.AUX_FINGERS),
    "all fingers": (*config.BASE_FINGERS, *config.AUX_FINGERS),
    "all joints": tuple(range(N_DOF)),
}


def joint_names(dofs: Iterable[object]) -> str:
    """In as few words as the groups allow."""
    left, found = set(dofs), {}
    for name, group in reversed(JOINT_GROUPS.items()):
        if left.issuperset(group):
            left.difference_update(group)
            found[group] = name
    return ", ".join(found[group] for group in sorted(found))


class Gate(Strict):
    """The fields of a `When`."""

    kind: Literal["stopped_ok", "stopped_failed", "stopped_at_ge", "stopped_at_le"]
    dof: Dof
    threshold_mm: Millimetres = 0.0


class Row(Strict):
    """A `Move` for some joints. One that starts `together` with the row above shares its label."""

    joints: Annotated[tuple[Dof, ...], Field(min_length=1)]
    goal: Millimetres
    torque: Annotated[NonNegative, Field(le=FULL_TORQUE)]
    label: Label = ""
    stop: Literal["goal", "stuck", "hold", "wait", "external"] = "goal"
    timeout_s: NonNegative | None = None
    when: Gate | None = None
    frame: Literal["abs", "here"] = "abs"
    speed_mm_s: NonNegative = 0.0
    rest: bool = False
    together: bool = False


class Timeline(Strict):
    """`label` is the saved task's button, and `scene` the one that it is simulated in."""

    version: Version = 1
    rows: Annotated[tuple[Row, ...], Field(max_length=MOST_ROWS)] = ()
    description: Annotated[str, Field(max_length=LONGEST_DESCRIPTION)] = ""
    label: Label = ""
    scene: Label = ""
    tolerance_mm: Positive = 1.0

    def steps(self) -> list[list[int]]:
        """The indices of the rows that start together."""
        steps: list[list[int]] = []
        for index, row in enumerate(self.rows):
            if not (row.together and steps):
                steps.append([])
            steps[-1].append(index)
        return steps

    def up_to(self, index: int) -> "Timeline":
        """With the rows that start together with that one."""
        end = next((step[-1] for step in self.steps() if index in step), -1)
        return self.model_copy(update={"rows": self.rows[: end + 1]})


def save_timeline(name: str, timeline: Timeline, overwrite: bool = False) -> Path:
    path = task_path(name)
    save(path, program_source(timeline).encode(), overwrite=overwrite)
    return path


def program_source(timeline: Timeline) -> str:
    """Each row's goal and torque become Config fields, numbered from 1 as the rows are."""
    rows = timeline.rows
    _check(timeline)
    gates = [row.when for row in rows if row.when]
    groups = [row.joints for row in rows] + [(gate.dof,) for gate in gates]
    constants = sorted({name for group in groups for name in _constants(group)})
    settings = [_source.text_field("label", timeline.label)]
    settings += [_source.text_field("scene", timeline.scene)] if timeline.scene else []
    settings += [line for number, row in enumerate(rows, 1) for line in _fields(number, row)]
    sizes = ["len(start_mm)"]
    if timeline.tolerance_mm != Timeline().tolerance_mm:
        sizes.append(f"position_tolerance_mm={timeline.tolerance_mm!r}")
    body = ["cfg = cfg or Config()", _source.bracketed("program = Program(", sizes, depth=1)]
    for step in timeline.steps():
        label = rows[step[0]].label
        named = [_source.string(label)] if label else []
        body += ["", _source.bracketed("step = program.step(", named, depth=1)]
        body += [_source.bracketed("step.set(", _arguments(i + 1, rows[i]), depth=1) for i in step]
    imports = f"from ..config import {', '.join(constants)}"
    if len(imports) > _source.WIDTH:
        imports = _source.bracketed("from ..config import (", constants)
    tunable = any(row.goal or row.torque for row in rows)
    lines = [
        "from dataclasses import dataclass" + (", field" if tunable else ""),
        "",
        imports,
        "from ..motions import Program" + (", When" if gates else ""),
        "",
        "",
        "@dataclass",
        "class Config:",
        _source.indented("\n".join(settings)),
        "",
        "",
        "def build(hand, start_mm, cfg=None, **kwargs):",
        _source.indented("\n".join([*body, "", "return program.build()"])),
    ]
    return _source.module(timeline.description.strip() or "A fixed program.", lines)


def _check(timeline: Timeline) -> None:
    if not timeline.rows:
        raise HandError("the timeline has no rows")
    moved: set[int] = set()
    for step in timeline.steps():
        moving: list[int] = []
        for index in step:
            row = timeline.rows[index]
            if row.when and row.when.dof not in moved:
                joint = JOINTS[row.when.dof]
                raise HandError(f"row {index + 1} is gated on {joint}, which no earlier row moves")
            moving += row.joints
            if twice := [JOINTS[dof] for dof in row.joints if moving.count(dof) > 1]:
                raise HandError(f"row {index + 1} moves {twice[0]}, which is already moving")
        moved.update(moving)


def _constants(joints: tuple[int, ...]) -> list[str]:
    return [_CONSTANTS[joints]] if joints in _CONSTANTS else [_CONSTANTS[dof,] for dof in joints]


def _fields(number: int, row: Row) -> list[str]:
    travel = min(STANDARD_TRAVEL[dof] for dof in row.joints)
    return [
        _field(f"goal_{number}", row.goal, travel),
        _field(f"torque_{number}", row.torque, float(FULL_TORQUE)),
    ]


def _field(name: str, value: float, most: float) -> str:
    """Tunable from half to double, within what the hand can do. Zero has no such range."""
    if not value:
        return f"{name}: float = {value!r}"
    low, high = sorted((value / 2, max(min(2 * value, max(most, value)), min(-most, value))))
    parts = [f"default={value!r}", f'metadata={{"tune": ({low!r}, {high!r})}}']
    return _source.bracketed(f"{name}: float = field(", parts, depth=1)


def _arguments(number: int, row: Row) -> list[str]:
    names = _constants(row.joints)
    joints = names[0] if len(names) == 1 else f"[{', '.join(names)}]"
    arguments = [joints, f"cfg.goal_{number}", f"cfg.torque_{number}"]
    for name in ("stop", "timeout_s", "frame", "speed_mm_s", "rest"):
        if (value := getattr(row, name)) != Row.model_fields[name].default:
            arguments += [f"{name}={_source.literal(value)}"]
    if gate := row.when:
        parts = [_source.string(gate.kind), _CONSTANTS[gate.dof,]]
        parts += [repr(gate.threshold_mm)] if gate.threshold_mm else []
        arguments.append(f"when=When({', '.join(parts)})")
    return arguments
