"""The look that all figures share.

A figure function draws its data with a few artists and leaves everything else (labels, limits,
ticks, legend) to `frame`. An explorer can then draw the frame once and redraw only the data.
"""

from collections.abc import Mapping
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import PercentFormatter
from numpy.typing import ArrayLike

# From the Okabe-Ito palette, which stays distinct under colour blindness.
BLUE, ORANGE, GREEN, AMBER, PURPLE, SKY = "#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9"
INK, GREY, PALE = "#222222", "#777777", "#E6E6E6"
SERIES = [(BLUE, "o"), (ORANGE, "s"), (GREEN, "^"), (PURPLE, "D"), (AMBER, "v"), (INK, "P")]

CYCLE = cycler(color=[colour for colour, _ in SERIES])

NOMINAL: dict[str, Any] = {"color": INK, "linestyle": "--", "linewidth": 1}
HIT: dict[str, Any] = {"color": BLUE, "marker": "o", "linestyle": "none"}
MISS: dict[str, Any] = {"color": ORANGE, "marker": "X", "linestyle": "none"}

WIDTH, HEIGHT = 7.6, 3.1  # inches

fixed_frames: WeakSet[Axes] = WeakSet()  # the Axes of explorers, whose frame is drawn already
_legend_rows: WeakKeyDictionary[Axes, int] = WeakKeyDictionary()  # a title goes above them


def panels(columns: int = 1, *, height: float = HEIGHT, figure: Figure | None = None) -> list[Axes]:
    """Empty Axes side by side, in a new pyplot figure unless you give one."""
    if figure is None:
        import matplotlib.pyplot as plt

        figure = plt.figure()
    figure.set(size_inches=(WIDTH, height), dpi=100, facecolor="white", layout_engine="constrained")
    row: list[Axes] = list(figure.subplots(1, columns, squeeze=False)[0])
    for ax in row:
        ax.set_prop_cycle(CYCLE)
        frame(ax)
    return row


def axes(*, height: float = HEIGHT, **settings: Any) -> Axes:
    """One empty Axes in the course's style, with the settings of `frame`."""
    return frame(panels(height=height)[0], **settings)


def frame(
    ax: Axes,
    *,
    title: str | None = None,
    xlabels: Mapping[Any, str] | None = None,
    ylabels: Mapping[Any, str] | None = None,
    percent: str = "",
    legend: bool | int = False,
    **settings: Any,
) -> Axes:
    """Set everything around the data. In an explorer this acts on the first drawing only.

    Parameters
    ----------
    xlabels, ylabels
        Tick labels by position.
    percent
        The axes that show a fraction as a percentage: "x", "y" or "xy".
    legend
        Put a legend of the labelled artists above the Axes; a number sets its columns.
    **settings
        As for `Axes.set`: xlabel, ylim and so on.
    """
    if ax in fixed_frames:
        return ax
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(GREY)
    ax.tick_params(color=GREY, labelsize=9)
    for axis, labels, name in ((ax.xaxis, xlabels, "x"), (ax.yaxis, ylabels, "y")):
        if labels is not None:
            axis.set_ticks(list(labels), [plain(text) for text in labels.values()])
        if name in percent:
            axis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.set(**{key: plain(value) if isinstance(value, str) else value for key, value in settings.items()})
    if legend:
        entries = len(ax.get_legend_handles_labels()[1])
        columns = 5 if legend is True else legend
        spacing: dict[str, Any] = {"borderaxespad": 0, "columnspacing": 1.2, "handletextpad": 0.5}
        ax.legend(
            loc="lower left", bbox_to_anchor=(0, 1), ncols=columns, frameon=False, fontsize=9, **spacing
        )
        _legend_rows[ax] = -(-entries // columns)
    if heading := (ax.get_title("left") if title is None else plain(title)):
        ax.set_title(
            heading, loc="left", fontsize=10, fontweight="bold", pad=7 + 14 * _legend_rows.get(ax, 0)
        )
    return ax


def plain(text: str) -> str:
    """Keep matplotlib from reading a user's dollar signs as mathematics."""
    return text.replace("$", r"\$")


def segments(ax: Axes, x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike, **style: Any) -> None:
    """Draw many straight segments as one line, which is much faster than one artist each."""
    x0, y0, x1, y1, gap = np.broadcast_arrays(x0, y0, x1, y1, np.nan)
    x, y = np.column_stack([x0, x1, gap]).ravel(), np.column_stack([y0, y1, gap]).ravel()
    ax.plot(x, y, **{"solid_capstyle": "butt", **style})


def bars(
    ax: Axes, x: ArrayLike, top: ArrayLike, *, bottom: ArrayLike = 0, width: ArrayLike = 0.8, **style: Any
) -> None:
    """Draw many bars as one artist, which is much faster than `Axes.bar`. Set the limits with `frame`."""
    x, top, bottom, half = np.broadcast_arrays(x, top, bottom, np.divide(width, 2))
    corners = np.column_stack([x - half, bottom, x - half, top, x + half, top, x + half, bottom])
    style = {"facecolor": BLUE, "linewidth": 0, **style}
    ax.add_collection(PolyCollection(corners.reshape(-1, 4, 2), **style), autolim=False)  # type: ignore[arg-type]
