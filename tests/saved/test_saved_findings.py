"""Reports whose bullets were picked by the predictors that led when they were made."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from lxml import etree

from tests.files.samples import sample
from tests.fill.designed import filled, parts
from tests.language.likert import answers
from tests.workbooks.studies import stored

SITES, PAY = sample(200, seed=2), answers(rows=200).drop(columns="place")
# In each, the predictor that came second now leads.
LEADS = {
    "report": ("site", SITES.assign(site=np.where((SITES.index % 5 > 0) == SITES.ill, "Acton", "Upton"))),
    "scale": ("age", PAY.assign(age=PAY.age + 25 * PAY.left)),
}
SAVED = ["report-portable", "report-excel", "report-calc", "scale-portable", "scale-calc"]


def bullets(summary):
    return [row[0].removeprefix("• ") for row in summary if str(row[0]).startswith("• ")]


def findings(methods):
    """The two predictors' findings, which follow LOGIT_EXPLAIN's summary."""
    first = [row[0] for row in methods].index("Summary") + 1
    return [row[1] for row in methods[first : first + 2]]


@pytest.fixture(scope="module", params=SAVED)
def refill(request, tmp_path_factory):
    """The filled report, its new leader and its rows."""
    saved, (leader, rows) = (
        Path(__file__).with_name(f"{request.param}.xlsx"),
        LEADS[request.param.split("-")[0]],
    )
    return filled(shutil.copyfile(saved, tmp_path_factory.mktemp("old") / saved.name), rows), leader, rows


def test_the_bullets_are_the_findings_in_their_new_ranking(refill):
    path, leader, _ = refill
    sheets = stored(path)
    assert bullets(sheets["Summary"]) == findings(sheets["Methods"])
    assert bullets(sheets["Summary"])[0].startswith(f"{leader} matters most.")


def test_a_second_fill_changes_nothing(refill):
    path, _, rows = refill
    once, twice = (
        {name: etree.tostring(etree.fromstring(xml), method="c14n") for name, xml in parts(one).items()}
        for one in (path, filled(path, rows, "twice.xlsx"))
    )
    assert [name for name in once | twice if once.get(name) != twice.get(name)] == []
