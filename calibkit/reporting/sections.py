"""The appendix on the data, coverage, width and score. A section that has no use yields no blocks."""

from functools import partial

import numpy as np
import pandas as pd

from ..display.words import level_text, number, span, with_unit
from ..stats.intervals import score_parts
from . import figures
from .document import Blocks, Heading, Paragraph, Picture
from .study import MAX_METHODS, MAX_ROWS, STRAYS, Study, with_counts

MAX_DRAWN_CASES, MAX_DRAWN_STRATA = 200, 24  # more would not fit a page
WORST_MISSES = 10
SMALL = 20  # patients; a stratum with fewer is marked as small


def data(record: dict[str, str]) -> Blocks:
    """How the table was read, as far as the first page has not said so."""
    yield Heading("Data")
    yield from (Paragraph(record[lead], f"{lead}.") for lead in ("Columns", "Not used") if lead in record)


def coverage(study: Study) -> Blocks:
    """Coverage, the sides of the misses, and what the repeats cost."""
    rows = with_counts(study.overall.head(MAX_METHODS))
    columns = ["coverage", *_counts(study, rows), "below", "above"]
    note = "Below and above count the misses. A correct central interval misses equally often on each side."
    if (rows["patients"] < rows["n"]).any():
        columns.append("effective_size")
        note += (
            " Each forecast counts equally, and the patient is the unit of uncertainty: the 95% CI is "
            "Wilson's at the effective size, the number of independent cases that would tell as much."
        )
    yield Heading(f"Coverage of the {level_text(study.level)} intervals")
    yield study.table(rows, columns, note, total=len(study.overall))
    if len(rows) == 1 and 0 < rows["n"].item() <= MAX_DRAWN_CASES:
        yield Picture(partial(figures.cases, study))


def scores(study: Study) -> Blocks:
    """The score in its parts."""
    checked, rows = study.checked, study.overall
    missed = np.flatnonzero(checked.below | checked.above)  # only these have a penalty
    y, lower, upper = (values[missed] for values in checked.scaled)
    _, below, above = score_parts(y, lower, upper, level=study.level, check=False)
    methods = checked.groups()[missed]
    rows = rows.assign(penalty_below=methods.sum(below) / rows.n, penalty_above=methods.sum(above) / rows.n)
    note = "Mean score = mean width + the mean penalties for outcomes below and above. Lower is better."
    if checked.scale == "log":
        note = (
            "On the log scale a width is a fold, upper / lower, and its mean is geometric. Mean score = the "
            "natural logarithm of that mean + the mean penalties, which are for logarithms too. Lower "
            "is better."
        )
    columns = ["mean_score", "mean_width", "penalty_below", "penalty_above"]
    yield Heading("Width and interval score" + (", on the log scale" if checked.scale == "log" else ""))
    yield study.table(rows.head(MAX_METHODS), columns, note, total=len(rows))


def comparison(study: Study) -> Blocks:
    """Each method against the baseline, on the cases that both forecast."""
    if study.comparison is None:
        if (study.overall["n"] > 0).sum() > 1:
            yield Paragraph(
                "Nothing says which rows forecast the same outcome, so these scores may come from different "
                "cases. Add a column 'case', or name the columns that identify a case with the option 'on'.",
                "The methods were not compared.",
            )
        return
    rows = study.comparison.head(MAX_METHODS).rename(columns={"n": "pairs"})
    columns = ["ratio", "verdict", "difference", "pairs", *(["unmatched"] if rows["unmatched"].any() else [])]
    note = (
        "The mean score over the baseline's, and minus it, on the same cases: a ratio under 1 is better. "
        "Patients are the unit of uncertainty, and each comparison is judged by itself."
    )
    yield Heading(f"Comparison with {rows['baseline'].iloc[0]} at {level_text(study.level)}")
    reasons = filter(None, rows["reason"].unique())
    yield study.table(rows, columns, note, *reasons, total=len(study.comparison))


def strata(study: Study) -> Blocks:
    """Each stratum at the primary level, in a table for each method."""
    if (every := study.strata) is None:
        return
    strays = every["finding"].isin(STRAYS)
    flag = np.select([every["survives"], strays], [every["finding"].str.upper(), "look into"], "")
    every = every.assign(flag=flag, note=np.where(every["patients"] < SMALL, "small", ""))
    rows = every.iloc[np.sort(np.lexsort((-every["n"], ~strays, ~every["survives"]))[:MAX_ROWS])]
    yield Heading(f"Strata at {level_text(study.level)}")
    said = (
        "UNDER and OVER flag coverage that chance does not explain, even among this many strata. “Look into” "
        "marks any other confidence interval that excludes the nominal level: the intervals do not allow "
        f"for the number of strata. Small: fewer than {SMALL} patients."
    )
    if len(rows) < len(every):
        said += f" {len(rows)} of {len(every):,} rows are shown: the flagged strata, and then the largest."
    yield Paragraph(said)
    columns = ["stratum", "coverage", "flag", *_counts(study, rows), "mean_width", "note"]
    yield from study.by_method(with_counts(rows), columns)
    if rows["n"].any() and len(rows) <= MAX_DRAWN_STRATA:
        names = rows["method"] + ", " + rows["stratum"] if len(study.overall) > 1 else rows["stratum"]
        yield Picture(partial(figures.rates, rows, names.tolist()))


def levels(study: Study) -> Blocks:
    """Every level, for the pattern across them."""
    if len(study.whole.levels.values) == 1:
        return
    rows = with_counts(study.levels.head(MAX_ROWS))
    columns = ["level", "coverage", *_counts(study, rows), "mean_width", "mean_score"]
    note = "The levels share their outcomes. One may stray by chance; a pattern across them is evidence."
    yield Heading("All levels")
    yield study.table(rows, columns, note, total=len(study.levels))
    if study.levels["method"].nunique() <= figures.MAX_METHODS:
        yield Picture(partial(figures.curve, study))


def misses(study: Study) -> Blocks:
    """The outcomes that lie furthest outside their intervals, a few for each method."""
    checked, frame, method = study.checked, study.checked.frame, study.checked.groups().codes
    missed = np.flatnonzero((checked.below | checked.above) & (method < MAX_METHODS))
    if not len(missed):
        return
    y, lower, upper = checked.observed[missed], checked.lower[missed], checked.upper[missed]
    nearest = np.clip(y, lower, upper)
    gap = np.maximum(y / nearest, nearest / y) if checked.scale == "log" else abs(y - nearest)
    each = max(3, WORST_MISSES // len(study.overall))
    worst = np.concatenate([part.nlargest(each).index for _, part in pd.Series(gap).groupby(method[missed])])
    at = missed[worst]

    place = "line" if frame.index.name == "line" else "position"
    rows = pd.DataFrame({"method": study.overall["method"].to_numpy()[method[at]], place: frame.index[at]})
    for name in frame.filter(["patient", "case"] if study.show_patients else []):
        rows[name] = frame[name].iloc[at].to_numpy(dtype=object)
    signs = np.select([checked.side[at] > 0, checked.side[at] < 0], ["<", ">"], "")
    sides = np.where(checked.below[at], "below", "above")
    fold = "-fold" if checked.scale == "log" else ""
    rows["outcome"] = [*map("{}{}".format, signs, map(number, y[worst]))]
    rows["interval"] = [*map(partial(span, form=number), lower[worst], upper[worst])]
    rows["missed_by"] = [f"{number(by)}{fold} {side}" for by, side in zip(gap[worst], sides, strict=True)]
    note = "Check these for errors in the records. A miss is no reason by itself to drop a case."
    if place == "position":
        note += " A position counts the table's rows from 0."
    yield Heading(with_unit(f"Worst misses at {level_text(study.level)}", study.unit))
    yield study.table(rows, list(rows.columns[1:]), note)


def _counts(study: Study, rows: pd.DataFrame) -> list[str]:
    """The columns of counts that these rows need."""
    undecided = ["undecided"] if "undecided" in rows and rows["undecided"].any() else []
    return ["covered", *undecided, *(["patients"] if study.checked.patient else [])]
