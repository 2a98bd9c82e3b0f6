"""The first page, which stands alone for a committee. It has no code, and never says "calibrated"."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ..display.provenance import assumptions
from ..display.words import capital, counted, label, level_text, listed, number, percent, span
from . import figures
from .document import Blocks, Heading, Paragraph, Picture, Points
from .study import MAX_METHODS, Study, each, with_counts

FINDINGS = {  # what the intervals do, from the worst to the best
    "under": "cover too few outcomes",
    "stratum under": "cover too few outcomes in a subgroup",
    "tail over": "miss too often on one side",
    "slightly under": "cover slightly too few outcomes",
    "over": "cover more outcomes than promised",
    "stratum over": "cover more outcomes than promised in a subgroup",
    "slightly over": "cover slightly more outcomes than promised",
    "tail under": "miss less often than promised on one side",
    "borderline": "cannot be judged from so few cases",
    "one patient": "cannot be judged from one patient",
    "empty": "cannot be judged, for lack of outcomes or bounds",
    "compatible": "are compatible with their promise, but not shown to keep it",
    "close": "come close to their promise on average",
}
SCORES = {
    "better": "better",
    "worse": "worse",
    "no clear difference": "not clearly different",
    "no verdict": "not comparable",
}
DOUBTS = {  # about a method with a better score and this finding
    "under": "A better score does not make up for covering too few.",
    "over": "A better score with too many covered is typical of a method that saw its outcomes.",
}
MAX_NAMED = 5  # strata or methods in one remark


def subject(study: Study, target: str | None, record: dict[str, str]) -> Blocks:
    """What was forecast, by what, and in which unit."""
    unstated = "Not stated. A reader needs to know what was forecast, for whom, and from what information."
    yield Paragraph(label(target or "").strip() or unstated, "Target.")
    yield from (Paragraph(name, f"{alias}.") for alias, name in study.aliases.items())
    checked, said = study.checked, []
    if len(outcomes := checked.observed[checked.usable]):
        unit = label(study.unit) if study.unit else "(unit unknown)"
        said.append(f"The outcomes range from {span(outcomes.min(), outcomes.max(), number)} {unit}.")
    if checked.side.any():
        said.append("Outcomes and forecasts beyond the assay's limit are taken at that limit.")
    if checked.patient is not None:
        said.append(f"Patients: {np.count_nonzero(np.bincount(checked.patient.codes[checked.usable])):,}.")
    if "File" in record:
        said.append(f"File: {record['File']}")
    yield Paragraph(" ".join(said) or "There are no outcomes.", "Data.")


def conclusion(study: Study) -> Blocks:
    """The verdict in a sentence, the numbers and the figure behind it, and what else was found."""
    worst = pd.Categorical([_worst_finding(row, study.strays) for row in each(study.overall)], list(FINDINGS))
    rows = study.overall.assign(worst=worst).sort_values("worst", kind="stable")
    level, shown = level_text(study.level), rows.head(MAX_METHODS)
    yield Heading("Conclusion")
    counts = "They covered {0.covered:,} of {0.n:,}.".format(*each(shown)) if len(rows) == 1 else ""
    yield Paragraph(counts, _verdict(rows, level))
    yield Paragraph(
        f"A {level} prediction interval promises to cover, or contain, {level} of the outcomes. Coverage is "
        "the share that it did cover. The 95% CI, or confidence interval, is the range of true coverage that "
        "the data leave plausible. Narrow intervals are more useful, if they keep the promise."
    )
    if not is_crowded(study):
        yield study.table(with_counts(shown), ["coverage", "covered", "mean_width"])
    if shown["n"].any():
        yield Picture(partial(figures.rates, shown, shown["method"].tolist()))
    if is_crowded(study):
        yield Paragraph(f"Drawn: {len(shown)} of {len(rows):,} methods, the worst first. See the appendix.")
    else:
        yield from remarks(study)


def is_crowded(study: Study) -> bool:
    """Whether the methods are so many that only their verdict and figure fit on the first page."""
    return len(study.overall) > figures.MAX_METHODS


def remarks(study: Study) -> Blocks:
    """What else was found."""
    if said := [*_on_coverage(study), *_on_strata(study), *_on_scores(study), *_on_window(study)]:
        yield Points(said)


def assumed(study: Study, record: dict[str, str]) -> Blocks:
    """What the conclusion rests on, and what it leaves out."""
    said = [
        *assumptions(study.whole.frame),
        "The verdict holds only if no forecast was fitted to its own outcome, or tuned on these patients. "
        "That would flatter it, and only whoever made the forecasts can rule it out.",
        "It holds only for patients like these, whose outcomes are measured in the same way.",
    ]
    if study.checked.patient is None:
        said.append("The data name no patients, so the forecasts were assumed to be independent cases.")
    yield Heading("What was assumed")
    yield Points(said)
    yield Paragraph(capital(record["Left out"]), "Left out.")


def _worst_finding(row: Any, strays: list[Any]) -> str:
    """One method's worst finding: overall, in a stratum, or on a side."""
    found = {f"slightly {row.finding}" if row.finding in ("under", "over") and row.near else row.finding}
    found |= {f"stratum {stray.finding}" for stray in strays if stray.survives and stray.method == row.method}
    found |= {f"tail {side}" for side in (row.below_finding, row.above_finding) if side}
    return next(finding for finding in FINDINGS if finding in found)


def _verdict(rows: pd.DataFrame, level: str) -> str:
    clauses = []
    for finding, own in rows.groupby("worst", observed=True):
        names = listed(own["method"]) if len(rows) <= MAX_METHODS else counted(len(own), "method")
        clauses.append(f"of {names} {FINDINGS[str(finding)]}" if names else FINDINGS[str(finding)])
    return f"The {level} intervals {'; those '.join(clauses)}."


def _on_coverage(study: Study) -> Iterator[str]:
    rows = study.overall
    level, found, methods = level_text(study.level), set(rows["finding"]), each(rows)
    margin = f"{100 * rows['margin'].iloc[0]:.3g} points"
    if "over" in found:
        yield "Intervals that cover more than promised may be needlessly wide, or have seen their outcomes."
    if "compatible" in found:
        yield f"Compatible means that the true coverage may be {level}, but may also be over {margin} off."
    if rows["near"].any():
        yield f"Where the whole confidence interval is within {margin} of {level}, the gap counts as small."
    if lopsided := [row for row in methods if row.below_finding or row.above_finding]:
        shares = [f"{percent(r.below / r.n)} below and {percent(r.above / r.n)} above" for r in lopsided]
        yield (
            f"A central interval leaves {level_text((1 - study.level) / 2)} of the outcomes on each side. "
            f"Chance does not explain {_named(lopsided, shares)}."
        )
    if open_cases := [row for row in methods if getattr(row, "undecided", 0)]:
        yield (
            "The assay's limit hides whether some outcomes were covered: "
            f"{_named(open_cases, [f'{r.undecided:,} of {r.n:,}' for r in open_cases])}. They count as "
            "covered, and the confidence interval allows for their being misses."
        )
    if infinite := rows["infinite"].sum():
        yield f"An infinite bound in {counted(infinite, 'interval')} makes covering easy."
    if absent := sorted(set(study.levels["method"]) - set(rows["method"])):
        yield f"Not judged, for lack of {level} intervals: {_some(absent)}."
    if len(rows) > MAX_METHODS:
        yield "Each method is judged by itself, so among this many some findings are chance."


def _on_strata(study: Study) -> Iterator[str]:
    kinds = {
        "under": "Subgroups with too few covered, by more than chance explains",
        "over": "Subgroups with more covered than promised, by more than chance explains",
        "": "Subgroups to look into, though they may stand out by chance",
    }
    for flag, words in kinds.items():
        if rows := [row for row in study.strays if (row.finding if row.survives else "") == flag]:
            yield f"{words}: {_named(rows, [f'{r.where} ({r.covered:,} of {r.n:,})' for r in rows])}."
    if study.by and not study.strays:
        yield "No subgroup stands out, which does not show that the promise holds in each."


def _on_scores(study: Study) -> Iterator[str]:
    if (rows := study.comparison) is None:
        return
    methods = {verdict: own["method"].tolist() for verdict, own in rows.groupby("verdict")}
    said = [f"{words} for {_some(methods[name], ', ')}" for name, words in SCORES.items() if name in methods]
    better = set(study.overall.loc[study.overall["method"].isin(methods.get("better", [])), "finding"])
    scores = f"Compared with {rows['baseline'].iloc[0]}, it is {'; '.join(said)}."
    doubts = [words for finding, words in DOUBTS.items() if finding in better]
    yield " ".join(["The interval score weighs width against misses.", scores, *doubts])


def _on_window(study: Study) -> Iterator[str]:
    if (counts := study.window_counts) is None:
        return
    inside = f"lay wholly inside the window of {study.window_text}"
    if rows := each(counts[(counts["said"] == "inside") & (counts["n"] > 0)]):
        said = [f"{r.measured_under + r.measured_over:,} of {r.n:,}" for r in rows]
        yield f"Of the intervals that {inside}, the outcome was outside it in {_named(rows, said)}."
    else:
        yield f"No interval {inside}."


def _named(rows: Sequence[Any], words: Sequence[str]) -> str:
    """What is said of each row, with its method if there are several."""
    pairs = zip(rows, words, strict=True)
    return _some([f"{said} for {row.method}" if row.method else said for row, said in pairs])


def _some(items: Sequence[str], separator: str = "; ") -> str:
    more = [f"and {len(items) - MAX_NAMED:,} more"] if len(items) > MAX_NAMED else []
    return separator.join([*items[:MAX_NAMED], *more])
