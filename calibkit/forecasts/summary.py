"""Coverage, width and score per group, with the patient as the unit of uncertainty."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..stats.arrays import Floats, Ints
from ..stats.confidence import Weight, patient_intervals, row_weight
from ..stats.grouped import GroupSums
from .groups import Groups, compact
from .table import By, Checked, validate


@dataclass(frozen=True)
class Patients:
    """The usable rows gathered by group and patient. Without a patient column, each row is a patient."""

    rows: slice | Ints
    codes: Ints
    group: Ints

    @classmethod
    def of(cls, checked: Checked, groups: Groups, only: Ints | None = None) -> "Patients":
        """Gather the usable rows, or `only` some. The patients come out in the order of their groups."""
        rows: slice | Ints = slice(None) if only is None else only
        if only is None and not checked.usable.all():
            rows = np.flatnonzero(checked.usable)
        patient, labels = checked.patient or (np.arange(len(checked.frame)), checked.frame.index)
        k = len(labels)
        codes, used = compact((groups.codes * k + patient)[rows], groups.size * k)
        return cls(rows, codes, used // k)

    def sum(self, values: Any = None) -> Floats:
        """Per patient, the sum of `values` (one per row of the table), or else the number of rows."""
        weights = None if values is None else values[self.rows]
        return np.bincount(self.codes, weights, len(self.group)).astype(np.float64, copy=False)


def summarize(
    forecasts: pd.DataFrame,
    *,
    by: By = None,
    level: float | None = None,
    weight: Weight = "forecast",
    confidence: float = 0.95,
) -> pd.DataFrame:
    """Coverage with its confidence interval, mean width and mean interval score.

    Parameters
    ----------
    forecasts
        A table with `observed`, `lower`, `upper` and `level`. A patient column is used if there is
        one; otherwise the rows are taken as independent.
    by
        Columns to stratify by. Methods and levels are always kept apart.
    level
        Labels a table that has no `level` column, and selects from one that has.
    weight
        With "patient", coverage, width and score are means of the patients' own means.
    confidence
        The level of the confidence interval, which is `patient_interval`.

    Returns
    -------
    DataFrame
        The group columns, then n, patients, missing, covered, below, above, coverage, coverage_low,
        coverage_high, mean_width and mean_score, unrounded. A table with a limit of quantification
        also gets censored and undecided. `ck.show` formats it for reading.

    Examples
    --------
    >>> table = pd.DataFrame({"observed": [10, 23], "lower": [8, 18], "upper": [12, 22]})
    >>> summarize(table, level=0.9)[["n", "covered", "mean_width", "mean_score"]]
       n  covered  mean_width  mean_score
    0  2        1         4.0        14.0
    """
    return summarize_checked(validate(forecasts, level=level), by=by, weight=weight, confidence=confidence)


@np.errstate(invalid="ignore")  # a group whose rows are all missing has no means
def summarize_checked(
    checked: Checked, *, by: By = None, weight: Weight = "forecast", confidence: float = 0.95
) -> pd.DataFrame:
    """`summarize` for a table that has been validated already."""
    groups = checked.groups(by)
    patients = Patients.of(checked, groups)
    n, x = patients.sum(), patients.sum(checked.covered)
    interval = patient_intervals(x, n, patients.group, groups.size, weight=weight, confidence=confidence)
    w, total = row_weight(n, weight), GroupSums(patients.group, groups.size)

    def count(rows: Any) -> Any:
        return np.bincount(groups.codes[rows], minlength=groups.size)

    def mean(rows: Floats) -> Any:
        return total(w * patients.sum(rows)) / total(w * n)

    counted, covered, below = total(n).astype(np.int64), total(x).astype(np.int64), count(checked.below)
    mean_width = mean(checked.width)
    columns = {
        "n": counted,
        "patients": total.k,
        "missing": count(~checked.usable),
        "covered": covered,
        "below": below,
        "above": counted - covered - below,
        "coverage": interval.coverage,
        "coverage_low": interval.low,
        "coverage_high": interval.high,
        "mean_width": mean_width,
        "mean_score": mean_width + mean(checked.penalty),
    }
    if checked.censored is not None and checked.undecided is not None:
        columns["censored"] = count(checked.censored & checked.usable)
        columns["undecided"] = count(checked.undecided & checked.usable)
    return result_table(checked, groups, columns, weight=weight, confidence=confidence)


def result_table(checked: Checked, groups: Groups, columns: dict[str, Any], **notes: Any) -> pd.DataFrame:
    """The group columns beside the results. `attrs` holds what a display needs to explain them."""
    if clash := [name for name in groups.keys if name in columns]:
        raise ValueError(f"Cannot stratify by {clash[0]!r}: the result has a column of that name. Rename it.")
    table = pd.DataFrame(groups.keys | columns, copy=False)
    table.attrs.update(unit=checked.frame.attrs.get("unit"), independent=checked.patient is None, **notes)
    return table
