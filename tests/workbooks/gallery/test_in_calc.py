"""The templates in real LibreOffice, changed as a reader would. The expected fits are statsmodels'."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy.special import expit

from logit_xl import examples
from logit_xl.workbooks.gallery.parts import example_rows
from tests.hosts.calc.office import running_office
from tests.workbooks.gallery.reading import beside, rows_labelled, sheets_of, troubles
from tools.make_templates import SHIPPED


@pytest.fixture(scope="module")
def plain_office(tmp_path_factory):
    with running_office(tmp_path_factory.mktemp("plain")) as office:
        yield office


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    with running_office(tmp_path_factory.mktemp("extended"), extension=True) as office:
        yield office


@pytest.fixture
def opened(request, built):
    """Opens a template where its edition belongs: only the calc edition gets the extension."""

    def open_template(name, edition):
        host = request.getfixturevalue("office" if edition == "calc" else "plain_office")
        document = host.open(built(name, edition))
        request.addfinalizer(document.close)
        return document

    return open_template


def shown(document):
    hidden = ("Data", "Workings", "Lists", "logit_xl")
    return {name: document.rows(name) for name in document.sheets() if name not in hidden}


def numbers(rows):
    return [
        cell for row in rows for cell in row if isinstance(cell, int | float) and not isinstance(cell, bool)
    ]


def paste(document, old, new):
    document.set("Data!A1", [[None] * len(old[0])] * len(old))
    document.set("Data!A1", new)


def type_beside(document, sheet, label, value):
    row = [cells[0] for cells in document.rows(sheet)].index(label) + 1
    document.set(f"'{sheet}'!B{row}", value)


@pytest.mark.parametrize("edition", ["portable", "calc"])
@pytest.mark.parametrize("name", SHIPPED)
def test_recalculating_gives_the_stored_results(opened, built, name, edition):
    document = opened(name, edition)
    document.recalculate()
    sheets, stored = shown(document), sheets_of(built(name, edition))
    assert troubles(sheets) == []
    for title in sheets.keys() - ({"Lookups"} if name == "published" else set()):  # its TRUEs read as 1
        assert numbers(sheets[title]) == pytest.approx(numbers(stored[title]), rel=1e-9), title


def place_of(built, name, edition, sheet, label):
    """Found in the file, since reading a sheet in Calc would calculate it."""
    return f"'{sheet}'!B{[row and row[0] for row in sheets_of(built(name, edition))[sheet]].index(label) + 1}"


@pytest.mark.parametrize(
    ("name", "edition", "sheet", "label", "typed"),
    [
        ("blank", "calc", "Start", "Predictors (optional)", "Overtime + Years at company"),
        ("blank", "portable", "Start", "Down the side", "Overtime"),
        ("poverty", "calc", "What if", "Across the top", "bigcit"),
        ("poverty", "portable", "What if", "Down the side", "bigcit"),
        ("chd", "calc", "Data", 20, 1),
        ("chd", "portable", "What if", "Age", 95),
        ("survey", "calc", "Survey", "Model", "High cholesterol ~ Race + Sex"),
        ("risk", "calc", "Measures", "Adjust for", "Age"),
        ("published", "calc", "Published", "Intercept", 1),
        ("published", "portable", "Published", "Intercept", 1),
        ("compare", "calc", "Models", "Look closer at model", 2),
    ],
)
def test_the_first_edit_after_opening_reaches_every_cell(opened, built, name, edition, sheet, label, typed):
    """Calc passes no change on through a formula that it has yet to calculate."""
    document = opened(name, edition)
    document.set(place_of(built, name, edition, sheet, label), typed)
    after_the_edit = shown(document)
    document.recalculate()
    stale = [
        (title, number, old, new)
        for title, rows in shown(document).items()
        for number, pair in enumerate(zip(after_the_edit[title], rows, strict=True), 1)
        for old, new in zip(*pair, strict=True)
        if old != (pytest.approx(new, rel=1e-9) if isinstance(new, float) else new)
    ]
    assert not stale, stale[:10]
    stored = sheets_of(built(name, edition))
    assert any(
        numbers(rows) != pytest.approx(numbers(stored[title]))
        for title, rows in after_the_edit.items()
        if title != "Lookups"
    )


@pytest.mark.parametrize("name", ["poverty", "chd"])
def test_the_excel_edition_shows_its_stored_results_without_an_add_in(opened, built, name):
    sheets = shown(opened(name, "excel"))
    assert troubles(sheets) == []
    assert numbers(sheets["What if"]) == pytest.approx(numbers(sheets_of(built(name, "excel"))["What if"]))


@pytest.mark.parametrize("count", [40, 700])
def test_chd_follows_fewer_or_more_pasted_rows(opened, count):
    random = np.random.default_rng(count)
    age = random.integers(15, 85, count)
    rows = pd.DataFrame({"chd": 1.0 * (random.random(count) < expit(-4 + 0.08 * age)), "age": age})
    document = opened("chd", "calc")
    paste(document, example_rows("chd"), [list(rows.columns), *rows.to_numpy().tolist()])
    fit = smf.logit("chd ~ age", rows).fit(disp=False)
    assert document.get("Probability") == pytest.approx(expit(fit.params @ [1, 50]), abs=1e-9)
    sheets = shown(document)
    assert beside(sheets["Age groups"], "Total")[0] == count
    ages_with_a_point_at_one = {row[0] for row in sheets["Lookups"] if row[2] == 1}
    assert ages_with_a_point_at_one == set(rows["age"][rows["chd"] == 1])


@pytest.mark.parametrize("edition", ["portable", "calc"])
def test_rows_are_called_stand_ins_until_they_are_replaced(opened, edition):
    document, rows = opened("chd", edition), example_rows("chd")
    for new, labelled in [
        ([rows[0], *rows[:0:-1]], True),
        ([*rows[:-1], [70, 1]], True),
        ([rows[0], *([age + 1, chd] for age, chd in rows[1:])], False),
    ]:
        document.set("Data!A1", new)
        assert ("stand-in rows" in str(shown(document))) == labelled


def test_a_caution_about_pasted_rows_shows_on_the_first_sheet(opened):
    document = opened("chd", "calc")
    rows = example_rows("chd")
    paste(document, rows, [rows[0], *([age, int(age in (40, 55, 60))] for age in range(20, 70))])
    assert any(title == "What if" and "Only 3 cases" in text for title, text in troubles(shown(document)))


def test_portable_asks_for_a_refit_when_rows_are_pasted_below(opened):
    document = opened("chd", "portable")
    document.set("Data!A102", [[50, 1]])
    assert any("Refit" in text for _, text in troubles(shown(document)))


@pytest.mark.parametrize("edition", ["portable", "calc"])
def test_the_grids_values_follow_the_variable_picked(opened, edition):
    document = opened("poverty", edition)
    type_beside(document, "What if", "Down the side", "pubhouse")
    rows = pd.read_csv(examples.path("poverty"))
    fit = smf.logit("inpov ~ pubhouse + bigcit + wagehd + edhd", rows).fit(disp=False)
    grid = [row[:6] for row in document.rows("What if") if isinstance(row[0], float)]
    expected = [
        [
            housed,
            *(
                np.average(fit.predict(rows.assign(pubhouse=housed, edhd=years)), weights=rows["weight"])
                for years in range(8, 17, 2)
            ),
        ]
        for housed in (0, 1)
    ]
    np.testing.assert_allclose(grid, expected, atol=1e-9)


def test_blank_takes_other_columns_and_25_predictors(opened):
    random = np.random.default_rng(25)
    names = [f"Answer to the long question number {number} (in £?)" for number in range(25)]
    x = random.normal(10, 2, (900, 25)).round(2)
    bought = random.random(900) < expit(0.5 * (x[:, 0] - x[:, 1]))
    rows = [
        ["Bought? [Y/N]", *names],
        *(["YN"[not yes], *row] for yes, row in zip(bought, x.tolist(), strict=True)),
    ]
    document = opened("blank", "calc")
    paste(document, example_rows("staff"), rows)
    assert "Left company?" in document.get("Model")
    assert document.get("Model").startswith("⚠")
    assert ("Coefficients", document.get("Model")) in troubles(shown(document))
    document.set("Outcome", "Bought? [Y/N]")
    sheets = shown(document)
    assert troubles(sheets) == []
    fit = sm.Logit(bought, sm.add_constant(x)).fit(disp=False)
    assert [beside(sheets["Coefficients"], name)[0] for name in names] == pytest.approx(list(fit.params)[1:])
    down = next(row for row in sheets["Start"] if isinstance(row[0], float))
    x[:, 0], x[:, 1] = down[0], rows_labelled(sheets["Probabilities"], names[1])[0][0]
    assert down[1] == pytest.approx(fit.predict(np.column_stack([np.ones(len(x)), x])).mean())


def type_a_paper(document, terms, person):
    first = [row[0] for row in document.rows("Published")].index("Intercept") + 1
    document.set(f"Published!A{first}", terms)
    document.set(f"Published!E{first}", person)


@pytest.mark.parametrize("edition", ["portable", "calc"])
def test_squares_and_products_follow_their_variable(opened, edition):
    document = opened("published", edition)
    terms = [["Intercept", -2], ["age", 0.1], ["age^2", -0.001], ["male", 0.7], ["age × male", -0.02]]
    type_a_paper(document, terms, [["age", 40], ["male", 1]])
    assert document.get("Probability") == pytest.approx(expit(-2 + 4 - 1.6 + 0.7 - 0.8))
    assert beside(document.rows("Published"), 30)[0] == pytest.approx(-2 + 3 - 0.9 + 0.7 - 0.6)


@pytest.mark.parametrize("edition", ["portable", "calc"])
@pytest.mark.parametrize(
    ("terms", "person"),
    [
        ([["Intercept", -2], ["age", 0.1], ["male", 0.7]], [["age", 40]]),
        ([["Intercept", -2], ["age", 0.1], ["male", 0.7]], [["age", 40], ["male", None]]),
        ([["Intercept", -2], ["age", None]], [["age", 40]]),
    ],
    ids=["no variable", "no value", "no estimate"],
)
def test_an_incomplete_paper_gives_a_warning_and_no_number(opened, edition, terms, person):
    document = opened("published", edition)
    type_a_paper(document, terms, person)
    assert isinstance(document.get("Probability"), str)
    assert any(text.startswith("⚠") for _, text in troubles(shown(document)))
