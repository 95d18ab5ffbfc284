"""What a report holds, in each edition."""

import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import logit_xl
from logit_xl.cells.values import Range
from logit_xl.workbooks.contents import EDITIONS
from logit_xl.workbooks.portable import native
from logit_xl.workbooks.report import describe_report
from logit_xl.workbooks.write import write_book
from tests.workbooks.repair import repair_causes
from tests.workbooks.studies import assert_same_cells, people, report, stored, text_of, what_if

PEOPLE = people()
MODEL = "ill ~ age + region + smoker"


@pytest.fixture(scope="module")
def editions(tmp_path_factory):
    folder = tmp_path_factory.mktemp("editions")
    return {edition: report(folder, PEOPLE, MODEL, edition=edition)[1] for edition in EDITIONS}


def labelled(rows):
    return {row[0]: row[1:] for row in reversed(rows) if row[0]}


def errors_in(path):
    book = openpyxl.load_workbook(path, data_only=True)
    return [
        (sheet.title, c.coordinate) for sheet in book for row in sheet.rows for c in row if c.data_type == "e"
    ]


@pytest.mark.parametrize("edition", EDITIONS)
def test_every_edition_is_sound_and_says_its_format(editions, edition):
    assert repair_causes(editions[edition]) == []
    assert errors_in(editions[edition]) == []
    book = openpyxl.load_workbook(editions[edition])
    assert {p.name: p.value for p in book.custom_doc_props} == {
        "logit_xl format": 1,
        "logit_xl edition": edition,
    }
    assert book.active.title == "Summary" and book.active.page_setup.fitToHeight in (None, 1)
    assert all(s.sheet_properties.pageSetUpPr.fitToPage for s in book if s.sheet_state == "visible")


def test_the_editions_store_the_same_results(editions):
    def results(edition):
        sheets = stored(editions[edition])
        notes = re.compile("Live: |Yellow cells")
        return {name: [r for r in rows if not notes.match(str(r[0]))] for name, rows in sheets.items()}

    portable, excel, calc = map(results, EDITIONS)
    for name in excel:
        assert_same_cells(excel[name], portable[name], name)
        assert_same_cells(excel[name], calc[name], name)


def test_tables_spill_in_excel_and_are_not_recalculated_on_opening(editions):
    with zipfile.ZipFile(editions["excel"]) as archive:
        assert "fullCalcOnLoad" not in archive.read("xl/workbook.xml").decode()
        place = list(stored(editions["excel"])).index("Coefficients") + 1
        sheet = archive.read(f"xl/worksheets/sheet{place}.xml").decode()
    assert re.search(r'cm="1"><f t="array" ref="A\d+:I\d+">LOGIT_FIT\(Model\)</f><v>Term</v>', sheet)


def test_the_summary_has_sentences_a_forest_plot_and_a_heat_map(editions):
    rows = stored(editions["portable"])["Summary"]
    assert all(
        sentence in text_of(rows)
        for sentence in logit_xl.logit_explain(logit_xl.logit_model(PEOPLE, MODEL)).Text[:-1]
    )
    margins = smf.logit(MODEL, PEOPLE).fit(disp=False, tol=1e-12).get_margeff(dummy=True).summary_frame()
    for label, term, step in (("age, per 10", "age", 10), ("smoker: 1 vs 0", "smoker", 1)):
        limits = logit_xl.avg_effect(logit_xl.logit_model(PEOPLE, MODEL), term).iloc[0, 4:6]
        expected = 100 * step * np.array([margins.loc[term].iloc[0], *limits])
        assert labelled(rows)[label][:3] == pytest.approx(expected, rel=1e-5)
    sheet = openpyxl.load_workbook(editions["portable"])["Summary"]
    assert [chart.series[0].errBars.errDir for chart in sheet._charts] == ["x"]
    assert "colorScale" in [rule.type for group in sheet.conditional_formatting for rule in group.rules]


def test_no_data_leaves_no_personal_value_in_any_part_of_the_file(tmp_path):
    rng = np.random.default_rng(1)
    data = PEOPLE.assign(
        name=[f"Person{k}x" for k in range(len(PEOPLE))], pay=rng.integers(10**5, 10**6, len(PEOPLE)) + 0.25
    )
    secrets = [*data.name, *map(str, data.pay)]

    def found(with_data):
        with zipfile.ZipFile(report(tmp_path, data, "ill ~ pay + region", with_data=with_data)[1]) as archive:
            text = " ".join(archive.read(name).decode() for name in archive.namelist())
        return [secret for secret in secrets if secret in text], "ROC curve" in text

    assert found(True) == (secrets, True)
    assert found(False) == ([], False)
    assert repair_causes(tmp_path / "portable.xlsx") == []
    sheets = stored(tmp_path / "portable.xlsx")
    assert "Data" not in sheets and "holds no rows" in text_of(sheets["Summary"])


@pytest.mark.parametrize("edition", ["excel", "calc"])
def test_only_the_portable_edition_can_go_without_rows(tmp_path, edition):
    with pytest.raises(logit_xl.LogitError, match="Only the portable"):
        report(tmp_path, PEOPLE, MODEL, edition=edition, with_data=False)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("rows, live", [(native.LIVE_ROWS, True), (native.LIVE_ROWS + 1, False)])
def test_above_the_stated_size_grids_are_stored(tmp_path, rows, live):
    data = people(rows).assign(income=lambda frame: 10 + frame.index / 1000)[["ill", "income", "smoker"]]
    book, path = report(tmp_path, data, "ill ~ income + smoker")
    grid, _ = what_if(book, "PROB_GRID")
    summary = openpyxl.load_workbook(path, read_only=True)["Summary"]
    assert ("NA()" in summary[grid.start.a1].value) == live
    assert ("are stored, because" in text_of(summary.values)) != live


@pytest.mark.parametrize(
    "model, options",
    [
        ("ill ~ age", None),
        ("ill ~ region", None),
        ("ill ~ 1", None),
        ("ill ~ age + rare", None),  # separation
        ("ill ~ age + smoker + twin", None),  # a redundant column
        ("ill ~ age + band + smoker", None),
        ("ill ~ age:region + region:smoker", "level=90"),
        ("ill ~ factor(age) * smoker", "method=firth"),
        ("ill ~ age + region", "weights=wt; strata=grade"),
        ("income >= 20 ~ age + region", "cluster=age"),
    ],
)
def test_unusual_models_give_a_sound_report(tmp_path, model, options):
    data = PEOPLE.assign(
        rare=np.where((PEOPLE.index < 20) & (PEOPLE.ill == 0), "few", "many"),
        twin=PEOPLE.smoker,
        band=np.where(PEOPLE.age < 45, "young", "old"),
        age=PEOPLE.age // 10 * 10 if "factor" in model else PEOPLE.age,
    )
    _, path = report(tmp_path, data, model, options)
    assert repair_causes(path) == [] and errors_in(path) == []
    fit = logit_xl.logit_fit(data, model, options)
    assert labelled(stored(path)["Coefficients"])["Intercept"][0] == pytest.approx(fit.Estimate[0])
    assert ("⚠" in text_of(stored(path)["Summary"])) == any("Caution" in note for note in fit.attrs["notes"])


def test_a_model_too_long_for_a_formula_is_stored(tmp_path):
    data = people(4000).assign(town=lambda frame: [f"T{k % 120}" for k in frame.index])[
        ["ill", "town", "smoker"]
    ]
    _, path = report(tmp_path, data, "ill ~ town + smoker")
    assert repair_causes(path) == []
    assert "too many terms" in text_of(stored(path)["Summary"])


def test_titles_totals_and_text_numbers_do_not_change_the_fit():
    body = [[None, *map(str, row), "x", "y"] for row in PEOPLE[["ill", "age", "region"]].to_numpy().tolist()]
    cells = [["Survey"], [], [None, "ill", "age", "region", "note", "Note"], *body, [None, "Total", "9"]]
    book = describe_report(Range(cells), "ill ~ age + region")
    assert book.data[0] == ["ill", "age", "region", "note", "Note (2)"]
    assert [row[:3] for row in book.data[1:]] == PEOPLE[["ill", "age", "region"]].to_numpy().tolist()
    assert "total row" in book.data_note
    cells[12][2] = "forty"
    with pytest.raises(logit_xl.LogitError, match="row 13"):
        describe_report(Range(cells), "ill ~ age + region", strict=True)


def test_a_column_with_no_header_does_not_become_a_predictor(tmp_path):
    rows = [[None, "age", "ill"], *PEOPLE[["age", "ill"]].reset_index().to_numpy().tolist()]
    terms = list(logit_xl.logit_fit(rows).Term)
    shown = [row[0] for row in stored(report(tmp_path, rows, None)[1])["Coefficients"]]
    assert shown[shown.index("Intercept") :][: len(terms) + 1] == [*terms, None]


def test_value_labels_keep_their_reference_level(tmp_path):
    data = PEOPLE.assign(region=pd.Categorical(PEOPLE.region, ["West", "North", "South"]))
    *_, line = (row for row in stored(report(tmp_path, data, MODEL)[1])["Paper"] if row[0] == "region")
    assert (line[1], line[4]) == ("West", "1 (reference)")


def test_a_header_too_long_for_a_table_is_shortened():
    header = describe_report(PEOPLE.rename(columns={"wt": "w" * 256}), MODEL).data[0]
    assert "w" * 80 + "…" + "w" * 40 in header


def test_a_folder_that_is_missing_gets_a_message(tmp_path):
    with pytest.raises(logit_xl.LogitError, match="Cannot write"):
        write_book(describe_report(PEOPLE, "ill ~ age"), tmp_path / "absent" / "report.xlsx", "excel")


def test_the_forest_plot_stays_within_100_points(tmp_path):
    steep = PEOPLE.assign(dose=(PEOPLE.ill * 0.15 + PEOPLE.wt / 10).where(PEOPLE.index > 0, 40))
    _, path = report(tmp_path, steep.assign(ill=steep.ill.where(steep.index > 0, 1)), "ill ~ dose + smoker")
    (row,) = (
        cells for label, cells in labelled(stored(path)["Summary"]).items() if "dose, per" in str(label)
    )
    assert 0 < row[1] < row[0] < row[2] < 100


def test_the_heat_map_and_the_curve_say_which_columns_follow(tmp_path):
    _, path = report(tmp_path, PEOPLE.assign(age2=PEOPLE.age**2), "ill ~ age + age2 + smoker")
    for title in ("Summary", "What if"):
        assert 'age at 20: "age2" follows.' in text_of(stored(path)[title])
