"""The probability of some of an outcome's several levels, as the text of a spreadsheet formula."""

from collections.abc import Callable, Sequence

from logit_xl.equations.parts import MEANS, combination
from logit_xl.fitting.models import Model
from logit_xl.terms.pieces import Piece


def ordinal_formula(fit: Model, write: Callable[[Piece], str], below: str, above: str) -> str:
    """F(below + xb) - F(above + xb), for the levels between two intercepts. A blank is an end."""
    slopes = fit.coefficients[fit.places[0]]
    slopes[0] = 0
    eta, mean = combination(fit, slopes, write), MEANS[fit.link.name]
    ends = ((below, 1), (above, 0))
    return "-".join(f"IF(ISNUMBER({cut}),{mean.format(f'{eta}+{cut}')},{end})" for cut, end in ends)


def multinomial_formula(fit: Model, write: Callable[[Piece], str], columns: Sequence[str], asked: str) -> str:
    """Σ askedₖ exp(xbₖ) / Σ exp(xbₖ). `asked` and each regressor's column of bₖ have a row for each level.

    The levels run across an array, so the formula is no longer for many of them than for three.
    """
    eta = "+".join(
        "*".join([f"TRANSPOSE({column})", *map(write, regressor.pieces)])
        for column, regressor in zip(columns, fit.specification.regressors, strict=True)
    )
    return f"MMULT(EXP({eta}),{asked})/MMULT(EXP({eta}),1+0*{asked})"
