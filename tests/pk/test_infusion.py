import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from calibkit.pk import Model
from calibkit.pk.infusion import censored_forecast, forecast, simulate
from calibkit.pk.predictive import read_off

models = st.builds(
    Model,
    clearance=st.floats(2, 8),
    clearance_sd=st.floats(0.1, 0.6),
    residual_sd=st.floats(0.05, 0.3),
    drift=st.sampled_from([0, 0.01, 0.1]),
)


@settings(max_examples=30, deadline=None)
@given(models, st.integers(1, 6), st.integers(1, 4))
def test_the_filter_agrees_with_conditioning_a_joint_normal(model, samples, horizon):
    days = np.r_[1 : samples + 1, samples + horizon]
    y = np.log(simulate(model, 1, days[-1], seed=4)[2])
    y[samples:] = np.nan
    joint = model.clearance_sd**2 + model.drift**2 * np.minimum.outer(days, days)
    joint += model.residual_sd**2 * np.eye(len(days))
    slope, centre = np.linalg.solve(joint[:-1, :-1], joint[:-1, -1]), np.log(60 / model.clearance)
    result = forecast(model, y, days[-1:])
    np.testing.assert_allclose(result.log_mean, centre + slope @ (y[:samples] - centre))
    np.testing.assert_allclose(result.log_sd**2, joint[-1, -1] - slope @ joint[:-1, -1])


@settings(max_examples=30, deadline=None)
@given(models, st.sampled_from(["bayesian", "map", "latent"]))
def test_with_nothing_censored_the_grid_agrees_with_the_closed_form(model, method):
    measured = simulate(model, 8, 5, seed=4)[2]
    seen, day = np.log(measured), np.array([4, 5] * 4)
    seen[3:] = np.nan
    exact = read_off(forecast(model, seen, day, method), measured[3], [0.5, 0.9])
    grid = read_off(
        censored_forecast(model, seen, day, method, 0.9 * measured.min()), measured[3], [0.5, 0.9]
    )
    np.testing.assert_allclose(grid[3], exact[3], atol=0.005)
    np.testing.assert_allclose(grid[2], exact[2], rtol=0.015)
    np.testing.assert_allclose(np.delete(grid, [2, 3], 0), np.delete(exact, [2, 3], 0), rtol=0.01)
