import json
import re
import shutil
from pathlib import Path

import nbformat
import pytest
from typer.testing import CliRunner

from calibkit.cli import app
from calibkit.teaching.course import copy
from calibkit.teaching.course.folder import Folder

LESSON, EXERCISE = "notebooks/01_coverage.ipynb", "exercises/01_coverage.ipynb"
SAMPLE = "notebooks/data/phenobarbital_forecasts.csv"


@pytest.fixture
def mine(tmp_path):
    return tmp_path / "my course"


@pytest.fixture
def course(tmp_path, monkeypatch):
    """A course that a test may change."""
    for part in ("notebooks", "exercises", "solutions", "docs"):
        shutil.copytree(copy.course_root() / part, tmp_path / "course" / part)
    monkeypatch.setattr(copy, "course_root", lambda: tmp_path / "course")
    return tmp_path / "course"


def lab(directory, *options, code=0):
    result = CliRunner().invoke(app, ["lab", str(directory), "--copy-only", *options])
    assert result.exit_code == code, result.output
    return result.output


def add_cell(path, source):
    notebook = nbformat.read(path, 4)
    notebook.cells.append(nbformat.v4.new_code_cell(source))
    nbformat.write(notebook, path)


def test_missing_files_are_added_and_untouched_ones_refreshed(course, mine):
    lab(mine)
    (mine / EXERCISE).unlink()
    add_cell(mine / LESSON, "")  # as Shift+Enter in the last cell does
    add_cell(course / LESSON, "news = 1")
    (course / SAMPLE).write_text("news")
    assert "1 files added, 2 refreshed" in lab(mine)
    assert "news = 1" in (mine / LESSON).read_text(encoding="utf-8") and (mine / EXERCISE).exists()
    assert "0 files added, 0 refreshed" in lab(mine)


def test_edited_and_unreadable_files_are_left_alone_and_named(course, mine):
    lab(mine)
    add_cell(mine / EXERCISE, "mine = 1")
    (mine / LESSON).write_text("{ not a notebook")
    (mine / SAMPLE).write_text("my own data")
    before = {name: (mine / name).read_bytes() for name in (EXERCISE, LESSON, SAMPLE)}
    add_cell(course / EXERCISE, "news = 1")
    output = lab(mine)
    assert all(f"Kept your edited {name}" in output for name in before)
    assert before == {name: (mine / name).read_bytes() for name in before}


def test_reset_restores_a_file_and_keeps_every_backup(mine):
    lab(mine)
    original = (mine / EXERCISE).read_bytes()
    for i, name in enumerate(["01_coverage", "exercises/01"], 1):
        add_cell(mine / EXERCISE, f"attempt = {i}")
        assert f"backup-{i}" in lab(mine, "--reset", name)
        assert (mine / EXERCISE).read_bytes() == original
    for i in (1, 2):
        assert f"attempt = {i}" in (mine / f"exercises/01_coverage.backup-{i}.ipynb").read_text(
            encoding="utf-8"
        )


@pytest.mark.parametrize(("name", "message"), [("01_coverage", "could be"), ("../elsewhere", "no file")])
def test_reset_refuses_an_unclear_name(mine, name, message):
    lab(mine)
    assert message in lab(mine, "--reset", name, code=1)


def test_a_copy_without_solutions_stays_so(mine):
    lab(mine)
    lab(mine, "--no-solutions")
    lab(mine)
    assert not list(mine.glob("solutions/*"))
    lab(mine, "--solutions")
    assert (mine / "solutions/01_coverage.ipynb").exists()


def test_an_edited_solution_is_not_removed(mine):
    lab(mine)
    add_cell(mine / "solutions/01_coverage.ipynb", "my_notes = 1")
    assert "Kept your edited solutions/01_coverage.ipynb" in lab(mine, "--no-solutions")
    assert [path.name for path in mine.glob("solutions/*")] == ["01_coverage.ipynb"]


def test_the_course_itself_and_a_file_are_no_place_for_a_copy(course):
    assert "holds the course itself" in lab(course, code=1)
    assert "is a file" in lab(course / LESSON, code=1)


def dead_links(paths):
    for path in paths:
        text = path.read_text(encoding="utf-8")
        if path.suffix == ".ipynb":
            text = "".join(c.source for c in nbformat.reads(text, 4).cells if c.cell_type == "markdown")
        for target in re.findall(r"\]\((?!https?:|#)([^)#\s]+)[^)]*\)", text):
            if not (path.parent / target).exists():
                yield f"{path.name} -> {target}"


@pytest.mark.parametrize("option", ["--solutions", "--no-solutions"])
def test_links_work_in_every_kind_of_copy(mine, option):
    lab(mine, option)
    assert list(dead_links([*mine.rglob("*.ipynb"), *mine.rglob("*.md")])) == []


def test_links_work_in_the_checkout():
    root = Path(__file__).parents[2]
    assert list(dead_links([*root.glob("*.md"), *root.glob("docs/*.md")])) == []


def test_hashes_that_users_have_stored_keep_their_meaning(tmp_path):
    cell = {"cell_type": "code", "source": ["x = 1\n", "µ = 2"]}
    stamp = {"calibkit": {"source_hash": "4740e9a201ee8a3d479a49341cee5b1e7fa6b7400706a8abb5546c75b6298aff"}}
    (tmp_path / "a.ipynb").write_text(json.dumps({"cells": [cell], "metadata": stamp}))
    (tmp_path / "a.csv").write_bytes(b"x\n")
    ledger = {"files": {"a.csv": "73cb3858a687a8494ca3323053016282f3dad39d42cf62ca4e79dda2aac7d9ac"}}
    (tmp_path / ".calibkit.json").write_text(json.dumps(ledger))
    assert Folder(tmp_path).state("a.ipynb", b'{"cells": []}') == "outdated"
    assert Folder(tmp_path).state("a.csv", b"y\n") == "outdated"
