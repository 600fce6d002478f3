"""`cartesian-hand evaluate`."""

import json as jsonlib
import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import HandError
from ..home import save
from ..results import Progress
from ._display import Display
from ._options import Settings, SimulationOptions, parse

if TYPE_CHECKING:
    from ..evaluate import Evaluation

MOST_CAUSES, MOST_SEEDS = 10, 8


def main(args: list[str]) -> int:
    return parse(evaluate, "evaluate", args)


def evaluate(
    task: str,
    /,
    simulation: SimulationOptions,
    episodes: int = 100,
    seed: int = 0,
    settings: Settings = (),
    report: Path | None = None,
    overwrite: bool = False,
    time_limit: float = 600.0,
    signal_after: float = 1.0,
    min_success: float = 0.0,
    json: bool = False,
) -> int:
    """Run a task or a flow on random draws of its scene, in simulation.

    Args:
        task: A task or a flow, by name or file.
        episodes: How many draws.
        seed: That of the first episode; the others count up from it.
        settings: Change a field of the task's Config. Repeatable.
        report: Write one self-contained HTML page here.
        overwrite: Replace that file, if it exists.
        time_limit: Seconds of task time after which an episode fails.
        signal_after: Seconds after which a flow that waits for the outside signal gets it.
        min_success: Exit with 1 if a smaller share succeeds, from 0 to 1.
        json: Print the result as one JSON object.
    """
    import torch

    from .. import evaluate as evaluating
    from ..flow.job import parse_overrides

    torch.set_num_threads(1)
    if not 0 <= min_success <= 1:
        raise HandError(f"--min-success must be from 0 to 1, got {min_success}")
    if report:
        _check_writable(report, overwrite)
    with Display(task) as display:
        evaluation = evaluating.evaluate(
            task,
            episodes=episodes,
            seed=seed,
            overrides=parse_overrides(settings),
            most_seconds=time_limit,
            signal_after=signal_after,
            on_progress=lambda share: display.show(_in_tenths(task, share, episodes)),
            **asdict(simulation),
        )
    print(jsonlib.dumps(evaluation.summary()) if json else _described(evaluation))
    if report:
        from ..evaluate.report import html_report

        save(report, html_report(evaluation).encode(), overwrite=overwrite)
        display.say(f"saved {report}")
    return int(evaluation.rate < min_success)


def _in_tenths(task: str, share: float, episodes: int) -> Progress:
    """Off a terminal, each new row is a line."""
    return Progress(task, f"{int(share * 10) * episodes // 10:,} of {episodes:,} episodes", share)


def _check_writable(path: Path, overwrite: bool) -> None:
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if path.is_dir() or not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise HandError(f"a report cannot be written to {path}")
    if path.exists() and not overwrite:
        raise HandError(f"{path} already exists; give --overwrite to replace it")


def _described(evaluation: "Evaluation") -> str:
    engine, failures = evaluation.setup.engine, evaluation.failures
    lines = [
        evaluation.headline() + ("" if evaluation.verified else "; not verified by goals"),
        (
            f"{evaluation.mean_seconds:.1f} s of task time on average; "
            f"simulated on {engine.backend} ({engine.device}) in {evaluation.wall_seconds:.1f} s"
        ),
    ]
    if evaluation.signal_after is not None:
        lines.append(f"each wait for the signal got it after {evaluation.signal_after:g} s")
    for cause, (first, *others) in failures[:MOST_CAUSES]:
        lines += ["", f"{1 + len(others):>6,}  {cause}"]
        if first.reason != cause:
            lines.append(f"        such as: {first.reason}")
        lines.append(f"        {evaluation.replay(first)}")
        if others:
            seeds = ", ".join(str(episode.seed) for episode in others[:MOST_SEEDS])
            lines.append(f"        also seeds {seeds}{', ...' * (len(others) > MOST_SEEDS)}")
    if rarer := failures[MOST_CAUSES:]:
        lines += ["", f"and {len(rarer)} rarer causes, which --report and --json list"]
    return "\n".join(lines)
