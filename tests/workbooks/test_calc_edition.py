"""The report's calc edition in real LibreOffice with the extension."""

import pytest
import statsmodels.formula.api as smf

import logit_xl
from logit_xl.tables.printed import INDENT
from tests.hosts.calc.office import running_office
from tests.workbooks.gallery.reading import beside, troubles
from tests.workbooks.studies import answers, assert_same_cells, at, people, report, stored, text_of, what_if

PEOPLE, MODEL = people(), "ill ~ age + region + smoker"


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    with running_office(tmp_path_factory.mktemp("office"), extension=True) as running:
        yield running


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    return report(tmp_path_factory.mktemp("report"), PEOPLE, MODEL, edition="calc")


@pytest.mark.parametrize(
    ("model", "options"),
    [
        (MODEL, None),
        ("answer ~ age + region", None),
        ("travel ~ age + region", "impute=3; family=multinomial"),
        (MODEL, "matched=set"),
        (MODEL, "cluster=set; correlation=exchangeable"),
    ],
)
def test_recalculating_gives_the_stored_results(office, tmp_path, model, options):
    frame = answers().assign(set=PEOPLE.index // 5, age=PEOPLE.age.where(PEOPLE.index > 9))
    book, path = report(tmp_path, frame, model, options, "calc")
    sheet, values = office.open(path), stored(path)
    sheet.recalculate()
    for one in book.sheets:
        found = [
            [cell.partition(" #")[0] if isinstance(cell, str) else cell for cell in row]
            for row in sheet.rows(one.name)
        ]
        expected = [
            [cell.partition(" #")[0] if isinstance(cell, str) else cell for cell in row]
            for row in values[one.name]
        ]
        assert_same_cells(expected, found, one.name)


def test_the_bars_and_the_drop_down_follow_an_edit_that_brings_a_new_level(office, tmp_path):
    frame = answers()[["travel", "age", "region"]]
    sheet = office.open(report(tmp_path, frame, "travel", edition="calc")[1])
    sheet.set("Data!A2", [["Boat"]] * 30)
    edited = frame.assign(travel=frame.travel.where(frame.index >= 30, "Boat"))
    shares = edited.travel.value_counts(normalize=True).sort_index()
    summary = sheet.rows("Summary")
    assert [*shares.index, ""] in [row[1:6] for row in summary]
    assert pytest.approx(list(shares)) in [row[:4] for row in sheet.rows("Look-ups")]
    assert summary[0][0] == "What predicts “travel”"
    assert sheet.get("Probabilities!A1") == "Probability of each level of “travel”"
    assert not troubles({"Summary": summary})


def test_the_first_edit_of_the_data_reaches_the_summary(office, written):
    sheet = office.open(written[1])
    sheet.set("Data!H2", 1 - int(PEOPLE.ill[0]))
    edited = PEOPLE.assign(ill=PEOPLE.ill.where(PEOPLE.index > 0, 1 - PEOPLE.ill))
    assert sheet.get("Summary!A3").startswith(f"In {edited.ill.sum()} of 300 cases")
    effect = logit_xl.avg_effect(logit_xl.logit_model(edited, MODEL), "smoker").Effect[0]
    assert beside(sheet.rows("Drivers"), "smoker")[3] == pytest.approx(100 * effect, abs=1e-9)


def test_pasted_rows_with_a_new_level_refit_the_papers_tables(office, written):
    book, path = written
    longer = people(340).assign(region=lambda frame: frame.region.where(frame.index < 300, "East"))
    sheet = office.open(path)
    sheet.set("Data!A2", longer.to_numpy().tolist())
    table, _ = what_if(book, "PROB_TABLE")
    expected = logit_xl.prob_table(logit_xl.logit_model(longer, MODEL)).Mean
    assert [row[0] for row in sheet.rows(at(table.down(3, 1, len(expected))))] == pytest.approx(
        list(expected)
    )
    described, compared = (beside(sheet.rows(f"Table {k}"), f"{INDENT}East") for k in (1, 2))
    assert described[0] == "40 (11.8)"
    assert compared == [f"{longer.ill[300:].sum()}/40", "1 (reference)", "1 (reference)"]


def test_text_in_our_tables_can_be_compared_and_looked_up(office, written):
    """It cannot in an add-in's bare result, and the Summary's look-ups rest on it."""
    sheet = office.open(written[1])
    sheet.recalculate()
    for formula, expected in [
        ('COUNTIF(A1:A30,"region")', 2),
        ('SUMPRODUCT(--(A1:A30="region"))', 2),
        ('VLOOKUP("smoker",A1:B30,2,0)', "1 vs 0"),
        ("A5=A6", 0),
    ]:
        sheet.enter("Effects!L1", f"={formula}")
        assert sheet.get("Effects!L1") == expected, formula
    assert "⚠ Caution." not in text_of(sheet.rows("Summary"))
    sheet.set("ModelText", "ill ~ factor(age) + region + smoker")
    assert "⚠ Caution." in text_of(sheet.rows("Summary"))


def test_a_cell_says_when_a_table_has_outgrown_its_room(office, written):
    sheet = office.open(written[1])
    assert "More rows" not in text_of(sheet.rows("Probabilities"))
    sheet.set("ModelText", "ill ~ factor(age) + region + smoker")
    assert "More rows than fit here" in text_of(sheet.rows("Probabilities"))


def test_the_heat_map_follows_its_drop_downs(office, written):
    book, path = written
    sheet, (grid, ((down, side), (across, top))) = office.open(path), what_if(book, "PROB_GRID")
    sheet.set(at(across), "smoker")
    sheet.set(at(down), "region")
    assert sheet.rows(at(side.part(rows=4))) == [["North"], ["South"], ["West"], [""]]
    expected = logit_xl.prob_grid(logit_xl.logit_model(PEOPLE, MODEL), "region", "South", "smoker", [0, 1])
    assert sheet.rows(at(grid.part(1, 0, 1, 3)))[0] == pytest.approx([*expected.ravel(), ""])
    sheet.set(at(across), "age")
    sheet.set(at(top.cell(0, 1)), 95)
    assert "outside the observed range" in text_of(sheet.rows("What if"))


def test_the_journal_table_follows_a_typed_link(office, written):
    sheet = office.open(written[1])
    assert beside(sheet.rows("Table 2"), f"{INDENT}North")[1:] == ["1 (reference)"] * 2
    sheet.set("Options", "link=probit")
    slope = smf.probit(MODEL, PEOPLE).fit(disp=False, tol=1e-12).params["age"]
    assert beside(sheet.rows("Table 2"), f"{INDENT}North")[1:] == ["0 (reference)"] * 2
    assert beside(sheet.rows("Table 2"), "age (per 10)")[3].startswith(f"{10 * slope:.2f} (")
