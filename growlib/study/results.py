"""What a study found: medians, win rates, and 95% intervals for both (chapter 4)."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import scipy  # loads scipy.stats, which is slow to import, only when it is first used

from growlib import checks
from growlib.checks import Array
from growlib.network import Network
from growlib.tables import Table
from growlib.training import Fit

Outcome: TypeAlias = Fit | Network
Score: TypeAlias = Callable[[Array, Array], float]


class Trial(NamedTuple):
    """One seed's data."""

    X: Array
    y: Array
    X_test: Array
    y_test: Array


class Summary(NamedTuple):
    """One method's scores. With under six seeds the median's interval is unbounded."""

    median: float
    quartiles: tuple[float, float]
    interval: tuple[float, float]


class Comparison(NamedTuple):
    """A method against a baseline, seed by seed. A tie is not a win."""

    wins: int
    ties: int
    win_rate: float
    interval: tuple[float, float]


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """For each method's name, an outcome and a score for each seed. Lower scores are better."""

    seeds: list[int]
    trials: list[Trial]
    outcomes: dict[str, list[Outcome]]
    scores: dict[str, Array]
    _score: Score | None = None  # what gave the scores, if that is known

    def summary(self, name: str) -> Summary:
        """The median score, the quartiles, and the order-statistic interval for the median."""
        scores = self._scores(name)
        low, high = scipy.stats.quantile_test(scores, p=0.5).confidence_interval()
        interval = (-np.inf, np.inf) if np.isnan(low) else (float(low), float(high))
        lower, median, upper = (_quantile(scores, q) for q in (0.25, 0.5, 0.75))
        return Summary(median, (lower, upper), interval)

    def median(self, name: str) -> float:
        return _quantile(self._scores(name), 0.5)

    def compare(self, name: str, baseline: str) -> Comparison:
        """How often `name` beats `baseline` on the same seed, with the exact binomial interval."""
        ours, theirs = self._scores(name), self._scores(baseline)
        wins, ties = int(np.sum(ours < theirs)), int(np.sum(ours == theirs))
        low, high = scipy.stats.binomtest(wins, len(ours)).proportion_ci()
        return Comparison(wins, ties, wins / len(ours), (float(low), float(high)))

    def median_run(self, name: str) -> int:
        """The position of the run with the middle score; of two middle runs, the worse."""
        return int(np.argsort(self._scores(name), kind="stable")[len(self.seeds) // 2])

    def networks(self, name: str) -> list[Network]:
        """The network that a method gave on each seed."""
        outcomes = checks.choice("method", name, self.outcomes)
        return [outcome.network if isinstance(outcome, Fit) else outcome for outcome in outcomes]

    def select(self, first: str, *others: str) -> "Study":
        """The study with only these methods, in this order."""
        names = (first, *others)
        scores = {name: self._scores(name) for name in names}
        return replace(self, outcomes={name: self.outcomes[name] for name in names}, scores=scores)

    def __or__(self, other: "Study") -> "Study":
        """Join two studies of the same trials, as for dicts. They must have the same score.

        A pickled or copied study forgets its score function, so two such studies are not checked.
        """
        if self.seeds != other.seeds or not all(
            np.array_equal(ours, theirs)
            for pair in zip(self.trials, other.trials, strict=True)
            for ours, theirs in zip(*pair, strict=True)
        ):
            raise ValueError("only studies with the same task and seeds can be joined")
        if self._score is None:
            self._check_scored_by(other._score)
        else:
            other._check_scored_by(self._score)
        outcomes, scores = self.outcomes | other.outcomes, self.scores | other.scores
        return Study(self.seeds, self.trials, outcomes, scores, self._score or other._score)

    def table(self, baseline: str | None = None) -> Table:
        """A row for each method. Wins are against `baseline`, by default the first method."""
        baseline = next(iter(self.scores)) if baseline is None else baseline
        rows = []
        for name, scores in self.scores.items():
            median, quartiles, interval = self.summary(name)
            _, ties, rate, (low, high) = self.compare(name, baseline)
            wins = f"{rate:.0%} ({low:.0%} to {high:.0%})" + (f", {ties} tied" if ties else "")
            diverged = np.count_nonzero(scores == np.inf)
            rows.append(
                [
                    f"{name} ({diverged} diverged)" if diverged else name,
                    f"{_short(median)} ({_span(interval)})",
                    _span(quartiles),
                    "baseline" if name == baseline else wins,
                ]
            )
        return Table(["method", "median (95% interval)", "quartiles", "wins (95% interval)"], rows)

    def __repr__(self) -> str:
        return repr(self.table())

    def _repr_html_(self) -> str:
        return self.table()._repr_html_()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_score": None}  # a lambda cannot be pickled

    def _check_scored_by(self, score: Score | None) -> None:
        """Raise ValueError unless `score` gives this study's scores. It may be another function."""
        if score is None or score is self._score:
            return
        for name, outcomes in self.outcomes.items():
            runs = zip(outcomes, self.trials, strict=True)
            again = [score_outcome(outcome, trial, score) for outcome, trial in runs]
            if not np.allclose(again, self.scores[name], rtol=1e-6, atol=0):
                raise ValueError(
                    f"the studies do not have the same score: the other one's gives {name!r} "
                    "different numbers, so wins between them would mean nothing",
                )

    def _scores(self, name: str) -> Array:
        return checks.choice("method", name, self.scores)


def score_outcome(outcome: Outcome, trial: Trial, score: Score) -> float:
    """The score on the trial's test data, or infinity for a run that diverged."""
    if isinstance(outcome, Fit):
        if outcome.diverged:
            return np.inf
        outcome = outcome.network
    predicted = checks.instance("what a method returns", outcome, Network)(trial.X_test)
    if not np.isfinite(predicted).all():
        return np.inf
    value = float(score(predicted, trial.y_test.copy()))
    if np.isnan(value):
        raise ValueError("score returned NaN, which cannot be ranked; return a number or infinity")
    return value


def _quantile(scores: Array, q: float) -> float:
    below, above = (np.quantile(scores, q, method=side) for side in ("lower", "higher"))
    if below == above or above == np.inf:  # interpolating toward infinity would give NaN
        return float(above)
    return float(np.quantile(scores, q))


def _short(value: float) -> str:
    return f"{value:.0f}" if 100 <= abs(value) < 1e7 else f"{value:.3g}"


def _span(ends: tuple[float, float]) -> str:
    return f"{_short(ends[0])} to {_short(ends[1])}"
