"""One patient's forecast as time passes and samples arrive, for `ck.plot.patient_timeline`."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..stats.arrays import Bools, Floats, Ints
from . import bolus, infusion
from .infusion import Model
from .phenobarbital import FOLDS, prior_without, records

LEVEL = 0.9
DAYS = 12


@dataclass(frozen=True)
class Timeline:
    """A 90% prediction band over `time`, in days, with the patient's samples and doses.

    At each time the band is the forecast from the samples before it, but from no more than the first
    `known`. `sample` holds the samples' positions in `time`.
    """

    time: Floats
    lower: Floats
    median: Floats
    upper: Floats
    sample: Ints
    observed: Floats
    known: int
    dose_time: Floats
    dose_per_kg: Floats

    @property
    def covered(self) -> Bools:
        """Which samples lie in the band."""
        return (self.lower[self.sample] <= self.observed) & (self.observed <= self.upper[self.sample])


def virtual_timeline(model: Model = Model(), *, samples: int = DAYS, seed: int = 0) -> Timeline:  # noqa: B008
    """Twelve days of one virtual patient, whose forecaster has the right model and the first `samples`.

    Examples
    --------
    >>> timeline = virtual_timeline(samples=0)
    >>> print(f"{timeline.lower[0]:.1f} to {timeline.upper[0]:.1f} mg/L")
    8.6 to 26.0 mg/L
    """
    known = _known(samples, DAYS)
    observed = infusion.simulate(model, 1, DAYS, seed)[2]
    days = np.arange(1, DAYS + 1)
    day = np.repeat(
        days, 3
    )  # a day's forecast is drawn from half a day before its sample to half a day after
    seen = np.where((days[:, None] < day) & (days[:, None] <= known), np.log(observed), np.nan)
    band = _band(infusion.forecast(model, seen, day))
    time = day + np.tile([-0.5, 0, 0.5], DAYS)
    return Timeline(time, *band, 3 * days - 2, observed[:, 0], known, np.empty(0), np.empty(0))


def newborn_timeline(patient: int, *, samples: int | None = None, method: str = "bayesian") -> Timeline:
    """One newborn's band, from the first `samples` or from all, as in `phenobarbital_forecasts`.

    `method` is "bayesian", "map" or "latent". For the population's band, use `samples=0`.

    Examples
    --------
    >>> newborn_timeline(1).covered.tolist()
    [True, True]
    """
    if method not in ("bayesian", "map", "latent"):
        raise ValueError(f"method must be bayesian, map or latent; got {method!r}.")
    (record,) = records([patient])
    known = len(record.time) if samples is None else _known(samples, len(record.time))
    events = np.r_[record.dose_time, record.time]  # the band jumps just after each
    hours = np.unique(np.r_[events, events + 1e-6, np.linspace(0, 1.03 * record.time[-1], 25)])[1:]
    hours = hours[hours <= 1.03 * record.time[-1]]
    earlier = np.searchsorted(record.time, hours).clip(max=known)
    band = _band(bolus.forecast(prior_without(patient % FOLDS), record, hours, earlier, method))
    given = record.dose_time <= hours[-1]
    doses = record.dose_time[given] / 24, record.dose[given] / record.weight
    return Timeline(hours / 24, *band, np.searchsorted(hours, record.time), record.observed, known, *doses)


def _band(forecast: Any) -> tuple[Floats, Floats, Floats]:
    return forecast.quantile((1 - LEVEL) / 2), forecast.quantile(0.5), forecast.quantile((1 + LEVEL) / 2)


def _known(samples: int, most: int) -> int:
    if samples not in range(most + 1):
        raise ValueError(f"samples must be a whole number from 0 to {most}; got {samples!r}.")
    return int(samples)
