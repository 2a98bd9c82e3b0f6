import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibkit.stats.grouped import GroupSums


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(-50, 99)), max_size=30))
def test_sums_agree_with_bincount_also_for_empty_groups(pairs):
    group, values = np.array(sorted(pairs), dtype=np.intp).reshape(-1, 2).T
    total = GroupSums(group, 7)
    assert total(values).tolist() == np.bincount(group, values, 7).tolist()
    assert total.k.tolist() == np.bincount(group, minlength=7).tolist()


def test_patients_out_of_order_are_refused():
    with pytest.raises(ValueError, match="order of their groups"):
        GroupSums(np.array([1, 0]), 2)
