"""A table of results for scripts and spreadsheets: unrounded, one record per row."""

import json
import re
from typing import Any

import numpy as np
import pandas as pd

from .words import label

FORMULA = re.compile(r"\s*([=+@]|-(?!\d+(\.\d+)?$))")  # a spreadsheet would evaluate this, but not -5


def to_csv(results: pd.DataFrame) -> str:
    """CSV in which a label such as =1+1 gets a leading apostrophe, so that a spreadsheet keeps it as text."""

    def inert(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        text = label(value)
        return f"'{text}" if FORMULA.match(text) else text

    words = [name for name in results if results[name].dtype.kind not in "biuf"]
    table = results.assign(**{str(name): results[name].map(inert) for name in words})
    return table.rename(columns=inert).to_csv(index=False, lineterminator="\n")


def to_json(results: pd.DataFrame) -> str:
    """Strict JSON, which has no NaN or infinity: those become null, "Infinity" and "-Infinity"."""

    def strict(value: Any) -> Any:
        return None if pd.isna(value) else {np.inf: "Infinity", -np.inf: "-Infinity"}.get(value, value)

    records = ({name: strict(value) for name, value in row.items()} for row in results.to_dict("records"))
    return "[\n" + ",\n".join(json.dumps(row, allow_nan=False, default=str) for row in records) + "\n]\n"
