"""The one rule that turns a count into a finding, for reports, handouts and practice alike."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import betainc

from .confidence import wilson

CHANCE = 0.05  # a result that a calibrated method gives more often than this is no finding


class Evidence(NamedTuple):
    """What a count says about the rate that was promised. Each field is a number or an array.

    `low` and `high` are Wilson's 95% interval. `as_few` and `as_many` are the probabilities of a count
    this low or lower, and this high or higher, if the promised `level` is the true rate.
    """

    level: Any
    low: Any
    high: Any
    as_few: Any
    as_many: Any

    @property
    def chance(self) -> Any:
        """How often a calibrated method strays at least this far in this direction."""
        return np.minimum(self.as_few, self.as_many)

    @property
    def finding(self) -> Any:
        """One of "under", "over", "borderline" and "compatible".

        Wilson's interval errs often in a handful of cases: 2 of 3 "excludes" 95%, which happens to one
        calibrated method in seven. So the exact probability must agree, or the count is borderline.
        """
        rules = {
            "under": (self.high < self.level) & (self.as_few <= CHANCE),
            "over": (self.low > self.level) & (self.as_many <= CHANCE),
            "borderline": (self.high < self.level) | (self.low > self.level),
        }
        found = np.select(list(rules.values()), list(rules), "compatible")
        return found if found.ndim else str(found)

    def survives(self, looks: int) -> Any:
        """Whether a finding stands if this many two-sided looks share one 5% chance (Bonferroni's rule)."""
        return np.isin(self.finding, ["under", "over"]) & (self.chance <= CHANCE / 2 / looks)


def evidence(covered: Any, total: Any, *, level: Any) -> Evidence:
    """Weigh so many covered, of so many independent cases, against the nominal level.

    For repeated forecasts, `total` is the effective size and `covered` the coverage times that.

    Examples
    --------
    >>> evidence(17, 20, level=0.9).finding, evidence(15, 20, level=0.9).finding
    ('compatible', 'under')
    >>> bool(evidence(14, 20, level=0.9).survives(looks=3))
    False
    """
    x, n = np.asarray(covered, dtype=float), np.asarray(total, dtype=float)
    low, high = wilson(x / n, n)
    return Evidence(level, low[()], high[()], at_most(x, n, level), at_most(n - x, n, 1 - level))


def at_most(x: Any, n: Any, chance: Any) -> Any:
    """The binomial probability of x or fewer successes in n tries. The counts need not be whole."""
    return np.select([x >= n, x < 0], [1.0, 0.0], betainc(n - x, x + 1, 1 - chance))[()]
