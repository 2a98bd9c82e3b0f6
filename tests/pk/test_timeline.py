import numpy as np
import pytest

import calibkit as ck


@pytest.mark.parametrize("method", ["bayesian", "map", "latent"])
def test_a_newborns_band_passes_through_the_tables_forecasts(method):
    table = ck.pk.phenobarbital_forecasts([25])
    rows = table[(table.method == method) & (table.level == 0.9)]
    timeline = ck.pk.newborn_timeline(25, method=method)
    for name in ("lower", "median", "upper"):
        np.testing.assert_allclose(getattr(timeline, name)[timeline.sample], rows[name])
    np.testing.assert_allclose(24 * timeline.time[timeline.sample], rows.time)


def test_without_samples_the_band_is_the_populations():
    table = ck.pk.phenobarbital_forecasts([18]).query("method == 'population' and level == 0.9")
    timeline = ck.pk.newborn_timeline(18, samples=0)
    np.testing.assert_allclose(timeline.upper[timeline.sample], table.upper)


def test_a_virtual_band_passes_through_the_trials_forecasts():
    model = ck.pk.Model(drift=0.05)
    table = ck.pk.virtual_trial(model, patients=1, samples=0, rows=12, seed=3)
    timeline = ck.pk.virtual_timeline(model, seed=3)
    np.testing.assert_allclose(timeline.observed, table.observed)
    np.testing.assert_allclose(timeline.lower[timeline.sample], table.lower)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"samples": 5}, "from 0 to 4"), ({"method": "leaky"}, "bayesian, map or latent")],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        ck.pk.newborn_timeline(18, **arguments)
