from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import calibkit as ck
from calibkit.pk import Model, trial, virtual_trial
from calibkit.pk.infusion import simulate
from calibkit.pk.predictive import METHODS

FORECAST = ["lower", "upper", "median", "mean", "sd"]
LEVELS = [0.5, 0.8, 0.9]


def uncensored(table):
    return table.assign(observed=table.get("uncensored", table.observed)).drop(
        columns=["lloq", "censored"], errors="ignore"
    )


@pytest.mark.parametrize(
    ("model", "design"),
    [
        (Model(), {}),
        (Model(), {"samples": 0}),
        (Model(residual_sd=0.05), {"samples": 12}),
        (Model(residual_sd=0.3, clearance=8), {"samples": 1}),
        (Model(clearance=2, clearance_sd=0.6), {}),
        (Model(drift=0.1), {"samples": 12, "horizon": 7}),
        (Model(drift=0.1, residual_sd=0.05), {"samples": [0, 3], "horizon": [1, 7], "rows": 2}),
        (Model(drift=0.1), {"samples": 3, "method": "population"}),
        (Model(), {"lloq": 13}),
        (Model(), {"lloq": 30, "samples": 6}),
        (Model(residual_sd=0.05), {"lloq": 12, "samples": 8}),
        (Model(drift=0.08), {"lloq": 14, "samples": 3, "horizon": [1, 3]}),
    ],
)
def test_the_right_model_is_calibrated(model, design):
    table = virtual_trial(model, patients=50_000, level=LEVELS, **design)
    assert ck.summarize(uncensored(table)).coverage.tolist() == pytest.approx(LEVELS, abs=0.01)
    cases = table[table.level == 0.9]
    pit = np.where(cases.get("censored", False), np.random.RandomState(5).uniform(0, cases.pit), cases.pit)
    assert stats.kstest(pit, "uniform").statistic < 0.008
    z = (uncensored(cases).observed - cases["mean"]) / cases.sd
    assert (z.mean(), z.std()) == pytest.approx((0, 1), abs=0.02)


def test_width_and_score_are_those_of_forecasts_attached_to_the_right_patients():
    table = virtual_trial(patients=50_000)
    logs = table.assign(**{name: np.log(table[name]) for name in ("observed", "lower", "upper")})
    sd, z = np.sqrt(0.15**2 + 1 / (1 / 0.3**2 + 2 / 0.15**2)), stats.norm.ppf(0.95)
    result = ck.summarize(logs).iloc[0]
    assert result.mean_width == pytest.approx(2 * z * sd)
    assert result.mean_score == pytest.approx(4 / 0.1 * sd * stats.norm.pdf(z), rel=0.01)


def test_each_method_leaves_out_what_it_says():
    table = virtual_trial(patients=20_000, method=METHODS)
    result = ck.summarize(table).set_index("method")
    v = 1 / (1 / 0.3**2 + 2 / 0.15**2)
    for method, variance in {"map": 0.15**2, "latent": v}.items():
        expected = 2 * stats.norm.cdf(1.645 * np.sqrt(variance / (v + 0.15**2))) - 1
        assert result.coverage[method] == pytest.approx(expected, abs=0.01)
    latent = table[table.method == "latent"]
    assert ck.coverage(latent.latent, latent.lower, latent.upper) == pytest.approx(0.9, abs=0.01)
    assert table[table.method == "population"].lower.nunique() == 1
    assert result.coverage["leaky"] > 0.96 and result.mean_score.idxmin() == "leaky"


def run_on(monkeypatch, impaired, latent, measured, model, **design):
    monkeypatch.setattr(trial, "simulate", lambda *_: (impaired, latent, measured))
    return virtual_trial(model, patients=len(impaired), **design)


@settings(max_examples=20, deadline=None)
@given(st.integers(0, 4), st.integers(1, 3), st.sampled_from([None, 14]), st.sampled_from([0, 0.07]))
def test_only_the_leaky_forecast_depends_on_the_outcome_or_later_samples(samples, horizon, lloq, drift):
    model, rows = Model(drift=drift), 3
    impaired, latent, measured = simulate(model, 12, samples + horizon + rows - 1, seed=3)
    changed = measured.copy()
    changed[samples:] *= 1.7
    design = {"samples": samples, "horizon": horizon, "rows": rows, "lloq": lloq, "method": METHODS}
    with pytest.MonkeyPatch.context() as patch:
        a, b = (run_on(patch, impaired, latent, values, model, **design) for values in (measured, changed))
    same = np.isclose(a[FORECAST], b[FORECAST], rtol=1e-10).all(axis=1)
    assert same[(a.samples == samples) & (a.method != "leaky")].all()
    assert not same[(a.samples == samples) & (a.method == "leaky")].all()
    assert not same[(a.samples > samples) & (a.method == "bayesian")].all()


@pytest.mark.parametrize("lloq", [None, 14])
def test_the_order_of_patients_changes_no_forecast(monkeypatch, lloq):
    monkeypatch.setattr(trial, "BLOCK", 7)
    people, order = simulate(Model(), 40, 3, seed=1), np.random.RandomState(2).permutation(40)
    a = run_on(monkeypatch, *people, Model(), lloq=lloq)
    b = run_on(monkeypatch, *(values[..., order] for values in people), Model(), lloq=lloq)
    np.testing.assert_allclose(a[[*FORECAST, "pit"]].iloc[order], b[[*FORECAST, "pit"]])


def test_of_a_censored_sample_the_forecaster_learns_only_that(monkeypatch):
    impaired, latent, measured = simulate(Model(), 40, 3, seed=1)
    lower = np.where(measured < 14, measured / 3, measured)
    a, b = (
        run_on(monkeypatch, impaired, latent, y, Model(), lloq=14, method=METHODS) for y in (measured, lower)
    )
    pd.testing.assert_frame_equal(a.drop(columns="uncensored"), b.drop(columns="uncensored"))
    assert (a.observed[a.censored] == 14).all() and (a.lower < 14).any()


def test_a_seed_keeps_its_patients_when_the_design_changes():
    short, long = virtual_trial(patients=9), virtual_trial(patients=9, samples=0, rows=6)
    np.testing.assert_allclose(
        short[["observed", *FORECAST]], long[long.samples == 2][["observed", *FORECAST]]
    )
    assert not np.allclose(short.observed, virtual_trial(patients=9, seed=1).observed)


def test_patients_take_every_combination_of_samples_and_horizon():
    table = virtual_trial(patients=12, samples=[0, 4], horizon=[1, 2, 5])
    assert table.groupby(["samples", "horizon"]).size().tolist() == [2] * 6


def test_the_faults_have_their_signatures():
    def coverage(truth, assumed=None, by=None, **design):
        return ck.summarize(virtual_trial(truth, assumed, patients=30_000, **design), by=by).coverage.tolist()

    assert coverage(Model(), Model(residual_sd=0.075)) == pytest.approx([0.59], abs=0.01)
    assert np.diff(coverage(Model(drift=0.08), Model(), "samples", samples=[1, 4, 12])).max() < -0.02
    assert np.diff(coverage(Model(), Model(clearance=6), "samples", samples=[0, 2])) > 0.15
    assert coverage(Model(impaired=0.1), samples=0) == pytest.approx([0.9], abs=0.01)
    assert coverage(Model(impaired=0.1), by="subgroup", samples=0)[0] < 0.5


def test_heavy_tails_keep_the_residual_sd():
    table = virtual_trial(Model(tail_df=5), patients=50_000)
    error = np.log(table.observed / table.latent)
    assert error.std() == pytest.approx(0.15, rel=0.02) and stats.kurtosis(error) > 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"patients": 0}, "patients must be a whole number, at least 1"),
        ({"patients": [3, 4]}, "patients must be"),
        ({"samples": 1.5}, "samples must be"),
        ({"horizon": [1, 0]}, "horizon must be"),
        ({"samples": 10**9}, "at most 60"),
        ({"patients": 10**9}, "too many"),
        ({"method": "bayes"}, "one or several of bayesian"),
        ({"level": 90}, "write 0.9"),
        ({"level": []}, "empty"),
        ({"lloq": -1}, "lloq must be"),
        ({"assumed": 0.2}, "must be models"),
    ],
)
def test_bad_designs_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        virtual_trial(**arguments)


@pytest.mark.parametrize("value", [0, 15, float("nan"), "0.1"])
def test_bad_models_are_refused(value):
    with pytest.raises(ValueError, match="residual_sd must be a number from"):
        replace(Model(), residual_sd=value)
