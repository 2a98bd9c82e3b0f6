import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import calibkit as ck
from calibkit.stats.diagnostics import histogram

EDGES = np.linspace(0, 1, 11)


@given(st.floats(-50, 50), st.floats(0.01, 100))
def test_z_has_no_unit(shift, scale):
    y, mean, sd = np.array([[18, 9, 14.5], [15, 10, 12], [2, 4, 0.5]])
    z = ck.standardized_errors(shift + scale * y, shift + scale * mean, scale * sd)
    assert z == pytest.approx([1.5, -0.25, 5])


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (ck.standardized_errors, ([1, 2], [1, 2], [1, 0]), "position 1, sd is 0"),
        (ck.standardized_errors, ([1, 2], 3, [-2, 1]), "position 0, sd is -2"),
        (ck.standardized_errors, (1, 3, np.inf), "sd is inf"),
        (ck.standardized_errors, (1, np.inf, 2), "mean is inf"),
        (ck.standardized_errors, (np.inf, 1, 2), "outcome is inf"),
        (ck.standardized_errors, ([1, np.nan], 1, 2), "missing"),
        (ck.randomized_pit, (0, [0.2, 35]), "position 1, at_or_below is 35"),
        (ck.randomized_pit, (-0.1, 0.2), "below is -0.1"),
        (ck.randomized_pit, (0.6, 0.2), "swapped"),
    ],
)
def test_bad_input_is_named(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)


@given(st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1)), min_size=1), st.integers(0, 99))
def test_a_randomized_pit_lies_in_its_jump(pairs, seed):
    low, high = np.sort(pairs, axis=1).T
    pit = ck.randomized_pit(low, high, seed=seed)
    assert ((low <= pit) & (pit <= high)).all()


def test_randomizing_makes_a_discrete_pit_uniform_even_if_the_data_have_the_same_seed():
    counts = stats.poisson(1.3)
    y = counts.ppf(np.random.RandomState(0).uniform(size=5000))
    assert stats.kstest(counts.cdf(y), "uniform").pvalue < 1e-6
    assert stats.kstest(ck.randomized_pit(counts.cdf(y - 1), counts.cdf(y), seed=0), "uniform").pvalue > 0.01


@pytest.mark.parametrize("n", [1, 7, 200, 100_000])
def test_the_band_for_independent_cases_is_binomial(n):
    expected = np.array([0.0, 0.001, 0.299, 0.7])
    result = histogram(np.linspace(0, 1, n), np.r_[0, expected.cumsum()], expected)
    assert result.share.sum() == pytest.approx(1)
    limits = stats.binom.interval(1 - 0.05 / 4, n, expected)
    assert np.array([result.low, result.high]) * n == pytest.approx(np.array(limits))


def alarms(k, rows, correlation, *, scale=1, use_patients=True, studies=250):
    random, patient = np.random.RandomState(3), np.repeat(np.arange(k), rows)
    shared, own = random.normal(size=(studies, k))[:, patient], random.normal(size=(studies, k * rows))
    pit = stats.norm.cdf(scale * (np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own))
    patient = patient if use_patients else None
    return np.mean([histogram(study, EDGES, np.diff(EDGES), patient).outside.any() for study in pit])


@pytest.mark.parametrize("design", [(300, 1, 0), (8, 5, 0.5), (60, 5, 0.5), (60, 5, 0.9)])
def test_false_alarms_in_any_bin_stay_near_five_per_cent(design):
    assert alarms(*design) <= 0.05 + 2 * np.sqrt(0.05 * 0.95 / 250)


def test_the_band_needs_the_patients_and_still_finds_a_fault():
    assert alarms(60, 5, 0.9, use_patients=False, studies=50) > 0.2
    assert alarms(60, 5, 0.5, scale=2, studies=50) > 0.9


def test_one_patient_is_worth_one_case():
    result = histogram(np.full(50, 0.97), EDGES, np.diff(EDGES), np.full(50, 4))
    assert not result.outside.any()
