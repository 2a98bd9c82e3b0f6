"""Resampling patients with replacement."""

import numpy as np

from .arrays import Floats

BLOCK = 2**16  # patients drawn at a time, which bounds the memory


def resampled_totals(sums: Floats, resamples: int, random: np.random.RandomState) -> Floats:
    """Draw k of the k rows of `sums` with replacement and add them up, `resamples` times."""
    k = len(sums)
    totals = []
    step = max(1, BLOCK // k)
    for start in range(0, resamples, step):
        rows = min(step, resamples - start)
        drawn = random.randint(k, size=(rows, k)) + k * np.arange(rows)[:, None]
        times_drawn = np.bincount(drawn.ravel(), minlength=rows * k).reshape(rows, k)
        totals.append(times_drawn @ sums)
    return np.concatenate(totals)


def percentile_intervals(
    sums: Floats, resamples: int, confidence: float, random: np.random.RandomState
) -> Floats:
    """Means over forecasts with their bootstrap limits, as three rows: estimate, low and high.

    `sums` has a row per patient: their number of forecasts, then their sum of each quantity.
    """
    result = np.full((3, sums.shape[1] - 1), np.nan)
    if len(sums) > 0:
        result[0] = sums[:, 1:].sum(axis=0) / sums[:, 0].sum()
    if len(sums) > 1:
        sums = sums[np.lexsort(sums.T)]  # so that the order of the patients changes nothing
        totals = resampled_totals(np.where(np.isinf(sums), 0, sums), resamples, random)
        tails = [(1 - confidence) / 2, (1 + confidence) / 2]
        result[1:] = np.quantile(totals[:, 1:] / totals[:, :1], tails, axis=0)
        result[1:, np.isinf(result[0])] = np.inf  # one open interval makes the true mean infinite
    return result
