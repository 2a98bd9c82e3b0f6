"""Go through each door with an installed calibkit, in the current, empty folder.

The arguments are the command that starts it, which may be on another system than this script.
"""

import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

from copies import add_cell
from lab import Lab, chromium, server
from playwright.sync_api import expect
from visitors import classroom

CALIBKIT = sys.argv[1:]
COPY = Path("Łucja's course").resolve()


def calibkit(*arguments):
    done = subprocess.run([*CALIBKIT, *map(str, arguments)], capture_output=True, encoding="latin-1")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def a_copy_is_made_edited_and_updated():
    calibkit("lab", COPY, "--copy-only")
    edited, deleted = COPY / "exercises/01_coverage.ipynb", COPY / "exercises/02_sharpness.ipynb"
    add_cell(edited, "mine = 'µg ≥ 1'")
    mine = edited.read_bytes()
    deleted.unlink()
    said = calibkit("lab", COPY, "--copy-only")
    assert "1 files added, 0 refreshed" in said and "Kept your edited exercises/01" in said, said
    assert edited.read_bytes() == mine and deleted.exists()


def a_slider_moves_in_jupyterlab():
    with server(COPY, command=CALIBKIT) as address, chromium() as browser:
        lab = Lab(browser, address)
        lab.idle()
        lab.run_new(COPY / "mine.ipynb", "import calibkit as ck; ck.explore.coverage_uncertainty()")
        lab.find(".noUi-handle").first.press("ArrowRight")
        expect(lab.find(".calibkit-explorer")).to_contain_text("18 of 20 covered")
        lab.close()
    assert "image/png" in (COPY / "mine.ipynb").read_text("utf-8")


def a_served_slider_moves():
    with classroom(COPY, command=CALIBKIT) as room, chromium() as browser:
        page = browser.new_page()
        page.set_default_timeout(180_000)
        page.goto(room.link + "01_coverage.html")
        explorer = page.locator(".live").first
        explorer.get_by_role("slider").first.press("ArrowRight")
        expect(explorer).to_contain_text("18 of 20 covered")
        assert room.get("static/math.woff2").status == 200
        assert room.get("deck-01_coverage.html", lecturer=True).status == 200
        assert room.log().endswith("Ctrl+C stops.\n"), room.log()


def a_copy_is_handed_out():
    said = calibkit("share", COPY, "--out", "for the class")
    assert "Left your exercises/01_coverage.ipynb" in said, said
    assert "mine = " not in Path("for the class/exercises/01_coverage.ipynb").read_text("utf-8")
    assert not Path("for the class/solutions").exists()


def hand_ins_are_marked():
    Path("hand-ins").mkdir()
    shutil.copy(COPY / "solutions/01_coverage.ipynb", "hand-ins/Łucja.ipynb")
    calibkit("mark", "hand-ins", "--out", "marks", "--timeout", 180)
    (table,) = Path("marks").rglob("marks.csv")
    (row,) = csv.DictReader(table.read_text("utf-8-sig").splitlines())
    assert row["file"] == "Łucja.ipynb" and row["score"] == row["out_of"] != "0", row
    assert "Łucja" in Path("marks/gradebook.csv").read_text("utf-8-sig")


def handouts_are_written():
    calibkit("examples", "four-cases", "--out", "handouts")
    assert list(Path("handouts").rglob("*.html"))


def a_file_is_reported_on():
    file = COPY / "notebooks/data/phenobarbital_forecasts.csv"
    rows = json.loads(calibkit("report", file, "--format", "json", "--html", "report.html"))
    assert rows[0]["patients"] == 59
    assert "<img" in Path("report.html").read_text("utf-8")


def a_lesson_gives_its_stored_outputs():
    calibkit("regenerate", COPY, "--check", "--only", "10_")


if __name__ == "__main__":
    expect.set_options(timeout=180_000)
    for check in (
        a_copy_is_made_edited_and_updated,
        a_slider_moves_in_jupyterlab,
        a_served_slider_moves,
        a_copy_is_handed_out,
        hand_ins_are_marked,
        handouts_are_written,
        a_file_is_reported_on,
        a_lesson_gives_its_stored_outputs,
    ):
        check()
        print("Passed:", check.__name__.replace("_", " "), flush=True)
