"""Each way to reach the functions. A host runs a workload's calls, and gives each one's time and cells."""

import csv
import io
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from openpyxl.utils import get_column_letter

import logit_xl
from benchmarks.measure import timed
from benchmarks.workloads import Workload, substituted
from logit_xl.functions import FUNCTIONS
from logit_xl.workbooks.references import literal
from tests.hosts.calc.office import running_office
from tests.hosts.excel import wine

Results = Iterator[tuple[float, Any] | None]  # None where the host lacks the function


class Reference(str):
    """Formula text, as opposed to a text argument."""


def formula(name: str, arguments: list[Any]) -> Reference:
    def written(value: Any) -> str:
        if isinstance(value, list):
            return "{" + ";".join(literal(row[0]) for row in value) + "}"
        return value if isinstance(value, Reference) else literal(value)

    return Reference(f"{name}({','.join(map(written, arguments))})")


def python(workload: Workload) -> Results:
    def call(name: str, arguments: list[Any]) -> Any:
        try:
            return getattr(logit_xl, name.lower())(*arguments)
        except logit_xl.LogitError as error:
            return str(error)

    call("LOGIT_FIT", [workload.frame.iloc[:300, :2], "y"])  # loads the package
    results: list[Any] = []
    for name, *arguments in workload.calls:
        if FUNCTIONS[name].sheets_only:
            yield None
            continue
        time, result = timed(call, name, substituted(arguments, workload.frame, results.__getitem__))
        results.append(result)
        yield time, np.asarray(result, dtype=object)


def command(workload: Workload) -> Results:
    """Each call is a whole process: it starts, reads a csv file and fits the model."""
    run = partial(subprocess.run, capture_output=True, encoding="utf-8")
    formulas: list[Reference] = []
    with tempfile.TemporaryDirectory() as folder:
        workload.frame.to_csv(path := Path(folder, "rows.csv"), index=False)
        for name, *arguments in workload.calls:
            formulas.append(formula(name, substituted(arguments, Reference("Data"), formulas.__getitem__)))
            time, done = timed(run, [sys.executable, "-m", "logit_xl", "eval", path, formulas[-1]])
            yield time, [cell for row in csv.reader(io.StringIO(done.stdout)) for cell in row]


def calc(workload: Workload) -> Results:
    """Each call is an array formula of its result's size, on a sheet where the data already are.

    The times include driving Calc from outside. The ODDS row shows how much that adds.
    """
    with tempfile.TemporaryDirectory() as folder, running_office(folder, extension=True) as office:
        book = office.open()
        book.set("A1", workload.rows)
        data = Reference(f"A1:{get_column_letter(len(workload.rows[0]))}{len(workload.rows)}")
        book.enter("Y1", '=LOGIT_FIT(A1:B300,"y")')  # starts Python
        book.get("Y1")

        def calculate(area: str, text: str) -> None:
            book.enter(area, text)
            book.ask("calculate", area.partition(":")[0])

        corners, column = [], 27
        for (name, *arguments), answer in zip(workload.calls, workload.expected, strict=True):
            corners.append(Reference(f"{get_column_letter(column)}1"))
            column += len(answer.cells[0])
            area = f"{corners[-1]}:{get_column_letter(column - 1)}{len(answer.cells)}"
            text = "=" + formula(name, substituted(arguments, data, corners.__getitem__))
            yield timed(calculate, area, text)[0], book.rows(area)


def com(workload: Workload) -> Results:
    """Windows Python under Wine, through xlwings' DLL and COM server. Neither Excel nor VBA takes part."""
    calls = [
        [name, *substituted(arguments, workload.rows, lambda index: {"result": index + 1})]
        for name, *arguments in workload.calls
    ]
    calls = [
        [*call, None] if call[0] == "LOGIT_WHY" else call for call in calls
    ]  # VBA adds the cell's address
    start = ["LOGIT_FIT", [row[:2] for row in workload.rows[:300]], "y"]
    for result in wine.call_server([start, *calls])[1:]:
        yield 1000 * result["seconds"], result["cells"]
