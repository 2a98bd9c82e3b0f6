"""The real data: phenobarbital in 59 newborns. Their credit and licence are in data/README.md."""

import reprlib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

import numpy as np
import pandas as pd

from ..stats.arrays import Floats
from .bolus import LOW_APGAR, Population, Record, fit, forecast
from .predictive import METHODS, UNIT, forecast_table, read_off

FOLDS = 10
LEVELS = (0.5, 0.8, 0.9)
FEWEST_TO_FIT = 10


def phenobarbital_data() -> pd.DataFrame:
    """The doses and concentrations of Grasela and Donn (1985), one row for each.

    Returns
    -------
    DataFrame
        patient, time (h since the first dose), dose (mg) or observed (mg/L), weight (kg) and apgar.

    Examples
    --------
    >>> phenobarbital_data().head(2)
       patient  time  dose  observed  weight  apgar
    0        1   0.0  25.0       NaN     1.4      7
    1        1   2.0   NaN      17.3     1.4      7
    """
    with (files(__package__) / "data" / "phenobarbital.csv").open("rb") as file:
        data = pd.read_csv(file)
    data.attrs["unit"] = UNIT
    return data


def fit_population(patients: Iterable[int] | None = None) -> Population:
    """Fit the model by maximum likelihood to the newborns with these numbers, or to all of them.

    Examples
    --------
    >>> print(f"{fit_population().clearance:.4f} L/h/kg")
    0.0046 L/h/kg
    """
    if len(chosen := records(patients)) < FEWEST_TO_FIT:
        raise ValueError(f"A fit needs at least {FEWEST_TO_FIT} patients; got {len(chosen)}.")
    return fit(chosen)


def phenobarbital_forecasts(
    patients: Iterable[int] | None = None, *, prior: Population | None = None
) -> pd.DataFrame:
    """Each concentration, forecast from that newborn's earlier samples by the methods of `virtual_trial`.

    Parameters
    ----------
    patients
        The numbers of the newborns to forecast, if not all.
    prior
        One population model for everyone. By default the newborns fall into ten folds by the last
        digit of their number, and each gets the model fitted to the other nine.

    Returns
    -------
    DataFrame
        A forecast table in mg/L at 50, 80 and 90%: method, level, case, patient, time (h), samples (how
        many came earlier), history (the same as "none", "one" or "two or more"), horizon (h since the
        last sample, or else since the first dose), observed, lower, upper, median, mean, sd and pit.

    Examples
    --------
    >>> phenobarbital_forecasts([1]).loc[:1, ["method", "level", "time", "samples", "observed"]]
         method  level   time  samples  observed
    0  bayesian    0.5    2.0        0      17.3
    1  bayesian    0.5  112.5        1      31.0
    """
    if not isinstance(prior, Population | None):
        raise ValueError("prior must be a population model, such as ck.pk.fit_population(range(1, 31)).")
    chosen = records(patients)
    results = {name: np.hstack([_forecasts(record, prior, name) for record in chosen]) for name in METHODS}
    samples = np.concatenate([np.arange(len(record.time)) for record in chosen])
    cases = {
        "patient": np.concatenate([np.full(len(record.time), record.patient) for record in chosen]),
        "time": np.concatenate([record.time for record in chosen]),
        "samples": samples,
        "history": np.array(["none", "one", "two or more"])[samples.clip(max=2)],
        "horizon": np.concatenate([np.diff(record.time, prepend=0).round(1) for record in chosen]),
        "observed": np.concatenate([record.observed for record in chosen]),
    }
    return forecast_table(cases, results, LEVELS)


def _forecasts(record: Record, prior: Population | None, method: str) -> Floats:
    prior = prior or prior_without(record.patient % FOLDS)
    earlier = np.arange(len(record.time))
    return read_off(forecast(prior, record, record.time, earlier, method), record.observed, LEVELS)


@cache
def prior_without(fold: int) -> Population:
    """The model fitted to the newborns outside this fold."""
    return fit([record for record in records() if record.patient % FOLDS != fold])


def records(patients: Iterable[int] | None = None) -> list[Record]:
    """The records of the newborns with these numbers, or of all."""
    everyone = _all_records()
    if patients is None:
        return list(everyone.values())
    wanted = list(patients) if isinstance(patients, Iterable) else [patients]
    if not wanted or not set(wanted) <= everyone.keys():
        raise ValueError(
            f"Choose patients by their numbers, 1 to {len(everyone)}; got {reprlib.repr(patients)}."
        )
    return [everyone[patient] for patient in sorted(set(wanted))]


@cache
def _all_records() -> dict[int, Record]:
    found = {}
    for _, rows in phenobarbital_data().groupby("patient"):
        first = rows.iloc[0]
        doses, samples = (rows[["time", name]].dropna().to_numpy().T for name in ("dose", "observed"))
        patient = int(first.patient)
        found[patient] = Record(patient, first.weight, first.apgar < LOW_APGAR, *doses, *samples)
    return found
