"""Coverage, width and score per group, with the patient as the unit of uncertainty."""

from typing import Any

import numpy as np
import pandas as pd

from ..stats.arrays import Bools, Floats, Ints
from ..stats.confidence import PatientInterval, Weight, patient_interval, row_weight
from ..stats.groups import Groups
from .censoring import has_limits
from .columns import By
from .groups import Labels, pairs
from .table import Checked, Forecasts, Scale, validate


class Patients:
    """A table's usable rows, or `only` some, gathered by patient; and those patients by `group`.

    A patient with rows in two groups counts in each. Without a patient column, each row is a patient.
    """

    def __init__(self, checked: Checked, groups: Groups, only: Bools | None = None) -> None:
        only = checked.usable if only is None else only
        self.rows = slice(None) if only.all() else np.flatnonzero(only)
        codes, names = checked.patient or (np.arange(len(only)), checked.frame.index)
        self.of_row, group, _ = pairs(groups[self.rows], Labels(codes[self.rows], names))
        self.group = Groups(group, groups.size)
        self.n = self.of_row.count.astype(np.float64)  # each patient's number of rows
        self.sizes = {"n": self.group.sum(self.n).astype(np.int64), "patients": self.group.count}

    def sum(self, values: Any) -> Floats:
        """Each patient's sum of the values, of which there is one per row of the table."""
        return self.of_row.sum(values[self.rows])

    @np.errstate(invalid="ignore")  # a group without rows has no mean
    def mean(self, values: Any, weight: Weight = "forecast") -> Floats:
        """Each group's mean of the values."""
        w = row_weight(self.n, weight)
        return self.group.sum(w * self.sum(values)) / self.group.sum(w * self.n)

    def count(self, flags: Any) -> Ints:
        """Each group's number of rows with this flag."""
        return self.group[self.of_row.codes[np.flatnonzero(flags[self.rows])]].count

    def rate(self, flags: Bools, weight: Weight = "forecast", confidence: float = 0.95) -> PatientInterval:
        """Each group's share of rows with this flag, with its `patient_interval`."""
        return patient_interval(
            self.sum(flags), self.n, weight=weight, confidence=confidence, group=self.group
        )


def summarize(
    forecasts: Forecasts,
    *,
    by: By = None,
    level: float | None = None,
    weight: Weight = "forecast",
    confidence: float = 0.95,
    scale: Scale = "linear",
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
    scale
        With "log", errors count by their relative size. The score is that of the natural logarithms, and
        mean_width is a fold: the geometric mean of upper / lower. The result gains a column `scale`.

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
    checked = validate(forecasts, level=level, scale=scale, by=by)
    groups = checked.groups(by)
    patients = Patients(checked, groups)
    below, above = patients.count(checked.below), patients.count(checked.above)
    columns = patients.sizes | {
        "missing": groups[~checked.usable].count,
        "covered": patients.sizes["n"] - below - above,
        "below": below,
        "above": above,
        "coverage": patients.rate(checked.covered, weight, confidence),
        "mean_width": as_width(patients.mean(checked.width, weight), checked.scale),
        "mean_score": patients.mean(checked.score, weight),
    }
    if has_limits(checked.frame):
        columns |= {"censored": patients.count(checked.side), "undecided": patients.count(checked.undecided)}
    return result_table(checked, groups.keys, columns, weight=weight, confidence=confidence)


def as_width(mean: Floats, scale: Scale) -> Floats:
    """A mean width as people read it, which on the log scale is a fold."""
    return np.exp(mean) if scale == "log" else mean


def result_table(
    checked: Checked, keys: dict[str, Any], results: dict[str, Any], **notes: Any
) -> pd.DataFrame:
    """The group columns beside the results. A tuple is an estimate and its limits. `notes` are for `show`."""
    columns: dict[str, Any] = {}
    for name, values in results.items():
        names = name, f"{name}_low", f"{name}_high"
        columns.update(zip(names, values, strict=False) if isinstance(values, tuple) else {name: values})
    if checked.scale == "log":
        columns["scale"] = "log"  # a column survives a merge, and attrs may not
    if clash := [name for name in keys if name in columns]:
        raise ValueError(f"Cannot stratify by {clash[0]!r}: the result has a column of that name. Rename it.")
    table = pd.DataFrame(keys | columns, copy=False)
    table.attrs.update(unit=checked.frame.attrs.get("unit"), independent=checked.patient is None, **notes)
    return table
