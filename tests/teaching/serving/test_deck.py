import re
from html import unescape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from calibkit.teaching.course.chosen import Chosen, choose
from calibkit.teaching.course.copy import Copy
from calibkit.teaching.course.predictions import prediction_in
from calibkit.teaching.course.regenerate import execute
from calibkit.teaching.course.shipped import course_root
from calibkit.teaching.serving import deck, site
from calibkit.teaching.serving.cells import Notebook, Site
from calibkit_course import game_deck, plans

LESSONS = {
    name: notebook
    for name, notebook in choose(course_root()).stock.items()
    if re.match(r"notebooks/\d", name)
}
QUESTION = "Our ward.\n\n**Predict first.** How many?\n\n- **A.** Few\n- **B.** *All* 20"


def text_of(parts):
    return unescape(re.sub(r"<[^>]*>", " ", " ".join(parts))).split()


def own(*cells, stock=()):
    return deck.steps_of(Notebook(Site({}), "notebooks/20_ours.ipynb", cells, own=True), stock)


def marked(source, mark, **more):
    return new_markdown_cell(source, metadata={"deck": mark}, **more)


@pytest.mark.parametrize("name", LESSONS)
def test_every_lesson_has_a_deck_with_notes_and_a_vote_on_each_prediction(name):
    cells = LESSONS[name]["cells"]
    steps = own(*cells)
    assert len(steps) >= 3
    assert all(
        step.title and (step.parts or step.prediction) and step.notes and step.minutes for step in steps
    )
    votes = [step for step in steps if step.prediction]
    assert len(votes) == sum(bool(prediction_in("".join(cell["source"]))) for cell in cells)
    assert all(step.answer for step in votes)


def test_the_class_opens_with_the_game_and_takes_90_minutes():
    built = site.build(choose(course_root()), "link", {})
    assert re.search(r"class of 90 minutes\s*<small>90 minutes", built.files["decks.html"].decode())
    assert (
        re.findall("<h1>(.*)</h1>", built.files["deck-class.html"].decode())[1] == game_deck.SLIDES[0].title
    )
    weeks = [lesson for name, plan in plans.DECKS.items() if name != "class" for lesson in plan.lessons]
    assert weeks == [name.removeprefix("notebooks/")[:2] for name in LESSONS]


def test_a_copys_lessons_have_the_same_steps_although_their_cells_are_cut_and_folded(tmp_path):
    copy = Copy(tmp_path)
    copy.update()
    for name, notebook in LESSONS.items():
        assert own(*copy.folder.notebook(name)["cells"]) == own(*notebook["cells"])


def test_running_a_notebook_keeps_its_marks(tmp_path):
    mark = [{"title": "Ours", "outputs": [1]}]
    notebook = new_notebook(cells=[new_code_cell("6 * 7", metadata={"deck": mark, "tags": ["deck"]})])
    assert execute(notebook, tmp_path).cells[0].metadata == {"deck": mark, "tags": ["deck"]}


def test_a_tag_makes_a_step_and_a_mark_without_a_title_joins_it():
    outputs = [new_output("stream", name="stdout", text=text) for text in ("secret", "<b>9 of 12</b>")]
    (step,) = own(
        new_markdown_cell("Not marked"),
        new_markdown_cell("Our ward", metadata={"tags": ["deck"]}),
        new_code_cell("print(1)", outputs=outputs, metadata={"deck": {"outputs": [2], "notes": "Pause."}}),
    )
    assert text_of(step.parts) == ["Our", "ward", "<b>9", "of", "12</b>"]
    assert "<b>" not in step.parts[1] and "Pause." in step.notes[0]


def test_a_lecturers_step_does_not_split_one_of_the_courses():
    cells = [marked("One", {"title": "A"}, id="a"), marked("Mine", {"title": "Ours"}), marked("too", {})]
    steps = own(*cells, marked("Two", {}, id="b"), stock={"a", "b"})
    assert [text_of(step.parts) for step in steps] == [["One", "Two"], ["Mine", "too"]]


@pytest.mark.parametrize("mark", [{"title": ""}, {"title": "", "vote": True}])
def test_a_lecturers_prediction_is_a_vote_whose_answer_waits(mark):
    (step,) = own(marked(QUESTION, mark), marked("Few.", {}))
    assert {letter: text_of([html]) for letter, html in step.prediction["options"].items()} == {
        "A": ["Few"],
        "B": ["All", "20"],
    }
    assert text_of(step.answer) == ["Few."] and "Few" not in " ".join(step.parts)


def test_marks_that_quote_their_cell_still_hide_the_answer_to_a_question_without_options():
    (step,) = own(
        marked("No.\n\n**Predict first.** Why?", {"show": ["**Predict"], "say": ["No."]}), marked("So.", {})
    )
    assert (text_of(step.parts)[-1], text_of(step.answer), text_of(step.notes)) == ("Why?", ["So."], ["No."])


def test_a_title_is_text():
    notebook = new_notebook(cells=[marked("Words", {"title": "<i>p</i> < 0.05"})])
    files = site.build(Chosen({"notebooks/20_ours.ipynb": notebook}, {}, {}), "link", {}).files
    assert all(
        b"&lt;i&gt;p&lt;/i&gt; &lt; 0.05" in files[f"{page}-20_ours.html"] for page in ("deck", "notes")
    )


@pytest.mark.parametrize(
    ("mark", "problem"),
    [
        ({"show": ["Three"]}, "'Three' must be in the cell once, and is there 0 times"),
        ({"show": ["fish"]}, "is there 2 times"),
        ({"say": ["Two ... One"]}, "'One' does not follow 'Two'"),
        ({"titel": "A"}, "no key 'titel'"),
        ({"show": "One"}, "'show' must be a list"),
        ({"minutes": "5"}, "'minutes' must be a whole number"),
        ({"vote": True}, "a vote needs a prediction"),
        (True, "is not a mark"),
    ],
)
def test_a_bad_mark_costs_its_own_step_and_is_named(mark, problem):
    cells = [marked("One fish.\n\nTwo fish.", mark), marked("Good", {"title": "Next"})]
    notebook = Notebook(Site({}), "notebooks/20_ours.ipynb", cells, own=True)
    assert [step.title for step in deck.steps_of(notebook)] == ["Next"]
    (notice,) = notebook.site.notices
    assert re.search(rf"20_ours.ipynb, in the cell that starts 'One fish.*{problem}", notice)


def test_options_may_wrap_and_stand_apart():
    found = prediction_in(
        "**Predict first.** So?\n\n- **A.** Few\n\n- **B.** Many, and\n  more\n- **C.** All\n\nEnd"
    )
    assert found.options == {"A": "Few", "B": "Many, and\n  more", "C": "All"} and found.after == "End"


@settings(derandomize=True, max_examples=50)
@given(st.lists(st.text("ab $*(\\", max_size=12), min_size=3, max_size=3))
def test_a_quotation_is_the_passage_whatever_signs_it_holds(pieces):
    before, middle, after = pieces
    text = f"{before}[Start{middle}end){after}\n\nMore end)"
    assert deck.quote(text, "[Start ... end)") == f"[Start{middle}end)"
    assert deck.quote(text, "[Start") == f"[Start{middle}end){after}"
