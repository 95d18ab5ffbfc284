"""Wald and likelihood-ratio tests that terms have no effect."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from logit_xl.errors import LogitError, listed, quoted
from logit_xl.estimands.intervals import penalised_ratio
from logit_xl.estimands.joint_tests import joint_wald
from logit_xl.estimands.likelihoods import deviance
from logit_xl.estimands.submodels import Subset, submodels_of
from logit_xl.fitting.models import Fit
from logit_xl.language.model import Term, read_terms, term_text
from logit_xl.language.scanner import Scanner
from logit_xl.libraries import chdtrc
from logit_xl.tables.caveats import RAISED, why_no_interval
from logit_xl.tables.schema import BLANK, ResultTable
from logit_xl.tables.schemas import (
    TESTS,
)
from logit_xl.tables.selection import ratio_test
from logit_xl.tables.statistics import why_no_ratio_tests


def _named_terms(fit: Fit, text: str) -> Subset:
    """A column's name also stands for its factor, spline or log."""
    terms, places = fit.specification.terms, set()
    names = list(fit.variables)
    scanner = Scanner(text, fit.sample.table.names, "terms")
    for wanted in read_terms(scanner, lambda: names):
        columns = sorted(atom.column for atom in wanted)
        found = [k for k, term in enumerate(terms) if set(term) == set(wanted)]
        if not found and not any(atom.function or atom.power > 1 for atom in wanted):
            found = [k for k, term in enumerate(terms) if sorted(atom.column for atom in term) == columns]
        if not found:
            raise LogitError(
                f"The model has no term {quoted(term_text(wanted))}. It has {listed(map(term_text, terms))}."
            )
        places.update(found)
    return frozenset(places)


def _label(terms: Sequence[Term]) -> str:
    """With headers as they stand, where a model might need brackets."""
    return " + ".join(":".join(atom.text() for atom in term) for term in terms) or "1"


def _test_row(fit: Fit, label: str, subset: Subset) -> tuple[list[Any], str]:
    """The table's row, and a line for below it or an empty one."""
    models = submodels_of(fit)
    places = models.places(subset)
    test = joint_wald(fit, places)
    note = (
        f"The Wald test is withheld: {why_no_interval(fit, test.shortfall)}."
        if test.shortfall
        else RAISED * test.is_raised
    )
    ratio = ratio_p = BLANK
    if fit.options.method == "firth" and places:
        ratio = penalised_ratio(fit, np.eye(len(fit.estimates))[places])
        ratio_p = chdtrc(len(places), ratio)
        test, note = test._replace(p=ratio_p), "Under method=firth, p is that of the likelihood-ratio test."
    elif not why_no_ratio_tests(fit):
        ratio, freedom, ratio_p = ratio_test(
            (deviance(fit), fit.rank), models.deviance_and_rank(models.everything - subset)
        )
        if freedom != len(places):  # a redundant term stands in for the one under test
            ratio = ratio_p = BLANK
    return [label, test.statistic, len(places), fit.degrees_of_freedom, test.p, ratio, ratio_p], note


def tests_table(fit: Fit, typed: Sequence[str]) -> ResultTable:
    models = submodels_of(fit)
    if not fit.formula.terms:
        raise LogitError("The model has no predictors to test.")
    each_in_turn = [frozenset([k]) for k in sorted(models.everything)]
    subsets = [_named_terms(fit, text) for text in typed] or each_in_turn
    tested = [_test_row(fit, _label(models.terms(subset)), subset) for subset in subsets]
    if len(typed) > 1:
        tested.append(_test_row(fit, "All of these", frozenset().union(*subsets)))
    rows, labels = [row for row, _ in tested], defaultdict(list)
    for (label, *_), note in tested:
        labels[note].append(label)
    footer = [f"{listed(terms, most=5)}: {note}" for note, terms in labels.items() if note]
    if fit.options.method != "firth" and (objection := why_no_ratio_tests(fit)):
        footer.append(f"Likelihood-ratio tests are withheld: {objection}.")
    if any(not models.is_whole(models.everything - subset) for subset in subsets):
        footer.append(
            "A term that is part of an interaction or a square is tested where the other part is 0 or at its"
            " reference."
        )
    wald = "Chi-square" if np.isinf(fit.degrees_of_freedom) else "F"
    return TESTS.worded(test=wald).of_rows(
        [dict(zip([f.key for f in TESTS.fields], row, strict=False)) for row in rows], footer
    )
