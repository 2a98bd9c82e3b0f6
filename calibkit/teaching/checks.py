"""`check`, `hint` and `tally`: the replies that the exercise notebooks show."""

from collections import Counter
from dataclasses import dataclass
from html import escape
from typing import Any

from .answers import Question, Status, judge
from .questions import find, of_lesson

LOOKS = {"right": ("✓", "#009E73"), "wrong": ("✗", "#D55E00"), "not attempted": ("○", "#888888")}
HEADINGS = {"right": "Right", "wrong": "Not yet", "not attempted": "Not attempted"}

_results: dict[str, Status] = {}  # the latest result of each check in this kernel
_hints_given: Counter[str] = Counter()


@dataclass(frozen=True, repr=False)
class Reply:
    """A heading and a message, shown as a coloured box in a notebook. True only for a right answer."""

    heading: str
    message: str
    status: Status | None = None

    def __bool__(self) -> bool:
        return self.status == "right"

    def __repr__(self) -> str:
        return f"{self.heading} {self.message}"

    def _repr_html_(self) -> str:
        colour = LOOKS[self.status][1] if self.status else "#0072B2"
        box = f"border-left: 4px solid {colour}; padding: 4px 10px; line-height: 1.4; max-width: 760px"
        text = f"<b>{escape(self.heading)}</b> {escape(self.message)}"
        return f'<div class="mathjax_ignore" style="{box}">{text}</div>'


def respond(question: Question, answer: Any, name: str = "") -> Reply:
    """Judge an answer to any question. `name` goes in the heading."""
    status, message = judge(question, answer)
    heading = f"{LOOKS[status][0]} {name + ': ' if name else ''}{HEADINGS[status]}."
    return Reply(heading, message, status)


def check(exercise: str, answer: Any = None) -> Reply:
    """Check an answer. The reply's `status` is "not attempted", "wrong" or "right".

    Examples
    --------
    >>> check("1.1", 25 / 30).status, check("1.1", 83.3).status, check("1.1", ...).status
    ('right', 'wrong', 'not attempted')
    """
    exercise = str(exercise)
    reply = respond(find(exercise), answer, exercise)
    _results[exercise] = reply.status or "not attempted"
    return reply


def hint(exercise: str, number: int | None = None) -> Reply:
    """The next hint for an exercise, or the one with this number. Each says more than the last."""
    exercise = str(exercise)
    hints = find(exercise).hints
    if number is None:
        _hints_given[exercise] += 1
        number = (_hints_given[exercise] - 1) % len(hints) + 1
    number = min(max(number, 1), len(hints))
    more = " (Run this again for the next hint.)" if number < len(hints) else ""
    return Reply(f"Hint {number} of {len(hints)} for {exercise}.", hints[number - 1] + more)


def tally(lesson: int) -> Reply:
    """How many of a lesson's checks have passed since the kernel started."""
    status = {exercise: _results.get(exercise, "not attempted") for exercise in of_lesson(lesson)}
    passed = list(status.values()).count("right")
    left = [
        f"{HEADINGS[kind]}: {', '.join(exercises)}."
        for kind in ("wrong", "not attempted")
        if (exercises := [exercise for exercise in status if status[exercise] == kind])
    ]
    heading = f"{passed} of {len(status)} checks passed in this run."
    return Reply(heading, " ".join(left) or "That is all of them.", None if left else "right")
