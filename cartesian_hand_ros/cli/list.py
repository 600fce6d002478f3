"""`cartesian-hand list`."""

from collections.abc import Callable, Iterable

from rich.console import Console
from rich.table import Table

from ..errors import HandError
from ._options import parse


def main(args: list[str]) -> int:
    return parse(show, "list", args)


def show(task: str | None = None, /) -> int:
    """Show the tasks, flows and scenes, or one task's fields.

    Args:
        task: The task whose fields to show.
    """
    from .. import files, tasks
    from ..flow.job import flow_files
    from ..flow.schema import FlowFile
    from ..flow.task_action import default_scene, settable_fields
    from ..scene import load_scene, scene_names

    if task:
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
        return 0

    flows = flow_files()
    _print(["task", ""], tasks.describe().items())
    _print(
        ["flow", ""],
        _described(flows, lambda name: files.read(FlowFile, flows[name]).task.description),
    )
    _print(["scene", ""], _described(scene_names(), lambda name: load_scene(name).description))
    print("\n`cartesian-hand list TASK` shows a task's fields.")
    return 0


def _described(names: Iterable[str], describe: Callable[[str], str]) -> Iterable[tuple[str, str]]:
    for name in sorted(names):
        try:
            yield name, describe(name)
        except HandError as error:
            yield name, str(error).partition("\n")[0]


def _print(headings: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    table = Table(box=None, pad_edge=False)
    for index, heading in enumerate(headings):
        table.add_column(heading, no_wrap=not index, overflow="fold")
    for row in rows:
        table.add_row(*row)
    if table.rows:
        Console(markup=False, highlight=False, emoji=False).print("", table)
