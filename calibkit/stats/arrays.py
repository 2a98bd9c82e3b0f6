"""Checks on the arrays and probabilities that the formulas are given."""

from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
Place = Callable[[int], str]  # names a case in an error message
position: Place = "position {}".format


def probability(value: float, name: str) -> float:
    """Return `value` as a float strictly between 0 and 1."""
    if not isinstance(value, Real):
        raise ValueError(f"{name} must be one number between 0 and 1, such as 0.9; got {value!r}.")
    if not 0 < value < 1:
        remedy = f"For {value:g}%, write {value / 100:g}." if 1 < value < 100 else "For 90%, write 0.9."
        raise ValueError(f"{name} must lie strictly between 0 and 1; got {value:g}. {remedy}")
    return float(value)


def as_levels(level: ArrayLike) -> list[float]:
    """One level or several, checked and without repeats."""
    if not (levels := np.ravel(level).tolist()):
        raise ValueError("level is empty. Give at least one, such as level=0.9.")
    return list(dict.fromkeys(probability(value, "level") for value in levels))


def as_arrays(**named: ArrayLike) -> list[Floats]:
    """Return the arguments as float64 arrays of one shape. A single number stands for every case."""
    check_alike(**named)
    return list(np.broadcast_arrays(*(_as_array(values, name) for name, values in named.items())))


def check_alike(**named: Any) -> None:
    """Refuse what would pair values wrongly without a sign: matrices, and unlike lengths or indexes."""
    shapes = {name: shape for name, values in named.items() if (shape := np.shape(values))}
    if len(set(shapes.values())) > 1 or any(len(shape) > 1 for shape in shapes.values()):
        found = ", ".join(f"{name} has shape {shape}" for name, shape in shapes.items())
        raise ValueError(f"Give one value per case, in flat lists or arrays of one length: {found}.")
    indexes = [values.index for values in named.values() if hasattr(values, "iloc")]
    if not all(index.equals(indexes[0]) for index in indexes):
        raise ValueError("The Series have different indexes, so their rows may not match. Join them first.")


def _as_array(values: ArrayLike, name: str) -> Floats:
    try:
        array = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers only: {error}.") from None
    if array.size == 0:
        raise ValueError(f"{name} is empty. Give at least one case.")
    if isinstance(values, np.ma.MaskedArray):
        array = np.where(values.mask, np.nan, array)
    if np.isnan(array.min()):
        refuse(np.isnan(array), "{} is missing. Leave that case out, or let ck.summarize count it.", name)
    return array


def refuse(wrong: Bools, fault: str, *values: Any, place: Place = position) -> None:
    """Raise an error for the first case that is `wrong`. `values`, one per case or for all, fill `fault`."""
    if wrong.any():
        i, cases = int(wrong.argmax()), wrong.sum()
        more = f" ({cases:,} cases have this fault.)" if cases > 1 else ""
        own = [value[i] if np.ndim(value) else value for value in values]
        raise ValueError(f"At {place(i)}, {fault.format(*own)}{more}")


def check_intervals(observed: Floats, lower: Floats, upper: Floats, place: Place = position) -> None:
    """Refuse crossed bounds and impossible infinities. NaN passes."""
    crossed = "lower {:.10g} is above upper {:.10g}. Are the bounds swapped?"
    refuse(lower > upper, crossed, lower, upper, place=place)
    refuse(np.isinf(observed), "the outcome is {:g}. An outcome must be finite.", observed, place=place)
    empty = "the interval is [{:g}, {:g}]. Only lower may be -inf, and only upper inf."
    refuse((lower == np.inf) | (upper == -np.inf), empty, lower, upper, place=place)


def as_intervals(observed: ArrayLike, lower: ArrayLike, upper: ArrayLike) -> list[Floats]:
    """Return outcomes and bounds as checked arrays."""
    arrays = as_arrays(observed=observed, lower=lower, upper=upper)
    check_intervals(arrays[0], arrays[1], arrays[2])
    return arrays


def as_counts(covered: ArrayLike, total: ArrayLike) -> list[Floats]:
    """Return the numbers of covered cases and of all cases as checked arrays."""
    x, n = as_arrays(covered=covered, total=total)
    if np.asarray(covered).dtype == bool and (n != 1).any():
        raise ValueError(
            "covered holds True and False, but must be a count. Give their sum and their number, "
            "as in covered.sum() and len(covered)."
        )
    wrong = (x < 0) | (x > n) | (n < 1) | np.isinf(n) | (x != x.round()) | (n != n.round())
    refuse(wrong, "covered {:g} of total {:g} is not possible. Give two counts, such as 17 and 20.", x, n)
    return [x, n]
