"""Reads a task's rows from what it builds, since its source may compute anything."""

import inspect
from collections.abc import Generator, Iterator, Mapping
from contextlib import suppress
from dataclasses import fields
from itertools import groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from pydantic import ValidationError
from torch import Tensor

from .. import tasks
from ..config import N_DOF, HandConfig
from ..errors import HandError
from ..flow.task_action import TaskAction, followed_task
from ..motions import Motions, Move, Step, When
from ..motions.programs import Record
from ..plugins import explain
from ..primitives import Sequence, carrying
from ..primitives.assembly import joint
from ._saving import SHIPPED
from .timeline import Gate, Row, Timeline, joint_names

MOST_PROGRAMS = 100  # a generator may never end


class Line(NamedTuple):
    """A row, to be shown. A run's feedback calls it `name`, from `progress` on.

    `depth` counts the loops round it, and `last` is a Sequence's last instruction for it.
    """

    name: str
    joints: str
    progress: float
    depth: int = 0
    last: int | None = None


def outline(
    task: str, hand: HandConfig, start_mm: Tensor, overrides: Mapping[str, Any] | None = None
) -> list[Line]:
    """A Sequence's rows, or the steps that a generator would take if each of them succeeded."""
    built = _built(task, hand, start_mm, overrides)
    if isinstance(built, Sequence):
        return lines_of(built)
    programs: list[Motions] = []
    with suppress(Exception):  # it may well choke on measurements that are made up
        programs += islice(_programs(built, start_mm), MOST_PROGRAMS)
    steps = [(step, index) for each in programs for index, step in enumerate(each.steps)]
    # A generator's progress says nothing of which program it has reached.
    share = 1 / len(steps) if isinstance(built, Motions) else 0
    return [
        Line(step.label or f"step {index + 1}", joint_names(step.moves), index * share)
        for step, index in steps
    ]


def lines_of(sequence: Sequence) -> list[Line]:
    steps = sequence.instructions
    spans: dict[str, list[int]] = {}
    for index, step in enumerate(steps):
        spans.setdefault(step.title, []).append(index)
    lines: list[Line] = []
    loop_ends: list[int] = []
    for span in spans.values():
        first, last = span[0], span[-1]
        loop_ends = [end for end in loop_ends if end > first]
        moved = (dof for i in span for kind, dof in steps[i].on_entry if kind == "goal")
        lines.append(
            Line(steps[first].row, joint_names(moved), first / len(steps), len(loop_ends), last)
        )
        loop_ends.append(last)
    return lines


def load_timeline(task: str, hand: HandConfig, start_mm: Tensor) -> Timeline:
    """Goals are the numbers that the task computes at the [1, J] `start_mm`."""
    built = _built(task, hand, start_mm)
    try:
        programs = list(islice(_programs(built, start_mm), 2))
    except Exception as error:
        why = f"what it does depends on how its moves go ({explain(error)})"
        raise HandError(f"{task} cannot be edited as a timeline: {why}") from error
    why = ""
    if isinstance(built, Sequence):
        why = "it is a Sequence, whose rows may loop and depend on what earlier ones measure"
    elif not programs:
        why = "it builds no fixed program"
    elif len(programs) > 1:
        why = "it runs several programs, and builds the later ones from how the earlier ones went"
    elif tasks.sets_datum(task):
        why = "it sets the hand's zero, which rows cannot"
    if why:
        raise HandError(f"{task} cannot be edited as a timeline: {why}")
    cfg, module = tasks.config(task), tasks.module(task)
    # A copy of a shipped task needs another name, and so must not take its button's text.
    shipped = Path(inspect.getfile(module)).parent == SHIPPED
    try:
        return Timeline(
            rows=tuple(row for step in programs[0].steps for row in _rows(step)),
            description=inspect.getdoc(module) or "",
            label="" if shipped else getattr(cfg, "label", ""),
            scene=getattr(cfg, "scene", ""),
            tolerance_mm=programs[0].tolerance_mm,
        )
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"]))
        raise HandError(f"{task} does not fit a timeline: {where}: {problem['msg']}") from None


def _built(
    task: str, hand: HandConfig, start_mm: Tensor, overrides: Mapping[str, Any] | None = None
) -> Any:
    try:
        cfg = TaskAction(task, overrides or {}).cfg
        earlier = followed_task(task)
        measures = getattr(tasks.make(earlier, hand, start_mm), "measures", ()) if earlier else ()
        with carrying(dict.fromkeys(measures, start_mm[:, 0])):
            return tasks.make(task, hand, start_mm.clone(), **{"cfg": cfg} if cfg else {})
    except (Exception, SystemExit) as error:  # a user's own code may raise anything
        raise HandError(f"{task} cannot be built: {explain(error)}") from error


def _programs(built: Any, start_mm: Tensor) -> Iterator[Motions]:
    if isinstance(built, Motions):
        yield built
    if not isinstance(built, Generator):
        return
    with suppress(StopIteration):
        program = next(built)
        while isinstance(program, Motions):
            yield program
            ones = torch.ones(len(start_mm), N_DOF, len(program.steps))
            program.record = Record(*[ones] * len(Record._fields))
            program = built.send(start_mm.clone())


def _rows(step: Step) -> Iterator[Row]:
    """Joints with the same move share a row."""
    moves = [(dof, _settings(move)) for dof, move in step.moves.items() if _is_enabled(move)]
    for index, (settings, group) in enumerate(groupby(moves, key=lambda pair: pair[1])):
        joints = tuple(dof for dof, _ in group)
        yield Row(joints=joints, label="" if index else step.label, together=index > 0, **settings)


def _is_enabled(move: Move) -> bool:
    return move.when is None or isinstance(move.when, When) or bool(_plain(move.when))


def _settings(move: Move) -> dict[str, Any]:
    settings = {field.name: _plain(getattr(move, field.name)) for field in fields(move)}
    gate = None
    if isinstance(when := move.when, When):
        gate = Gate.model_validate(
            {"kind": when.kind, "dof": joint(when.dof), "threshold_mm": _plain(when.threshold_mm)}
        )
    return settings | {"when": gate}


def _plain(value: Any) -> Any:
    """A number is the shortest that gives the same float32, in which programs are run."""
    return float(str(np.float32(float(value)))) if isinstance(value, Tensor | float) else value
