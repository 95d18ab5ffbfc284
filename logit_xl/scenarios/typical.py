"""Rows with one predictor made typical: given its mix of values in the fit, while all else stays as it is.

    η̃ᵢ = Σₖ wₖ η(the predictor as in fitted row k, the others as in row i)

η is linear in the design, so only the design is averaged, and no reference level or centring has a say.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from logit_xl.arrays import Floats
from logit_xl.derived.arithmetic import WeightedSum
from logit_xl.derived.rules import Rule
from logit_xl.derived.search import helpers_of
from logit_xl.fitting.models import Model
from logit_xl.fitting.pooled import copies_of
from logit_xl.products import dot
from logit_xl.scenarios.averaging import breaks_redundancy
from logit_xl.scenarios.prediction import design_of
from logit_xl.terms.blocks import DenseBlock

Values = Mapping[str, Floats]
Mix = list[tuple[float, dict[str, float]]]  # a few rows' shares and values


@dataclass(frozen=True, eq=False)
class Population:
    """The fitted rows that say what is typical."""

    values: Values
    shares: Floats

    def mean(self, values: Floats | float) -> float:
        return dot(self.shares, values) if isinstance(values, np.ndarray) else values

    def quantiles(self, name: str, *fractions: float) -> Floats:
        """Each is some row's own value."""
        return np.quantile(self.values[name], fractions, weights=self.shares, method="inverted_cdf")

    def where(self, name: str, value: float) -> "Population":
        rows = np.flatnonzero(self.values[name] == value)
        values = {name: column[rows] for name, column in self.values.items()}
        return Population(values, self.shares[rows] / self.shares[rows].sum())


def population_of(fit: Model) -> Population | None:
    """The rows of every imputed copy, less any separated ones, whose η would make every mean infinite."""
    copies, weights = copies_of(fit), fit.sample.average_weights
    shares = np.concatenate([weights * ~c.divergence.separated if c.divergence else weights for c in copies])
    if not (kept := shares > 0).any():
        return None
    values = {
        name: np.concatenate([copy.variables[name].column.values for copy in copies])[kept]
        for name in fit.variables
    }
    return Population(values, shares[kept] / shares.sum())


def _followers(fit: Model) -> dict[str, Rule]:
    """The products and sums made by hand, which can follow one source at a time as a model's terms do."""
    rules, regressors = helpers_of(fit).rules, fit.specification.regressors
    sources = {name for rule in rules for name in rule.names}
    in_curves_or_products = {
        piece.variable
        for regressor in regressors
        for piece in regressor.pieces
        if len(regressor.pieces) > 1 or piece.kind not in ("value", "level") or piece.power > 1
    }
    return {
        rule.helper: rule
        for rule in rules
        if rule.certain and (rule.multiplies or isinstance(rule, WeightedSum))
        if rule.helper not in sources | in_curves_or_products and fit.variables.keys() >= set(rule.names)
        if fit.variables[rule.helper].levels is None
    }


def _mix(rule: Rule, names: Collection[str], population: Population) -> Mix:
    """Two rows whose mix gives a follower the mean that all rows' values of these sources give it.

    Two are enough, since it is a + b·g, where only g depends on these sources, and only a and b on the rest.
    """
    values = population.values
    moving = {name: values[name] for name in rule.names if name in names}
    ends = values[rule.helper].argmin(), values[rule.helper].argmax()  # b is not zero at both
    tried = (rule.values({name: values[name][row] for name in rule.names} | moving) for row in ends)
    helper = max(tried, key=np.ptp)
    share = (population.mean(helper) - helper.min()) / (np.ptp(helper) or 1)
    return [
        (part, {name: column[row] for name, column in moving.items()})
        for part, row in ((1 - share, helper.argmin()), (share, helper.argmax()))
    ]


@dataclass(frozen=True, eq=False)
class Typical:
    """What becomes of the design when these columns, together, take the population's values."""

    fit: Model
    names: tuple[str, ...]
    population: Population

    @cached_property
    def _means(self) -> dict[int, float]:
        """For each regressor that holds these columns, the mean of its pieces that do."""
        own = {name: self.population.values[name] for name in self.names}
        return {
            place: self.population.mean(regressor.of(own))
            for place, regressor in enumerate(self.fit.specification.regressors)
            if any(piece.variable in own for piece in regressor.pieces)
        }

    @cached_property
    def _following(self) -> dict[int, tuple[Rule, Mix]]:
        rules = {name: rule for name, rule in _followers(self.fit).items() if {*rule.names} & {*self.names}}
        return {
            place: (rule, _mix(rule, self.names, self.population))
            for place, regressor in enumerate(self.fit.specification.regressors)
            if regressor.pieces and (rule := rules.get(regressor.pieces[0].variable))
        }

    def of(self, block: DenseBlock, values: Values) -> DenseBlock:
        """The block with these columns typical. `values` are those of all its design's rows."""
        regressors, matrix = self.fit.specification.regressors, block.matrix.copy()
        others = {name: column[block.rows] for name, column in values.items() if name not in self.names}
        for place, mean in self._means.items():
            matrix[place] = mean * regressors[place].of(others)
        for place, (rule, mix) in self._following.items():
            matrix[place] = sum(share * rule.values(others | row) for share, row in mix)
        return DenseBlock(block.rows, matrix)


def _can_move_alone(typical: Typical) -> bool:
    """Whether every row stays clear of combinations that the data lack, or that are separated."""
    fit, population = typical.fit, typical.population
    for block in design_of(fit, population.values, len(population.shares)):
        matrix = typical.of(block, population.values).matrix
        if breaks_redundancy(fit, matrix).any() or (fit.divergence and fit.divergence.sides_of(matrix).any()):
            return False
    return True


def _joined(names: Sequence[str], links: Sequence[Collection[str]]) -> list[tuple[str, ...]]:
    """The names in groups, such that no link runs between two groups."""
    groups = [{name} for name in names]
    for link in links:
        touched = [group for group in groups if not group.isdisjoint(link)]
        groups = [group for group in groups if group.isdisjoint(link)] + [set(link).union(*touched)]
    return list(
        dict.fromkeys(tuple(n for n in names if n in g) for name in names for g in groups if name in g)
    )


def typical_predictors(fit: Model, population: Population) -> list[Typical]:
    """One for each predictor, with its helper columns and sibling dummies, and any that it is tied to."""
    helpers, followers = helpers_of(fit), _followers(fit)
    names = [name for name in fit.variables if name not in followers]
    links = [(rule.helper, *rule.names) for rule in helpers.rules if rule.helper not in followers]
    links += [(one.flag, one.sibling) for one in helpers.exclusions if one.certain]

    def tied() -> set[str]:
        alone = (Typical(fit, group, population) for group in _joined(names, links))
        return {name for one in alone if not _can_move_alone(one) for name in one.names}

    if (fit.divergence or fit.null_direction is not None) and (stuck := tied()):
        # An interaction's empty or separated cell ties its own columns. Any that are left tie one another.
        terms = [{atom.column for atom in term} for term in fit.specification.terms]
        links += [tuple(stuck & term) for term in terms]
        links.append(tuple(tied()))
    return [Typical(fit, group, population) for group in _joined(names, links)]
