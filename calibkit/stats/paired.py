"""A confidence interval for the mean of paired score differences (lesson 09)."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from .arrays import Floats, Ints, probability
from .grouped import GroupSums

# Scores are very skewed, and a sample in which fewer patients than this have a miss has not seen the tail.
FEWEST_WITH_MISS = 5


class MeanInterval(NamedTuple):
    """Per group, a mean over forecasts and its confidence limits."""

    mean: Floats
    low: Floats
    high: Floats


@np.errstate(divide="ignore", invalid="ignore")
def mean_intervals(
    sums: Floats, n: Floats, group: Ints, groups: int, *, confidence: float = 0.95
) -> MeanInterval:
    """A t interval over patients, with Hall's correction for skewness, for many groups at once.

    Patient j is in group[j] (sorted), and has n[j] values that add up to sums[j]. The limits are NaN for a
    group with one patient, with an infinite value, or whose patients all have the same mean. With one
    value per patient, the standard error is the usual SD/√k, with k − 1 degrees of freedom.
    """
    total = GroupSums(group, groups)
    rows = total(n)
    mean = total(sums) / rows
    residual = sums - mean[group] * n
    se = np.sqrt(total.jackknife_variance(residual, n))
    skewness = total(residual**2 * residual) / total(residual**2) ** 1.5  # the patients' own, over √k
    effective = rows**2 / total(n**2)  # k if all patients have equally many rows, and otherwise fewer
    freedom, index = np.unique(np.maximum(effective - 1, 1), return_inverse=True)
    t = stdtrit(freedom, (1 + probability(confidence, "confidence")) / 2)[index]
    return MeanInterval(mean, mean - se * _hall(t, skewness), mean - se * _hall(-t, skewness))


def _hall(t: Any, a: Floats) -> Any:
    """Solve T + aT²/3 + a²T³/27 + a/6 = t, whose left side is the t statistic T with its skew removed."""
    shifted = t - a / 6
    root = np.cbrt(1 + a * shifted)
    return 3 * shifted / (root**2 + root + 1)  # this is 3(root − 1)/a, in a form that allows a = 0
