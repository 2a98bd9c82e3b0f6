"""The sections on what a table holds besides intervals: point forecasts, standardized errors and the PIT."""

from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd

from ..display.words import percent
from ..forecasts.diagnostics import pit_of, summarize_errors
from ..forecasts.point_errors import point_errors
from . import figures
from .document import Blocks, Heading, Paragraph, Picture, optional
from .study import MAX_METHODS, Study


@optional
def bias(study: Study) -> Blocks:
    """Bias and precision, if there is a point forecast."""
    if not (given := [name for name in ("median", "mean") if name in study.checked.frame]):
        return
    yield Heading("Bias and precision")
    rows = study.named(point_errors(study.checked))
    yield Paragraph(
        f"The forecast is the {', or else the '.join(given)}, and its error is forecast − outcome, so above "
        "zero it is too high. Bias is the mean error, and RMSE the root mean squared error. MDPE is the "
        "median error as a percentage of the outcome, and MDAPE the median size of that. Within 20% is the "
        "share of sizes up to 20%. Percentages mean nothing for logarithms. None of these judges the "
        "intervals."
    )
    for columns in (["bias", "rmse", "n"], ["mdpe", "mdape", "within_20"]):
        yield study.table(rows.head(MAX_METHODS), columns, total=len(rows))


@optional
def standardized(study: Study) -> Blocks:
    """Standardized errors, if there is a mean and an SD."""
    if not {"mean", "sd"} <= set(study.checked.frame):
        return
    yield Heading("Standardized errors")
    rows = study.named(summarize_errors(study.checked))
    yield Paragraph(
        "The standardized error z is (outcome − forecast mean) / forecast SD, so it is positive where the "
        "forecast was too low. If the forecasts are right, its mean is near 0 and its SD near 1, and if they "
        "are also normal, 4.6% lie beyond ±2."
    )
    reasons = filter(None, rows["reason"].unique()) if "reason" in rows else []
    columns = ["mean_z", "sd_z", "min_z", "max_z", "beyond_2", "n"]
    yield study.table(rows.head(MAX_METHODS), columns, *reasons, total=len(rows))
    if rows["n"].any() and not (study.checked.side < 0).any():
        yield Picture(partial(figures.histograms, study, "z"))


@optional
def pit(study: Study) -> Blocks:
    """The share of each method's PIT values in each fifth of their range."""
    if "pit" not in study.checked.frame:
        return
    yield Heading("PIT")
    if np.isnan(values := pit_of(study.checked)).all():
        raise ValueError("No case has both an outcome and a PIT.")
    yield Paragraph(
        "The PIT is an outcome's percentile in its own forecast. If the forecasts are right, its "
        "histogram is flat. A U means too narrow, a hump too wide, and a slope biased."
    )
    edges, known, groups = np.linspace(0, 1, 6).round(1), ~np.isnan(values), study.checked.groups()
    fifth = np.digitize(values[known], edges[1:-1])
    shares = {f"PIT {a:g}–{b:g}": groups[known].mean(fifth == i) for i, (a, b) in enumerate(pairwise(edges))}
    rows = pd.DataFrame(shares).dropna().map(percent).assign(method=study.overall["method"])
    yield study.table(rows.head(MAX_METHODS), list(shares), "Flat would be 20% in each.", total=len(rows))
    yield Picture(partial(figures.histograms, study, "PIT"))
