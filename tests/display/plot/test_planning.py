import pytest

import calibkit as ck


def test_each_curve_is_the_power_at_its_true_coverage():
    options = {"level": 0.95, "significance": 0.1, "design_effect": 1.5}
    ax = ck.plot.power_curve([0.8, 0.9], up_to=150, **options)
    for line, rate in zip(ax.lines[:2], [0.8, 0.9], strict=True):
        assert line.get_xdata().tolist() == list(range(1, 151))
        assert line.get_ydata() == pytest.approx(ck.power(range(1, 151), rate, **options))
        assert line.get_label() == f"True coverage {rate:.0%}"
    assert ax.get_xlabel() == "Forecasts"


def test_a_huge_study_is_drawn_from_a_bounded_number_of_sizes():
    sizes = ck.plot.power_curve(0.899, level=0.9, up_to=10**7).lines[0].get_xdata()
    assert len(sizes) <= 2000 and sizes[-1] == 10**7


@pytest.mark.parametrize(
    ("rates", "up_to", "message"), [([], 100, "from 1 to 6"), (0.8, 0, "up_to"), (80, 100, "write 0.8")]
)
def test_bad_input_is_refused(rates, up_to, message):
    with pytest.raises(ValueError, match=message):
        ck.plot.power_curve(rates, level=0.9, up_to=up_to)
