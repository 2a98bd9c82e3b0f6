"""`read_forecasts` by each route, and what it then knows of the table."""

import json

import numpy as np
import pandas as pd
import pytest
from files.command import CLEAN, RIGHT, WIDE, lines, refusal, results

import calibkit as ck
from calibkit.display.provenance import is_central, statements
from calibkit.forecasts.origin import origin, with_lines

FIT = "A title\nID,TIME,EVID,DV,PRED,IPRED,lower,upper\n" + lines(
    "{i},0,1,0,0,0,0,0\n{i},8,0,{y},15,{hi},{lo},{hi}"
)
DRAWS = pd.DataFrame({"ID": [1, 2, 3, 4] * 19, "TIME": 8, "DV": np.repeat(range(1, 20), 4)})
WARDS = pd.DataFrame({"ID": [4, 3, 2, 1], "ward": list("aabb")})


@pytest.mark.parametrize(
    "route",
    [
        {},
        {"mean": "IPRED", "additive": 1},
        {"mean": ["PRED", "IPRED"], "additive": 1},
        {"draws": DRAWS, "on": ["ID", "TIME"]},
        {"logged": True},
    ],
)
def test_every_route_obeys_the_options_and_knows_the_files_lines(read, route):
    table = read(FIT, level=0.8, where={"ward": "a"}, covariates=WARDS, **route)
    assert set(zip(with_lines(table).index, table["patient"], table["level"], strict=True)) == {
        (8, "3", 0.8),
        (10, "4", 0.8),
    }
    assert origin(table).rows == len(table) and sorted(origin(table).left_out.values()) == [2, 4]
    assert json.loads(json.dumps(table.attrs))["calibkit"]["lines"].startswith("8-8 10-10")


def test_two_predictions_are_compared(read):
    table = read(FIT, mean=["PRED", "IPRED"], additive=2)
    apart = [ck.summarize(read(FIT, mean=name, additive=2))["mean_score"][0] for name in ("IPRED", "PRED")]
    assert ck.compare(table, baseline="PRED")["ratio"][0] == pytest.approx(apart[0] / apart[1])


def test_two_files_are_compared_when_one_lacks_a_patient(tmp_path):
    old, new = tmp_path / "old.csv", tmp_path / "new.csv"
    old.write_text(CLEAN)
    new.write_text("ID,DV (mg/L),lower,upper\n" + lines("{p},{y},{far}"))
    assert results(old, new) == [WIDE, RIGHT]
    new.write_text(new.read_text().replace("A,12,2,22\n", ""))
    found = ck.compare(ck.read_forecasts([old, new], level=0.9), baseline="old").iloc[0]
    assert (found["method"], found["n"], found["unmatched"], found["baseline_score"]) == ("new", 3, 1, 18)
    old.write_text(CLEAN.replace("observed", "observed (ng/mL)"))
    assert "units differ" in refusal(old, new) and "given twice" in refusal(old, old)


def test_what_is_left_out_is_counted_once_for_each_file(read, tmp_path, monkeypatch):
    assert read(FIT, mean=["PRED", "IPRED"], additive=2).attrs["left_out"] == {"dose rows": 4}
    monkeypatch.chdir(tmp_path)
    for run, text in {"a": FIT, "b": FIT + "4,9,1,0,0,0,0,0\n"}.items():
        (tmp_path / run).mkdir()
        (tmp_path / run / "sdtab").write_text(text)
    left_out = ck.read_forecasts(["a/sdtab", "b/sdtab"], level=0.9).attrs["left_out"]
    assert left_out == {"dose rows, in a/sdtab": 4, "dose rows, in b/sdtab": 5}
    (tmp_path / "b/sdtab").write_text(FIT)
    assert list(ck.read_forecasts(["a/sdtab", "b/sdtab"], level=0.9).attrs["left_out"].values()) == [4, 4]


def test_tables_that_were_read_apart_and_filtered_are_paired(read):
    whole = read(FIT, mean="PRED", additive=2).assign(method="a")
    part = read(FIT, mean="IPRED", additive=2, where={"ID": [2, 3, 4]}).assign(method="b")
    joined = pd.concat([whole, part]).query("patient == '4' or case == 3")
    assert ck.compare(joined, baseline="a")["n"].tolist() == [1]


@pytest.mark.parametrize("name", ["IPRED", "map_ipred", "fit"])
def test_no_name_shows_that_a_prediction_was_held_out(read, name):
    text = f"ID,TIME,EVID,DV,{name}\n1,1,0,5,5\n1,2,2,7,6\n"
    fitted, ahead = (read(text, mean=name, sd=1, **rows) for rows in ({"mdv": "drop"}, {"held_out": "all"}))
    assert not origin(fitted).held_out and "flatter" in statements(fitted)["Assumed"]
    assert origin(ahead).held_out and "flatter" not in statements(ahead)["Assumed"]


@pytest.mark.parametrize(
    ("low", "high", "central"), [("hdi_3%", "hdi_97%", False), ("q01", "q95", False), ("q03", "q97", True)]
)
def test_intervals_that_are_not_central_are_known(saved, low, high, central):
    table = pd.read_csv(saved(CLEAN)).rename(columns={"lower": low, "upper": high})
    table = ck.read_forecasts(table, columns={"lower": low, "upper": high}, level=0.94)
    assert is_central(table) is central
    assert not is_central(table.assign(**{".interval": "hdi"}))


def test_no_draw_is_dropped_uncounted(read):
    more = pd.DataFrame({"ID": [np.nan, np.nan, 9], "TIME": 8, "DV": 1})
    table = read(FIT, draws=pd.concat([DRAWS, more]), on=["ID", "TIME"])
    lost = {"dose rows": 4, "draws with a blank key": 2, "draws of no outcome that is judged": 1}
    assert table.attrs["left_out"] == lost


def test_a_covariate_that_changes_is_matched_on_time_or_said_to_vary(read):
    data = pd.DataFrame(
        {"ID": [1, 2, 3, 4] * 2, "TIME": [0] * 4 + [8] * 4, "SEX": 1, "CrCl (mL/min)": range(8)}
    )
    assert ck.summarize(read(FIT, level=0.9, covariates=data), by="crcl:5")["n"].tolist() == [1, 3]
    with pytest.raises(ValueError, match="'CrCl' has several values for one forecast"):
        ck.summarize(read(FIT, level=0.9, covariates=data.drop(columns="TIME")), by="CrCl:5")


def test_a_name_that_only_contains_version_may_hold_numbers(saved):
    table = ck.read_table(saved("conversion,Model version\n1.10,1.10\n2.5,1.9\n"))
    assert table.to_numpy().tolist() == [[1.1, "1.10"], [2.5, "1.9"]]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (FIT, {"mean": "PRED", "proportional": 0.2}, "additive=0.3"),
        (FIT, {"lloq": -1}, "unlogged"),
        ("observed,lower,upper\n2,1,3\n80,70,90\n", {}, "line 3.*too large for a logarithm"),
        ("observed (log10),lower,upper\n2,1,3\n", {}, "natural logarithms"),
    ],
)
def test_what_logged_refuses(read, text, options, message):
    with pytest.raises(ValueError, match=message):
        read(text, level=0.9, logged=True, **options)


def test_a_converter_names_the_line_while_the_rows_are_as_they_were_read(saved):
    table = ck.read_table(saved("A title\nID,DV,IPRED\n1,7,8\n\n2,5,-99\n"))
    with pytest.raises(ValueError, match="At line 5, IPRED is -99"):
        ck.from_normal(table, "IPRED", 1, level=0.9)
    with pytest.raises(ValueError, match="At row 0, IPRED is -99"):
        ck.from_normal(table[::-1].reset_index(drop=True), "IPRED", 1, level=0.9)


def test_several_predictions_get_one_warning_of_narrow_intervals(read):
    said = statements(read(FIT, mean=["PRED", "IPRED"], additive=2))["Assumed"]
    assert said.count("too narrow") == 1 and "around PRED" in said and "around IPRED" in said


def test_no_part_of_a_patients_label_is_given_away(read):
    text = "SITE,Bed,DV,lower,upper\nN,7701,7,4,9\nN,7702,7,4,9\n"
    table = read(text, level=0.9, columns={"patient": "SITE+Bed"}, where={"Bed": 7701})
    assert table.attrs["left_out"] == {"rows with another Bed": 1}


@pytest.mark.parametrize("route", [{"mean": "IPRED", "sd": 1}, {"draws": DRAWS, "on": "ID"}])
def test_two_candidates_for_the_outcome_need_a_choice_on_every_route(read, route):
    text = "ID,observed,DV,IPRED\n1,7,70,8\n"
    with pytest.raises(ValueError, match="'observed' and 'DV'"):
        read(text, **route)
    assert read(text, columns={"observed": "observed"}, **route)["observed"].tolist() == [7]
