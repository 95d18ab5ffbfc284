"""The data sets of the sweep, and a call of every function on each."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from benchmarks.data import as_rows, numeric, with_category, with_design
from logit_xl.functions import sheet


@dataclass(frozen=True)
class Earlier:
    """The cell that holds an earlier call's result."""

    index: int


DATA = object()
MODEL, SMALLER_MODEL = Earlier(0), Earlier(1)
X1 = [[value / 2] for value in range(15, 25)]
X2 = [[float(value)] for value in range(15, 25)]
LATER_CALLS = [
    ("LOGIT_FIT", MODEL),
    ("LOGIT_STATS", MODEL),
    ("LOGIT_NOTES", MODEL),
    ("AVG_PROB", MODEL, "x1", 11.0, "se"),
    ("PROB_TABLE", MODEL),
    ("PROB_GRID", MODEL, "x1", X1, "x2", X2, "lower"),
    ("PROB_BY", MODEL, "x1"),
    ("PROB_AT", MODEL, "x1", X1),
    ("PROB_DIFF", MODEL, "x4", 0.0, 1.0, "x1 >= 10"),
    ("PROB_SUBGROUPS", MODEL, "x1", 9.0, 11.0, "x4"),
    ("AVG_EFFECT", MODEL),
    ("LOGIT_PREDICT", MODEL),
    ("LOGIT_FORMULA", MODEL),
    ("LOGIT_COMPARE", SMALLER_MODEL, MODEL),
    ("LOGIT_TEST", MODEL),
    ("LOGIT_SUBSETS", MODEL),
    ("LOGIT_STEP", MODEL),
    ("LOGIT_LINKS", MODEL),
    ("LOGIT_CLASSIFY", MODEL),
    ("LOGIT_ROC", MODEL),
    ("LOGIT_CALIBRATION", MODEL),
    ("LOGIT_VALIDATE", MODEL),
    ("LOGIT_CUTOFF", MODEL, 5.0, 1.0),
    ("LOGIT_INFLUENCE", MODEL),
    ("LOGIT_DRIVERS", MODEL),
    ("LOGIT_EXPLAIN", MODEL),
    ("LOGIT_DESCRIBE", MODEL),
    ("LOGIT_ODDS", MODEL),
    ("LOGIT_COEFS", [["Intercept"], ["age"]], [[-7.0], [0.01]]),
    ("ODDS", 0.2),
    ("LOG_ODDS", 0.2),
    ("EXPIT", 0.2),
    ("ODDS_RATIO", 0.2, 0.4),
    ("LOGIT_WHY", MODEL),
]
KINDS: dict[str, tuple[Callable[[int], pd.DataFrame], str]] = {
    "numbers": (lambda rows: numeric(rows, 8), ""),
    "text": (lambda rows: with_category(with_category(numeric(rows, 4), "job", 6), "sex", 2), ""),
    "many levels": (lambda rows: with_category(numeric(rows, 4), "town", min(rows // 40, 150)), ""),
    "rare events": (lambda rows: numeric(rows, 6, intercept=-3.5 if rows < 10_000 else -6.5), ""),
    "survey": (lambda rows: with_design(numeric(rows, 6)), "weights=wt; strata=stratum; psu=psu"),
}


@dataclass(frozen=True)
class Workload:
    name: str
    frame: pd.DataFrame
    options: str

    @cached_property
    def rows(self) -> list[list[Any]]:
        return as_rows(self.frame)

    @property
    def calls(self) -> list[tuple[Any, ...]]:
        options = [self.options] if self.options else []
        return [
            ("LOGIT_MODEL", DATA, "y", *options),
            ("LOGIT_MODEL", DATA, "y ~ x1 + x2", *options),
            *LATER_CALLS,
        ]

    @cached_property
    def expected(self) -> list[sheet.Answer]:
        """The answers that every host must give."""
        answers: list[sheet.Answer] = []
        for name, *arguments in self.calls:
            values = substituted(arguments, self.rows, lambda index: answers[index].cells[0][0])
            answers.append(sheet.call(name, [None] if name == "LOGIT_WHY" else values))
        return answers


def substituted(arguments: list[Any], data: Any, earlier: Callable[[int], Any]) -> list[Any]:
    return [data if a is DATA else earlier(a.index) if isinstance(a, Earlier) else a for a in arguments]


def workloads(quick: bool) -> Iterator[Workload]:
    for rows in [1_000] if quick else [1_000, 100_000]:
        for kind, (make, options) in KINDS.items():
            yield Workload(f"{kind}, {rows:,}", make(rows), options)
