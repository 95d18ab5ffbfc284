"""The families with one linear predictor, whose mean is a link away from it."""

import numpy as np

from logit_xl.arrays import Floats, Integers
from logit_xl.fitting.family import Family, RowTerms
from logit_xl.fitting.scales import MEANS
from logit_xl.products import dot


class Glm(Family):
    def places(self, columns: int) -> Integers:
        return np.arange(columns)[None]

    def null_predictors(self, y: Floats, weights: Floats) -> Floats:
        return self.link.of(np.array([dot(weights, y) / weights.sum()]))

    def mean(self, eta: Floats) -> tuple[Floats, Floats]:
        mean = self.link.mean(eta)
        return mean[0], self.link.slope(eta, mean)

    def curvature(self, eta: Floats, mean: Floats, slopes: Floats, change: Floats) -> Floats:
        return slopes * change * self.link.bend(eta, mean)


class Binomial(Glm):
    bounds = (0, 1)

    def terms(self, eta: Floats, y: Floats) -> RowTerms:
        """ℓ = y log μ + (1 - y) log(1 - μ)."""
        link, eta = self.link, np.clip(eta, *self.link.limits)
        mean, complement = link.mean(eta), link.complement(eta)
        slope = link.slope(eta, mean)
        up, down = slope / mean, slope / complement
        score = y * up - (1 - y) * down
        observed = y * up * up + (1 - y) * down * down - link.bend(eta, mean) * score
        return RowTerms(
            y * np.log(mean) + (1 - y) * np.log(complement), score, np.maximum(observed, 0), up * down
        )


class Logistic(Binomial):
    def terms(self, eta: Floats, y: Floats) -> RowTerms:
        """ℓ = -log(1 + the odds against what happened), to which the logit link simplifies the binomial."""
        sign = 1 - 2 * y
        odds = sign * eta
        np.exp(np.minimum(odds, 700, out=odds), out=odds)
        right = 1 / (1 + odds)
        wrong = odds * right
        information = wrong * right
        return RowTerms(-np.log1p(odds), -sign * wrong, information, information)


class Poisson(Glm):
    bounds = (0,)

    def terms(self, eta: Floats, y: Floats) -> RowTerms:
        """ℓ = y log μ - μ."""
        link, eta = self.link, np.clip(eta, *self.link.limits)
        mean = link.mean(eta)
        slope = link.slope(eta, mean)
        up = slope / mean
        score = y * up - slope
        observed = y * up * up - link.bend(eta, mean) * score
        return RowTerms(y * np.log(mean) - mean, score, np.maximum(observed, 0), up * slope)


class Gaussian(Glm):
    scale = MEANS

    def terms(self, eta: Floats, y: Floats) -> RowTerms:
        """ℓ = -(y - μ)² / 2; the residual variance is applied to the covariance."""
        residual, ones = y - eta, np.ones_like(eta)
        return RowTerms(-residual * residual / 2, residual, ones, ones)

    def unit(self, y: Floats) -> float:
        """The outcome's spread, since η is in the outcome's units."""
        return y.std() + 1e-6 * np.abs(y).max()
