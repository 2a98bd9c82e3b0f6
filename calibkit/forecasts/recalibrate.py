"""Stretching intervals until they cover their nominal share of other patients' outcomes (lesson 12)."""

from typing import Any

import numpy as np
import pandas as pd

from ..stats.arrays import Floats, Ints
from ..stats.conformal import factor_for_new_patients, factors_from_the_others, fewest_patients, miss_factors
from .columns import By, numbers, refuse_rows
from .origin import remember
from .table import Checked, Scale, on_scale, validate

OUTDATED = ["sd", "pit"]  # they describe the forecast before its repair
REPAIRED = "The intervals judged here are the original ones after a stretch, which other patients set."


def recalibrate(
    forecasts: pd.DataFrame, *, using: pd.DataFrame | None = None, by: By = None, scale: Scale = "log"
) -> pd.DataFrame:
    """Stretch or shrink each interval about its centre, by the factor that other patients needed.

    A case's miss factor is the stretch that would just have covered its outcome. With k calibration
    patients of one row each, the factor is the miss factor of rank (k + 1) × level; several rows share
    their patient's weight. A new patient like them is then covered at least at the nominal level, on
    average over calibration sets. That is no promise for one set, or for a subgroup. The result gains a
    column `factor`, and loses `sd` and `pit`. An interval is widened to contain those of lower levels.

    Parameters
    ----------
    forecasts
        The table to repair. With `using`, it needs no outcomes. The centre is a row's `median`, or else
        the midpoint of its interval on the scale.
    using
        The forecast table of the calibration patients, none of whom may be in `forecasts`. Without it,
        each patient's factor comes from the table's other patients.
    by
        Columns whose strata each get their own factor. Methods and levels always do.
    scale
        "log" stretches the ratios of the bounds to the centre, and "linear" their distances from it.

    Examples
    --------
    >>> past = pd.DataFrame({"observed": range(11, 30), "lower": 5, "upper": 15, "level": 0.9})
    >>> new = pd.DataFrame({"lower": [18], "upper": [22], "level": 0.9})
    >>> recalibrate(new, using=past, scale="linear")
       lower  upper  level  factor
    0   12.8   27.2    0.9     3.6
    """
    checked = validate(forecasts, by=by, needs=["level"] if using is not None else ["observed", "level"])
    if "factor" in checked.frame:
        raise ValueError("The table has a column 'factor', which the result would replace. Rename it.")
    lower, centre, upper = _shape(checked.frame, scale)
    factor = _factors(
        checked, checked if using is None else _others(checked, validate(using, by=by)), by, scale
    )
    with np.errstate(invalid="ignore"):  # 0 × inf: no stretch moves a bound that is open, or on the centre
        moved = centre + factor * ([lower, upper] - centre)
    bounds = np.where(np.isnan(moved), [lower, upper], moved)
    lower, upper = _nested(checked, *(np.exp(bounds) if scale == "log" else bounds))
    table = checked.frame.drop(columns=OUTDATED, errors="ignore").assign(
        lower=lower, upper=upper, factor=factor
    )
    return remember(table, used=["factor"], assumed=[REPAIRED])


def _factors(checked: Checked, past: Checked, by: By, scale: Scale) -> Floats:
    """Each row's factor, from the `past` patients of its method, level and stratum, but for its own."""
    (y,) = on_scale(scale, past.frame, observed=past.observed)
    lower, centre, upper = _shape(past.frame, scale)
    y = np.where(past.side * (y - centre) > 0, centre, y)  # reaching its limit covers a censored outcome
    missed_by, factor = miss_factors(y, lower, centre, upper), np.empty(len(checked.frame))
    patient = np.arange(len(past.frame)) if past.patient is None else past.patient.codes
    calibration = _rows_by_group(past, by)
    for group, rows in _rows_by_group(checked, by).items():
        known = calibration.get(group, rows[:0])
        known, level = known[past.usable[known]], checked.level[rows[0]]
        codes, found = pd.factorize(patient[known])
        if len(found) < (needed := fewest_patients(level) + (past is checked)):
            raise ValueError(
                f"There are {len(found)} calibration patients with outcomes for {group}, and that level "
                f"needs at least {needed}. Add patients, use fewer strata, or leave those rows out."
            )
        factor[rows] = factor_for_new_patients(missed_by[known], codes, level)
        if past is checked:
            own = pd.Index(found).get_indexer(pd.Index(patient[rows]))  # -1 for a patient who has no outcome
            factor[rows[own >= 0]] = factors_from_the_others(missed_by[known], codes, level)[own[own >= 0]]
    return factor


@np.errstate(invalid="ignore")
def _shape(frame: pd.DataFrame, scale: Scale) -> tuple[Floats, Floats, Floats]:
    """On the scale, each lower bound, centre and upper bound, not raised to a limit of quantification."""
    lower, median, upper = (numbers(frame, name) for name in ("lower", "median", "upper"))
    outside = "the median {:g} is outside its interval [{:g}, {:g}]. Correct it, or drop the column."
    refuse_rows(frame, (median < lower) | (median > upper), outside, median, lower, upper)
    fault = 'lower is {:g}, and the log scale needs bounds above zero. Use scale="linear".'
    refuse_rows(frame, (lower <= 0) & (scale == "log"), fault, lower)
    lower, median, upper = on_scale(scale, frame, lower=lower, median=median, upper=upper)
    centre = np.where(np.isnan(median), (lower + upper) / 2, median)
    fault = "the interval is open, so it has no midpoint to stretch about. Add a finite 'median'."
    refuse_rows(frame, np.isinf(upper - lower) & ~np.isfinite(centre), fault)
    return lower, centre, upper


def _rows_by_group(checked: Checked, by: By) -> dict[str, Ints]:
    """The rows of each group, under a description that is the same in another table."""
    groups = checked.groups(by)
    return {
        ", ".join(f"{name} {_plain(values[i])!r}" for name, values in groups.keys.items()): rows
        for i, rows in enumerate(groups.members())
    }


def _plain(label: Any) -> str:
    """A label as text, so that patient 7 is one patient whether a table holds 7, 7.0 or "7"."""
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)


def _others(checked: Checked, using: Checked) -> Checked:
    """The calibration table, if it is of the same kind and of other patients."""
    if unlike := {"method", "median"} & (set(checked.frame) ^ set(using.frame)):
        raise ValueError(
            f"Only one of the two tables has a column {min(unlike)!r}. Give it to both, or to neither."
        )
    remedy = "so outcomes would tune their own intervals. Without using=, the other patients set them."
    if checked.patient is not None and using.patient is not None:
        if shared := {*map(_plain, checked.patient.values)} & {*map(_plain, using.patient.values)}:
            raise ValueError(f"Patient {min(shared)} is in both tables ({len(shared):,} are), {remedy}")
    elif checked.usable.any():  # with no patients to go by, rows are known by their index and values
        new, past = (
            pd.util.hash_pandas_object(t.frame[["observed", "lower", "upper"]]) for t in (checked, using)
        )
        if new.isin(past).all() or past.isin(new).all():
            raise ValueError(f"One table's rows are all in the other, {remedy}")
    return using


def _nested(checked: Checked, lower: Floats, upper: Floats) -> tuple[Floats, Floats]:
    """Widen each interval to contain the same forecast's intervals at lower levels."""
    methods = checked.groups(without=["level"])
    if checked.groups().size == methods.size:
        return lower, upper
    key = {"method": methods.codes, "case": checked.cases().codes, "level": checked.level}
    rows = pd.DataFrame(key | {"lower": lower, "upper": upper}).sort_values("level")
    forecast = rows.groupby(["method", "case"], sort=False)
    lowest, highest = forecast["lower"].cummin(), forecast["upper"].cummax()
    return lowest.sort_index().to_numpy(), highest.sort_index().to_numpy()
