"""How often each confidence interval holds the truth. Prints the tables of docs/confidence-interval.md.

Name parts to run only those: methods, families, comparisons.
"""

import sys

import numpy as np
import simulations as sim
import statsmodels.api as sm

import calibkit as ck
from calibkit.stats.paired import mean_intervals
from calibkit.stats.resampling import percentile_intervals

STUDIES, SLOW_STUDIES, CONTESTS = 10_000, 1000, 2000


def percentile_bootstrap(x, n):
    random = np.random.RandomState(0)
    studies = np.stack([n, x], axis=2).astype(float)
    return np.array([percentile_intervals(sums, 2000, 0.95, random)[1:, 0] for sums in studies]).T


def cluster_robust(x, n):
    limits = []
    for covered, total in zip(x, n, strict=True):
        patient = np.repeat(np.arange(len(total)), total)
        hit = np.arange(len(patient)) < (total.cumsum() - total + covered)[patient]
        model = sm.OLS(hit.astype(float), np.ones(len(hit)))
        limits.append(model.fit(cov_type="cluster", cov_kwds={"groups": patient}, use_t=True).conf_int()[0])
    return np.clip(limits, 0, 1).T


def without_the_rule(table):
    """The interval of `ck.compare`, however few patients have a miss."""
    score = ck.interval_score(table.observed, table.lower, table.upper, level=table.level[0]).reshape(2, -1)
    cases = table[table.method == 0]
    sums, n = np.bincount(cases.patient, score[1] - score[0]), np.bincount(cases.patient)
    study = cases.groupby("patient").study.first().to_numpy()
    return mean_intervals(sums, n, study, study.max() + 1)[1:]


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    row(":--", *["--:"] * (len(cells) - 1))


def methods():
    header("Method", "Worst design", "Worst with 60 patients", "Mean over designs", "Mean width")
    for name, interval, studies in (
        ("Wilson on rows", sim.wilson_on_rows, STUDIES),
        ("Percentile bootstrap of patients (`ck.bootstrap`)", percentile_bootstrap, SLOW_STUDIES),
        ("Cluster-robust t interval (statsmodels)", cluster_robust, SLOW_STUDIES),
        ("**The default** (`ck.summarize`)", sim.default_interval, STUDIES),
    ):
        result = sim.performance(interval, sim.FAMILIES["Main designs"], studies)
        held = result.held.min(), result.held[result.patients == 60].min(), result.held.mean()
        row(name, *(f"{share:.1%}" for share in held), f"{result.width.mean():.3f}")


def families():
    header("Family", "Designs", "Wilson on rows", "Default", 'Default, `weight="patient"`')
    runs = (
        (sim.wilson_on_rows, "forecast"),
        (sim.default_interval, "forecast"),
        (sim.default_interval, "patient"),
    )
    for name, family in (sim.FAMILIES | sim.WEAK_SPOT).items():
        worst = [sim.performance(interval, family, STUDIES, weight).held.min() for interval, weight in runs]
        row(name, len(family), *(f"{share:.1%}" for share in worst))


def comparisons():
    header("Rows per patient", "Rival's width", "Wrong winner, worst design", "Interval missed, worst design")
    few, close = (8, 20, 60), (0.95, 1.05)
    for name, interval, family in (
        ("1", sim.compared, sim.contests("one")),
        ("5", sim.compared, sim.contests("five")),
        ("2 or more, 5 on average", sim.compared, sim.contests("geometric")),
        ("1, or 15 for a fifth of patients", sim.compared, sim.contests("mostly one")),
        ("2, and one patient with 40", sim.compared, sim.contests("one dominant")),
        ("1", sim.compared, sim.contests("one", few, close)),
        ("5", sim.compared, sim.contests("five", few, close)),
        ("1, without the rule of five patients", without_the_rule, sim.contests("one")),
    ):
        result = sim.verdicts(interval, family, CONTESTS)
        stretches = f"{result.stretch.min():g} to {result.stretch.max():g}"
        row(name, stretches, f"{result.wrong.max():.1%}", f"{result.missed.max():.1%}")


if __name__ == "__main__":
    for part in (methods, families, comparisons):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
