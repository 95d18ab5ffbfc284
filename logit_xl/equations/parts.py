"""The fit as the text of a plain spreadsheet formula.

A reference may be a single value or a whole column, so only arithmetic and comparisons are used.
It gives a variable's values as the fit holds them: a text category as each level's place, from 0.
"""

from collections.abc import Callable

from logit_xl.arrays import Floats
from logit_xl.derived.expressions import FACTOR, Expression, operand
from logit_xl.derived.search import helpers_of
from logit_xl.errors import NotEstimableError, UnsettledError
from logit_xl.estimands.defaults import default_scenarios, main_variables, with_a_mean
from logit_xl.fitting.models import Model
from logit_xl.fitting.scales import PROBABILITIES
from logit_xl.scenarios.averaging import average
from logit_xl.scenarios.scenario import Scenario, group_of
from logit_xl.terms.pieces import Piece
from logit_xl.terms.specification import Variable

FORMULA_LENGTH = 8192
MEANS = {
    "logit": "1/(1+EXP(-({})))",
    "probit": "NORMSDIST({})",
    "cloglog": "1-EXP(-EXP({}))",
    "log": "EXP({})",
    "identity": "{}",
}


def piece_formula(piece: Piece, reference: str) -> str:
    """A piece as one factor of a product. The reference must stand alone: a name, address or bracket."""
    return operand(piece.of(Expression(reference)), FACTOR)


def combination(fit: Model, weights: Floats, write: Callable[[Piece], str]) -> str:
    """The sum of the regressors, each times its weight."""
    parts = (
        "*".join([f"{weight:+.15G}", *map(write, regressor.pieces)])
        for weight, regressor in zip(weights, fit.specification.regressors, strict=True)
        if weight
    )
    return "".join(parts).removeprefix("+") or "0"


def mean_formula(fit: Model, write: Callable[[Piece], str], side: str | None = None) -> str:
    """The fitted mean or, under separation, its limit; #N/A where it has none.

    `side` gives each row's own side, the only one to which it may go. Without it, a row may go to either.
    """
    mean = MEANS[fit.link.name].format(combination(fit, fit.coefficients, write))
    if fit.divergence is None:
        return mean
    changes = [combination(fit, ray, write) for ray in fit.divergence.rays]
    rises, falls = ("+".join(f"({change}{test})" for change in changes) for test in (">1E-8", "<-1E-8"))
    top = "1" if 1 in fit.link.open_ends else "NA()"
    one, zero = (f"IF({side}=1,{top},NA())", f"IF({side}=-1,0,NA())") if side else (top, "0")
    return f"IF({falls},IF({rises},NA(),{zero}),IF({rises},{one},{mean}))"


def range_test(fit: Model, mean: str) -> str:
    """A test that a mean is a probability. Empty unless the link can leave 0 to 1."""
    can_leave = fit.scale is PROBABILITIES and 1 not in fit.link.open_ends
    return f"ABS({mean}-0.5)<=0.500000001" if can_leave else ""


def settable(fit: Model) -> list[Variable]:
    """The predictors for which a native what-if is right: not helpers, and refused only where it is too."""

    def is_answerable(scenarios: list[Scenario]) -> bool:
        try:
            average(with_a_mean(fit), scenarios, group_of(fit, None))
        except UnsettledError:  # which may hide another refusal among the rest
            return len(scenarios) == 1 or all(is_answerable([scenario]) for scenario in scenarios)
        except NotEstimableError:
            return False
        return True

    if fit.options.matched:
        return []
    if not fit.has_rows or (not fit.redundant and not helpers_of(fit)):
        return main_variables(fit)
    return [variable for variable in main_variables(fit) if is_answerable(default_scenarios(fit, variable))]
