"""Random inputs for the property tests."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st

levels = st.sampled_from([0.5, 0.8, 0.9, 0.95, 0.123])


@st.composite
def counts(draw, most=500):
    total = draw(st.integers(1, most))
    return draw(st.integers(0, total)), total


@st.composite
def tables(draw):
    """Skewed outcomes and lopsided intervals in quarters (so that sums are exact and ties occur)."""
    n = draw(st.integers(1, 60))
    random = np.random.RandomState(draw(st.integers(0, 2**32 - 1)))
    lower = random.randint(4, 40, n) / 4
    return pd.DataFrame(
        {
            "patient": random.randint(draw(st.integers(1, 25)), size=n),
            "ward": random.choice(["a", "b", "c"], n),
            "observed": np.round(4 * random.lognormal(2, 0.5, n)) / 4,
            "lower": lower,
            "upper": lower + random.randint(0, 40, n) / 4,
            "level": draw(levels),
        }
    )
