"""Lesson 10, phenobarbital in newborns: its explorer and its checks."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy import stats

import calibkit as ck
from calibkit import controls
from calibkit_course.cases import drawn
from calibkit_course.studies import draw_timeline

WORST_MISS = 18
METHODS = ["bayesian", "map", "latent"]


def newborn() -> ck.Explorer:
    """Any newborn's band, as their samples arrive."""
    babies = ck.pk.phenobarbital_data().dropna(subset="observed").groupby("patient")
    counts, weights = babies.size().to_dict(), babies["weight"].first().to_dict()
    ck.pk.phenobarbital_forecasts(range(1, 11))  # fits the model of every fold now, so no baby has to wait

    def draw(ax: Axes, samples: int, patient: int, method: str) -> str:
        samples = min(samples, counts[patient])
        timeline = ck.pk.newborn_timeline(patient, samples=samples, method=method)
        draw_timeline(ax, timeline, top=60)
        seen = f"Samples seen: {samples} of {counts[patient]} (filled marks)."
        who = f"Baby {patient}, {weights[patient]:g} kg. {seen}"
        if samples == counts[patient]:
            return f"{who} Covered: {timeline.covered.sum()}."
        i = timeline.sample[samples]
        return (
            f"{who} The next, at day {timeline.time[i]:.2f}, is forecast as {timeline.lower[i]:.1f} to "
            f"{timeline.upper[i]:.1f} mg/L. It will read {timeline.observed[samples]:g}."
        )

    settings = {
        "samples": controls.slider("Samples seen", 1, 0, max(counts.values())),
        "patient": controls.menu("Baby", WORST_MISS, list(counts)),
        "method": controls.menu("Method", METHODS[0], METHODS),
    }
    return ck.Explorer(draw, settings, ahead=True)


EXPLORERS = [newborn]


FITTED, HELD_OUT, LEVEL = range(1, 31), range(31, 60), 0.8


def _concentration(time: float, dose_time: Any, dose: Any, clearance: float, volume: float) -> Any:
    given = dose_time < time
    return np.sum(dose[given] / volume * np.exp(-clearance / volume * (time - dose_time[given])))


def _record(random: np.random.RandomState, n: int) -> tuple[float, Any, Any, float, float]:
    """Doses are given on the hour, and the sample is taken between two hours."""
    dose_time = np.sort(random.choice(120, n, replace=False)).astype(float)
    time = float(random.choice(dose_time)) + 0.5
    clearance, volume = round(random.uniform(0.005, 0.03), 3), round(random.uniform(0.6, 3), 1)
    return time, dose_time, random.uniform(2, 30, n).round(1), clearance, volume


def _comparison(both: pd.DataFrame) -> ck.Number:
    """MAP minus Bayesian, by every method that the lessons teach."""
    scored = both.assign(score=ck.interval_score(both.observed, both.lower, both.upper, level=LEVEL))
    scores = scored.pivot(index=["patient", "case"], columns="method", values="score")
    rows = scores["map"] - scores["bayesian"]
    patients = rows.groupby("patient")
    means, sums, sizes = (np.asarray(column) for column in (patients.mean(), patients.sum(), patients.size()))
    k = len(means)
    picked = np.random.RandomState(0).randint(k, size=(10_000, k))
    robust_se = stats.sem(sums - rows.mean() * sizes) / sizes.mean()

    def around(mean: float, se: float, n: int) -> list[list[float]]:
        """The mean and its limits, by each usual multiplier of a standard error from n units."""
        return [[mean, mean - z * se, mean + z * se] for z in (stats.t.ppf(0.975, n - 1), 1.96, 2)]

    def right(result: Any, tolerance: float = 0.05) -> ck.Number:
        """The methods' results lie too close together for a reply to say which one was used."""
        finding = "includes" if result[1] <= 0 <= result[2] else "excludes"
        said = f"MAP scored worse in this sample, and the confidence interval {finding} zero."
        return ck.Number(result, said, unit="mg/L", tolerance=(0.05, tolerance, tolerance))

    def bootstrap(mean: float, resampled: Any) -> ck.Number:
        limits = np.quantile(resampled, [0.025, 0.975])
        chance = 0.3 * resampled.std()  # over three SDs of a limit from 1,000 resamples
        return right([mean, *limits], chance)

    paired = ck.compare(both, baseline="bayesian").iloc[0]
    compared = right(paired[["difference", "difference_low", "difference_high"]].tolist())
    others = [
        *map(right, around(rows.mean(), stats.sem(means), k)),
        *map(right, around(rows.mean(), robust_se, k)),
        *map(right, around(means.mean(), stats.sem(means), k)),
        bootstrap(rows.mean(), sums[picked].sum(axis=1) / sizes[picked].sum(axis=1)),
        bootstrap(means.mean(), means[picked].mean(axis=1)),
    ]
    on_rows = "That takes the rows as independent, but some babies have several. The unit is the patient."
    coarse = "Give two decimals. With one, this could be an interval that takes the rows as independent."
    # numpy's SD divides by n, and that of pandas by n - 1
    by_rows = [each for ddof in (0, 1) for each in around(rows.mean(), stats.sem(rows, ddof=ddof), len(rows))]
    return replace(
        compared,
        also=others,
        slips=[
            *(
                (
                    -np.array(method.answer)[[0, 2, 1]],
                    "That is Bayesian minus MAP. Subtract the other way round.",
                )
                for method in [compared, *others]
            ),
            (
                paired[["ratio", "ratio_low", "ratio_high"]].tolist(),
                "That is the ratio of the scores. Give their difference, in mg/L.",
            ),
            *((result, on_rows) for result in by_rows),
            *((np.round(result, 1), coarse) for result in by_rows),
        ],
        hints=[
            "Use ck.compare, with a baseline.",
            "Read its difference, difference_low and difference_high.",
        ],
    )


def questions() -> dict[str, ck.Question]:
    """The questions by id."""
    table = ck.pk.phenobarbital_forecasts(HELD_OUT, prior=ck.pk.fit_population(FITTED))
    data = ck.pk.phenobarbital_data().set_index("patient").loc[list(HELD_OUT)]
    offered, rival, at_90 = (
        ck.summarize(table[table.method == method], level=level).iloc[0]
        for method, level in [("map", LEVEL), ("bayesian", LEVEL), ("map", 0.9)]
    )
    both = table[table.method.isin(["map", "bayesian"])]
    first = ck.summarize(table[(table.method == "map") & (table.samples == 0)], level=LEVEL).iloc[0]
    resampled = ck.bootstrap(table[(table.method == "map") & (table.level == LEVEL)]).iloc[0]
    limits = ["coverage_low", "coverage_high"]
    return {
        "10.1": ck.Function(
            _concentration,
            "It adds up what is left of each dose, and ignores those still to come.",
            cases=drawn(_record),
            slips=[
                (
                    lambda t, at, dose, cl, v: np.sum(dose / v * np.exp(-cl / v * (t - at))),
                    "That counts doses that have not been given yet.",
                ),
                (
                    lambda t, at, dose, cl, v: v * _concentration(t, at, dose, cl, v),
                    "That is the amount in mg. Divide by the volume.",
                ),
                (
                    lambda t, at, dose, cl, v: _concentration(t, at, dose, cl * v, v),
                    "A dose fades at the rate clearance / volume, not at the clearance.",
                ),
            ],
            hints=[
                "Select the earlier doses first, with dose_time < time.",
                "Each adds dose / volume, times np.exp(-clearance / volume * the hours since it).",
            ],
        ),
        "10.2": ck.Number(
            (offered.n, offered.patients),
            "Report both: the patients decide how much the study can tell.",
            kind="count",
            slips=[
                ((len(table), offered.patients), "The table repeats each case for every method and level."),
                ((2 * offered.n, offered.patients), "That counts both methods. Keep only MAP."),
                ((len(data), offered.patients), "That counts the doses too. Only a sample is an outcome."),
                ((offered.n, max(HELD_OUT)), "That is the highest patient number. Count the distinct ones."),
            ],
            hints=[
                "Each baby is one patient, however many forecasts they have.",
                "For the forecasts, multiply each number of babies by their forecasts each, and add up.",
            ],
        ),
        "10.3": ck.Number(
            offered.coverage,
            "It misses about twice as often as it claims.",
            kind="fraction",
            slips=[
                (rival.coverage, "That is the Bayesian method. The unit was offered MAP."),
                ((offered.coverage + rival.coverage) / 2, "That pools both methods. Keep only MAP."),
                (at_90.coverage, "That is at 90%. The plan names another level."),
                (1 - offered.coverage, "That is the share that was missed."),
            ],
            hints=[
                "An outcome that is neither below nor above its interval is covered.",
                "Divide the number covered by the number of forecasts, from 10.2.",
            ],
        ),
        "10.4": ck.Number(
            offered[limits].tolist(),
            "Even its upper end is under the nominal level.",
            kind="fraction",
            slips=[
                (
                    ck.wilson_interval(int(offered.covered), int(offered.n)),
                    "That takes the rows as independent, but some babies have several.",
                ),
                (
                    resampled[limits].tolist(),
                    "That is the bootstrap, which falls short in small studies. Use the patient interval.",
                ),
                (
                    ck.wald_interval(int(offered.covered), int(offered.n)),
                    "That is the Wald interval on the rows. The plan calls for the patient interval.",
                ),
                (rival[limits].tolist(), "That is the Bayesian method. The unit was offered MAP."),
            ],
            hints=["ck.summarize uses the patient column.", "Read its coverage_low and coverage_high."],
        ),
        "10.5": ck.Choice(
            "B",
            {
                "A": "A bias fills one end and empties the other. Look at both ends.",
                "B": "Outcomes crowd into both tails of their forecasts.",
                "C": "Intervals that are too wide leave the ends empty, and make a hump.",
                "D": "A leak pulls each forecast toward its outcome, which makes a hump.",
            },
            hints=["A calibrated method's histogram is flat.", "What does a PIT near 0, or near 1, mean?"],
        ),
        "10.6": _comparison(both[both.level == LEVEL]),
        "10.7": ck.Number(
            (first.covered, first.n),
            "Each baby has one first sample, so these cases are independent.",
            kind="count",
            slips=[
                (
                    (offered.covered, offered.n),
                    "That is all the forecasts. Keep those with no earlier sample.",
                ),
                ((first.n - first.covered, first.n), "That counts the misses."),
            ],
            hints=[
                "Each baby has exactly one forecast with no earlier sample.",
                "Count the crosses in the figure, and subtract them from the number of babies.",
            ],
        ),
        "10.8": ck.Choice(
            "D",
            {
                "A": "The scores do not separate the methods, but that is not the planned main result.",
                "B": "Look at the Bayesian method's own confidence interval. What else does it include?",
                "C": "A small study can still expose a large fault. Look at MAP's confidence interval.",
                "D": "One method is ruled out. The other is not ruled out, which is less than proven.",
            },
            hints=[
                "Which method's confidence interval for coverage excludes the nominal level?",
                "Does a confidence interval that includes it prove anything?",
            ],
        ),
    }
