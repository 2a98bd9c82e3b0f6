"""Which rows forecast the same outcome."""

import pandas as pd

from ..stats.arrays import Ints
from .groups import key_groups
from .origin import remember
from .roles import matching


def times(table: pd.DataFrame) -> list[str]:
    """The columns that say when a patient's sample was taken."""
    headings = [name for name in table.columns if isinstance(name, str)]
    time = matching("time", headings)
    return [*time, *matching("occasion", headings)] if time else []  # the clock may restart at each occasion


def by_outcome(table: pd.DataFrame) -> Ints:
    """Case numbers from 1 that pair the rows of each method and level by patient, time and outcome."""
    when = [name for name in times(table) if table[name].notna().all()]
    identity = [name for name in ("patient", *when, "observed") if name in table]
    table = table.reset_index(drop=True)
    alike = pd.Series(key_groups(table, [*table.columns.intersection(["method", "level"]), *identity]).codes)
    # Equal ones are paired in the order of their own numbers or forecasts, not of the rows.
    order = [name for name in ("case", "median", "mean", "pit", "lower", "upper") if name in table]
    tied = alike[table[alike.duplicated(keep=False)].sort_values(order).index]
    turn = tied.groupby(tied).cumcount().reindex(table.index, fill_value=0)
    return key_groups(table.assign(case=turn), [*identity, "case"]).codes + 1


def renumbered(table: pd.DataFrame) -> pd.DataFrame:
    """Pair the cases anew where each method numbered its own, as the converters do.

    Such numbers clash as soon as one method lacks a patient. The table stays as it is unless patient and
    outcome pair more rows than the numbers did, so that a mistyped outcome is still refused.
    """
    if "method" not in table or "observed" not in table or table["case"].dtype.kind not in "iu":
        return table
    numbered = table.columns.intersection(["case", "patient", "observed"])
    own = key_groups(table, ["method", "case"])
    new = by_outcome(table.take(own.first).drop(columns="level", errors="ignore"))
    is_consistent = key_groups(table, ["method", *numbered]).size == own.size
    if not is_consistent or new.max() >= key_groups(table, numbered).size:
        return table
    said = "Each method numbered its own cases, so they are paired by patient and outcome instead."
    return remember(table.assign(case=new[own.codes]), assumed=[said])
