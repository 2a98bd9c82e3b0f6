import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from calibkit.stats.paired import mean_intervals

seeds = st.integers(0, 10_000)


def interval(sums, n):
    return [values.item() for values in mean_intervals(sums, n, np.zeros(len(n), dtype=np.intp), 1)]


@given(seeds, st.integers(2, 30))
def test_with_equal_rows_and_no_skewness_it_is_the_cluster_robust_t_interval(seed, k):
    random = np.random.RandomState(seed)
    patient = np.repeat(np.arange(k), random.randint(1, 6))
    half = random.lognormal(size=len(patient))
    values, patient = 3 + np.concatenate([half, -half]), np.concatenate([patient, patient + k])
    fit = sm.OLS(values, np.ones(len(values))).fit(
        cov_type="cluster", cov_kwds={"groups": patient}, use_t=True
    )
    found = interval(np.bincount(patient, values), np.bincount(patient))
    assert found == pytest.approx([3, *fit.conf_int()[0]])


@given(seeds, st.integers(2, 30))
def test_with_unequal_rows_the_standard_error_comes_from_leaving_out_each_patient(seed, k):
    random = np.random.RandomState(seed)
    n, half = np.tile(random.geometric(0.2, k), 2), random.lognormal(size=k)
    sums = 3 * n + np.concatenate([half, -half])
    left_out = np.array([np.delete(sums, j).sum() / np.delete(n, j).sum() for j in range(2 * k)])
    se = np.sqrt((2 * k - 1) * np.mean((left_out - 3) ** 2))
    expected = stats.t.interval(0.95, n.sum() ** 2 / (n**2).sum() - 1, 3, se)
    assert interval(sums, n) == pytest.approx([3, *expected])


@given(seeds, st.integers(3, 60))
def test_halls_transformation_takes_the_limits_to_the_t_quantiles(seed, k):
    values = np.random.RandomState(seed).lognormal(size=k)
    mean, *limits = interval(values, np.ones(k))
    s, skew = (mean - np.array(limits)) / values.std(ddof=1), stats.skew(values)
    transformed = np.sqrt(k) * (s + skew * s**2 / 3 + skew**2 * s**3 / 27 + skew / (6 * k))
    assert transformed == pytest.approx(stats.t.ppf([0.975, 0.025], k - 1))


def test_the_interval_reaches_further_toward_the_long_tail():
    mean, low, high = interval(np.random.RandomState(0).lognormal(size=40), np.ones(40))
    assert high - mean > 1.2 * (mean - low) > 0


@pytest.mark.parametrize("sums", [[3.0], [2.0, 2.0, 2.0], [1.0, np.inf, 2.0]])
def test_one_patient_no_spread_and_infinity_give_no_limits(sums):
    assert np.isnan(interval(np.array(sums), np.ones(len(sums)))[1:]).all()
