import csv
import shutil

import nbformat
import pytest
from copies import add_cell, calibkit, lab, snapshot
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

SERVE = {"tags": ["serve", "share-files"]}
LESSON, EXERCISE, SOLUTION = (f"{part}/01_coverage.ipynb" for part in ("notebooks", "exercises", "solutions"))
SAMPLE = "notebooks/data/phenobarbital_forecasts.csv"


def put(root, name, content):
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, list):
        content = nbformat.writes(new_notebook(cells=content))
    (root / name).write_text(content, encoding="utf-8")


def tag(path):
    notebook = nbformat.read(path, 4)
    notebook.cells[0].metadata.update(SERVE)
    nbformat.write(notebook, path)


@pytest.fixture
def mine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lab("my-course")
    return tmp_path / "my-course"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "class"


def test_with_nothing_tagged_the_class_gets_the_stock_course_and_all_else_is_listed(mine, out, tmp_path):
    for name in (LESSON, EXERCISE, SOLUTION):
        add_cell(mine / name, "ck.read_forecasts('data/ward.csv')")
    private = ["notebooks/data/ward.csv", SAMPLE, "exercises/key.py", "week1/deep/draft.ipynb"]
    for name in [*private, "exercises/.ipynb_checkpoints/01_coverage-checkpoint.ipynb"]:
        put(mine, name, "private")
    before = snapshot(mine)
    said = calibkit("share", "--out", out)
    lab(tmp_path / "stock", "--no-solutions")
    assert snapshot(out) == snapshot(tmp_path / "stock") and snapshot(mine) == before
    left = [line.split()[2].rstrip(",") for line in said.splitlines() if line.startswith("Left")]
    assert sorted(left) == sorted([*private, LESSON, EXERCISE, SOLUTION]) and "Took" not in said


def test_a_tagged_lesson_brings_what_it_names_and_nothing_else(mine, out, tmp_path):
    needed = ["notebooks/data/a.csv", "notebooks/tool.py", "data/b.csv", "notebooks/my plot.png"]
    private = ["notebooks/data/old.csv", "notebooks/data/told.csv", "notebooks/.env", "solutions/key.csv"]
    for name in [*needed, *private, "../outside.csv"]:
        put(mine, name, "PRIVATE" if name not in needed else "B = '../data/b.csv'")
    put(mine, "notebooks/21_draft.ipynb", [new_code_cell("PRIVATE")])
    prose = (
        "![A plot](my%20plot.png) `data/told.csv` [draft](21_draft.ipynb#top) [gone](gone.pdf 'Title') "
        "[one](01_coverage.ipynb#top) [site](https://example.org/a) [here](#top)"
    )
    code = "import tool\nread('data/a.csv')  # not 'data/old.csv'\n"
    code += "NO = '.env', '../../outside.csv', '../solutions/key.csv'"
    shown = new_code_cell(code, outputs=[new_output("stream", text="17 of 20")])
    put(mine, "notebooks/20_ours.ipynb", [new_markdown_cell(prose, metadata=SERVE), shown])
    said = calibkit("share", mine, "--out", out)
    assert not [name for name, content in snapshot(out).items() if b"PRIVATE" in content]
    assert all((out / name).exists() and f"Took your {name}" in said for name in needed)
    text, cell = nbformat.read(out / "notebooks/20_ours.ipynb", 4).cells
    assert text.source == prose.replace("[draft](21_draft.ipynb#top) [gone](gone.pdf 'Title')", "draft gone")
    assert cell.outputs[0].text == "17 of 20"


def test_serving_a_lesson_is_no_consent_to_handing_out_its_data(mine, out):
    put(mine, "notebooks/data/ward.csv", "PRIVATE")
    put(
        mine,
        "notebooks/20_ours.ipynb",
        [new_code_cell("read('data/ward.csv')", metadata={"tags": ["serve"]})],
    )
    assert "ward.csv, since notebooks/20_ours.ipynb uses it, but none" in calibkit("share", "--out", out)
    assert (out / "notebooks/20_ours.ipynb").exists() and not (out / "notebooks/data/ward.csv").exists()


def test_a_students_update_keeps_the_lecturers_versions(mine, out):
    put(mine, SAMPLE, "ours")
    for name in (LESSON, SOLUTION):
        add_cell(mine / name, f"ours = '../{SAMPLE}'")
        tag(mine / name)
    calibkit("share", "--out", out)
    before = snapshot(out)
    assert all(b"ours" in before[name] for name in (LESSON, EXERCISE, SAMPLE))
    assert not [name for name in (LESSON, EXERCISE) if b"../solutions/" in before[name]]
    assert "0 files added, 0 refreshed" in lab(out) and snapshot(out) == before


def test_no_answer_is_handed_out_and_the_hand_ins_are_marked(mine, out, tmp_path):
    block = "### BEGIN SOLUTION\nshare = 3 / 4  # SECRET\n### END SOLUTION\n"
    told = [new_output("stream", text="SECRET")]
    cells = [
        new_markdown_cell("# Ours", metadata=SERVE),
        new_code_cell("import calibkit as ck\nimport rows"),
        new_code_cell('ck.add_exercise("20.1", ck.Number(0.75, "Three of four."))'),
        new_code_cell(f'{block}ck.check("20.1", share)', outputs=told),
        new_code_cell("print(share)", outputs=told),
        new_markdown_cell("SECRET [key](key.pdf)", metadata={"tags": ["solution"]}),
    ]
    for part in ("notebooks", "solutions"):
        put(mine, f"{part}/20_ours.ipynb", cells)
    put(mine, "exercises/20_ours.ipynb", [new_code_cell("SECRET")])
    put(mine, "solutions/key.pdf", "SECRET")
    put(mine, "solutions/rows.py", "N = int(open('n.txt').read()) + int(open('../data/m.txt').read())")
    put(mine, "solutions/n.txt", "3")
    put(mine, "data/m.txt", "1")
    calibkit("share", "--out", out)
    assert not [
        name for name, content in snapshot(out).items() if b"SECRET" in content or "solutions/" in name
    ]
    student = shutil.copytree(out, tmp_path / "student")
    lab(student)
    lesson, exercise = (
        (student / part / "20_ours.ipynb").read_text("utf-8") for part in ("notebooks", "exercises")
    )
    assert "0.75" not in lesson + exercise
    assert "import questions_20_ours" in lesson and (student / "notebooks/questions_20_ours.py").exists()
    put(tmp_path, "in/ana.ipynb", exercise.replace("share = ...", "share = 3 / rows.N"))
    calibkit("mark", "in", "--out", "marks", "--course", out)
    with (tmp_path / "marks/gradebook.csv").open(newline="") as file:
        assert list(csv.reader(file)) == [["student", "20_ours"], ["ana", "1"]]


def test_what_could_leak_is_refused_and_nothing_written(mine, out):
    assert "is inside the copy" in calibkit("share", "--out", mine / "class", code=1)
    assert "is not empty" in calibkit("share", "--out", mine, code=1)
    add_cell(mine / SOLUTION, "### BEGIN SOLUTION\nanswer = 42")
    tag(mine / SOLUTION)
    assert f"In {SOLUTION}: A solution marker is unpaired" in calibkit("share", "--out", out, code=1)
    assert not out.exists() and not (mine / "class").exists()
