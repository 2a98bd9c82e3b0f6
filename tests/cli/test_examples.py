import hashlib
import json
import re
import shlex
from html import unescape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import calibkit as ck
from calibkit.cli import app
from calibkit.learning.worked.record import all_examples
from calibkit.storage.folder import Folder

EXAMPLES = list(all_examples())


def run(*arguments, code=0):
    result = CliRunner().invoke(app, ["examples", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def page(path):
    return unescape(path.read_text(encoding="utf-8"))


def test_it_lists_the_examples_and_shows_one():
    assert [line.split()[0] for line in run().splitlines()[1:-2]] == list(EXAMPLES)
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
    entries, tables = key.split("<h2>Version")[1:], set()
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


def test_a_run_replaces_only_its_own_kind_and_no_key_is_lost(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    Folder(tmp_path).write_all({"docs/api.md": b"from a copy of the course"})
    run("four-cases", "--versions", 5, "--out", tmp_path)
    first_key = (tmp_path / "answer-key.html").read_bytes()
    said = run("four-cases", "--versions", 3, "--seed", 1, "--out", tmp_path)
    (kept,) = tmp_path.glob("earlier-keys/*")
    assert "2 removed" in said and kept.name in said and kept.read_bytes() == first_key
    assert len(list(tmp_path.glob("students/*"))) == 4

    before = contents(tmp_path)
    del before[".calibkit.json"]
    run("two-levels", "--out", tmp_path)
    assert "3 removed" in run("four-cases", "--out", tmp_path)
    assert before.items() <= contents(tmp_path).items() and {"notes.txt", "docs/api.md"} <= set(before)
    assert not any("two-levels" in name for name in contents(tmp_path))


def test_a_full_disk_leaves_the_earlier_handouts_whole(tmp_path, monkeypatch):
    run("four-cases", "--out", tmp_path)
    before, write = contents(tmp_path), Path.write_bytes

    def fails_on_a_drawing(path, content):
        if b"</svg>" in content:
            raise OSError(28, "No space left on device")
        return write(path, content)

    monkeypatch.setattr(Path, "write_bytes", fails_on_a_drawing)
    assert "No space left" in run("two-levels", "--out", tmp_path, code=1)
    assert contents(tmp_path) == before


def test_a_class_set_of_the_first_release_is_recognized_and_made_again(tmp_path):
    """That release gave this command the mark and the seeds below, and kept its ledger in this form."""
    old = {"answer-key.html": b"Set D395", "students/version-04.html": b"a sheet"}
    (tmp_path / "students").mkdir()
    for name, content in old.items():
        (tmp_path / name).write_bytes(content)
    hashes = {name: hashlib.sha256(content).hexdigest() for name, content in old.items()}
    (tmp_path / ".calibkit.json").write_text(json.dumps({"files": hashes}))
    said = run("four-cases", "three-strata", "--versions", 3, "--seed", 48213, "--out", tmp_path)
    key = page(tmp_path / "answer-key.html")
    assert "1 replaced and 1 removed" in said and "Set D395" in key
    assert re.findall(r"four-cases --seed (\d+)", key) == ["98576", "779143", "594280"]


def test_the_keys_commands_repeat_the_run_exactly(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    numbers = {"three_strata": {"strata": {"it's <b>": np.array([3, 20, 4])}}, "four-cases": {"level": 0.5}}
    names = ["three-strata", "four-cases", "two-levels"]
    ck.worked.save_class_set("quiz", names, versions=2, seed=9, unit="µg/L; $x", numbers=numbers)
    key = page(tmp_path / "quiz/answer-key.html")
    again, *workings = (shlex.split(line)[2:] for line in re.findall("<code>(.*?)</code>", key))
    run(*again)
    assert contents(tmp_path / again[-1]) == contents(tmp_path / "quiz")
    assert not any(
        b"mg/L" in content or b"it&#39;s <b>" in content for content in contents(tmp_path).values()
    )
    mean_score = re.search(r"= (\S+ µg/L; \$x)\n\n\(c\)", run(*workings[1]))[1]
    assert f"<li>{mean_score}" in key.split("<h2>Version")[1]


def test_own_numbers_and_unit_from_the_command_line():
    settings = ["--set", "twenty_of_twenty.covered=50", "--set", "covered=41", "--set", "total = 50"]
    text = run("seventeen-of-twenty", "twenty-of-twenty", *settings)
    assert "41/50 = 0.82" in text and "50/50 = 1" in text
    assert "= 19 ng/mL" in run("four-cases", "--unit", "ng/mL")


def test_a_class_set_skips_draws_that_clash_with_own_numbers(tmp_path):
    run("seventeen-of-twenty", "--set", "total=20", "--versions", 8, "--out", tmp_path)
    assert len(re.findall(r"<li>\d+/20 = ", page(tmp_path / "answer-key.html"))) == 8


def test_the_marks_on_the_sheet_the_scheme_and_the_answers_agree(tmp_path):
    run("--versions", 1, "--out", tmp_path)
    sheet = page(tmp_path / "students/version-01.html")
    scheme, answers = page(tmp_path / "answer-key.html").split("<h2>Version")
    asked, given = (re.findall(r">\[(\d)\]<", text) for text in (sheet, answers))
    total = sum(map(int, asked))
    assert asked == given and "0" not in asked and scheme.count(">[1]<") == total
    assert f"{total} in all" in sheet and f"out of {total}" in answers


def test_the_room_on_a_sheet_follows_the_work():
    rates, pooled, four_intervals, _ = (
        part.lines for part in ck.worked_example("three-strata").working.all_parts
    )
    assert four_intervals >= 16 and rates == 3 * pooled


@pytest.mark.parametrize("name", ["answer-key.html", "students/version-03.html", "students/version-01.html"])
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
        (["four-cases", "--unit", "", "--out", "new"], "unit must be text"),
        (["four-cases", "--set", "level", "--out", "new"], "Cannot read --set level"),
        (["four-cases", "--set", "level=90%", "--out", "new"], "Cannot read --set level=90%"),
        (["four-cases", "--set", "seed=3", "--out", "new"], "not one of an example's numbers"),
        (["four-cases", "--set", "total=9", "--versions", 2, "--out", "new"], "no number called 'total'"),
        (["four-cases", "--set", "two-levels.total=9", "--out", "new"], "not among the chosen"),
        (
            ["four-cases", "--set", "cases=[(1,2,3)]", "--versions", 2, "--out", "new"],
            "same",
        ),
        (["twenty-of-twenty", "--set", "total=9", "--versions", 3, "--out", "new"], "only 2 versions"),
    ],
)
def test_bad_arguments_write_nothing(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").write_text("mine")
    assert message in run(*arguments, code=1)
    assert contents(tmp_path) == {"file": b"mine"}


def test_own_numbers_can_be_saved_for_printing(tmp_path):
    ck.worked_example("three-strata", strata={"=1+1": (3, 20, 4), "ward": (9, 10, 5)}).save(tmp_path)
    assert "“=1+1” is one to look into" in page(tmp_path / "handout.html")
    assert not pd.read_csv(tmp_path / "data/three-strata.csv").stratum.str.startswith("=").any()


def test_a_class_set_without_a_seed_draws_one_and_only_the_key_has_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    drug = ["--drug", "valproic acid", "--range", "50-100"]
    said = run("four-cases", "ten-intervals", *drug, "--versions", 2, "--out", "a")
    ck.worked.save_class_set("b", ["four-cases"], versions=2, drug="valproic acid", range=(50, 100))
    seeds = set()
    for folder in (tmp_path / "a", tmp_path / "b"):
        again = shlex.split(re.search("<code>(.*?)</code>", page(folder / "answer-key.html"))[1])[2:]
        seeds.add(seed := again[again.index("--seed") + 1])
        sheets = page(folder / "students/all-versions.html")
        assert seed not in sheets + said and "valproic acid is 50 to 100 mg/L" in sheets
        assert [name for name, data in contents(folder).items() if seed.encode() in data] == [
            "answer-key.html"
        ]
        run(*again)
        assert contents(tmp_path / again[-1]) == contents(folder)
    assert len(seeds) == 2
