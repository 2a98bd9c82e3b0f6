import pandas as pd
import pytest

import calibkit as ck


def test_samples_are_marked_by_result_and_hollow_until_seen():
    ax = ck.plot.patient_timeline(ck.pk.newborn_timeline(18, samples=2))
    marks = {
        y: (line.get_marker(), line.get_markerfacecolor() == "white")
        for line in ax.lines
        if line.get_linestyle() == "None"
        for y in line.get_ydata()
    }
    assert marks == {21.9: ("o", False), 25.9: ("X", False), 28.9: ("X", True), 6.7: ("X", True)}


def test_doses_are_in_the_legend_only_if_there_are_any():
    for timeline, dosed in ((ck.pk.newborn_timeline(1), True), (ck.pk.virtual_timeline(), False)):
        ax = ck.plot.patient_timeline(timeline)
        assert ("Dose (mg/kg)" in ax.get_legend_handles_labels()[1]) == dosed
        assert ax.get_ylim()[1] > timeline.upper.max()


def test_a_table_is_refused():
    with pytest.raises(ValueError, match="newborn_timeline"):
        ck.plot.patient_timeline(pd.DataFrame())
