"""Timings in JupyterLab: from a key press to the new picture, and Run All."""

import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import nbformat
from lab import NOTEBOOK, Lab, chromium, server

import calibkit as ck

PRESSES = 22

OURS = "import calibkit as ck\nck.explore.{name}()"
INTERACT = """
import calibkit as ck, ipywidgets, matplotlib.pyplot as plt
explorer = ck.explore.{name}()
key, slider = next(iter(explorer.controls.items()))
slider.unobserve_all("value")
others = {{name: value for name, value in explorer.values.items() if name != key}}

@ipywidgets.interact(value=slider)
def show(value):
    axes = ck.plot.panels(explorer.panels, height=explorer.height)
    caption = explorer.draw(*axes, **others, **{{key: value}})
    plt.show()
    print(caption)
"""

# Keeps the time of each key press and of each picture that has finished loading.
WATCH = f"""() => {{
    window.presses = []; window.pictures = [];
    if (window.watching) return;
    window.watching = true;
    document.addEventListener("keydown", event => presses.push(event.timeStamp), true);
    document.addEventListener("load", event => {{
        if (event.target.matches('{NOTEBOOK} img')) pictures.push(performance.now());
    }}, true);
}}"""


@contextmanager
def open_lab():
    with tempfile.TemporaryDirectory() as folder:
        course = Path(folder, "course")
        with server(course) as address, chromium() as browser:
            yield Lab(browser, address), course


def start(lab, path, source):
    cells = [nbformat.v4.new_code_cell(source)]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), path)
    lab.open(path.name)
    lab.run_all()
    lab.find("img").first.wait_for()
    lab.find(".noUi-handle").first.focus()
    lab.page.wait_for_timeout(1000)


def press_to_picture(page):
    """The median milliseconds, stepping right and left in turn."""
    times = []
    for i in range(PRESSES):
        page.evaluate(WATCH)
        page.keyboard.press("ArrowLeft" if i % 2 else "ArrowRight")
        page.wait_for_function("pictures.length > 0", polling=100, timeout=20_000)
        times.append(page.evaluate("pictures[0] - presses[0]"))
        page.wait_for_timeout(150)
    return median(times[2:])


def after_a_held_key(page):
    """Milliseconds from the last of 60 presses, at a keyboard's 30 a second, to the last picture."""
    page.evaluate(WATCH)
    for i in range(60):
        page.keyboard.press("ArrowLeft" if i // 5 % 2 else "ArrowRight")
        time.sleep(0.025)
    page.wait_for_timeout(2000)
    return max(0, page.evaluate("pictures.at(-1) - presses.at(-1)"))


def key_presses():
    with open_lab() as (lab, course):
        for name in ck.explore.__all__:
            start(lab, course / f"{name}.ipynb", OURS.format(name=name))
            ours, settle = press_to_picture(lab.page), after_a_held_key(lab.page)
            lab.close()
            start(lab, course / f"{name}_interact.ipynb", INTERACT.format(name=name))
            theirs = press_to_picture(lab.page)
            lab.close()
            yield name, ours, theirs, settle


def run_all():
    with open_lab() as (lab, course):
        for path in sorted(course.glob("notebooks/*.ipynb")):
            lab.open(f"notebooks/{path.name}")
            begun = time.perf_counter()
            lab.run_all()
            yield path.stem, time.perf_counter() - begun
            lab.close()
