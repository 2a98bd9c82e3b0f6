import asyncio

import pytest

import calibkit as ck
from calibkit.learning.controls import neighbours


def recording(control, **options):
    """An explorer, and the values that it has drawn so far."""
    drawn = []

    def draw(ax, n):
        drawn.append(n)
        ax.plot([0, n], [0, 1])
        ck.plot.frame(ax, xlim=(0, 10))
        return f"{1 / (n - 9):.3f} at {n}"

    return ck.Explorer(draw, {"n": control}, **options), drawn


def walk(explorer, *values, pause=0.1):
    """Move the control as in a kernel, whose event loop runs between the moves."""

    async def moves():
        for value in values:
            explorer.controls["n"].value = value
            await asyncio.sleep(pause)

    asyncio.run(moves())


def test_the_next_picture_is_ready_and_is_the_one_that_would_have_been_drawn():
    explorer, drawn = recording(ck.controls.slider("n", 1, 0, 10), ahead=True)
    walk(explorer, 2)
    assert (drawn, explorer.caption) == ([1, 2, 3], "-0.143 at 2")
    explorer.controls["n"].value = 3
    assert drawn == [1, 2, 3]
    plain, _ = recording(ck.controls.slider("n", 3, 0, 10))
    assert (explorer.image.value, explorer.caption) == (plain.image.value, plain.caption)


def test_the_figure_and_the_stored_picture_are_never_those_drawn_ahead():
    explorer, _ = recording(ck.controls.slider("n", 1, 0, 10), ahead=True)
    plain, _ = recording(ck.controls.slider("n", 2, 0, 10))
    walk(explorer, 2)
    assert explorer._repr_mimebundle_()[0]["image/png"] == plain._repr_mimebundle_()[0]["image/png"]
    walk(explorer, 5)
    assert explorer.figure.axes[0].lines[0].get_xdata()[1] == 5


def test_unless_it_is_asked_for_nothing_is_drawn_ahead_or_remembered():
    explorer, drawn = recording(ck.controls.slider("n", 1, 0, 10))
    walk(explorer, 2, 1)
    assert drawn == [1, 2, 1]


def test_a_drag_is_not_held_up_by_drawing_ahead(monkeypatch):
    monkeypatch.setattr("calibkit.learning.explorer.PAUSE", 60)  # longer than any machine takes over a move
    explorer, drawn = recording(ck.controls.slider("n", 1, 0, 10), ahead=True)
    walk(explorer, 3, 5, 7, pause=0)
    assert drawn == [1, 3, 5, 7]


def test_a_fault_one_step_ahead_shows_only_when_the_control_gets_there():
    explorer, drawn = recording(ck.controls.slider("n", 7, 0, 10), ahead=True)
    walk(explorer, 8)
    assert 9 in drawn and explorer.caption == "-1.000 at 8"
    with pytest.raises(ZeroDivisionError):
        explorer.controls["n"].value = 9
    assert "ZeroDivisionError" in explorer.caption


def test_a_fraction_from_the_browser_finds_its_frame():
    explorer, drawn = recording(ck.controls.slider("n", 0.1, 0, 1, 0.1), ahead=True)
    walk(explorer, 0.2, 0.1 + 0.2)
    assert drawn == [0.1, 0.2, 0.3, 0.4]


@pytest.mark.parametrize(
    ("control", "expected"),
    [
        (ck.controls.slider("", 0, 0, 10, 5), [5]),
        (ck.controls.steps("", 20, [10, 20, 60]), [60, 10]),
        (ck.controls.menu("", "b", [("A", "a"), ("B", "b")]), ["a"]),
        (ck.controls.new_sample(), [1]),
    ],
)
def test_neighbours(control, expected):
    assert neighbours(control) == expected


def test_a_detached_explorer_draws_nothing_and_keeps_its_links():
    explorer = ck.explore.coverage_uncertainty()
    before = explorer.caption
    explorer.detach()
    explorer.controls["total"].value = 10
    assert explorer.caption == before and explorer.values == {"covered": 10, "total": 10}
