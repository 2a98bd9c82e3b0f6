"""The checks, slips and hints of the exercises: `lesson03.questions()` holds "3.1", "3.2", ...

A question's text and model answer are in its solution notebook.
"""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from ..answers import Question

LESSONS = [int(m.name.removeprefix("lesson")) for m in iter_modules(__path__) if m.name.startswith("lesson")]


@cache
def of_lesson(lesson: int) -> dict[str, Question]:
    """A lesson's questions by id."""
    if lesson not in LESSONS:
        raise ValueError(f"Lesson {lesson!r} has no exercises. These do: {', '.join(map(str, LESSONS))}.")
    questions: dict[str, Question] = import_module(f".lesson{lesson:02d}", __name__).questions()
    return questions


def find(exercise: str) -> Question:
    """The question with this id."""
    lesson = exercise.partition(".")[0]
    questions = of_lesson(int(lesson)) if lesson.isdecimal() else {}
    if exercise not in questions:
        known = ", ".join(questions) or 'like "3.1"'
        raise ValueError(f"There is no exercise {exercise!r}. The ids are {known}.")
    return questions[exercise]
