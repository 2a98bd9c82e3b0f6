"""The guards, tried on a server of the test's own, on loopback."""

import json
import os
import re
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import nbformat
import psutil
import pytest
from copies import calibkit, snapshot
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from PIL import Image
from visitors import classroom, fetch, wait_until

from calibkit.teaching.course.copy import Copy
from calibkit.teaching.serving import pool, server

LESSON = "01_coverage.html"
OWN = """
def draw(ax, dose):
    print("private", dose)
    while dose == 9:
        time.sleep(1)
    if dose == 8:
        os._exit(1)
    ax.plot([0, 1], [0, dose])
    return f"{name} {10 / (dose - 7):g}"
ck.Explorer(draw, {"dose": ck.controls.slider("Dose", 5, 1, 10)})
"""
WIDGETS = """
kinds = {"on": widgets.Checkbox(True), "ward": widgets.RadioButtons(options=["A", "B"])}
kinds["n"] = widgets.IntText(3)
display(ck.Explorer(lambda ax, on, ward, n: f"{on} {ward} {n}", kinds))
ck.practice("score", unit="ng/mL", cases=[(7.5, 5, 9)])
"""
QUESTION = """
ck.add_exercise("20.1", ck.Number(0.75, "Three of four.", hints=["Count them."]))
### BEGIN SOLUTION
share = 3 / 4
### END SOLUTION
ck.check("20.1", share)
"""


def write(path, *sources):
    opening = new_markdown_cell(f"# {path.stem}", metadata={"tags": ["serve"]})
    nbformat.write(new_notebook(cells=[opening, *map(new_code_cell, sources)]), path)


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    root = tmp_path_factory.mktemp("copy")
    Copy(root).update()
    (root / "notebooks" / "data" / "ward.csv").write_text("Jane Roe,14.2")
    first = "%matplotlib inline\nimport os, time, ipywidgets as widgets\nname = open('data/ward.csv').name"
    write(root / "notebooks/20_ours.ipynb", first, OWN, WIDGETS, "widgets.IntSlider()")
    write(root / "notebooks/21_broken.ipynb", "1 / 0", OWN)
    write(root / "solutions/20_ours.ipynb", QUESTION)
    (root / "notebooks/22_draft.ipynb").write_text("{")
    return root


@pytest.fixture(scope="module")
def room(copy):
    with classroom(copy, "--drug", "tacrolimus", "--range", "5-15", "--unit", "ng/mL") as room:
        yield room


@pytest.fixture(scope="module")
def explorer(room):
    return room.jobs(LESSON)[0]


def test_it_listens_only_on_loopback(room):
    sockets = [each for process in room.processes() for each in process.net_connections()]
    if psutil.WINDOWS:  # Wine does not say whose a listening socket is
        sockets += [each for each in psutil.net_connections() if each.laddr and each.laddr.port == room.port]
    assert {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def test_the_start_says_what_is_published_and_what_is_not(room):
    assert "Published: your notebooks/20_ours.ipynb" in room.log()
    assert "Not published: your notebooks/22_draft.ipynb, since it cannot be read" in room.log()
    assert re.search(r"20_ours.ipynb, in the cell that starts 'widgets.IntSlider.*a still", room.log())


@pytest.mark.parametrize("path", ["", LESSON, "static/page.css", "ask/game", "room/poll", "lecturer"])
def test_nothing_is_served_without_the_token(room, path):
    for start in ("", "wrong/", room.token[:-1] + "/"):
        for method in ("GET", "POST"):
            reply = fetch(f"{room.address}/{start}{path}", method, "{}" if method == "POST" else None)
            assert reply.status in (403, 405) and room.token.encode() not in reply.body


def test_a_mistyped_token_says_so_and_its_case_does_not_matter(room):
    assert b"That token is not right" in fetch(f"{room.address}/{room.token[1:]}/").body
    assert b"That token is not right" in fetch(f"{room.address}/?token=abc").body
    assert b"You need the class" in fetch(f"{room.address}/").body
    assert fetch(f"{room.address}/{room.token.upper()}/{LESSON}").status == 200
    for typed in (room.token.upper(), f"?token=+{room.token.title()}+"):
        assert fetch(f"{room.address}/{typed}").headers["Location"] == f"./{room.token}/"


@pytest.mark.parametrize(
    "path",
    [
        "solutions/01_coverage.ipynb",
        "notebooks/data/ward.csv",
        "data/ward.csv",
        "20_ours.ipynb",
        "22_draft.html",
        ".calibkit.json",
        "static/",
        "static/../routes.py",
        "static/%2e%2e/routes.py",
        "ask/os",
        "ask/room",
    ],
)
def test_a_visitor_gets_no_file_and_no_other_page(room, path):
    for method in ("GET", "POST", "PUT", "DELETE"):
        assert fetch(room.link + path, method, None if method == "GET" else "{}").status in (404, 405)


def test_decks_notes_and_running_a_vote_are_the_lecturers_alone(room):
    for page in ("decks.html", "deck-class.html", "notes-class.html", "room/forecasts.csv"):
        assert room.get(page).status == 403
        mine = room.get(page, lecturer=True)
        assert mine.status == 200 and room.own_link.rpartition("=")[2].encode() not in mine.body
    for action in ("room/lead", "room/results"):
        assert (room.post(action).status, room.post(action, lecturer=True).status) == (403, 200)
    assert room.get(f"lecturer?key={room.token}").status == 403
    assert fetch(room.own_link).headers["Location"] == "decks.html"


def test_a_picture_and_its_caption_follow_the_controls(room, explorer):
    reply = room.post(explorer, positions=[170, 200], phone=True)  # 170 is in range only with the 200
    assert reply.data["caption"].startswith("170 of 200 covered")
    assert Image.open(BytesIO(reply.picture)).width == 740
    assert room.post(explorer).data["caption"].startswith("17 of 20 covered")
    assert room.post(explorer, positions=[17, 20], typed=["12", None]).data["caption"].startswith("12 of 20")


@pytest.mark.parametrize(
    "positions",
    [[21, 20], [-1, 20], [17, 10**9], [17.5, 20], ["17", 20], [17], [None, 20], [1e999, 20], "x", [[], {}]],
)
def test_a_value_outside_its_controls_range_is_refused(room, explorer, positions):
    reply = room.post(explorer, positions=positions)
    assert reply.status == 400 and "outside its control's range" in reply.data["error"] and not reply.picture


def test_a_request_that_is_too_large_or_unreadable_is_refused(room, explorer):
    headers = {"Content-Length": str(server.REQUEST_BYTES + 1)}
    assert fetch(room.link + explorer, "POST", None, headers).status == 400
    for body in ("", "[1]", "[" * 10_000, b"\xff"):
        assert fetch(room.link + explorer, "POST", body).status == 400
    assert room.post("ask/practice-score", problem=2**40).status == 400
    assert room.post(explorer, part=1).status == 400


def test_typed_answers_are_judged_and_never_run(room, tmp_path):
    answers = {"1.1": "25/30", "1.2": f"open({str(tmp_path / 'ran')!r}, 'w')", "1.4": "A"}
    reply = room.post("ask/exercises-01_coverage", answers=answers).data
    status = {name: form["reply"]["status"] for name, form in reply["forms"].items()}
    assert [status[name] for name in ("1.1", "1.2", "1.3", "1.4")] == [
        "right",
        "wrong",
        "not attempted",
        "wrong",
    ]
    assert "1.6" not in status and reply["tally"]["heading"].startswith(f"1 of {len(status)} ")
    assert not (tmp_path / "ran").exists()
    assert room.post("ask/exercises-01_coverage").data["tally"]["heading"].startswith("0 of")


def test_the_lecturers_questions_drug_and_widgets_are_served(room):
    assert (
        room.post("ask/exercises-20_ours", answers={"20.1": "0,75"}).data["forms"]["20.1"]["reply"]["status"]
        == "right"
    )
    assert b"0.75" not in room.get("exercises-20_ours.html").body
    assert re.search("tacrolimus.*ng/mL", room.post("ask/practice-score").data["question"], re.I | re.S)
    both = room.jobs("20_ours.html")[1]
    first = room.post(both, positions=[False, 1, 12]).data
    assert first["caption"] == "False B 12" and first["parts"] == 2
    assert [each["kind"] for each in first["controls"]] == ["switch", "menu", "number"]
    assert room.post(both, part=1, answer="4").data["reply"]["status"] == "right"


def test_an_explorer_that_fails_hangs_or_crashes_costs_only_itself(room, explorer):
    own, other = room.jobs("20_ours.html")
    assert room.post(own).data["caption"] == "data/ward.csv -5"
    with ThreadPoolExecutor(pool.OWN_QUEUE + 8) as threads:
        hanging = threads.submit(room.post, own, positions=[9])
        assert (
            room.post(explorer, positions=[3, 9]).status
            == room.post(other, positions=[True, 0, 8]).status
            == 200
        )
        behind = [threads.submit(room.post, own, positions=[2], n=n) for n in range(pool.OWN_QUEUE + 4)]
        wait_until(lambda: any(each.done() and each.result().status == 503 for each in behind))
        assert not hanging.done()
    assert hanging.result().status == 500
    assert re.search(r"20_ours.ipynb, in the cell that starts 'def draw.*more than 10 seconds", room.log())
    assert [room.post(own, positions=[dose]).status for dose in (7, 8, 6)] == [500, 500, 200]
    assert "private" not in room.log().replace('print("private"', "")


def test_a_cell_that_fails_is_told_to_the_lecturer_only(room):
    wait_until(lambda: re.search(r"21_broken.ipynb, in the cell .*ZeroDivisionError", room.log()))
    reply = room.post(room.jobs("21_broken.html")[0])
    assert reply.status == 500 and b"ZeroDivision" not in reply.body


def test_the_rooms_forecasts_go_into_the_report(room, tmp_path):
    lead = {"key": "g", "question": "game", "lecturer": True}
    room.post("room/lead", act="open", **lead)
    bounds = [["0", "100"]] * 10
    for voter, vote in (("a", bounds), ("b", [["1", "1,5"]] * 10), ("c", [["30", "20"]] * 10)):
        reply = room.post("room/poll", voter=voter, key="g", vote=vote).data
    assert "lower bound must be under" in reply["error"]
    assert room.post("ask/game", bounds=bounds).status == 409
    assert room.post("room/lead", act="close", **lead).data["count"] == 2
    assert "100.0%" in room.post("ask/game", bounds=bounds).data["standings"]
    assert "The room of 2" in room.post("room/results", key="g", lecturer=True).data["standings"]
    (tmp_path / "room.csv").write_bytes(room.get("room/forecasts.csv?key=g", lecturer=True).body)
    output = calibkit("report", tmp_path / "room.csv", "--format", "json")
    covered = {
        row["method"]: row["covered"]
        for row in json.JSONDecoder().raw_decode(output[output.index("[\n") :])[0]
    }
    assert (covered["Agile Badger"], covered["Bold Beaver"]) == (10, 0) and "bayesian" in covered


@pytest.mark.skipif(os.name == "nt", reason="Windows has no limit on open files to lower")
def test_with_256_open_files_a_burst_waits_and_every_vote_counts():
    with classroom(open_files=256) as room:
        question = re.search(r'"id": "(01_[^"]+)"', room.get(LESSON).body.decode())[1]
        room.post("room/lead", key="k", question=question, act="open", lecturer=True)
        silent = [socket.create_connection(("127.0.0.1", room.port)) for _ in range(300)]
        with ThreadPoolExecutor(300) as threads:
            replies = list(
                threads.map(lambda n: room.post("room/poll", voter=n, key="k", vote="AB"[n % 2]), range(300))
            )
        assert all(reply.data["counted"] for reply in replies)
        votes = room.post("room/lead", key="k", question=question, act="close", lecturer=True).data["votes"]
        assert dict(votes) == {"A": 150, "B": 150} and room.log().endswith("Ctrl+C stops.\n")
        for connection in silent:
            connection.close()


@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGHUP", "kill"])
def test_stopping_leaves_no_worker(stop):
    if os.name == "nt" and stop != "kill":
        pytest.skip("On Windows one process cannot send these to another")
    with classroom() as room:
        assert room.post("ask/practice-score").status == 200
        workers = room.processes()[1:]
        if stop == "kill":
            room.process.kill()
        else:
            room.process.send_signal(getattr(signal, stop))
            assert room.process.wait(60) == 0 and room.log().endswith("Ctrl+C stops.\n"), room.log()

    def is_gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert workers
    wait_until(lambda: all(map(is_gone, workers)))


def test_the_keys_last_until_their_file_is_deleted(tmp_path):
    keys = server.keys_in(tmp_path / "keys")
    assert keys == server.keys_in(tmp_path / "keys") and keys.token != keys.lecturer
    assert os.name == "nt" or (tmp_path / "keys").stat().st_mode & 0o077 == 0
    (tmp_path / "keys").unlink()
    assert keys != server.keys_in(tmp_path / "keys")
    (tmp_path / "notes").write_text("my notes")
    with pytest.raises(ValueError, match="not a file of keys"):
        server.keys_in(tmp_path / "notes")


def test_bad_options_are_plain_errors(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Cannot listen on 127.0.0.1, port" in calibkit(
            "serve", "--port", taken.getsockname()[1], code=1
        )
    assert "range" in calibkit("serve", "--port", 0, "--keys", tmp_path / "keys", "--drug", "digoxin", code=1)
    assert "--host is empty" in calibkit("serve", "--host", "", code=1)


def test_an_export_has_the_lessons_alone_and_drops_what_was_withdrawn(tmp_path):
    Copy(tmp_path / "copy").update()
    own, out = tmp_path / "copy/notebooks/20_ours.ipynb", tmp_path / "site"
    write(own, "1")
    calibkit("serve", tmp_path / "copy", "--export", out)
    files = snapshot(out)
    assert {"index.html", LESSON, "20_ours.html"} <= files.keys()
    assert not [name for name in files if name.startswith(("deck", "notes", "exercises"))]
    pages = b"".join(files[name] for name in files if name.endswith(".html")).decode()
    assert set(re.findall(r'(?:href|src)="(?!https?:|data:|#)([^"#]+)', pages)) <= files.keys()

    own.unlink()
    calibkit("serve", tmp_path / "copy", "--export", out)
    assert not (out / "20_ours.html").exists()
    (out / LESSON).write_text("Mine")
    assert "you have changed" in calibkit("serve", "--export", out, code=1)
    assert "has other files in it" in calibkit("serve", "--export", tmp_path / "copy", code=1)
    assert (out / LESSON).read_text() == "Mine"
