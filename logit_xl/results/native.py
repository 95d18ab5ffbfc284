"""The fit as the text of a plain spreadsheet formula.

A reference may be a single value or a whole column, so only arithmetic and comparisons are used.
It gives a variable's values as the fit holds them: a text category as each level's place, from 0.
"""

from collections.abc import Callable, Mapping

from logit_xl.errors import NotEstimableError
from logit_xl.fitting.published import NO_DATA
from logit_xl.fitting.record import Fit
from logit_xl.results.defaults import default_values, main_variables
from logit_xl.scenarios.averaging import average, depends_on_separation
from logit_xl.scenarios.helpers import helpers_of
from logit_xl.scenarios.scenario import change_of, group_of
from logit_xl.scenarios.ties import Source, Tie
from logit_xl.terms.pieces import Piece
from logit_xl.terms.specification import Variable

FORMULA_LENGTH = 8192
_MEANS = {
    "logit": "1/(1+EXP(-({})))",
    "probit": "NORMSDIST({})",
    "cloglog": "1-EXP(-EXP({}))",
    "log": "EXP({})",
    "identity": "{}",
}


def literal(number: float) -> str:
    text = f"{number:.15G}"  # a spreadsheet reads no more digits
    return f"({text})" if number < 0 else text


def _piece(piece: Piece, x: str) -> str:
    if piece.kind == "level":
        return f"({x}={literal(piece.level)})"
    if piece.kind == "spline":
        first, knot, next_to_last, last = piece.knots
        weights = {knot: 1 / (last - knot), next_to_last: -1 / (last - next_to_last)}
        weights[last] = -sum(weights.values())
        cubes = (
            f"{literal(w / (last - first) ** 2)}*({x}>{literal(k)})*({x}-{literal(k)})^3"
            for k, w in weights.items()
        )
        return f"({'+'.join(cubes)})"
    base = {"value": x, "log": f"LN({x})", "sqrt": f"SQRT({x})"}[piece.kind]
    return base if piece.power == 1 else f"{base}^{piece.power}"


def piece_writer(references: Mapping[str, str]) -> Callable[[Piece], str]:
    """Each reference must stand alone: a name, an address, or an expression in brackets."""
    return lambda piece: _piece(piece, references[piece.variable])


def linear_predictor(fit: Fit, write: Callable[[Piece], str]) -> str:
    if fit.separation:
        raise depends_on_separation(fit)
    parts = (
        "*".join([f"{coefficient:+.15G}", *map(write, regressor.pieces)])
        for coefficient, regressor in zip(fit.coefficients, fit.specification.regressors, strict=True)
        if coefficient or not regressor.pieces
    )
    return "".join(parts).removeprefix("+")


def mean_formula(fit: Fit, eta: str) -> str:
    return _MEANS[fit.link.name].format(eta)


def settable(fit: Fit) -> list[Variable]:
    """The predictors for which a native what-if is right: not helpers, and never refused."""

    def is_answerable(variable: Variable) -> bool:
        if fit.sample.table is NO_DATA or (
            not (fit.redundant or fit.divergence) and not helpers_of(fit).ties
        ):
            return True
        try:
            scenarios = [(change_of(variable, value),) for value in default_values(variable)]
            average(fit, scenarios, group_of(fit, None))
        except NotEstimableError:
            return False
        return True

    return [variable for variable in main_variables(fit) if is_answerable(variable)]


def _source(source: Source, references: Mapping[str, str]) -> str:
    reference = references[source.name]
    return reference if source.level is None else f"({reference}={literal(source.level)})"


def _bands(x: str, numbers: list[str]) -> str:
    """Each band's value times whether x is in it. Between two bands this divides by zero."""
    lows, highs, levels = numbers[0::3], numbers[1::3], numbers[2::3]
    above = ["", *(f"*({x}>={low})" for low in lows[1:])]  # the outer bands are open-ended
    below = [*(f"*({x}<={high})" for high in highs[:-1]), ""]
    within = [first + second for first, second in zip(above, below, strict=True)]
    total = "+".join(level + band for level, band in zip(levels, within, strict=True))
    return f"(({total})/({'+'.join('1' + band for band in within)}))"


def tie_formula(tie: Tie, references: Mapping[str, str]) -> str:
    """A helper column's values, as `Tie.follow` gives them. An error where that gives none."""
    x, *others = (_source(source, references) for source in tie.sources)
    numbers = [literal(number) for number in tie.numbers]
    if tie.shape == "exclusive":
        return f"({x}*{numbers[0]}+(1-{x})*{references[tie.helper]})"
    if tie.shape == "bands":
        return _bands(x, numbers)
    centred = f"({x}-{literal(tie.centre)})"
    features = {
        "copy": [centred],
        "square": [centred, f"{centred}^2"],
        "cube": [centred, f"{centred}^2", f"{centred}^3"],
        "log": [f"LN({x})"],
        "log1p": [f"LN({x}+1)"],
        "sqrt": [f"SQRT({x})"],
        "sum": [x, *others],
        "gated": ["*".join([x, *others])],
        "product": [centred, *others, "*".join([centred, *others])],
    }[tie.shape]
    constant, *weights = numbers
    parts = [f"{weight}*{feature}" for weight, feature in zip(weights, features, strict=True)]
    return f"({'+'.join([constant, *parts])})"
