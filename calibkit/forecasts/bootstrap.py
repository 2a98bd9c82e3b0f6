"""The percentile bootstrap over patients (lesson 05)."""

from itertools import pairwise

import numpy as np
import pandas as pd

from ..stats.arrays import probability
from ..stats.grouped import GroupSums
from ..stats.resampling import percentile_intervals
from .summary import Patients, result_table
from .table import By, validate

MAX_RESAMPLES = 1_000_000
MEASURES = ("coverage", "mean_width", "mean_score")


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

    Returns
    -------
    DataFrame
        The group columns, n and patients, then coverage, mean_width and mean_score, each with a
        `_low` and a `_high` column.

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
    checked = validate(forecasts, level=level)
    groups = checked.groups(by)
    patients = Patients.of(checked, groups)
    per_row = (None, checked.covered, checked.width, checked.score)
    sums = np.array([patients.sum(values) for values in per_row])

    random = np.random.RandomState(np.random.PCG64(seed))  # as frozen as the usual stream, and quicker
    total = GroupSums(patients.group, groups.size)
    parts = (sums[:, start:end] for start, end in pairwise([0, *total.k.cumsum()]))
    results = np.array([percentile_intervals(part, resamples, confidence, random) for part in parts])

    columns = {"n": total(sums[0]).astype(np.int64), "patients": total.k}
    for i, name in enumerate(MEASURES):
        columns |= dict(zip((name, f"{name}_low", f"{name}_high"), results[:, :, i].T, strict=True))
    return result_table(checked, groups, columns, confidence=confidence, resamples=resamples)
