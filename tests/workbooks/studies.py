"""Generated data for the workbook tests, and ways to find cells in a report."""

import zipfile

import numpy as np
import openpyxl
import pandas as pd
from lxml import etree

from logit_xl.workbooks.contents import WhatIf
from logit_xl.workbooks.report import describe_report
from logit_xl.workbooks.write import write_book

SCALE = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"]
WAYS = ["10-19 *?", "=Bus or train", 'Car, "own"']  # none of which a formula may take for anything but text
# Nine pairs in which only the case smokes, and three in which only the control does.
PAIRS = [
    ["set", "smokes", "ill"],
    *([k, ("No", "Yes")[(k % 4 > 0) == ill], ill] for k in range(12) for ill in (0, 1)),
]


def people(rows=300, seed=5):
    """The risk stays well inside 0 to 1, so that log and identity links fit too."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": rng.integers(20, 70, rows),
            "income": rng.lognormal(3, 0.4, rows).round(3),
            "region": rng.choice(["North", "South", "West"], rows),
            "smoker": rng.integers(0, 2, rows),
            "grade": rng.choice([1, 2, 5], rows),
            "wt": rng.uniform(0.5, 4, rows).round(2),
            "n": rng.integers(1, 5, rows),
        }
    )
    risk = 0.12 + 0.005 * (frame.age - 20) + 0.15 * frame.smoker + 0.1 * (frame.region == "West")
    return frame.assign(ill=(rng.random(rows) < risk).astype(int), cases=rng.binomial(frame.n, risk))


def answers(rows=300, seed=5):
    """The same people with a five-point answer, and a choice that has no order."""
    frame, rng = people(rows, seed), np.random.default_rng(seed + 1)
    lean = 0.04 * (frame.age - 45) + (frame.region == "West") - 0.5 * frame.smoker
    points = np.digitize(lean + rng.logistic(size=rows), [-1.5, -0.5, 0.5, 1.5])
    ways = (np.outer(lean, [0, 1, -0.5]) + rng.gumbel(size=(rows, 3))).argmax(axis=1)
    return frame.assign(answer=np.take(SCALE, points), travel=np.take(WAYS, ways))


def report(folder, data, model, options=None, edition="portable", with_data=True, strict=False):
    book, path = (
        describe_report(data, model, options, with_data=with_data, strict=strict),
        folder / f"{edition}.xlsx",
    )
    write_book(book, path, edition)
    return book, path


def what_if(book, function):
    """The cells of the book's first block of this kind, and the cells that it reads."""
    entries = (entry for sheet in book.sheets for entry in sheet.entries)
    found = next(e for e in entries if isinstance(e.content, WhatIf) and e.content.function == function)
    return found.ref, found.content.settings


def at(ref):
    return f"{ref.sheet}!{ref.area.a1}"


def _unescaped(cell):
    """openpyxl undoes this escape in a constant, and not in a formula's result."""
    return cell.replace("_x005F_", "_") if isinstance(cell, str) else cell


def stored(path):
    """Each sheet's stored values, as a preview shows them."""
    book = openpyxl.load_workbook(path, data_only=True)
    return {sheet.title: [list(map(_unescaped, row)) for row in sheet.values] for sheet in book}


def drop_downs(path, title):
    """What each drop-down on a sheet offers, by the label of its row. openpyxl would miss Excel's form."""
    book = openpyxl.load_workbook(path, data_only=True)
    with zipfile.ZipFile(path) as archive:
        root = etree.fromstring(archive.read(f"xl/worksheets/sheet{book.sheetnames.index(title) + 1}.xml"))
    offered = {}
    for rule in root.iter("{*}dataValidation"):
        sheet, cells = "".join(rule.find("{*}formula1").itertext()).split("!")
        source = book[sheet][cells if ":" in cells else f"{cells}:{cells}"]
        cell = book[title][(rule.get("sqref") or rule.findtext("{*}sqref")).partition(":")[0]]
        offered[book[title].cell(cell.row, 1).value] = [row[0].value for row in source]
    return offered


def text_of(rows):
    return "\n".join(cell for row in rows for cell in row if isinstance(cell, str))


def assert_same_cells(expected, found, where):
    """Two sheets show the same, an empty cell being "" or None."""
    expected, found = (
        {
            (r, c): cell
            for r, row in enumerate(rows, 1)
            for c, cell in enumerate(row, 1)
            if cell not in ("", None)
        }
        for rows in (expected, found)
    )
    assert expected.keys() == found.keys(), where
    for place, cell in expected.items():
        same = cell == found[place] if isinstance(cell, str) else np.isclose(cell, found[place], 1e-9, 1e-9)
        assert same, (where, place, cell, found[place])


def assert_recalculates(program, path):
    """Calculated afresh, every sheet shows what the file stored."""
    document = program.open(path)
    document.recalculate()
    for title, rows in stored(path).items():
        assert_same_cells(rows, document.rows(title), title)
    document.close()
