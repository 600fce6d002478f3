"""Where a task file goes, and what it may be called."""

import keyword
import re
from pathlib import Path
from types import ModuleType

from .. import actions, tasks
from ..errors import HandError
from ..flow.job import flow_files
from ..home import home

SHIPPED = Path(tasks.__file__).parent
LONGEST_NAME = 40


def is_plain(name: str) -> bool:
    pattern = rf"[a-z][a-z0-9_]{{0,{LONGEST_NAME - 1}}}"
    return bool(re.fullmatch(pattern, name)) and not keyword.iskeyword(name)


def task_path(name: str) -> Path:
    """The file in the user's folder for a task of this name. Refuses a name that it cannot have."""
    if not is_plain(name):
        raise HandError(
            f"{name[: LONGEST_NAME + 1]!r} cannot name a task: use up to {LONGEST_NAME} lower-case "
            "letters, digits and underscores, starting with a letter, and no Python keyword"
        )
    path = home() / "tasks" / f"{name}.py"
    owners = {
        "a shipped task": (SHIPPED / path.name).exists() and not path.exists(),
        "a flow": name in flow_files(),
        "an action": name in actions.stereotypes(),
        "the tasks package": name in vars(tasks) and not _is_task(vars(tasks)[name]),
    }
    if owner := next((owner for owner, has_it in owners.items() if has_it), None):
        raise HandError(f"the name {name!r} is taken by {owner}; choose another")
    return path


def _is_task(member: object) -> bool:
    return isinstance(member, ModuleType) and member.__package__ == tasks.__name__
