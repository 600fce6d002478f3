"""`cartesian-hand list`."""

import ast
from collections.abc import Callable, Iterable
from pathlib import Path

from pydantic import BaseModel
from rich.console import Console
from rich.table import Table

from .. import files
from ..home import FILE_SUFFIXES, files_by_name
from ._options import parse

PACKAGE = Path(__file__).parents[1]


class _Described(BaseModel):
    """A scene describes itself, and a flow its `task`."""

    description: str | None = None
    task: "_Described | None" = None


def main(args: list[str]) -> int:
    return parse(show, "list", args)


def show(task: str | None = None, /) -> int:
    """Show the tasks, flows and scenes, or one task's fields.

    Args:
        task: The task whose fields to show.
    """
    if task:
        _show_fields(task)
        return 0
    # Files are only read, so that a listing neither waits for torch nor runs anyone's code.
    _show_files("task", files_by_name(PACKAGE / "tasks", "tasks", ".py"), _docstring)
    for kind, shipped in (("flow", PACKAGE / "flow/examples"), ("scene", PACKAGE / "scene")):
        _show_files(kind, files_by_name(shipped, f"{kind}s", *FILE_SUFFIXES), _description)
    print("\n`cartesian-hand list TASK` shows a task's fields, and `check FILE` validates a file.")
    return 0


def _show_fields(task: str) -> None:
    from .. import tasks
    from ..flow.task_action import default_scene
    from ..flow.task_fields import settable_fields

    cfg = tasks.config(task)
    print(f"{task}: {tasks.summary(task)}\nIts scene is {default_scene(task)}.")
    rows = [
        (
            name,
            str(getattr(cfg, name)),
            field.metadata.get("unit", ""),
            " to ".join(f"{end:g}" for end in field.metadata.get("tune", ())),
            field.metadata.get("help", ""),
        )
        for name, field in settable_fields(cfg).items()
    ]
    _print(["field", "default", "unit", "tune", ""], rows)


def _show_files(kind: str, paths: dict[str, Path], describe: Callable[[Path], str]) -> None:
    rows = []
    for name, path in sorted(paths.items()):
        try:
            rows.append((name, describe(path)))
        except (files.FileError, OSError, SyntaxError, ValueError) as error:
            rows.append((name, str(error).partition("\n")[0]))
    _print([kind, ""], rows)


def _docstring(path: Path) -> str:
    return (ast.get_docstring(ast.parse(path.read_bytes(), path)) or "").partition("\n")[0]


def _description(path: Path) -> str:
    found = files.read(_Described, path)
    return (found.task or found).description or ""


def _print(headings: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    table = Table(box=None, pad_edge=False)
    for index, heading in enumerate(headings):
        table.add_column(heading, no_wrap=not index, overflow="fold")
    for row in rows:
        table.add_row(*row)
    if table.rows:
        Console(markup=False, highlight=False, emoji=False).print("", table)
