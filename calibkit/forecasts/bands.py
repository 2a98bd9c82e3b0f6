"""Strata from a continuous covariate, which "CLCR:50,80" cuts into three bands."""

from itertools import pairwise

import numpy as np
import pandas as pd

from ..stats.arrays import Floats
from .columns import column_named, numbers, refuse_rows, require
from .groups import Labels, labels
from .roles import LABELS, parse_name

MOST_VALUES = 20  # that a column of numbers may have, to be a stratum as it is


def stratum_labels(frame: pd.DataFrame, typed: str) -> Labels:
    """The labels, in order, that a name in `by` asks for: a column's values, or its bands."""
    name, cuts = column_named(frame, typed), None
    if name not in frame and ":" in str(name):
        name, _, cuts = name.rpartition(":")
    require(frame, [name])
    if name in ("observed", "pit"):
        forecast = next(role for role in ("median", "mean", "lower") if role in frame)
        raise ValueError(
            f"Strata of {name} are chosen by the outcome. Even a calibrated method then seems to fail, since "
            "the highest outcomes are mostly those that landed above their forecast (lesson 04). Cut the "
            "forecast instead, which was known in advance: "
            f"by='{forecast}:{cuts if cuts and name == 'observed' else _thirds(frame[forecast])}'."
        )
    if cuts is not None:
        return _bands(frame, name, [cut.strip() for cut in cuts.split(",")])
    found = labels(frame[name], sort=True)
    _refuse_continuous(frame[name], len(found.values))
    return found


def _bands(frame: pd.DataFrame, name: str, written: list[str]) -> Labels:
    """A value on a cut belongs to the band above it."""
    cuts = pd.to_numeric(written, errors="coerce")
    if not np.isfinite(cuts).all() or (np.diff(cuts) <= 0).any():
        raise ValueError(f"The cuts of {name} must be rising numbers with commas between, as in CLCR:50,80.")
    least, most = _range(frame, name)
    band = np.searchsorted(cuts, least, side="right")
    fault = "the value is only known to lie from {:g} to {:g}, which a cut divides. Choose other cuts."
    refuse_rows(frame, band != np.searchsorted(cuts, most, side="right"), fault, least, most)
    between = [f"{a} to under {b}" for a, b in pairwise(written)]
    names = [f"under {written[0]}", *between, f"{written[-1]} or more"]
    codes, found = pd.factorize(np.where(np.isnan(least), len(names), band), sort=True)
    kind = pd.CategoricalDtype(names, ordered=True)
    return Labels(codes, pd.Categorical.from_codes(np.where(found < len(names), found, -1), dtype=kind))


def _range(frame: pd.DataFrame, name: str) -> tuple[Floats, Floats]:
    """The least and the most that each value can be. A laboratory reports an eGFR as >90, or as <15."""
    if frame[name].dtype.kind != "O":
        return numbers(frame, name), numbers(frame, name)
    parts = frame[name].astype(str).mask(frame[name].isna()).str.extract(r"^\s*([<>]=?|[≤≥])?\s*(.*)")
    sign, value = parts[0], numbers(frame.assign(**{name: parts[1].mask(parts[1].isin(["NA", "."]))}), name)
    least = np.where(sign.isin(["<", "<=", "≤"]), -np.inf, value)
    most = np.select(
        [sign.isin([">", ">=", "≥"]), sign == "<"], [np.inf, np.nextafter(value, -np.inf)], value
    )
    return least, most


def _refuse_continuous(column: pd.Series, strata: int) -> None:
    """Refuse a stratum for each value of a measurement: they would be too small to show anything."""
    name = str(column.name)
    many = strata > MOST_VALUES or strata > max(MOST_VALUES, len(column)) / 2
    if not many or column.dtype.kind not in "iuf" or parse_name(name).role in LABELS:
        return
    counts_up = column.dtype.kind != "f" and column.min() in (0, 1) and column.max() - column.min() < strata
    if not counts_up:  # as the numbers of sites or of days do
        raise ValueError(
            f"{name} has {strata:,} different values, too many for a stratum each. Cut it into bands, at "
            f"values that matter in the clinic: by={f'{name}:{_thirds(column)}'!r} would make about thirds. "
            "If the numbers are labels, make them text."
        )


def _thirds(column: pd.Series) -> str:
    return ",".join(dict.fromkeys(f"{float(f'{cut:.2g}'):g}" for cut in column.quantile([1 / 3, 2 / 3])))
