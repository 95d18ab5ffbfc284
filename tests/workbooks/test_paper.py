"""The sheets Table 1 and Table 2, as they read when new and after a refit."""

import shutil

import numpy as np
import pytest
import statsmodels.formula.api as smf

from logit_xl.documents.blocks import Table
from logit_xl.documents.outline import outline
from logit_xl.tables.printed import INDENT
from logit_xl.workbooks.contents import EDITIONS
from logit_xl.workbooks.report import describe_report
from tests.cli.running import succeed
from tests.fill.designed import arguments, filled
from tests.workbooks.studies import SCALE, answers, assert_same_cells, people, report, stored, text_of

MODEL = "ill ~ region + age + smoker"
OLD = people(160)
NEW = OLD.assign(region=[["=Coast", "10-19", "Hills *", "Inland", "N"][row % 5] for row in OLD.index])
NEW = NEW.assign(age=NEW.age.mask(NEW.index % 9 == 0) * 100, ill=NEW.ill * (NEW.region != "Hills *"))


def lines(path, *names):
    """The sheets' lines that show something, each without its empty cells and its indent."""
    sheets = stored(path)
    own = (row for name in names or ("Table 1", "Table 2") for row in sheets.get(name, ()))
    rows = ([cell.strip() for cell in row if cell] for row in own)
    return [row for row in rows if row]


def with_limits(fit, term, step=1):
    ratio, lower, upper = np.exp(step * np.array([fit.params[term], *fit.conf_int().loc[term]]))
    return f"{ratio:.2f} ({lower:.2f} to {upper:.2f})", f"{fit.pvalues[term]:.3f}"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return report(tmp_path_factory.mktemp("paper"), OLD, MODEL)[1]


@pytest.fixture
def path(original, tmp_path):
    return shutil.copyfile(original, tmp_path / "old.xlsx")


def test_both_tables_read_as_a_journal_prints_them(original):
    shown, groups = lines(original), [OLD, OLD[OLD.ill == 0], OLD[OLD.ill == 1]]
    assert ["Characteristic", "All", "ill: 0", "ill: 1"] in shown
    assert ["Mean (SD)", *(f"{one.age.mean():.1f} ({one.age.std():.1f})" for one in groups)] in shown
    is_west = (one.region == "West" for one in groups)
    assert ["West", *(f"{one.sum()} ({100 * one.mean():.1f})" for one in is_west)] in shown
    assert "Missing" not in text_of(shown)

    crude, adjusted = (smf.logit(model, OLD).fit(disp=False) for model in ("ill ~ age", MODEL))
    figures = [*with_limits(crude, "age", 10), *with_limits(adjusted, "age", 10)]
    assert ["age (per 10)", f"{OLD.ill.sum()}/160", *figures] in shown
    north = OLD.ill[OLD.region == "North"]
    assert ["North", f"{north.sum()}/{len(north)}", "1 (reference)", "1 (reference)"] in shown


@pytest.mark.parametrize("edition", EDITIONS)
def test_a_refill_with_other_levels_and_scales_reads_as_a_fresh_report(tmp_path, edition):
    refilled = lines(filled(report(tmp_path, OLD, MODEL, edition=edition)[1], NEW))
    assert refilled == lines(report(tmp_path, NEW, MODEL, strict=True)[1])
    blanks = NEW.age.isna()
    assert ["Missing, left out", *map(str, [blanks.sum(), *blanks.groupby(NEW.ill).sum()])] in refilled
    assert "per 1,000" in text_of(refilled) and "North" not in text_of(refilled)
    assert "Read the cautions" in text_of(refilled) and refilled[-1][0].startswith("(a) ")


def test_a_refit_changes_the_caption_and_the_headers_and_may_treble_the_rows(program, path):
    edits = "--model", "ill ~ region*factor(grade)*smoker", "--options", "link=cloglog; level=0.9"
    succeed(*arguments(path, people(900), "new.xlsx"), *edits)
    shown = lines(new := path.with_name("new.xlsx"), "Table 2")
    assert shown[0] == ["Table 2. Crude and adjusted hazard ratios"]
    assert "Adjusted hazard ratio\n(90% CI)" in text_of(shown) and len(shown) > 3 * len(
        lines(path, "Table 2")
    )
    assert shown.count(["smoker"]) == 1 and "CI is the confidence interval." in text_of(shown)
    document = program.open(new)
    document.recalculate()
    assert_same_cells(stored(new)["Table 2"], document.rows("Table 2"), "Table 2")
    document.close()


@pytest.mark.parametrize("edition", EDITIONS)
def test_a_refill_may_bring_more_outcome_levels(tmp_path, edition):
    more, model = answers(300), ("answer ~ age + region", "family=multinomial; reference(answer)=Agree")
    fewer = more[more.answer.isin(SCALE[1:4])]
    refilled = lines(filled(report(tmp_path, fewer, *model, edition=edition)[1], more))
    assert refilled == lines(report(tmp_path, more, *model, strict=True)[1])
    assert text_of(refilled).count("Outcome: ") == 4 and text_of(refilled).count("answer: ") == 5


@pytest.mark.parametrize("with_data", [True, False])
def test_a_document_has_each_table_between_its_caption_and_its_notes(with_data):
    book = describe_report(NEW, MODEL, with_data=with_data, strict=True)
    blocks = outline(book)
    starts = [at for at, one in enumerate(blocks) if getattr(one, "text", "").startswith("Table ")]
    assert len(starts) == 1 + with_data
    for at in starts:
        assert [isinstance(blocks[at + 1], Table), blocks[at + 2].style] == [True, "note"]
        assert f"{INDENT}=Coast" in [row.pieces[0].text for row in blocks[at + 1].rows]
    assert blocks[at + 3].text.startswith("(a) ") and "not estimable" in blocks[at + 3].text
    assert "sheet Methods before" not in str(blocks)


def test_a_report_without_the_rows_has_no_count_and_no_crude_ratio(tmp_path):
    _, path = report(tmp_path, OLD, MODEL, with_data=False)
    fit = smf.logit(MODEL, OLD).fit(disp=False)
    assert ["West", *with_limits(fit, "region[T.West]")] in lines(path)
    everything = "".join(map(text_of, stored(path).values()))
    assert not any(word in everything for word in ("Crude", "Table 1", "Events/N", "quartile"))


def test_a_report_without_the_rows_withholds_a_ratio_that_would_give_back_a_median(tmp_path):
    rows = OLD.assign(packs=OLD.smoker * OLD.income)
    shown = lines(report(tmp_path, rows, "ill ~ smoker + packs + age", with_data=False)[1])
    assert ["1", "withheld", "a"] in shown
    assert any(row[0] == "age (per 10)" and " to " in row[1] for row in shown)
