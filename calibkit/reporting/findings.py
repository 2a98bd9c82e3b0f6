"""`ck.evidence` applied to a forecast table: to each group's coverage, and to each of its tails."""

from typing import Any

import numpy as np
import pandas as pd

from ..forecasts.columns import By, as_names
from ..forecasts.summary import Patients, summarize
from ..forecasts.table import Checked
from ..stats.arrays import Bools
from ..stats.findings import Evidence, evidence

TAIL_LOOKS = 25  # a tail's count must be as rare as 0.1%, so that it adds few false alarms
USUAL_LEVEL = 0.9


def primary_level(checked: Checked) -> float:
    """Of the levels that the most methods have, the one nearest to 90%. Results play no part in it."""
    groups = checked.groups()
    methods = pd.Series(groups[checked.usable].count > 0).groupby(groups.keys["level"]).sum()
    return float(max(methods.index, key=lambda p: (methods[p], -round(abs(p - USUAL_LEVEL), 9), p)))


def judge(checked: Checked, by: By = None, margin: float | None = None) -> pd.DataFrame:
    """The results of `summarize` without the strata's columns, and what they allow one to say.

    `finding` judges each group by itself, and `survives` says whether that stands when all the groups share
    one 5% chance of a false alarm.
    """
    groups = checked.groups(by)
    rows = summarize(checked, by=by).drop(columns=as_names(by))
    patients, level = Patients(checked, groups), groups.keys["level"]
    found, size = _weigh(patients, checked.covered & ~checked.undecided, checked.covered, level)

    margins = np.minimum(0.05, (1 - level) / 2) if margin is None else margin
    near = (found.low >= level - margins) & (found.high <= level + margins)
    rules = {"empty": rows["n"] == 0, "one patient": rows["patients"] == 1}
    rules |= {"close": (found.finding == "compatible") & near}
    return rows.assign(
        coverage_low=found.low,
        coverage_high=found.high,
        effective_size=size,
        margin=margins,
        near=near,
        chance=found.chance,
        finding=np.select(list(rules.values()), list(rules), found.finding),
        survives=found.survives(max(1, (rows["patients"] > 1).sum())) & (rows["patients"] > 1),
    )


def tails(checked: Checked, central: bool = True) -> pd.DataFrame:
    """For each method and level, the share of outcomes on each side against half the promised misses.

    `below_finding` and `above_finding` are "over" for too many misses, "under" for too few, or "". A side has
    a finding only if the other side's share lies beyond its confidence interval: intervals that are too
    narrow miss too often on both sides, and neither is to be singled out by chance. Intervals that are not
    `central`, or have an open end, promise nothing about their sides.
    """
    groups = checked.groups()
    patients, half = Patients(checked, groups), (1 - groups.keys["level"]) / 2
    # An undecided outcome may have missed any bound that lies beyond the limit with it.
    maybe_below = checked.undecided & (checked.lower >= checked.observed)
    maybe_above = checked.undecided & (checked.upper <= checked.observed)
    below, _ = _weigh(patients, checked.below, checked.below | maybe_below, half)
    above, _ = _weigh(patients, checked.above, checked.above | maybe_above, half)

    infinite = patients.count(np.isinf(checked.width))
    judged = central & (infinite == 0) & (patients.group.count > 1)
    columns = {"infinite": infinite}
    for side, found, opposite in (("below", below, checked.above), ("above", above, checked.below)):
        other = patients.mean(opposite)
        one_sided = np.where(found.finding == "over", other < found.low, other > found.high)
        named = judged & one_sided & found.survives(TAIL_LOOKS)
        columns[f"{side}_finding"] = np.where(named, found.finding, "")
    return pd.DataFrame(columns)


def _weigh(patients: Patients, surely: Bools, possibly: Bools, promised: Any) -> tuple[Evidence, Any]:
    """The evidence on a rate, and its effective size. Rows in doubt get the benefit of it both ways."""
    most = patients.rate(possibly)
    least = most if np.array_equal(surely, possibly) else patients.rate(surely)
    low, high = (
        evidence(r.coverage * r.effective_size, r.effective_size, level=promised) for r in (least, most)
    )
    return high._replace(low=low.low, as_many=low.as_many), most.effective_size
