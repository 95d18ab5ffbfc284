"""What differs between an outcome that is an event, one of several levels, and one that is measured."""

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.errors import LogitError, quoted
from logit_xl.fitting.matched import no_probabilities
from logit_xl.fitting.models import Fit, Model
from logit_xl.fitting.scales import MEANS
from logit_xl.libraries import xlogy
from logit_xl.products import dot
from logit_xl.terms.sample import Sample

_LATENT_SD = {"logit": np.pi / np.sqrt(3), "probit": 1.0, "cloglog": np.pi / np.sqrt(6)}


class Outcome:
    """An event, under the binomial family."""

    has_risks = True  # and so odds, and ratios of each

    def events(self, sample: Sample) -> float:
        return dot(sample.counts, sample.outcome)

    def sizes(self, sample: Sample, weights: Floats) -> Floats:
        """The total weight of each outcome."""
        return np.bincount(sample.outcome.astype(int), weights, 2).astype(float)

    def sd(self, fit: Model) -> float:
        """The SD that standardizes a coefficient: that of the link's latent error, as SAS has it."""
        return _LATENT_SD.get(fit.link.name, np.nan) if fit.has_rows else np.nan

    def variance_and_deviance(self, y: Floats, mean: Floats) -> tuple[Floats, Floats]:
        """The variance of one case, and its share of the deviance."""
        of_events = xlogy(y, y) - xlogy(y, mean)
        return mean * (1 - mean), 2 * (of_events + xlogy(1 - y, 1 - y) - xlogy(1 - y, 1 - mean))

    def dispersion(self, fit: Model, pearson: Floats) -> float:
        return 1


class _Poisson(Outcome):
    def variance_and_deviance(self, y: Floats, mean: Floats) -> tuple[Floats, Floats]:
        return mean, 2 * (xlogy(y, y) - xlogy(y, mean) - y + mean)


class _Levels(Outcome):
    def events(self, sample: Sample) -> float:
        return np.nan


class _Measured(Outcome):
    has_risks = False

    def events(self, sample: Sample) -> float:
        return np.nan

    def sizes(self, sample: Sample, weights: Floats) -> Floats:
        return np.full(1, np.nan)

    def sd(self, fit: Model) -> float:
        return (
            np.sqrt(sum_of_squares(fit.sample) / (fit.sample.cases - 1)) if isinstance(fit, Fit) else np.nan
        )

    def variance_and_deviance(self, y: Floats, mean: Floats) -> tuple[Floats, Floats]:
        return np.ones(len(y)), (y - mean) ** 2

    def dispersion(self, fit: Model, pearson: Floats) -> float:
        return np.dot(pearson, pearson) / (fit.sample.cases - fit.rank)


def sum_of_squares(sample: Sample) -> float:
    """The outcome's weighted sum of squares about its mean."""
    return np.dot(sample.weights, (sample.outcome - sample.weights @ sample.outcome / sample.cases) ** 2)


def outcome_of(fit: Model) -> Outcome:
    if fit.scale is MEANS:
        return _Measured()
    if fit.sample.levels:
        return _Levels()
    return _Poisson() if fit.options.family == "poisson" else Outcome()


def require_two_values(fit: Model) -> None:
    """Refuses a model that gives a row no probability, or one for each of several levels."""
    if fit.options.matched:
        no_probabilities()
    if levels := fit.sample.levels:
        name, sign = fit.sample.event, ">=" if fit.options.family == "ordinal" else "="
        raise LogitError(
            f"This needs an outcome with two values, and {quoted(name)} has {len(levels.labels)} levels. "
            f"Fit one such as {name} {sign} {levels.labels[1]}, without the option family."
        )
