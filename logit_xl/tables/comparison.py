"""Models side by side, with a test of what each adds to an earlier one."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from logit_xl.errors import listed
from logit_xl.estimands.coefficients import standard_errors
from logit_xl.estimands.figures import Remark
from logit_xl.estimands.joint_tests import NestedTest, costing_rows, kind_of, nested_test
from logit_xl.estimands.statistics import Statistic, statistic
from logit_xl.fitting.models import Fit, Model
from logit_xl.language.scanner import as_typed
from logit_xl.tables.caveats import APPARENT, why
from logit_xl.tables.coefficients import coefficient_table, shown_estimates, term_labels
from logit_xl.tables.notes import cautions
from logit_xl.tables.schema import BLANK, Line, ResultTable, caution_line
from logit_xl.tables.schemas import comparison_schema
from logit_xl.tables.vocabulary import level_of, vocabulary_of

_SUMMARY = (
    Statistic.CASES, Statistic.EVENTS, Statistic.DEVIANCE, Statistic.AIC, Statistic.SC, Statistic.MCFADDEN,
    Statistic.AUC,
)  # fmt: skip
_ALWAYS = (*(name.value for name in _SUMMARY), "Tested against", "LR chi-square", "LR df", "LR p")

Pairs = dict[str, tuple[Any, Any]]  # a model's two cells in each row that it fills


def _summary(fit: Model, test: NestedTest) -> Pairs:
    cells: dict[str, Any] = {name.value: statistic(fit, name) for name in _SUMMARY if isinstance(fit, Fit)}
    if test.against is not None:
        kind, figure = "Wald" if test.objection else "LR", test.figure
        cells["Tested against"] = f"Model {test.against}"
        cells[f"{kind} {'F' if Remark.F_TEST in figure.remarks else 'chi-square'}"] = figure.value
        cells |= {f"{kind} df": figure.df, f"{kind} p": figure.p}
    return {label: (cell, BLANK) for label, cell in cells.items()}


def _ratios(fit: Model) -> Pairs:
    """Each odds ratio, or risk ratio, with its interval as text beside it."""
    if not vocabulary_of(fit).is_ratio:
        return {}
    rows: Pairs = {"Ratios": (vocabulary_of(fit).effect, f"{level_of(fit)}% interval")}
    columns = map(coefficient_table(fit).column, ("term", "effect", "lower", "upper"))
    for label, ratio, *limits in zip(*columns, strict=True):
        if np.isfinite(ratio):
            interval = " to ".join(_rounded(limit, ratio) for limit in limits)
            rows[f"Ratio for {label}"] = (float(ratio), interval if np.isfinite(limits).all() else BLANK)
    return rows if len(rows) > 1 else {}


def _rounded(limit: float, ratio: float) -> str:
    """A limit to three figures, or as many more as it takes to tell it from 1 and from the ratio."""
    digits = next((n for n in range(3, 9) if len({f"{x:.{n}g}" for x in (limit, ratio, 1)}) == 3), 3)
    return f"{limit:#.{digits}g}".removesuffix(".")


def _cautions(fits: Mapping[int, Model]) -> Iterator[Line]:
    """Each caution once, with the models that it concerns."""
    models: dict[str, list[int]] = {}
    for number, fit in fits.items():
        for caution in cautions(fit):
            models.setdefault(caution, []).append(number)
    for caution, numbers in models.items():
        word = "Model" if len(numbers) == 1 else "Models"
        yield caution_line(caution, f"{word} {listed(numbers, most=10)}")


def _estimates(fit: Model) -> Pairs:
    cells = zip(shown_estimates(fit), standard_errors(fit), strict=True)
    return dict(list(zip(term_labels(fit), cells, strict=True))[0 if fit.intercepts else 1 :])


def _block(models: Mapping[int, Pairs], always: Sequence[str] = ()) -> Iterator[dict[str, Any]]:
    for label in dict.fromkeys(chain(always, *models.values())):
        row: dict[str, Any] = {"term": label}
        for number, pairs in models.items():
            row[f"model {number}"], row[f"se {number}"] = pairs.get(label, (BLANK, BLANK))
        yield row


def comparison_table(numbered: Mapping[int, Model]) -> ResultTable:
    """The models side by side. Each goes by its argument's number, even if an earlier one was left out."""
    fits, summaries = list(numbered.values()), {}
    footer: list[Line | str] = []
    if names := costing_rows(fits):
        remedy = f"For the same rows, give every model the option complete={', '.join(map(as_typed, names))}."
        doubt = "The models use different rows, which may itself move the estimates."
        footer.append(caution_line(f"{doubt} {remedy}"))
    for number, fit in numbered.items():
        test = nested_test(fit, {k: other for k, other in numbered.items() if k < number})
        if test.objection:
            instead = "" if test.against is None else " The added terms have a Wald test."
            reason = why(fit, test.objection)
            footer.append(f"Model {number} has no likelihood-ratio test: {reason}.{instead}")
        if (kind_of(fit), fit.sample.event) != (kind_of(fits[0]), fits[0].sample.event):
            kind, outcome = vocabulary_of(fit).name, fit.sample.event or "its own outcome"
            footer.append(f"Model {number} is a {kind} regression of {outcome}, unlike the first.")
        summaries[number] = _summary(fit, test)
    footer += _cautions(numbered)
    if any(np.isfinite(statistic(fit, Statistic.AUC)) for fit in fits if isinstance(fit, Fit)):
        footer.append(f"AUC: {APPARENT}")
    estimates, ratios = ({k: part(fit) for k, fit in numbered.items()} for part in (_estimates, _ratios))
    rows = chain(_block(estimates), _block(summaries, _ALWAYS), _block(ratios))
    return comparison_schema(numbered).of_rows(rows, footer)
