"""A constant infusion at steady state, measured once a day: the model, and the forecasts it makes.

The concentration is rate / clearance. On the log scale everything is then a sum of normal terms,
so the posterior has a closed form. Only a result below the limit of quantification needs a grid.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import toeplitz
from scipy.special import ive, log_ndtr, softmax

from ..stats.arrays import Floats, Ints
from .predictive import LogNormal, OnGrid, check_ranges

RATE = 60.0  # mg/h
RANGES = {
    "clearance": (0.01, 1000),
    "clearance_sd": (0.01, 1),
    "residual_sd": (0.02, 1),
    "drift": (0, 0.3),
    "impaired": (0, 1),
    "impaired_ratio": (0.1, 1),
    "tail_df": (3, np.inf),
}


@dataclass(frozen=True, kw_only=True)
class Model:
    """Patients on an infusion of 60 mg/h: how they really are, or how a forecaster takes them to be.

    A patient's latent concentration is 60 / clearance, and a measurement is that times exp(error).
    Each SD is on the log scale, so 0.15 means about 15%. A forecaster takes everything as normal on
    that scale: of `impaired` it uses only the pooled mean and variance, and it ignores `tail_df`.

    Parameters
    ----------
    clearance
        The typical (median) clearance in L/h.
    clearance_sd
        The SD of log clearance between patients.
    residual_sd
        The SD of the error of one measurement.
    drift
        The SD of the daily change in a patient's log clearance, which is a random walk.
    impaired, impaired_ratio
        The share of patients whose clearance is impaired, and what it is multiplied by.
    tail_df
        Fewer degrees of freedom give the error heavier tails (Student's t) at the same SD.

    Examples
    --------
    >>> print(f"{Model(clearance=5).typical:.0f} mg/L")
    12 mg/L
    """

    clearance: float = 4.0
    clearance_sd: float = 0.3
    residual_sd: float = 0.15
    drift: float = 0.0
    impaired: float = 0.0
    impaired_ratio: float = 0.45
    tail_df: float = np.inf

    def __post_init__(self) -> None:
        check_ranges(self, RANGES)

    @property
    def typical(self) -> float:
        """The concentration at the typical clearance, in mg/L."""
        return RATE / self.clearance

    @property
    def prior(self) -> tuple[float, float]:
        """The mean and variance of the log concentration on day 0, over all patients."""
        shift = -np.log(self.impaired_ratio)
        variance = self.clearance_sd**2 + self.impaired * (1 - self.impaired) * shift**2
        return np.log(self.typical) + self.impaired * shift, variance


def simulate(truth: Model, patients: int, days: int, seed: int) -> tuple[Any, Floats, Floats]:
    """Who is impaired, and the latent and measured concentrations, with a row per day from day 1.

    With one seed the same patients come back, whatever the model and the number of days.
    """
    rng = np.random.RandomState(seed)
    impaired = rng.uniform(size=patients) < truth.impaired
    start = truth.clearance_sd * rng.standard_normal(patients) + impaired * np.log(truth.impaired_ratio)
    change, error = rng.standard_normal((days, 2, patients)).swapaxes(0, 1)
    if np.isfinite(df := truth.tail_df):
        error = error * np.sqrt((df - 2) / np.random.RandomState([seed, 1]).chisquare(df, error.shape))
    latent = truth.typical / np.exp(start + truth.drift * change.cumsum(axis=0))
    return impaired, latent, latent * np.exp(truth.residual_sd * error)


def forecast(model: Model, seen: Floats, day: Ints, method: str = "bayesian") -> LogNormal:
    """Each case's forecast for its `day`.

    `seen` has a row per day and a column per case: the log of the measurement, or NaN where the
    forecaster has none.
    """
    mean, variance = (np.full(len(day), value) for value in model.prior)
    noise = model.residual_sd**2
    for today, sample in enumerate(seen, 1):
        variance += model.drift**2 * (today <= day)
        gain = np.where(np.isnan(sample), 0, variance / (variance + noise))
        mean += gain * np.nan_to_num(sample - mean)
        variance *= 1 - gain
    return LogNormal(mean, np.sqrt(variance * (method != "map") + noise * (method != "latent")))


def censored_forecast(model: Model, seen: Floats, day: Ints, method: str, lloq: float) -> LogNormal | OnGrid:
    """`forecast` by a forecaster who learns of a measurement under `lloq` only that it was under it."""
    (mean, variance), sd, limit = model.prior, model.residual_sd, np.log(lloq)
    reach = 6 * np.sqrt(variance + len(seen) * model.drift**2 + sd**2)
    step = max(min(sd / np.sqrt(len(seen)), np.sqrt(variance)) / 3, reach / 500)
    x = np.arange(min(mean, limit) - reach, max(mean, limit) + reach, step)
    walk = toeplitz(ive(np.arange(len(x)), (model.drift / step) ** 2))  # a day's drift, node to node

    log_weights = np.tile(-((x - mean) ** 2) / (2 * variance), (len(day), 1))
    for today, sample in enumerate(seen, 1):
        if model.drift:
            log_weights[today <= day] = np.log(softmax(log_weights[today <= day], axis=1) @ walk + 1e-300)
        log_weights[sample < limit] += log_ndtr((limit - x) / sd)
        log_weights[sample >= limit] -= (sample[sample >= limit, None] - x) ** 2 / (2 * sd**2)

    if method == "map":  # the top of the parabola through the best node and its neighbours
        best = log_weights[:, 1:-1].argmax(axis=1) + 1
        left, top, right = (log_weights[np.arange(len(day)), best + i] for i in (-1, 0, 1))
        return LogNormal(x[best] + step * (right - left) / (4 * top - 2 * (left + right)), sd)
    return OnGrid(np.exp(x), softmax(log_weights, axis=1), None if method == "latent" else LogNormal(0, sd))
