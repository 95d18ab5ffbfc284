"""A report without its rows, and the About sheet of a scored list, give nobody away."""

import os
import re
import signal
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import logit_xl
from logit_xl.cells.values import Range
from logit_xl.workbooks.scores import describe_scores
from logit_xl.workbooks.write import write_book
from tests.cli.running import succeed
from tests.workbooks.repair import repair_causes
from tests.workbooks.studies import assert_same_cells, at, report, stored, text_of, what_if

JOBS = ["Clerk", "Driver", "Nurse"]
DIFFERS = "The figures differ from the full report's"


def staff(seed=0, rare=1, rows=200):
    """Everyone's pay is their own, and the first few rows have jobs of their own."""
    rng = np.random.default_rng(seed)
    data = pd.DataFrame(
        {
            "name": [f"Canary{row}x" for row in range(rows)],
            "pay": rng.uniform(300_000, 490_000, rows).round(2),
            "job": rng.choice(JOBS, rows).astype(object),
            "night": rng.integers(0, 2, rows),
            "wt": rng.uniform(1, 3, rows).round(2),
            "team": np.arange(rows) // 2,
        }
    )
    data.loc[:1, "pay"] = rng.uniform(700_000, 900_000), rng.uniform(210_000, 244_000)
    data["job"] = [*(f"A Canary job {row}" for row in range(rare)), *data.job[rare:]]
    return data.assign(
        left=(rng.random(rows) < 0.25 + 0.3 * data.night) * 1,
        score=rng.normal(data.night, 1),
        pay2=(data.pay / 1e5) ** 2,
        paynight=data.pay * data.night,
        high=(data.pay > 412_345) * 1,
        bonus=data.night * rng.uniform(600_000, 690_000, rows).round(2),
    )


def shared(folder, data, model, options=None):
    return report(folder, data, model, options, with_data=False, strict=True)[1]


def everything_in(path):
    with zipfile.ZipFile(path) as archive:
        return " ".join(archive.read(name).decode() for name in archive.namelist())


def quoted_numbers(text, secrets, digits):
    """The secrets that some number in the text gives, to at least this many significant digits."""
    found = set()
    for token in set(re.findall(r"(?<![\w.])\d+(?:,\d{3})*(?:\.\d+)?(?:[eE][-+]?\d+)?(?!\w)", text)):
        number = float(token.replace(",", ""))
        figures = len(f"{number:.8e}".split("e")[0].replace(".", "").rstrip("0"))
        if figures >= digits:
            half = 0.5001 * 10.0 ** (np.floor(np.log10(number)) - figures + 1)
            found.update(secrets[np.abs(secrets - number) <= half].tolist())
    return found


def column_of(rows, header):
    """A table's column, by the labels in its first."""
    top, place = next((at, row.index(header)) for at, row in enumerate(rows) if header in row)
    return {row[0]: row[place] for row in rows[top + 1 :] if row[place] is not None}


MODELS = [
    ("left ~ pay + job + night", None),
    ("left ~ spline(pay, 3) + job", "weights=wt; reference(job)=A Canary job 0"),
    ("left ~ log(pay) + job * night", "method=firth"),
    ("left ~ pay + pay2 + night + paynight + job", "subpop=name <> Canary9x"),
    ("left ~ pay + high + night + bonus + job", "cluster=team; missing(job)=Canary gone"),
    ("score ~ pay + job", "family=gaussian"),
]


@pytest.mark.parametrize("seed", range(2 * len(MODELS)))
def test_no_canary_is_in_any_part_of_the_file(tmp_path, seed):
    data, (model, options) = staff(seed, rare=(1, 3, 4, 7, 12)[seed % 5], rows=201), MODELS[seed // 2]
    data.loc[20:21, "job"] = "Canary gone", None
    data.loc[22, "job"] = "cLeRk"
    path = shared(tmp_path, data, model, options)
    text = everything_in(path)
    assert "canary" not in text.lower() and "cLeRk" not in text
    assert not re.search(r"\bRows? \d|(?<!fewer than )\b[1-4] (row|case|cluster|text cell)s?\b", text)
    ends = np.sort(data.pay)[[0, 1, 2, 3, -4, -3, -2, -1]]
    assert not quoted_numbers(text, np.concatenate([data.pay, data.bonus]), 5)
    assert not quoted_numbers(text, ends, 4) and not quoted_numbers(text, ends[[0, -1]], 2)
    sheets = stored(path)
    assert not {"Min", "Max"} & {cell for rows in sheets.values() for row in rows for cell in row}
    assert "fewer than 5 people" in text_of(sheets["Summary"]) and repair_causes(path) == []


def test_the_search_finds_the_canaries_in_a_full_report(tmp_path):
    data = staff()
    text = everything_in(report(tmp_path, data, MODELS[0][0])[1])
    assert "Canary" in text and len(quoted_numbers(text, data.pay.to_numpy(), 5)) == len(data)
    assert quoted_numbers("about 812,300.", np.array([812_345.67]), 4)


def dummies(data):
    """A column for each common job, so that only the rare ones have none."""
    return data.assign(**{job: (data.job == job) * 1 for job in JOBS})


def rare_cell(data):
    data = data.assign(job=data.job.where(data.index > 2, "Nurse"))
    return data.assign(night=np.where(data.job == "Nurse", data.index < 3, data.night))


SMALL_GROUPS = {
    "level": (lambda data: data, "pay + job"),
    "level in an interaction": (lambda data: data, "job * night"),
    "slope": (lambda data: rare_cell(data).eval("night = night * pay"), "job * night"),
    "no dummy": (dummies, "pay + Clerk + Driver + Nurse"),
    "disagreement": (lambda data: data.assign(late=data.night ^ (data.index < 3)), "night + late + pay"),
}


@pytest.mark.parametrize("kind", SMALL_GROUPS)
def test_nothing_depends_on_the_outcomes_of_a_small_group(tmp_path, kind):
    make, terms = SMALL_GROUPS[kind]
    books = []
    for outcomes in ([1, 1, 1], [0, 1, 0]):
        data = make(staff(rare=3))
        data.loc[:2, "left"] = outcomes
        sheets = stored(shared(tmp_path, data, f"left ~ {terms}"))
        assert "fewer than 5 cases that it would single out are left out" in text_of(sheets["Summary"])
        books.append(
            {
                name: [[re.sub(r"#\w{20}", "", c) if isinstance(c, str) else c for c in row] for row in rows]
                for name, rows in sheets.items()
            }
        )
    for name, rows in books[0].items():
        assert_same_cells(rows, books[1][name], name)


@pytest.mark.parametrize("rare", [0, 2, 6])
def test_rare_levels_are_left_out_or_pooled_and_the_fit_is_right(tmp_path, rare):
    data = staff(1, rare)
    sheets = stored(shared(tmp_path, data, "left ~ pay + job"))
    data = data.assign(job=data.job.where(data.job.isin(JOBS), "Other" if rare >= 5 else None)).dropna()
    fit = smf.logit("left ~ job + pay", data).fit(disp=False, tol=1e-12)
    found = column_of(sheets["Coefficients"], "Estimate")
    assert sorted(found.values()) == pytest.approx(sorted(fit.params), rel=1e-6)
    nurse = next(row for row in sheets["Probabilities"] if row[1] == "Nurse")
    assert nurse[2:4] == pytest.approx((len(data), fit.predict(data.assign(job="Nurse")).mean()))
    assert (DIFFERS in text_of(sheets["Summary"])) == (rare > 0)


def test_an_interaction_with_a_small_cell_leaves_the_model(tmp_path):
    data = rare_cell(staff(rare=0))
    sheets = stored(shared(tmp_path, data, "left ~ job * night"))
    expected = smf.logit("left ~ job + night", data).fit(disp=False).params
    assert list(column_of(sheets["Coefficients"], "Estimate").values()) == pytest.approx(list(expected))
    assert 'it goes without "job:night"' in text_of(sheets["Summary"])


def test_in_a_survey_those_left_out_stay_in_the_design(tmp_path):
    data, design = staff(2, rare=2), "weights=wt; psu=team"
    found = column_of(stored(shared(tmp_path, data, "left ~ job", design))["Coefficients"], "SE")
    domain = logit_xl.logit_fit(data, "left ~ job", f"{design}; subpop=team > 0")
    assert list(found.values()) == pytest.approx(domain["SE"].tolist())


def test_a_surveys_size_does_not_count_those_left_out(tmp_path):
    sheets = stored(shared(tmp_path, staff(rare=2, rows=237), "left ~ job", "weights=wt"))
    del sheets["Workings"], sheets["logit_xl"]
    cells = [str(cell) for rows in sheets.values() for row in rows for cell in row]
    assert set(re.findall(r"(?<![\w.])23\d\b", " ".join(cells))) == {"235"}


@pytest.mark.parametrize("values", [[1, 1, 1, 1], [71.5, 72.5, -73.5]])
def test_a_number_that_few_people_have_leaves_the_model(tmp_path, values):
    data = staff(rare=0).assign(stock=lambda frame: np.pad(values, (0, len(frame) - len(values))))
    sheets = stored(shared(tmp_path, data, "left ~ night + stock", "missing(stock)=none"))
    expected = smf.logit("left ~ night", data).fit(disp=False).params
    assert column_of(sheets["Coefficients"], "Estimate") == pytest.approx(dict(expected))
    assert 'it goes without "stock"' in text_of(sheets["Summary"])


@pytest.mark.parametrize(
    "options, rows, is_shown",
    [("counts=n", 2, True), ("weights=n", 2, False), (None, 6, True), ("cluster=team", 6, False)],
)
def test_people_are_counts_or_clusters_and_never_weights(tmp_path, options, rows, is_shown):
    data = staff(rare=0).assign(n=40)
    data.loc[: rows - 1, ["job", "left"]] = [("Canary", int(row in (0, 2))) for row in range(rows)]
    assert ("Canary" in everything_in(shared(tmp_path, data, "left ~ job", options))) == is_shown


def test_a_value_that_few_people_have_is_not_offered(tmp_path):
    data = staff(rare=0).assign(children=lambda frame: [13, 13, 7, *(frame.index[3:] % 3)])
    rows = stored(shared(tmp_path, data, "left ~ children", "missing(children)=none"))["Probabilities"]
    assert [row[1] for row in rows if row[0] == "children"] == [0, 1, 2]


def test_every_calibration_group_has_five_of_each_outcome(tmp_path):
    data = staff(rare=0, rows=90)
    rows = stored(shared(tmp_path, data, "left ~ pay + night"))["Decision"]
    sizes, events = np.array([row[1:3] for row in rows if isinstance(row[0], int | float)]).T
    assert len(sizes) > 2 and min(*events, *(sizes - events)) >= 5
    assert (sizes.sum(), events.sum()) == (90, data.left.sum())


def test_a_number_that_separates_gives_away_no_value(tmp_path):
    data = staff(rare=0).assign(night=lambda frame: (frame.index % 3 == 0) * 1)
    data["left"] = data.left.where(data.night == 0, data.high)
    path = shared(tmp_path, data, "left ~ pay * night")
    text = everything_in(path)
    assert "separate the outcomes" in text and "formula would quote" in text and "EXP(" not in text
    assert not quoted_numbers(text, data.pay.to_numpy(), 5)


def test_four_events_are_refused(tmp_path):
    data = staff(rare=0).assign(left=lambda frame: (frame.index % 50 == 9) * 1)
    with pytest.raises(logit_xl.LogitError, match="at least 5 people with each outcome"):
        shared(tmp_path, data, "left ~ pay")


def test_the_calculator_follows_helper_columns_and_warns_near_the_edge(office, tmp_path):
    data, terms = staff(rare=0), "pay + pay2 + night + paynight"
    book, path = report(tmp_path, data, f"left ~ {terms}", with_data=False)
    sheet, (result, ((_, inputs),)) = office.open(path), what_if(book, "PROB_AT")
    fit = smf.logit("left ~ I(pay / 1e5) * night + pay2", data).fit(disp=False, tol=1e-12)
    for pay, is_marked in ((333_333, False), (600_000, True)):
        sheet.set(at(inputs), [[pay], [1]])
        person = pd.DataFrame({"pay": [pay], "pay2": (pay / 1e5) ** 2, "night": 1})
        assert sheet.get(at(result)) == pytest.approx(fit.predict(person)[0], rel=1e-6)
        assert ("edge of the data" in text_of(sheet.rows("What if"))) == is_marked


def test_the_terminal_says_what_was_withheld(tmp_path):
    staff().to_csv(tmp_path / "d.csv", index=False)
    arguments = (str(tmp_path / "d.csv"), "--model", "left ~ job", "-o", str(tmp_path / "out.xlsx"))
    printed = succeed("report", *arguments, "--no-data").stdout
    assert "A Canary job 0" in printed and "fewer than 5 people" in printed and DIFFERS in printed


def test_a_small_count_of_filtered_rows_is_not_given(tmp_path):
    data = staff(rare=0)
    rows = Range([list(data), *data.to_numpy().tolist()], hidden_rows=2)
    assert "including fewer than 5 hidden rows" in everything_in(shared(tmp_path, rows, "left ~ job"))


@pytest.mark.parametrize("seed", range(len(MODELS)))
def test_no_canary_is_in_a_scored_list_of_other_people(tmp_path, seed):
    data = staff(seed, rare=3)
    data.loc[20:21, "job"] = "Canary gone", None
    listing = staff(99, rare=0).drop(columns="name")[5:15].round(-4).assign(night=0)
    book = describe_scores(logit_xl.logit_model(data, *MODELS[seed]), listing)
    write_book(book, tmp_path / "out.xlsx", "portable")
    text = everything_in(tmp_path / "out.xlsx")
    assert "canary" not in text.lower() and not quoted_numbers(text, data.pay.to_numpy(), 5)
    about = text_of(stored(tmp_path / "out.xlsx")["About"])
    assert not re.search(r"\bRows? \d|\b[1-4] (row|case)s?\b", about) and "is withheld" in about


# Runs a command, and sends it a signal just as it has put a part that holds rows into a zip file.
STOPPING = """
import os, sys, zipfile
from logit_xl.cli import main

def close(self, whole=zipfile._ZipWriteFile.close):
    whole(self)
    if self._zinfo.filename.startswith("xl/worksheets/") and not sent:
        sent.append(os.kill(os.getpid(), int(sys.argv[1])))

sent, zipfile._ZipWriteFile.close = [], close
main(sys.argv[2:])
"""


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send these signals")
@pytest.mark.parametrize("stop, status", [(signal.SIGINT, 1), (signal.SIGTERM, 143)])
@pytest.mark.parametrize("command", ["report", "predict", "fill"])
def test_a_stopped_write_leaves_no_file_behind(tmp_path, command, stop, status):
    data = staff(rare=0, rows=40)[["left", "pay"]]
    data.to_csv(tmp_path / "d.csv", index=False)
    arguments = [report(tmp_path, data, "left")[1], "--data"] if command == "fill" else []
    (tmp_path / "temp").mkdir()
    before = set(tmp_path.rglob("*"))
    run = subprocess.run(
        [sys.executable, "-c", STOPPING, str(stop.value), command, *arguments, "d.csv"],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path / "temp")},
        capture_output=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    )
    assert (run.returncode, b"Traceback" in run.stderr) == (status, False)
    assert set(tmp_path.rglob("*")) == before
