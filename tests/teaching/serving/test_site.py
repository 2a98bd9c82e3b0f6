import json
import re
from html import unescape
from urllib.parse import unquote

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from calibkit.teaching.course.chosen import Chosen, choose
from calibkit.teaching.course.copy import Copy
from calibkit.teaching.course.shipped import course_root
from calibkit.teaching.serving import replies, site
from calibkit.teaching.serving.prose import pieces, to_html
from calibkit.teaching.serving.server import addresses

SECRET = "Jane Roe 14.2"
SOLVED = "### BEGIN SOLUTION\nx = 1\n### END SOLUTION\n"


@pytest.fixture
def copy(tmp_path):
    Copy(tmp_path).update()
    return tmp_path


@pytest.fixture(scope="module")
def course():
    return site.build(choose(course_root()), "link", {})


def pages_of(built):
    return {name: page.decode() for name, page in built.files.items() if name.endswith(".html")}


def own_site(name, *cells):
    return site.build(Chosen({}, {name: new_notebook(cells=list(cells))}, {}), "link", {})


def add(copy, name, *cells):
    path = copy / f"{name}.ipynb"
    notebook = nbformat.read(path, 4) if path.exists() else new_notebook()
    notebook.cells += cells
    nbformat.write(notebook, path)


def private(*tags, source="print(ward)"):
    shown = new_output("stream", name="stdout", text=SECRET)
    return new_code_cell(source, outputs=[shown], metadata={"tags": list(tags)})


def pages_with_secret(built):
    return sorted(name for name, page in pages_of(built).items() if SECRET in page)


def test_nothing_of_an_untagged_notebook_is_served_whatever_marks_it_has(copy, course):
    path = copy / "notebooks" / "04_stratified_pooling.ipynb"
    notebook = nbformat.read(path, 4)
    for cell in notebook.cells:
        if cell.cell_type == "code" and "deck" in cell.metadata:
            cell.update(source="ward.head()", outputs=private().outputs)
    nbformat.write(notebook, path)
    notebook = nbformat.read(path.with_name("01_coverage.ipynb"), 4)
    notebook.cells[1].outputs = private().outputs  # only run, and not edited
    nbformat.write(notebook, path.with_name("01_coverage.ipynb"))
    add(copy, "notebooks/20_our_ward", private("deck"), new_markdown_cell("", metadata={"deck": 5}))
    add(copy, "solutions/02_sharpness", private())
    (copy / "notebooks" / "21_broken.ipynb").write_text(json.dumps([1]))

    chosen = choose(copy, site.check)
    assert [name[:12] for name in chosen.withheld] == [
        "notebooks/04",
        "notebooks/20",
        "notebooks/21",
        "solutions/02",
    ]
    assert not chosen.published and site.build(chosen, "link", {}).files == course.files


def test_a_tagged_notebook_is_served_unless_there_is_a_reason(copy):
    add(copy, "notebooks/20_ours", private("serve", "deck"))
    add(copy, "notebooks/11_your_own_forecasts", private("serve", "deck"))
    add(copy, "notebooks/ours", private("serve"))
    add(copy, "solutions/02_sharpness", private("serve"), new_code_cell("x = = 1"))
    chosen = choose(copy, site.check)
    assert pages_with_secret(site.build(chosen, "link", {})) == ["20_ours.html", "deck-20_ours.html"]
    reasons = ["reads your own file", "only files named like", "cannot be shown (SyntaxError"]
    assert all(words in reason for words, reason in zip(reasons, chosen.withheld.values(), strict=True))


@pytest.mark.parametrize("folder", ["notebooks", "solutions"])
def test_a_solution_is_never_served(folder):
    cells = [private("deck", "solution"), private("deck", source=SOLVED), private(source="ck.add_exercise()")]
    assert pages_with_secret(own_site(f"{folder}/20_ours.ipynb", *cells)) == []


@pytest.mark.parametrize(
    ("sources", "shown"),
    [
        (["print(given)"], True),
        (["print(x)"], False),
        (["y = 2 * x", "print(y)"], False),
        (["table['mine'] = x", "table"], False),
        (["ck.tally(20)"], False),
    ],
)
def test_exercises_show_no_result_that_follows_from_a_solution(sources, shown):
    *between, last = sources
    cells = [new_code_cell(SOLVED), *map(new_code_cell, between), private(source=last)]
    built = own_site("solutions/20_ours.ipynb", *cells)
    assert bool(pages_with_secret(built)) == shown and last not in pages_of(built)["exercises-20_ours.html"]


def test_a_folder_without_lessons_is_refused(copy):
    with pytest.raises(ValueError, match="There are no lessons in"):
        choose(copy / "docs")


def test_the_course_itself_needs_no_notice(course):
    assert not course.notices


def test_every_link_and_picture_leads_somewhere(course):
    pages = pages_of(course)
    links = {link for page in pages.values() for link in re.findall(r'(?:href|src)="([^"]+)', page)}
    local = [
        unescape(unquote(link)).partition("#")
        for link in links
        if not link.startswith(("http", "data:", "#"))
    ]
    assert {file for file, _, _ in local} <= course.files.keys()
    assert {file for file, _, _ in local} >= pages.keys()
    assert [
        file + anchor for file, _, anchor in local if anchor and f'id="{anchor}"' not in unescape(pages[file])
    ] == []


FOR_A_NOTEBOOK = r"Shift\W*Enter|\b[Rr]un (?:the|this|that|each) (?:next |first |code )?cell"
FOR_A_NOTEBOOK += r"|\b(?:[Cc]all|[Rr]un|[Uu]se) (?:ck|np)\.|three dots|in quotes"


def test_nothing_tells_a_phone_to_run_code(course):
    texts = {
        name: re.sub(r"(?s)<details class=.code.>.*?</details>|<[^>]+>", "", page)
        for name, page in pages_of(course).items()
    }
    for name, job in course.jobs.items():
        if job.kind == "exercises":
            texts[name] = str(replies.exercises(job.exercises, {})[0])
            assert not re.findall(r"\b(?:ck|np|stats)\.\w+", texts[name]), name
    said = {
        name: re.findall(FOR_A_NOTEBOOK, text) for name, text in texts.items() if not name.startswith("notes")
    }
    assert {name: found for name, found in said.items() if found} == {}


def test_every_figure_has_words_and_every_formula_is_laid_out(course):
    for name, page in pages_of(course).items():
        assert 'alt="A figure"' not in page and 'alt=""' not in page, name
        assert not re.findall(r'class="math[^>]*>\s*<code>|<mi>\\\w+', page), name


def test_a_lessons_first_load_is_under_500_kb(course):
    static = sum(len(content) for name, content in course.files.items() if name.startswith("static/"))
    for name, page in pages_of(course).items():
        pictures = sum(len(course.files[file]) for file in set(re.findall(r'src="(pictures/[^"]+)', page)))
        assert name.startswith("deck") or static + len(page) + pictures < 450_000, (
            name
        )  # leaves room for explorers


def test_an_answer_is_folded_up_to_the_next_heading_with_any_question_in_it():
    texts = ["**Predict first.** One?", "A1\n\n**Predict first.** Two?", "A2\n\n## Next", "Open"]
    html = pages_of(own_site("notebooks/20_ours.ipynb", *map(new_markdown_cell, texts)))["20_ours.html"]
    order = re.findall(r"<details|</details|One\?|Two\?|A1|A2|Open", html)
    assert " ".join(order) == "One? <details A1 Two? <details A2 </details </details Open"


def test_earlier_cells_run_only_for_an_explorer_that_may_need_them():
    sources = ["x = slow()", "ck.explore.pooling()", "ck.Explorer(draw, x)", "later()"]
    jobs = own_site("notebooks/20_ours.ipynb", *map(new_code_cell, sources)).jobs
    found = [(job.script, job.own) for name, job in jobs.items() if name.startswith("20_")]
    assert found == [((sources[1],), False), (tuple(sources[:3]), True)]


def test_stored_warnings_errors_and_words_for_a_notebook_are_left_out():
    outputs = [
        new_output("stream", name="stderr", text=SECRET),
        new_output("error", ename="E", evalue=SECRET, traceback=[]),
    ]
    words = new_markdown_cell(f'<span class="notebook-only">{SECRET}</span> <!-- {SECRET} -->')
    cells = [new_code_cell("1", outputs=outputs), words, private("notebook-only")]
    assert pages_with_secret(own_site("notebooks/20_ours.ipynb", *cells)) == []


@given(
    st.lists(st.sampled_from(["a", "=", "+", "{b+c}", r"\left(d=e\right)", "(f+g)", r"\{h=i\}", r"\qquad "]))
)
def test_a_formula_breaks_outside_its_brackets_and_loses_nothing(terms):
    found = list(pieces("".join(terms)))
    assert "".join(found) == "".join(terms)
    assert len(found) == 1 + sum(term in ("=", "+", r"\qquad ") for term in terms[1:])


def test_a_formula_that_cannot_be_laid_out_is_shown_as_typed():
    assert "<code>x^</code>" in to_html("$x^$", print) and "<msup>" in to_html("$x^2$", print)


def test_a_link_names_an_address_that_can_be_opened():
    assert (addresses("127.0.0.1"), addresses("::1")) == (["127.0.0.1"], ["[::1]"])
    assert not {"0.0.0.0", "127.0.0.1"} & set(addresses("0.0.0.0"))
