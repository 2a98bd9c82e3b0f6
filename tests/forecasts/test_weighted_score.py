import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import calibkit as ck


def forecasts(levels=(0.5, 0.8, 0.95), n=12, seed=0):
    random = np.random.RandomState(seed)
    median = random.lognormal(2, 0.4, n)
    cases = pd.DataFrame({"case": np.arange(n), "median": median, "observed": random.lognormal(2, 0.6, n)})
    cases["ward"] = np.where(cases.case % 3, "a", "b")
    parts = [cases.assign(level=p, lower=median * (1 - p / 2), upper=median * (1 + p)) for p in levels]
    return pd.concat(parts, ignore_index=True)


def wis(table, **options):
    return ck.weighted_interval_score(table, **options).wis.item()


def pinball(y, quantile, probability):
    return (probability - (y < quantile)) * (y - quantile)


@given(st.sets(st.sampled_from([0.2, 0.5, 0.8, 0.9, 0.99]), min_size=1), st.integers(0, 1000), st.booleans())
def test_it_is_twice_the_mean_pinball_loss(levels, seed, with_median):
    table = forecasts(sorted(levels), seed=seed).sample(frac=1, random_state=seed)
    y, cases = table.observed, table.drop_duplicates("case")
    losses = [pinball(y, table.lower, (1 - table.level) / 2), pinball(y, table.upper, (1 + table.level) / 2)]
    losses += [pinball(cases.observed, cases["median"], 0.5)] * with_median
    given = table if with_median else table.drop(columns="median")
    assert wis(given) == pytest.approx(2 * np.concatenate(losses).mean())


def test_methods_and_strata_are_scored_apart():
    narrow = forecasts().assign(method="narrow")
    table = pd.concat([narrow, narrow.assign(method="wide", upper=narrow.upper * 2)])
    result = ck.weighted_interval_score(table, by="ward")
    assert result.columns.tolist() == ["method", "ward", "n", "missing", "wis"]
    assert result.n.tolist() == [8, 4, 8, 4]
    assert result.wis.tolist() == pytest.approx([wis(part) for _, part in table.groupby(["method", "ward"])])


def test_a_case_that_lacks_one_bound_is_missing_at_every_level():
    table = forecasts()
    table.loc[4, "upper"] = np.nan
    table.loc[table.case == 4, "median"] = np.nan
    (row,) = ck.weighted_interval_score(table).itertuples()
    assert (row.n, row.missing, row.wis) == (11, 1, pytest.approx(wis(table[table.case != 4])))


def test_the_median_may_stand_on_one_row_and_an_empty_column_is_no_median():
    table = forecasts()
    assert wis(table.assign(median=table["median"].where(table.level == 0.8))) == wis(table)
    assert wis(table.assign(median=np.nan)) == wis(table.drop(columns="median"))


def test_the_median_is_raised_to_the_limit_like_the_bounds():
    table = forecasts()
    raised = {name: table[name].clip(lower=7) for name in ("observed", "lower", "upper", "median")}
    assert wis(table.assign(lloq=7)) == wis(table.assign(**raised)) != wis(table)


def test_an_open_interval_makes_it_infinite():
    assert wis(forecasts().assign(upper=np.inf)) == np.inf


def test_other_columns_can_identify_a_case_and_one_level_needs_none():
    table = forecasts()
    assert wis(table.rename(columns={"case": "sample"}), on=["ward", "sample"]) == pytest.approx(wis(table))
    assert wis(table[:12].drop(columns="case")) == wis(table[:12])


@pytest.mark.parametrize(
    ("change", "by", "message"),
    [
        (lambda t: t.drop(index=13), None, "row 1, the case lacks one of the levels 0.5, 0.8, 0.95"),
        (lambda t: t.assign(part=t.level > 0.6), "part", "in its method and stratum"),
        (lambda t: t.drop(columns="case"), None, "Add a column 'case'"),
        (
            lambda t: t.assign(median=t["median"].where(t.case != 2)),
            None,
            "row 2, the case has no finite median",
        ),
        (
            lambda t: t.assign(median=t["median"] + t.level),
            None,
            "row 0 and row 24, one case has two medians",
        ),
        (lambda t: t, ["ward", "level"], "adds up the levels"),
    ],
)
def test_tables_whose_scores_would_not_be_comparable_are_refused(change, by, message):
    with pytest.raises(ValueError, match=message):
        ck.weighted_interval_score(change(forecasts()), by=by)
