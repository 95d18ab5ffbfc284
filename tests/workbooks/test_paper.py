"""The sheet Paper, as it reads when new and after a refit."""

import shutil

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from logit_xl.workbooks.contents import EDITIONS
from tests.cli.running import succeed
from tests.fill.designed import arguments, filled
from tests.workbooks.studies import assert_same_cells, people, report, stored, text_of

MODEL = "ill ~ region + age + smoker"
OLD = people(160)
NEW = OLD.assign(region=[["=Coast", "10-19", "Hills *", "Inland", "N"][row % 5] for row in OLD.index])
NEW = NEW.assign(age=NEW.age.mask(NEW.index % 9 == 0) * 100, ill=NEW.ill * (NEW.region != "Hills *"))


def lines(path):
    """The sheet's lines that show something, each without its empty cells."""
    rows = ([cell for cell in row if cell not in (None, "", " ")] for row in stored(path)["Paper"])
    return [row for row in rows if row]


def with_limits(fit, term, step=1):
    ratio, lower, upper = np.exp(step * np.array([fit.params[term], *fit.conf_int().loc[term]]))
    return f"{ratio:.2f} ({lower:.2f} to {upper:.2f})"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return report(tmp_path_factory.mktemp("paper"), OLD, MODEL)[1]


@pytest.fixture
def path(original, tmp_path):
    return shutil.copyfile(original, tmp_path / "old.xlsx")


def test_both_tables_read_as_a_journal_prints_them(original):
    shown, groups = lines(original), [OLD, OLD[OLD.ill == 0], OLD[OLD.ill == 1]]
    assert ["Characteristic", "All", "ill: 0", "ill: 1"] in shown
    assert ["age", "Mean (SD)", *(f"{one.age.mean():.1f} ({one.age.std():.1f})" for one in groups)] in shown
    is_west = (one.region == "West" for one in groups)
    assert ["West", *(f"{one.sum()} ({100 * one.mean():.1f})" for one in is_west)] in shown
    assert "Missing" not in text_of(shown)

    crude, adjusted = (smf.logit(model, OLD).fit(disp=False) for model in ("ill ~ age", MODEL))
    ratios = [with_limits(fit, "age", 10) for fit in (crude, adjusted)]
    p = [pytest.approx(fit.pvalues["age"]) for fit in (crude, adjusted)]
    assert ["age", "per 10", f"{OLD.ill.sum()}/160", *ratios, *p] in shown
    north = OLD.ill[OLD.region == "North"]
    assert ["region", "North", f"{north.sum()}/{len(north)}", "1 (reference)", "1 (reference)"] in shown


@pytest.mark.parametrize("edition", EDITIONS)
def test_a_refill_with_other_levels_and_scales_reads_as_a_fresh_report(tmp_path, edition):
    refilled = lines(filled(report(tmp_path, OLD, MODEL, edition=edition)[1], NEW))
    assert refilled == lines(report(tmp_path, NEW, MODEL, strict=True)[1])
    blanks = NEW.age.isna()
    assert ["Missing, left out", *map(str, [blanks.sum(), *blanks.groupby(NEW.ill).sum()])] in refilled
    assert "per 1,000" in text_of(refilled) and "North" not in text_of(refilled)


def test_a_spreadsheet_keeps_each_figure_in_its_row_below_one_that_is_not_estimable(program, tmp_path):
    rows = NEW.assign(day=pd.Timestamp("2021-03-01") + pd.to_timedelta(NEW.n * 7 + NEW.grade, "D"))
    _, path = report(tmp_path, rows, f"{MODEL} + day", strict=True)
    assert "not estimable" in text_of(lines(path)) and "(2021-03-" in text_of(lines(path))
    document = program.open(path)
    document.recalculate()
    assert_same_cells(stored(path)["Paper"], document.rows("Paper"), "Paper")
    document.close()


def test_an_interaction_that_a_model_edit_brings_names_its_groups(path):
    succeed(*arguments(path, OLD, "new.xlsx"), "--model", "ill ~ region*smoker + age")
    labels = [row[0] for row in lines(path.with_name("new.xlsx"))]
    assert "smoker (region = West)" in labels and labels.count("smoker") == 1  # in Table 1


def test_a_table_that_outgrows_its_room_says_so(path):
    said = succeed(*arguments(path, people(900), "new.xlsx"), "--model", "ill ~ region*factor(grade)*smoker")
    assert "outgrown its room" in said.stderr
    assert text_of(lines(path.with_name("new.xlsx"))).count("outgrown its room") == 1


def test_a_narrow_interval_gets_the_decimals_that_show_it(tmp_path):
    tally = [
        ["drug", "ill", "n"],
        *([drug, ill, 4e6 + 4e3 * (drug == "b") * ill] for drug in "ab" for ill in (0, 1)),
    ]
    (line,) = (
        row for row in lines(report(tmp_path, tally, "ill ~ drug", "counts=n")[1]) if "/8,004" in str(row)
    )
    assert line[2] == "1.0010 (0.9990 to 1.0030)"  # 1.001, with an SE of 0.001


def test_a_report_without_the_rows_has_no_count_and_no_crude_ratio(tmp_path):
    _, path = report(tmp_path, OLD, MODEL, with_data=False)
    fit = smf.logit(MODEL, OLD).fit(disp=False)
    assert [
        "West",
        with_limits(fit, "region[T.West]"),
        pytest.approx(fit.pvalues["region[T.West]"]),
    ] in lines(path)
    everything = "".join(map(text_of, stored(path).values()))
    assert not any(word in everything for word in ("Crude", "Table 1", "Events/N", "quartile"))


def test_a_report_without_the_rows_withholds_a_ratio_that_would_give_back_a_median(tmp_path):
    rows = OLD.assign(packs=OLD.smoker * OLD.income)
    shown = lines(report(tmp_path, rows, "ill ~ smoker + packs + age", with_data=False)[1])
    assert ["1", "withheld", "a"] in shown
    assert any(row[:2] == ["age", "per 10"] and " to " in row[2] for row in shown)


def test_a_wild_ratio_is_given_as_beyond_a_bound(tmp_path):
    tally = [["drug", "ill", "n"], ["a", 0, 200], ["a", 1, 200], ["b", 0, 6e6], ["b", 1, 200]]
    tally += [["c", 0, 200], ["c", 1, 2e6]]
    shown = text_of(lines(report(tmp_path, tally, "ill ~ drug", "counts=n")[1]))
    assert "<0.001 (<0.001 to <0.001)" in shown and " to >9,999)" in shown  # 1 in 30,000, and 10,000
