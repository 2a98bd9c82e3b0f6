"""The kinds of question, and how each judges a learner's answer.

A slip is a likely wrong answer with its own message. No message gives the right answer away.
"""

import re
import reprlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stdout
from copy import deepcopy
from dataclasses import KW_ONLY, dataclass
from io import StringIO
from typing import Any, Literal

import numpy as np

from ..stats.arrays import Floats

Status = Literal["not attempted", "wrong", "right"]
Verdict = tuple[Status, str]

BLANK: Verdict = ("not attempted", "Replace the three dots with your answer and run the cell again.")
TYPED_NUMBER = re.compile(r"([-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?)\s*(%?)\s*(\D*)", re.IGNORECASE)


class Unreadable(Exception):
    """An answer that is not of the kind asked for. The message says what to hand in."""


@dataclass(frozen=True)
class Number:
    """A question whose answer is a number, or several in order.

    Parameters
    ----------
    explanation
        Said with a right answer.
    slips
        (wrong value, what went wrong).
    kind
        A "fraction" may be typed as "85%". A "count" must be exact. Others may be rounded to two
        significant digits.
    tolerance
        The error allowed in a number that is read off a figure or simulated.
    """

    answer: Any
    explanation: str
    _: KW_ONLY
    hints: Sequence[str]
    slips: Sequence[tuple[Any, str]] = ()
    kind: Literal["quantity", "fraction", "count"] = "quantity"
    unit: str = ""
    tolerance: float = 0

    def judge(self, answer: Any) -> Verdict:
        """Say whether the answer is right, and if not, what may have gone wrong."""
        if is_blank(answer):
            return BLANK
        right = np.ravel(self.answer).astype(float)
        given = self._read(answer, len(right))
        # The nearest match wins, so that a slip close to the right answer is still told apart.
        candidates: list[tuple[Floats, Verdict]] = [(right, ("right", self.explanation))]
        candidates += [(np.ravel(value).astype(float), ("wrong", why)) for value, why in self.slips]
        matches = [(v, verdict) for v, verdict in candidates if self._matches(given, v).all()]
        if matches:
            return min(matches, key=lambda match: round(float(np.abs(match[0] - given).sum()), 9))[1]

        if self.kind == "fraction" and (np.abs(given) >= 2).any():
            return "wrong", "That looks like a percentage. Give a fraction, such as 0.25 for 25%."
        if self.kind != "count" and self._matches(given, right, digits=1).all():
            return "wrong", "That is rounded too far to tell. Give at least two significant digits."
        if len(right) > 1 and self._matches(given[::-1], right).all():
            return "wrong", "Check the order of your numbers."
        if len(right) > 1 and (good := self._matches(given, right)).any():
            return "wrong", f"Number {good.argmin() + 1} of the {len(right)} is not right. Go over that one."
        return "wrong", "That is not it. Go over your steps, or ask for a hint."

    def _read(self, answer: Any, wanted: int) -> Floats:
        if isinstance(answer, set | Mapping) or callable(answer):
            raise Unreadable(f"This question asks for {_count(wanted)}, not a {type(answer).__name__}.")
        items = np.ravel(np.asarray(answer, dtype=object))
        if len(items) != wanted:
            raise Unreadable(f"This question asks for {_count(wanted)}, and you gave {len(items)}.")
        given = np.array([self._read_one(item) for item in items])
        if not np.isfinite(given).all():
            raise Unreadable("That is NaN or infinite. Look for a missing value or a division by zero.")
        return given

    def _read_one(self, item: Any) -> float:
        if not isinstance(item, str):
            try:
                return float(item)
            except (TypeError, ValueError):
                raise Unreadable(f"{reprlib.repr(item)} is not a number.") from None
        if not (typed := TYPED_NUMBER.fullmatch(item.strip().replace("−", "-"))):
            raise Unreadable(f"{reprlib.repr(item)} is not a number. Give just the number, such as 0.25.")
        digits, percent, unit = typed.groups()
        if (percent and self.kind != "fraction") or (unit and unit.lower() != self.unit.lower()):
            wanted = f"a number in {self.unit}" if self.unit else "a plain number"
            raise Unreadable(f"The answer is not in {(percent + unit).strip()}. Give {wanted}.")
        return float(digits.replace(",", ".")) / (100 if percent else 1)

    def _matches(self, given: Floats, value: Floats, digits: int = 2) -> Any:
        """Per number, whether `given` is `value`, perhaps rounded, keeping at least `digits` digits."""
        if given.shape != value.shape:
            return np.zeros(1, dtype=bool)
        error = np.abs(given - value)
        close = error <= self.tolerance + 1e-9
        if self.kind == "count":
            return close
        close |= error <= 0.002 * np.abs(value)  # rounding on the way, such as z = 1.96
        for decimals in range(7):
            step = 10.0**-decimals
            on_grid = np.abs(given - given.round(decimals)) < 1e-12
            close |= (
                on_grid & (error <= step / 2 + 1e-12) & (np.abs(value) >= 0.95 * step * 10 ** (digits - 1))
            )
        return close


@dataclass(frozen=True)
class Choice:
    """A judgement question. `reasons` says of every option why it is right or wrong."""

    answer: str
    reasons: Mapping[str, str]
    _: KW_ONLY
    hints: Sequence[str]

    @property
    def slips(self) -> list[tuple[str, str]]:
        """The wrong options with their reasons."""
        return [(option, why) for option, why in self.reasons.items() if option != self.answer]

    def judge(self, answer: Any) -> Verdict:
        """Give the reason that belongs to the chosen option."""
        if is_blank(answer):
            return BLANK
        for option, why in self.reasons.items():
            if isinstance(answer, str) and answer.strip(" ().\"'").lower() == option.lower():
                return "right" if option == self.answer else "wrong", why
        options = ", ".join(f'"{option}"' for option in self.reasons)
        raise Unreadable(f"Answer with one of {options}, in quotes.")


@dataclass(frozen=True)
class Function:
    """The learner writes a function. It must agree with `answer` on `cases`, each a tuple of arguments.

    `slips` are (wrong function, what went wrong).
    """

    answer: Callable[..., Any]
    explanation: str
    _: KW_ONLY
    cases: Sequence[tuple[Any, ...]]
    hints: Sequence[str]
    slips: Sequence[tuple[Callable[..., Any], str]] = ()

    def judge(self, answer: Any) -> Verdict:
        """Try the function on cases that the learner has not seen."""
        if is_blank(answer):
            return BLANK
        if not callable(answer):
            raise Unreadable("Hand in the function itself: its name, without brackets after it.")
        results = []
        for case in self.cases:
            with redirect_stdout(StringIO()) as printed:
                try:
                    result = _call(answer, case)
                except (Exception, SystemExit) as error:
                    return "wrong", f"Given {_short(case)}, it raised {type(error).__name__}: {error}"
            if result is Ellipsis:
                return BLANK
            if result is None:
                did = "prints its result but returns nothing" if printed.getvalue() else "returns nothing"
                return "wrong", f"Your function {did}. End it with a return statement."
            results.append(result)

        def disagreements(function: Callable[..., Any]) -> list[int]:
            return [i for i, case in enumerate(self.cases) if not _same(results[i], _call(function, case))]

        if not (wrong := disagreements(self.answer)):
            return "right", self.explanation
        for slip, why in self.slips:
            if not disagreements(slip):
                return "wrong", why
        case, result = self.cases[wrong[0]], results[wrong[0]]
        wanted = np.size(_call(self.answer, case))
        shape = (
            "" if np.size(np.asarray(result, dtype=object)) == wanted else f" It should be {_count(wanted)}."
        )
        return "wrong", f"Given {_short(case)}, it returned {_short(result)}, which is not right.{shape}"


Question = Number | Choice | Function


def judge(question: Question, answer: Any) -> Verdict:
    """Judge any answer at all. A learner's mistake never raises."""
    try:
        return question.judge(answer)
    except Unreadable as error:
        return "wrong", str(error)
    except Exception:  # an object that cannot even be turned into numbers or text
        return "wrong", f"That {type(answer).__name__} cannot be read as an answer to this question."


def is_blank(answer: Any) -> bool:
    """Whether the answer is still the placeholder."""
    if isinstance(answer, tuple | list):
        return any(item is Ellipsis for item in answer)
    return answer is Ellipsis or answer is None or (isinstance(answer, str) and not answer.strip(" ."))


def _call(function: Callable[..., Any], case: tuple[Any, ...]) -> Any:
    with np.errstate(all="ignore"):
        return function(*deepcopy(case))


def _same(result: Any, expected: Any) -> bool:
    try:
        a, b = np.ravel(np.asarray(result, dtype=float)), np.ravel(np.asarray(expected, dtype=float))
    except (TypeError, ValueError):
        return False
    return a.shape == b.shape and np.allclose(a, b, rtol=1e-3, atol=1e-4, equal_nan=True)


def _count(n: int) -> str:
    return "one number" if n == 1 else f"{n} numbers"


def _short(value: Any) -> str:
    if hasattr(value, "columns"):
        return f"a table of {len(value)} rows"
    if isinstance(value, tuple):
        return f"({', '.join(map(_short, value))})"
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list):
        return f"[{', '.join(map(_short, value[:8]))}{', ...' * (len(value) > 8)}]"
    return f"{value:.5g}" if isinstance(value, float) else reprlib.repr(value)
