"""Outcomes beyond a limit of quantification (lesson 08)."""

import numpy as np
import pandas as pd

from ..stats.arrays import Floats
from .columns import numbers, refuse_rows


def has_limits(frame: pd.DataFrame) -> bool:
    """Whether any outcome of this table could be censored."""
    return "lloq" in frame or "uloq" in frame or "censored" in frame


def as_recorded(frame: pd.DataFrame, values: Floats) -> Floats:
    """One value per row, moved to the row's limit if it lies beyond."""
    return values.clip(*_limits(frame)) if has_limits(frame) else values


def recorded_outcomes(frame: pd.DataFrame) -> tuple[Floats, Floats]:
    """The outcomes, with a limit for any that lies beyond it; and each one's side: 1 under, -1 over, or 0."""
    observed = numbers(frame, "observed")
    if not has_limits(frame):
        return observed, np.zeros(len(frame))
    (floor, ceiling), flag = _limits(frame), np.nan_to_num(numbers(frame, "censored"))
    under, over = flag == 1, flag == -1
    refuse_rows(
        frame, ~under & ~over & (flag != 0), "censored is neither 1 (under a limit), 0 nor -1 (over)."
    )
    refuse_rows(frame, floor >= ceiling, "lloq is not under uloq. Leave a limit empty where there is none.")
    for name, marked, limit, within in (("lloq", under, floor, np.greater), ("uloq", over, ceiling, np.less)):
        fault = "the outcome is censored, but its limit is not given. Add it in a column {!r}."
        refuse_rows(frame, marked & np.isinf(limit), fault, name)
        fault = "the outcome is marked censored, yet is within its limit {!r}. Correct one of them."
        refuse_rows(frame, marked & within(observed, limit), fault, name)
    beyond = [under | (observed < floor), over | (observed > ceiling)]
    return np.select(beyond, [floor, ceiling], observed), np.select(beyond, [1.0, -1.0])


def _limits(frame: pd.DataFrame) -> tuple[Floats, Floats]:
    """Each row's lower and upper limit, infinite where there is none."""
    return np.fmax(numbers(frame, "lloq"), -np.inf), np.fmin(numbers(frame, "uloq"), np.inf)
