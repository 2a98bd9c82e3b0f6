"""Resampling patients with replacement."""

import numpy as np

from .arrays import Floats

BLOCK = 2**16  # patients drawn at a time, which bounds the memory


def resampled_totals(sums: Floats, resamples: int, random: np.random.RandomState) -> Floats:
    """Draw k of the k columns of `sums` with replacement and add them up, `resamples` times.

    A resample is fixed by how many times each patient is drawn. Drawing is the slow part, so each
    list of such counts is dealt to the patients in several random orders. Every one is an ordinary
    resample, because the draw treats all patients alike.
    """
    quantities, k = sums.shape
    orders = min(max(k - 4, 1), 16)  # a handful of patients has too few different orders
    shuffled = sums.take(random.random_sample((orders, k)).argsort(), axis=1).reshape(-1, k)
    lists, step = -(-resamples // orders), max(1, BLOCK // k)
    totals = np.empty((len(shuffled), lists))
    for start in range(0, lists, step):
        rows = min(step, lists - start)
        drawn = (random.random_sample((rows, k)) * k).astype(np.intp) + np.arange(0, rows * k, k)[:, None]
        times_drawn = np.bincount(drawn.ravel(), minlength=rows * k).reshape(rows, k).astype(np.float64)
        totals[:, start : start + rows] = shuffled @ times_drawn.T
    return totals.reshape(quantities, -1)[:, :resamples]


def percentile_intervals(
    sums: Floats, resamples: int, confidence: float, random: np.random.RandomState
) -> Floats:
    """Means over forecasts with their bootstrap limits, as three rows: estimate, low and high.

    `sums` has a column per patient: their number of forecasts, then their sum of each quantity.
    """
    result = np.full((3, len(sums) - 1), np.nan)
    if sums.shape[1] > 0:
        totals = sums.sum(axis=1)
        result[0] = totals[1:] / totals[0]
    if sums.shape[1] > 1:
        sums = sums.take(np.lexsort(sums), axis=1)  # so that the order of the patients changes nothing
        totals = resampled_totals(np.where(np.isinf(sums), 0, sums), resamples, random)
        means = totals[1:] / totals[0]
        tail = round((resamples - 1) * (1 - confidence) / 2)
        for row, rank in ((1, tail), (2, resamples - 1 - tail)):
            means.partition(rank)  # quicker than sorting
            result[row] = means[:, rank]
        result[1:, np.isinf(result[0])] = np.inf  # one open interval makes the true mean infinite
    return result
