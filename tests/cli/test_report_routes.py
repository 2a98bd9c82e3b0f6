"""The routes that make intervals, and the manual's recipes for them."""

import io
import json
import os
import re
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from calibkit.cli import app

ROOT = Path(__file__).parents[2]
RECIPES = re.findall(r"^calibkit report (data/.*)", (ROOT / "docs/input-format.md").read_text("utf-8"), re.M)
Z = 1.6448536


@pytest.fixture(autouse=True)
def in_notebooks(monkeypatch):
    monkeypatch.chdir(ROOT / "notebooks")


def run(command):
    return CliRunner().invoke(app, ["report", *shlex.split(command)])


def summary(command):
    result = run(f"{command} --format csv")
    assert result.exit_code == 0, result.stderr
    return pd.read_csv(io.StringIO(result.stdout))


def recipe(word):
    (command,) = (command for command in RECIPES if word in command)
    assert "Conclusion" in run(command).stdout
    return command


def test_the_spreadsheet_recipe():
    assert summary(recipe("xlsx"))[["n", "covered"]].to_numpy().tolist() == [[3, 1], [2, 2], [3, 3]]


@pytest.mark.parametrize("held_out", ["next", "all"])
def test_the_proseval_recipe(held_out):
    rows = pd.read_csv("data/proseval_results.csv").query("EVID == 2")
    rows = rows.groupby(["ID", "OBS"]).head(1) if held_out == "next" else rows
    covered = (rows.DV - rows.IPRED).abs() <= Z * np.sqrt(1 + (0.15 * rows.IPRED) ** 2)
    found = summary(f"{recipe('proseval')} --held-out {held_out}")
    assert found[["n", "covered"]].to_numpy().tolist() == (
        covered.groupby(rows.OBS).agg(["size", "sum"]).to_numpy().tolist()
    )


def test_the_simulation_recipe():
    rows = [line.split() for line in Path("data/nonmem_simulated.txt").read_text().splitlines()]
    draws = np.array([float(row[3]) for row in rows if row[-1] == "0.0000E+00"]).reshape(39, 3)
    second, last_but_one = np.sort(draws, axis=0)[[1, -2]]
    assert summary(recipe("simulated"))["mean_width"][0] == pytest.approx((last_but_one - second).mean())


def test_the_monolix_recipe():
    sd = 1 + 0.1 * pd.read_csv("data/monolix_predictions.txt")["indivPred_mode"]
    command = recipe("monolix")
    assert summary(command)["mean_width"][0] == pytest.approx(2 * Z * sd.mean())
    assert "If it was fitted to that sample" in " ".join(run(command).stdout.split())


def test_zipped_draws_and_covariates_of_either_source(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("seen.csv").write_text("ID,TIME,CONC\n1,12,5\n2,12,50\n3,12,7\n")
    Path("wards.csv").write_text("Subject,ward\n3,b\n2,a\n1,a\n")
    draws = pd.DataFrame({"id": [1, 2, 3] * 19, "time": 12, "Y": np.repeat(range(1, 20), 3)})
    draws.assign(CLCR=[90, 30, 70] * 19).to_csv("draws.csv.zip", index=False)
    command = "seen.csv --draws draws.csv.zip --on ID --on TIME --column observed=CONC --column predicted=Y"
    assert summary(f"{command} --by clcr:50")["covered"].tolist() == [0, 2]
    assert summary(f"{command} --covariates wards.csv --by ward")["n"].tolist() == [2, 1]
    assert summary(f"{command} --where ID=2")["n"].tolist() == [1]
    assert re.search(r"Line .*\n-+\n *3 +50", run(command).stdout)


@pytest.mark.parametrize(
    ("file", "filled_in"),
    [
        ("proseval_results.csv", {"SD": "1", "CV": "0.15"}),
        ("monolix_predictions.txt", {"SD": "1", "CV": "0.15", "NAME": "CONC"}),
        ("nonmem_simulated.txt", {"OBSERVED": "data/nonmem_observed.txt"}),
    ],
)
def test_a_file_without_intervals_gets_a_command_that_works(file, filled_in):
    command = re.search(r"calibkit report (.*)", run(f"data/{file}").stderr)[1]
    assert summary(re.sub(r"\b[A-Z]+\b", lambda word: filled_in.get(word[0], word[0]), command))["n"][0] > 0


def test_the_options_of_the_page_reach_it():
    command = "data/proseval_results.csv --mean IPRED --lognormal 0.2"
    (row,) = json.loads(run(f"{command} --scale log --format json").stdout)
    assert row["mean_width"] == pytest.approx(np.exp(2 * Z * 0.2))
    plain = run(command).stdout
    for option in ("--scale log", "--margin 0.3", "--window 10,20", "--show-patients"):
        result = run(f"{command} {option}")
        assert result.exit_code == 0 and result.stdout != plain


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--mean IPRED", "--additive"),
        ("--additive 1", "--mean NAME"),
        ("--mean IPRED --additive 1 --draws x", "two ways"),
        ("--mean IPRED --additive 1 --window high", "LOW,HIGH"),
        ("--mean IPRED --additive 1 --where OBS", "COLUMN=VALUE"),
        ("--mean IPRED --additive 1 --held-out last", "'next' or 'all'"),
        ("--mean IPRED --additive 1 --by IPRED", "Cut it into bands"),
    ],
)
def test_mistakes_get_a_message(options, message):
    result = run(f"data/proseval_results.csv {options}")
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


def test_a_terminal_sees_the_stages():
    screen, terminal = pytest.importorskip("pty").openpty()
    command = [sys.executable, "-m", "calibkit", "report", *shlex.split(recipe("simulated"))]
    environment = os.environ | {"TERM": "xterm", "PYTHONPATH": str(ROOT)}
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, env=environment)
    os.close(terminal)
    shown = b""
    with suppress(OSError):  # how Linux reports the end of a terminal's output
        while piece := os.read(screen, 4096):
            shown += piece
    os.close(screen)
    assert b"Scoring" in shown and b"Conclusion" in process.communicate()[0]


def test_where_also_selects_by_columns_that_come_later(tmp_path, monkeypatch):
    command = recipe("proseval")
    assert summary(f"{command} --where samples=1")["n"].tolist() == summary(command)["n"].tolist()[:1]
    monkeypatch.chdir(tmp_path)
    Path("seen.csv").write_text("ID,TIME,DV\n1,11.3333333,5\n2,12,50\n")
    Path("wards.csv").write_text("ID,ward\n1,a\n2,b\n")
    draws = pd.DataFrame({"ID": [1, 2] * 19, "TIME": [11.333, 12] * 19, "DV": np.repeat(range(1, 20), 2)})
    draws["AGE"] = [21, 60] * 19
    pd.concat([draws.assign(tool="x"), draws.assign(tool="y", DV=draws.DV + 99)]).to_csv("sim", index=False)
    command = "seen.csv --draws sim --on ID --on TIME --where tool=x --where"
    for condition in ("AGE=21", "TIME=11.3333333", "ward=a --covariates wards.csv"):
        assert summary(f"{command} {condition}")[["n", "covered"]].to_numpy().tolist() == [[1, 1]]
    assert "rows where AGE is not 21: 1" in run(f"{command} AGE=21 --format csv").stderr
    draws[::-1].to_csv("sim", index=False)
    assert "--on ID --on TIME" in run("seen.csv --draws sim").stderr
