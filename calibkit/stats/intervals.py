"""Coverage and the interval score (lessons 01 to 03)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Bools, Floats, as_intervals, probability


class ScoreParts(NamedTuple):
    """The three terms of the interval score, per case, in the outcome's units."""

    width: Floats
    below: Floats
    above: Floats

    @property
    def score(self) -> Floats:
        """The sum of the three."""
        return self.width + self.below + self.above


def covered(observed: ArrayLike, lower: ArrayLike, upper: ArrayLike) -> Bools:
    """Whether each outcome lies in its interval, L ≤ y ≤ U. A value on a bound is covered.

    Examples
    --------
    >>> covered([10, 23, 22], [8, 18, 18], [12, 22, 22]).tolist()
    [True, False, True]
    """
    y, low, high = as_intervals(observed, lower, upper)
    return (low <= y) & (y <= high)


def coverage(observed: ArrayLike, lower: ArrayLike, upper: ArrayLike) -> float:
    """The fraction of outcomes that lie in their intervals.

    Examples
    --------
    >>> coverage([10, 23, 26, 41], [8, 18, 28, 38], [12, 22, 32, 42])
    0.5
    """
    return float(covered(observed, lower, upper).mean())


def score_parts(observed: ArrayLike, lower: ArrayLike, upper: ArrayLike, *, level: float) -> ScoreParts:
    """The width, and the penalties for an outcome below and above the interval.

    Examples
    --------
    >>> score_parts([23, 26], [18, 28], [22, 32], level=0.9)
    ScoreParts(width=array([4., 4.]), below=array([ 0., 40.]), above=array([20.,  0.]))
    """
    y, low, high = as_intervals(observed, lower, upper)
    penalty = miss_penalty(y, low, high, probability(level, "level"))
    return ScoreParts(width=high - low, below=penalty * (y < low), above=penalty * (y > high))


def miss_penalty(y: Floats, lower: Floats, upper: Floats, level: float | Floats) -> Floats:
    """2/α times the distance from each outcome to its interval, for arrays that are checked already."""
    alpha = np.round(1 - level, 15)  # 1 - 0.9 is not quite 0.1 in floating point
    penalty: Floats = abs(np.clip(y, lower, upper) - y) * (2 / alpha)
    return penalty


def interval_score(observed: ArrayLike, lower: ArrayLike, upper: ArrayLike, *, level: float) -> Floats:
    """The interval score of each case, in the outcome's units. Lower is better.

    IS = (U − L) + (2/α)(L − y) 1{y < L} + (2/α)(y − U) 1{y > U}

    Parameters
    ----------
    observed, lower, upper
        Outcomes and the bounds of their central prediction intervals.
    level
        The nominal level 1 − α, as a fraction: 0.9 for 90% intervals.

    Examples
    --------
    >>> interval_score([10, 23, 26, 41], [8, 18, 28, 38], [12, 22, 32, 42], level=0.9).tolist()
    [4.0, 24.0, 44.0, 4.0]
    """
    y, low, high = as_intervals(observed, lower, upper)
    return (high - low) + miss_penalty(y, low, high, probability(level, "level"))
