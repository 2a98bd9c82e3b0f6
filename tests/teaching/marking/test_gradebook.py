import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibkit.teaching.marking.gradebook import gradebook, read_scores, students_of, to_csv


@pytest.mark.parametrize(
    ("file", "student"),
    [
        ("Zoë O'Neil_4471_assignsubmission_file/03_interval_score.ipynb", "Zoë O'Neil"),
        ("week 1/Zoë Ray_4471_assignsubmission_file_/sub/ray_1_2_3.ipynb", "Zoë Ray"),
        ("Zoë Ray_4471_assignsubmission_file_03.ipynb", "Zoë Ray"),
        ("Default group_assignsubmission_file/03.ipynb", "Default group"),
        ("rayzoë_512_90341_03_interval_score-1.ipynb", "rayzoë"),
        ("rayzoë_LATE_512_90341_03_1_2_score.ipynb", "rayzoë"),
        ("rayzoë_512_text.html", "rayzoë"),
        ("Week_1_2_z.ray_attempt_2027-01-05-09-30-00_03_interval_score.ipynb", "z.ray"),
        ("zoe/exercises/03_interval_score.ipynb", "zoe"),
        ("zoe.ray.ipynb", "zoe.ray"),
    ],
)
def test_the_student_is_read_from_the_layout(file, student):
    assert students_of([file]) == {file: student}


def test_namesakes_stay_apart_and_a_new_moodle_id_is_the_same_student():
    def scores(*ids):
        return {f"{name}_{id}_assignsubmission_file/a.ipynb": str(id) for name, id in ids}

    assert gradebook([("01", scores(("Li", 1), ("Li", 2), ("Al", 3))), ("02", scores(("Al", 9)))]) == [
        ["student", "01", "02"],
        ["Al", "3", "9"],
        ["Li (1)", "1", ""],
        ["Li (2)", "2", ""],
    ]


SCORES = st.dictionaries(st.text('ab=-é ,"\r\n/', min_size=1), st.sampled_from(["", "0", "7"]))


@given(SCORES)
def test_scores_are_read_as_they_were_written(tmp_path_factory, scores):
    path = tmp_path_factory.getbasetemp() / "marks.csv"
    path.write_bytes(to_csv([("file", "score"), *scores.items()]))
    assert read_scores(path) == scores


@given(SCORES, SCORES)
def test_marking_one_set_changes_no_mark_of_another(first, second):
    def marks(book):
        return {row[0]: row[1] for row in book[1:] if row[1]}

    assert marks(gradebook([("01", first), ("02", second)])) == marks(gradebook([("01", first)]))


def test_the_latest_score_counts_even_if_it_is_lower():
    runs = [("01", {"al.ipynb": score}) for score in ("4", "9", "6", "")]
    assert gradebook(runs) == [["student", "01"], ["al", "6"]]


@pytest.mark.parametrize("name", ["=A1", "+1", "-1", "@A1", " =A1"])
def test_no_name_is_a_formula(name):
    assert to_csv([(name, "a=b")]) == f"'{name},a=b\r\n".encode()
