import numpy as np
import pandas as pd
import pytest
import scoringrules
from hypothesis import given
from hypothesis import strategies as st
from strategies import tables

import calibkit as ck


def arrays(table):
    return [table[name].to_numpy() for name in ("observed", "lower", "upper")]


def test_a_value_on_a_bound_is_covered():
    assert ck.covered([1, 3, 0.999, 3.001], 1, 3).tolist() == [True, True, False, False]
    assert ck.interval_score([1, 3], 1, 3, level=0.9).tolist() == [2, 2]


@given(tables())
def test_the_score_agrees_with_scoringrules(table):
    level = table.level[0]
    expected = scoringrules.interval_score(*arrays(table), 1 - level)
    np.testing.assert_allclose(ck.interval_score(*arrays(table), level=level), expected)


@given(tables())
def test_a_penalty_is_paid_exactly_for_a_miss_and_on_its_side(table):
    y, lower, upper = arrays(table)
    parts = ck.score_parts(y, lower, upper, level=table.level[0])
    assert ((parts.below > 0) == (y < lower)).all() and ((parts.above > 0) == (y > upper)).all()
    assert ((parts.score == parts.width) == ck.covered(y, lower, upper)).all()


@given(tables(), st.integers(-100, 100), st.sampled_from([0.25, 3, 1000]))
def test_a_change_of_unit_scales_the_score_and_leaves_coverage(table, shift, scale):
    moved = [scale * values + shift for values in arrays(table)]
    assert ck.coverage(*moved) == ck.coverage(*arrays(table))
    expected = scale * ck.interval_score(*arrays(table), level=0.8)
    np.testing.assert_allclose(ck.interval_score(*moved, level=0.8), expected)


def test_an_open_interval_has_an_infinite_score():
    assert ck.interval_score(5, [1, -np.inf], [np.inf, 4], level=0.9).tolist() == [np.inf, np.inf]


def test_small_integer_types_do_not_wrap_around():
    y, lower, upper = (np.array([value], dtype=np.uint8) for value in (10, 100, 200))
    assert ck.interval_score(y, lower, upper, level=0.9).tolist() == [1900]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, np.nan], [0, 0], [2, 2]), "position 1, observed is missing"),
        (([1, 1], [0, None], [2, 2]), "position 1, lower is missing"),
        ((np.ma.array([1, 1], mask=[0, 1]), 0, 2), "position 1, observed is missing"),
        (([1, 1], [0], [2, 2]), r"observed has shape \(2,\), lower has shape \(1,\)"),
        ((np.ones((2, 1)), [0, 0], [2, 2]), r"shape \(2, 1\)"),
        ((pd.Series([1, 2]), pd.Series([0, 0], index=[1, 0]), 3), "different indexes"),
        (([], [], []), "empty"),
        (([1, 1], [0, 22], [2, 18]), "position 1, lower 22 is above upper 18"),
        ((np.inf, 0, np.inf), "must be finite"),
        ((1, np.inf, np.inf), "Only lower may be -inf"),
        ((["high"], 0, 1), "numbers only"),
    ],
)
def test_bad_arrays_are_refused_with_the_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        ck.coverage(*arguments)
    with pytest.raises(ValueError, match=message):
        ck.interval_score(*arguments, level=0.9)


@pytest.mark.parametrize(
    ("level", "message"), [(90, "write 0.9"), (0, "got 0"), (1, "got 1"), ("90%", "one number")]
)
def test_a_bad_level_is_refused_with_the_remedy(level, message):
    with pytest.raises(ValueError, match=message):
        ck.interval_score(1, 0, 2, level=level)
