"""The one way in: from a user's files, by any route, to a forecast table."""

from collections.abc import Mapping, Sequence
from math import log
from pathlib import Path
from typing import Any

import pandas as pd

from ...forecasts.columns import as_frame, as_names, column_named, columns_named
from ...forecasts.groups import key_groups
from ...forecasts.origin import origin, remember
from ..convert import from_draws, from_normal
from ..convert.long import by_row_order
from ..join import add_covariates, constant_columns
from ..logged import unlogged
from ..methods import one_table
from ..prepare import as_choices
from ..select import Where, select
from .bounds import from_bounds
from .columns import parse, plain
from .source import File

Source = File | pd.DataFrame


def read_forecasts(
    path: Source | Sequence[File],
    *,
    level: float | None = None,
    columns: Mapping[str, str] | None = None,
    where: Where | None = None,
    mean: str | Sequence[str] | None = None,
    sd: str | float | None = None,
    additive: float | None = None,
    proportional: float | None = None,
    combine: str | None = None,
    lognormal: float | None = None,
    draws: Source | None = None,
    on: str | Sequence[str] | None = None,
    covariates: Source | None = None,
    logged: bool = False,
    held_out: str | None = None,
    mdv: str | None = None,
    lloq: float | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read forecasts from delimited text, a workbook or a NONMEM table (see docs/input-format.md).

    Parameters
    ----------
    path
        A file of at most 1,000 MB; a DataFrame, to be read by the same rules; or files that are methods.
    level
        Labels a file that gives no level, and selects from one that does. Made intervals have 0.9 by default.
    columns
        The file's column for a role, such as ``{"observed": "CONC"}``. With "", no column has that role.
    where
        The rows to keep, such as ``{"DVID": 1}``. A list keeps any of its values.
    mean, sd, additive, proportional, combine, lognormal
        Make the intervals around a prediction, as `from_normal` does. Several predictions are methods.
    draws, on
        Make them from simulations, as `from_draws` does.
    covariates
        A further table with strata, matched by patient and by the columns of `on` that it has.
    logged
        The file holds natural logarithms, and `sd` and `additive` are on that scale. The result is unlogged.
    held_out
        "next" or "all", for a table that marks its held-out samples, as PsN's `proseval` does.
    mdv
        "keep" or "drop" the rows that are marked as no observation (MDV 1) yet carry a value.
    lloq
        The lower limit of quantification, unlogged, for rows that give none of their own.
    decimal, sheet
        The decimal mark, if the file leaves open what 1,234 means; and the sheet, if several hold a table.

    Examples
    --------
    >>> table = pd.DataFrame({"ID": ["007"], "DV": [14.0], "IPRED": [12.0]})
    >>> read_forecasts(table, mean="IPRED", additive=2)[["patient", "observed", "lower", "upper"]].round(1)
      patient  observed  lower  upper
    0     007      14.0    8.7   15.3
    """
    spread = {"sd": sd, "additive": additive, "proportional": proportional, "lognormal": lognormal}
    model: dict[str, Any] = {k: v for k, v in (spread | {"combine": combine}).items() if v is not None}
    if draws is not None and (model or mean):
        raise ValueError("Draws and a prediction are two ways to make intervals. Give one.")
    if logged and (proportional or lognormal):
        raise ValueError("The error of a logarithm is additive. Give its SD, as in additive=0.3.")
    if logged and lloq is not None and not lloq > 0:
        raise ValueError(f"Give the limit unlogged, as the assay states it; got lloq={lloq!r}.")
    columns, where, keys = as_choices(columns), as_choices(where, "where"), as_names(on)
    options: dict[str, Any] = {"columns": columns, "held_out": held_out, "mdv": mdv}
    options["lloq"] = log(lloq) if logged and lloq else lloq
    made = 0.9 if level is None else level
    private = [part for role in ("patient", "case") for part in (columns.get(role) or "").split("+")]

    def opened(source: Any, roles: Any, sheet: str | None = None, of_draws: bool = False) -> pd.DataFrame:
        if hasattr(source, "columns"):
            return as_frame(source)
        return parse(source, roles, decimal, sheet, of_draws=of_draws)

    def route(table: pd.DataFrame, file: str, prediction: str | None) -> pd.DataFrame:
        now = {name: wanted for name, wanted in where.items() if column_named(table, name) in table}
        if draws is not None:  # matched by order before any row is left out
            value = columns.get("predicted", "predicted")
            table, simulated, key = by_row_order(table, opened(draws, {}, of_draws=True), keys, value)
            within = _among_draws(simulated, key, where, now)
            chosen, table = select(simulated, within), select(table, now, private).copy(deep=False)
            remember(table, left_out={"draws not asked for": len(simulated) - len(chosen)})
            table, now = from_draws(table, chosen, on=key, level=made, **options), now | within
        elif model or prediction:
            table = from_normal(select(table, now, private), prediction, level=made, **model, **options)
        else:
            table = from_bounds(select(table, now, private), file, level, **options)
        table = table.rename(columns={column_named(table, "patient"): "patient"})
        if covariates is not None:
            table = _with_covariates(table, opened(covariates, {}), keys)
        later = {name: wanted for name, wanted in where.items() if name not in now}
        return select(unlogged(table, lloq) if logged else table, later)

    paths: list[Any] = list(path) if isinstance(path, list | tuple) else [path]
    predictions: list[Any] = as_names(mean) or [None]
    parts = {}
    for source, file in zip(paths, _file_names(paths), strict=True):
        table = opened(source, columns, sheet)
        for prediction in predictions:
            name = ", ".join(filter(None, [file, prediction if len(predictions) > 1 else ""]))
            parts[name] = route(table, "FILE" if table is source else str(source), prediction)
    if len(parts) < len(paths) * len(predictions):
        raise ValueError("A file or a prediction is given twice. Give each once.")
    return plain(one_table(parts, one_file=len(paths) == 1) if len(parts) > 1 else parts[""])


def _file_names(paths: list[Any]) -> list[str]:
    """A method's name for each of several files: its own without the extension, or else its whole path."""
    if len(paths) == 1:
        return [""]
    if not paths or any(hasattr(path, "columns") for path in paths):
        raise ValueError("Give one DataFrame, or a list of one or more files.")
    stems = [Path(path).stem for path in paths]
    return stems if len(set(stems)) == len(stems) else [Path(path).as_posix() for path in paths]


def _among_draws(draws: pd.DataFrame, on: list[str], where: Where, on_outcomes: Where) -> dict[str, object]:
    """The conditions that select among a case's draws. One on a key or a covariate selects whole cases."""
    asked = {column_named(draws, name): name for name in where if column_named(draws, name) in draws}
    whole = columns_named(draws, on)
    if own := [heading for heading, name in asked.items() if name not in on_outcomes]:
        whole += constant_columns(draws[own], key_groups(draws, whole))
    return {name: where[name] for heading, name in asked.items() if heading not in whole}


def _with_covariates(table: pd.DataFrame, further: pd.DataFrame, on: list[str]) -> pd.DataFrame:
    heading = origin(table).roles.get("patient", "patient")
    keys = [heading if column_named(further, heading) in further else "patient", *on]
    shared = [key for key in keys if column_named(further, key) in further]
    return add_covariates(table, further, on=shared or keys)
