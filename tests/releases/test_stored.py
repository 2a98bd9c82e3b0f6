"""What people stored with earlier releases opens whole."""

import csv
import re
import tarfile
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import pytest
from copies import add_cell, calibkit, lab, snapshot

from calibkit.learning import checks
from calibkit.teaching.course.chosen import choose

with tarfile.open(Path(__file__).with_name("stored.tar.xz")) as archive:
    STORED = {member.name: archive.extractfile(member).read() for member in archive}
RELEASES = ["0.1.0", "0.2.0"]
NOTEBOOKS = [name for name in STORED if re.fullmatch(r".*/copy/(notebooks|solutions)/.*\.ipynb", name)]


def unpack(root):
    for name, content in STORED.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return root


@pytest.fixture
def stored(tmp_path):
    return unpack(tmp_path)


@pytest.fixture(scope="module")
def edited(tmp_path_factory):
    """Both copies after an update, in which every notebook had been edited."""
    root = unpack(tmp_path_factory.mktemp("edited"))
    for path in root.glob("*/copy/*/*.ipynb"):
        add_cell(path, "my_edit = True")
    for release in RELEASES:
        lab(root / release / "copy")
    return root


def run(path):
    """Run the cells of a notebook. This process stands in for the kernel."""
    names = {"display": repr}
    for cell in nbformat.read(path, 4).cells:
        if cell.cell_type == "code":
            exec(compile(cell.source, f"{path.name}, cell {cell.id}", "exec"), names)
            plt.close("all")
    return names


@pytest.mark.parametrize("name", sorted(NOTEBOOKS))
def test_an_edited_notebook_is_kept_and_runs_and_its_answers_are_right(
    edited, name, monkeypatch, fresh_kernel
):
    path = edited / name
    monkeypatch.chdir(path.parent)
    monkeypatch.syspath_prepend(path.parent)
    assert run(path)["my_edit"]
    if path.parent.name == "solutions":
        asked = re.findall(r'ck\.check\(\\"(\d+\.\d+)', STORED[name].decode())
        replies = {id: (attempt.status, attempt.message) for id, attempt in checks.attempts.items()}
        assert asked and set(replies) == set(asked)
        assert {id: reply for id, reply in replies.items() if reply[0] != "right"} == {}


@pytest.mark.parametrize("release", RELEASES)
def test_an_untouched_copy_becomes_todays(stored, release):
    said = lab(stored / release / "copy")
    lab(stored / "new")
    old, new = snapshot(stored / release / "copy"), snapshot(stored / "new")
    assert "Kept" not in said and "0 files added, 0 refreshed" in lab(stored / release / "copy")
    for name in new.keys() - {".calibkit.json"}:
        if name.endswith(".ipynb"):
            assert sources(old[name]) == sources(new[name]), name
        else:
            assert old[name] == new[name], name


def sources(content):
    return [cell.source for cell in nbformat.reads(content.decode(), 4).cells]


def test_a_lecturers_lesson_stays_and_is_still_chosen(stored):
    copy = stored / "0.2.0/copy"
    own = {name: content for name, content in snapshot(copy).items() if re.search("20_ward|my_q", name)}
    lab(copy)
    assert len(own) == 5 and own.items() <= snapshot(copy).items()
    assert list(choose(copy).published) == ["notebooks/20_ward.ipynb", "solutions/20_ward.ipynb"]


@pytest.mark.parametrize("release", RELEASES)
def test_handouts_are_replaced_unless_edited_and_an_old_key_is_kept(stored, release):
    handouts, class_set = stored / release / "handouts", stored / release / "class-set"
    data, key = (handouts / "data/four-cases.csv").read_bytes(), (class_set / "answer-key.html").read_bytes()
    calibkit("examples", "four-cases", "--seed", 3, "--out", handouts)
    assert (handouts / "data/four-cases.csv").read_bytes() == data  # a seed still gives the same numbers
    (class_set / "students/version-01.html").write_text("Mine.", encoding="utf-8")
    command = ["examples", "four-cases", "--seed", 4, "--versions", 2, "--out", class_set]
    assert "version-01.html" in calibkit(*command, code=1)
    (class_set / "students/version-01.html").unlink()
    calibkit(*command)
    assert [path.read_bytes() for path in class_set.glob("earlier-keys/*")] == [key]


@pytest.mark.parametrize("edit", [b"ana.ipynb,1,", b"ana.ipynb,1.5,"])
def test_a_folder_of_marks_is_kept_whole_and_enters_the_gradebook(stored, monkeypatch, edit):
    monkeypatch.chdir(stored / "0.2.0")
    table = Path("marks/marks.csv")
    table.write_bytes(table.read_bytes().replace(b"ana.ipynb,1,", edit))
    before = snapshot(table.parent)
    del before[".calibkit.json"]
    Path("week2").mkdir()
    Path("copy/solutions/01_coverage.ipynb").rename("week2/ana.ipynb")
    calibkit("mark", "week2", "--out", "marks", "--course", "copy", "--timeout", 600)
    assert snapshot(Path("marks/earlier/001-20_ward")) == before
    assert list(csv.reader(Path("marks/gradebook.csv").read_text(encoding="utf-8-sig").splitlines())) == [
        ["student", "01_coverage", "20_ward"],
        ["ana", "10", edit.decode().split(",")[1]],
        ["ben", "", ""],
        ["Łukasz", "", "2"],
    ]
