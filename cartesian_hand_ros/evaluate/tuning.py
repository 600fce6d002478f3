"""`tune`: what is searched, and whether what was found is really better."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Any, get_type_hints

import torch

from .. import tasks
from ..config import HandConfig
from ..errors import HandError, UnknownNameError
from ..flow.job import open_job
from ..flow.task_action import followed_task
from ..flow.task_fields import settable_fields
from ..scene import Scene
from ..scene.occasions import settings_of
from ..sim import Engine
from ..sim.runs import MOST_SECONDS
from .episodes import MOST_SEED, check_range, open_player
from .evaluation import CONFIDENCE, Evaluation
from .ledger import Candidate, Ledger
from .search import Knob, Search, import_optuna
from .setup import Setup

LEAST_SPEED_UP, LEAST_EASING = 1.02, 1.1  # smaller gains are not worth a variant


@dataclass(frozen=True)
class Tuning:
    """`before` and `after` are the defaults and the winner, on seeds that the search never saw."""

    knobs: Mapping[str, Knob]
    changes: Candidate
    indifferent: list[str]
    before: Evaluation
    after: Evaluation
    episodes: int
    resumed_episodes: int

    @property
    def speed_up(self) -> float:
        return (self.before.mean_seconds + 1e-9) / (self.after.mean_seconds + 1e-9)

    @property
    def gain(self) -> str:
        """How the winner is better, beyond chance and with no loss of success; or empty."""
        if self.after.successes < self.before.successes:
            return ""
        if self._lower(lambda episode: not episode.success, of_successes=False):
            return "succeeds more often"
        if self.speed_up >= LEAST_SPEED_UP and self._lower(attrgetter("seconds")):
            return f"is {self.speed_up:.2f} times as fast"
        gentler = self.before.mean_force_n >= LEAST_EASING * self.after.mean_force_n
        if gentler and self.speed_up >= 1 and self._lower(attrgetter("force_n")):
            return "is gentler"
        return ""

    def _lower(self, measure: Callable[[Any], float], of_successes: bool = True) -> bool:
        """A sign test, seed by seed."""
        from scipy.stats import binomtest  # slow to import, and `evaluate` has no use for it

        differences = [
            measure(new) - measure(old)
            for old, new in zip(self.before.episodes, self.after.episodes, strict=True)
            if (old.success and new.success) or not of_successes
        ]
        wins, unequal = sum(each < 0 for each in differences), sum(map(bool, differences))
        return wins > 0 and binomtest(wins, unequal, alternative="greater").pvalue < 1 - CONFIDENCE

    def evidence(self) -> str:
        setup, episodes = self.after.setup, self.after.episodes
        task = Path(setup.task).stem
        verdict = f"A tuned {task} that {self.gain} in simulation."
        lines = [
            verdict if self.gain else f"Nothing was found that is really better than {task}.",
            "",
            (
                f"These figures are simulated ({setup.engine.backend}, scene {setup.scene.name}, "
                f"hand {setup.hand.name} at {setup.hand.control_hz:g} Hz); nothing here has run on "
                f"a physical hand. They are for seeds {episodes[0].seed} to {episodes[-1].seed}, "
                "which the search never saw."
            ),
            "",
        ]
        for name, found in (("Defaults", self.before), ("Tuned", self.after))[
            : 1 + bool(self.changes)
        ]:
            lines += [
                f"{name}: {found.headline()},",
                f"  in {found.mean_seconds:.1f} s, with a peak force of {found.mean_force_n:.0f} N",
            ]
        if held := [f"{name}={value}" for name, value in self.before.overrides.items()]:
            lines.append(f"Held throughout, also for the defaults: {', '.join(held)}")
        lines.append("")
        for name, value in self.changes.items():
            lines.append(f"{name}: {self.knobs[name].default:g} -> {value:g}")
        rest = [name for name in self.knobs if name not in (*self.changes, *self.indifferent)]
        for label, names in (("Made no difference", self.indifferent), ("No gain found", rest)):
            if names:
                lines.append(f"{label}, so left at their defaults: {', '.join(names)}")
        return "\n".join(textwrap.fill(line, 80) for line in lines).strip()

    def summary(self) -> dict[str, Any]:
        return {
            "better": bool(self.gain),
            "changes": self.changes,
            "no_difference": self.indifferent,
            "speed_up": self.speed_up,
            "defaults": self.before.summary(),
            "tuned": self.after.summary(),
            "episodes": self.episodes,
            "resumed_episodes": self.resumed_episodes,
        }


def tune(
    task: Path | str,
    *,
    fields: Sequence[str] = (),
    trials: int = 72,
    episodes: int = 12,
    confirm: int = 256,
    seed: int = 0,
    overrides: Mapping[str, Any] | None = None,
    scene: Scene | Path | str | None = None,
    hand: HandConfig | str | None = None,
    control_hz: float | None = None,
    backend: str = "mujoco",
    device: str | None = None,
    ray: str | None = None,
    batch: int | None = None,
    keep_study: bool = False,
    on_progress: Callable[[str, float], None] = lambda _, __: None,
) -> Tuning:
    """Optuna gets `trials` of `episodes` each, and the winner is judged on `confirm` more.

    `overrides` are held fixed. `on_progress` is given the stage and its share done. If it raises,
    or the process ends, the same call carries on from there. With `keep_study`, it also finds a
    finished study, and simulates nothing again.
    """
    check_range("trials", trials, 0, 10_000)
    check_range("episodes", episodes, 1, 1000)
    check_range("confirm", confirm, 8, 100_000)
    check_range("seed", seed, 0, MOST_SEED)
    import_optuna()
    fixed = dict(overrides or {})
    setup = Setup.of(task, scene, hand, control_hz, Engine(backend, device))
    knobs = _knobs(setup, fields, fixed)
    if not setup.plan(fixed).steps[-1].goals:
        raise HandError(
            f"the scene {setup.scene.name} has no goals for {task}, so nothing could tell a "
            "quicker run from one that skips the work; add some to a scene of your own"
        )
    defaults = {name: knob.default for name, knob in knobs.items()}
    with open_player(setup, ray, batch) as player:
        ledger = Ledger(player, defaults, fixed, _takes_tensors(setup, knobs, fixed), on_progress)
        search = Search(ledger, knobs, seed, episodes)
        winner, indifferent = search.run(trials)
        unseen = range(search.first_unseen_seed, search.first_unseen_seed + confirm)
        [before], [after] = (
            ledger.play(f"confirming the {name}", [candidate], unseen, MOST_SECONDS)
            for name, candidate in (("defaults", {}), ("winner", winner))
        )
    if not keep_study:
        ledger.path.unlink(missing_ok=True)
    return Tuning(knobs, winner, indifferent, before, after, ledger.episodes, ledger.resumed)


def _knobs(setup: Setup, chosen: Sequence[str], fixed: Mapping[str, Any]) -> dict[str, Knob]:
    with open_job(setup.task) as job:
        if job.document:
            raise HandError(f"{setup.task} is a flow; tune one of its tasks")
        name = job.flow.task.name
        ranges, cfg, earlier = tasks.tunables(name), tasks.config(name), followed_task(name)
        hints = get_type_hints(type(cfg))
        shared = settable_fields(tasks.config(earlier)) if earlier else {}
    # The goals must not change, nor the task that comes first.
    in_goals = [field for key in setup.scene.goals for field in settings_of(key)]
    knobs = {
        field: Knob(default, low, high, hints[field] is int)
        for field, (default, low, high) in ranges.items()
        if low < high and isinstance(default, int | float)
        if field not in (*fixed, *shared, *in_goals)
    }
    for field in chosen:
        if field not in knobs:
            raise UnknownNameError("field to tune,", field, knobs)
    # A whole number is a count of cycles or strokes: fewer is less work, not quicker work.
    searched = chosen or [field for field, knob in knobs.items() if not knob.whole]
    if not searched:
        counts = f", but for the counts {', '.join(knobs)}, which --fields must name" * bool(knobs)
        raise HandError(f"{name} has no field with a tune range to search{counts}")
    return {field: knobs[field] for field in searched}


def _takes_tensors(setup: Setup, knobs: Mapping[str, Knob], fixed: Mapping[str, Any]) -> bool:
    """A task that branches on a field in Python has to have a batch for each candidate."""
    pairs = {name: torch.tensor([knob.default] * 2) for name, knob in knobs.items()}
    try:
        setup.plan({**fixed, **pairs}, n_envs=2)
    except HandError:
        return False
    return True
