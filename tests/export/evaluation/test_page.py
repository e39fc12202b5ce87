import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest

from ridgegate_export.evaluation.charts import Axis, BarChart, Line, LineChart
from ridgegate_export.evaluation.page import Section, Table, write_page

NAME = "</script><b>&"


def test_names_stay_text_and_the_page_holds_its_numbers(tmp_path):
    line = Line(NAME, np.array([0, 1]), np.array([0, 1]))
    parts = [
        Table(NAME, [NAME], [[NAME]]),
        LineChart(NAME, Axis(NAME), Axis(NAME), [line]),
        BarChart(NAME, Axis(NAME), [NAME], {NAME: [0.5]}),
    ]
    sections = [Section(NAME, NAME, parts, {NAME: np.float32([0.1])})]
    page = write_page(tmp_path, NAME, sections).read_text()
    assert "<b>" not in page
    assert not re.search(r"src=|href=|url\(", page)
    charts = [ElementTree.fromstring(svg) for svg in re.findall("<svg.*?</svg>", page)]
    assert [chart.get("aria-label") for chart in charts] == [NAME, NAME]
    embedded = json.loads(re.search("<script.*?>(.*?)</script>", page, re.DOTALL)[1])
    assert embedded == json.loads((tmp_path / "results.json").read_text()) == {NAME: [0.1]}


def test_a_det_axis_is_in_normal_deviates_and_holds_zero():
    axis = Axis("", 0.02275, 0.5, "det")
    assert axis.position(np.array([0, 0.15866, 1]), 0, 100) == pytest.approx([0, 50, 100], abs=0.01)
