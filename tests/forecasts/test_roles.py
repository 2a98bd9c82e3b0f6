import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import calibkit as ck
from calibkit.display.provenance import statements


def study(patients=12, rows=2, seed=0, digits=3):
    rng = np.random.RandomState(seed)
    y = rng.lognormal(2.5, 0.3, patients * rows).round(digits)
    centre = y + rng.normal(0, 2, len(y))
    table = {"patient": np.arange(len(y)) // rows, "observed": y, "lower": centre - 3, "upper": centre + 3}
    return pd.DataFrame(table).assign(level=0.9)


def wider(table):
    return table.assign(upper=table["upper"] + 5)


@pytest.mark.parametrize(
    "names",
    [{"method": "Method"}, {"level": "Level"}, {"lloq": "LLOQ"}, {"patient": "MRN"}, {"lower": "lwr"}],
)
def test_a_dataframe_gets_the_roles_of_a_file(names):
    table = study().assign(method=["a", "b"] * 12, lloq=11.0)
    pd.testing.assert_frame_equal(ck.summarize(table.rename(columns=names)), ck.summarize(table))


def test_a_column_with_a_role_can_still_be_named():
    table = study().assign(Model=["a", "b"] * 12).rename(columns={"patient": "MRN"})
    assert ck.summarize(table, by="Model")["Model"].tolist() == ["a", "b"]
    assert "90210" not in ck.report(table.assign(MRN=table["MRN"] + 90210), by="MRN").to_text()


def test_drug_levels_are_not_taken_for_the_level():
    with pytest.raises(ValueError, match=r"'Level'.*drug levels, rename it"):
        ck.summarize(study().drop(columns="level").assign(Level=15.2), level=0.9)


def test_a_range_is_not_taken_for_the_bounds():
    table = study().rename(columns={"lower": "q05", "upper": "q95"}).assign(Low=10, High=20)
    with pytest.raises(ValueError, match="'Low' and 'High', or 'q05' and 'q95'"):
        ck.summarize(table)


@pytest.mark.parametrize("lacking", [0, 6])
@pytest.mark.parametrize("case", [False, True])
def test_cases_that_recur_are_kept_apart(lacking, case):
    one = study().assign(**({"case": range(24)} if case else {}))
    table = pd.concat([one.assign(tool="x"), wider(one)[lacking:].assign(tool="y")]).sample(
        frac=1, random_state=0
    )
    assert ck.summarize(table)[["method", "n"]].to_numpy().tolist() == [["x", 24], ["y", 24 - lacking]]
    assert ck.summarize(table, by="tool")["n"].tolist() == [24, 24 - lacking]


def test_forecasts_with_their_own_case_are_pooled():
    table = pd.concat([study().assign(horizon=1), wider(study()).assign(horizon=2)])
    assert ck.summarize(table.assign(case=range(48)))["n"].tolist() == [48]


@given(st.integers(4, 40), st.integers(1, 30), st.integers(0, 1), st.integers(0, 999), st.booleans())
def test_outcomes_that_tie_by_chance_are_not_kept_apart(patients, rows, digits, seed, named):
    table = study(patients, rows, seed, digits)
    coin = np.random.RandomState(seed).rand(len(table))
    table = table.assign(night=coin < 0.5, rare=coin < 0.1, visit=np.arange(len(table)) % rows)
    assert "method" not in ck.summarize(table if named else table.drop(columns="patient"))


def test_methods_that_were_converted_apart_are_paired_when_one_lacks_a_patient():
    table = study()[["patient", "observed"]].assign(mean=12.0)
    whole = ck.from_normal(table, sd=3, level=[0.5, 0.9]).assign(method="a")
    part = ck.from_normal(table.query("patient != 4"), sd=4, level=[0.5, 0.9]).assign(method="b")
    alike = pd.concat([whole.query("patient != 4"), part]).drop(columns="case")
    expected = ck.compare(alike, baseline="a", on=["patient", "observed"])
    found = ck.compare(pd.concat([whole, part]), baseline="a")
    assert found["n"].tolist() == [22, 22] and found["ratio"].tolist() == pytest.approx(expected["ratio"])


def test_a_mistyped_outcome_is_still_refused():
    one = study().assign(case=range(1, 25), method="a")
    other = one.assign(method="b", observed=one["observed"].mask(one["case"] == 3, 99))
    with pytest.raises(ValueError, match="case 3 has two outcomes"):
        ck.summarize(pd.concat([one, other]))


def test_what_a_merge_or_a_filter_loses_is_not_claimed(tmp_path):
    study().assign(WT=70).rename(columns={"patient": "ID"}).to_csv(tmp_path / "a.csv", index=False)
    table = ck.read_forecasts(tmp_path / "a.csv")
    said = statements(table)
    assert (said["File"], said["Not used"], said["Left out"]) == ("a.csv.", "WT.", "nothing.")
    assert "patient: ID" in said["Columns"]
    merged = table.merge(pd.DataFrame({"WT": [70], "ward": "ICU"}))
    converted = ck.from_normal(table[:5].assign(mean=9), sd=1, level=0.9)
    for changed in (merged, table[:5], study(), converted):
        assert "not known" in statements(changed)["Left out"]


def test_other_kinds_of_table_get_their_remedy():
    polars = type(
        "DataFrame", (), {"columns": ["observed"], "to_pandas": None, "__module__": "polars.frame"}
    )()
    for function in (ck.summarize, ck.from_quantiles, lambda table: ck.from_draws(table, level=0.9)):
        with pytest.raises(ValueError, match=r"polars.frame.DataFrame.*to_pandas"):
            function(polars)
        with pytest.raises(ValueError, match="read_table"):
            function("forecasts.csv")
    with pytest.raises(ValueError, match="columns takes a dict"):
        ck.read_forecasts(study(), columns="coverage")


@pytest.mark.parametrize("flagged", [False, True])
def test_visits_at_which_most_are_under_the_limit_are_not_kept_apart(flagged):
    for seed in range(10):
        table = study(30, 2, seed, 1).assign(visit=[1, 2] * 30)
        under = table["observed"] < 16
        table["observed"] = table["observed"].mask(under, 16 if flagged else 0)
        table = table.assign(lloq=16, censored=under) if flagged else table
        assert ck.summarize(table)["n"].tolist() == [60]


@pytest.mark.parametrize(("patients", "rows", "digits"), [(20, 10, 0), (60, 3, 1), (3, 200, 0)])
@pytest.mark.parametrize("without", [[], ["patient"]])
def test_programs_are_kept_apart_when_outcomes_tie_and_each_lacks_a_row(patients, rows, digits, without):
    one = study(patients, rows, digits=digits).drop(columns=without)
    table = pd.concat([one[1:].assign(tool="x"), wider(one)[:-1].assign(tool="y")])
    assert ck.summarize(table)["n"].tolist() == [len(one) - 1] * 2


def test_doses_are_refused_under_any_name_of_the_outcome():
    with pytest.raises(ValueError, match="may hold doses"):
        ck.summarize(study().assign(EVID=[1, 0] * 12))


@pytest.mark.parametrize("door", [ck.summarize, ck.read_forecasts])
def test_a_range_that_is_the_only_pair_needs_confirming(door):
    table = study().drop(columns=["lower", "upper"]).assign(Low=[10, 15] * 12, High=20)
    with pytest.raises(ValueError, match=r"therapeutic range.*'lower': 'Low', 'upper': 'High'"):
        door(table)
    assert len(ck.read_forecasts(table, columns={"lower": "Low", "upper": "High"})) == 24
    assert len(ck.read_forecasts(study().rename(columns={"lower": "Low", "upper": "High"}))) == 24
