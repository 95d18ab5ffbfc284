import math
import multiprocessing
import os
import shutil
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest

from logit_xl import limits
from logit_xl.cells.table import read_table
from logit_xl.files import read_data
from logit_xl.files.sas import convert_dates
from tests.cli.running import number, refusal, table
from tests.files.samples import FORMULA, expected, sample

SAS = Path(__file__).with_name("sas")
LABELS = {1: "Low", 2: "Medium", 3: "High", 9: "Refused"}
# With dose as a category the model is saturated, so each level's probability is its share of ill people.
DOSES = pd.DataFrame(
    [(float(row < ill), float(dose)) for dose, ill in [(1, 2), (2, 5), (3, 8), (9, 9)] for row in range(10)],
    columns=["ill", "dose"],
)
SHARES = [("Low", 0.2), ("Medium", 0.5), ("High", 0.8)]


def shares(path, *flags, model="ill ~ dose"):
    rows = table(path, f'PROB_TABLE(LOGIT_MODEL(Data, "{model}"), "dose")', *flags)
    return [(row[1], round(float(row[3]), 9)) for row in rows[1:] if row[3]]


def test_parquet(tmp_path):
    data = sample()
    data.to_parquet(tmp_path / "plain.parquet")
    data.sample(frac=1, random_state=1).to_parquet(tmp_path / "shuffled.parquet")
    data.astype({"site": "category", "ill": "boolean"}).set_index("ill").to_parquet(
        tmp_path / "indexed.parquet"
    )
    for name in ("plain", "shuffled", "indexed"):
        assert number(tmp_path / f"{name}.parquet", FORMULA) == expected(data)


def test_too_many_rows_are_refused_from_the_files_own_count(tmp_path, monkeypatch):
    sample().to_parquet(tmp_path / "d.parquet")
    monkeypatch.setattr(limits, "ROWS", 79)
    assert "Too many rows: 80" in refusal("eval", tmp_path / "d.parquet", "1")


@pytest.mark.parametrize("missing", [[9], [{"lo": 7, "hi": 99}]])
def test_spss_labels_keep_their_order_and_user_missing_codes_are_missing(tmp_path, missing):
    path = tmp_path / "d.sav"
    pyreadstat.write_sav(
        DOSES, path, variable_value_labels={"dose": LABELS}, missing_ranges={"dose": missing}
    )
    assert shares(path) == SHARES
    assert shares(path, "--codes", model="ill ~ factor(dose)") == [("1", 0.2), ("2", 0.5), ("3", 0.8)]


def test_spss_user_missing_text(tmp_path):
    data = DOSES.assign(dose=DOSES["dose"].map({1: "a", 2: "b", 3: "c", 9: "x"}))
    labels = {"dose": {"a": "Low", "b": "Medium", "c": "High"}}
    pyreadstat.write_sav(
        data, tmp_path / "d.sav", variable_value_labels=labels, missing_ranges={"dose": ["x"]}
    )
    assert shares(tmp_path / "d.sav") == SHARES


def test_stata_labels_and_extended_missing_values(tmp_path):
    data = DOSES.assign(dose=[int(dose) if dose < 9 else "r" for dose in DOSES["dose"]])
    labels = {"dose": {1: "Low", 2: "Medium", 3: "High", "r": "Refused"}}
    pyreadstat.write_dta(
        data, tmp_path / "d.dta", variable_value_labels=labels, missing_user_values={"dose": ["r"]}
    )
    assert shares(tmp_path / "d.dta") == SHARES


def test_a_labelled_code_among_plain_numbers_is_never_taken_for_a_number(tmp_path):
    path = tmp_path / "d.dta"
    DOSES.astype(int).to_stata(path, write_index=False, value_labels={"dose": {9: "Refused"}})
    message = refusal("eval", path, 'LOGIT_FIT(Data, "ill ~ dose")')
    assert 'holds "Refused" among numbers' in message
    assert "--codes" in message
    # The log odds of 0.2, 0.5 and 0.8 lie on a straight line, so the fit is exact.
    formula = 'AVG_PROB(LOGIT_MODEL(Data, "ill ~ dose", "missing=Refused"), "dose", 3)'
    assert number(path, formula) == pytest.approx(0.8)


def test_codes_that_share_a_label_stay_apart(tmp_path):
    labels = {"dose": {1: "Low", 2: "Other", 3: "High", 9: "Other"}}
    pyreadstat.write_sav(DOSES, tmp_path / "d.sav", variable_value_labels=labels)
    assert shares(tmp_path / "d.sav") == [("Low", 0.2), ("Other (2)", 0.5), ("High", 0.8), ("Other (9)", 0.9)]


@pytest.mark.parametrize("catalog", ["survey.sas7bcat", "formats.sas7bcat"])
def test_sas_labels_come_from_the_catalog_beside_the_file(tmp_path, catalog):
    path = shutil.copy(SAS / "survey.sas7bdat", tmp_path)
    assert shares(path, model="ill ~ factor(dose)") == [("1", 0.2), ("2", 0.5), ("3", 0.8)]
    shutil.copy(SAS / "survey.sas7bcat", tmp_path / catalog)
    assert shares(path) == SHARES


def test_a_file_that_spss_wrote(shared_data):
    """SPSS's Employee data have 74 managers among 258 men, and 10 among 216 women."""
    formula = 'AVG_PROB(LOGIT_MODEL(Data, "jobcat = Manager ~ gender"), "gender", {"Male", "Female"})'
    [row] = table(shared_data / "employee.sav", formula)
    assert list(map(float, row)) == pytest.approx([74 / 258, 10 / 216])


def test_labels_that_repeat_their_codes_leave_a_number_a_number(tmp_path):
    labels = {"dose": {1: "1", 2: "2", 3: "3", 9: "Refused"}}
    pyreadstat.write_sav(
        DOSES, tmp_path / "d.sav", variable_value_labels=labels, missing_ranges={"dose": [9]}
    )
    rows = table(tmp_path / "d.sav", 'LOGIT_FIT(Data, "ill ~ dose")')
    assert (rows[2][0], float(rows[2][1])) == ("dose", pytest.approx(math.log(4)))


def test_one_columns_codes_leave_the_other_columns_their_labels(tmp_path):
    labels = {"ill": {0: "No", 1: "Yes"}, "dose": {1: "Low", 9: "Very high"}}
    pyreadstat.write_sav(DOSES, path := tmp_path / "d.sav", variable_value_labels=labels)
    assert "add --codes-of dose" in refusal("eval", path, 'LOGIT_FIT(Data, "ill ~ dose")')
    found = shares(path, "--codes-of", "DOSE", model="ill = Yes ~ factor(dose)")
    assert found == [("1", 0.2), ("2", 0.5), ("3", 0.8), ("9", 0.9)]
    assert 'Did you mean "dose"?' in refusal("eval", path, "1", "--codes-of", "doze")


@pytest.mark.skipif(multiprocessing.get_start_method() != "fork", reason="the stand-in must reach the child")
def test_a_crash_in_the_reader_is_a_refusal(tmp_path, monkeypatch):
    pyreadstat.write_sav(DOSES, tmp_path / "d.sav")
    monkeypatch.setattr(pyreadstat, "read_sav", lambda *_, **__: os._exit(1))
    assert "cannot be read as a .sav file" in refusal("eval", tmp_path / "d.sav", "1")


def test_single_precision_numbers_are_read_as_they_were_typed(tmp_path):
    doses = DOSES.assign(dose=DOSES["dose"] / 10).astype("float32")
    doses.to_parquet(tmp_path / "d.parquet")
    doses.to_stata(tmp_path / "d.dta", write_index=False)
    for path in tmp_path / "d.parquet", tmp_path / "d.dta":
        assert table(path, 'PROB_TABLE(Data, "dose", 0.2, "dose <= 0.2")')[1][2] == "20"
        assert number(path, 'COUNTIF(Data[dose], "<=0.2")') == 20


def changed_sas(folder, at, entry):
    content = bytearray((SAS / "survey.sas7bdat").read_bytes())
    at = content.index(at) if isinstance(at, bytes) else at
    content[at : at + len(entry)] = entry
    (folder / "d.sas7bdat").write_bytes(content)
    shutil.copy(SAS / "survey.sas7bcat", folder / "d.sas7bcat")
    return folder / "d.sas7bdat"


@pytest.mark.parametrize("release", [b"8.00.00B", b"9.0401B0", bytes(8)])
def test_a_sas_file_from_an_unusual_release(tmp_path, release):
    path = changed_sas(tmp_path, b"9.0", release)
    pd.testing.assert_frame_equal(read_data(path), read_data(SAS / "survey.sas7bdat"))
    assert release in path.read_bytes()


def test_a_sas_file_with_an_unknown_encoding_opens_with_the_flag_offered(tmp_path):
    path = changed_sas(tmp_path, 70, b"\x01")
    assert "--encoding cp1252" in refusal("eval", path, "1")
    pd.testing.assert_frame_equal(read_data(path, encoding="cp1252"), read_data(SAS / "survey.sas7bdat"))


def test_a_file_that_misstates_its_encoding_and_its_variable_labels(tmp_path):
    path = tmp_path / "d.sav"
    pyreadstat.write_sav(DOSES, path, column_labels={"dose": "ThX & cafX"})
    path.write_bytes(path.read_bytes().replace(b"cafX", b"caf\xe9").replace(b"ThX", b"Th\xe9"))
    assert "--encoding cp1252" in refusal("eval", path, "1")
    assert read_table(read_data(path, encoding="cp1252")).labels == {"dose": "Thé & café"}


def test_sas_dates_in_any_format_and_a_code_among_them():
    frame = pd.DataFrame(
        {"month": [366.0, None], "at": [90.5, 0], "clock": [43_200.0, 0], "coded": [1, 99_999_999.0]}
    )
    convert_dates(frame, {"month": "MONYY7", "at": "IS8601DT19.", "clock": "TIME8", "coded": "DATE9"})
    table = read_table(frame)
    day_zero = 21_916  # 1 January 1960, in a spreadsheet
    first = [day_zero + 366, day_zero + 90.5 / 86_400, 0.5, 1]
    assert [column.cell(0) for column in table.columns] == pytest.approx(first, abs=1e-8)
    assert table.raw("month").cell(1) is None
