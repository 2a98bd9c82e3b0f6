import numpy as np
import pandas as pd
import pytest

import calibkit as ck

four = ck.examples.four_cases


@pytest.mark.parametrize(
    "name", ["patient", "Subject", "SUBJID", "USUBJID", "patient_id", "Subject ID", "ID"]
)
def test_a_patient_column_is_used_under_its_usual_names(name):
    summary = ck.summarize(ck.examples.forty_rows().rename(columns={"patient": name}))
    assert summary.patients[0] == 8 and "independent" not in repr(ck.show(summary))


@pytest.mark.parametrize("index", ["patient", ["method", "patient"]])
def test_patients_and_methods_count_when_they_are_the_index(index):
    table = ck.examples.forty_rows().assign(method=["a", "b"] * 20)
    pd.testing.assert_frame_equal(ck.summarize(table.set_index(index)), ck.summarize(table))


def test_a_bare_id_gives_way_to_another_patient_column():
    table = ck.examples.forty_rows().rename(columns={"patient": "subject"}).assign(id=range(40))
    assert ck.summarize(table).patients[0] == 8


def test_without_patients_the_assumption_is_shown():
    assert "assumed to be independent" in repr(ck.show(ck.summarize(four().drop(columns="patient"))))


def test_the_level_argument_labels_or_selects():
    assert ck.summarize(four().drop(columns="level"), level=0.8).mean_score[0] == pytest.approx(11.5)
    assert ck.summarize(ck.examples.two_levels(), level=0.5).covered.tolist() == [10]


def test_levels_that_differ_by_float_noise_are_one():
    table = four().assign(level=[0.9, 0.8999999999999999, 0.9000000000000001, float(np.float32(0.9))])
    assert ck.summarize(table)[["level", "n", "mean_score"]].to_numpy().tolist() == [[0.9, 4, 19]]


@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_patients_may_be_text_of_any_type(dtype):
    table = four().assign(patient=pd.Series(list("aabc"), dtype=dtype))
    assert ck.summarize(table).patients[0] == 3


def test_nullable_columns_work():
    table = four().convert_dtypes()
    table.loc[0, "observed"] = pd.NA
    assert ck.summarize(table)[["n", "missing"]].to_numpy().tolist() == [[3, 1]]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ("forecasts.csv", {}, "ck.read_forecasts"),
        (four()[:0], {}, "no rows"),
        (four().drop(columns="upper"), {}, "no column 'upper'. Its columns are: patient"),
        (four().drop(columns="level"), {}, "level=0.9"),
        (pd.concat([four(), four().lower], axis=1), {}, "two columns named 'lower'"),
        (four(), {"by": "ward"}, "no column 'ward'"),
        (four(), {"level": 90}, "write 0.9"),
        (four(), {"level": 0.5}, "no rows at level 0.5. Its levels are: 0.9"),
        (four(), {"weight": "row"}, '"forecast" or "patient"'),
        (four(), {"confidence": 95}, "write 0.95"),
        (four().assign(level=[0.9, 90, 0.9, 0.9]), {}, "row 1, level .* write 0.9"),
        (four().assign(level=[0.9, 0.9, None, 0.9]), {}, "row 2, level"),
        (four().assign(upper=[12, 17, 32, 42]), {}, "row 1, lower 18 is above upper 17"),
        (four().assign(observed=[10, "<1", 26, 41]), {}, "row 1, observed is '<1'"),
        (four().assign(patient=["a", "b", " ", "d"]), {}, "row 2, patient is blank"),
        (four().assign(patient=[1, None, 3, 4]), {}, "row 1, patient is blank"),
        (four().rename(columns={"patient": "subject"}).assign(USUBJID=1), {}, "'subject' and 'USUBJID'"),
        (four().assign(case=list("abbc")), {}, "row 1 and row 2, case b appears twice"),
        (four().assign(case=list("abab"), method=list("xxyy")), {}, "case a has two outcomes"),
        (four().assign(case=list("abab"), method=list("xxyy"), observed=1), {}, "two patients"),
        (four().assign(censored=[0, 1, 0, 0]), {}, "row 1, .* limit is not given"),
        (four().assign(censored=[0, 1, 0, 0], lloq=2), {}, "row 1, .* within its limit 'lloq'"),
        (four().assign(censored=[0, 2, 0, 0], lloq=2), {}, "row 1, censored is neither"),
        (four().assign(censored=[0, -1, 0, 0], lloq=2), {}, "row 1, .* column 'uloq'"),
        (four().assign(censored=[0, -1, 0, 0], uloq=50), {}, "row 1, .* within its limit 'uloq'"),
        (four().assign(lloq=50, uloq=2), {}, "row 0, .* not under uloq"),
    ],
)
def test_a_bad_table_is_refused_with_cause_and_place(table, options, message):
    with pytest.raises(ValueError, match=message):
        ck.summarize(table, **options)


def test_bounds_that_only_the_reader_knows_are_not_taken_for_missing_ones():
    table = four().rename(columns={"lower": "lower_90", "upper": "upper_90"})
    with pytest.raises(ValueError, match="no column 'lower' or 'upper'"):
        ck.summarize(table)
    assert ck.summarize(ck.read_forecasts(table)).covered.tolist() == [2]
