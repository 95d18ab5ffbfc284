"""What only a fit shows: columns that repeat others, and columns that together separate the outcomes."""

from collections.abc import Callable, Iterable

from logit_xl.choices import Choice
from logit_xl.derived.search import helpers_of
from logit_xl.errors import LogitError, Question, counted, listed, quoted
from logit_xl.estimands.averages import each_apart
from logit_xl.estimands.defaults import default_scenarios, main_variables, with_a_mean
from logit_xl.fitting.estimate import SeparationError, fit_frame
from logit_xl.fitting.models import Fit
from logit_xl.questions.draft import Draft
from logit_xl.questions.leaks import wrong_guesses
from logit_xl.scenarios.averaging import average
from logit_xl.scenarios.scenario import group_of
from logit_xl.terms.edits import leaving_out
from logit_xl.terms.sample import require_variation
from logit_xl.terms.specification import ModelFrame, Variable, learn

_FIRTH = Choice(options="method=firth", meaning="use Firth's method", suggested=True)
_EVENTS_PER_TERM = 10  # with so many, a perfect prediction is no accident


def _terms_in(frame: ModelFrame, name: str) -> list[int]:
    regressors = enumerate(frame.specification.regressors)
    return [j for j, one in regressors if any(piece.variable == name for piece in one.pieces)]


def _firth_fits(draft: Draft, frame: ModelFrame) -> bool:
    """Whether the other options allow Firth's method, and it converges."""
    try:
        return bool(fit_frame(draft.formula, frame, draft.after(_FIRTH).options, errors=False))
    except LogitError:
        return False


def _separation(draft: Draft, frame: ModelFrame, columns: tuple[str, ...]) -> Question | None:
    """With ample cases, the outcome is made from these columns. With few, chance is enough."""
    terms = {name: len(_terms_in(frame, name)) for name in columns}
    optional = [name for name in columns if name in draft.optional and draft.formula.predictors != [name]]
    is_ample = draft.rarer >= _EVENTS_PER_TERM * sum(terms.values())
    if optional and is_ample:
        flags = [name for name in optional if frame.variables[name].two_valued]
        are_dummies = len(flags) == len(columns) < len(draft.formula.predictors)
        return draft.leave_out(
            flags if are_dummies else [min(optional, key=lambda name: wrong_guesses(draft, name))],
            "With other columns it predicts the outcome perfectly, so it probably restates it.",
            "Together they predict the outcome perfectly, so they probably restate it.",
        )
    if draft.options.method != "firth" and _firth_fits(draft, frame):
        few = f"Its rarer value has {counted(draft.rarer, 'case')}."
        leak = "With so many rows that is no accident: a column may have been recorded after the outcome."
        cause = (
            f"The outcome is predicted perfectly by {listed(map(quoted, columns), 3)}, so the usual "
            f"estimates would be infinite. {leak if is_ample else few}"
        )
        strongest = min(columns, key=lambda name: wrong_guesses(draft, name))
        others = [leaving_out(draft.typed, [strongest], suggested=False)] * (strongest in draft.plain)
        return Question(cause, _FIRTH, *others)
    if len(frame.specification.regressors) > draft.rarer and len(columns) > 2:
        return None  # so many would have to go that the user must choose
    largest = sorted(optional, key=lambda name: (-terms[name], wrong_guesses(draft, name)))
    return draft.leave_out(largest[:1], "The rarer outcome has too few cases to estimate so many terms.")


def _unanswered(fit: Fit, enough: Callable[[Iterable[bool]], bool]) -> list[str]:
    """The predictors that do not have a probability at `enough` (any, or all) of their usual values."""
    group, fit = group_of(fit, None), with_a_mean(fit)

    def has_answer(variable: Variable) -> bool:
        found = each_apart(lambda some: average(fit, some, group).mean, default_scenarios(fit, variable))
        return enough(not isinstance(one, str) for one in found)

    return [variable.name for variable in main_variables(fit) if not has_answer(variable)]


def _repeats(draft: Draft, fit: Fit) -> Question | None:
    """The columns that the others fix. Those that follow others as helper columns can stay."""
    if not fit.redundant or not _unanswered(fit, all):
        return None
    places = {name: set(_terms_in(fit.frame, name)) for name in draft.optional}
    names = [name for name, own in places.items() if own <= set(fit.redundant)]
    overlapping = [name for name, own in places.items() if own & set(fit.redundant)]
    return draft.leave_out(
        names or overlapping[-1:],
        "It repeats what other columns say, so its effect cannot be told from theirs.",
        "They repeat what other columns say, so their effects cannot be told apart.",
    )


def _doubtful_helper(draft: Draft, fit: Fit) -> Question | None:
    """While a column may be made from others, none of them can be varied.

    A category that others merely tell apart matters too much to lose, unless it stops most of the answers.
    """
    doubtful = {rule.helper for rule in helpers_of(fit).rules if not rule.certain}
    stuck = _unanswered(fit, any) if doubtful else []
    names = [name for name in draft.optional if name in doubtful and name in stuck]
    if 2 * len(stuck) <= len(fit.variables):
        names = [name for name in names if name in draft.amounts and not fit.variables[name].two_valued]
    return draft.leave_out(
        names[-1:],
        "It seems to be worked out from other columns, which could not be varied without it.",
        "They seem to be worked out from other columns, which could not be varied without them.",
    )


def by_fitting(draft: Draft) -> Question | None:
    require_variation(draft.sample)
    frame = learn(draft.formula, draft.sample, draft.options)
    try:
        fit = fit_frame(draft.formula, frame, draft.options)
    except SeparationError as refusal:
        if question := _separation(draft, frame, refusal.columns or tuple(draft.formula.predictors)):
            return question
        raise
    if draft.options.matched:  # the rest ask which probabilities it can give
        return None
    if question := _repeats(draft, fit) or _doubtful_helper(draft, fit):
        return question
    if draft.optional and fit.divergence and 2 * len(_unanswered(fit, any)) >= len(fit.variables):
        return _separation(draft, frame, fit.divergence.cause.columns)
    return None
