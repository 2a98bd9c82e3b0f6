"""`calibkit report`."""

import shutil
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from .errors import plain_errors
from .forecasts import remedies_as_flags


class Format(StrEnum):
    """What is printed."""

    table = "table"
    csv = "csv"
    json = "json"


def _level(text: str) -> float:
    """0.9, 90 or 90%, as in a file. A bare 9 is more likely a slip than 9%, and is refused later."""
    value = float(text.removesuffix("%"))
    return value / 100 if text.endswith("%") or 50 <= value < 100 else value


def _pairs(options: list[str] | None, usage: str) -> dict[str, list[str]]:
    """The values that options of the form KEY=VALUE give to each key."""
    pairs: dict[str, list[str]] = {}
    for option in options or []:
        key, equals, value = option.partition("=")
        if not equals:
            raise ValueError(f"{usage}; got {option!r}.")
        pairs.setdefault(key.strip(), []).append(value)
    return pairs


def _roles(options: list[str] | None) -> dict[str, str]:
    roles: dict[str, str] = {}
    for role, names in _pairs(options, "--column takes ROLE=NAME, such as observed=CONC").items():
        if {roles.setdefault(role.lower(), names[0])} != set(names):
            raise ValueError(f"--column names two columns for {role}. Give one.")
    return roles


def _window(text: str | None) -> list[float] | None:
    try:
        return None if text is None else [float(limit) for limit in text.split(",")]
    except ValueError:
        raise ValueError(f"--window takes LOW,HIGH, such as 10,20; got {text!r}.") from None


def _reading(metavar: str, text: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=text, rich_help_panel="Reading the file")


def _making(metavar: str, text: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=text, rich_help_panel="Making intervals, if it has none")


def report(
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Tables of forecasts. Several are methods.")
    ],
    level: Annotated[
        float | None,
        Option(parser=_level, metavar="L", help="The level to assume, keep or make, such as 90."),
    ] = None,
    by: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Strata, or bands as in CLCR:50,80. Repeatable.")
    ] = None,
    target: Annotated[
        str | None, Option(metavar="TEXT", help="What was forecast, for whom, and from what information.")
    ] = None,
    primary: Annotated[
        float | None, Option(parser=_level, metavar="L", help="The level that the conclusion rests on.")
    ] = None,
    baseline: Annotated[str | None, Option(metavar="METHOD", help="Compare the others with this.")] = None,
    on: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="What identifies a case. Repeatable.")
    ] = None,
    scale: Annotated[str, Option(metavar="linear|log", help="The scale of widths and scores.")] = "linear",
    margin: Annotated[float | None, Option(metavar="M", help="What counts as close, such as 0.03.")] = None,
    window: Annotated[
        str | None, Option(metavar="LOW,HIGH", help="A therapeutic window, to judge what was said of it.")
    ] = None,
    show_patients: Annotated[
        bool, Option("--show-patients", help="Print patient labels. They may be record numbers.")
    ] = False,
    form: Annotated[
        Format, Option("--format", help="table is for people; csv and json are the unrounded summary.")
    ] = Format.table,
    html: Annotated[Path | None, Option(metavar="OUT", help="Also write it as a page, with figures.")] = None,
    column: Annotated[list[str] | None, _reading("ROLE=NAME", "Name a column, as in observed=CONC.")] = None,
    where: Annotated[list[str] | None, _reading("COLUMN=VALUE", "Keep only these rows. Repeatable.")] = None,
    held_out: Annotated[
        str | None, _reading("next|all", "Which held-out samples to judge. For PsN's proseval it is next.")
    ] = None,
    mdv: Annotated[str | None, _reading("keep|drop", "Rows with MDV 1 that carry a value.")] = None,
    lloq: Annotated[float | None, _reading("LIMIT", "The lower limit of quantification.")] = None,
    decimal: Annotated[str | None, _reading(".|,", "The decimal mark, if in doubt.")] = None,
    sheet: Annotated[str | None, _reading("NAME", "The workbook's sheet.")] = None,
    covariates: Annotated[Path | None, _reading("FILE", "A further table, with columns for --by.")] = None,
    logged: Annotated[bool, _reading("", "The file holds natural logarithms.", "--logged")] = False,
    mean: Annotated[
        list[str] | None, _making("COLUMN", "A prediction. Several are methods.", "--mean")
    ] = None,
    sd: Annotated[str | None, _making("COLUMN|SD", "Its SD, residual error included.", "--sd")] = None,
    additive: Annotated[float | None, _making("SD", "An additive error, in the outcome's unit.")] = None,
    proportional: Annotated[float | None, _making("CV", "A proportional error, such as 0.15.")] = None,
    combine: Annotated[
        str | None, _making("variances|sds", "What adds: variances, or SDs as in Monolix's combined1.")
    ] = None,
    lognormal: Annotated[float | None, _making("SD", "A log-normal error: the SD of the logarithm.")] = None,
    draws: Annotated[Path | None, _making("FILE", "Simulated values, a row for each.")] = None,
) -> None:
    """Report whether the prediction intervals in a file hold what they promise."""
    from rich.console import Console

    from ..display.provenance import statements
    from ..display.records import to_csv, to_json
    from ..display.tables import notes
    from ..files.read import read_forecasts
    from ..forecasts.columns import column_named
    from ..forecasts.origin import remember
    from ..forecasts.summary import summarize

    reading = "Reading the draws" if draws else "Reading the file"
    with plain_errors(), remedies_as_flags(), Console(stderr=True).status(reading, spinner="line") as status:
        if html is not None:
            from ..reporting.document import check_replaceable

            html = check_replaceable(html)
        judging: dict[str, Any] = {"scale": scale, "margin": margin, "window": _window(window)}
        table = read_forecasts(
            files,
            level=level,
            columns=_roles(column),
            where=_pairs(where, "--where takes COLUMN=VALUE, such as DVID=1"),
            mean=mean,
            sd=float(sd) if sd and sd.replace(".", "", 1).isdecimal() else sd,
            additive=additive,
            proportional=proportional,
            combine=combine,
            lognormal=lognormal,
            draws=draws,
            on=on,
            covariates=covariates,
            logged=logged,
            held_out=held_out,
            mdv=mdv,
            lloq=lloq,
            decimal=decimal,
            sheet=sheet,
        )
        by, on = (names and [column_named(table, name) for name in names] for names in (by, on))
        status.update("Scoring")
        if html is not None or form is Format.table:
            from .. import reporting  # not before: it loads scipy, which csv and json do without

            judging |= {"primary": primary, "baseline": baseline, "on": None if draws else on}
            written = reporting.report(table, target=target, by=by, show_patients=show_patients, **judging)
        if form is Format.table:
            text, remarks = written.to_text(min(shutil.get_terminal_size((100, 0)).columns, 110)) + "\n", []
        else:
            summary = summarize(table, by=by, scale=judging["scale"])
            text = to_csv(summary) if form is Format.csv else to_json(summary)
            if missing := int(summary["missing"].sum()):
                remember(table, left_out={"rows without an outcome or a bound": missing})
            said = statements(table, [*(by or []), *(on or [])])
            remarks = [*(f"{lead}. {fact}" for lead, fact in said.items()), *notes(summary)]
            if html is None and (window, margin) != (None, None):
                remarks.append("--window and --margin bear on the report alone. Add --html to get it too.")
        if html is not None:
            status.update("Drawing the figures")
            written.save(html)
            remarks.append(f"Wrote {html}")
    # A file or pipe gets UTF-8, since a label may be in any script. A terminal gets what it can show.
    typer.echo(text.encode(sys.stdout.encoding if sys.stdout.isatty() else "utf-8", "replace"), nl=False)
    for remark in remarks:
        typer.echo(remark, err=True)
