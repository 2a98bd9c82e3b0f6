import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from scipy import stats
from strategies import tables

import calibkit as ck

MEASURES = ["coverage", "mean_width", "mean_score"]


def study(patients, rows=3):
    random = np.random.RandomState(patients)
    patient = np.repeat(np.arange(patients), random.randint(1, 2 * rows, patients))
    observed = np.exp(0.5 * random.normal(size=patients)[patient] + 0.2 * random.normal(size=len(patient)))
    upper = random.uniform(1.5, 3, len(patient))
    return pd.DataFrame(
        {"patient": patient, "observed": observed, "lower": 0.5, "upper": upper, "level": 0.9}
    )


@pytest.mark.parametrize("patients", [12, 60, 1500])
def test_it_agrees_with_scipy_on_patient_sums(patients):
    table = study(patients)
    score = ck.interval_score(table.observed, table.lower, table.upper, level=0.9)
    sums = table.assign(score=score).groupby("patient").score.agg(["sum", "size"]).to_numpy().T

    def mean(total, n, axis):
        return total.sum(axis) / n.sum(axis)

    options = {"paired": True, "method": "percentile", "n_resamples": 8000, "random_state": 1}
    expected = stats.bootstrap(sums, mean, **options)
    row = ck.bootstrap(table, resamples=8000).iloc[0]
    limits = [row.mean_score_low, row.mean_score_high]
    assert limits == pytest.approx(expected.confidence_interval, abs=0.2 * expected.standard_error)


@given(tables())
def test_its_estimates_are_those_of_summarize_and_row_order_changes_nothing(table):
    result = ck.bootstrap(table, by="ward", resamples=50)
    shared = ["level", "ward", "n", "patients", *MEASURES]
    pd.testing.assert_frame_equal(result[shared], ck.summarize(table, by="ward")[shared])
    pd.testing.assert_frame_equal(result, ck.bootstrap(table[::-1], by="ward", resamples=50))
    assert (result.coverage_low.isna() == (result.patients == 1)).all()


def test_copying_rows_within_patients_does_not_narrow_it():
    table = study(20)
    once, thrice = ck.bootstrap(table), ck.bootstrap(pd.concat([table] * 3))
    pd.testing.assert_frame_equal(once.drop(columns="n"), thrice.drop(columns="n"))


def test_the_seed_decides_the_result():
    table = study(20)
    assert ck.bootstrap(table, seed=1).equals(ck.bootstrap(table, seed=1))
    assert not ck.bootstrap(table, seed=1).equals(ck.bootstrap(table, seed=2))


def test_an_open_interval_gives_infinite_limits():
    row = ck.bootstrap(ck.examples.four_cases().assign(upper=[np.inf, 22, 32, 42])).iloc[0]
    assert row.mean_score_low == row.mean_score_high == np.inf and row.coverage_high == 1


def test_memory_does_not_grow_with_patients_times_resamples():
    table = study(20_000, rows=1)
    tracemalloc.start()
    ck.bootstrap(table)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000 * 2000 * 8 / 10


@pytest.mark.parametrize("resamples", [0, 2.5, 10**9])
def test_a_bad_number_of_resamples_is_refused(resamples):
    with pytest.raises(ValueError, match="resamples must be"):
        ck.bootstrap(study(5), resamples=resamples)
