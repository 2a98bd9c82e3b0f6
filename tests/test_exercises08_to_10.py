"""Likely wrong answers to exercises 08 to 10, as a student would type them, and the reply to each."""

import pytest
from scipy import stats

import calibkit as ck

pytestmark = pytest.mark.usefixtures("fresh_kernel")


@pytest.mark.parametrize(
    ("exercise", "answer", "reply"),
    [
        ("8.3", (164, 188), "the two counts"),
        ("9.3", (299, 120), "90% intervals"),
        ("9.3", (33, 14), "is the power"),
        ("9.7", 1.98, "divides by K"),
        ("9.7", 1.18, "has a penalty too"),
        ("9.7", 3.18, "20 only at 90%"),
        ("10.2", (144, 29), "both methods"),
        ("10.3", 0.68, "both methods"),
        ("10.6", (1.09, 0.99, 1.23), "the ratio"),
        ("10.6", (1.4, -0.1, 2.9), "two decimals"),
        ("10.6", "1.4 (-0.1 to 2.8)", "two decimals"),
    ],
)
def test_a_likely_slip_is_named(exercise, answer, reply):
    result = ck.check(exercise, answer)
    assert not result and reply in result.message


@pytest.mark.parametrize("answer", [(1.4, -0.3, 4.0), (1.4, -0.3, 3.0), (1.4, -0.8, 3.5)])
def test_an_interval_over_patients_may_have_one_decimal(answer):
    assert ck.check("10.6", answer)


def test_87_or_fewer_of_100_happens_in_one_calibrated_study_in_five():
    assert "one study in five" in ck.check("9.9", "C").message
    assert round(1 / stats.binom.cdf(87, 100, 0.9)) == 5
