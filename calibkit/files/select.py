"""Keeping the rows that a user asks for."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from ..forecasts.columns import columns_named
from ..forecasts.origin import remember
from ..forecasts.roles import matching, parse_name

Where = Mapping[str, object]


def select(table: pd.DataFrame, where: Where, private: Collection[str] = ()) -> pd.DataFrame:
    """The rows that have the wanted value, or one of a list, in each of these columns.

    A report is made to be shared, so it never gives the value of a patient, a case or a `private` column.
    """
    for typed, wanted in where.items():
        (name,) = columns_named(table, [typed])
        texts = [str(value).strip() for value in np.ravel(np.array(wanted, dtype=object))]
        values = pd.Index(table[name].dropna().unique())
        labels = values if values.dtype.kind in "iuf" else values.astype(str).str.casefold()
        keep = np.zeros(len(table), dtype=bool)
        for text in texts:
            fits = labels == (pd.to_numeric(text, "coerce") if labels is values else text.casefold())
            if not fits.any():
                have = ", ".join(map(str, values[:20])) + (", ..." if len(values) > 20 else "")
                raise ValueError(f"No row has {name} {text}. Its values are: {have}.")
            keep |= table[name].isin(values[fits]).to_numpy()
        kind = f"rows where {name} is not {' or '.join(texts)}"
        if parse_name(name).role in ("patient", "case") or any(matching(each, [name]) for each in private):
            kind = f"rows with another {name}"
        table = remember(table[keep], table, left_out={kind: (~keep).sum()}, used=[name])
    return table
