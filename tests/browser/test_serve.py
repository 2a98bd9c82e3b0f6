"""The served lessons, exercises and practice on a phone. Screenshots go to pytest's temporary folder."""

import re

import pytest
from copies import calibkit
from playwright.sync_api import expect
from served import FORMULAS_CUT_OFF, OPEN_ALL, fits, serious_findings, settled
from visitors import classroom

LESSON = "01_coverage.html"
TOO_SMALL = """() => [...document.querySelectorAll('button, select, input:not([type=radio]), .option')]
    .filter(each => each.offsetHeight && Math.min(each.offsetHeight, each.offsetWidth) < 44)
    .map(each => each.outerHTML)"""


@pytest.fixture(scope="module")
def room():
    with classroom() as room:
        yield room


def test_a_student_predicts_before_the_answer_unfolds(visit, room):
    with visit(room.link + LESSON) as page:
        answer, fold = page.locator(".answer pre.result").first, page.get_by_text("Show the answer").first
        fold.click()
        expect(page.get_by_text("Make your own prediction first")).to_be_visible()
        expect(answer).to_be_hidden()
        page.locator(".option").first.click()
        fold.click()
        expect(answer).to_be_visible()
        expect(page.get_by_text("import numpy")).to_be_hidden()


def test_sliders_follow_keys_typing_and_each_other(visit, room):
    with visit(room.link + LESSON) as page:
        explorer = page.locator(".explorer").first
        covered, total = (explorer.get_by_role("slider", name=name) for name in ("Covered", "Patients"))
        covered.press("ArrowRight")
        expect(explorer.locator("[aria-live]")).to_contain_text("18 of 20 covered")
        expect(explorer.locator("img")).to_have_attribute("alt", re.compile("18 of 20"))
        total.press("Home")
        expect(explorer.locator(".caption")).to_contain_text("5 of 5 covered")
        expect(covered).to_have_value("5")
        for name, text in (("Patients", "200"), ("Covered", "170")):
            explorer.get_by_label(f"{name}, to type").fill(text)
            page.keyboard.press("Enter")
            settled(page)
        expect(explorer.locator(".caption")).to_contain_text("170 of 200 covered")


def test_a_late_reply_does_not_overwrite_what_is_being_typed(visit, room):
    with visit(room.link + LESSON) as page:
        explorer = page.locator(".explorer").first
        page.context.set_offline(True)
        explorer.get_by_role("slider", name="Covered").press("ArrowLeft")
        explorer.get_by_label("Patients, to type").click()
        page.keyboard.type("4")
        page.context.set_offline(False)
        expect(explorer.locator(".caption")).to_contain_text("16 of 20")
        page.keyboard.type("0\n")
        expect(explorer.locator(".caption")).to_contain_text("16 of 40")


def test_a_dropped_connection_and_a_restart_cost_nothing(visit, tmp_path):
    with classroom("--keys", tmp_path / "keys") as first, visit(first.link + LESSON) as page:
        explorer = page.locator(".explorer").first
        slider, caption = explorer.get_by_role("slider").first, explorer.locator(".caption")
        expect(caption).to_contain_text("17 of 20")
        page.context.set_offline(True)
        slider.press("ArrowRight")
        expect(explorer).to_contain_text("Waiting for the server")
        page.screenshot(path=tmp_path / "waiting.png")
        page.context.set_offline(False)
        expect(caption).to_contain_text("18 of 20")

        first.process.kill()
        slider.press("ArrowRight")
        slider.press("ArrowRight")
        expect(explorer).to_contain_text("Waiting for the server")
        with classroom("--keys", tmp_path / "keys", "--port", first.port):
            expect(caption).to_contain_text("20 of 20")
            expect(explorer).not_to_contain_text("Waiting")


def test_a_reload_keeps_the_place_the_answers_and_the_sliders(visit, room):
    with visit(room.link + LESSON) as page:
        page.locator(".option").first.click()
        page.get_by_text("Show the answer").first.click()
        page.get_by_role("slider").first.press("ArrowLeft")
        heading = page.get_by_role("heading", name="The usual mistake")
        heading.scroll_into_view_if_needed()
        before = heading.bounding_box()["y"] if settled(page) else None
        page.reload()
        expect(page.locator(".caption").first).to_contain_text("16 of 20")
        expect(page.locator(".answer").first).to_have_attribute("open", "")
        expect(page.get_by_role("radio").first).to_be_checked()
        settled(page).wait_for_timeout(200)
        assert heading.bounding_box()["y"] == pytest.approx(before, abs=3)


def test_every_page_comes_to_life_fits_a_phone_and_is_accessible(visit, room, tmp_path):
    with visit(room.link) as page:
        names = page.locator("a").evaluate_all("links => links.map(link => link.getAttribute('href'))")
        assert len(names) > 40
        for name in sorted({name.partition("#")[0] for name in names}):
            page.goto(room.link + name)
            settled(page).evaluate(OPEN_ALL)
            expect(page.locator(".live:not(.explorer, .practice)")).to_have_count(0)
            expect(page.get_by_text(re.compile("Loading the question|is not working"))).to_have_count(0)
            assert page.evaluate(FORMULAS_CUT_OFF) == page.evaluate(TOO_SMALL) == [], name
            assert fits(page) and serious_findings(page) == [], name
    assert "Not working" not in room.log()


def test_exercises_are_forms_with_checks_hints_and_a_tally(visit, room, tmp_path):
    with visit(room.link + "exercises-01_coverage.html") as page:
        number, choice, function = (page.locator(f'[data-exercise="1.{n}"]') for n in (1, 4, 6))
        number.locator("input").fill("5/30")
        number.get_by_role("button", name="Check").click()
        expect(number).to_contain_text("Not yet")
        number.get_by_role("button", name="Hint").click()
        expect(number).to_contain_text("Hint 1 of")
        number.locator("input").fill("0,83")
        page.keyboard.press("Enter")
        choice.get_by_label("C", exact=True).check()
        choice.get_by_role("button", name="Check").click()
        expect(function).to_have_text("This question needs a notebook.")
        expect(page.locator(".tally")).to_contain_text("2 of ")
        page.reload()
        expect(number).to_contain_text("Right")
        expect(page.locator(".tally")).to_contain_text("2 of ")
        page.screenshot(path=tmp_path / "exercises.png", full_page=True)
        number.locator("input").fill("0.2")
        expect(number).not_to_contain_text("Right")


def test_practice_gives_feedback_and_survives_a_reload(visit, room, tmp_path):
    with visit(room.link + "practice-coverage.html") as page:
        practice = page.locator(".practice")
        page.get_by_role("button", name="New problem").click()
        expect(practice).to_contain_text("Problem 2")
        question = practice.locator(".problem").first.inner_text()
        practice.locator("input").fill("<b>__import__('os')")
        page.keyboard.press("Enter")
        expect(practice).to_contain_text("<b>__imp")
        page.reload()
        expect(practice.locator(".problem").first).to_have_text(question, use_inner_text=True)
        page.get_by_role("button", name="Hint").click()
        expect(practice).to_contain_text("Hint 1 of")
        page.get_by_role("button", name="Worked steps").click()
        expect(practice.locator(".problem").last).to_be_visible()
        page.screenshot(path=tmp_path / "practice.png")


def test_a_typed_token_leads_in(visit, room):
    with visit(f"{room.address}/wrong/{LESSON}") as page:
        page.get_by_label("Token").fill(room.token.upper())
        page.keyboard.press("Enter")
        expect(page).to_have_url(room.link)


def test_an_export_works_as_plain_files(visit, tmp_path):
    calibkit("serve", "--export", tmp_path / "site")
    with visit((tmp_path / "site" / LESSON).as_uri()) as page:
        page.locator(".option").first.click()
        page.get_by_text("Show the answer").first.click()
        expect(page.locator(".answer img").first).to_be_visible()
        assert page.evaluate("[...document.images].every(image => image.naturalWidth)") and fits(page)
        page.goto(f"{page.url}#Further-reading")
        page.reload()
        expect(page.get_by_role("heading", name="Further reading")).to_be_in_viewport()
