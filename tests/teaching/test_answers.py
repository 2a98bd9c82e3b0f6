import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import calibkit as ck
from calibkit.teaching.answers import Number, judge


@pytest.mark.parametrize(
    "answer", [0.83, 0.833, "0.833", "0,83", "83.3%", " 83 % ", np.float32(25 / 30), pd.Series([25 / 30])]
)
def test_a_right_answer_in_any_usual_form_is_right(answer):
    assert ck.check("1.1", answer)


@pytest.mark.parametrize(
    ("exercise", "answer", "message"),
    [
        ("1.1", 83.3, "percentage"),
        ("1.1", 0.8, "rounded too far"),
        ("1.1", 0.84, "not it"),
        ("1.1", "85%", "not it"),
        ("1.1", "0.83 mg", "not in mg"),
        ("1.1", pd.Series([True, False]), "one number, and you gave 2"),
        ("1.3", (0.927, 0.664), "order"),
        ("1.3", (0.664, 0.99), "Number 2 of the 2"),
        ("1.4", 3, "in quotes"),
        ("1.6", 0.5, "function itself"),
        ("1.6", lambda *_: print(0.5), "prints its result but returns nothing"),
        ("1.6", lambda *_: None, "returns nothing"),
        ("1.6", lambda y, low, high: low <= y <= high, "raised ValueError"),
        ("1.7", lambda *_: 0.5, "should be 2 numbers"),
    ],
)
def test_a_wrong_answer_gets_a_helpful_reply(exercise, answer, message):
    reply = ck.check(exercise, answer)
    assert reply.status == "wrong" and message in reply.message


@given(st.floats(0.001, 99), st.integers(2, 6))
def test_rounding_to_two_or_more_digits_is_right_and_a_tenth_off_is_not(value, digits):
    question = Number(value, "", hints=[])
    assert judge(question, float(f"{value:.{digits}g}"))[0] == "right"
    assert judge(question, value * 1.1)[0] == "wrong"


def test_a_count_must_be_exact():
    assert [judge(Number(1000, "", kind="count", hints=[]), n)[0] for n in (1000, 1001)] == ["right", "wrong"]


def test_a_function_that_changes_its_arguments_does_not_spoil_the_next_try():
    assert not ck.check("1.6", lambda observed, *_: observed.fill(0) or 0)
    assert ck.check("1.6", ck.coverage)


def test_the_learners_text_stays_text():
    assert "<img" not in ck.check("1.1", "<img>")._repr_html_()


def test_hints_come_in_turn_and_start_again():
    assert sorted(ck.hint("1.2").heading[:6] for _ in range(4)) == ["Hint 1"] * 2 + ["Hint 2"] * 2


def test_the_tally_counts_the_latest_result_of_each_check():
    for i in range(1, 11):
        ck.check(f"1.{i}", ...)
    for exercise, answer in [("1.1", 0), ("1.1", 25 / 30), ("1.4", "C"), ("1.4", "A")]:
        ck.check(exercise, answer)
    assert repr(ck.tally(1)).startswith(
        "1 of 10 checks passed in this run. Not yet: 1.4. Not attempted: 1.2,"
    )


def test_an_unknown_exercise_lists_the_known_ones():
    with pytest.raises(ValueError, match=r"no exercise '1\.99'. The ids are 1\.1, "):
        ck.check("1.99", 1)
