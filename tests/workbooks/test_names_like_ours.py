"""Reports on columns and levels that bear our own words. The expected figures are statsmodels'."""

import subprocess
import sys
from itertools import takewhile

import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

from tests.cli.running import succeed
from tests.fill.designed import arguments, filled
from tests.workbooks.gallery.reading import beside
from tests.workbooks.studies import assert_recalculates, people, report, stored, text_of

PEOPLE = people(120)[["ill", "age", "region", "smoker"]]
WITH_GAPS = PEOPLE.assign(age=PEOPLE.age.mask(PEOPLE.index < 30))  # enough to bring a caution


def lines_under(path, heading):
    """The leads and texts under one of page one's headings."""
    rows = [row[:2] for row in stored(path)["Summary"] if row[0]]
    return list(takewhile(all, rows[rows.index([heading, None]) + 1 :]))


def leading(name):
    return f"Matters most: {name}." if name == "Methods" else f"{name} matters most."


def adjusted(path):
    """The last ratio in each row of Table 2, by the row's label."""
    return {row[0].strip(): row[4] for row in stored(path)["Table 2"] if row[0]}


def heat_map(sheets):
    """The words above the calculator. The curve below it has intervals, and notes on them."""
    words, _ = text_of(sheets["What if"]).split("One person")
    assert "Down the side" in words
    return words


@pytest.mark.parametrize("name", ["Summary", "Caution", "Methods", "Topic"])
def test_a_predictor_named_like_a_topic_gets_its_own_sentence(tmp_path, program, name):
    _, path = report(tmp_path, WITH_GAPS.rename(columns={"smoker": name}), f"ill ~ age + {name}")
    rows = WITH_GAPS.dropna()
    fit = smf.logit("ill ~ age + smoker", rows).fit(disp=False)
    none, everyone = (fit.predict(rows.assign(smoker=value)).mean() for value in (0, 1))
    (lead, finding), rest = lines_under(path, "What matters most")
    assert (lead, rest) == (leading(name), ["No clear link.", "age."])
    assert f"{everyone:.0%} if this were 1 for everyone, and {none:.0%} if it were 0" in finding
    (caution,) = (text for lead, text in lines_under(path, "How sure we are") if "⚠" in lead)
    assert "Missing values left out 25% of the rows" in caution
    assert_recalculates(program, path)


@pytest.mark.parametrize(("name", "rows"), [("Caution", WITH_GAPS), ("Methods", PEOPLE)])
def test_a_finding_that_a_refill_removes_is_not_replaced_by_the_row_below(tmp_path, name, rows):
    old = rows.assign(**{name: np.where((rows.index % 4 > 0) == rows.ill, "West", "South")})
    _, path = report(tmp_path, old, f"ill ~ smoker + {name}")
    assert leading(name) in lines_under(path, "What matters most")[0][0]
    new = filled(path, old.assign(**{name: np.where(rows.index % 2, "West", "South")}))
    (lead, _), rest = lines_under(new, "What matters most")
    assert (lead, rest) == ("smoker matters most.", ["No clear link.", f"{name}."])


def test_a_level_that_starts_with_per_is_not_taken_for_a_slope(tmp_path):
    old = PEOPLE.rename(columns={"age": "pay per hour"})
    _, path = report(tmp_path, old, "ill ~ [pay per hour] + smoker")
    assert adjusted(path)["pay per hour (per 10)"]
    pay = np.where(PEOPLE.age < 45, "flat ratio", "per unit")
    new = filled(path, old.assign(**{"pay per hour": pay}))
    rows = PEOPLE.assign(piece=1 * (pay == "per unit"))
    fit = smf.logit("ill ~ piece + smoker", rows).fit(disp=False, tol=1e-12)
    gap = pytest.approx(100 * fit.get_margeff(dummy=True).margeff[0])
    assert beside(stored(new)["Drivers"], "pay per hour")[1:4] == ["flat ratio", "per unit", gap]
    assert adjusted(new)["per unit"].startswith(f"{np.exp(fit.params['piece']):.2f} (")


@pytest.mark.filterwarnings("ignore:The Identity link")
def test_the_journal_table_follows_a_change_of_link_and_level(tmp_path):
    rows = PEOPLE.rename(columns={"age": "debt ratio"}).replace("North", "Odds ratio")
    _, path = report(tmp_path, rows, "ill ~ [debt ratio] + region")
    logit = smf.logit("ill ~ age + region", PEOPLE).fit(disp=False, tol=1e-12)
    journal = adjusted(path)
    assert journal["Predictor"] == "Adjusted odds ratio\n(95% CI)"
    assert journal["Odds ratio"] == "1 (reference)"
    assert journal["debt ratio (per 10)"].startswith(f"{np.exp(10 * logit.params['age']):.2f} (")

    succeed(*arguments(path, rows, "new.xlsx"), "--set", "Options=link=identity; level=90")
    linear = smf.glm("ill ~ age + region", PEOPLE, family=sm.families.Binomial(sm.families.links.Identity()))
    journal = adjusted(tmp_path / "new.xlsx")
    assert journal["Predictor"] == "Adjusted risk difference\n(90% CI)"
    assert journal["Odds ratio"] == "0 (reference)"
    slope = linear.fit(tol=1e-13).params["age"]
    assert journal["debt ratio (per 10)"].startswith(f"{10 * slope:.3f} (")


def test_the_heat_map_has_no_note_on_an_interval(tmp_path, program):
    east = ((PEOPLE.index < 20) & (PEOPLE.ill == 0)) | (PEOPLE.index == PEOPLE.ill.idxmax())  # with one event
    rare = PEOPLE.assign(region=PEOPLE.region.mask(east, "East"), age2=PEOPLE.age**2)
    _, path = report(tmp_path, rare[["ill", "region", "age", "age2"]], "ill ~ region + age + age2")
    sheets = stored(path)
    assert "interval widened" in text_of(sheets["Probabilities"])
    assert "interval widened" not in heat_map(sheets) and '"age2" follows' in heat_map(sheets)
    assert_recalculates(program, path)


@pytest.mark.parametrize(("option", "unit"), [("cluster", "clusters"), ("psu", "PSUs")])
def test_the_heat_map_has_none_after_a_refill_with_another_design(tmp_path, option, unit):
    rows = PEOPLE.assign(site=np.minimum(PEOPLE.index // 4, 11))  # the last site has most of the rows
    _, path = report(tmp_path, rows, "ill ~ region + age")
    succeed(*arguments(path, rows, "new.xlsx"), "--set", f"Options={option}=site")
    sheets = stored(tmp_path / "new.xlsx")
    assert unit in text_of(sheets["Probabilities"])
    assert ": interval " not in heat_map(sheets)


def test_describing_a_workbook_loads_no_file_reader():
    code = """
import pkgutil, sys
from logit_xl.workbooks import gallery, report, scores, selection
for module in pkgutil.iter_modules(gallery.__path__):
    __import__(f"{gallery.__name__}.{module.name}")
assert not {"logit_xl.files", "openpyxl", "python_calamine"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", code], check=True)
