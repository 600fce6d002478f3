"""`cartesian-hand check`."""

from pathlib import Path
from typing import Any

from pydantic import RootModel

from .. import files
from ..errors import UnknownNameError
from ._options import parse

_Anything = RootModel[Any]


def main(args: list[str]) -> int:
    return parse(check, "check", args)


def check(file: Path, /, scene: str | None = None, hand: str | None = None) -> int:
    """Validate a flow, a task, a scene, a cell or hands.yaml, without moving anything.

    Args:
        file: The file. Every error in it is reported.
        scene: Check a flow or a task against this scene, in place of its own.
        hand: Check it against this hand's travel and floors.
    """
    if file.suffix == ".py":
        print(f"{file}: {_check_job(file, scene, hand)}")
        return 0
    document = files.load(_Anything, file, salvage=_Anything)
    match content := document.model.root:
        case {"hands": _}:
            from ..config import users_hands

            kind = f"the hands {', '.join(users_hands(file)) or '(none)'}"
        case {"world_frame": _}:
            from ..scene.cell import read_cell

            read_cell(file)
            kind = "a cell"
        case dict() if _is_scene(file, content):
            kind = _check_scene(document, hand)
        case _:
            kind = _check_job(file, scene, hand)
    print(f"{file}: {kind}")
    return 0


def _is_scene(file: Path, content: dict[str, Any]) -> bool:
    from ..scene import Scene

    if "task" in content or "actions" in content:
        return False
    return file.parent.name == "scenes" or bool(
        content.keys() & set(Scene.model_fields) - {"version"}
    )


def _check_scene(document: files.Document[_Anything], hand: str | None) -> str:
    from .. import tasks
    from ..backends import open_station
    from ..flow.plan import goal_problems
    from ..flow.task_fields import settable_fields
    from ..scene import read_scene
    from ..scene.occasions import settings_of, task_of

    scene = read_scene(Path(document.source))
    rig, known = open_station(scene=scene, hand=hand).rig(), tasks.names()
    problems: list[files.Problem] = []
    for occasion, goals in scene.goals.items():
        if (task := task_of(occasion)) not in known:
            problems.append((("goals", occasion), str(UnknownNameError("task", task, known))))
        else:
            fields = settable_fields(tasks.config(task))
            problems += [
                (("goals", occasion), str(UnknownNameError("field", field, fields)))
                for field in settings_of(occasion).keys() - fields
            ]
        for index, goal in enumerate(goals):
            if not goal.remote_service:
                problems += goal_problems(("goals", occasion, index), goal, rig)
    document.refuse(problems)
    return "a scene"


def _check_job(file: Path, scene: str | None, hand: str | None) -> str:
    from ..backends import open_job, open_station
    from ..flow.plan import plan

    with open_job(file) as job:
        rig = open_station(scene=scene or job.scene, hand=hand).rig()
        plan(job.from_scratch(), rig, services=True)
    assert rig.scene
    return f"{'a flow' if job.document else 'a task'} that can run in the scene {rig.scene.name}"
