"""A raw export gives a report whose model is typed in its questions, and next month's export refills it."""

import json

import pytest

from tests.cli.running import number, succeed
from tests.files.samples import as_rows, expected, sample, write_xlsx
from tests.workbooks.studies import stored, text_of

CODES, QUESTIONS = ["Q1", "Q2", "Q3"], ["Were you ill?", "How tall, in metres?", "Where? " * 40 + "Say"]
IMPORTS = [json.dumps({"ImportId": f"QID{k}"}) for k in range(3)]


@pytest.mark.parametrize("top", [[CODES, QUESTIONS, IMPORTS], [QUESTIONS]], ids=["codes", "a long header"])
def test_labels_in_a_report_and_its_refill(tmp_path, top):
    may, june = sample(), sample(seed=2)
    other = [["year", "price"], *([k, k + 0.5] for k in range(90))]
    first = write_xlsx(tmp_path / "may.xlsx", {"Prices": other, "Export": [*top, *as_rows(may)[1:]]})
    second = write_xlsx(tmp_path / "june.xlsx", {"Export": [*top, *as_rows(june)[1:]]})
    model, report = f"{QUESTIONS[0]} ~ {QUESTIONS[1]} + {QUESTIONS[2]}", tmp_path / "r.xlsx"
    succeed("report", first, "--model", model, "--options", f"reference({QUESTIONS[2]})=West", "-o", report)
    sheets = stored(report)
    assert QUESTIONS[1] in text_of(sheets["Summary"])  # its finding is the only clear one
    assert any(row[1] == QUESTIONS[2] for row in sheets["Methods"])
    succeed("fill", report, "--data", second, "-o", tmp_path / "f.xlsx")
    assert number(second, f'AVG_PROB(Data, "{QUESTIONS[1]}", 1.75)') == expected(june)
    assert number(tmp_path / "f.xlsx", f'AVG_PROB(Data, "{top[0][1]}", 1.75)') == expected(june)
