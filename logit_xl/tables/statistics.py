"""The tables of a fit's statistics and tests: of the whole model, and of its terms."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from logit_xl.errors import LogitError, listed, quoted
from logit_xl.estimands.figures import Figure, Remark
from logit_xl.estimands.imputed import odds_tests
from logit_xl.estimands.joint_tests import term_tests
from logit_xl.estimands.likelihoods import why_no_ratio_tests
from logit_xl.estimands.statistics import fit_statistics
from logit_xl.estimands.submodels import Subset, submodels_of
from logit_xl.fitting.models import Fit
from logit_xl.language.model import Term, read_terms, term_text
from logit_xl.language.scanner import Scanner
from logit_xl.tables.caveats import APPARENT, RAISED, unequal_odds, why
from logit_xl.tables.schema import BLANK, ResultTable
from logit_xl.tables.schemas import ORDINAL_TESTS, STATISTICS, TESTS

_ODDS_HOLD = "Allowing for the number of tests, no term is clearly at odds with proportional odds."


def _note(fit: Fit, figure: Figure, with_size: bool) -> str:
    if figure.withheld:
        return f"Withheld: {why(fit, figure.withheld)}."
    remarks = {
        Remark.PENALISED: "Penalised.",
        Remark.F_TEST: f"F, on {figure.df} and {fit.degrees_of_freedom:.0f} df." if with_size else "F.",
        Remark.RAISED: RAISED,
        Remark.APPARENT: APPARENT,
        Remark.WEIGHTED: "Weighted.",
        Remark.POOLED: "Pooled over the imputed copies.",
    }
    return " ".join(remarks[remark] for remark in figure.remarks)


def statistics_table(fit: Fit, with_size: bool = True) -> ResultTable:
    """The statistics. Without `with_size`, they do not show the design's degrees of freedom."""
    return STATISTICS.of_rows(
        {"statistic": name.value, **figure._asdict(), "note": _note(fit, figure, with_size)}
        for name, figure in fit_statistics(fit).items()
    )


def _named_terms(fit: Fit, text: str) -> Subset:
    """The terms that the text names. A column's name also stands for its factor, spline or log."""
    terms, places = fit.specification.terms, set()
    scanner = Scanner(text, fit.sample.table.names, "terms")
    for wanted in read_terms(scanner, list(fit.variables)):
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
    """The terms with their headers as they stand, where a model might need brackets."""
    return " + ".join(":".join(atom.text() for atom in term) for term in terms) or "1"


def _wald_note(fit: Fit, wald: Figure) -> str:
    if Remark.PENALISED in wald.remarks:
        return "Under method=firth, p is that of the likelihood-ratio test."
    if wald.withheld:
        return f"The Wald test is withheld: {why(fit, wald.withheld)}."
    if Remark.POOLED in wald.remarks:
        return "The p-value allows for the fewer degrees of freedom that imputed blanks leave."
    return RAISED if Remark.RAISED in wald.remarks else ""


def tests_table(fit: Fit, typed: Sequence[str], with_size: bool = True) -> ResultTable:
    """The tests of these terms, or of each in turn. Without `with_size`, the denominator's df is blank."""
    models = submodels_of(fit)
    if not fit.formula.terms:
        raise LogitError("The model has no predictors to test.")
    each_in_turn = [frozenset([k]) for k in sorted(models.everything)]
    subsets = [_named_terms(fit, text) for text in typed] or each_in_turn
    named = [(_label(models.terms(subset)), subset) for subset in subsets]
    if len(typed) > 1:
        named.append(("All of these", frozenset().union(*subsets)))
    rows, labels, denominator = [], defaultdict(list), fit.degrees_of_freedom if with_size else BLANK
    unequal = odds_tests(fit)
    if not why_no_ratio_tests(fit):
        models.prepare(models.everything - subset for _, subset in named)
    for label, subset in named:
        wald, ratio = term_tests(models, subset)
        row = {"term": label, "statistic": wald.value, "df": wald.df, "denominator": denominator, "p": wald.p}
        row |= {"ratio": ratio.value, "ratio_p": ratio.p}
        if len(subset) == 1 and (found := unequal.get(min(subset))):
            row |= {"unequal": found.value, "unequal_df": found.df, "unequal_p": found.p}
        rows.append(row)
        labels[_wald_note(fit, wald)].append(label)
    footer = [f"{listed(terms, most=5)}: {note}" for note, terms in labels.items() if note]
    if ratio.withheld:  # for the whole fit's sake, so every row's is
        footer.append(f"Likelihood-ratio tests are withheld: {why(fit, ratio.withheld)}.")
    if any(not models.is_whole(models.everything - subset) for subset in subsets):
        footer.append(
            "A term that is part of an interaction or a square is tested where the other part is 0 or at its"
            " reference."
        )
    if any(Remark.RAISED in found.remarks for found in unequal.values()):
        footer.append("Where few cases are expected at some level, the proportional-odds p-value is raised.")
    if unequal:
        footer.append(unequal_odds(fit) or _ODDS_HOLD)
    schema = ORDINAL_TESTS if fit.options.family == "ordinal" else TESTS
    return schema.worded(test="Chi-square" if np.isinf(fit.degrees_of_freedom) else "F").of_rows(rows, footer)
