"""Never pooling what the table itself shows to be apart: two forecasts of each case, or two endpoints.

Each rule looks at every row, so that the order of the rows changes nothing.
"""

from collections.abc import Collection, Mapping
from functools import reduce
from itertools import combinations

import numpy as np
import pandas as pd

from ..stats.arrays import Bools
from .cases import times
from .columns import key_text, numbers, place
from .groups import Labels, key_groups, labels
from .origin import origin, remember
from .roles import ROLES, endpoints, option

MOST_LABELS = 50  # different values of a column that may hold methods or endpoints
PERCENTAGES = (50, 68, 80, 90, 95, 99)
POOLED = f"If they are one quantity, drop the column, or read the table with {option(endpoint='')}."


def as_methods(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """The table with a column `method`, made of these columns."""
    parts = []
    for name in names:
        column = table[name]
        is_number = column.dtype.kind in "iuf"
        as_level = is_number and (column.between(0, 1, "neither") | column.isin(PERCENTAGES)).all()
        if as_level and "level" not in table:
            raise ValueError(
                f"Each case recurs for each value of {name!r}, which could be the level or a method. Rename "
                f"it, or read the table with {option(level=name)} or {option(method=name)}."
            )
        parts.append(column.map(f"{name} {{}}".format if column.dtype.kind in "biuf" else str).astype(str))
    table = table.assign(method=reduce(lambda one, other: one + ", " + other, parts))
    listed = " and ".join(names)
    said = f"The same cases recur for each value of {listed}, so each value is judged as a method of its own."
    return remember(table, roles={"method": listed}, used=names, assumed=[said])


def method_columns(table: pd.DataFrame, by: Collection[str], known: Mapping[str, Labels]) -> list[str]:
    """The columns under whose values the same cases recur. `known` holds columns numbered already."""
    by = () if "case" in table else by  # a case is named once for each method, whatever the strata
    if "method" in table or "observed" not in table or not (unused := _unused(table, by)):
        return []
    who = ["patient", *times(table)] if "patient" in table else ["case"]
    keys = [name for name in (*who, "level", *by, *endpoints(table.columns), "observed") if name in table]
    # Results beyond a limit, and zeros before a dose, are equal in any two visits.
    observed, lower, upper, flag = (numbers(table, n) for n in ("observed", "lower", "upper", "censored"))
    measured = (np.abs(observed) > 0) & (lower <= upper) & (np.abs(flag) != 1)
    recurs = measured & _repeated(table, keys, known)
    if not recurs.any() or ("case" in table and not table.filter(["case", "level"]).duplicated().any()):
        return []

    found, twins = [], table[recurs].reset_index(drop=True)
    named = who[0] in table and twins[who[0]].nunique() > 1
    twins["case"] = key_groups(twins, keys).codes
    few = {name: count for name in unused if (count := twins[name].nunique()) <= MOST_LABELS}
    rank = {name: (-key_groups(twins, ["case", name]).size, count) for name, count in few.items()}
    for name in sorted(rank, key=rank.__getitem__):  # first what parts most twins with fewest values
        parted = key_groups(twins, ["case", name])
        parts_some = parted.size > twins["case"].nunique()
        if parts_some and _holds_methods(twins, table[name][measured & ~recurs], named):
            found.append(name)
            twins["case"] = parted.codes  # a second column may part them further
    return found


def _holds_methods(twins: pd.DataFrame, singles: pd.Series, named: bool) -> bool:
    """Whether one value's cases are found under another too: all of them, or at least ten and two thirds.

    `twins` are the rows whose case recurs, and `singles` is the column in the other rows. Unless several
    patients are `named`, a few equal outcomes are no evidence, and the two values must hold the same.
    """
    if key_groups(twins, ["case", "lower", "upper"]).size == twins["case"].nunique():  # no other forecasts
        return False
    # A case counts as shared if it has equally many rows under both values, as chance ties seldom have.
    parts = twins.groupby(str(singles.name), observed=True)
    cases = {key: set(own["case"].value_counts().items()) for key, own in parts if own.observed.nunique() > 1}
    alone = singles.value_counts().to_dict()
    size = {value: len(cases[value]) + alone.get(value, 0) for value in cases}
    for one, other in combinations(cases, 2):
        shared = len(cases[one] & cases[other])
        fewer, more = sorted([size[one], size[other]])
        if shared == (fewer if named else more) or (shared >= 10 and 3 * shared >= 2 * fewer):
            return True
    return False


def refuse_endpoints(table: pd.DataFrame, by: Collection[str], known: Mapping[str, Labels]) -> None:
    """Refuse several endpoints in one group: named as such, or as two outcomes of one patient and time."""
    apart = [name for name in ("method", *by) if name in table]
    for name in endpoints(table.columns):
        found = sorted(table[name].dropna().unique().tolist(), key=str)
        if len(found) > 1 and key_groups(table, [*apart, name]).size > key_groups(table, apart).size:
            raise ValueError(
                f"The column {name!r} names {len(found)} endpoints, such as {found[0]} and {found[1]}, which "
                f"cannot be judged as one. Read the table with where={ {name: found[0]} }. {POOLED}"
            )

    unused = _unused(table, by)
    if "patient" not in table or not times(table) or not unused or origin(table).roles.get("endpoint") == "":
        return
    apart += table.columns.intersection(["level"]).tolist()
    keys = ["patient", *times(table), *apart]
    rows = table[_repeated(table, keys, known)].dropna(subset=[*times(table), "observed"])
    if not (clashes := _second_outcomes(rows, keys)).any():
        return
    for name in sorted(unused, key=lambda name: table[name].nunique()):
        fractions = table[name].dtype.kind == "f" and (table[name] % 1 > 0).any()
        if fractions or table[name].nunique() > MOST_LABELS or not table.duplicated([*apart, name]).any():
            continue  # it measures something, or numbers the rows
        left = _second_outcomes(rows, [*keys, name]).sum()
        if left <= clashes.sum() / 10:  # a few repeated samples hide nothing
            i, study = clashes.argmax(), f"{name}+{origin(table).roles.get('patient', 'patient')}"
            raise ValueError(
                f"At {place(rows, i)}, {key_text(rows, times(table), i)}, one patient has two outcomes, and "
                f"{name!r} tells them apart. If it names endpoints, read the table with "
                f"where={ {name: min(rows[name].dropna().tolist(), key=str)} } to keep one. If it names "
                f"studies that reuse the patients' labels, read it with {option(patient=study)}. {POOLED}"
            )


def _second_outcomes(rows: pd.DataFrame, keys: list[str]) -> Bools:
    return (rows.duplicated(keys) & ~rows.duplicated([*keys, "observed"])).to_numpy()


def _unused(table: pd.DataFrame, by: Collection[str]) -> list[str]:
    taken = {*ROLES, *by, *times(table), *endpoints(table.columns), *origin(table).roles.values()}
    return [name for name in table.columns if isinstance(name, str) and name not in taken]


def _repeated(table: pd.DataFrame, names: list[str], known: Mapping[str, Labels]) -> Bools:
    """`table.duplicated(names, keep=False)`, several times quicker by sorting a hash of each row."""
    hashed = np.zeros(len(table), dtype=np.uint64)
    for name in names:
        if name in known and len(known[name].values) == 1:
            continue
        is_float = name not in known and table[name].dtype == np.float64
        values = numbers(table, name) if is_float else (known.get(name) or labels(table[name])).codes
        hashed = pd.util.hash_array(hashed + values.view(np.uint64))
    in_order = np.sort(hashed)
    twice = in_order[1:][in_order[1:] == in_order[:-1]]
    found = np.isin(hashed.astype(np.uint16), twice.astype(np.uint16))  # the last bits rule out most rows
    found[found] = pd.Index(hashed[found]).isin(twice)
    return found
