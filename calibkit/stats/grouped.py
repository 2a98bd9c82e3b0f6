"""Sums over the patients of many groups at once."""

from typing import Any

import numpy as np

from .arrays import Floats, Ints


class GroupSums:
    """Called with one value per patient, it gives their sum in each group.

    Patient j is in `group[j]`, the patients are in the order of their groups, and `k` counts each group's.
    """

    def __init__(self, group: Ints, groups: int) -> None:
        if (group[1:] < group[:-1]).any():
            raise ValueError("The patients must be in the order of their groups.")
        bounds = np.searchsorted(group, np.arange(groups + 1))
        self.group, self.k = group, bounds[1:] - bounds[:-1]
        self._filled = self.k > 0
        self._starts = bounds[:-1][self._filled]

    def __call__(self, values: Any) -> Floats:
        sums = np.zeros(len(self.k))
        sums[self._filled] = np.add.reduceat(values, self._starts, dtype=np.float64)
        return sums

    def jackknife_variance(self, residual: Floats, n: Floats) -> Floats:
        """Per group, the variance of a mean over rows, from leaving out each patient in turn.

        Patient j has n[j] rows, whose deviations from the mean add up to residual[j].
        """
        shift = residual / (self(n)[self.group] - n)  # how far the mean moves without this patient
        variance: Floats = (self.k - 1) / self.k * self(shift**2)
        return variance
