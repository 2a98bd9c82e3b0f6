"""The tables that the benchmark uses, and the same results from the usual libraries."""

import numpy as np
import pandas as pd
import scoringrules
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

LEVEL = 0.9


def forecast_table(rows, seed=0):
    """Five rows a patient on average, in three strata, with text labels as a file would have."""
    random = np.random.RandomState(seed)
    patient = np.sort(random.randint(max(rows // 5, 1), size=rows))
    return _table(patient, random)


def patient_table(patients, seed=0):
    random = np.random.RandomState(seed)
    return _table(np.repeat(np.arange(patients), random.randint(1, 10, patients)), random)


def _table(patient, random):
    median = random.lognormal(2.7, 0.3, len(patient))
    return pd.DataFrame(
        {
            "patient": [f"P{number}" for number in patient],
            "ward": np.array(["medical", "surgical", "intensive"])[patient % 3].tolist(),
            "observed": (median * random.lognormal(0, 0.2, len(patient))).round(2),
            "lower": (median * 0.72).round(2),
            "upper": (median * 1.39).round(2),
            "level": LEVEL,
        }
    )


def per_row(table):
    y, lower, upper = (table[name].to_numpy() for name in ("observed", "lower", "upper"))
    score = scoringrules.interval_score(y, lower, upper, 1 - LEVEL)
    return {"n": 1, "covered": (lower <= y) & (y <= upper), "width": upper - lower, "score": score}


def summarize(table):
    """One groupby over the rows, one over the patients, then numpy. It validates nothing."""
    rows = per_row(table)
    missing = np.isnan(rows["score"])
    rows |= {"n": ~missing, "missing": missing, "below": table.observed.to_numpy() < table.lower.to_numpy()}
    sums = pd.DataFrame(rows).groupby([table.level, table.ward, table.patient], sort=False).sum()
    x, n = sums.covered.to_numpy(), sums.n.to_numpy()
    wards = sums.assign(patients=1, nn=n * n, missed=x < n, hit=x > 0).groupby(level=["level", "ward"])
    totals, ward = wards.sum(), wards.ngroup().to_numpy()
    t = {name: column.to_numpy() for name, column in totals.items()}
    k, rate = t["patients"], t["covered"] / t["n"]
    shift, n = (x - rate[ward] * n) / (t["n"][ward] - n), t["n"]
    with np.errstate(all="ignore"):
        variance = (k - 1) / k * np.bincount(ward, shift**2)
        seen = np.nan_to_num(np.clip(variance * n / (rate * (1 - rate)), 1, t["nn"] / n))
    evidence = np.minimum(t["missed"], t["hit"])
    size = n / ((evidence * seen + t["nn"] / n) / (evidence + 1))
    size = np.minimum(size, k * (np.minimum(rate, 1 - rate) * k + 2) / np.maximum(rate, 1 - rate))
    low, high = proportion_confint(rate * size, size, method="wilson")
    keys = {name: totals.index.get_level_values(name) for name in ("level", "ward")}
    counts = {name: t[name] for name in ("n", "patients", "missing", "covered", "below")}
    rates = {
        "above": n - t["covered"] - t["below"],
        "coverage": rate,
        "coverage_low": low,
        "coverage_high": high,
    }
    return pd.DataFrame(keys | counts | rates | {"mean_width": t["width"] / n, "mean_score": t["score"] / n})


def bootstrap(table):
    """All three means from one call of scipy per stratum."""

    def means(n, covered, width, score, axis):
        return np.stack([covered.sum(axis), width.sum(axis), score.sum(axis)]) / n.sum(axis)

    options = {"paired": True, "vectorized": True, "method": "percentile", "n_resamples": 2000}
    sums = pd.DataFrame(per_row(table)).groupby([table.ward, table.patient], sort=False).sum()
    return [
        stats.bootstrap(part.to_numpy().T, means, rng=np.random.default_rng(0), **options).confidence_interval
        for _, part in sums.groupby(level="ward")
    ]
