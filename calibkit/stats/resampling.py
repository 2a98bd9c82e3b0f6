"""Uncertainty from whole patients: the jackknife and the bootstrap."""

import numpy as np

from .arrays import Floats, Ints

BLOCK = 2**16  # patients drawn at a time, which bounds the memory


def jackknife_variance(residual: Floats, n: Floats, group: Ints, groups: int) -> Floats:
    """Per group, the variance of a mean over rows, from leaving out each patient in turn.

    Patient j is in group[j], and has n[j] rows whose deviations from the mean add up to residual[j].
    """
    k, rows = np.bincount(group, minlength=groups), np.bincount(group, n, groups)
    shift = residual / (rows[group] - n)  # how far the mean moves without this patient
    return (k - 1) / k * np.bincount(group, shift**2, groups)


def resampled_totals(sums: Floats, resamples: int, random: np.random.RandomState) -> Floats:
    """Draw k of the k rows of `sums` with replacement and add them up, `resamples` times.

    A resample is fixed by how many times each patient is drawn. Drawing is the slow part, so each
    list of such counts is dealt to the patients in several random orders. Every one is an ordinary
    resample, because the draw treats all patients alike.
    """
    k, quantities = sums.shape
    orders = min(max(k - 4, 1), 16)  # a handful of patients has too few different orders
    shuffled = sums[random.random_sample((orders, k)).argsort().T].reshape(k, -1)
    lists, step = -(-resamples // orders), max(1, BLOCK // k)
    totals = []
    for start in range(0, lists, step):
        rows = min(step, lists - start)
        drawn = random.randint(k, size=(rows, k), dtype=np.int32) + k * np.arange(rows)[:, None]
        times_drawn = np.bincount(drawn.ravel(), minlength=rows * k).reshape(rows, k)
        totals.append(times_drawn @ shuffled)
    return np.concatenate(totals).reshape(-1, quantities)[:resamples]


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
        means = np.sort(np.ascontiguousarray(totals.T[1:]) / totals.T[0])
        tail = round((resamples - 1) * (1 - confidence) / 2)
        result[1:] = means[:, tail], means[:, -1 - tail]
        result[1:, np.isinf(result[0])] = np.inf  # one open interval makes the true mean infinite
    return result
