"""The percentile bootstrap over patients (lesson 05)."""

import numpy as np
import pandas as pd

from ..stats.arrays import probability
from ..stats.resampling import percentile_intervals
from .columns import By
from .summary import Patients, result_table
from .table import validate

MAX_RESAMPLES = 1_000_000


def bootstrap(
    forecasts: pd.DataFrame,
    *,
    by: By = None,
    level: float | None = None,
    resamples: int = 2000,
    seed: int = 0,
    confidence: float = 0.95,
) -> pd.DataFrame:
    """Percentile intervals for coverage, mean width and mean score, from resampling whole patients.

    With few patients or few misses these intervals are too narrow (lesson 05), so report the
    interval for coverage that `summarize` gives. A group with one patient gets NaN.

    Examples
    --------
    >>> table = pd.DataFrame({"patient": [1, 1, 2, 2], "observed": [5, 5, 5, 9], "lower": 4, "upper": 6})
    >>> bootstrap(table, level=0.9)[["coverage", "coverage_low", "coverage_high"]]
       coverage  coverage_low  coverage_high
    0      0.75           0.5            1.0
    """
    if not isinstance(resamples, int | np.integer) or not 2 <= resamples <= MAX_RESAMPLES:
        raise ValueError(f"resamples must be a whole number from 2 to {MAX_RESAMPLES:,}; got {resamples!r}.")
    probability(confidence, "confidence")
    checked = validate(forecasts, level=level, by=by)
    groups, random = checked.groups(by), np.random.default_rng(seed)
    patients = Patients(checked, groups)
    measures = {"coverage": checked.covered, "mean_width": checked.width, "mean_score": checked.score}
    sums = np.column_stack([patients.n, *map(patients.sum, measures.values())])
    limits = [
        percentile_intervals(sums[own], resamples, confidence, random) for own in patients.group.members()
    ]
    low, high = np.stack(limits, axis=-1)
    means = {name: (patients.mean(measures[name]), low[i], high[i]) for i, name in enumerate(measures)}
    return result_table(
        checked, groups.keys, patients.sizes | means, confidence=confidence, resamples=resamples
    )
