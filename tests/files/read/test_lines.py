import csv
import io

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import calibkit as ck

HEADER = "patient,observed,lower,upper,level\n"
A, B = "A,7.5,4,9.25,0.8\n", "B,3,3.5,6,0.8\n"
CLEAN = HEADER + A + B
FORMS = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "aligned with spaces": CLEAN.replace(",", "   "),
    "spaces and decimal commas": CLEAN.replace(",", " ").replace(".", ","),
    "spaces around separators": CLEAN.replace(",", " , "),
    "quoted decimal commas": HEADER + 'A,"7,5",4,"9,25","0,8"\nB,3,"3,5",6,"0,8"\n',
    "no last line end": CLEAN.strip(),
    "titles": 'Observed, lower and upper values\nExported,2024\n5" tubes\n\n' + CLEAN,
    "a title with as many words as there are tabs": "Observed level of patient: lower\n"
    + CLEAN.replace(",", "\t"),
    "a hint for Excel": "sep=,\n" + CLEAN,
    "group names above": ",,Interval,,\n" + CLEAN,
    "units below": HEADER + ",mg/L,mg/L,mg/L,\n" + A + B,
    "blank rows": "\n" + HEADER + "\n" + A + ",,,,\n  \n" + B + ",,,,\n\n",
    "two files joined": HEADER + A + "\ufeff" + HEADER + B,
    "a separator after each line": CLEAN.replace("\n", ",\n"),
    "a separator after each row": HEADER + (A + B).replace("\n", ",\n"),
    "a separator after the header": HEADER.replace("\n", ",\n") + A + B,
    "row numbers from pandas": "," + HEADER + "0," + A + "1," + B,
    "row numbers from R": '"patient" "observed" "lower" "upper" "level"\n'
    '"1" "A" 7.5 4 9.25 0.8\n"2" "B" 3 3.5 6 0.8\n',
    "Markdown": "```\n| patient | observed | lower | upper | level |\n|---|--:|--:|--:|--:|\n"
    "| A | 7.5 | 4 | 9.25 | 0.8 |\n| B | 3 | 3.5 | 6 | 0.8 |\n```\n",
    "comments and a footer": HEADER
    + A
    + "# second batch, rerun\n"
    + B
    + "Total,10.5,7.5,15.25,\nSigned off,,,,\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_reads_like_the_clean_file(read, form):
    pd.testing.assert_frame_equal(read(FORMS[form]), read(CLEAN))


@pytest.mark.parametrize("name", ["NA", "2023"])
def test_names_that_look_like_values_lose_to_no_title(read, name):
    text = f"Audit,First quarter,Ward A,\nobserved,lower,upper,{name}\n7,4,9,140\n8,4,9,135\n"
    assert read(text, level=0.8)[name].tolist() == [140, 135]


def test_notes_and_totals_are_counted(read):
    assert read(FORMS["comments and a footer"]).attrs["left_out"] == {"lines of comments or totals": 3}


@pytest.mark.parametrize(
    "text",
    [
        "assay,observed,lower,upper\ntotal,7,4,9\nfree,1,0.5,2\ntotal,8,4,9\n",
        "method,observed,lower,upper\nold,7,4,9\nnew,7,5,9\naverage,7,4.5,9\n",
        "patient,observed,lower,upper\n#1,7,4,9\n# 2,7,4,9\nC,,,\n",
        "observed,lower,upper\n7,4,9\nNA,NA,NA\n7,4,9\n",
        "observed,lower,upper,note\n7,4,9\n7,4,9,late\n7,4,9\n",
    ],
)
def test_rows_that_only_look_like_clutter_are_kept(read, text):
    assert len(read(text, level=0.8)) == 3


def test_line_numbers_count_titles_blank_rows_and_lines_within_quotes(read):
    text = (
        'Audit\n\nnote,"observed\n(mg/L)",lower,upper\n"seen, late,\n\nagain, twice",7,4,9\n\n,,,\nok,7,9,4\n'
    )
    with pytest.raises(ValueError, match="At line 10, lower 9 is above upper 4"):
        read(text, level=0.8)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + A + "B,3,3,5,6,0.8\n" + A, "line 3, there are 6 cells for 5 names.*decimal comma"),
        (HEADER + "B,3,3,5,6,0.8\n", "line 2, there are 6 cells"),
        (HEADER + A + "B,3,6,0.8\n" + A, "line 3, there are 4 cells"),
        ((HEADER + A + "B,3,6,0.8\n" + A).replace(",", " "), "line 3, there are 4 cells"),
        ("observed,lower,upper,\n7,4,9,\n7,4,5,9\n", "line 3, there is a cell beyond"),
        (HEADER + A + '"' + B + A, "line 3, a quote"),
        (HEADER + A + 'B,3,3.5,6,"0.8\n', "line 3, a quote"),
        (HEADER + A + '",3,2,6,0.8\n",4,2,6,0.8\n', "line 3, a quote"),
        (HEADER + '"' + A * 20_000, "line 2, a quote"),
        (HEADER, "no rows below the column names in line 1"),
        ("TABLE NO. 1\n ID DV\n 1 2\nTABLE NO. 2\n ID CL\n 1 3\n", "line 4, a table with other columns"),
    ],
    ids=lambda value: value[-30:],
)
def test_rows_whose_cells_may_have_slipped_are_refused(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


labels = st.text('ab7 ,;|"é=<', min_size=1, max_size=6).map(lambda text: f"w{text}.")
amounts = st.floats(-900, 900).map(lambda value: round(value, 2))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    rows=st.lists(st.tuples(labels, amounts, amounts, amounts), min_size=1, max_size=8),
    separator=st.sampled_from(",;\t|"),
    mark=st.sampled_from(".,"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    gap=st.sampled_from(["", "\n"]),
)
def test_any_dialect_gives_back_what_was_written(saved, rows, separator, mark, quoting, gap):
    rows = [[ward, y, min(a, b), max(a, b)] for ward, y, a, b in rows if y != -99]
    rows.append(["last", -1.5, 2, 3])
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\n" + gap)
    writer.writerow(["ward", "observed", "lower", "upper"])
    writer.writerows([ward, *(str(x).replace(".", mark) for x in numbers)] for ward, *numbers in rows)
    table = ck.read_forecasts(saved(text.getvalue()), level=0.8)
    assert table.drop(columns="level").to_numpy().tolist() == rows


@pytest.mark.parametrize("title", ["", "Audit\n"])
def test_a_large_file_is_checked_as_well_when_pandas_reads_it_in_pieces(read, title):
    half, line = A * 160_000, 160_002 + len(title.split())
    table = read(title + HEADER + half + '"two\nlines",<2,1,6,0.8\n' + half)
    assert len(table) == 320_001 and table["censored"].to_numpy().nonzero()[0].tolist() == [160_000]
    for row, cells in [("B,3,6,0.8\n", 4), ("B,3,3,5,6,0.8\n", 6)]:
        with pytest.raises(ValueError, match=f"line {line}, there are {cells} cells"):
            read(title + HEADER + half + row + half)
