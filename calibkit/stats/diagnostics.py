"""Standardized errors, the PIT, and reference bands for their histograms (lesson 07)."""

from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike

from .arrays import Bools, Floats, Ints, Place, as_arrays, position, refuse
from .confidence import patient_interval

BAND_CONFIDENCE = 0.95


class Histogram(NamedTuple):
    """Per bin: the share of cases, the share that calibration implies, and the reference band."""

    share: Floats
    expected: Floats
    low: Floats
    high: Floats

    @property
    def outside(self) -> Bools:
        """The bins that leave the band."""
        return (self.share < self.low) | (self.share > self.high)


def standardized_errors(observed: ArrayLike, mean: ArrayLike, sd: ArrayLike) -> Floats:
    """Each error in units of its own forecast's SD. It is positive if the outcome was above the mean.

    z = (y − μ) / σ

    Examples
    --------
    >>> standardized_errors([18, 18], [15, 24], [2, 12]).tolist()
    [1.5, -0.5]
    """
    y, mu, sigma = as_arrays(observed=observed, mean=mean, sd=sd)
    return checked_errors(y, mu, sigma)


def checked_errors(y: Floats, mean: Floats, sd: Floats, place: Place = position) -> Floats:
    """`standardized_errors` for arrays in which NaN may mark a missing value."""
    refuse(np.isinf(y), "the outcome is {:g}. An outcome must be finite.", y, place=place)
    refuse(np.isinf(mean), "mean is {:g}. A predictive mean must be finite.", mean, place=place)
    refuse((sd <= 0) | np.isinf(sd), "sd is {:g}. An SD must be positive and finite.", sd, place=place)
    return (y - mean) / sd


def randomized_pit(below: ArrayLike, at_or_below: ArrayLike, *, seed: int = 0) -> Floats:
    """The PIT of outcomes that may lie on a point mass: a uniform draw from the jump in the CDF.

    u = F(y−) + V (F(y) − F(y−)), with V uniform between 0 and 1

    Parameters
    ----------
    below, at_or_below
        The forecast's probabilities of a value under the outcome, F(y−), and of one no greater, F(y).
        For an outcome below a limit of quantification they are 0 and F(limit).

    Examples
    --------
    >>> randomized_pit([0, 0.7], [0.3, 0.7]).round(3).tolist()
    [0.242, 0.7]
    """
    low, high = as_arrays(below=below, at_or_below=at_or_below)
    check_probabilities(low, "below")
    check_probabilities(high, "at_or_below")
    refuse(low > high, "below is {:g}, more than at_or_below. Are the two swapped?", low)
    random = np.random.RandomState([seed, 7])  # not RandomState(seed), which may have made the outcomes
    return low + random.uniform(size=low.shape) * (high - low)


def check_probabilities(values: Floats, name: str, place: Place = position) -> None:
    """Refuse values outside [0, 1]. NaN passes."""
    fault = "{} is {:.16g}. It must be a probability from 0 to 1, such as 0.25 for 25%."
    refuse((values < 0) | (values > 1), fault, name, values, place=place)


def histogram(values: Floats, edges: Floats, expected: Floats, patient: Ints | None = None) -> Histogram:
    """Bin the values, with a band that *all* bins of a calibrated method stay inside in 95% of studies.

    Each bin's count is binomial, and the 5% of false alarms is shared out among the bins
    (Bonferroni). Patients are taken as independent. If they have several cases, each bin's band is
    that of its effective sample size, as in `patient_interval`, and is approximate.

    Parameters
    ----------
    values
        One per case. NaN counts as a case that is in no bin.
    expected
        Each bin's probability under calibration.
    patient
        Each case's patient as a code from 0, if patients can have several cases.
    """
    n, bins = len(values), len(expected)
    size = np.full(bins, n)
    if patient is not None and (cases := np.bincount(patient)).max() > 1:
        bin_of = np.where(np.isnan(values), -1, np.searchsorted(edges[1:-1], values, side="right"))
        counts = [np.bincount(patient[bin_of == b], minlength=len(cases))[cases > 0] for b in range(bins)]
        sizes = [patient_interval(x, cases[cases > 0]).effective_size for x in counts]
        size = np.nan_to_num(sizes, nan=1).round()  # one patient is worth one case
    tail = (1 - BAND_CONFIDENCE) / 2 / bins
    low, high = scipy.stats.binom.ppf([[tail], [1 - tail]], size, expected) / size
    return Histogram(np.histogram(values, edges)[0] / n, expected, low, high)
