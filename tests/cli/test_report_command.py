import csv
import io
import json
import subprocess
import sys

import pandas as pd
import pytest
from typer.testing import CliRunner

import calibkit as ck
from calibkit.cli import app
from calibkit.display.records import to_csv

FOUR = "ward,observed,lower,upper,level\na,10,8,12,0.9\na,23,18,22,0.9\nb,26,28,32,0.9\nb,41,38,42,0.9\n"


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "forecasts.csv"
    path.write_text(FOUR)
    return path


def run(*arguments):
    return CliRunner().invoke(app, ["report", *map(str, arguments)])


def test_the_default_is_the_report_as_text(file):
    result = run(file, "--target", "Troughs.", "--by", "ward")
    assert result.exit_code == 0
    for phrase in ("Target. Troughs.", "covered 2 of 4", "forecasts.csv", "Strata at 90%", "19.00"):
        assert phrase in " ".join(result.stdout.split())


@pytest.mark.parametrize(("form", "read"), [("csv", pd.read_csv), ("json", pd.read_json)])
def test_records_are_the_summary_and_remarks_go_elsewhere(file, form, read):
    result = run(file, "--format", form, "--by", "ward")
    expected = ck.summarize(ck.read_forecasts(file), by="ward")
    pd.testing.assert_frame_equal(read(io.StringIO(result.stdout)), expected, check_dtype=False)
    assert "independent" in result.stderr


def test_json_is_strict(file):
    file.write_text(FOUR + "c,5,1,inf,0.9\n,,1,2,0.9\n")
    records = json.loads(run(file, "--format", "json", "--by", "ward").stdout, parse_constant=pytest.fail)
    assert (records[2]["mean_width"], records[2]["mean_score"]) == ("Infinity", "Infinity")
    assert (records[3]["ward"], records[3]["coverage"], records[3]["missing"]) == (None, None, 1)


def test_csv_labels_stay_text_in_a_spreadsheet():
    labels = ["=1+1", "+x", "-2+3", "@a", "\t=1", "-5", "a=b", "病房"]
    rows = list(csv.reader(io.StringIO(to_csv(pd.DataFrame({"=ward": labels, "x": -1.5})))))
    assert [row[0] for row in rows] == ["'=ward", "'=1+1", "'+x", "'-2+3", "'@a", "' =1", "-5", "a=b", "病房"]
    assert {row[1] for row in rows[1:]} == {"-1.5"}


def test_reading_options_reach_the_reader(file):
    file.write_text("ID,CONC,lower,upper,MDV\n1,10,8,12,0\n2,23,18,22,1\n3,BLQ,0.1,2,0\n")
    options = [file, "--format", "json", "--level", "0.9", "--column", "observed=CONC", "--lloq", "0.5"]
    (kept,) = json.loads(run(*options, "--mdv", "keep").stdout)
    assert (kept["n"], kept["censored"]) == (3, 1)
    dropped = run(*options, "--mdv", "drop")
    assert json.loads(dropped.stdout)[0]["n"] == 2
    assert "Left out rows with MDV 1" in dropped.stderr


def test_html_is_written_and_can_be_written_again(file):
    page = file.with_name("report.html")
    for target in ("First", "Second"):
        result = run(file, "--html", page, "--format", "json", "--target", target)
        assert json.loads(result.stdout)[0]["n"] == 4
        assert target in page.read_text(encoding="utf-8")


@pytest.mark.parametrize("way", ["itself", "symlink_to", "hardlink_to", "another file"])
def test_html_overwrites_neither_the_input_nor_another_file(file, way):
    out = file if way == "itself" else file.with_name("report.html")
    if way == "another file":
        out.write_text(FOUR)
    elif way != "itself":
        try:
            getattr(out, way)(file)
        except OSError:
            pytest.skip("This system does not allow links.")
    result = run(file, "--html", out)
    assert result.exit_code == 1
    assert ("left alone" if way == "another file" else "is the input") in result.stderr
    assert file.read_text() == out.read_text() == FOUR


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--by", "floor"], "no column 'floor'"),
        (["--level", "90"], "write 0.9"),
        (["--primary", "0.5"], "Its levels are: 0.9"),
        (["--column", "observed"], "ROLE=NAME"),
        (["--column", "observed=lower", "--column", "observed=upper"], "two columns"),
        (["--baseline", "A"], "method"),
    ],
)
def test_mistakes_get_a_message(file, options, message):
    result = run(file, *options)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


def test_text_output_loads_nothing_that_only_a_page_needs(file):
    script = (
        "import sys; from calibkit.cli import app; app(sys.argv[1:], standalone_mode=False);"
        "sys.exit(', '.join({'matplotlib', 'jinja2', 'scipy.stats', 'IPython'} & set(sys.modules)) or 0)"
    )
    result = subprocess.run([sys.executable, "-c", script, "report", file], capture_output=True)
    assert (result.returncode, result.stderr) == (0, b"")
