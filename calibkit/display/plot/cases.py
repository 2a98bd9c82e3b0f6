"""Figures with one mark per case: intervals with their outcomes, and the parts of the score."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ...forecasts.table import Checked, validate
from ...stats.intervals import covered, score_parts
from ..words import level_text, with_unit
from .style import AMBER, HIT, INK, MISS, ORANGE, SKY, axes, bars, frame, segments


def intervals(forecasts: pd.DataFrame, *, level: float | None = None, ax: Axes | None = None) -> Axes:
    """Each prediction interval with its outcome, in the table's order. A cross marks a miss."""
    checked = _one_series(forecasts, level)
    ax = ax or axes()
    draw_intervals(ax, checked.observed, checked.lower, checked.upper, checked.level[0])
    return _case_frame(ax, checked, "Outcome")


def draw_intervals(ax: Axes, observed: Any, lower: Any, upper: Any, level: float) -> None:
    """The marks of `intervals`, from arrays. An open interval runs off the Axes."""
    x = np.arange(1, len(observed) + 1)
    known = ~(np.isnan(observed) | np.isnan(lower) | np.isnan(upper))
    miss = known.copy()
    if known.any():
        miss[known] = ~covered(observed[known], lower[known], upper[known])
    values = np.concatenate([observed, lower, upper])
    finite = values[np.isfinite(values)] if known.any() else np.zeros(1)
    margin = 0.15 * np.ptp(finite) or 1
    low, high = np.clip([lower, upper], finite.min() - margin, finite.max() + margin)
    size = float(np.clip(220 / len(x), 1.5, 7))
    name = f"{level_text(level)} prediction interval"
    segments(ax, x, low, x, high, color=SKY, linewidth=size, label=name)
    ax.plot(x[known & ~miss], observed[known & ~miss], **HIT, markersize=0.6 * size + 1, label="Covered")
    ax.plot(x[miss], observed[miss], **MISS, markersize=0.7 * size + 4, label="Missed")


def score_components(forecasts: pd.DataFrame, *, level: float | None = None, ax: Axes | None = None) -> Axes:
    """Each case's interval score as a bar: the width, and on top of it the penalty for a miss."""
    checked = _one_series(forecasts, level)
    if np.isinf(checked.score).any():
        raise ValueError("An interval with an infinite bound has an infinite score, which cannot be drawn.")
    ax = ax or axes()
    parts = score_parts(*checked.scaled, level=checked.level, check=False)
    width, below, above = (np.where(checked.usable, part, 0) for part in parts)
    draw_score_parts(ax, width, below, above)
    top = (width + below + above).max()
    return _case_frame(ax, checked, "Interval score", ylim=(0, 1.12 * top or 1))


def draw_score_parts(ax: Axes, width: Any, below: Any, above: Any) -> None:
    """Stacked bars at 1, 2, 3, ..., with their totals written on top if there are few."""
    x = np.arange(1, len(width) + 1)
    total = width + below + above
    penalty: dict[str, Any] = {"width": 0.6, "edgecolor": "white"}
    bars(ax, x, width, width=0.6, facecolor=SKY, label="Width")
    bars(ax, x, width + below, bottom=width, facecolor=AMBER, hatch="\\\\", label="Outcome below", **penalty)
    bars(ax, x, total, bottom=width + below, facecolor=ORANGE, hatch="//", label="Outcome above", **penalty)
    if len(x) <= 12:
        for place, value in enumerate(total, 1):
            ax.text(place, value, f"{value:.4g}", ha="center", va="bottom", fontsize=9, color=INK)


def _one_series(forecasts: pd.DataFrame, level: float | None) -> Checked:
    checked = validate(forecasts, level=level)
    if checked.groups().size > 1:
        raise ValueError(
            "This figure shows one method at one level. Choose with level=0.9, or select the rows first, "
            "as in forecasts[forecasts.method == 'A']."
        )
    return checked


def _case_frame(ax: Axes, checked: Checked, quantity: str, **settings: Any) -> Axes:
    n = len(checked.frame)
    wide = ax.get_position().width > 0.5
    ticks = MaxNLocator(20 if wide and n <= 20 else 10, integer=True).tick_values(1, n)
    return frame(
        ax,
        xlabel="Case",
        xticks=[tick for tick in np.unique(np.round(ticks)) if 1 <= tick <= n],
        xlim=(0.4, n + 0.6),
        ylabel=with_unit(quantity, checked.frame.attrs.get("unit")),
        legend=3 if wide else 2,
        **settings,
    )
