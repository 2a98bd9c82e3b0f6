"""Sums within groups, so that a formula for one study serves many strata or simulated studies at once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .arrays import Floats, Ints


@dataclass(frozen=True)
class Groups:
    """Item i, a row or a patient, is in group `codes[i]`, which is one of range(size).

    A group may be empty. `per_group[groups.codes]` gives each item the value of its group.
    """

    codes: Ints
    size: int

    def __getitem__(self, items: Any) -> "Groups":
        """The same groups, with only these items."""
        return Groups(self.codes[items], self.size)

    @cached_property
    def count(self) -> Ints:
        """The number of items in each group."""
        return np.bincount(self.codes, minlength=self.size)

    @cached_property
    def first(self) -> Ints:
        """The position of each group's first item."""
        first = np.full(self.size, len(self.codes))
        np.minimum.at(first, self.codes, np.arange(len(self.codes)))
        return first

    def sum(self, values: Any) -> Floats:
        """Each group's sum of the values, of which there is one per item."""
        if self._in_long_runs:  # the same sums, several times faster
            return np.add.reduceat(np.asarray(values, np.float64), self.count.cumsum() - self.count)
        return np.bincount(self.codes, values, self.size).astype(np.float64, copy=False)

    @cached_property
    def _in_long_runs(self) -> bool:
        """Whether every group is large and has its items together, as the patients of a stratum are."""
        is_large = self.size > 0 and self.count.min() >= 100
        return bool(is_large and (self.codes[:-1] <= self.codes[1:]).all())

    @np.errstate(invalid="ignore")
    def mean(self, values: Any) -> Floats:
        """Each group's mean, which is NaN for an empty group."""
        return self.sum(values) / self.count

    def members(self) -> list[Ints]:
        """For each group, the positions of its items."""
        return np.split(np.argsort(self.codes, kind="stable"), self.count.cumsum()[:-1])
