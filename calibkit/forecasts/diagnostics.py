"""Standardized errors and PIT values of a forecast table (lesson 07).

They belong to the whole forecast, not to a level. A table repeats them once per level, and
everything here counts each case once.
"""

from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ..stats.arrays import Bools, Floats, Ints
from ..stats.diagnostics import check_probabilities, checked_errors, randomized_pit
from ..stats.grouped import GroupSums
from .groups import Groups, Labels, cross, factorize, regroup
from .summary import Patients, result_table
from .table import By, Checked, numbers, place, validate

CONFIDENCE = 0.95
CENSORED = (
    "A result below the limit has no z, and leaving it out would bias the rest, so a group with "
    "censored results gets no summary of z. Use the PIT, or stratify by the predicted value."
)


class Sample(NamedTuple):
    """One method's cases: their z or PIT, and their patients' codes if the table names patients.

    With a limit of quantification, `floor` is the z of each case's limit, and z is NaN below it.
    """

    values: Floats
    patient: Ints | None = None
    floor: Floats | None = None


def summarize_errors(forecasts: pd.DataFrame, *, by: By = None) -> pd.DataFrame:
    """The mean, spread and extremes of the standardized errors z = (y − μ)/σ.

    Parameters
    ----------
    forecasts
        A forecast table with the predictive `mean` and `sd` of each case.
    by
        Columns to stratify by. Methods are always kept apart.

    Returns
    -------
    DataFrame
        The group columns, then n, patients, missing, mean_z with its 95% confidence interval
        (mean_z_low, mean_z_high: a t interval from the jackknife over patients), sd_z, min_z, max_z, and the
        shares beyond_2 and beyond_3 of |z|. A table with a limit of quantification also gets censored
        and reason: a group with censored outcomes has NaN for every figure about z.

    Examples
    --------
    >>> table = pd.DataFrame({"observed": [18, 9, 14], "mean": [15, 10, 12], "sd": [2, 2, 4]})
    >>> table = table.assign(lower=table["mean"] - 2 * table.sd, upper=table["mean"] + 2 * table.sd)
    >>> summarize_errors(table)[["n", "mean_z", "sd_z", "min_z", "max_z"]]
       n  mean_z  sd_z  min_z  max_z
    0  3     0.5   1.0   -0.5    1.5
    """
    return summarize_errors_checked(validate_cases(forecasts), by=by)


@np.errstate(divide="ignore", invalid="ignore")  # a group may have one case, or none
def summarize_errors_checked(checked: Checked, *, by: By = None) -> pd.DataFrame:
    """`summarize_errors` for a table that has been validated already."""
    cases, z = _errors(checked)
    groups = _groups(checked, by)
    rows = cases[~np.isnan(z[cases])]
    patients, every_z = Patients.of(checked, groups, rows), z
    group, z = groups.codes[rows], z[rows]

    def total(values: Any = None) -> Any:
        return np.bincount(group, values, groups.size)

    n = total()
    mean = total(z) / n
    deviation = z - mean[group]
    by_group, each = GroupSums(patients.group, groups.size), patients.sum()
    residual = patients.sum(every_z) - mean[patients.group] * each
    k, variance = by_group.k, by_group.jackknife_variance(residual, each)
    half = stdtrit(k - 1, (1 + CONFIDENCE) / 2) * np.sqrt(variance)
    lowest, highest = np.full((2, groups.size), np.nan)
    np.fmin.at(lowest, group, z)
    np.fmax.at(highest, group, z)

    counts = {"n": n, "patients": k, "missing": np.bincount(groups.codes[cases], minlength=groups.size) - n}
    figures = {
        "mean_z": mean,
        "mean_z_low": mean - half,
        "mean_z_high": mean + half,
        "sd_z": np.sqrt(total(deviation**2) / (n - 1).clip(min=0)),
        "min_z": lowest,
        "max_z": highest,
        "beyond_2": total(np.abs(z) > 2) / n,
        "beyond_3": total(np.abs(z) > 3) / n,
    }
    if checked.censored is not None:
        censored = total(checked.censored[rows]).astype(np.int64)
        figures = {name: np.where(censored > 0, np.nan, values) for name, values in figures.items()}
        figures |= {"censored": censored, "reason": np.where(censored > 0, CENSORED, "")}
    return result_table(checked, groups, counts | figures, confidence=CONFIDENCE)


def pit_values(forecasts: pd.DataFrame, *, seed: int = 0) -> pd.DataFrame:
    """Each case once per method, with its PIT ready for a histogram.

    The table's `pit` column holds F(y), the forecast's probability of a value no greater than the
    outcome. For a censored outcome it holds F(lloq), which is replaced by a uniform draw below it.

    Returns
    -------
    DataFrame
        One of each case's rows, without level, lower and upper. A missing outcome has NaN for `pit`.

    Examples
    --------
    >>> table = pd.DataFrame({"observed": [1, 6], "lower": 1, "upper": 7, "lloq": 2, "pit": [0.3, 0.9]})
    >>> pit_values(table)["pit"].round(3).tolist()
    [0.242, 0.9]
    """
    checked = validate_cases(forecasts)
    cases, pit = _pit(checked, seed)
    table = checked.frame.drop(columns=["level", "lower", "upper"], errors="ignore")
    return table.iloc[cases].assign(pit=pit[cases])


def validate_cases(forecasts: pd.DataFrame) -> Checked:
    """`validate` for a purpose that needs no level."""
    return validate(forecasts, level=None if "level" in getattr(forecasts, "columns", ()) else 0.5)


def z_samples(checked: Checked) -> dict[Any, Sample]:
    """The standardized errors of each method that has any. Without a method column, the key is None."""
    cases, z = _errors(checked)
    cases = cases[~np.isnan(z[cases])]
    if checked.censored is None or "lloq" not in checked.frame:
        return _by_method(checked, cases, z)
    limit, mean, sd = (numbers(checked.frame, name) for name in ("lloq", "mean", "sd"))
    floor = np.where(np.isnan(limit), -np.inf, (limit - mean) / sd)
    return _by_method(checked, cases, np.where(checked.censored, np.nan, z), floor)


def pit_samples(checked: Checked) -> dict[Any, Sample]:
    """The PIT values of each method that has any. Without a method column, the key is None."""
    cases, pit = _pit(checked, seed=0)
    return _by_method(checked, cases[~np.isnan(pit[cases])], pit)


def _errors(checked: Checked) -> tuple[Ints, Floats]:
    """One row for each case, and every row's z. A censored row has the z of its limit."""
    columns = _columns(checked, "mean", "sd")
    z = checked_errors(checked.observed, columns["mean"], columns["sd"], partial(place, checked.frame))
    return _one_row_per_case(checked, columns, ~np.isnan(z)), z


def _pit(checked: Checked, seed: int) -> tuple[Ints, Floats]:
    """One row for each case, and every row's PIT, which is randomized in those rows if censored."""
    columns = _columns(checked, "pit")
    check_probabilities(columns["pit"], "pit", partial(place, checked.frame))
    pit = np.where(np.isnan(checked.observed), np.nan, columns["pit"])
    cases = _one_row_per_case(checked, columns, ~np.isnan(pit))
    if checked.censored is not None and len(rows := cases[(checked.censored & ~np.isnan(pit))[cases]]):
        pit[rows] = randomized_pit(0, pit[rows], seed=seed)
    return cases, pit


def _columns(checked: Checked, *names: str) -> dict[str, Floats]:
    if absent := [name for name in names if name not in checked.frame]:
        raise ValueError(
            f"The table has no column {' or '.join(map(repr, absent))}, and intervals alone do not give it. "
            "Add it from the forecasts, or build the table with ck.from_draws or ck.from_normal."
        )
    return {name: numbers(checked.frame, name) for name in names}


def _groups(checked: Checked, by: By = None) -> Groups:
    """Group the rows by method and the columns in `by`, but not by level."""
    groups = checked.groups(by)
    return regroup(groups, [name for name in groups.keys if name != "level"])


def _one_row_per_case(checked: Checked, columns: Mapping[str, Floats], complete: Bools) -> Ints:
    """One row for each case and method, a complete one if there is any. The others must agree with it."""
    frame, rows = checked.frame, np.arange(len(checked.frame))
    if len(checked.levels.values) == 1:
        return rows
    key = {"method": factorize(frame["method"])} if "method" in frame else {}
    if "case" in frame:
        key["case"] = factorize(frame["case"])
    else:  # the rows of a case agree in all their values, and lie at different levels
        values = {"observed": checked.observed, **columns}
        key |= {name: Labels(*pd.factorize(column)) for name, column in values.items()}
        key |= {"patient": checked.patient} if checked.patient else {}
        alike = cross(key, len(rows))
        repeat = pd.Series(rows).groupby(alike.codes * len(checked.levels.values) + checked.levels.codes)
        key = {"alike": Labels(alike.codes, rows), "repeat": factorize(repeat.cumcount())}
    case, cases, _ = cross(key, len(rows))

    chosen = np.full(cases, 2 * len(rows))
    np.minimum.at(chosen, case, np.where(complete, rows, rows + len(rows)))
    chosen %= len(rows)
    for name, column in columns.items():
        other = column[chosen][case]
        if (wrong := np.abs(column - other) > 1e-9 * np.abs(other)).any():
            i = int(wrong.argmax())
            raise ValueError(
                f"At {place(frame, chosen[case[i]])} and {place(frame, i)}, one case has {name} "
                f"{other[i]:.10g} and {column[i]:.10g}. A forecast has one {name} for all its levels."
            )
    return np.sort(chosen)


def _by_method(
    checked: Checked, rows: Ints, values: Floats, floor: Floats | None = None
) -> dict[Any, Sample]:
    groups = _groups(checked)
    patient = checked.patient.codes if checked.patient else None
    ends = np.bincount(groups.codes[rows], minlength=groups.size).cumsum()
    parts = np.split(rows[np.argsort(groups.codes[rows], kind="stable")], ends[:-1])
    return {
        method: Sample(
            values[part], None if patient is None else patient[part], None if floor is None else floor[part]
        )
        for method, part in zip(groups.keys.get("method", [None]), parts, strict=True)
        if len(part)
    }
