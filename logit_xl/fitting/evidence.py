"""How much each estimate rests on, and so how far its SE can be trusted."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.fitting.covariance import critical_value, two_sided_p
from logit_xl.fitting.estimate import fit_frame
from logit_xl.fitting.family import regressor_of
from logit_xl.fitting.glm import Gaussian, Glm, Logistic
from logit_xl.fitting.models import Fit, Model, once_for_all_levels, once_per_model
from logit_xl.fitting.pooled import ImputedFit, barnard_rubin
from logit_xl.fitting.scales import PROBABILITIES
from logit_xl.fitting.working_model import SandwichQuality, WorkingModel, working_model
from logit_xl.products import dot, lengths, sparse_product

_MOST_MISSES = 0.065  # the usual 95% interval stands while it is expected to miss no more often
_LEAST_SEEN, _MOST_UNSEEN = 0.25, 0.1  # shares of the variance
_MOST_SKEW = 0.5  # that of a count of four events
# Of the outcome that keeps a risk from an end that the link can reach. Limits on the logit scale need fewer.
_FEWEST_CASES, _FEWEST_FOR_A_PROBABILITY = 5, 0.8
_LOADINGS_HELD, _MOST_AT_ONCE = 4_000_000, 40


class Shortfall(Enum):
    """Why no interval can be given."""

    ONE_UNIT = auto()
    FEW_EVENTS = auto()
    FEW_NON_EVENTS = auto()


class Widening(Enum):
    """The chief reason why an interval is wider than the usual one."""

    FEW_UNITS = auto()
    DISPERSION = auto()
    SKEW = auto()
    SEPARATED_ROWS = auto()


@dataclass(frozen=True)
class Evidence:
    """(estimate - truth) / SE is taken as `scale` times t, and as wider still on the long side of a skew."""

    degrees_of_freedom: float = np.inf
    scale: float = 1.0
    skew: float = 0.0  # above zero, the long side is below the estimate
    widening: Widening | None = None
    shortfall: Shortfall | None = None
    missing: float = np.nan  # the share of the information that imputed blanks would have held

    def stretch(self, side: float) -> float:
        """The factor on the SE, below the estimate (-1) or above it (1). NaN when there is no interval."""
        if self.shortfall:
            return np.nan
        return self.scale * (1 + max(0.0, -side * self.skew) / 2)

    def reach(self, level: float) -> tuple[float, float]:
        """How many SEs the interval runs below the estimate, and above it."""
        critical = critical_value(level, self.degrees_of_freedom)
        return critical * self.stretch(-1), critical * self.stretch(1)

    def p(self, ratio: float) -> float:
        """The p-value of an estimate that lies this many SEs from zero."""
        return float(two_sided_p(np.divide(ratio, self.stretch(-np.sign(ratio))), self.degrees_of_freedom))

    def without_skew(self) -> "Evidence":
        return replace(self, skew=0.0, widening=None if self.widening is Widening.SKEW else self.widening)


def usual_evidence(fit: Model) -> Evidence:
    return Evidence(fit.degrees_of_freedom)


@once_per_model
def _has_small_errors(fit: Fit) -> bool:
    """Whether every row's η has an SE below the skew that matters. A bound spares most fits the pass."""
    assert fit.covariance is not None
    root, likelihood = fit.covariance.own_root, fit.likelihood
    bound = lengths(likelihood.column_scale @ np.abs(root))
    return bool(bound < _MOST_SKEW or likelihood.design.variances(root).max() < _MOST_SKEW**2)


def is_ample_everywhere(fit: Model) -> bool:
    """Whether the usual intervals all stand. No logit estimate's skew passes the largest SE of a row's η."""
    covariance, family = fit.covariance, fit.family
    if covariance is None or not isinstance(fit, Fit):
        return True  # there is no working model to say otherwise
    if fit.options.se == "robust" or covariance.dispersion or isinstance(fit, ImputedFit):
        return False
    if not isinstance(family, Glm):
        return True
    return isinstance(family, Gaussian) or (isinstance(family, Logistic) and _has_small_errors(fit))


def _too_few_cases(model: WorkingModel, loadings: Floats, fewest: float) -> Shortfall | None:
    """Which outcome is too scarce. Near an end that the link can reach, the SE shrinks for lack of it."""
    influence = (model.weights / model.counts * model.score_factor * loadings) ** 2
    events = dot(model.counts * influence, model.fit.likelihood.outcome)
    others = dot(model.counts, influence) - events
    typical = np.average(influence, weights=model.counts * influence)
    if others < fewest * typical:
        return Shortfall.FEW_NON_EVENTS
    return Shortfall.FEW_EVENTS if model.fit.link.name == "identity" and events < fewest * typical else None


def _evidence(model: WorkingModel, loadings: Floats, quality: SandwichQuality, fewest: float) -> Evidence:
    fit, squares = model.fit, loadings * loadings
    usual, variance = usual_evidence(fit), dot(model.variance, squares)
    if not variance > 0:
        return usual
    can_reach_an_end = 1 not in fit.link.open_ends and model.is_binary
    if can_reach_an_end and (shortfall := _too_few_cases(model, loadings, fewest)):
        return replace(usual, shortfall=shortfall)
    seen, freedom, unseen = quality
    if not seen > _LEAST_SEEN or unseen > _MOST_UNSEEN:
        return replace(usual, shortfall=Shortfall.ONE_UNIT)
    inflation, widening = 1.0, Widening.FEW_UNITS
    if dispersion := model.covariance.dispersion:
        inflation = dot(model.variance * dispersion.of_rows, squares) / variance
        widening = Widening.DISPERSION
        seen *= model.covariance.overdispersion / inflation
        freedom = min(freedom, dispersion.degrees_of_freedom)
    thin = Evidence(min(freedom, usual.degrees_of_freedom), max(1.0, seen**-0.5), widening=widening)
    found = thin if thin.p(critical_value(0.95, usual.degrees_of_freedom)) > _MOST_MISSES else usual
    skew = dot(model.third_moment * loadings, squares) / (variance * inflation) ** 1.5
    if abs(skew) > _MOST_SKEW:
        return replace(found, skew=skew, widening=found.widening or Widening.SKEW)
    return found


@once_for_all_levels
def _straight_line(fit: Fit) -> Fit:
    return fit_frame(fit.formula, fit.frame, replace(fit.options, family="gaussian", link="identity"))


def _by_a_straight_line(fit: Fit, gradients: Floats) -> list[Evidence]:
    """For several levels: a linear fit to their numbers rests on the same units, so it shows when few are."""
    line = _straight_line(fit)
    found = evidence_for(line, gradients @ np.eye(len(line.estimates))[regressor_of(fit.places)])
    usual = usual_evidence(fit)
    return [one if one.widening or one.shortfall else usual for one in found]


def _across_copies(fit: ImputedFit, in_one: Evidence, share: float) -> Evidence:
    complete = min(in_one.degrees_of_freedom, fit.degrees_of_freedom)
    freedom = barnard_rubin(share, len(fit.copies), complete)
    # Rubin's share is for large samples, so a design's few degrees of freedom do not count as missing.
    missing = share + (1 - share) * 2 / (barnard_rubin(share, len(fit.copies), 1e12) + 3)
    return replace(in_one, degrees_of_freedom=freedom, missing=missing)


def evidence_for(
    fit: Model, gradients: Floats, of_probabilities: bool = False, between: Floats | None = None
) -> list[Evidence]:
    """The evidence for each estimate, given its gradient with respect to the coefficients.

    `between` has the share of each one's variance between imputed copies, if the gradient does not give it.
    """
    if isinstance(fit, ImputedFit):
        in_one = evidence_for(fit.copies[0], gradients, of_probabilities)
        shares = fit.between_shares(gradients) if between is None else np.nan_to_num(between)
        return list(map(partial(_across_copies, fit), in_one, shares.tolist()))
    if (covariance := fit.covariance) is None or is_ample_everywhere(fit):
        return [usual_evidence(fit)] * len(gradients)
    fit = fit.fitted
    if not isinstance(fit.family, Glm):
        return _by_a_straight_line(fit, gradients)
    model = working_model(fit, covariance)
    design = fit.likelihood.design
    directions = sparse_product(sparse_product(gradients, covariance.to_raw), covariance.inverse_information)
    # Only the direction matters, and the gradient of a tiny probability would underflow when cubed.
    directions /= np.abs(directions * fit.likelihood.column_scale).max(axis=1, keepdims=True) + 1e-300
    fewest = _FEWEST_FOR_A_PROBABILITY if of_probabilities and fit.scale is PROBABILITIES else _FEWEST_CASES
    step, found = max(1, min(_MOST_AT_ONCE, _LOADINGS_HELD // design.size)), []
    for start in range(0, len(directions), step):
        loadings = design.times(directions[start : start + step])
        for row, quality in zip(loadings, model.sandwich_quality(loadings), strict=True):
            found.append(_evidence(model, row, quality, fewest))
    return found
