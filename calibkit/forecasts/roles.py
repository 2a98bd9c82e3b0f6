"""What a column's name says, and which column has which role: for files, DataFrames and converters alike."""

import re
import unicodedata
from collections.abc import Collection, Hashable, Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

# Patterns for a name in lower case without spaces or punctuation. A later pattern counts only if no
# column fits an earlier one.
_OF_INTERVAL = "(?:pi|pred|predicted|prediction|interval|forecast|yhat|bound|limit)*"
_PERSON = "(patient|subject|pat|subj|pt|participant)"
ROLES = {
    "observed": ["(observed|obs|measured|actual|true)(value|conc|concentration|level|dv)?|observation|dv",
                 "outcome|truth|y|ytrue|yobs"],
    "lower": [f"{_OF_INTERVAL}(lower|lwr|low|lo|lb|lpl){_OF_INTERVAL}"],
    "upper": [f"{_OF_INTERVAL}(upper|upr|high|hi|ub|upl){_OF_INTERVAL}"],
    "level": ["(nominal|interval|pi|confidence|conf)?level|nominal(coverage)?|intervalrange"],
    "patient": [f"{_PERSON}(id|no|nr|number)?|usubjid(id)?", "mrn",
                f"{_PERSON}(code|key|ref|num|name|initials|identifier)|(person|individual)(id)?", "id"],
    "case": ["case(id)?"],
    "method": ["method", "model(id|name)?|forecaster"],
    "endpoint": ["endpoint|dvid|ytype|cmt|analyte|drug|compound|paramcd|pctestcd"],
    "median": ["(pred|predicted)?median"],
    "mean": ["(pred|predicted)?mean"],
    "sd": ["(pred|predicted)?(sd|std|stdev)"],
    "pit": ["pit"],
    "lloq": ["lloq|loq"],
    "uloq": ["uloq"],
    "censored": ["censored|cens|censoring|blq|bql|bloq"],
    "quantile_level": ["quantilelevel|quantile|percentile|outputtypeid"],
    "predicted": ["predicted|prediction|value"],
}  # fmt: skip
LABELS = ("patient", "method", "case")
QUANTILE_ROWS = ("quantile_level", "predicted")
CONCENTRATION = re.compile(r"(mc|[mμunp])?(g|mol|iu|u)[/_. ]+(?:per[_ ])?([dm])?l", re.IGNORECASE)
UNIT = re.compile(
    r"(?!n/a$)[^\W\d][\w*·. ]*(/[\w*·. ]+)+"
    r"|[kmμunp]?g|[mμunp](m|mol)|%|mmhg|i?u|s|sec|min|h|hours?|days?|log\d*|ln",
    re.IGNORECASE,
)


class Name(NamedTuple):
    """A heading taken apart. "Lower 90% (mg/L)" has the role lower, the share 0.9 and the unit mg/L.

    Of several columns with one role, the lowest `rank` counts; the user's own choice has -1.
    The role "quantile" stands for a heading such as q05 or 97.5%.
    """

    role: str | None = None
    rank: int = 0
    share: float | None = None
    unit: str | None = None


@lru_cache(maxsize=4096)
def parse_name(heading: str) -> Name:
    """Take a heading apart."""
    text, unit = unicodedata.normalize("NFKC", heading[:200]), None
    if text == ".width":  # tidybayes and ggdist. Without the dot it is upper minus lower.
        return Name("level")
    brackets = [found for found in re.finditer(r"[(\[] *(.*?) *[)\]]", text) if UNIT.fullmatch(found[1])]
    if found := next(iter(brackets), None):
        unit = found[1].replace("μ", "µ")
    elif found := re.search(rf"(?<![^\W_]){CONCENTRATION.pattern}(?![^\W_])", text, re.IGNORECASE):
        unit = re.sub(r"[/_. ]+(per[_ ])?", "/", found[0]).replace("μ", "µ")
    text = (text.replace(found[0], " ") if found else text).lower().strip()
    text = re.sub(r"^x([\d.]+)\.$", r"\1%", text)  # R turns 2.5% into X2.5.
    number = re.search(r"\d+(?:[.,_]\d+)?", text)
    if number is None:
        role, rank = _role(text)
        drug_level = role == "level" and unit not in (None, "%")
        return Name(None if drug_level else role, rank, None, unit)
    rest = text.replace(number[0], " ", 1)
    role = _role(rest)[0]
    if re.fullmatch(r"[\W_]*(q|p|quantile|percentile|x?\W*%)[\W_]*", rest):
        role = "quantile"
    if role not in ("lower", "upper", "quantile"):
        return Name(unit=unit)
    digits = re.sub("[,_]", ".", number[0])
    if digits.isdigit() and len(digits) > 2:  # q025, q975
        digits = f"0.{digits}"
    share = float(digits) / (100 if "%" in text or float(digits) >= 1 else 1)
    return Name(role, 0, round(share, 6), unit)


def _role(text: str) -> tuple[str | None, int]:
    letters = re.sub(r"[\W_]", "", text)
    fits = (
        (role, rank) for role in ROLES for rank, name in enumerate(ROLES[role]) if re.fullmatch(name, letters)
    )
    return next(fits, (None, 0))


def parse_names(headings: Iterable[Hashable], *, in_file: bool = False) -> dict[str, Name]:
    """Each heading taken apart. Outside a file, a column with a role's very name was chosen for it."""
    names = {heading: parse_name(heading) for heading in headings if isinstance(heading, str)}
    if names.keys() >= {"DV", "EVID", "OBS"}:  # PsN's proseval, where OBS counts the samples fitted
        names["OBS"] = Name()
    return names if in_file else names | {role: Name(role, -1) for role in ROLES if role in names}


def find_roles(names: Mapping[str, Name], without: Collection[str] = ()) -> dict[str, str]:
    """The heading for each role that some column has, but for the roles in `without`."""
    present = {name.role for name in names.values()} - {"endpoint"}  # which several columns may name
    roles = {role: choose(names, role) for role in ROLES if role in present and role not in without}
    if "lower" in roles and "upper" in roles and names[roles["lower"]].rank >= 0:
        quantiles = {name.share: heading for heading, name in names.items() if name.role == "quantile"}
        for share in sorted(filter(None, quantiles)):
            if share < 0.5 and (partner := quantiles.get(round(1 - share, 6))):
                raise ValueError(
                    f"The bounds could be {roles['lower']!r} and {roles['upper']!r}, or {quantiles[share]!r} "
                    f"and {partner!r}. Drop one pair, or read the table with "
                    f"{option(lower=quantiles[share], upper=partner)}."
                )
    return roles


def endpoints(headings: Iterable[Hashable]) -> list[str]:
    """The columns that say which quantity a row is about."""
    return [heading for heading, name in parse_names(headings).items() if name.role == "endpoint"]


def choose(names: Mapping[str, Name], role: str) -> str:
    """The one heading with this role."""
    best = min(name.rank for name in names.values() if name.role == role)
    found = [heading for heading, name in names.items() if (name.role, name.rank) == (role, best)]
    if len(found) > 1:
        raise ValueError(
            f"The columns {' and '.join(map(repr, found))} could each be {role!r}. Rename the right one "
            f"{role!r} and the other something else, or read the table with {option(**{role: found[0]})}."
        )
    return found[0]


def matching(typed: str, headings: Collection[str]) -> list[str]:
    """The heading that the user typed, or else those that differ from it only in letter case or a unit."""
    for spelling in (typed, " ".join(typed.split())):
        if spelling in headings:
            return [spelling]
    return [h for h in headings if spelling.lower() in (h.lower(), re.split(r" ?[(\[]", h.lower())[0])]


def option(**columns: str) -> str:
    """How to give columns their roles."""
    return f"columns={columns!r}"


def listed(headings: Iterable[Hashable]) -> str:
    """A table's columns, for an error message."""
    names = list(map(str, headings))
    return f"Its columns are: {', '.join(names[:40])}{', ...' if len(names) > 40 else ''}."
