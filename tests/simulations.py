"""Simulated studies with a known truth, for checking that the confidence intervals are calibrated.

The tests assert bounds on these, and benchmarks/calibration.py prints them as tables.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

import calibkit as ck
from calibkit.stats.confidence import patient_intervals

ROWS = {
    "five": lambda random, shape: np.full(shape, 5),
    "geometric": lambda random, shape: 1 + random.geometric(0.25, shape),
    "two": lambda random, shape: np.full(shape, 2),
    "twenty": lambda random, shape: np.full(shape, 20),
    "mostly one": lambda random, shape: np.where(random.uniform(size=shape) < 0.2, 15, 1),
    "one dominant": lambda random, shape: np.where(np.indices(shape)[1] == 0, 40, 2),
    "one": lambda random, shape: np.full(shape, 1),
}


def beta(random, n, correlation, coverage):
    """Each patient has their own rate, from a beta distribution."""
    spread = 1 / correlation - 1 if correlation else None
    rate = random.beta(coverage * spread, (1 - coverage) * spread, n.shape) if spread else coverage
    return random.binomial(n, rate)


def shared_error(random, n, correlation, coverage):
    """Normal forecast errors share a patient effect, and the patient's misses fall on one side."""
    z, effect = stats.norm.ppf((1 + coverage) / 2), np.sqrt(correlation) * random.normal(size=n.shape)
    own = stats.norm(effect, np.sqrt(1 - correlation))
    return random.binomial(n, own.cdf(z) - own.cdf(-z))


def runs(random, n, correlation, coverage):
    """Each row repeats the one before with chance `correlation`, so that misses come in runs."""
    x, hit = np.zeros(n.shape, dtype=int), random.uniform(size=n.shape) < coverage
    for row in range(n.max()):
        x += hit & (row < n)
        fresh = random.uniform(size=n.shape) >= correlation
        hit[fresh] = random.uniform(size=fresh.sum()) < coverage
    return x


def failing_subgroup(random, n, correlation, coverage):
    """Some patients are always missed, and the others are alike. Their share sets the correlation."""
    usual = coverage + correlation * (1 - coverage)
    return random.binomial(n, np.where(random.uniform(size=n.shape) < coverage / usual, usual, 0))


def long_stays(random, n, correlation, coverage):
    """A patient's chance of a miss grows with their number of rows, so the two weightings differ."""
    return beta(random, n, correlation, 1 - np.minimum((1 - coverage) * n / n.mean(), 0.9))


class Design(NamedTuple):
    patients: int
    rows: str
    correlation: float
    coverage: float
    dependence: object = beta

    def simulate(self, studies, seed):
        """Covered and total forecasts, with a row per study and a column per patient."""
        random = np.random.RandomState(seed)
        n = ROWS[self.rows](random, (studies, self.patients))
        return self.dependence(random, n, self.correlation, self.coverage), n

    def truth(self, x, n, weight):
        """The true coverage. For long stays it is taken from all the studies together."""
        if self.dependence is not long_stays:
            return self.coverage
        return x.sum() / n.sum() if weight == "forecast" else np.mean(x / n)


def designs(rows=("five", "geometric"), correlations=(0, 0.2, 0.5), dependence=beta):
    grid = product((8, 20, 60), rows, correlations, (0.5, 0.8, 0.9, 0.95))
    return [Design(*settings, dependence) for settings in grid]


FAMILIES = {
    "Main designs": designs(),
    "Correlation 0.9": designs(correlations=[0.9]),
    "Shared normal error": designs(correlations=[0.5, 0.8], dependence=shared_error),
    "Misses in runs": designs(correlations=[0.3, 0.7], dependence=runs),
    "2 rows each": designs(rows=["two"]),
    "20 rows each": designs(rows=["twenty"]),
    "1 row, or 15 for a fifth of patients": designs(rows=["mostly one"]),
    "2 rows, and one patient with 40": designs(rows=["one dominant"]),
    "1 row each (plain Wilson)": designs(rows=["one"], correlations=[0]),
    "Patients with more rows are missed more": designs(rows=["geometric"], dependence=long_stays),
    "A subgroup that is always missed": designs(correlations=[0.2, 0.5], dependence=failing_subgroup),
}
WEAK_SPOT = {"The same, with 20 rows each": designs(["twenty"], [0.2, 0.5], failing_subgroup)}


def default_interval(x, n, weight="forecast"):
    study = np.indices(x.shape)[0].ravel()
    result = patient_intervals(x.ravel(), n.ravel(), study, len(x), weight=weight)
    return result.low, result.high


def wilson_on_rows(x, n):
    return ck.wilson_interval(x.sum(axis=1), n.sum(axis=1))


def performance(interval, family, studies, weight="forecast"):
    """Per design, the share of studies whose interval held the true coverage, and its mean width."""
    results = []
    for seed, design in enumerate(family):
        x, n = design.simulate(studies, seed)
        low, high = interval(x, n) if weight == "forecast" else interval(x, n, weight)
        truth = design.truth(x, n, weight)
        held = (low <= truth) & (truth <= high)
        results.append({**design._asdict(), "held": held.mean(), "width": (high - low).mean()})
    return pd.DataFrame(results)


class Contest(NamedTuple):
    """A calibrated baseline for log-normal outcomes, against a rival `stretch` times as wide in logs."""

    patients: int
    rows: str
    level: float
    stretch: float

    SPREAD, BETWEEN, SHARED = 0.4, 0.3, 0.5  # SD of log errors, SD of log medians, correlation of errors

    def bounds(self, stretch):
        return np.exp(np.array([-1, 1]) * stretch * self.SPREAD * stats.norm.ppf((1 + self.level) / 2))

    def true_difference(self):
        """The rival's expected score minus the baseline's, from the log-normal's partial means."""
        s, scores = self.SPREAD, []
        for lower, upper in (self.bounds(self.stretch), self.bounds(1)):
            a, b, mean = np.log(lower) / s, np.log(upper) / s, np.exp(s**2 / 2)
            below = lower * stats.norm.cdf(a) - mean * stats.norm.cdf(a - s)
            above = mean * stats.norm.sf(b - s) - upper * stats.norm.sf(b)
            scores.append(upper - lower + 2 / (1 - self.level) * (below + above))
        return np.exp(self.BETWEEN**2 / 2) * (scores[0] - scores[1])

    def simulate(self, studies, seed):
        """One forecast table, with a column `study`."""
        random = np.random.RandomState(seed)
        patient = np.repeat(
            np.arange(studies * self.patients), ROWS[self.rows](random, (studies, self.patients)).ravel()
        )
        median, effect = random.normal(size=(2, studies * self.patients))[:, patient]
        median = np.exp(self.BETWEEN * median)
        error = np.sqrt(self.SHARED) * effect + np.sqrt(1 - self.SHARED) * random.normal(size=len(patient))
        cases = pd.DataFrame({"study": patient // self.patients, "patient": patient, "level": self.level})
        cases = cases.assign(sample=cases.index, observed=median * np.exp(self.SPREAD * error))
        bounds = self.bounds(1), self.bounds(self.stretch)
        parts = [
            cases.assign(method=i, lower=median * a, upper=median * b) for i, (a, b) in enumerate(bounds)
        ]
        return pd.concat(parts, ignore_index=True)


def contests(rows, patients=(8, 20, 60, 200), stretches=(0.6, 0.8, 1.2, 1.5)):
    return [Contest(*settings) for settings in product(patients, [rows], (0.5, 0.8, 0.9, 0.95), stretches)]


def compared(table):
    result = ck.compare(table, baseline=0, on="sample", by="study")
    return result.difference_low, result.difference_high


def verdicts(interval, family, studies):
    """Per contest, the shares of all studies with each result. The calibrated baseline is the true winner."""
    results = []
    for seed, contest in enumerate(family):
        (low, high), truth = interval(contest.simulate(studies, seed)), contest.true_difference()
        shares = {
            "judged": low <= high,
            "right": low > 0,
            "wrong": high < 0,
            "missed": (truth < low) | (high < truth),
        }
        results.append(contest._asdict() | {name: np.mean(share) for name, share in shares.items()})
    return pd.DataFrame(results)
