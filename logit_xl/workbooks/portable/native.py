"""One fit's averages and profiles as native formulas, over rows that are kept on the Workings sheet."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from logit_xl.fitting.record import Fit
from logit_xl.results import native
from logit_xl.scenarios.helpers import helpers_of
from logit_xl.scenarios.profiles import typical_values
from logit_xl.scenarios.scenario import group_of
from logit_xl.terms.specification import Variable
from logit_xl.workbooks.portable.inputs import Inputs, Setting
from logit_xl.workbooks.portable.workings import NotLiveError, Workings
from logit_xl.workbooks.references import Ref
from logit_xl.workbooks.written import Reader

LIVE_ROWS = 20_000  # distinct ones
LIVE_VALUES = 300_000  # distinct rows × terms: what one live cell reads

Pair = tuple[Ref, Ref]  # the cell that names a predictor, and the cell with its value


@dataclass
class NativeModel:
    fit: Fit
    workings: Workings
    read: Reader
    with_rows: bool

    @cached_property
    def inputs(self) -> Inputs:
        variables = native.settable(self.fit)
        spans = [variable.span if self.with_rows else _blurred(variable) for variable in variables]
        return Inputs(self.workings, self.read, variables, spans)

    def is_answer(self, result: Ref) -> str:
        """Log and identity links can give a number that is not a probability."""
        if self.fit.is_linear or self.fit.link.name not in ("log", "identity"):
            return f"ISNUMBER({result})"
        return f"IF(ISNUMBER({result}),ABS({result}-0.5)<=0.500000001,FALSE)"

    def outside(self, pair: Pair) -> str:
        return self.inputs.outside(self.inputs.setting(*pair))

    @cached_property
    def _distinct_rows(self) -> pd.DataFrame:
        """Rows that are alike, merged. The last column is their share of the weight."""
        group = group_of(self.fit, None)
        rows = pd.DataFrame(dict(enumerate([*group.values.values(), group.shares])))[group.shares > 0]
        return rows.groupby(list(rows.columns[:-1]), as_index=False).sum()

    @cached_property
    def _columns(self) -> tuple[dict[str, str], Ref]:
        if not self.with_rows:
            raise NotLiveError("this workbook holds no rows to average over")
        rows = self._distinct_rows
        if len(rows) > LIVE_ROWS or len(rows) * len(self.fit.coefficients) > LIVE_VALUES:
            raise NotLiveError("live formulas over this many rows would be slow")
        names = [*helpers_of(self.fit).values, "Share of the rows"]
        *refs, shares = (self.workings.column(name, rows[at].tolist()) for at, name in enumerate(names))
        return dict(zip(names, map(str, refs), strict=False)), shares

    def _settings(self, pairs: Sequence[Pair]) -> list[Setting]:
        if self.fit.separation or (self.fit.redundant and len(pairs) > 1):
            raise NotLiveError("the data cannot answer every scenario, and a formula could not tell which")
        return [self.inputs.setting(*pair) for pair in pairs]

    def _mean(self, values: dict[str, str]) -> str:
        return native.mean_formula(self.fit, native.linear_predictor(self.fit, native.piece_writer(values)))

    def average(self, pairs: Sequence[Pair]) -> str:
        """Σ share × mean, where a predictor that a pair names takes that pair's value in every row."""
        settings = self._settings(pairs)
        observed, shares = self._columns
        values, ties = dict(observed), helpers_of(self.fit).ties
        places = {variable.name: place for place, variable in enumerate(self.inputs.variables, 1)}
        moves = {name: [f"{one.which}={place}" for one in settings] for name, place in places.items()}
        for tie in ties:  # switching a dummy on switches off the others of its set
            if tie.shape == "exclusive" and (source := tie.sources[0]).name in places:
                on = native.literal(1 if source.level is None else source.level)
                tests = [f"AND({one.which}={places[source.name]},{one.code}={on})" for one in settings]
                values[tie.helper] = _choice(tests, native.literal(tie.numbers[0]), values[tie.helper])
                moves[tie.helper] = moves.get(tie.helper, []) + tests

        def unless_set(name: str, otherwise: str) -> str:
            for one in settings if name in places else ():
                otherwise = _choice([f"{one.which}={places[name]}"], str(one.code), otherwise)
            return otherwise

        unset, values = values, {name: unless_set(name, value) for name, value in values.items()}
        for tie in ties:
            tests = [test for source in tie.sources for test in moves.get(source.name, [])]
            if tie.shape != "exclusive" and tests:
                following = _choice(tests, native.tie_formula(tie, values), unset[tie.helper])
                values[tie.helper] = unless_set(tie.helper, following)
                moves[tie.helper] = moves.get(tie.helper, []) + tests
        return _when_valid(settings, f"SUMPRODUCT({shares}*({self._mean(values)}))")

    def profile(self, pairs: Sequence[Pair]) -> str:
        """The mean for one person. A number that no pair names stands at its average."""
        settings, variables = self._settings(pairs), self.fit.specification.variables
        places = [self.inputs.place(self.read(name)[0][0]) for name, _ in pairs]
        given = {
            self.inputs.variables[at - 1].name: str(one.code)
            for at, one in zip(places, settings, strict=True)
        }
        curves = [
            tie for tie in helpers_of(self.fit).ties if tie.shape != "exclusive" and tie.helper not in given
        ]
        typical = typical_values(self.fit, group_of(self.fit, None))
        unnamed = typical.keys() - given.keys() - {tie.helper for tie in curves if tie.certain}
        if unnamed and (helpers_of(self.fit).ties or any(variables[name].levels for name in unnamed)):
            raise NotLiveError("the calculator has no value for some predictor")
        values = {name: native.literal(typical[name]) for name in unnamed} | given
        for tie in curves:
            values[tie.helper] = native.tie_formula(tie, values)
        same_names = [f"{one.which}={place}" for one, place in zip(settings, places, strict=True)]
        return f'IF(AND({",".join(same_names)}),{_when_valid(settings, self._mean(values))},"")'


def _choice(tests: Sequence[str], then: str, otherwise: str) -> str:
    test = tests[0] if len(tests) == 1 else f"OR({','.join(dict.fromkeys(tests))})"
    return f"IF({test},{then},{otherwise})"


def _when_valid(settings: Sequence[Setting], formula: str) -> str:
    tests = [f"COUNT({','.join(str(one.code) for one in settings)})={len(settings)}"]
    if len(settings) == 2:
        tests.append(f"{settings[0].which}<>{settings[1].which}")
    return f'IF(AND({",".join(tests)}),{formula},"")'


def _blurred(variable: Variable) -> tuple[float, float]:
    """The observed range rounded outwards, since its exact ends are somebody's own values."""
    low, high = variable.span
    if variable.levels is not None or low == high:
        return low, high
    step = 10.0 ** np.floor(np.log10(high - low) - 1)
    return float(np.floor(low / step + 1e-9) * step), float(np.ceil(high / step - 1e-9) * step)
