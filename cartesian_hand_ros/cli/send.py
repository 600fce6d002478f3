"""`cartesian-hand send`."""

from collections.abc import Callable
from json import detect_encoding
from pathlib import Path

from ..errors import HandError
from ..home import is_yaml
from ._display import Display, conclude, interruptions
from ._options import Settings, parse

MOST_CHARACTERS = 2**20 + 1  # enough for the executor to see that a flow is over its limit


def main(args: list[str]) -> int:
    return parse(send, "send", args)


def send(
    task: str,
    /,
    scene: str = "",
    settings: Settings = (),
    namespace: str = "",
    timeout: float = 30.0,
    json: bool = False,
) -> int:
    """Send a goal to the executor, and show its progress. Ctrl-C cancels the goal.

    Args:
        task: The name of a task or a flow that the executor knows, or a flow's file.
        scene: Start the simulation afresh in this scene.
        settings: Change a field of the task's Config. Repeatable.
        namespace: The executor's namespace.
        timeout: Seconds to wait for the executor to appear.
        json: Print the result as one JSON object.
    """
    with interruptions(ctrl_z=True) as cancelled:
        return follow(task, scene, settings, namespace, timeout, json, cancelled)


def follow(
    task: str,
    scene: str,
    settings: tuple[str, ...],
    namespace: str,
    timeout: float,
    json: bool,
    cancelled: Callable[[], bool],
) -> int:
    from ..ros import client

    is_file = is_yaml(task)
    with Display(f"waiting for the nodes to take {task}") as display:
        result = client.send(
            task="" if is_file else task,
            flow=_text_of(Path(task)) if is_file else "",
            scene=scene,
            overrides=settings,
            namespace=namespace,
            wait_s=timeout,
            on_progress=display.show,
            cancelled=cancelled,
        )
    return conclude(result, json)


def _text_of(path: Path) -> str:
    try:
        with path.open("rb") as start:
            encoding = detect_encoding(start.read(4))  # Notepad and PowerShell may write UTF-16
        with path.open(encoding=encoding) as file:
            return file.read(MOST_CHARACTERS)
    except OSError as error:
        raise HandError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise HandError(f"{path}: save it as UTF-8") from None
