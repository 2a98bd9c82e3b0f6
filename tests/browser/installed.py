"""Try an installed `calibkit` command, given as the argument, in the current, empty folder."""

import json
import subprocess
import sys
from pathlib import Path

from lab import Lab, chromium, server


def main(calibkit):
    with server(Path.cwd() / "course", command=[calibkit]) as address, chromium() as browser:
        lab = Lab(browser, address)
        lab.idle()
        lab.run_all()
        lab.find(".widget-image").wait_for()

    subprocess.run([calibkit, "examples", "four-cases", "--out", "handouts"], check=True)
    assert list(Path("handouts").rglob("*.html"))

    report = [calibkit, "report", "course/notebooks/data/phenobarbital_forecasts.csv"]
    assert json.loads(subprocess.check_output([*report, "--format", "json"]))[0]["patients"] == 59
    subprocess.run([*report, "--html", "report.html"], check=True, stdout=subprocess.DEVNULL)
    assert "<img" in Path("report.html").read_text(encoding="utf-8")

    subprocess.run([calibkit, "regenerate", "course", "--check", "--only", "10_"], check=True)
    print("The installed lab, examples, report and regenerate work.")


if __name__ == "__main__":
    main(*sys.argv[1:])
