"""`cartesian-hand run`."""

import os
import select
import sys
from contextlib import ExitStack, redirect_stdout, suppress
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

from ..errors import HandError, UnknownNameError
from ..results import TaskEvent
from ._display import Display, conclude, interruptions
from ._options import Settings, parse

if TYPE_CHECKING:
    from ..flow.env import Choice
    from ..flow.retry import Cursor
    from ..flow.run import Run
    from ..flow.station import Station

REFRESH_S = 0.05


def main(args: list[str]) -> int:
    return parse(run, "run", args)


def run(
    task: str,
    /,
    backend: str = "mujoco",
    scene: str | None = None,
    hand: str | None = None,
    port: str | None = None,
    seed: int | None = None,
    control_hz: float | None = None,
    device: str | None = None,
    settings: Settings = (),
    from_snapshot: Path | None = None,
    benchmark: bool = False,
    time_limit: float | None = None,
    signal_after: float | None = None,
    debug: bool = False,
    plot: Path | None = None,
    video: Path | None = None,
    video_speed: float = 1.0,
    overwrite: bool = False,
    json: bool = False,
) -> int:
    """Run a task or a flow in this process. Ctrl-C cancels; Enter raises the outside signal.

    Args:
        task: A task or a flow, by name or file.
        backend: mujoco, warp, or serial for a real hand.
        scene: The simulated scene, by name or file. By default, the task's own.
        hand: The hand's name. By default sim, or the real hand that answers.
        port: The real hand's serial device. By default, it is searched for.
        seed: Draw the scene at random. Without a seed, the scene is the nominal one.
        control_hz: Control ticks a second. By default, the hand's own.
        device: Where warp runs: cpu or cuda. By default a GPU, if there is one.
        settings: Change a field of the task's Config. Repeatable.
        from_snapshot: Resume a flow from a snapshot that one of its actions saved.
        benchmark: Also judge the flow's benchmark.goals, as evaluate does.
        time_limit: Seconds of task time after which the run fails.
        signal_after: In a simulation, end each wait for the signal after this many seconds.
        debug: When the flow fails, offer to retry, skip, jump or abort.
        plot: Save each joint's goal, position and effort over time, as .png, .svg or .pdf.
        video: Save a video of the simulation, as .gif or, with ffmpeg, .mp4.
        video_speed: How many times faster than real time the video plays.
        overwrite: Let the plot and the video replace files that exist.
        json: Print the result as one JSON object.
    """
    if video and backend == "serial":
        raise HandError("a video is of a simulation; a real hand has only --plot")
    with interruptions() as cancelled:  # Ctrl-C inside torch's import would abort the process
        import torch

        from .. import traces

        if video:
            traces.choose_renderer()

        from .. import backends
        from ..flow.job import parse_overrides
        from ..flow.station import CancelledError
    if cancelled():
        raise KeyboardInterrupt

    torch.set_num_threads(1)
    overrides = parse_overrides(settings)
    if backend == "serial" and sys.stdin.isatty():
        overrides |= _confirmations(task, overrides)
    shown = 0.0

    def on_tick(running: "Run", station: "Station") -> None:
        nonlocal shown
        if plot or video:
            record.on_tick(running, station)
        if cancelled():
            raise CancelledError("cancelled")
        if monotonic() - shown > REFRESH_S:
            shown = monotonic()
            display.show(running.progress())
            if _enter_was_pressed():
                station.guard.signal()

    def tell(event: TaskEvent) -> None:
        record.on_event(event)
        if event.kind == "saved":
            display.say(f"saved {event.reason}")
        elif event.kind == "retry":
            display.say(f"{event.action} failed, and is retried: {event.reason}")

    def consult(cursor: "Cursor") -> "Choice":
        with display.paused(), suppress(KeyboardInterrupt), interruptions(raising=True):
            return _ask_what_next(cursor)
        return "abort"

    with ExitStack() as saving:
        recording = traces.recording(plot, video, video_speed=video_speed, overwrite=overwrite)
        record = saving.enter_context(recording)
        with (
            interruptions(ctrl_z=backend == "serial") as cancelled,
            Display(task) as display,
            redirect_stdout(sys.stderr),
        ):
            [result] = backends.run(
                task,
                backend=backend,
                scene=scene,
                hand=hand,
                port=port,
                seed=seed,
                control_hz=control_hz,
                device=device,
                overrides=overrides,
                benchmark=benchmark,
                most_seconds=time_limit,
                signal_after=signal_after,
                from_snapshot=from_snapshot,
                task_observer=tell,
                debugger=consult if debug else None,
                on_tick=on_tick,
            )
        record.describe(task, result)
        code = conclude(result, json)
        try:
            saving.close()
        except (HandError, KeyboardInterrupt) as error:  # the run's result stands
            print(f"error: {str(error) or 'cancelled while saving'}", file=sys.stderr)
            return 2
        return code


def _enter_was_pressed() -> bool:
    if not (sys.stdin.isatty() and select.select([sys.stdin], [], [], 0)[0]):
        return False
    with suppress(OSError):  # it may not be this process's own terminal
        if os.tcgetpgrp(sys.stdin.fileno()) != os.getpgrp():
            return False  # reading would suspend a run in the background
    return bool(sys.stdin.readline())


def _ask(question: str) -> str | None:
    """None at the end of input. Standard output is kept for the result."""
    print(question, end=" ", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    return line.strip() if line else None


def _confirmations(task: str, overrides: dict[str, str]) -> dict[str, str]:
    from .. import tasks
    from ..backends import open_job
    from ..flow.task_fields import unconfirmed

    with open_job(task) as job:
        questions = {} if job.document else unconfirmed(tasks.config(job.flow.task.name))
    return {
        name: "true"
        for name, question in questions.items()
        if name not in overrides and (_ask(f"{question} [y/N]") or "").lower() in ("y", "yes")
    }


def _ask_what_next(cursor: "Cursor") -> "Choice":
    names = [action.name for action in cursor.task.actions]
    print(cursor.failure, file=sys.stderr)
    while True:
        answer = _ask("retry, skip, jump ACTION or abort?")
        match "abort" if answer is None else answer.partition(" ")[::2]:
            case ("r" | "retry", ""):
                return cursor.index
            case ("s" | "skip", ""):
                return "skip"
            case ("j" | "jump", name) if name.strip() in names:
                return names.index(name.strip())
            case ("j" | "jump", name):
                print(UnknownNameError("action", name, names), file=sys.stderr)
            case "abort" | ("a" | "abort", ""):
                return "abort"
