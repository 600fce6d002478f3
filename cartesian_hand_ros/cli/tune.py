"""`cartesian-hand tune`."""

import json as jsonlib

from ..errors import HandError
from ..results import Progress
from ._display import Display
from ._options import Settings, parse


def main(args: list[str]) -> int:
    return parse(tune, "tune", args)


def tune(
    task: str,
    /,
    save_as: str | None = None,
    overwrite: bool = False,
    fields: tuple[str, ...] = (),
    trials: int = 72,
    episodes: int = 12,
    confirm: int = 256,
    backend: str = "mujoco",
    scene: str | None = None,
    hand: str | None = None,
    seed: int = 0,
    control_hz: float | None = None,
    device: str | None = None,
    settings: Settings = (),
    ray: str | None = None,
    batch: int | None = None,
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
        backend: mujoco, or warp.
        scene: By name or file. By default, the task's own.
        hand: The hand to simulate.
        seed: Of the search, and of its first draw.
        control_hz: Control ticks a second. By default, the hand's own.
        device: Where warp runs: cpu or cuda. By default a GPU, if there is one.
        settings: Hold a field at this value. Repeatable.
        ray: Spread the work over the Ray cluster at this address, or over a new one: local.
        batch: The most episodes to simulate together. It changes no result.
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
            scene=scene,
            hand=hand,
            control_hz=control_hz,
            backend=backend,
            device=device,
            ray=ray,
            batch=batch,
            on_progress=lambda stage, share: display.show(Progress(base, stage, share)),
        )
    evidence, saved = tuning.evidence(), None
    if not json:
        print(evidence)
    if save_as and tuning.gain:
        values = overrides | tuning.changes
        saved = str(compose.save_variant(save_as, base, values, evidence, overwrite))
    display.say(f"saved {saved}" if saved else "nothing was saved")
    if json:
        print(jsonlib.dumps(tuning.summary() | {"saved": saved}))
    return 0 if tuning.gain else 1
