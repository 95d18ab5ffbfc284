"""What a file records beside its cells reaches every command: codes behind labels, a weight, a filter."""

import csv
import math
import shutil
import struct
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import statsmodels.api as sm
import xlsxwriter

import logit_xl as lx
from logit_xl.files import read_data
from tests.cli.running import number, refusal, run, succeed, table

# Half of those who answer have a pet in town, and three quarters in the country.
PETS = pd.DataFrame(
    [(pet, 1) for pet in [1] * 10 + [2] * 10 + [-9] * 6 + [-8] * 4]
    + [(pet, 2) for pet in [1] * 15 + [2] * 5 + [-9] * 3],
    columns=["pet", "area"],
)
PET_MODEL, PET_CODES, PET_SHARES = "pet = Yes ~ area", "missing(pet)=-9, -8", {"Town": 0.5, "Country": 0.75}
AREAS = {1: "Town", 2: "Country"}
WORDS = {-9: "Refused", -8: "Cut short, no data", 1: "Yes", 2: "No"}
NUMBERED = {code: f"{code}. {words}" for code, words in WORDS.items()}


def labelled(path, frame, **labels):
    if path.suffix == ".csv":
        frame.astype(object).replace(labels).to_csv(path, index=False)
    elif path.suffix == ".dta":
        frame.to_stata(path, write_index=False, value_labels=labels)
    else:
        pyreadstat.write_sav(frame, path, variable_value_labels=labels, compress=path.suffix == ".zsav")
    return path


def cells(path, sheet):
    return list(openpyxl.load_workbook(path, data_only=True)[sheet].values)


def stored_shares(path):
    """The sheet Probabilities, by level."""
    return {
        row[1]: round(row[3], 9) for row in cells(path, "Probabilities") if isinstance(row[3], int | float)
    }


def summary(path):
    return " ".join(str(cell) for row in cells(path, "Summary") for cell in row if cell)


def report(path, model, options="", *flags):
    """What the command prints, and the workbook."""
    book = path.with_name("report.xlsx")
    said = succeed("report", path, "--model", model, "--options", options, "-o", book, "--force", *flags)
    return said.output, book


def refilled(book, data, *flags):
    filled = book.with_name("filled.xlsx")
    return succeed("fill", book, "--data", data, "-o", filled, "--force", *flags).output, filled


@pytest.mark.parametrize("options", [PET_CODES, "missing=-9, -8"])
@pytest.mark.parametrize(
    ("name", "labels"),
    [("d.dta", NUMBERED), ("d.sav", WORDS), ("d.csv", NUMBERED)],
    ids=["dta", "sav", "csv"],
)
def test_codes_behind_labels_are_missing_in_every_command(tmp_path, name, labels, options):
    path = labelled(tmp_path / name, PETS, pet=labels, area=AREAS)
    formula = f'AVG_PROB(LOGIT_MODEL(Data, "{PET_MODEL}", "{options}"), "area", "Country")'
    assert number(path, formula) == pytest.approx(0.75)
    succeed("predict", path, "--model", PET_MODEL, "--options", options, "-o", scored := tmp_path / "p.csv")
    assert pd.read_csv(scored)["Probability"].iloc[[0, -1]].tolist() == pytest.approx([0.5, 0.75])
    said, book = report(path, PET_MODEL, options)
    assert "40 rows used" in said
    assert "no cell holds" not in said
    assert number(book, formula) == pytest.approx(0.75)
    for again in book, refilled(book, path)[1]:
        assert stored_shares(again) == PET_SHARES


@pytest.mark.parametrize(
    "labels", [{1: "Yes", 2: "9 Lives", 8: "Unsure", 9: "Other"}, {8: "Unsure", 9: "Other"}]
)
def test_positive_codes_survive_the_report_and_reach_a_workbook_made_without_them(tmp_path, labels):
    data = PETS.replace({"pet": {-9: 9, -8: 8}})
    path = labelled(tmp_path / "d.sav", data, pet=labels, area=AREAS)
    model, options = f"pet = {labels.get(1, 1)} ~ area", "missing(pet)=9, 8"
    _, book = report(path, model, options)
    assert stored_shares(book) == stored_shares(refilled(book, path)[1]) == PET_SHARES
    answered = labelled(tmp_path / "answered.sav", data[data["pet"] < 8], pet=labels, area=AREAS)
    said, book = report(answered, model, options)
    assert '"9" and "8", which no cell holds' in said
    assert stored_shares(refilled(book, path)[1]) == PET_SHARES
    _, book = report(answered, model)
    assert stored_shares(refilled(book, path, "--set", f"Options={options}")[1]) == PET_SHARES


def test_fill_and_eval_report_a_code_that_matches_nothing(tmp_path):
    _, book = report(labelled(tmp_path / "d.sav", PETS, pet=WORDS, area=AREAS), PET_MODEL, PET_CODES)
    later = labelled(tmp_path / "later.sav", PETS[PETS["pet"] != -8], pet=WORDS, area=AREAS)
    assert '"-8", which no cell holds' in refilled(book, later)[0]
    formula = f'AVG_PROB(LOGIT_MODEL(Data, "{PET_MODEL}", "{PET_CODES}"), "area", "Town")'
    assert '"-8", which no cell holds' in run("eval", later, formula).stderr


def test_a_sas_code_is_found_behind_its_label(tmp_path):
    for name in "survey.sas7bdat", "survey.sas7bcat":
        shutil.copy(Path(__file__).with_name("sas") / name, tmp_path)
    _, book = report(tmp_path / "survey.sas7bdat", "ill ~ dose", "missing(dose)=2")
    assert stored_shares(book) == {"Low": 0.2, "High": 0.8}


def test_a_negative_code_is_no_answer_whatever_its_words(tmp_path):
    path = labelled(tmp_path / "d.sav", PETS, pet=WORDS | {-9: "Verweigert"}, area=AREAS)
    message = refusal("report", path, "--model", PET_MODEL, "--strict", "-o", tmp_path / "r.xlsx")
    assert f'"{PET_CODES}"' in message
    assert "--codes" not in message
    _, book = report(path, PET_MODEL, "missing(pet)=none")
    assert stored_shares(book) == pytest.approx({"Town": 10 / 30, "Country": 15 / 23})


def test_the_row_formula_knows_each_spelling_of_a_code():
    data = pd.DataFrame({"y": [0, 1, 0, 1, 1, 0, 1], "x": [1, 2, 3, 4, 2, "Refused (-9)", -200]})
    formula = lx.logit_formula(lx.logit_model(data, "y ~ x", "missing(x)=-9, -200.0"))
    assert '(TRIM([@x])<>"Refused (-9)")' in formula
    assert "([@x]<>(-200))" in formula


def trial(light=1, heavy=3, copies=10):
    """Weighted, a quarter pass without training and three quarters with it. Unweighted, half of each."""
    rows = [(0, 0, heavy), (0, 1, light), (1, 0, light), (1, 1, heavy)] * copies
    return pd.DataFrame(rows, columns=["trained", "passed", "rim"], dtype=float)


def weight_on(path, frame, record=3, **settings):
    """As WEIGHT BY saves it: the header gives the number of the weight's variable record."""
    pyreadstat.write_sav(frame, path, compress=path.suffix == ".zsav", **settings)
    content = bytearray(path.read_bytes())
    struct.pack_into("=i", content, 76, record)
    path.write_bytes(content)
    return path


def slope_error(path, options=""):
    return float(table(path, f'LOGIT_FIT(Data, "passed ~ trained", "{options}")')[2][2])


@pytest.mark.parametrize(
    ("data", "option"),
    [
        (trial(), "counts=rim"),
        (trial(100, 300, copies=1), "counts=rim"),
        (trial(0.5, 1.5), "weights=rim"),
        (trial(1000, 3000), "weights=rim"),
    ],
    ids=["small whole numbers", "table of counts", "fractions", "grossed up"],
)
def test_a_saved_weight_is_used_stated_and_written_into_the_report(tmp_path, data, option):
    path = weight_on(tmp_path / "d.sav", data)
    said, book = report(path, "passed")
    assert f"({option})" in said
    assert f"({option})" in summary(book)
    assert ("Options, if given", option) in cells(book, "Methods")
    assert stored_shares(book) == stored_shares(refilled(book, path)[1]) == {0: 0.25, 1: 0.75}
    cells_of_table = data.groupby(["trained", "passed"])["rim"].sum()
    if option == "counts=rim":  # Woolf's formula
        assert slope_error(path) == pytest.approx(math.sqrt((1 / cells_of_table).sum()))
    else:  # each cell's weighted total has a relative variance of 1 / 10
        assert slope_error(path) == pytest.approx(math.sqrt(4 / 10 * 40 / 39))


@pytest.mark.parametrize("name", ["d.sav", "d.zsav"])
def test_the_weight_is_found_behind_long_texts_labels_and_missing_values(tmp_path, name):
    data = trial().assign(remark="x" * 20)[["remark", "trained", "rim", "passed"]]
    settings = {"column_labels": {"remark": "Words"}, "missing_ranges": {"trained": [{"lo": 7, "hi": 9}]}}
    path = weight_on(tmp_path / name, data, record=3 + 2, **settings)
    assert number(path, 'AVG_PROB(LOGIT_MODEL(Data, "passed ~ trained"), "trained", 1)') == pytest.approx(
        0.75
    )
    assert "weight is not" in refusal("eval", weight_on(path, data, record=2), "1")


@pytest.mark.parametrize(("options", "share"), [("weights=none", 0.5), ("weights=own", 0.25)])
def test_the_users_own_option_overrides_the_saved_weight(tmp_path, options, share):
    data = trial().assign(own=lambda rows: 4 - rows["rim"]) if "own" in options else trial()
    said, book = report(path := weight_on(tmp_path / "d.sav", data), "passed", options)
    assert "does not use as its weight" in said
    assert stored_shares(book) == stored_shares(refilled(book, path)[1]) == {0: 1 - share, 1: share}


def test_fill_brings_the_weight_to_a_workbook_that_had_none(tmp_path):
    _, book = report(labelled(tmp_path / "plain.sav", trial()), "passed ~ trained")
    said, filled = refilled(book, weight_on(tmp_path / "d.sav", trial()))
    assert "(counts=rim)" in said
    assert stored_shares(filled) == {0: 0.25, 1: 0.75}


def test_the_blank_template_takes_the_weight_too(tmp_path):
    succeed("new", "blank", "-o", book := tmp_path / "blank.xlsx")
    said, _ = refilled(book, weight_on(tmp_path / "d.sav", trial()), "--set", "Outcome=passed")
    assert "(counts=rim)" in said


def test_an_option_that_clashes_with_the_saved_weight_says_where_that_came_from(tmp_path):
    path = weight_on(tmp_path / "d.sav", trial(0.5, 1.5))
    assert "weights=none" in refusal("eval", path, 'LOGIT_FIT(Data, "passed", "method=firth")')


def test_the_column_that_select_cases_leaves_is_pointed_out(tmp_path):
    data = trial().drop(columns="rim").assign(**{"filter_$": np.arange(40) >= 12}).astype(float)
    path = labelled(tmp_path / "d.sav", data, **{"filter_$": {0: "Not Selected", 1: "Selected"}})
    said, book = report(path, "passed")
    assert "including the 12 that it does not select" in said
    assert stored_shares(book) == {0: 0.5, 1: 0.5}
    assert "subpop=filter_$ = Selected." in said
    assert "28 rows used" in report(path, "passed", "subpop=filter_$ = Selected")[0]


def ratings():
    random = np.random.default_rng(5)
    data = pd.DataFrame({"liked": random.integers(1, 6, 200), "score": random.integers(1, 12, 200)})
    return data.assign(again=(random.random(200) < data["liked"] / 6).astype(int))


SCORES = {1: "never", **{code: str(code - 1) for code in range(2, 11)}, 11: "certainly", 98: "weiss nicht"}


@pytest.mark.parametrize("labels", [SCORES, {code: str(code - 1) for code in range(1, 12)}])
def test_a_comparison_on_codes_that_are_labelled_as_other_numbers_is_refused(tmp_path, labels):
    data = ratings()
    path, model = labelled(tmp_path / "d.sav", data, score=labels), "score >= 9 ~ again"
    message = refusal("report", path, "--model", model, "--codes-of", "score", "-o", tmp_path / "r.xlsx")
    assert 'the code 9 is labelled "8"' in message
    assert "leave out --codes-of score" in message
    shares = (data["score"] >= 10).groupby(data["again"]).mean().to_dict()
    assert stored_shares(report(path, model)[1]) == pytest.approx(shares)
    assert "not its labels" in report(path, "again ~ score", "", "--codes")[0]


def test_labels_that_are_all_numbers_stay_a_category_in_the_report(tmp_path):
    data = ratings()
    path = labelled(tmp_path / "d.sav", data, liked={code: str(2019 + code) for code in range(1, 6)})
    shares = data.groupby(data["liked"] + 2019)["again"].mean().to_dict()
    assert stored_shares(report(path, "again ~ liked")[1]) == pytest.approx(shares)


def test_a_scale_with_words_at_its_ends_is_read_as_numbers(tmp_path):
    data = ratings()
    path = labelled(tmp_path / "d.sav", data, liked={1: "Not at all", 5: "Very much"})
    fit = sm.Logit(data["again"], sm.add_constant(data["liked"])).fit(disp=False, tol=1e-12)
    rows = table(path, 'LOGIT_FIT(Data, "again ~ liked")')
    assert [float(row[1]) for row in rows[1:3]] == pytest.approx(fit.params.tolist())
    assert 'from 1 ("Not at all") to 5 ("Very much")' in report(path, "again ~ liked")[0]
    labelled(path, data, liked={1: "Not at all", 5: "Don't know"})
    assert "among numbers" in refusal("eval", path, 'LOGIT_FIT(Data, "again ~ liked")')


def hiding(path, how):
    """Forty rows of words, of which the last ten are hidden."""
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        rows = trial()[["trained", "passed"]].astype(object).replace({0: "No", 1: "Yes"})
        for at, row in enumerate([rows.columns, *rows.to_numpy()]):
            sheet.write_row(at, 0, row)
            sheet.set_row(at, options={"hidden": at > 30})
        sheet.autofilter(0, 0, 40, 1)
        if how == "filter":
            sheet.filter_column(0, "x == Yes")
    return path


def test_a_filter_that_was_on_is_stated_wherever_the_rows_are_used(tmp_path):
    path, stated = hiding(tmp_path / "d.xlsx", "filter"), "including 10 hidden rows"
    said, book = report(path, "passed")
    assert "40 rows used" in said
    assert stated in said
    assert stated in summary(book)
    assert stated in refilled(book, path)[0]
    assert stated in run("eval", path, "ROWS(Data[passed])").stderr
    assert stated in succeed("predict", path, "--model", "passed", "-o", tmp_path / "p.csv").output
    assert read_data(path, cell_range="A1:B34").hidden_rows == 3
    labelled(other := tmp_path / "other.csv", trial(copies=5), passed={0: "No", 1: "Yes"})
    assert stated not in summary(refilled(book, other)[1])


def test_rows_hidden_by_hand_are_no_filter(tmp_path):
    assert read_data(hiding(tmp_path / "d.xlsx", "by hand")).hidden_rows == 0


def test_a_tables_own_filter(tmp_path):
    book = openpyxl.load_workbook(hiding(tmp_path / "d.xlsx", "by hand"))
    criteria = openpyxl.worksheet.filters.AutoFilter("A1:B41")
    criteria.add_filter_column(0, ["Yes"])
    book.active.auto_filter.ref = None
    book.active.add_table(openpyxl.worksheet.table.Table(displayName="T", ref="A1:B41", autoFilter=criteria))
    book.save(tmp_path / "d.xlsx")
    assert read_data(tmp_path / "d.xlsx").hidden_rows == 10


def test_a_filter_in_an_ods_file(tmp_path):
    cell = '<table:table-cell office:value-type="float" office:value="1"/>'
    looks = ["", 'table:visibility="filter" table:number-rows-repeated="3"', 'table:visibility="collapse"']
    rows = "".join(f"<table:table-row {look}>{cell}</table:table-row>" for look in looks)
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table")
    )
    with ZipFile(path := tmp_path / "d.ods", "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", "<manifest/>")
        file.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="Data">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    assert read_data(path).hidden_rows == 3


def clauses(path, events):
    """Ten rows for each clause, of which `events` are breaches."""
    rows = [(int(row < count), clause) for clause, count in events.items() for row in range(10)]
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("breach", "clause"), *rows])
    return path


def test_levels_that_differ_by_a_last_zero_stay_apart(tmp_path):
    path, model = clauses(tmp_path / "d.csv", {"1.1": 2, "1.2": 5, "1.10": 8}), "breach ~ factor(clause)"
    shares = {"1.1": 0.2, "1.2": 0.5, "1.10": 0.8}
    fitted = f'LOGIT_MODEL(Data, "{model}")'
    assert number(path, f'AVG_PROB({fitted}, "clause", "1.10")') == pytest.approx(0.8)
    assert number(path, f'AVG_PROB({fitted}, "clause", 1.1)') == pytest.approx(0.2)
    _, book = report(path, model)
    assert stored_shares(book) == stored_shares(refilled(book, path)[1]) == shares
    assert stored_shares(report(path, model, "missing(clause)=1.10")[1]) == {1.1: 0.2, 1.2: 0.5}


def test_a_list_that_has_only_one_of_two_such_levels(tmp_path):
    path = clauses(tmp_path / "d.csv", {"1.1": 2, "1.2": 5, "1.10": 8})
    listing, scored = clauses(tmp_path / "list.csv", {"1.10": 0}), tmp_path / "p.csv"
    succeed("predict", path, "--model", "breach ~ factor(clause)", "--rows", listing, "-o", scored)
    assert pd.read_csv(scored)["Probability"][0] == pytest.approx(0.8)


@pytest.mark.parametrize(
    ("events", "shares"),
    [
        ({"01": 2, "1": 4, "1.0": 6, "2": 5}, {1: 0.4, 2: 0.5}),
        ({"0.50": 2, "1.25": 5}, {0.5: 0.2, 1.25: 0.5}),
    ],
)
def test_zeros_that_are_only_a_format_make_no_level(tmp_path, events, shares):
    _, book = report(clauses(tmp_path / "d.csv", events), "breach ~ factor(clause)")
    assert stored_shares(book) == shares
