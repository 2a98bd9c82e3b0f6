import csv
import io
import json
import os
import subprocess
import sys
from contextlib import suppress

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
    assert "Left out. rows with MDV 1" in dropped.stderr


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
        with suppress(OSError):
            getattr(out, way)(file)
        if not out.exists():
            pytest.skip("This system does not allow links.")
    result = run(file, "--html", out)
    assert result.exit_code == 1
    assert ("does not end in .html" if way == "itself" else "left alone") in result.stderr
    assert file.read_text() == out.read_text() == FOUR


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--by", "floor"], "no column 'floor'"),
        (["--level", "9"], "between 0 and 1"),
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


@pytest.mark.parametrize("level", ["0.9", "90", "90%"])
def test_a_level_is_written_as_in_a_file(file, level):
    assert run(file, "--level", level, "--primary", level).stdout == run(file).stdout != ""


def test_a_level_that_is_no_number_is_a_malformed_command(file):
    assert run(file, "--level", "high").exit_code == 2


@pytest.mark.parametrize(
    ("typed", "column"),
    [("ward", "Ward"), ("dose", "Dose (mg)"), ("ID", "patient"), ("Model", "method"), ("visit", "case")],
)
def test_columns_are_found_in_any_letter_case_and_under_the_files_names(file, typed, column):
    rows = ["ID,Ward,Dose (mg),Model,Visit,DV,lwr,upr", "1,a,5,A,1,10,8,12", "1,a,5,B,1,10,7,9"]
    file.write_text("\n".join(rows))
    options = [file, "--level", "0.9", "--column", "case=Visit"]
    assert column in json.loads(run(*options, "--by", typed, "--format", "json").stdout)[0]
    assert "Comparison with A" in run(*options, "--on", "id", "--on", "VISIT").stdout


def test_a_column_that_lost_its_role_is_not_mistaken_for_the_one_that_has_it(file):
    file.write_text("ID,Code,DV,lwr,upr\n1,x,10,8,12\n2,x,10,7,9")
    result = run(file, "--level", "0.9", "--column", "patient=Code", "--by", "id", "--format", "json")
    assert [row["ID"] for row in json.loads(result.stdout)] == [1, 2]


@pytest.mark.parametrize("name", ["absent.csv", "absent/forecasts.csv", "."])
def test_a_missing_file_is_named(file, name):
    result = run(file.parent / name)
    assert result.exit_code == 1
    assert f"There is no file {file.parent / name}." in result.stderr


def test_a_terminal_gets_its_own_encoding(file):
    pty = pytest.importorskip("pty")
    file.write_text(FOUR.replace("\na,", "\nrénal 病,"), encoding="utf-8")
    screen, terminal = pty.openpty()
    command = [sys.executable, "-c", "from calibkit.cli import app; app()", "report", file, "--by", "ward"]
    environment = os.environ | {"PYTHONIOENCODING": "latin-1"}
    subprocess.run([*command, "--format", "csv"], stdout=terminal, env=environment, check=True)
    shown = os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert "rénal ?" in shown.decode("latin-1")


def test_a_window_is_not_dropped_in_silence_from_csv(file):
    assert "Add --html" in run(file, "--format", "csv", "--window", "10,20").stderr
    assert "Add --html" not in run(file, "--format", "csv").stderr
