"""Figures of the whole forecast: coverage against level, and histograms of the PIT and of z."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.special import ndtr

from ...forecasts.censoring import has_limits
from ...forecasts.columns import numbers
from ...forecasts.diagnostics import each_case_once, pit_of, z_of
from ...forecasts.summary import summarize
from ...forecasts.table import Forecasts, validate
from ...stats.arrays import Floats, Ints
from ...stats.diagnostics import BAND_CONFIDENCE, Histogram, histogram
from ..words import distinct, label, level_text, short
from .style import INK, MISS, NOMINAL, ORANGE, SERIES, SKY, axes, bars, frame, plain, segments

Z_EDGES = np.linspace(-4.5, 4.5, 19)  # the two outer bins also take everything beyond them
BAND = "#D9D9D9"
FINE_BINS_FROM = 1000  # cases; a smaller sample gets 10 PIT bins, not 20


class Sample(NamedTuple):
    """One method's cases: their z or PIT, and their patients' codes if the table names patients.

    With a limit of quantification, `floor` is the z of each case's limit, and z is NaN below it.
    """

    values: Floats
    patient: Ints | None = None
    floor: Floats | None = None


def calibration_curve(forecasts: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """Observed against nominal coverage at each of the table's levels, with one curve per method.

    The bars are the 95% confidence intervals of `summarize`, and hold for each level by itself. If
    censored outcomes leave cases undecided, a bar reaches down to the limit with all of those missed.
    """
    checked = validate(forecasts)
    summary = summarize(checked)
    labels = summary.get("method", np.zeros(len(summary)))
    methods = list(summary.groupby(labels, dropna=False, observed=True))
    if len(methods) > len(SERIES):
        raise ValueError(f"{len(methods)} methods are too many to draw (at most {len(SERIES)}). Select some.")
    low, remarks = summary["coverage_low"], []
    if checked.undecided.any():
        all_missed = np.where(checked.undecided, checked.lower - 1, checked.observed)
        low = summarize(replace(checked, observed=all_missed))["coverage_low"]
        remarks.append("Bars allow for censoring")
    if checked.patient is None:
        remarks.append("Cases taken as independent")
    ax = ax or axes()
    names = distinct(method for method, _ in methods) if "method" in summary else ["Observed"]
    for i, (_, rows) in enumerate(methods):
        draw_curve(ax, rows["level"], rows["coverage"], low[rows.index], rows["coverage_high"], names[i], i)
    return curve_frame(ax, *remarks)


def draw_curve(ax: Axes, level: Any, rate: Any, low: Any, high: Any, name: str, series: int = 0) -> None:
    """One method's marks in `calibration_curve`, from arrays."""
    colour, marker = SERIES[series]
    segments(ax, level, low, level, high, color=colour, linewidth=2, alpha=0.6)
    ax.plot(
        level, rate, color=colour, marker=marker, markersize=4, linewidth=1, label=plain(name).lstrip("_")
    )


def curve_frame(ax: Axes, *remarks: str) -> Axes:
    """The diagonal and the frame of `calibration_curve`."""
    ax.plot([0, 1], [0, 1], **NOMINAL, label="Nominal", zorder=1)
    xlabel = "\n".join(["Nominal level", *remarks])
    limits: dict[str, Any] = {"xlim": (0, 1.02), "ylim": (0, 1.02)}
    return frame(ax, xlabel=xlabel, ylabel="Coverage, 95% CI", percent="xy", legend=_columns(ax), **limits)


def pit_histogram(forecasts: pd.DataFrame, *, top: float | None = None, ax: Axes | None = None) -> Axes:
    """One method's PIT values, each case once, randomized where the outcome is censored.

    A calibrated method keeps *all* its bars inside the band in about 95% of studies. The band takes
    patients as independent, and widens where one patient's cases fall in the same bin.

    To compare histograms, give them the same `top`, the share at which the scale ends, or Axes that
    share their y axis.
    """
    return _one_method(forecasts, "PIT", top, ax)


def draw_pit(ax: Axes, sample: Sample, *, top: float | None = None) -> Histogram:
    """`pit_histogram` from arrays. A bar taller than `top` is cut off under an arrowhead."""
    edges = np.linspace(0, 1, 11 if len(sample.values) < FINE_BINS_FROM else 21).round(2)
    result = histogram(sample.values, edges, np.diff(edges), sample.patient)
    _draw_histogram(ax, edges, result, top)
    frame(ax, xlabel=f"PIT\n{_size(sample)}", xticks=np.linspace(0, 1, 6))
    return result


def z_histogram(forecasts: pd.DataFrame, *, top: float | None = None, ax: Axes | None = None) -> Axes:
    """One method's standardized errors, each case once. The outer bars hold all errors beyond ±4.

    The band is like that of `pit_histogram`, but also assumes *normal* forecasts: a skewed forecast
    can leave it and be calibrated. Censored outcomes have no z, so they are in no bar, and the band
    is lowered by what the forecasts put under the limit. `top` is as in `pit_histogram`.
    """
    return _one_method(forecasts, "z", top, ax)


def draw_z(ax: Axes, sample: Sample, *, top: float | None = None) -> Histogram:
    """`z_histogram` from arrays. A bar taller than `top` is cut off under an arrowhead."""
    edges = np.r_[-np.inf, Z_EDGES[1:-1], np.inf]
    under_limit = 0 if sample.floor is None else ndtr(sample.floor)
    expected = np.diff([np.maximum(ndtr(edge), under_limit).mean() for edge in edges])
    result = histogram(sample.values, edges, expected, sample.patient)
    _draw_histogram(ax, Z_EDGES, result, top, ", if normal")
    ticks = {-4: "≤−4", -2: "−2", 0: "0", 2: "2", 4: "≥4"}
    frame(ax, xlabel=f"Standardized error z\n{_size(sample)}", xlabels=ticks)
    return result


def _draw_histogram(
    ax: Axes, edges: Floats, result: Histogram, top: float | None, condition: str = ""
) -> None:
    x, width = (edges[:-1] + edges[1:]) / 2, edges[1] - edges[0]
    if top is None:
        needed = 1.08 * max(result.share.max(), result.high.max(), 1.5 * result.expected.max(), 0.01)
        drawn = [other for other in ax.get_shared_y_axes().get_siblings(ax) if other.collections]
        top = max([needed, *(other.get_ylim()[1] for other in drawn)])
    elif not 0 < top <= 1:
        raise ValueError(f"top is a share of the cases, such as 0.4 for 40%; got {top!r}.")
    share, cut = result.share.clip(max=top), result.share > top
    name = f"{level_text(BAND_CONFIDENCE)} band{condition}"
    bars(ax, x, result.high, bottom=result.low, width=width, facecolor=BAND, label=name)
    bars(ax, x, share, width=0.6 * width, facecolor=SKY)  # narrow, so that the band shows beside them
    ax.plot(np.repeat(edges, 2)[1:-1], np.repeat(result.expected, 2), color=INK, linewidth=0.8)
    stray = result.outside & ~cut
    ax.plot(x[stray], share[stray], **MISS, markersize=6, label="Outside", clip_on=False, in_layout=False)
    if cut.any():
        ax.plot(x[cut], 0.97 * share[cut], "^", color=ORANGE, markersize=7)
    limits: dict[str, Any] = {"xlim": (edges[0], edges[-1]), "ylim": (0, top)}
    frame(ax, ylabel="Share of cases", percent="y", legend=_columns(ax), **limits)
    ax.locator_params(axis="y", steps=[1, 2, 5, 10], nbins=6)  # whole percentages


def _size(sample: Sample) -> str:
    """What the band rests on, in words."""
    cases, censored = len(sample.values), np.isnan(sample.values).sum()
    if sample.patient is None:
        words = f"n = {cases:,}, taken as independent"
    else:
        words = f"n = {cases:,}, patients: {np.count_nonzero(np.bincount(sample.patient)):,}"
    return words + (f"\nCensored, in no bar: {censored:,}" if censored else "")


def _columns(ax: Any) -> int:
    """How many legend entries fit side by side before the figure is laid out, so that redraws agree."""
    if (spec := ax.get_subplotspec()) is None:
        inches = ax.bbox.width / ax.figure.dpi
    else:  # an explorer that reached for `ax.figure` would get a new one each time
        figure = spec.get_gridspec().figure
        inches = spec.get_position(figure).width * figure.bbox.width / figure.dpi
    longest = max(map(len, ax.get_legend_handles_labels()[1]))
    return int(np.clip(inches / (0.5 + 0.065 * longest), 1, 4))


def samples_of(forecasts: Forecasts, kind: str) -> dict[Any, Sample]:
    """The "PIT" or "z" of each method that has any. Without a method column, the key is None."""
    checked = each_case_once(forecasts, ["pit"] if kind == "PIT" else ["mean", "sd"])
    values, floor = pit_of(checked) if kind == "PIT" else z_of(checked), None
    known, methods = ~np.isnan(values), checked.groups()
    if kind == "z" and has_limits(checked.frame):
        if (checked.side < 0).any():
            raise ValueError("This figure's band cannot allow for an upper limit. Draw the PIT instead.")
        limit, mean, sd = (numbers(checked.frame, name) for name in ("lloq", "mean", "sd"))
        values, floor = np.where(checked.side, np.nan, values), np.fmax((limit - mean) / sd, -np.inf)
    columns: Any = values, checked.patient and checked.patient.codes, floor
    return {
        method: Sample._make(None if column is None else column[rows[known[rows]]] for column in columns)
        for method, rows in zip(methods.keys.get("method", [None]), methods.members(), strict=True)
        if known[rows].any()
    }


def _one_method(forecasts: pd.DataFrame, kind: str, top: float | None, ax: Axes | None) -> Axes:
    """Draw the only sample, under the name of its method unless the Axes have a title."""
    if not (samples := samples_of(forecasts, kind)):
        raise ValueError(f"No case has both an outcome and a {kind}, so there is nothing to draw.")
    if len(samples) > 1:
        raise ValueError(
            f"This figure shows one method, and the table has {len(samples)}. Select the rows first, as in "
            f"forecasts[forecasts.method == {label(next(iter(samples)))!r}]."
        )
    ((method, sample),) = samples.items()
    ax = ax or axes()
    (draw_pit if kind == "PIT" else draw_z)(ax, sample, top=top)
    return ax if method is None or ax.get_title("left") else frame(ax, title=short(method, 30))
