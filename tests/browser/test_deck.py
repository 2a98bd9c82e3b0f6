"""The decks, the votes and the game, with a lecturer's browser and students' phones."""

import pytest
from playwright.sync_api import expect
from served import STEP_CUT_OFF, fits, serious_findings, settled
from visitors import classroom

from calibkit.teaching.course.chosen import choose
from calibkit.teaching.course.shipped import course_root

DECKS = [
    name[10:-6] for name in choose(course_root()).stock if name[:10] == "notebooks/" and name[10].isdigit()
]
SMALLEST_TEXT = """step => Math.min(...[...step.querySelectorAll('h1, p:not(.aside), li, td, pre, label')]
    .filter(e => e.offsetWidth).map(e => parseFloat(getComputedStyle(e).fontSize)))"""


@pytest.fixture
def room():
    with classroom() as room:
        yield room


def open_deck(page, room, name, step=None):
    """At the first step that matches a selector, if there is one."""
    page.goto(f"{room.link}deck-{name}.html")
    if step:
        number = page.locator(step).first.evaluate("step => [...step.parentNode.children].indexOf(step)")
        page.evaluate(f"location.hash = {number}")
        expect(page.locator("#place")).to_contain_text(f"{number} /")
    return settled(page).locator(".step:visible")


def test_without_phones_each_step_fills_one_screen_legibly_and_answers_wait(visit, room, tmp_path):
    faults = []
    with visit(room.own_link, 1024, 640) as page:
        expect(page).to_have_url(room.link + "decks.html")
        for name in DECKS:
            step, count = open_deck(page, room, name), page.locator(".step").count()
            for number in range(count):
                expect(page.locator("#place")).to_have_text(f"{number} / {count - 1}")
                for shown in range(1 + step.locator(".reveal").count()):
                    assert step.locator(".reveal:visible").count() == shown
                    faults += [(name, number, "cut off", text[:40]) for text in step.evaluate(STEP_CUT_OFF)]
                    assert not faults and step.evaluate(SMALLEST_TEXT) >= 18, (name, number, faults)
                    for picture in step.locator(".figure:visible, .picture:visible").all():
                        assert picture.bounding_box()["height"] > 256, (name, number)
                    page.keyboard.press("PageDown" if number % 2 else "ArrowRight")
        assert serious_findings(page) == []


def test_a_slider_keeps_its_arrows_the_notes_follow_and_a_long_step_scrolls(visit, room):
    with visit(room.own_link, 1920, 1080) as page:
        notes = page.context.new_page()
        notes.goto(room.link + "notes-01_coverage.html")
        step = open_deck(page, room, "01_coverage", ".step:has(.live)")
        place = page.locator("#place")
        here = place.inner_text()
        step.get_by_role("slider").first.press("ArrowRight")
        expect(step).to_contain_text("18 of 20")
        page.keyboard.press("PageDown")
        expect(notes.locator(".current h2")).to_contain_text(f"{int(here.split()[0]) + 1}. ")
        notes.keyboard.press("PageUp")
        expect(place).to_have_text(here)

        step.evaluate(
            "step => step.append(Object.assign(document.createElement('p'), {style: 'height: 900px'}))"
        )
        page.keyboard.press("PageDown")
        assert step.evaluate("step => step.scrollTop") > 0 and place.inner_text() == here


def test_vote_alone_discuss_vote_again_and_then_the_answer(visit, room, tmp_path):
    with visit(room.own_link, 1024, 640) as deck, visit(room.link + "02_sharpness.html") as phone:
        step = open_deck(deck, room, "01_coverage", """.step[data-vote*='"A"']""")
        sheet, key = phone.get_by_role("dialog"), deck.keyboard.press
        expect(deck.locator("#coming")).to_have_text("Next: open the vote")
        key("PageDown")
        for letter in "BA":  # a vote can be changed
            sheet.locator(f"[value={letter}]").check()
            expect(sheet).to_contain_text(f"Your vote is in: {letter}")
        phone.reload()
        expect(sheet.locator("[value=A]")).to_be_checked()
        phone.screenshot(path=tmp_path / "phone.png")
        assert fits(phone) and serious_findings(phone) == []
        expect(step).to_contain_text("1 vote so far")
        key("h")
        expect(step.locator(".chart")).to_be_hidden()  # not while the vote is open
        deck.screenshot(path=tmp_path / "open.png")

        key("PageDown")
        expect(sheet).to_be_hidden()
        expect(step.locator(".chart")).to_be_hidden()
        key("h")
        expect(step.locator(".chart tr").nth(1)).to_contain_text("100%")
        key("PageDown")
        expect(sheet.locator(":checked")).to_have_count(0)
        sheet.locator("[value=C]").check(timeout=4000)
        expect(step).to_contain_text("Vote again. 1 vote")
        key("PageDown")
        expect(step.locator(".chart")).to_be_hidden()
        key("PageDown")
        expect(step.locator(".chart td:has(.bar)")).to_have_text(["100%", "0%", "0%", "0%", "0%", "100%"])
        expect(step.locator(".reveal")).to_be_hidden()
        deck.screenshot(path=tmp_path / "both.png")
        key("PageDown")
        expect(step.locator(".reveal")).to_be_visible()

        place = deck.locator("#place").inner_text()
        for back in range(2):  # which hides the answer and leaves the step, and opens no round again
            expect(deck.locator("#place")).to_have_text(place)
            key("PageUp")
            assert "key" not in room.post("room/poll").data, back
        expect(deck.locator("#place")).not_to_have_text(place)
        key("PageDown")
        key("v")
        expect(sheet).to_be_visible()
        deck.goto(room.link + "decks.html")
        expect(sheet).to_be_hidden(timeout=20_000)


def test_every_votes_histogram_fits_its_step(visit, room):
    votes = [[value, 1] for value in (1, 42, 45, 48, 50, 52, 55, 58, 62, 66, 900, *"ABCD")]
    script = """(step, votes) => {
        const vote = new Vote(step), options = Object.keys(vote.prediction.options).length > 0;
        const round = { count: 9, votes: votes.filter(([value]) => (typeof value === "string") === options) };
        Object.assign(vote.state, { at: 5, rounds: { 1: round, 2: round } });
        step.hidden = false;
        vote.draw();
    }"""
    with visit(room.own_link, 1024, 640) as page:
        for name in DECKS:
            page.goto(f"{room.link}deck-{name}.html")
            for step in page.locator("[data-vote]").all():
                step.evaluate(script, votes)
                assert step.locator(".chart .bar").count() >= 4 and step.evaluate(STEP_CUT_OFF) == [], name


def test_a_wild_number_does_not_spoil_the_histogram_and_a_restart_loses_no_vote(visit, tmp_path):
    keys = ("--keys", tmp_path / "keys")
    with classroom(*keys) as room, visit(room.own_link, 1024, 640) as deck, visit(room.link) as phone:
        step = open_deck(deck, room, "00_start_here", """.step[data-vote*='"options": {}']""")
        deck.keyboard.press("v")
        phone.get_by_role("dialog").get_by_role("textbox").fill("1000000")
        phone.keyboard.press("Enter")
        expect(step).to_contain_text("1 vote so far")
        room.process.kill()
        expect(step).to_contain_text("Waiting for the server")
        with classroom(*keys, "--port", room.port) as room:
            expect(step).to_contain_text("1 vote so far")
            key = room.post("room/poll").data["key"]
            for voter in range(19):
                room.post("room/poll", voter=voter, key=key, vote=str(50 + voter))
            deck.keyboard.press("PageDown")
            deck.keyboard.press("h")
            expect(step.locator(".chart td:has(.bar)")).to_have_text(["25%", "25%", "25%", "20%", "5%"])
            deck.screenshot(path=tmp_path / "numbers.png")


def play(phone, *bounds):
    for number in range(1, 11):
        expect(phone.get_by_role("heading", name=f"Baby {number} of")).to_be_visible()
        for side, bound in zip(("Lower", "Upper"), bounds, strict=True):
            phone.get_by_label(f"{side} bound").fill(bound)
        phone.keyboard.press("Enter")


def test_the_game_alone_and_then_with_the_room(visit, room, tmp_path):
    with visit(room.own_link, 1024, 640) as deck, visit(room.link + "game.html") as phone:
        phone.get_by_label("Lower bound").fill("30")
        phone.get_by_label("Upper bound").fill("20")
        phone.keyboard.press("Enter")
        expect(phone.get_by_text("The lower bound must be under")).to_be_visible()
        phone.screenshot(path=tmp_path / "baby.png", full_page=True)
        play(phone, "0", "100")
        expect(phone.locator(".standings tbody tr").first).to_contain_text("100.0%")

        phone.goto(room.link)
        step = open_deck(deck, room, "class", ".step:has(.playing)")
        expect(deck.locator("#coming")).to_have_text("Next: open the game")
        deck.keyboard.press("PageDown")
        phone.get_by_role("dialog").get_by_role("link").click()
        play(phone, "15", "40")
        expect(phone.get_by_text("you are Agile Badger")).to_be_visible()
        key = room.post("room/poll").data["key"]
        for voter in range(299):
            bounds = [[5 + (voter * baby) % 17, 25 + (voter + baby) % 21] for baby in range(10)]
            room.post("room/poll", voter=voter, key=key, vote=bounds)
        expect(step).to_contain_text("300 finished so far")
        deck.screenshot(path=tmp_path / "playing.png")
        expect(phone.locator(".standings")).to_have_count(0)

        deck.keyboard.press("PageDown")
        expect(phone.get_by_text("Your results, Agile Badger")).to_be_visible()
        phone.screenshot(path=tmp_path / "results.png", full_page=True)
        assert fits(phone) and serious_findings(phone) == []
        for part, text in (
            ("picture", "Each thin bar"),
            ("standings", "The room of 300"),
            ("best", "Mean score"),
        ):
            deck.keyboard.press("PageDown")
            expect(step).to_contain_text(text)
            settled(deck).screenshot(path=tmp_path / f"{part}.png")
            assert step.evaluate(STEP_CUT_OFF) == []
        table = deck.request.get(deck.locator("[data-download]").evaluate("link => link.href")).text()
        assert table.count("Agile Badger,") == 10
