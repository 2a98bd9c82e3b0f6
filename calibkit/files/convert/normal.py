"""Intervals from a prediction and its SD, or a model of its error."""

import math
from collections.abc import Mapping
from numbers import Real

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...forecasts.censoring import recorded_outcomes
from ...forecasts.columns import as_frame, numbers, refuse_rows, require
from ...forecasts.origin import origin, remember
from ...forecasts.roles import QUANTILE_ROWS
from ...stats.arrays import as_levels
from ..prepare import as_choices, named, prepare
from .cases import Levels, as_converted, as_table, is_table, stack_levels

RESIDUAL_ONLY = (
    "An error model alone leaves out the uncertainty of the patient's parameters, so expect the intervals to "
    "be too narrow, most of all after few samples."
)
FITTED = (
    "Nothing in the table shows that {} was made without the sample that it predicts. If it was fitted to "
    "that sample, these results flatter it."
)


def from_normal(
    observed: pd.DataFrame | ArrayLike,
    mean: ArrayLike | None = None,
    sd: ArrayLike | None = None,
    *,
    level: Levels,
    additive: float | None = None,
    proportional: float | None = None,
    combine: str = "variances",
    lognormal: float | None = None,
    columns: Mapping[str, str] | None = None,
    held_out: str | None = None,
    mdv: str | None = None,
    lloq: float | None = None,
) -> pd.DataFrame:
    """Central intervals of normal forecasts: the mean, plus or minus z standard deviations.

    Give the spread in one way: as `sd`, as `additive` and `proportional` errors, or as `lognormal`.
    `level` may be a list. The result gains `median` and `pit`, and unless it is log-normal `mean` and `sd`.

    Parameters
    ----------
    observed
        The outcomes; or a table with `observed` (or `DV`), `mean` and `sd`, whose other columns are kept.
    mean, sd
        One value per case, or one for all; with a table, the names of its columns, or one SD for all.
        The SD must be that of a new measurement, residual error included.
    additive, proportional
        The residual error's SD in the outcome's unit, and as a share of the mean (0.15 for 15%).
    combine
        Whether the two errors' "variances" add, or their "sds", as in Monolix's combined1.
    lognormal
        The SD of the outcome's natural logarithm. `mean` is then the forecast's median.
    columns, held_out, mdv, lloq
        As in `read_forecasts`. A table's dose rows are always left out.

    Examples
    --------
    >>> from_normal([10, 23], mean=[11, 20], sd=2, level=0.95)[["observed", "lower", "upper"]].round(2)
       observed  lower  upper
    0      10.0   7.08  14.92
    1      23.0  16.08  23.92
    >>> from_normal([23], mean=[20], additive=4, proportional=0.15, level=0.9)["sd"].tolist()
    [5.0]
    """
    from scipy.special import ndtr, ndtri  # not at the top: reading a file should not wait for scipy

    model = _error_model(sd, additive, proportional, combine, lognormal)
    chosen = {"sd": ""} if model or isinstance(sd, Real) else {}
    if is_table(observed):
        table = as_frame(observed)
        given = {role: name for role, name in {"mean": mean, "sd": sd}.items() if name is not None} | chosen
        if not all(isinstance(name, str) for name in given.values()):
            raise ValueError("With a table, mean and sd are names of its columns, such as mean='IPRED'.")
        chosen = {role: str(name) for role, name in given.items()}
    elif mean is None or (sd is None and not model):
        raise ValueError("Give mean and sd beside the outcomes, or one table with observed, mean and sd.")
    else:
        table = as_table(observed=observed, mean=mean, **({} if chosen else {"sd": sd}))
    table, names = named(table, as_choices(columns) | chosen)
    without = ["lower", "upper", "level", "median", "pit", *QUANTILE_ROWS]
    table = prepare(table, names, without=without, lloq=lloq, mdv=mdv, held_out=held_out)
    require(table, ["mean"], " Name it with mean='NAME'.")
    if "sd" not in chosen:
        require(table, ["sd"], " Name it with sd='NAME', or give an error model, such as additive=1.")

    centre, outcome = numbers(table, "mean"), recorded_outcomes(table)[0]
    if additive is not None or proportional is not None:
        parts = additive or 0.0, (proportional or 0.0) * np.abs(centre)
        spread = np.hypot(*parts) if combine == "variances" else parts[0] + parts[1]
    else:
        spread = numbers(table, "sd") if "sd" in table else np.full(len(table), lognormal or sd, dtype=float)
    wrong = (spread <= 0) | np.isinf(spread) | np.isinf(centre) | (bool(lognormal) & (centre <= 0))
    fault = "mean is {:g} and sd is {:g}. Both must be finite, and {} above 0."
    remedy = " Remove samples before the first dose, or use an additive error." if 0 in centre[wrong] else ""
    refuse_rows(table, wrong, fault + remedy, centre, spread, "both" if lognormal else "sd")
    z = {value: ndtri((1 + value) / 2) for value in sorted(as_levels(level))}
    if lognormal:
        with np.errstate(divide="ignore"):
            pit = ndtr(np.log(np.maximum(outcome, 0) / centre) / spread)
        table = table.drop(columns="mean").assign(median=centre, pit=pit)
        bounds = {p: (centre * np.exp(-z[p] * spread), centre * np.exp(z[p] * spread)) for p in z}
    else:
        table = table.assign(median=centre, sd=spread, pit=ndtr((outcome - centre) / spread))
        bounds = {p: (centre - z[p] * spread, centre + z[p] * spread) for p in z}

    heading = origin(table).roles["mean"]
    assumed = [f"The intervals are {model}, around {heading}.", RESIDUAL_ONLY] if model else []
    if not origin(table).held_out:
        assumed.append(FITTED.format(heading))
    remember(table, roles={"median": heading} if lognormal else {}, assumed=assumed)
    return as_converted(stack_levels(table, bounds))


def _error_model(
    sd: object, additive: float | None, proportional: float | None, combine: str, lognormal: float | None
) -> str:
    """The error model in words, or nothing if none is given."""
    sizes = {"additive": additive, "proportional": proportional, "lognormal": lognormal}
    given = {name: size for name, size in sizes.items() if size is not None}
    if combine not in ("variances", "sds"):
        raise ValueError(f"combine must be 'variances' or 'sds'; got {combine!r}.")
    if (given and sd is not None) or ("lognormal" in given and len(given) > 1):
        raise ValueError("Give the spread in one way: sd, or additive and proportional, or lognormal.")
    for name, size in given.items():
        if not isinstance(size, Real) or not 0 <= size < math.inf or not any(given.values()):
            raise ValueError(f"{name} must be one number above 0, an SD and not a variance; got {size!r}.")
        if name != "additive" and size > 2:
            raise ValueError(
                f"{name} is {size:g}, which means {size:.0%}. For {size:g}%, write {size / 100:g}."
            )
    if lognormal:
        return f"log-normal with an SD of {lognormal:g} on the log scale"
    errors = [f"an additive SD of {additive:g}"] if additive else []
    errors += [f"a proportional SD of {proportional * 100:g}%"] if proportional else []
    adding = f" (the {'SDs' if combine == 'sds' else combine} add)" * (len(errors) == 2)
    return f"normal with {' and '.join(errors)}{adding}" if given else ""
