"""`cartesian-hand tune`."""

import json as jsonlib
from dataclasses import asdict

from ..errors import HandError
from ..results import Progress
from ._display import Display
from ._options import Settings, SimulationOptions, parse


def main(args: list[str]) -> int:
    return parse(tune, "tune", args)


def tune(
    task: str,
    /,
    simulation: SimulationOptions,
    save_as: str | None = None,
    overwrite: bool = False,
    fields: tuple[str, ...] = (),
    trials: int = 72,
    episodes: int = 12,
    confirm: int = 256,
    seed: int = 0,
    settings: Settings = (),
    json: bool = False,
) -> int:
    """Search a task's tune ranges in simulation. The same command resumes an interrupted study.

    Exits with 1, and saves nothing, unless what it found is really better.

    Args:
        task: A task, by name or file.
        save_as: The name of the variant to write in the user's folder.
        overwrite: Replace a task of that name.
        fields: Search only these. By default all that have a tune range, except counts.
        trials: How many candidates Optuna proposes, after each field has been tried alone.
        episodes: Random draws for each candidate.
        confirm: Unseen draws on which the winner must beat the defaults.
        seed: Of the search, and of its first draw.
        settings: Hold a field at this value. Repeatable.
        json: Print the result as one JSON object.
    """
    import torch

    from .. import compose, evaluate
    from ..flow.job import open_job, parse_overrides

    torch.set_num_threads(1)
    overrides = parse_overrides(settings)
    with open_job(task) as job:
        base = job.flow.task.name
        if save_as is not None and not job.document:
            target = compose.variant_path(save_as, base)
            if target.exists() and not overwrite:
                raise HandError(f"{target} already exists; give --overwrite to replace it")
    with Display(task) as display:
        tuning = evaluate.tune(
            task,
            fields=fields,
            trials=trials,
            episodes=episodes,
            confirm=confirm,
            seed=seed,
            overrides=overrides,
            keep_study=save_as is None,
            on_progress=lambda stage, share: display.show(Progress(base, stage, share)),
            **asdict(simulation),
        )
    evidence, saved = tuning.evidence(), None
    if not json:
        print(evidence)
    if save_as and tuning.gain:
        values = overrides | tuning.changes
        saved = str(compose.save_variant(save_as, base, values, evidence, overwrite))
    hint = "; to save it, add --save-as NAME, which reuses this study" if tuning.gain else ""
    display.say(f"saved {saved}" if saved else f"nothing was saved{hint}")
    if json:
        print(jsonlib.dumps(tuning.summary() | {"saved": saved}))
    return 0 if tuning.gain else 1
