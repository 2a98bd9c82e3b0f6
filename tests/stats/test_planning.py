import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.proportion import proportion_confint
from strategies import levels

import calibkit as ck

significances = st.sampled_from([0.01, 0.05, 0.2])


@given(st.integers(1, 40), st.floats(0.05, 0.99), levels, significances)
def test_power_is_the_chance_of_a_count_that_scipys_test_rejects(n, true, level, significance):
    rejected = [
        x for x in range(n + 1) if stats.binomtest(x, n, level, "less").pvalue <= significance + 1e-12
    ]
    expected = stats.binom.pmf(rejected, n, true).sum()
    assert ck.power(n, true, level=level, significance=significance) == pytest.approx(expected)


@given(levels, significances)
def test_false_alarms_never_pass_the_significance(level, significance):
    assert (
        ck.power(np.arange(1, 300), level, level=level, significance=significance).max()
        <= significance + 1e-9
    )


@pytest.mark.parametrize(("true", "first", "lasting"), [(0.8, 78, 89), (0.85, 270, 299)])
def test_the_lessons_sample_sizes(true, first, lasting):
    assert (ck.power(np.arange(1, 400), true, level=0.9) >= 0.8).argmax() + 1 == first
    assert ck.sample_size_for_power(true, level=0.9) == lasting


@given(levels, st.floats(0.1, 0.7), st.sampled_from([0.5, 0.8, 0.95]), st.sampled_from([1, 1.1, 2.2, 3]))
def test_the_size_has_the_power_from_there_on_and_one_fewer_does_not(level, share, power, effect):
    true = level * share
    n = ck.sample_size_for_power(true, level=level, power=power, design_effect=effect)
    reached = ck.power(np.arange(max(n - 1, 1), 5 * n), true, level=level, design_effect=effect) >= power
    assert reached[1:].all() and reached[0] == (n == 1)


@given(st.floats(0.005, 0.3), levels, st.sampled_from([0.9, 0.95, 0.99]))
def test_the_size_for_precision_is_the_first_with_so_narrow_a_wilson_interval(half, coverage, confidence):
    n = ck.sample_size_for_precision(half, coverage=coverage, confidence=confidence)
    sizes = np.array([n - 1, n])
    low, high = proportion_confint(coverage * sizes, sizes, 1 - confidence, "wilson")
    assert (high - low)[1] <= 2 * half < (high - low)[0]
    assert (
        ck.sample_size_for_precision(half, coverage=coverage, confidence=confidence, design_effect=3) == 3 * n
    )


def test_less_than_one_effective_case_has_no_power():
    assert ck.power(2, 0.1, level=0.9, design_effect=3) == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ck.power(20.5, 0.8, level=0.9), "whole number .* got 20.5"),
        (lambda: ck.power([20, 0], 0.8, level=0.9), "whole number .* got 0"),
        (lambda: ck.power(20, 80, level=0.9), "For 80%, write 0.8"),
        (lambda: ck.power(20, 0.8, level=0.9, design_effect=0.3), "at least 1"),
        (lambda: ck.sample_size_for_power(0.9, level=0.9), "must be under the level"),
        (lambda: ck.sample_size_for_power(0.8999, level=0.9), "larger shortfall"),
        (lambda: ck.sample_size_for_power(0.9 - 1e-15, level=0.9), "larger shortfall"),
        (lambda: ck.sample_size_for_precision(5, coverage=0.9), "For 5%, write 0.05"),
        (lambda: ck.sample_size_for_precision(0.5, coverage=0.9), "under 0.5"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
