"""The report: from a forecast table to a conclusion in words, with the tables and figures behind it.

`findings` judges the numbers, which a `study` holds. `conclusion` puts that in words on the first page, the
other sections are its appendix, and `document` shows them.
"""

from collections.abc import Sequence
from numbers import Real

import pandas as pd

from ..display.provenance import statements
from ..forecasts.columns import By, as_names, column_named
from ..forecasts.origin import remember, with_lines
from ..forecasts.table import Scale, validate
from ..stats.arrays import probability
from . import decisions, errors, sections
from .conclusion import assumed, conclusion, is_crowded, remarks, subject
from .document import Heading, Report
from .findings import primary_level
from .study import Study

__all__ = ["Report", "report"]


def report(
    forecasts: pd.DataFrame,
    *,
    target: str | None = None,
    by: By = None,
    level: float | None = None,
    primary: float | None = None,
    baseline: str | None = None,
    on: By = None,
    margin: float | None = None,
    scale: Scale = "linear",
    window: Sequence[float] | None = None,
    show_patients: bool = False,
) -> Report:
    """Whether the prediction intervals hold, written for a committee (see docs/report.md).

    Parameters
    ----------
    forecasts
        A forecast table.
    target
        In your words: what was forecast, for whom, and from what information.
    by
        Columns to stratify by, chosen before you saw the results.
    level
        Labels a table that has no `level` column, and selects from one that has.
    primary
        The level that the conclusion rests on. By default it is the one nearest to 90%.
    baseline
        The method that the others are compared with. By default it is the table's first.
    on
        The columns that pair the methods' forecasts, if the table has no `case`.
    margin
        How near to nominal counts as close: 0.03 for 3 points. By default it is 0.05, or half the promised
        misses if that is less.
    scale
        With "log", widths are folds, and scores are those of the logarithms.
    window
        A therapeutic window, such as (10, 20), to count what the intervals said about it.
    show_patients
        Print the labels of patients and cases. Leave it off for a page that will be shared.

    Returns
    -------
    Report
        It displays in a notebook, prints as text, and `.save("report.html")` writes it as one page.

    Examples
    --------
    >>> table = pd.DataFrame({"observed": [5] * 17 + [9] * 3, "lower": 4, "upper": 6})
    >>> print(report(table, level=0.9, target="The next trough.").to_text(80))  # doctest: +ELLIPSIS
    Target. The next trough.
    ...
    Conclusion
    ==========
    The 90% intervals are compatible with their promise, but not shown to keep it.
    ...
    """
    whole = validate(_numbered(forecasts), level=level, scale=scale)
    if margin is not None and not (isinstance(margin, Real) and 0 < margin < 0.5):
        raise ValueError(f"margin is a fraction under 0.5, such as 0.03 for 3 points; got {margin!r}.")
    primary = primary_level(whole) if primary is None else probability(primary, "primary")
    is_only_level = whole.levels.values.tolist() == [primary]
    checked = whole if is_only_level else validate(whole.frame, level=primary, scale=scale)
    by, keys = ([column_named(whole.frame, name) for name in as_names(names)] for names in (by, on))
    strata = [name for name in dict.fromkeys(by) if name not in ("method", "level")]
    study = Study(whole, checked, strata, baseline, on, margin, window, show_patients)
    unjudged = {"rows without an outcome or a bound (never counted as misses)": (~whole.usable).sum()}
    used = [*strata, *keys, *([] if "position" in forecasts else ["position"])]
    record = statements(remember(whole.frame.copy(deep=False), left_out=unjudged), used)
    return Report(
        [
            *subject(study, target, record),
            *conclusion(study),
            *assumed(study, record),
            Heading("Appendix: the evidence in detail", depth=0),
            *(remarks(study) if is_crowded(study) else []),
            *sections.data(record),
            *sections.coverage(study),
            *sections.scores(study),
            *sections.comparison(study),
            *sections.strata(study),
            *decisions.window(study),
            *decisions.repair(study),
            *errors.bias(study),
            *sections.levels(study),
            *errors.standardized(study),
            *errors.pit(study),
            *sections.misses(study),
        ]
    )


def _numbered(table: pd.DataFrame) -> pd.DataFrame:
    """The table with its lines or else its positions as the index. Any other index might name patients."""
    if not isinstance(table, pd.DataFrame) or table.index.name == "line":
        return table
    named = [name for name in table.index.names if isinstance(name, str) and name not in table]
    if not named and table.index.equals(pd.RangeIndex(len(table))):
        return with_lines(table)
    return table.reset_index(named).reset_index(drop=True).rename_axis("position")
