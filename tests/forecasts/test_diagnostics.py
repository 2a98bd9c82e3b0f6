import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import calibkit as ck


def cases(n=60, seed=1):
    random = np.random.RandomState(seed)
    mean, sd, z = random.uniform(10, 20, n), random.uniform(1, 4, n), random.normal(0.3, 1.4, n)
    columns = {"case": np.arange(n), "patient": random.randint(12, size=n), "ward": random.choice([*"ab"], n)}
    return pd.DataFrame(columns).assign(observed=mean + sd * z, mean=mean, sd=sd, pit=stats.norm.cdf(z))


def at_levels(table, levels=(0.5, 0.9)):
    bounds = [(level, *stats.norm.interval(level, table["mean"], table.sd)) for level in levels]
    parts = [table.assign(level=level, lower=lower, upper=upper) for level, lower, upper in bounds]
    return pd.concat(parts, ignore_index=True)


def test_the_summary_agrees_with_pandas_and_a_jackknife_by_hand():
    table = cases()
    summary = ck.summarize_errors(at_levels(table), by="ward").set_index("ward")
    for ward, rows in table.groupby("ward"):
        z = (rows.observed - rows["mean"]) / rows.sd
        without = np.array([z[rows.patient != patient].mean() for patient in rows.patient.unique()])
        k = len(without)
        freedom = len(z) ** 2 / (rows.patient.value_counts() ** 2).sum() - 1
        limits = stats.t.interval(
            0.95, freedom, z.mean(), np.sqrt((k - 1) * np.mean((without - z.mean()) ** 2))
        )
        counts = [len(z), k, 0]
        figures = [z.mean(), *limits, z.std(), z.min(), z.max()]
        shares = [(z.abs() > 2).mean(), (z.abs() > 3).mean()]
        assert summary.loc[ward].tolist() == pytest.approx(counts + figures + shares)


def test_with_equal_patients_the_interval_is_that_of_a_cluster_robust_regression():
    table = cases().assign(patient=np.arange(60) // 5)
    z = (table.observed - table["mean"]) / table.sd
    fit = sm.OLS(z, np.ones(60)).fit(cov_type="cluster", cov_kwds={"groups": table.patient}, use_t=True)
    limits = ck.summarize_errors(at_levels(table))[["mean_z_low", "mean_z_high"]]
    assert limits.to_numpy() == pytest.approx(fit.conf_int().to_numpy())


@given(st.integers(0, 999), st.sampled_from([[], ["case"], ["case", "patient"]]))
def test_a_case_counts_once_whatever_its_levels_and_the_order(seed, dropped):
    table = cases(20, seed)
    table = pd.concat([table, table[:3].assign(case=[100, 101, 102])]).drop(columns=dropped)  # look-alikes
    once = at_levels(table, [0.9])
    many = pd.concat([at_levels(table[:15], [0.5, 0.8]), at_levels(table[15:], [0.8]), once[:2], once[15:]])
    many = many.sample(frac=1, random_state=seed)
    pd.testing.assert_frame_equal(ck.summarize_errors(many, by="ward"), ck.summarize_errors(once, by="ward"))
    assert sorted(ck.pit_values(many).pit) == sorted(table.pit)


@pytest.mark.parametrize("dropped", [[], ["case"]])
def test_methods_are_kept_apart(dropped):
    table = cases().drop(columns=dropped)
    methods = [table.assign(method="a"), table.assign(method="b", sd=2 * table.sd), table.assign(method="c")]
    summary = ck.summarize_errors(at_levels(pd.concat(methods)))
    assert summary.n.tolist() == [60] * 3
    assert (summary.sd_z / summary.sd_z[0]).tolist() == pytest.approx([1, 0.5, 1])


def test_missing_values_are_counted_and_another_level_can_supply_them():
    table = at_levels(cases())
    table.loc[[0, 1, 61], "sd"] = np.nan  # case 0 has its sd at the other level
    table.loc[[2, 62], "observed"] = np.nan
    table.loc[[3, 63], "lower"] = np.nan  # z needs no bound
    assert ck.summarize_errors(table)[["n", "missing"]].to_numpy().tolist() == [[58, 2]]
    assert ck.pit_values(table).set_index("case").pit.isna().loc[lambda s: s].index.tolist() == [2]


def test_groups_with_one_case_or_none_get_no_spread():
    summary = ck.summarize_errors(at_levels(cases(2).assign(observed=[np.nan, 14])), by="case")
    assert summary.n.tolist() == [0, 1]
    assert summary[["sd_z", "mean_z_low"]].isna().all(axis=None)
    assert summary.max_z.isna().tolist() == [True, False]
    assert ck.summarize_errors(at_levels(cases(2).assign(observed=np.nan))).missing.tolist() == [2]


def test_censored_outcomes_get_a_uniform_pit_and_no_summary_of_z():
    table = cases(4000).assign(lloq=lambda t: np.where(t.ward == "a", 14, np.nan))
    y = np.random.RandomState(5).normal(table["mean"], table.sd)
    censored = y < table.lloq
    pit = stats.norm.cdf(np.fmax(y, table.lloq), table["mean"], table.sd)
    table = at_levels(table.assign(observed=np.where(censored, np.nan, y), censored=censored, pit=pit))

    values = ck.pit_values(table).pit
    assert stats.kstest(pit, "uniform").pvalue < 1e-6 < 0.01 < stats.kstest(values, "uniform").pvalue
    assert ((values != ck.pit_values(table, seed=1).pit) == censored).all()
    summary = ck.summarize_errors(table, by="ward")
    assert summary.censored.tolist() == [censored.sum(), 0]
    assert summary.mean_z.isna().tolist() == [True, False]
    assert "has no z" in repr(ck.show(summary))


@pytest.mark.parametrize(
    ("function", "column", "rows", "value", "message"),
    [
        (ck.summarize_errors, "sd", [7, 67], 0, "At row 7, sd is 0"),
        (ck.summarize_errors, "mean", [7, 67], -np.inf, "At row 7, mean is -inf"),
        (ck.summarize_errors, "sd", [67], 9, "At row 7 and row 67, one case has two sds, .* and 9"),
        (ck.pit_values, "pit", [7, 67], 45, "At row 7, pit is 45"),
        (ck.pit_values, "pit", [67], 0.125, "At row 7 and row 67, one case has two pits"),
    ],
)
def test_bad_values_are_refused_with_their_place(function, column, rows, value, message):
    table = at_levels(cases())
    table.loc[rows, column] = value
    with pytest.raises(ValueError, match=message):
        function(table)


def test_a_table_of_intervals_alone_is_told_what_it_lacks():
    with pytest.raises(ValueError, match=r"no column 'mean' or 'sd'.*from_draws"):
        ck.summarize_errors(ck.examples.four_cases())


def test_the_pit_of_an_outcome_over_the_upper_limit_is_drawn_above_the_limits():
    table = pd.DataFrame({"observed": 60, "lower": 1, "upper": 70, "uloq": 50, "pit": 0.8}, index=range(200))
    pit = ck.pit_values(table).pit
    assert 0.8 <= pit.min() < 0.81 and 0.99 < pit.max() <= 1
