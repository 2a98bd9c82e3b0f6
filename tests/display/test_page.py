import re
from base64 import b64decode
from io import BytesIO

import matplotlib.pyplot as plt
from matplotlib.figure import Figure
from PIL import Image

from calibkit.display import page
from calibkit.display.plot import style


def test_a_page_escapes_text_and_holds_its_figure(tmp_path):
    template = tmp_path / "sheet.html"
    template.write_text('{% extends "page.html" %}{% block body %}{{ words }}{{ picture }}{% endblock %}')
    figure = Figure()
    style.panels(figure=figure)[0].plot([1, 3, 2])

    html = page.render(template, words="<b>&", picture=page.embed(figure, 'a "rising" line'))

    assert html.startswith("<!DOCTYPE html>")
    assert '&lt;b&gt;&amp;<img alt="a &#34;rising&#34; line"' in html
    picture = Image.open(BytesIO(b64decode(re.search(r'base64,([^"]+)', html)[1])))
    assert picture.width == style.WIDTH * page.DPI
    assert plt.get_fignums() == []
