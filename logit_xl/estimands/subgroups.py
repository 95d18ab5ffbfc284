"""One comparison in each of several groups, and tests that it is the same in all of them.

A test is Wald's, of C·d = 0, where d has the groups' differences or the logs of their ratios. C has as many
contrasts as the model's interaction can move. Any other would vary only with the curve of the link, and with
so small a variance that it would nearly always look significant.
"""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.errors import NotEstimableError
from logit_xl.estimands.coefficients import inference_of
from logit_xl.estimands.contrasts import Pair, pairs_of
from logit_xl.estimands.figures import Figure, Withheld
from logit_xl.estimands.joint_tests import joint_wald, wald_of, whitening
from logit_xl.estimands.outcomes import outcome_of
from logit_xl.fitting.evidence import Widening, evidence_for
from logit_xl.fitting.models import Model, once_for_all_levels
from logit_xl.fitting.pooled import ImputedFit
from logit_xl.scenarios.averaging import joint_root
from logit_xl.scenarios.interactions import modification, moved_columns
from logit_xl.scenarios.scenario import Group, Scenario, group_of

_ROUNDING = 1e-9


class Untested(Enum):
    """Why the groups are not compared."""

    NO_INTERACTION = auto()
    GROUPS_CHANGE = auto()  # the scenarios move the very column that makes the groups
    FEW_GROUPS = auto()
    NO_ERRORS = auto()
    NO_MAIN_EFFECT = auto()


class Heterogeneity(NamedTuple):
    differences: Figure
    ratios: Figure | None  # None for a measured outcome
    groups: int  # how many were compared
    is_trend: bool  # whether the model allows them fewer contrasts than they have


class Subgroups(NamedTuple):
    each: list[Pair | str]  # a message stands for a comparison that is refused
    overall: Pair | str
    heterogeneity: Heterogeneity | Untested
    interaction: Figure | Untested  # the test of its coefficients, which covers every value of both columns


def _pair(fit: Model, start: Scenario, end: Scenario, group: Group) -> Pair | str:
    try:
        return pairs_of(fit, start, [end], group)[0]
    except NotEstimableError as refusal:
        return str(refusal)


def _has_sound_errors(pair: Pair) -> bool:
    evidence = pair.test.evidence
    is_doubtful = evidence.shortfall or evidence.widening is Widening.SEPARATED_ROWS
    return not is_doubtful and bool(np.isfinite(pair.averages.se).all())


def _contrasts(means: Sequence[Floats], cases: Floats) -> Floats:
    """Contrasts that span the slopes of a regression across the groups, on these means, weighted by size."""
    centred = np.array([(one - np.average(one, weights=cases)) / (np.abs(one).max() or 1) for one in means])
    _, sizes, axes = np.linalg.svd(centred, full_matrices=False)
    rank = int((sizes > _ROUNDING).sum())
    if rank == len(cases) - 1:  # any set would give the same statistic, and this one is the usual
        return np.hstack([-np.ones((rank, 1)), np.eye(rank)])
    return axes[:rank] * cases


def _test(fit: Model, pairs: Sequence[Pair], root: Floats, contrasts: Floats, of_ratios: bool) -> Figure:
    means = np.array([pair.means for pair in pairs])
    if of_ratios and not (means > 0).all():
        return Figure(withheld=Withheld.NO_ERRORS)
    values, slopes = (np.log(means), 1 / means) if of_ratios else (means, np.ones_like(means))
    of_averages = (contrasts[:, :, None] * slopes * [-1, 1]).reshape(len(contrasts), -1)
    if (mixing := whitening(fit, of_averages @ root)) is None:
        return Figure(withheld=Withheld.FEW_DEGREES)
    of_averages, between = mixing @ of_averages, None
    if isinstance(fit, ImputedFit):
        between = ((of_averages @ root[:, -len(fit.copies) :]) ** 2).sum(axis=1)
    gradients = of_averages @ np.vstack([pair.averages.gradient for pair in pairs])
    ratios = mixing @ contrasts @ (values[:, 1] - values[:, 0])
    return wald_of(fit, ratios, evidence_for(fit, gradients, between=between))


def _heterogeneity(
    fit: Model,
    scenarios: Sequence[Scenario],
    groups: Sequence[Group],
    found: Sequence[Pair | str],
    means: Sequence[Floats],
) -> Heterogeneity | Untested:
    pairs = {k: one for k, one in enumerate(found) if isinstance(one, Pair) and _has_sound_errors(one)}
    if len(pairs) < 2:
        return Untested.FEW_GROUPS
    kept = [groups[k] for k in pairs]
    contrasts = _contrasts([one[list(pairs)] for one in means], np.array([group.cases for group in kept]))
    if not len(contrasts):  # the interaction lies in the groups that were left out
        return Untested.FEW_GROUPS
    given = fit, list(pairs.values()), joint_root(fit, scenarios, kept), contrasts
    ratios = _test(*given, of_ratios=True) if outcome_of(fit).has_risks else None
    return Heterogeneity(_test(*given, of_ratios=False), ratios, len(kept), len(contrasts) < len(kept) - 1)


@once_for_all_levels
def _coefficients_test(fit: Model, regressors: tuple[int, ...]) -> Figure:
    """LOGIT_TEST's test, of all these regressors at once."""
    places = fit.parameters_of(j for j in regressors if j not in fit.redundant)
    test = inference_of(fit).own_ratio_test(places) or joint_wald(fit, places)
    if test.withheld or np.isfinite(test.p):
        return test
    return Figure(
        withheld=Withheld.FEW_DEGREES if len(places) > fit.degrees_of_freedom else Withheld.NO_ERRORS
    )


def compare_within(fit: Model, start: Scenario, end: Scenario, by: str, groups: Sequence[Group]) -> Subgroups:
    """The comparison over each group's own rows, and over everyone. `by` names the column behind them."""
    overall, *each = (_pair(fit, start, end, group) for group in (group_of(fit, None), *groups))
    if isinstance(overall, str) and all(isinstance(one, str) for one in each):
        raise NotEstimableError(overall)
    if by in moved_columns(fit, start, end):
        reason = Untested.GROUPS_CHANGE
    elif len(groups) < 2:
        reason = Untested.FEW_GROUPS
    elif not (found := modification(fit, start, end, by, groups)):
        reason = Untested.NO_INTERACTION
    elif fit.covariance is None:
        reason = Untested.NO_ERRORS
    else:
        interaction = (
            _coefficients_test(fit, found.regressors) if found.regressors else Untested.NO_MAIN_EFFECT
        )
        return Subgroups(
            each, overall, _heterogeneity(fit, [start, end], groups, each, found.means), interaction
        )
    return Subgroups(each, overall, reason, reason)
