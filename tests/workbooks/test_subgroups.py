"""The report's sheet Subgroups: its figures, and what becomes of them at a refit."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from pytest import approx

import logit_xl as lx
from logit_xl.workbooks.contents import EDITIONS, Input
from logit_xl.workbooks.report import describe_report
from tests.cli.running import succeed
from tests.fill.designed import filled
from tests.hosts.calc.office import running_office
from tests.workbooks.repair import repair_causes
from tests.workbooks.studies import answers, assert_same_cells, at, people, report, stored, text_of
from tests.workbooks.test_report import errors_in

SHEET, MODEL = "Subgroups", "ill ~ age*region + smoker"
OLD = people()
NEW = people(seed=6).assign(
    age=lambda rows: rows.age * 100,
    region=np.resize(['=Bay "A"', "Coast or hill", "Up *?", "10-19"], len(OLD)),
)


def sheet_of(book):
    return next((sheet for sheet in book.sheets if sheet.name == SHEET), None)


def figures(path):
    """Each row of the sheet that has an N, by its label."""
    rows = (row for row in stored(path)[SHEET] if isinstance(row[1], int | float))
    return {row[0]: [cell for cell in row[1:] if cell not in (None, "")] for row in rows}


def expected_figures(table):
    rows = table[table["N"].notna()].set_index(table.columns[0])
    gaps = 100 * rows[["Risk difference", "Lower 95%", "Upper 95%"]]
    shown = rows.loc[:, "N":"Probability (to)"].join(gaps).join(rows.loc[:, "Risk ratio":"Ratio upper 95%"])
    return {label: approx(row.tolist()) for label, row in shown.iterrows()}


def curves(book, path):
    """Each line that is drawn, by its key."""
    values = stored(path)

    def column(ref):
        return [row[ref.column - 1] for row in values[ref.sheet][ref.row - 1 :][: ref.rows]]

    series = sheet_of(book).charts[-1][1].series
    lines = {
        (column(one.name)[0] or "").partition(" (ends")[0]: (column(one.x), column(one.y)) for one in series
    }
    return {key: (x, y) for key, (x, y) in lines.items() if len(set(x)) > 1}


@pytest.mark.parametrize("edition", EDITIONS)
def test_a_refit_with_other_levels_and_scales_gives_their_own_figures_and_curves(tmp_path, edition):
    book, old = report(tmp_path, OLD, MODEL, edition=edition)
    for rows, path in ((OLD, old), (NEW, filled(old, NEW, "new.xlsx"))):
        table = lx.prob_subgroups(lx.logit_model(rows, MODEL), "age", "", "", "region")
        assert figures(path) == expected_figures(table) and repair_causes(path) == []
        assert f"from group to group (p = {table['p'].iloc[-3]:.3f})." in text_of(stored(path)[SHEET])
        fit, drawn = smf.logit(MODEL, rows).fit(disp=0, tol=1e-12), curves(book, path)
        assert drawn.keys() == set(rows.region)
        for region, (ages, means) in drawn.items():
            own = rows[rows.region == region]
            assert rows.age.min() <= ages[0] < ages[-1] <= rows.age.max()
            assert means == approx([fit.predict(own.assign(age=age)).mean() for age in ages])


@pytest.mark.parametrize(
    ("model", "said"),
    [
        ("ill ~ age + region", "⚠ There is no test: the model has no such interaction."),
        ("ill ~ smoker + region", '⚠ Column "age" is not a predictor in this model.'),
    ],
)
def test_an_edit_that_removes_the_interaction_leaves_words_and_no_errors(tmp_path, model, said):
    _, path = report(tmp_path, OLD, MODEL)
    succeed("fill", path, "--model", model, "-o", edited := tmp_path / "edited.xlsx")
    text = text_of(stored(edited)[SHEET])
    assert said in text and "p =" not in text
    assert not {SHEET, "Look-ups"} & {sheet for sheet, _ in errors_in(edited)}


def test_groups_that_no_longer_fit_are_counted(tmp_path):
    _, path = report(tmp_path, OLD, MODEL)
    more = filled(path, OLD.assign(region=np.resize(list("ABCDEFG"), len(OLD))), "more.xlsx")
    assert "⚠ Only 5 of the 7 groups fit here." in text_of(stored(more)[SHEET])


def test_the_drop_down_opens_on_the_clearest_level_and_needs_no_add_in(tmp_path, program):
    model = "ill ~ region*factor(grade)"
    book, path = report(tmp_path, OLD, model)
    table = lx.prob_subgroups(lx.logit_model(OLD, model), "region", "", "", "grade")
    tests = table[table["grade"] == "Test of equal differences"].set_index("To")["p"]
    [picker] = (entry.ref.cell(0) for entry in sheet_of(book).entries if isinstance(entry.content, Input))
    document = program.open(path)
    document.recalculate()
    assert_same_cells(stored(path)[SHEET], document.rows(SHEET), SHEET)
    assert document.get(at(picker)) == tests.idxmin()
    document.set(at(picker), tests.idxmax())
    assert f"(p = {tests.max():.3f}). With 2 levels to compare" in text_of(document.rows(SHEET))
    document.close()


def test_the_calc_edition_follows_its_model(tmp_path):
    _, path = report(tmp_path, OLD, MODEL, edition="calc")
    with running_office(tmp_path / "office", extension=True) as office:
        document = office.open(path)
        document.recalculate()
        assert_same_cells(stored(path)[SHEET], document.rows(SHEET), SHEET)
        for model, said in (
            ("ill ~ age + region", "no such interaction"),
            ("ill ~ region", "not a predictor"),
        ):
            document.set("ModelText", model)
            text = text_of(document.rows(SHEET))
            assert said in text and "#" not in text and "Err:" not in text


def test_an_outcome_that_a_refit_loses_gives_way_to_another(tmp_path):
    rows, model = answers(), "travel ~ smoker*region"
    _, path = report(tmp_path, rows, model, "family=multinomial")
    rows = rows.assign(
        travel=rows.travel.map(dict(zip(rows.travel.value_counts().index, "CAB", strict=True)))
    )
    fit = lx.logit_model(rows, model, "family=multinomial")
    expected = expected_figures(lx.prob_subgroups(fit, "smoker", 0, 1, "region", "C"))
    assert figures(filled(path, rows, "new.xlsx")) == expected


def test_a_note_stands_once_and_marks_each_of_its_rows(tmp_path):
    rows = OLD[(OLD.region == "West") | (OLD.age < 35)]
    _, path = report(tmp_path, rows, MODEL)
    text = text_of(stored(path)[SHEET])
    assert list(figures(path)) == ["Overall", "North [1]", "South [1]", "West"]
    assert text.count('[1] The "to" value is outside this group\'s own range. ') == 1


@pytest.mark.parametrize(
    ("model", "options", "with_data", "charts"),
    [
        ("ill ~ age + region", None, True, 0),
        (MODEL, None, False, 0),
        ("ill ~ age*smoker", "matched=set", True, 0),
        ("ill ~ age + smoker + product", None, True, 2),
        ("income ~ age*grade", "family=gaussian", True, 2),
        ("ill ~ smoker*region*factor(grade) + smoker*factor(n)", None, True, 3),
    ],
)
def test_the_sheet_is_for_a_few_interactions_in_a_report_with_its_rows(model, options, with_data, charts):
    rows = OLD.assign(product=OLD.age * OLD.smoker, set=OLD.index // 5)
    sheet = sheet_of(describe_report(rows, model, options, with_data=with_data))
    assert len(sheet.charts if sheet else ()) == charts
