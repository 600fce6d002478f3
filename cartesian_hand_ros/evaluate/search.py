"""The search: for success first, then for cycle time and gentleness."""

import math
import warnings
from collections.abc import Iterator, Mapping
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from ..errors import needing_extra
from ..sim.runs import MOST_SECONDS
from .evaluation import Evaluation
from .ledger import Candidate, Ledger

GENTLENESS = 0.1  # halving the force is worth 7 % of the cycle time
FAILURE = 10.0  # one costs more than any gain in time or force
NO_DIFFERENCE = 0.01  # of the cost, which is about a share of the cycle time
PATIENCE = 2.0  # times the defaults' longest episode
ROUND, SHORTLIST = 24, 8  # candidates
SHORTLIST_EPISODES, MARGIN_EPISODES = 4, 12  # times those of a trial
# Shares of the winner's changes. The first to hold is the margin of the next.
RUNGS = (1.15, 1.0, 0.85, 0.7, 0.55, 0.4, 0.25)


class Knob(NamedTuple):
    default: float
    low: float
    high: float
    whole: bool = False

    def fit(self, value: float) -> float:
        """In range, and with no more digits than mean something."""
        digits = 2 - math.floor(math.log10(self.high - self.low))
        rounded = round(value) if self.whole else round(float(value), digits)
        return min(max(rounded, self.low), self.high)


def cost(played: Evaluation) -> float:
    failures = len(played.episodes) - played.successes
    if not played.successes:
        return FAILURE * (failures + 1)
    gentleness = GENTLENESS * math.log1p(played.mean_force_n)
    return FAILURE * failures + math.log(played.mean_seconds + 0.01) + gentleness


class Search:
    """Each stage judges its candidates on the same seeds, which no earlier stage has seen."""

    def __init__(self, ledger: Ledger, knobs: Mapping[str, Knob], seed: int, episodes: int) -> None:
        self._ledger, self._knobs, self._seed = ledger, knobs, seed
        counts = (episodes, SHORTLIST_EPISODES * episodes, MARGIN_EPISODES * episodes)
        ends = list(accumulate(counts, initial=seed))
        self._trial_seeds, self._shortlist_seeds, self._margin_seeds = map(range, ends, ends[1:])
        self.first_unseen_seed = ends[-1]
        [defaults] = ledger.play("trying the defaults", [{}], self._trial_seeds, MOST_SECONDS)
        longest = max(episode.seconds for episode in defaults.episodes)
        self._most_seconds = PATIENCE * longest + 1 if defaults.successes else MOST_SECONDS
        self._usual = cost(defaults)
        self._tried: list[tuple[float, Candidate]] = [(self._usual, {})]

    def run(self, trials: int) -> tuple[Candidate, list[str]]:
        """The winner, and the fields that made no difference."""
        probes = self._try("one field at a time", list(self._probes()))
        self._try("the best of those together", _combinations(probes, self._usual))
        self._explore(trials)
        winner = self._with_margin(self._pruned(self._best()))
        felt = {
            name
            for found, probe in probes
            for name in probe
            if abs(found - self._usual) > NO_DIFFERENCE
        }
        return winner, [name for name in self._knobs if name not in (*felt, *winner)]

    def _probes(self) -> Iterator[Candidate]:
        for name, knob in self._knobs.items():
            ends, shares = (knob.low, knob.high), (0.2, 0.5, 1)
            values = {knob.fit(_towards(knob.default, end, s)) for end in ends for s in shares}
            yield from ({name: value} for value in sorted(values - {knob.default}))

    def _explore(self, trials: int) -> None:
        optuna = import_optuna()
        space = {
            name: optuna.distributions.FloatDistribution(
                min(knob.low, knob.default), max(knob.high, knob.default)
            )
            for name, knob in self._knobs.items()
        }
        sampler = optuna.samplers.TPESampler(seed=self._seed % 2**32, constant_liar=True)
        study = optuna.create_study(sampler=sampler)
        defaults = {name: knob.default for name, knob in self._knobs.items()}
        for found, candidate in self._tried:
            params = defaults | candidate
            study.add_trial(optuna.create_trial(params=params, distributions=space, value=found))
        for start in range(0, trials, ROUND):
            asked = [study.ask(space) for _ in range(min(ROUND, trials - start))]
            stage = f"trials {start + 1} to {start + len(asked)} of {trials}"
            tried = self._try(stage, [self._changes(trial.params) for trial in asked])
            for trial, (found, _) in zip(asked, tried, strict=True):
                study.tell(trial, found)

    def _best(self) -> Candidate:
        ranked = sorted(self._tried, key=lambda pair: pair[0])
        shortlist = [{}, *(candidate for _, candidate in ranked[:SHORTLIST])]
        costs = self._costs("the shortlist", shortlist, self._shortlist_seeds)
        return shortlist[costs.index(min(costs))]

    def _pruned(self, best: Candidate) -> Candidate:
        """Without the changes that it does as well without."""
        stage, seeds = "which fields matter", self._shortlist_seeds
        whole, *costs = self._costs(stage, [best, *(_without(best, name) for name in best)], seeds)
        spare = sorted(
            (found, name)
            for name, found in zip(best, costs, strict=True)
            if found <= whole + NO_DIFFERENCE
        )
        # Changes that are spare one by one may not be so all together.
        names = [name for _, name in spare]
        while names:
            [found] = self._costs(stage, [_without(best, *names)], seeds)
            if found <= whole + 2 * NO_DIFFERENCE:
                break
            names.pop()
        return _without(best, *names)

    def _with_margin(self, winner: Candidate) -> Candidate:
        """A search ends at the edge of failure, so step back until going further is safe too."""

        def successes(candidate: Candidate) -> int:
            seeds, limit = self._margin_seeds, self._most_seconds
            return self._ledger.play("a margin", [candidate], seeds, limit)[0].successes

        if not winner:
            return {}
        rungs = [
            self._changes(
                {name: _towards(self._knobs[name].default, winner[name], share) for name in winner}
            )
            for share in RUNGS
        ]
        enough = max(successes({}), successes(rungs[1]))
        for further, candidate in pairwise(rungs):
            if successes(further) >= enough and successes(candidate) >= enough:
                return candidate
        return max([*rungs[1:], {}], key=successes)

    def _changes(self, values: Mapping[str, float]) -> Candidate:
        fitted = {name: self._knobs[name].fit(value) for name, value in values.items()}
        return {name: value for name, value in fitted.items() if value != self._knobs[name].default}

    def _try(self, stage: str, candidates: list[Candidate]) -> list[tuple[float, Candidate]]:
        costs = self._costs(stage, candidates, self._trial_seeds)
        tried = list(zip(costs, candidates, strict=True))
        self._tried += [pair for pair in tried if pair not in self._tried]
        return tried

    def _costs(self, stage: str, candidates: list[Candidate], seeds: range) -> list[float]:
        return list(map(cost, self._ledger.play(stage, candidates, seeds, self._most_seconds)))


def import_optuna() -> Any:
    with needing_extra("tune", "tuning"):
        import optuna
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    warnings.filterwarnings("ignore", category=optuna.exceptions.ExperimentalWarning)
    return optuna


def _combinations(probes: list[tuple[float, Candidate]], usual: float) -> list[Candidate]:
    """The best change with the next best, then with the third too, and so on; and then all of
    them but one, since one may spoil the rest."""
    helpful: Candidate = {}
    for found, probe in sorted(probes, key=lambda pair: pair[0]):
        if found < usual - NO_DIFFERENCE / 2:
            helpful |= _without(probe, *helpful)
    growing = [dict(list(helpful.items())[:count]) for count in range(2, len(helpful) + 1)]
    return growing + [_without(helpful, name) for name in helpful]


def _towards(start: float, end: float, share: float) -> float:
    return start + share * (end - start)


def _without(candidate: Candidate, *names: str) -> Candidate:
    return {name: value for name, value in candidate.items() if name not in names}
