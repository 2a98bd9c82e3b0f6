"""A table that holds its own intervals."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ...forecasts.columns import numbers, refuse_rows
from ...forecasts.origin import origin, remember
from ...forecasts.roles import Name, listed, matching, option
from ...stats.arrays import Floats
from ..convert.cases import as_forecasts, stack_levels
from ..convert.long import draw_numbers
from ..convert.quantiles import pair_quantiles, quantile_rows
from ..prepare import named, prepare
from .layout import Pairs, find_layout

PREDICTIONS = ("ipred", "ipre", "indivpred_mode", "pred", "poppred", "predicted", "prediction", "mean")


def from_bounds(
    table: pd.DataFrame, file: str, level: float | None, columns: Mapping[str, str], **options: Any
) -> pd.DataFrame:
    """A table that holds intervals, in any layout, as a forecast table. `options` are for `prepare`."""
    table, names = named(table, columns)
    if (layout := find_layout(names)) is None:
        raise ValueError(_no_intervals(table, file, names, columns))
    wide, unused = layout
    bounds = [heading for pairs in wide.values() for pair in pairs.values() for heading in pair]
    halves = [heading for heading, name in names.items() if (name.role, name.share) == ("quantile", 0.5)]
    if wide and len(halves) == 1 and all(name.role != "median" for name in names.values()):
        names[halves[0]] = names[halves[0]]._replace(role="median")
    if not wide and "level" in unused:
        table = quantile_rows(table)
    table = prepare(table, names, without=unused, bounds=bounds, **options)
    if "level" in table:
        table["level"] = _as_shares(table, origin(table).roles["level"])
    if wide:
        table = _from_wide(table, wide, bounds)
    elif "level" in unused:
        percent = table["quantile_level"].max() > 1
        table = pair_quantiles(table.assign(quantile_level=table["quantile_level"] / (100 if percent else 1)))
    elif "level" not in table and level is None:
        raise ValueError(
            "The file does not say which level its intervals have. Give it, such as level=0.9, "
            f"or name its column with {option(level='NAME')}."
        )
    return as_forecasts(table, level)


def _no_intervals(
    table: pd.DataFrame, file: str, names: Mapping[str, Name], columns: Mapping[str, str]
) -> str:
    """A refusal with the calls that would make intervals. Capitals stand for what only the user knows."""
    roles = {name.role: heading for heading, name in reversed(list(names.items()))}
    absent = [role for role in ("lower", "upper") if role not in roles]
    on = [*filter(None, [roles.get("case") or roles.get("patient")]), *matching("time", names)] or ["KEY"]
    chosen = ({} if "observed" in roles else {"observed": "NAME"}) | dict(columns)
    start = f"{file!r}, {option(**chosen)}" if chosen else repr(file)
    mean = next((heading for name in PREDICTIONS for heading in matching(name, names)), "COLUMN")
    spread = f"sd={roles['sd']!r}" if "sd" in roles else "additive=SD, proportional=CV"
    if matching("popPred", names):  # as Monolix does by default
        spread += ", combine='sds'"
    calls = [f"{start}, mean={mean!r}, {spread}", f"{start}, draws='SIMULATIONS', on={on}"]
    if draw_numbers(table):
        calls = [f"'OBSERVED', draws={file!r}, on={on}"]
    return (
        f"The file has no prediction intervals: no column for {' or '.join(absent)}. {listed(names)} If the "
        f"bounds have other names, give them like {option(**{absent[0]: 'NAME'})}. Otherwise make them "
        "from a prediction and its error, or from simulations:"
        + "".join(f"\n  ck.read_forecasts({call})" for call in calls)
    )


def _as_shares(frame: pd.DataFrame, heading: str) -> Floats:
    """The levels, with 90 as 0.9. In a clinic a "level" may also be a concentration, which is refused."""
    level = numbers(frame, "level")
    percent = (level > 1) & (level < 100)
    odd = percent & (level < 50) & (level.round(4) % 5 != 0) if percent.any() else percent
    fault = "{0} is {1:g}, an unlikely level. If you mean it, write {1:g}%. Set drug levels aside with {2}."
    refuse_rows(frame, odd, fault, heading, level, option(level=""))
    return np.where(percent, level / 100, level)


def _from_wide(table: pd.DataFrame, wide: Mapping[str, Pairs], headings: list[str]) -> pd.DataFrame:
    levels = {level for pairs in wide.values() for level in pairs}
    if "level" in table and not (len(levels) == 1 and np.allclose(table["level"], min(levels))):
        raise ValueError(
            "The names of the bounds give their levels, and the column of levels gives others. Remove it, "
            f"or set it aside with {option(level='')}."
        )
    if "" not in wide and "case" not in table:  # the file has paired its methods, by its rows
        table = table.assign(case=np.arange(len(table)) + 1)
    parts = []
    for method, pairs in wide.items():
        bounds = {level: (numbers(table, low), numbers(table, high)) for level, (low, high) in pairs.items()}
        part = table.drop(columns=headings)
        parts.append(stack_levels(part.assign(method=method) if method else part, bounds))
    behind = {"lower": ", ".join(headings[::2]), "upper": ", ".join(headings[1::2])}
    stacked = remember(pd.concat(parts), parts[0], roles=behind)
    return stacked if "" in wide else remember(stacked, roles={"method": "the names of the bounds"})
