"""Telling observations from doses, and held-out samples from fitted ones, in tables laid out for NONMEM."""

import re

import numpy as np
import pandas as pd

from ..forecasts.columns import numbers, refuse_rows, require
from ..forecasts.groups import key_groups, labels
from ..forecasts.origin import origin, remember
from ..stats.arrays import Bools, Floats


def observations(table: pd.DataFrame, mdv: str | None, held_out: str | None = None) -> pd.DataFrame:
    """The rows of a prepared table that are to be judged. The others are counted, by kind."""
    if mdv not in (None, "keep", "drop"):
        raise ValueError(f"mdv must be 'keep' or 'drop'; got {mdv!r}.")
    if held_out not in (None, "next", "all"):
        raise ValueError(f"held_out must be 'next' or 'all'; got {held_out!r}.")
    outcome = numbers(table, "observed")
    has_value = (np.abs(outcome) > 0) | (np.abs(numbers(table, "censored")) == 1)
    dose = dose_rows(table, outcome)
    marked = ~dose & ((_item(table, "MDV") != 0) | (_item(table, "EVID") != 0))
    left_out = {"dose rows": dose, "rows that are no observation": marked & ~has_value}
    fitted, held = ~dose & ~marked, marked & has_value

    if held_out is not None or _is_refitted(table, fitted, held):
        if mdv == "drop":
            raise ValueError("mdv='drop' would leave only the samples that were fitted. Leave it out.")
        table, others = _held_out(table, fitted, held, held_out or "next")
        left_out |= others
    else:
        left_out |= _doubtful(table, mdv, held, dose, has_value)
    gone = np.logical_or.reduce(list(left_out.values()))
    if gone.all():
        kinds = " and ".join(kind for kind, rows in left_out.items() if rows.any())
        raise ValueError(f"No observations are left after leaving out {kinds}.")
    counts = {kind: rows.sum() for kind, rows in left_out.items()}
    used = [_named(table, item) for item in ("EVID", "MDV", "AMT")]
    return remember(table[~gone] if gone.any() else table, table, left_out=counts, used=used)


def _doubtful(
    table: pd.DataFrame, mdv: str | None, held: Bools, dose: Bools, has_value: Bools
) -> dict[str, Bools]:
    """The rows that may or may not be observations, if the user chose to drop them."""
    remedy = "Choose with mdv='keep' or mdv='drop'."
    if _named(table, "MDV") or _named(table, "EVID"):
        doubts = {"rows with MDV 1 or EVID 2 that carry a value": held}
        remedy += " If they were held out of a fit to the others, judge them alone: held_out='all'."
    else:  # nothing says which rows NONMEM took as observations
        was_dv = origin(table).roles["observed"].upper().split()[0] == "DV"
        doubts = {
            "rows with DV 0": was_dv & ~dose & (numbers(table, "observed") == 0) & ~has_value,
            "rows with both an AMT and a DV": was_dv & _dosed(table) & has_value,
        }
    for kind, rows in doubts.items() if mdv is None else ():
        refuse_rows(table, rows, f"the {kind} may be measurements to judge, or no observations. {remedy}")
    return doubts if mdv == "drop" else {}


def _sample(table: pd.DataFrame) -> list[str]:
    """The columns that identify a sample, in whichever fit it appears."""
    names = "method", "patient", _named(table, "TIME"), "observed"
    return [name for name in names if name and name in table]


def _counts_samples(table: pd.DataFrame) -> bool:
    """Whether OBS is proseval's, which all rows of a fit share, and not a row number or a flag."""
    if not {"OBS", "EVID", "patient"} <= set(table) or table["OBS"].dtype.kind not in "iuf":
        return False
    return bool(table["OBS"].min() >= 1 and table.duplicated(["patient", "OBS"]).any())


def _is_refitted(table: pd.DataFrame, fitted: Bools, held: Bools) -> bool:
    """Whether patients were fitted to more and more of their samples, as by PsN's proseval."""
    if _counts_samples(table):
        return True
    if not held.any() or "patient" not in table or not _named(table, "TIME"):
        return False
    sample = key_groups(table, _sample(table)).codes
    return bool(np.isin(sample[held], sample[fitted]).mean() > 0.5)


def _held_out(
    table: pd.DataFrame, fitted: Bools, held: Bools, which: str
) -> tuple[pd.DataFrame, dict[str, Bools]]:
    """The table with `samples`, the number that each fit saw; and the samples not to judge, by kind."""
    if not held.any():
        raise ValueError("Held-out samples need EVID 2 or MDV 1 and a value, and no such row is left.")
    require(table, ["patient"])
    sample = key_groups(table, _sample(table)).codes
    counted = ["OBS"] if _counts_samples(table) else []
    repeats = np.where(fitted | held, key_groups(table, [*_sample(table), *counted]).codes, -1)
    turn = table.groupby(repeats).cumcount().to_numpy()  # a sample appears once in each fit
    series = table.columns.intersection(["method", "patient"])
    fit = key_groups(table.assign(samples=turn), [*series, *counted, "samples"]).codes
    table = table.assign(samples=table["OBS"] if counted else np.bincount(fit, fitted).astype(int)[fit])
    position = np.arange(len(table))
    last_fitted = pd.Series(np.where(fitted, position, -1)).groupby(fit).transform("max").to_numpy()
    skipped = held & np.isin(sample, sample[held & (position < last_fitted)])  # as an outlier is
    forecast = held & ~skipped
    later = forecast & (pd.Series(forecast).groupby(fit).cumsum().to_numpy() > 1) & (which == "next")
    if "case" not in table:
        keys = [name for name in (*_sample(table), "samples") if name != "method"]
        table["case"] = key_groups(table, keys).codes + 1
    judged = "the next sample" if which == "next" else "every later sample"
    remember(
        table,
        used=["OBS", "samples"],
        assumed=[f"Each fit is judged on {judged}, which it had not seen."],
        held_out=True,
    )
    return table, {
        "samples that the fit had seen": fitted,
        "samples that a fit passed over": skipped,
        "held-out samples after the next": later,
    }


def dose_rows(table: pd.DataFrame, outcome: Floats) -> Bools:
    """Rows with EVID 1 or 4; without EVID, rows with an amount that are not observations."""
    if _named(table, "EVID"):
        return np.isin(_item(table, "EVID"), (1, 4))
    if not _named(table, "AMT"):
        return np.zeros(len(table), dtype=bool)
    unobserved: Bools = _item(table, "MDV") != 0 if _named(table, "MDV") else np.nan_to_num(outcome) == 0
    return _dosed(table) & unobserved


def _dosed(table: pd.DataFrame) -> Bools:
    """Rows with an amount. An amount on every row describes the regimen, and marks none of them."""
    codes, amounts = labels(table[name] if (name := _named(table, "AMT")) else pd.Series(0, table.index))
    given: Bools = np.array([bool(re.search("[1-9]", str(amount))) for amount in amounts])[codes]  # as "5 mg"
    return given & ~given.all()


def _named(table: pd.DataFrame, item: str) -> str:
    return next((str(name) for name in table if str(name).upper().split(" (")[0] == item), "")


def _item(table: pd.DataFrame, item: str) -> Floats:
    """A NONMEM data item, which counts as 0 where it is empty or absent."""
    return np.nan_to_num(numbers(table, name)) if (name := _named(table, item)) else np.zeros(len(table))
