"""Forecasts of a logarithm, as NONMEM's often are, in the unit of the measurement again."""

import numpy as np
import pandas as pd

from ..forecasts.columns import numbers, refuse_rows
from ..forecasts.origin import origin, remember

LARGEST = 50  # no assay reads e to the power of 50


def unlogged(table: pd.DataFrame, lloq: float | None) -> pd.DataFrame:
    """Quantiles and the PIT survive the change of scale. A mean and an SD do not, and are dropped."""
    unit = table.attrs.get("unit") or ""
    if unit.lower() not in ("log", "ln") and unit.lower().startswith("log"):
        raise ValueError(f"The table's unit is {unit}, and logged=True is for natural logarithms.")
    observed, fault = numbers(table, "observed"), "the outcome is {:g}, which is too large for a logarithm."
    refuse_rows(table, observed > LARGEST, fault, observed)
    names = table.columns.intersection(["observed", "lower", "upper", "median", "lloq", "uloq"])
    table = table.assign(**{name: np.exp(numbers(table, name)) for name in names})
    if lloq is not None:  # exp(log(2)) need not be exactly 2, and a window may begin there
        table[names] = table[names].mask(table[names] == np.exp(np.log(lloq)), lloq)
    table = table.drop(columns=["mean", "sd"], errors="ignore")
    table.attrs["unit"] = None if unit.lower() in ("", "log", "ln") else unit
    said = "The file holds natural logarithms, and any SD is on that scale. The results are unlogged."
    roles = origin(table).roles
    behind = {"median": roles.get("median") or roles.get("mean", "")}  # the prediction is now the median
    return remember(table, roles=behind, assumed=[said])
