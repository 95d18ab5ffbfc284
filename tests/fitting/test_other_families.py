"""A family with several linear predictors is one class: the loop, sandwich and averages take it as it is."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit, logit, softmax
from statsmodels.discrete.discrete_model import MNLogit
from statsmodels.miscmodels.ordinal_model import OrderedModel
from statsmodels.tools.numdiff import approx_fprime

import logit_xl as lx
from logit_xl.errors import LogitError
from logit_xl.fitting import estimate
from logit_xl.fitting.evidence import evidence_for, usual_evidence
from logit_xl.fitting.family import Family, RowTerms
from logit_xl.fitting.links import LINKS
from logit_xl.scenarios.averaging import average
from logit_xl.scenarios.prediction import predict_rows
from logit_xl.scenarios.profiles import average_slope
from logit_xl.scenarios.scenario import change_of, group_of

SIZE, CLUSTERS = 400, 40
M = 3  # linear predictors, for four levels
ASKED = [2, 3]
IS_ASKED = np.isin(range(M + 1), ASKED) * 1.0


def indicators(y):
    return (np.arange(M + 1)[:, None] == y) * 1.0


@dataclass(frozen=True)
class Ordinal(Family):
    """P(y > k) = expit(ηₖ). The slopes come first, then the intercepts, which are minus the cut-points."""

    def places(self, columns):
        return np.array([[columns - 1 + k, *range(columns - 1)] for k in range(M)])

    def null_predictors(self, y, weights):
        return logit((y > np.arange(M)[:, None]) @ weights / weights.sum())

    def terms(self, eta, y):
        above, signs = expit(eta), np.diff(indicators(y), axis=0)
        chance = (y == 0) + (signs * above).sum(axis=0)
        score = signs * above * (1 - above) / chance
        information = (score[:, None] * score - np.eye(M)[..., None] * score * (1 - 2 * above)).reshape(
            M * M, -1
        )
        return RowTerms(np.log(chance)[None], score, information, information)

    def mean(self, eta):
        above, signs = expit(eta), np.diff(IS_ASKED)
        return IS_ASKED[0] + (above.T @ signs).T, ((above * (1 - above)).T * signs).T

    def curvature(self, eta, mean, slopes, change):
        return slopes * (1 - 2 * expit(eta)) * change


@dataclass(frozen=True)
class Multinomial(Family):
    """ηₖ = log P(y = k + 1) / P(y = 0)."""

    def places(self, columns):
        return np.arange(M * columns).reshape(M, columns)

    def null_predictors(self, y, weights):
        totals = indicators(y) @ weights
        return np.log(totals[1:] / totals[0])

    def chances(self, eta):
        return softmax(np.insert(eta, 0, 0, axis=0), axis=0)

    def terms(self, eta, y):
        chances, seen = self.chances(eta), indicators(y)
        p = chances[1:]
        information = (np.eye(M)[..., None] * p - p[:, None] * p).reshape(M * M, -1)
        return RowTerms(np.log((chances * seen).sum(axis=0))[None], seen[1:] - p, information, information)

    def mean(self, eta):
        chances = self.chances(eta)
        mean = chances[ASKED].sum(axis=0)
        return mean, chances[1:] * np.subtract.outer(IS_ASKED[1:], mean)

    def curvature(self, eta, mean, slopes, change):
        p = self.chances(eta)[1:]
        return slopes * (change - (p * change).sum(axis=0)) - p * (slopes * change).sum(axis=0)


def survey():
    random = np.random.default_rng(3)
    age, team = random.uniform(20, 60, SIZE), random.choice(["a", "b", "c"], SIZE)
    latent = 0.05 * age + 0.6 * (team == "b") + random.logistic(size=SIZE)
    answer = np.digitize(latent, [1, 2.2, 3.4])
    return pd.DataFrame({
        "answer": answer, "high": answer // 2, "age": age, "months": 12 * age, "team": team,
        "site": np.arange(SIZE) % CLUSTERS, "n": random.integers(1, 4, SIZE),
    })  # fmt: skip


class Oracle:
    """statsmodels' fit, with its parameters in our order."""

    def __init__(self, kind, data):
        self.kind, self.data, x = kind, data, self.columns(data)
        if kind is Ordinal:
            self.model = OrderedModel(data.answer.to_numpy(), x[:, 1:], distr="logit")
            found = self.model.fit(method="newton", disp=False).params
            self.estimates = np.append(found[:-M], -self.model.transform_threshold_params(found)[1:-1])
        else:
            self.model = MNLogit(data.answer.to_numpy(), x)
            self.estimates = self.model.fit(disp=False, tol=1e-12).params.ravel("F")
        self.scores = self.row_scores(self.estimates)
        hessian = approx_fprime(
            self.estimates, lambda at: self.row_scores(at).sum(axis=0), 1e-4, centered=True
        )
        self.inverse = np.linalg.inv(-hessian)

    @staticmethod
    def columns(data):
        return np.column_stack([np.ones(len(data)), data.age, data.team == "b", data.team == "c"])

    def chances(self, at, data):
        x = self.columns(data)
        if self.kind is Multinomial:
            return self.model.predict(at.reshape(M, -1).T, x)
        return self.model.predict(
            np.concatenate([at[:-M], -at[-M:][:1], np.log(-np.diff(at[-M:]))]), x[:, 1:]
        )

    def row_scores(self, at):
        own = np.arange(len(self.data)), self.data.answer
        return approx_fprime(at, lambda b: np.log(self.chances(b, self.data)[own]), 1e-5, centered=True)

    def asked(self, at, **changes):
        return self.chances(at, self.data.assign(**changes))[:, ASKED].sum(axis=1)

    def with_error(self, quantity):
        """A function of the parameters, and its SE by the delta method."""
        gradient = approx_fprime(self.estimates, quantity, 1e-5, centered=True)
        return quantity(self.estimates), np.sqrt(((gradient @ self.inverse) * gradient).sum(axis=-1))


@pytest.fixture(scope="module", params=[Ordinal, Multinomial])
def oracle(request):
    return Oracle(request.param, survey())


@np.errstate(all="ignore")
def fitted(kind, data, options="", terms="age + team"):
    """The sample and specification of a binary model, given the uncut answer and the other family."""
    binary = lx.logit_model(data, f"high ~ {terms}", options).fit
    frame = replace(binary.frame, sample=replace(binary.sample, outcome=data.answer.to_numpy(float)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(estimate, "family_of", lambda options: kind(LINKS["logit"]))
        return estimate.fit_frame(binary.formula, frame, binary.options)


def errors_of(fit):
    return np.linalg.norm(fit.covariance.root, axis=1)


def everyone_in_each_team(fit):
    return average(fit, [(change_of(fit.variables["team"], name),) for name in "ab"], group_of(fit, None))


def test_estimates_and_errors(oracle):
    fit = fitted(oracle.kind, oracle.data)
    assert fit.estimates == approx(oracle.estimates, rel=1e-6)
    assert errors_of(fit) == approx(np.sqrt(np.diag(oracle.inverse)), rel=1e-4)
    assert evidence_for(fit, np.eye(len(fit.estimates))[:1]) == [usual_evidence(fit)]


@pytest.mark.parametrize(("options", "units"), [("se=robust", SIZE), ("cluster=site", CLUSTERS)])
def test_the_sandwich(oracle, options, units):
    totals = pd.DataFrame(oracle.scores @ oracle.inverse).groupby(np.arange(SIZE) % units).sum().to_numpy()
    expected = np.sqrt((totals**2).sum(axis=0) * units / (units - 1))
    assert errors_of(fitted(oracle.kind, oracle.data, options)) == approx(expected, rel=1e-4)


def test_counts_stand_for_repeated_rows(oracle):
    repeated = Oracle(oracle.kind, oracle.data.loc[oracle.data.index.repeat(oracle.data.n)])
    fit = fitted(oracle.kind, oracle.data, "counts=n")
    assert fit.estimates == approx(repeated.estimates, rel=1e-6)
    assert errors_of(fit) == approx(np.sqrt(np.diag(repeated.inverse)), rel=1e-4)


def test_a_redundant_column_is_dropped_from_every_predictor(oracle):
    fit = fitted(oracle.kind, oracle.data, terms="age + team + months")
    assert fit.redundant == (4,)
    assert fit.estimates[fit.estimates != 0] == approx(oracle.estimates, rel=1e-6)


def test_an_average_probability_and_a_difference(oracle):
    found = everyone_in_each_team(fitted(oracle.kind, oracle.data))
    in_b = oracle.with_error(lambda at: oracle.asked(at, team="b").mean())
    _, gap_error = oracle.with_error(
        lambda at: (oracle.asked(at, team="b") - oracle.asked(at, team="a")).mean()
    )
    assert (found.mean[1], found.se[1], found.se_from_first[1]) == approx((*in_b, gap_error), rel=1e-4)


def test_an_average_over_sampled_covariates(oracle):
    found = everyone_in_each_team(fitted(oracle.kind, oracle.data, "se=robust; covariates=sampled"))
    each = oracle.asked(oracle.estimates, team="b")
    gradient = approx_fprime(oracle.estimates, lambda at: oracle.asked(at, team="b").mean(), centered=True)
    influence = (each - each.mean()) / SIZE + oracle.scores @ oracle.inverse @ gradient
    assert found.se[1] == approx(np.sqrt(influence @ influence * SIZE / (SIZE - 1)), rel=1e-4)


def test_an_average_slope(oracle):
    fit, age = fitted(oracle.kind, oracle.data), oracle.data.age
    found = average_slope(fit, fit.variables["age"], group_of(fit, None))
    expected = oracle.with_error(
        lambda at: (oracle.asked(at, age=age + 0.01) - oracle.asked(at, age=age - 0.01)).mean() / 0.02
    )
    assert (found.mean[0], found.se[0]) == approx(expected, rel=1e-4)


def test_each_rows_prediction(oracle):
    fit = fitted(oracle.kind, oracle.data)
    found = predict_rows(fit, fit.frame.values, SIZE, errors=True)
    means, errors = oracle.with_error(oracle.asked)
    assert found.mean == approx(means, rel=1e-6) and fit.fitted_means == approx(means, rel=1e-6)
    assert found.se == approx(errors, rel=1e-4)


@pytest.mark.parametrize("kind", [Ordinal, Multinomial])
@pytest.mark.parametrize("answer", [0, M])
def test_a_separated_fit_is_refused(kind, answer):
    data = survey()
    data.loc[data.team == "c", "answer"] = answer
    with pytest.raises(LogitError, match=r"did not converge|all but separated"):
        fitted(kind, data)
