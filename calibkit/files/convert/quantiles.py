"""Intervals from rows of quantiles."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ...forecasts.columns import as_frame, key_text, numbers, one_per_case, place, refuse_rows, require
from ...forecasts.groups import key_groups
from ...forecasts.origin import origin, remember
from ...forecasts.table import LEVEL_DECIMALS
from ..prepare import as_choices, named, prepare
from .cases import PER_METHOD, as_converted, with_case

STEPS = 2 * 10**LEVEL_DECIMALS  # quantile levels are compared as whole multiples of 1 / STEPS
NOT_KEYS = ("observed", "quantile_level", "predicted", "lloq", "uloq", "censored", "lower", "upper", "level")


def from_quantiles(
    table: pd.DataFrame,
    *,
    columns: Mapping[str, str] | None = None,
    mdv: str | None = None,
    lloq: float | None = None,
) -> pd.DataFrame:
    """Pair the quantiles at p and 1 - p into central intervals at level 1 - 2p.

    The table has a row per quantile, with `observed`, `quantile_level` (between 0 and 1) and `predicted`.
    Its other columns identify the case and the method. The quantile at 0.5 becomes `median`, and any other
    without its partner is an error. The options are those of `read_forecasts`.

    Examples
    --------
    >>> rows = {"case": "a", "observed": 5.0, "quantile_level": [0.05, 0.5, 0.95], "predicted": [2, 4, 9]}
    >>> from_quantiles(pd.DataFrame(rows))
      case  observed  median  lower  upper  level
    0    a       5.0     4.0    2.0    9.0    0.9
    """
    table, names = named(quantile_rows(as_frame(table)), as_choices(columns))
    table = prepare(table, names, without=["lower", "upper", "level"], lloq=lloq, mdv=mdv)
    return as_converted(pair_quantiles(table))


def quantile_rows(table: pd.DataFrame) -> pd.DataFrame:
    """Without the points, means and samples that a forecast hub's files hold beside their quantiles."""
    for name in table.columns.intersection(["type", "output_type"]):
        if (kept := table[name].isin(["quantile"])).any():
            left_out = {"rows that are no quantiles": (~kept).sum()}
            table = remember(table[kept], table, left_out=left_out, used=[name])
    return table


def pair_quantiles(table: pd.DataFrame) -> pd.DataFrame:
    """`from_quantiles`, not yet validated, and with the index of each lower quantile's row."""
    require(table, ["observed", "quantile_level", "predicted"])
    identity = [name for name in table if name not in NOT_KEYS + PER_METHOD] or ["observed"]
    keys = identity + (["method"] if "method" in table else [])
    forecasts = key_groups(table, keys)
    p, predicted = numbers(table, "quantile_level"), numbers(table, "predicted")
    fault = "quantile_level is {:g}, which is not between 0 and 1. For 10%, write 0.1."
    refuse_rows(table, ~((p > 0) & (p < 1)), fault, p)
    outcome = one_per_case(table, forecasts, "outcome", numbers(table, "observed"), keys)

    forecast, step = forecasts.codes, np.rint(p * STEPS).astype(np.int64)
    slots = pd.Index(forecast * (STEPS + 1) + step)
    if not slots.is_unique:
        i = int(slots.duplicated().argmax())
        raise ValueError(
            f"At {place(table, i)}, {key_text(table, keys, i)} has the quantile {p[i]:g} a second time. "
            "Remove the copy, or add a column that tells the cases apart."
        )
    partner = slots.get_indexer(pd.Index(forecast * (STEPS + 1) + STEPS - step))
    middle, low = 2 * step == STEPS, 2 * step < STEPS
    lonely = (partner < 0) | (middle & (forecasts.count[forecast] == 1))
    if lonely.any():
        i = int(lonely.argmax())
        absent = 1 - p[(partner < 0) & (forecast == forecast[i])]
        lacks = " and ".join(f"{q:g}" for q in absent)
        fault = f"lacks the quantile at {lacks}" if lacks else "has only a median"
        raise ValueError(
            f"At {place(table, i)}, {key_text(table, keys, i)} {fault}. "
            "A central interval needs the quantiles at both p and 1 - p, in rows whose other columns agree."
        )

    cases = table.take(forecasts.first).drop(columns=["quantile_level", "predicted"]).assign(observed=outcome)
    if middle.any():
        cases["median"] = pd.Series(predicted).where(middle).groupby(forecast).first().to_numpy()
    intervals = cases.take(forecast[low]).set_axis(table.index[low])
    intervals = intervals.assign(
        lower=predicted[low], upper=predicted[partner[low]], level=(STEPS - 2 * step[low]) / STEPS
    )
    behind = origin(table).roles
    rows = f"{behind['predicted']} at each {behind['quantile_level']}"
    return with_case(remember(intervals, table, roles={"lower": rows, "upper": rows}), identity)
