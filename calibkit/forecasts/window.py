"""What the intervals said about a therapeutic window, against what was measured (lesson 13)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..stats.groups import Groups
from .columns import By, numbers, refuse_rows
from .summary import Patients, result_table
from .table import Forecasts, validate

SAID = ["under", "inside", "over", "straddling"]


def window_counts(
    forecasts: Forecasts, window: Sequence[float], *, by: By = None, level: float | None = None
) -> pd.DataFrame:
    """Count the outcomes under, inside and over a window, by what their intervals said about it.

    An interval says "under", "inside" or "over" if the whole of it lies there. Otherwise it is
    "straddling" a limit. A value on a limit is inside. `window` is (low, high), in the outcome's unit.
    `outside` is the share that was measured outside it, with a 95% confidence interval over patients.

    Examples
    --------
    >>> table = pd.DataFrame({"observed": [15, 22, 19], "lower": [12, 11, 16], "upper": [18, 19, 24]})
    >>> window_counts(table, (10, 20), level=0.9)[["said", "n", "measured_over", "outside"]]
             said  n  measured_over  outside
    0       under  0              0      NaN
    1      inside  2              1      0.5
    2        over  0              0      NaN
    3  straddling  1              0      0.0
    """
    checked, limits = validate(forecasts, level=level, by=by), np.asarray(window)
    if limits.shape != (2,) or limits.dtype.kind not in "iuf" or not limits[0] < limits[1]:
        raise ValueError(f"window must be a low and a higher limit, such as (10, 20); got {window!r}.")
    (low, high), y, side = limits, checked.observed, checked.side
    unknown = ((side > 0) & (y > low)) | ((side < 0) & (y < high))
    fault = (
        "the outcome is beyond a limit of quantification of {:g}, so it may be in the window or not. "
        "Choose a window within the assay's limits."
    )
    refuse_rows(checked.frame, checked.usable & unknown, fault, y)
    under, over = (y < low) | (side > 0), (y > high) | (side < 0)

    lower, upper = numbers(checked.frame, "lower"), numbers(checked.frame, "upper")  # not raised to a limit
    said = np.select([upper < low, (low <= lower) & (upper <= high), lower > high], [0, 1, 2], 3)
    groups = checked.groups(by)
    patients = Patients(checked, Groups(groups.codes * len(SAID) + said, groups.size * len(SAID)))
    columns = {
        "said": SAID * groups.size,
        **patients.sizes,
        "measured_under": patients.count(under),
        "measured_inside": patients.count(~under & ~over),
        "measured_over": patients.count(over),
        "outside": patients.rate(under | over),
    }
    keys = {name: values.repeat(len(SAID)) for name, values in groups.keys.items()}
    return result_table(checked, keys, columns, confidence=0.95)
