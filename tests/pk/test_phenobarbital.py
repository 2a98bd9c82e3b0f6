from dataclasses import astuple, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import calibkit as ck
from calibkit.pk import Population, phenobarbital
from calibkit.pk.phenobarbital import records

NONMEM = Population(0.00469555, 0.984258, 0.15892, *np.sqrt([0.0293508, 0.027906, 0.013241]))
FORECAST = ["lower", "upper", "median", "mean", "sd"]


@pytest.fixture(scope="module")
def forecasts():
    return ck.pk.phenobarbital_forecasts()


@pytest.fixture
def alter(monkeypatch):
    """Put other concentrations in a patient's record, and forget the fits that rest on the old ones."""

    def put(patient, factors):
        (record,) = records([patient])
        changed = replace(record, observed=record.observed * factors)
        monkeypatch.setitem(phenobarbital._all_records(), patient, changed)
        phenobarbital.prior_without.cache_clear()

    yield put
    phenobarbital.prior_without.cache_clear()


def test_the_data_are_complete():
    data = ck.pk.phenobarbital_data()
    assert (data.patient.nunique(), data.observed.count(), data.dose.count()) == (59, 155, 589)
    assert (data.observed.isna() != data.dose.isna()).all()
    assert (data.groupby("patient").time.diff().dropna() > 0).all()


def test_the_fit_is_within_three_percent_of_nonmem():
    ratio = np.divide(astuple(ck.pk.fit_population()), astuple(NONMEM))
    np.testing.assert_allclose(ratio ** [1, 1, 1, 2, 2, 2], 1, atol=0.03)


def test_individual_modes_match_nonmem():
    expected = pd.read_csv(Path(__file__).with_name("nonmem_modes.csv"), index_col="patient")
    for record in records():
        eta_k, eta_v = NONMEM.mode(record, len(record.time)) - NONMEM.typical(record)
        np.testing.assert_allclose([eta_k + eta_v, eta_v], expected.loc[record.patient], atol=1e-4)


@pytest.mark.parametrize("patient", [1, 18, 25])
def test_forecasts_agree_with_importance_sampling(patient):
    (record,), rng, n = records([patient]), np.random.RandomState(0), 300_000
    clearance = NONMEM.clearance * record.weight * rng.lognormal(0, NONMEM.clearance_sd, n)
    volume = NONMEM.volume * record.weight * rng.lognormal(0, NONMEM.volume_sd, n)
    volume *= 1 + NONMEM.apgar_effect * record.low_apgar
    table = ck.pk.phenobarbital_forecasts([patient], prior=NONMEM).set_index(["method", "level", "time"])
    weights = np.ones(n)
    for time, y in zip(record.time, record.observed, strict=True):
        doses = [(at, dose) for at, dose in zip(record.dose_time, record.dose, strict=True) if at < time]
        c = sum(dose / volume * np.exp(-clearance / volume * (time - at)) for at, dose in doses)
        measured = stats.norm(c, c * NONMEM.residual_sd)
        after = weights * measured.pdf(y)
        for method, w in {"bayesian": weights, "population": None, "leaky": after}.items():
            row = table.loc[method, 0.9, time]
            found = [np.average(measured.cdf(value), weights=w) for value in (row.lower, row.upper, y)]
            assert found == pytest.approx([0.05, 0.95, row.pit], abs=0.005)
            assert np.average(c, weights=w) == pytest.approx(row["mean"], rel=0.005)
        row = table.loc["latent", 0.9, time]
        assert np.average((row.lower < c) & (c < row.upper), weights=weights) == pytest.approx(0.9, abs=0.01)
        weights = after


def test_no_patient_informs_their_own_prior_and_no_sample_an_earlier_forecast(alter):
    before = ck.pk.phenobarbital_forecasts([18, 19])
    alter(18, [1, 1.5, 0.7, 2])
    after = ck.pk.phenobarbital_forecasts([18, 19])
    same = (before[FORECAST] == after[FORECAST]).all(axis=1)
    own = before.patient == 18
    blind = (before.method == "population") | (before.samples + (before.method == "leaky") <= 1)
    assert (same[own] == blind[own]).all()
    assert not same[~own].any()  # patient 18 does inform the other folds


@pytest.mark.parametrize("sd", [0.05, 0.5])
def test_a_far_off_prior_still_gives_forecasts(sd):
    table = ck.pk.phenobarbital_forecasts([18], prior=Population(0.012, 0.5, 0, sd, sd, 0.05))
    assert np.isfinite(table[FORECAST]).all(axis=None) and (table.lower < table.upper).all()


def test_a_forecast_does_not_depend_on_who_else_is_forecast(forecasts):
    some = ck.pk.phenobarbital_forecasts([42, 7, 42])
    np.testing.assert_array_equal(some[FORECAST], forecasts[forecasts.patient.isin([7, 42])][FORECAST])


def test_the_methods_compare_as_the_lesson_says(forecasts):
    assert len(forecasts) == 5 * 3 * 155 and forecasts.attrs["unit"] == "mg/L"
    result = ck.summarize(forecasts, level=0.9).set_index("method")
    assert result.coverage.sort_values().index.tolist() == [
        "latent",
        "map",
        "population",
        "bayesian",
        "leaky",
    ]
    assert result.mean_score.nsmallest(2).index.tolist() == ["leaky", "bayesian"]
    inside = (forecasts.pit - 0.5).abs() <= forecasts.level / 2
    assert (inside == forecasts.observed.between(forecasts.lower, forecasts.upper)).mean() > 0.998


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ck.pk.phenobarbital_forecasts([60]), "1 to 59"),
        (lambda: ck.pk.phenobarbital_forecasts([]), "1 to 59"),
        (lambda: ck.pk.phenobarbital_forecasts(prior=ck.pk.Model()), "population model"),
        (lambda: ck.pk.fit_population([1, 2]), "at least 10"),
        (lambda: replace(NONMEM, clearance=4), "clearance must be"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
