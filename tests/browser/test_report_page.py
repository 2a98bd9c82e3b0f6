import re

import pandas as pd
import pytest

import calibkit as ck

LONG = "Neonatal phenobarbital model with weight and Apgar score as covariates, release 4.2: "


@pytest.fixture(params=["five methods", "two long names", "twelve methods"])
def address(request, tmp_path):
    table = ck.pk.phenobarbital_forecasts()
    if request.param == "two long names":
        table = table[table.method.isin(["map", "bayesian"])]
        table = table.assign(method=LONG + table.method.astype(str))
    if request.param == "twelve methods":
        releases = [
            table.assign(method=table.method.astype(str) + f" ({year})") for year in (2024, 2025, 2026)
        ]
        table = pd.concat(releases).query("not method.str.startswith('leaky')")
    report = ck.report(table, by="history", window=(10, 30), target="The next concentration in a newborn.")
    report.save(tmp_path / "report.html")
    return (tmp_path / "report.html").as_uri()


def test_the_first_page_fits_a_phone_and_one_sheet(visit, address, request):
    with visit(address) as page:
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        widths = [table.bounding_box()["width"] for table in page.locator(":has(~ h1) > table").all()]
        assert bool(widths) == ("twelve methods" not in request.node.name)  # their table is in the appendix
        assert all(width <= 390 - 2 * 15 for width in widths)
        page.add_style_tag(content="h1 ~ h1, h1 ~ h1 ~ * { display: none; }")
        for paper in ("A4", "Letter"):
            assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper))) == 1


def test_no_figure_is_split_across_pages(visit, address):
    """A picture that is cut is drawn on both pages."""
    with visit(address) as page:
        pictures = page.locator("img").count()
        for paper in ("A4", "Letter"):
            assert times_drawn(page.pdf(format=paper)) == pictures
        page.add_style_tag(content="img { height: 40cm; max-height: none !important; }")
        assert times_drawn(page.pdf()) > pictures


def times_drawn(pdf):
    pages = re.findall(rb"(?s)/Type\s*/Page\b.*?endobj", pdf)
    return sum(len(re.findall(rb"/X\d+ \d+ 0 R", page)) for page in pages)
