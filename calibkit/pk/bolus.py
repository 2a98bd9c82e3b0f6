"""Repeated bolus doses into one compartment: the model, its fit to a population, and its forecasts.

A patient's clearance CL and volume V are unknown. With k = CL / V, each dose adds dose / V * exp(-k t)
to the concentration. Integrals over the unknowns are sums over a grid in log k and log(V / weight).
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from ..stats.arrays import Floats, Ints
from .predictive import Normal, OnGrid, check_ranges

LOW_APGAR = 5  # scores under this
RANGES = {
    "clearance": (0.002, 0.012),
    "volume": (0.5, 2),
    "apgar_effect": (-0.5, 1),
    "clearance_sd": (0.05, 0.5),
    "volume_sd": (0.05, 0.5),
    "residual_sd": (0.05, 0.25),
}
NARROWEST_GRID = 0.12  # as an SD: samples can pull a patient far out of a narrow prior
LOG_STEP = 0.01
NODES = np.exp(np.arange(np.log(0.1), np.log(1000), LOG_STEP))  # mg/L


@dataclass(frozen=True)
class Record:
    """One patient's doses (mg) and samples (mg/L), each with its times (h), in order."""

    patient: int
    weight: float
    low_apgar: bool
    dose_time: Floats
    dose: Floats
    time: Floats
    observed: Floats

    def log_concentration(self, time: Floats, log_k: Any, log_v: Any) -> Any:
        """The log of the latent concentration: a row for each time, over the shape of the parameters."""
        elapsed = time[:, None] - self.dose_time
        left = np.exp(-np.multiply.outer(elapsed.clip(min=0), np.exp(log_k)))
        amount = np.einsum("td,td...->t...", self.dose * (elapsed > 0), left)
        return np.log(amount / self.weight + 1e-30) - log_v  # finite, even when nothing is left

    def misfit(self, log_k: Any, log_v: Any) -> tuple[Any, Any]:
        """For each sample, the log concentration and the squared relative error: all the likelihood needs."""
        log_c = self.log_concentration(self.time, log_k, log_v)
        return log_c, (self.observed / np.exp(log_c.T) - 1).T ** 2


@dataclass(frozen=True)
class Population:
    """What is known about a newborn before any sample: the prior, and the residual error.

    CL = clearance * weight * exp(η1), V = volume * weight * exp(η2), and a measurement is the
    concentration times (1 + ε). The three random terms are independent and normal.

    Parameters
    ----------
    clearance, volume
        Typical values in L/h/kg and L/kg.
    apgar_effect
        With an Apgar score under 5, the volume is multiplied by 1 + this.
    clearance_sd, volume_sd, residual_sd
        The SDs of η1, η2 and ε.

    Examples
    --------
    >>> Population(0.005, 1.0, 0.15, 0.2, 0.2, residual_sd=0.1).volume
    1.0
    """

    clearance: float
    volume: float
    apgar_effect: float
    clearance_sd: float
    volume_sd: float
    residual_sd: float

    def __post_init__(self) -> None:
        check_ranges(self, RANGES)

    def typical(self, record: Record) -> tuple[float, float]:
        """Log k and log volume per kg of a typical patient like this one."""
        volume = self.volume * (1 + self.apgar_effect * record.low_apgar)
        return np.log(self.clearance / volume), np.log(volume)

    def log_posteriors(self, record: Record, log_k: Any, log_v: Any) -> Any:
        """The log posterior density, up to a constant, after 0, 1, 2, ... of the patient's samples."""
        typical_k, typical_v = self.typical(record)
        eta_v = log_v - typical_v
        eta_cl = log_k - typical_k + eta_v
        log_prior = -((eta_cl / self.clearance_sd) ** 2 + (eta_v / self.volume_sd) ** 2) / 2
        log_c, squares = record.misfit(log_k, log_v)
        return np.cumsum([log_prior, *(-log_c - squares / (2 * self.residual_sd**2))], axis=0)

    def mode(self, record: Record, samples: int) -> Floats:
        """The most probable log k and log volume per kg, given the patient's first samples."""

        def cost(x: Floats) -> float:
            return float(-self.log_posteriors(record, *x)[samples])

        return minimize(cost, self.typical(record), method="BFGS", jac="3-point").x


def forecast(prior: Population, record: Record, time: Floats, known: Ints, method: str) -> Normal | OnGrid:
    """The forecast for each time, by one of `METHODS`, when the first `known` samples are in."""
    if method == "map":
        modes = {samples: prior.mode(record, samples) for samples in set(known)}
        log_c = [record.log_concentration(time, *modes[samples])[i] for i, samples in enumerate(known)]
        return Normal(np.exp(log_c), np.exp(log_c) * prior.residual_sd)

    typical_k, typical_v = prior.typical(record)
    sd_cl, sd_v = np.maximum([prior.clearance_sd, prior.volume_sd], NARROWEST_GRID)
    log_k = typical_k + np.hypot(sd_cl, sd_v) * np.linspace(-6, 6, 81)[:, None]
    log_v = typical_v + np.arange(-6 * sd_v, 6 * sd_v, LOG_STEP)
    posteriors = softmax(prior.log_posteriors(record, log_k, log_v), axis=(1, 2))
    seen = {"population": 0 * known, "leaky": known + 1}.get(method, known)

    # Each grid point gives a concentration, and hands its probability to the nearest node.
    steps = (record.log_concentration(time, log_k, log_v) - np.log(NODES[0])) / LOG_STEP
    nearest = steps.round().clip(0, len(NODES) - 1).astype(np.intp)
    weights = [
        np.bincount(i.ravel(), posteriors[n].ravel(), len(NODES)) for i, n in zip(nearest, seen, strict=True)
    ]
    return OnGrid(NODES, np.array(weights), None if method == "latent" else Normal(1, prior.residual_sd))


def fit(records: list[Record]) -> Population:
    """The maximum-likelihood population. The grid is fixed, so the parameters only reweight it."""
    log_k = np.log(0.005) + np.linspace(-1.5, 1.5, 61)[:, None]
    log_v = np.linspace(-1.2, 1.2, 49)
    log_c, squares = np.swapaxes([np.sum(record.misfit(log_k, log_v), axis=1) for record in records], 0, 1)
    n = np.array([len(record.time) for record in records])[:, None, None]
    low = np.array([record.low_apgar for record in records])[:, None, None]

    def cost(x: Floats) -> tuple[float, Floats]:
        """Minus the log likelihood and its gradient, in the logs of the parameters."""
        sd_cl, sd_v, sd = np.exp(x[3:])
        z_cl, z_v = (log_k + log_v - x[0]) / sd_cl, (log_v - x[1] - x[2] * low) / sd_v
        joint = -(z_cl**2 + z_v**2 + squares / sd**2) / 2 - log_c - x[3] - x[4] - n * x[5]
        marginal = logsumexp(joint, axis=(1, 2), keepdims=True)
        posterior = np.exp(joint - marginal)
        slopes = [z_cl / sd_cl, z_v / sd_v, low * z_v / sd_v, z_cl**2 - 1, z_v**2 - 1, squares / sd**2 - n]
        return -marginal.sum(), -np.array([(posterior * slope).sum() for slope in slopes])

    one = np.array([0, 0, 1, 0, 0, 0])  # what is fitted is 1 + apgar_effect
    limits = np.array(list(RANGES.values())).T
    start, bounds = np.log([0.005, 1, 1, 0.2, 0.2, 0.1]), np.log(limits + one).T
    result = minimize(cost, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-12})
    return Population(*(np.exp(result.x) - one).clip(*limits).tolist())
