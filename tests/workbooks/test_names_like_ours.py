"""Reports on columns and levels that bear our own words. The expected figures are statsmodels'."""

import subprocess
import sys

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

from tests.cli.running import succeed
from tests.fill.designed import arguments, filled
from tests.workbooks.gallery.reading import beside, rows_labelled
from tests.workbooks.studies import assert_recalculates, people, report, stored, text_of

PEOPLE = people(120)[["ill", "age", "region", "smoker"]]
WITH_GAPS = PEOPLE.assign(age=PEOPLE.age.mask(PEOPLE.index < 30))  # enough to bring a caution


def marked(path, mark):
    return [row[0] for row in stored(path)["Summary"] if str(row[0]).startswith(mark)]


@pytest.mark.parametrize("name", ["Summary", "Caution", "Methods", "Topic"])
def test_a_predictor_named_like_a_topic_gets_its_own_sentence(tmp_path, program, name):
    _, path = report(tmp_path, WITH_GAPS.rename(columns={"smoker": name}), f"ill ~ age + {name}")
    rows = WITH_GAPS.dropna()
    fit = smf.logit("ill ~ age + smoker", rows).fit(disp=False)
    none, everyone = (fit.predict(rows.assign(smoker=value)).mean() for value in (0, 1))
    _, finding = marked(path, "•")
    assert f"With {name} at 1 for everyone, the model gives {everyone:.1%}, against {none:.1%}" in finding
    (caution,) = marked(path, "⚠")
    assert "Missing values left out 25% of the rows" in caution
    assert_recalculates(program, path)


@pytest.mark.parametrize(("name", "rows"), [("Caution", WITH_GAPS), ("Methods", PEOPLE)])
def test_a_finding_that_a_refill_removes_is_not_replaced_by_the_row_below(tmp_path, name, rows):
    old = rows.rename(columns={"region": name})
    _, path = report(tmp_path, old, f"ill ~ age + {name}")
    assert len(marked(path, "•")) == 3
    after = marked(filled(path, old.replace("West", "South")), "•")
    assert [line.split(" at ")[0] for line in after] == ["• With age", f"• With {name}"]


def test_a_level_that_starts_with_per_is_not_taken_for_a_slope(tmp_path):
    old = PEOPLE.rename(columns={"age": "pay per hour"})
    _, path = report(tmp_path, old, "ill ~ [pay per hour] + smoker")
    assert beside(stored(path)["Summary"], "pay per hour, per 10")
    pay = np.where(PEOPLE.age < 45, "flat ratio", "per unit")
    summary = stored(filled(path, old.assign(**{"pay per hour": pay})))["Summary"]
    rows = PEOPLE.assign(piece=1 * (pay == "per unit"))
    effects = smf.logit("ill ~ piece + smoker", rows).fit(disp=False, tol=1e-12).get_margeff(dummy=True)
    assert beside(summary, "pay per hour: per unit vs flat ratio")[0] == pytest.approx(
        100 * effects.margeff[0]
    )


@pytest.mark.filterwarnings("ignore:The Identity link")
def test_the_journal_table_follows_a_change_of_link_and_level(tmp_path):
    rows = PEOPLE.rename(columns={"age": "debt ratio"}).replace("North", "Odds ratio")
    _, path = report(tmp_path, rows, "ill ~ [debt ratio] + region")
    logit = smf.logit("ill ~ age + region", PEOPLE).fit(disp=False, tol=1e-12)
    journal = stored(path)["Paper"]
    assert beside(journal, "Predictor")[3] == "Adjusted odds ratio\n(95% CI)"
    assert rows_labelled(journal, "region")[-1][::3] == ["Odds ratio", "1 (reference)"]
    ratio = rows_labelled(journal, "debt ratio")[-1][3]
    assert ratio.startswith(f"{np.exp(10 * logit.params['age']):.2f} (")

    succeed(*arguments(path, rows, "new.xlsx"), "--set", "Options=link=identity; level=90")
    linear = smf.glm("ill ~ age + region", PEOPLE, family=sm.families.Binomial(sm.families.links.Identity()))
    journal = stored(tmp_path / "new.xlsx")["Paper"]
    assert beside(journal, "Predictor")[3] == "Adjusted risk difference\n(90% CI)"
    assert rows_labelled(journal, "region")[-1][::3] == ["Odds ratio", "0 (reference)"]
    slope = linear.fit(tol=1e-13).params["age"]
    assert rows_labelled(journal, "debt ratio")[-1][3].startswith(f"{10 * slope:.3f} (")


def test_the_heat_map_has_no_note_on_an_interval(tmp_path, program):
    east = ((PEOPLE.index < 20) & (PEOPLE.ill == 0)) | (PEOPLE.index == PEOPLE.ill.idxmax())  # with one event
    rare = PEOPLE.assign(region=PEOPLE.region.mask(east, "East"), age2=PEOPLE.age**2)
    _, path = report(tmp_path, rare[["ill", "region", "age", "age2"]], "ill ~ region + age + age2")
    sheets = stored(path)
    assert "interval widened" in text_of(sheets["Probabilities"])
    summary = text_of(sheets["Summary"])
    assert "interval widened" not in summary and '"age2" follows' in summary
    assert_recalculates(program, path)


@pytest.mark.parametrize(("option", "unit"), [("cluster", "clusters"), ("psu", "PSUs")])
def test_the_heat_map_has_none_after_a_refill_with_another_design(tmp_path, option, unit):
    rows = PEOPLE.assign(site=np.minimum(PEOPLE.index // 4, 11))  # the last site has most of the rows
    _, path = report(tmp_path, rows, "ill ~ region + age")
    succeed(*arguments(path, rows, "new.xlsx"), "--set", f"Options={option}=site")
    sheets = stored(tmp_path / "new.xlsx")
    assert unit in text_of(sheets["Probabilities"])
    assert ": interval " not in text_of(sheets["Summary"])


def test_describing_a_workbook_loads_no_file_reader():
    code = """
import pkgutil, sys
from logit_xl.workbooks import gallery, report, scores, selection
for module in pkgutil.iter_modules(gallery.__path__):
    __import__(f"{gallery.__name__}.{module.name}")
assert not {"logit_xl.files", "openpyxl", "python_calamine"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", code], check=True)
