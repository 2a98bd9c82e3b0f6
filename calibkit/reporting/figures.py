"""The report's figures, each with a description. They are as narrow as a phone, and a page has two abreast.

matplotlib is loaded only when one is drawn.
"""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..display import plot
from ..display.words import distinct, level_text, percent, with_unit
from .document import Drawing
from .study import Study

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_METHODS = 6  # in one figure
WIDTH = 3.8  # inches
LONGEST_NAME = 44  # characters above a rate


def cases(study: Study) -> Drawing:
    """Every interval of the one method, with its outcome."""
    checked, rows = study.checked, np.flatnonzero(study.checked.usable)
    rows = rows[np.lexsort((checked.upper[rows], checked.lower[rows]))]
    ax = _axes(3)
    plot.draw_intervals(ax, checked.observed[rows], checked.lower[rows], checked.upper[rows], study.level)
    ylabel = with_unit("Outcome", study.unit)
    plot.frame(ax, xlabel="Forecasts, in order of their lower bound", xticks=[], ylabel=ylabel, legend=True)
    return [ax], (
        f"Each {level_text(study.level)} interval with its outcome. Crosses mark the misses: "
        f"{checked.below[rows].sum()} below and {checked.above[rows].sum()} above."
    )


def rates(rows: pd.DataFrame, names: list[str]) -> Drawing:
    """Coverage with its confidence interval, for these rows of `judge`, each under its name."""
    level, y, ax = rows["level"].iloc[0], np.arange(len(rows)), _axes(0.85 + 0.34 * len(rows))
    start = max(0, rows[["coverage", "coverage_low", "level"]].min().min() - 0.1)
    ax.axvline(level, **plot.NOMINAL, label=f"Promised: {level_text(level)}")
    plot.segments(ax, rows["coverage_low"], y, rows["coverage_high"], y, color=plot.BLUE, label="95% CI")
    ax.plot(rows["coverage"], y, **plot.HIT)
    for place, name, rate in zip(y, distinct(names, LONGEST_NAME), rows["coverage"], strict=True):
        said = plot.plain(f"{name or 'All forecasts'}: {percent(rate)}")
        ax.text(start, place - 0.28, said, fontsize=9, bbox={"color": "white", "pad": 0})
    plot.frame(ax, xlabel="Coverage", percent="x", xlim=(start - 0.01, 1.01), legend=True)
    plot.frame(ax, yticks=[], ylim=(len(y) - 0.6, -0.8)).spines["left"].set_visible(False)
    ax.hlines(y, start, 1, color=plot.PALE, linewidth=1, zorder=0)
    ax.locator_params(axis="x", steps=[1, 2, 5, 10], nbins=7)  # whole percentages
    return [ax], "Coverage with its 95% CI. A bar wholly to the left of the dashes points to too few covered."


def curve(study: Study) -> Drawing:
    """Coverage against level."""
    ax = _axes(3.6)
    for i, (method, rows) in enumerate(study.levels.groupby("method", sort=False)):
        low, high = rows["coverage_low"], rows["coverage_high"]
        plot.draw_curve(ax, rows["level"], rows["coverage"], low, high, str(method) or "Observed", i)
    return [plot.curve_frame(ax)], (
        f"Coverage against the nominal level, at {len(study.whole.levels.values)} levels. A point under "
        "the dashed diagonal covers less than it promises, and a point over it more."
    )


def histograms(study: Study, kind: str) -> Drawing:
    """The "PIT" or "z" of the first few methods, on one scale."""
    samples = plot.samples_of(study.checked, kind)
    methods = study.names("method", list(samples)) if "method" in study.checked.frame else [""]
    drawn, said = [_axes(2.7) for _ in methods[:MAX_METHODS]], []
    for ax in drawn[1:]:
        ax.sharey(drawn[0])
    for ax, method, sample in zip(drawn, methods, samples.values(), strict=False):
        outside = (plot.draw_pit if kind == "PIT" else plot.draw_z)(ax, sample).outside
        plot.frame(ax, title=method)
        said.append(f"{outside.sum()} of {len(outside)}" + (f" for {method}" if method else ""))
    if len(methods) > len(drawn):
        said.append(f"{len(methods) - len(drawn):,} more methods are not drawn")
    return drawn, f"Bars of the {kind} histogram outside the grey band that chance allows: {'; '.join(said)}."


def _axes(height: float) -> "Axes":
    from ..display.plot import style

    (ax,) = style.add_panels(style.SharpFigure((WIDTH, height), dpi=style.DPI), 1)
    return ax
