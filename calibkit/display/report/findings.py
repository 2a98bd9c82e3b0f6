"""What the numbers allow one to say about each group's coverage. `conclusion` puts it in words."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import betainc

from ...forecasts.summary import Patients, summarize_checked
from ...forecasts.table import By, Checked
from ...stats.arrays import Bools, Floats
from ...stats.confidence import PatientInterval, patient_intervals

CHANCE = 0.05  # a result that a calibrated method gives more often than this is no finding
SMALL = 20  # patients; a stratum with fewer is marked as small
USUAL_LEVEL = 0.9


def primary_level(summary: pd.DataFrame) -> float:
    """Of the levels that the most methods have, the one nearest to 90%. Results play no part in it."""
    methods = summary.loc[summary["n"] > 0, "level"].value_counts()
    return float(
        max(summary["level"].unique(), key=lambda p: (methods.get(p, 0), -round(abs(p - USUAL_LEVEL), 9), p))
    )


def margin(level: Any) -> Any:
    """How near to nominal counts as close: 5 points, or half the promised misses if that is less."""
    return np.minimum(0.05, (1 - level) / 2)


@np.errstate(divide="ignore", invalid="ignore")  # a group may have no usable row
def evidence(checked: Checked, by: By = None) -> pd.DataFrame:
    """`summarize`, with the group columns moved to the index, and what the findings need.

    Undecided outcomes (lesson 08) get the benefit of the doubt both ways. They count as covered in
    `high` and `p_under`, and as missed in `least` (the coverage), `low` and `p_over`. The two p are
    the chances of so few, and of so many, being covered if the true coverage is nominal.
    """
    summary, groups = summarize_checked(checked, by=by), checked.groups(by)
    patients = Patients.of(checked, groups)

    def interval(hits: Bools) -> PatientInterval:
        return patient_intervals(patients.sum(hits), patients.sum(), patients.group, groups.size)

    most = interval(checked.covered)
    least = most if checked.undecided is None else interval(checked.covered & ~checked.undecided)
    level = summary["level"].to_numpy()
    table = summary.drop(columns=list(groups.keys)).assign(
        level=level,
        effective_size=most.effective_size,
        least=least.coverage,
        low=least.low,
        high=most.high,
        p_under=_at_least(1 - most.coverage, most.effective_size, 1 - level),
        p_over=_at_least(least.coverage, least.effective_size, level),
    )
    table.index = pd.MultiIndex.from_frame(summary[list(groups.keys)])
    return table


def _at_least(share: Floats, n: Floats, chance: Floats) -> Floats:
    """The binomial probability of at least this share of n. An effective size need not be whole."""
    return np.where(share > 0, betainc(share * n, (1 - share) * n + 1, chance), 1)


def findings(rows: pd.DataFrame) -> Any:
    """One word for each row of `evidence`, each judged by itself.

    Wilson's interval errs often in a handful of cases: 2 of 3 "excludes" 95%, which happens to one
    calibrated method in seven. So the binomial probability must agree with it.
    """
    level, low, high = rows["level"], rows["low"], rows["high"]
    rules = {
        "empty": rows["n"] == 0,
        "one patient": rows["patients"] == 1,
        "under": (high < level) & (rows["p_under"] <= CHANCE),
        "over": (low > level) & (rows["p_over"] <= CHANCE),
        "borderline": (high < level) | (low > level),
        "close": within_margin(rows),
    }
    return np.select(list(rules.values()), list(rules), "imprecise")


def within_margin(rows: Any) -> Any:
    """Whether the whole confidence interval is close to nominal."""
    level = rows["level"]
    return (rows["low"] >= level - margin(level)) & (rows["high"] <= level + margin(level))


def flags(strata: pd.DataFrame) -> Any:
    """For each stratum "under", "over" or "". They all share one 5% chance of a false alarm (Bonferroni)."""
    found = findings(strata)
    threshold = CHANCE / 2 / max(1, (strata["patients"] > 1).sum())
    beyond_chance = np.minimum(strata["p_under"], strata["p_over"]) <= threshold
    return np.where(np.isin(found, ["under", "over"]) & beyond_chance, found, "")
