"""The course in WebKit and Firefox. Screenshots go to pytest's temporary folder."""

import pytest
from browser.engines import PROJECTOR, Tab, firefox, webkit
from lab import CURRENT, server
from selenium.webdriver import ActionChains, Keys
from served import FORMULAS_CUT_OFF, OPEN_ALL, STEP_CUT_OFF
from visitors import classroom

import calibkit as ck

FLAGSHIPS = ["01_coverage", "03_interval_score", "04_stratified_pooling"]
STEP = ".step:not([hidden])"
STACKED = """return [...document.querySelectorAll('mfrac')]
    .map(fraction => [...fraction.children].map(part => part.getBoundingClientRect()))
    .map(([above, below]) => above.height > 0 && above.bottom <= below.top)"""


@pytest.fixture(scope="module", params=[webkit, firefox])
def tab(request, tmp_path_factory):
    with request.param(tmp_path_factory.mktemp("browser")) as driver:
        yield Tab(driver)


@pytest.fixture(scope="module")
def room():
    with classroom() as room:
        yield room


def press(tab, key):
    ActionChains(tab.driver).send_keys(key).perform()


def drag(tab, handle, pixels):
    ActionChains(tab.driver).click_and_hold(handle).move_by_offset(pixels, 0).release().perform()


@pytest.mark.parametrize("lesson", FLAGSHIPS)
def test_formulas_are_laid_out_in_their_font_and_fit_a_phone(tab, room, lesson, tmp_path):
    tab.open(f"{room.link}{lesson}.html")
    tab.run(OPEN_ALL)
    tab.until(lambda: tab.run("return [...document.fonts].some(font => font.status === 'loaded')"))
    figure = tab.reach(".figure img")
    tab.until(lambda: figure.get_property("naturalWidth"))
    tab.reach("div.math:has(mfrac)")
    tab.screenshot(tmp_path / "formula.png")
    assert set(tab.run(STACKED)) == {True}
    assert tab.run(f"return ({FORMULAS_CUT_OFF})()") == [] and tab.fits()


@pytest.mark.parametrize("fragment", ["", "#Further-reading"])
def test_the_place_is_held_only_until_the_reader_scrolls(tab, room, fragment):
    def top_of(element):
        tab.wait_for_paint()
        return tab.run("return arguments[0].getBoundingClientRect().top", element)

    def grow(selector):
        """As when an explorer arrives late."""
        tab.run("document.querySelector(arguments[0]).style.paddingBottom = '300px'", selector)

    tab.open(f"{room.link}01_coverage.html{fragment}")
    place = top_of(tab.reach("h2", "The usual mistake"))
    tab.driver.refresh()
    heading = tab.find("h2", "The usual mistake")
    grow("h1")
    assert top_of(heading) == pytest.approx(place, abs=3)

    title = tab.reach("h1")  # with no wheel, touch or key, as when a browser's search scrolls
    place = top_of(title)
    grow("main")
    assert top_of(title) == pytest.approx(place, abs=3)


def test_a_slider_follows_a_drag_a_key_and_typing(tab, room, tmp_path):
    tab.open(room.link + "01_coverage.html")
    tab.find(".caption", "17 of 20")
    slider = tab.reach(".explorer [type=range]")
    before = tab.find(".explorer img").get_attribute("src")
    drag(tab, slider, slider.rect["width"] // 2)
    tab.find(".caption", "20 of 20")
    slider.send_keys(Keys.ARROW_LEFT)
    tab.find(".caption", "19 of 20")
    tab.find(".explorer [type=text]").send_keys(Keys.BACKSPACE * 2, "12", Keys.ENTER)
    tab.find(".caption", "12 of 20")
    picture = tab.reach(".explorer img")
    tab.screenshot(tmp_path / "slider.png")
    assert picture.get_attribute("src") != before and picture.get_property("naturalWidth") and tab.fits()


def test_an_exercise_is_checked_and_outlasts_a_reload(tab, room, tmp_path):
    tab.open(room.link + "exercises-01_coverage.html")
    form = '[data-exercise="1.1"]'
    box = tab.reach(f"{form} input")
    box.send_keys("5/30")
    tab.find(f"{form} button", "Check").click()
    tab.find(form, "Not yet")
    box.clear()
    box.send_keys("0,83", Keys.ENTER)
    tab.find(form, "Right")
    tab.driver.refresh()
    tab.reach(form, "Right")
    tab.screenshot(tmp_path / "exercise.png")
    assert tab.fits()


def test_a_phone_votes(tab, room, tmp_path):
    tab.open(room.link + "01_coverage.html")
    question = tab.run("return JSON.parse(document.querySelector('.prediction').dataset.prediction).id")
    lead = {"key": tab.driver.name, "question": question, "lecturer": True}
    room.post("room/lead", act="open", **lead)
    tab.find("dialog [value=B]").click()
    tab.find("dialog", "Your vote is in: B")
    tab.screenshot(tmp_path / "vote.png")
    assert room.post("room/lead", act="close", **lead).data["votes"] == [["B", 1]]
    tab.until(lambda: not tab.run("return document.querySelector('dialog').open"))


@pytest.mark.parametrize("lesson", FLAGSHIPS)
def test_each_step_of_a_deck_fits_the_screen(tab, room, lesson, tmp_path):
    tab.open(room.own_link, PROJECTOR)
    tab.open(f"{room.link}deck-{lesson}.html", PROJECTOR)
    last = int(tab.find("#place", "/").text.partition("/")[2])
    for number in range(1, last + 1):
        tab.run(f"location.hash = {number}")
        tab.find("#place", f"{number} / {last}")
        tab.until(lambda: not tab.run("return document.querySelector('.busy')"))
        tab.screenshot(tmp_path / f"step{number:02}.png")
        assert tab.run(f"return ({STEP_CUT_OFF})(arguments[0])", tab.find(STEP)) == [], number


def test_the_deck_leads_a_vote(tab, room, tmp_path):
    room.post("room/poll", voter="a phone")
    tab.open(room.own_link, PROJECTOR)
    tab.open(room.link + "deck-01_coverage.html", PROJECTOR)
    tab.run("location.hash = [...deck.children].findIndex(step => step.dataset.vote)")
    tab.find("#coming", "Next: open the vote")
    press(tab, Keys.PAGE_DOWN)
    key = tab.until(lambda: room.post("room/poll").data.get("key"))
    room.post("room/poll", voter="a phone", key=key, vote="A")
    tab.find(STEP, "1 vote so far")
    press(tab, Keys.PAGE_DOWN)
    press(tab, "h")
    tab.find(f"{STEP} .chart", "100%")
    tab.screenshot(tmp_path / "votes.png")


def test_the_report_opens_as_a_file(tab, tmp_path):
    ck.report(ck.pk.phenobarbital_forecasts(), by="history").save(tmp_path / "report.html")
    tab.open((tmp_path / "report.html").as_uri())
    tab.find("table", "bayesian")
    tab.screenshot(tmp_path / "report.png")
    assert set(tab.run("return [...document.images].map(image => image.naturalWidth > 0)")) == {True}
    assert tab.fits()


def test_a_slider_in_jupyterlab(tab, tmp_path):
    with server(tmp_path / "course") as address:
        tab.open(address, PROJECTOR)
        tab.until(lambda: tab.run("return Boolean(window.jupyterapp)"))
        tab.until(lambda: tab.run(f"return {CURRENT}?.sessionContext?.session?.kernel?.status") == "idle")
        for command in ("expand-all-headings", "run-all-cells"):
            tab.run(f"jupyterapp.commands.execute('notebook:{command}')")
        picture = tab.reach(".calibkit-explorer .widget-image")
        before = tab.find(".calibkit-explorer").text
        drag(tab, tab.reach(".calibkit-explorer .noUi-handle"), 40)
        tab.until(lambda: tab.find(".calibkit-explorer").text != before)
        tab.screenshot(tmp_path / "lab.png")
        assert picture.get_property("naturalWidth")
        tab.open("about:blank")
