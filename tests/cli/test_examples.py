import re
from html import unescape

import pandas as pd
import pytest
from typer.testing import CliRunner

import calibkit as ck
from calibkit.cli import app
from calibkit.teaching.course.folder import Folder
from calibkit.teaching.worked.example import EXAMPLES


def run(*arguments, code=0):
    result = CliRunner().invoke(app, ["examples", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def page(path):
    return unescape(path.read_text(encoding="utf-8"))


def test_it_lists_the_examples_and_shows_one():
    assert [line.split()[0] for line in run().splitlines()[1:10]] == list(EXAMPLES)
    assert run("four_cases", "--seed", 4).strip() == repr(ck.worked_example("four-cases", seed=4))


def test_it_writes_every_example_self_contained(tmp_path):
    run("--out", tmp_path)
    handout, questions = page(tmp_path / "handout.html"), page(tmp_path / "questions.html")
    assert handout.count('src="data:image/png') == handout.count("src=") == len(EXAMPLES)
    assert "href=" not in handout and "<img" not in questions and "0.6396" not in questions
    assert len(set(re.findall(r"Set \w+", handout + questions))) == 1
    for name in EXAMPLES:
        example = ck.worked_example(name)
        assert example.working.interpretation[0] in handout and example.working.closing in questions
        stored = ck.read_forecasts(tmp_path / "data" / f"{name}.csv")
        pd.testing.assert_series_equal(
            ck.summarize(stored).mean_score, ck.summarize(example.forecasts).mean_score
        )
        assert (tmp_path / "figures" / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        assert b"</svg>" in (tmp_path / "figures" / f"{name}.svg").read_bytes()


@pytest.mark.parametrize("options", [[], ["--versions", 3]])
def test_the_same_command_writes_the_same_bytes(tmp_path, options):
    for folder in ("a", "b", "b"):
        run("four-cases", "--seed", 7, *options, "--out", tmp_path / folder)
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


def test_a_class_set_has_different_sheets_and_their_answers(tmp_path):
    run("twenty-of-twenty", "--versions", 100, "--seed", 918273, "--out", tmp_path)
    key, together = page(tmp_path / "answer-key.html"), page(tmp_path / "students/all-versions.html")
    entries, tables = key.split("<h2>")[1:], set()
    assert len(entries) == 100
    for version, entry in enumerate(entries, 1):
        seed = re.search(r"--seed (\d+)", entry)[1]
        working = ck.worked_example("twenty-of-twenty", seed=int(seed)).working
        sheet = page(tmp_path / f"students/version-{version:02d}.html")
        mark = re.search(r"Set \w+", entry)[0] + f" · Version {version}<"
        assert working.data._repr_html_() in sheet and mark in sheet and mark in together
        assert all(part.answer in entry and part.answer not in sheet for part in working.parts)
        assert "seed" not in sheet and "918273" not in sheet
        tables.add(repr(working.data))
    assert len(tables) == 100


def test_a_folder_holds_one_run_and_keeps_what_is_not_a_handout(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    Folder(tmp_path).write("docs/api.md", b"from a copy of the course")
    run("four-cases", "--versions", 5, "--out", tmp_path)
    assert "2 removed" in run("four-cases", "--versions", 3, "--seed", 1, "--out", tmp_path)
    assert len(list(tmp_path.glob("students/*"))) == 4
    run("four-cases", "--out", tmp_path)
    kept = {"notes.txt", "docs/api.md", ".calibkit.json", "handout.html", "questions.html"}
    assert {name for name in contents(tmp_path) if "four-cases" not in name} == kept


@pytest.mark.parametrize("name", ["answer-key.html", "students/version-03.html", "questions.html"])
def test_an_edited_or_foreign_page_stops_the_whole_run(tmp_path, name):
    run("four-cases", "--versions", 3, "--out", tmp_path)
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    assert name in run("four-cases", "--versions", 2, "--seed", 1, "--out", tmp_path, code=1)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nine-cases", "--out", "new"], "These exist"),
        (["--versions", 3], "--out DIR"),
        (["--versions", 0, "--out", "new"], "1 to 100"),
        (["--versions", 101, "--out", "new"], "1 to 100"),
        (["--seed", -1, "--versions", 2, "--out", "new"], "whole number from 0"),
        (["four-cases", "--out", "file"], "is a file"),
    ],
)
def test_bad_arguments_write_nothing(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").write_text("mine")
    assert message in run(*arguments, code=1)
    assert contents(tmp_path) == {"file": b"mine"}


def test_own_numbers_can_be_saved_for_printing(tmp_path):
    ck.worked_example("three-strata", strata={"=1+1": (3, 20, 4), "ward": (9, 10, 5)}).save(tmp_path)
    assert "under-coverage in “=1+1”" in page(tmp_path / "handout.html")
    assert not pd.read_csv(tmp_path / "data/three-strata.csv").stratum.str.startswith("=").any()
