# Written by tools/make_stub.py from the declarations in logit_xl/functions.
from collections.abc import Iterable, Mapping
from datetime import date
from typing import TypeAlias, overload

from pandas import DataFrame

from logit_xl.arrays import Floats
from logit_xl.errors import LogitError as LogitError
from logit_xl.functions.models import NamedModel

__version__: str
_Cell: TypeAlias = str | float | date
_Cells: TypeAlias = _Cell | Iterable[object]
_Rows: TypeAlias = DataFrame | Iterable[Iterable[object]]
_Data: TypeAlias = _Rows | NamedModel
_Options: TypeAlias = str | Mapping[str, object] | Iterable[object]

def logit_model(data: _Data, model: str | None = None, options: _Options | None = None) -> NamedModel: ...
def logit_fit(data: _Data, model: str | None = None, options: _Options | None = None) -> DataFrame: ...
def logit_stats(data: _Data) -> DataFrame: ...
def logit_notes(data: _Data) -> DataFrame: ...
def logit_explain(data: _Data) -> DataFrame: ...
def logit_formula(data: _Data) -> str: ...
def logit_coefs(
    terms: _Cells, estimates: _Cells, range: _Rows | None = None, options: _Options | None = None
) -> NamedModel: ...
@overload
def avg_prob(
    data: _Data,
    var: _Cell,
    value: _Cell,
    show: str | None = None,
    where: str | None = None,
    outcome: _Cell | None = None,
) -> float: ...
@overload
def avg_prob(
    data: _Data,
    var: _Cells,
    value: _Cells,
    show: str | None = None,
    where: str | None = None,
    outcome: _Cells | None = None,
) -> float | Floats: ...
def prob_table(
    data: _Data,
    var: _Cells | None = None,
    values: _Cells | None = None,
    where: str | None = None,
    outcome: _Cells | None = None,
) -> DataFrame: ...
def prob_grid(
    data: _Data,
    row_var: _Cells,
    row_values: _Cells,
    col_var: _Cells,
    col_values: _Cells,
    show: str | None = None,
    where: str | None = None,
    outcome: _Cells | None = None,
) -> Floats: ...
def prob_by(data: _Data, var: _Cells, breaks: _Cells | None = None) -> DataFrame: ...
def logit_predict(
    data: _Data, rows: _Rows | None = None, show: str | None = None, outcome: _Cells | None = None
) -> Floats: ...
@overload
def prob_at(
    data: _Data, var: _Cell, value: _Cell, show: str | None = None, outcome: _Cell | None = None
) -> float: ...
@overload
def prob_at(
    data: _Data, var: _Cells, value: _Cells, show: str | None = None, outcome: _Cells | None = None
) -> float | Floats: ...
def prob_diff(
    data: _Data,
    var: _Cells,
    from_value: _Cells,
    to_value: _Cells,
    where: str | None = None,
    outcome: _Cells | None = None,
) -> DataFrame: ...
def avg_effect(
    data: _Data, var: _Cells | None = None, where: str | None = None, outcome: _Cells | None = None
) -> DataFrame: ...
def logit_compare(
    model1: _Data,
    model2: _Data,
    model3: _Data | None = None,
    model4: _Data | None = None,
    model5: _Data | None = None,
    model6: _Data | None = None,
    model7: _Data | None = None,
    model8: _Data | None = None,
    model9: _Data | None = None,
    model10: _Data | None = None,
) -> DataFrame: ...
def logit_test(data: _Data, terms: _Cells | None = None) -> DataFrame: ...
def logit_subsets(data: _Data, best: int | None = None) -> DataFrame: ...
def logit_step(
    data: _Data, direction: str | None = None, criterion: str | float | None = None
) -> DataFrame: ...
def logit_links(data: _Data) -> DataFrame: ...
def logit_classify(data: _Data, cutoff: float | None = None, rows: _Rows | None = None) -> DataFrame: ...
def logit_roc(data: _Data, rows: _Rows | None = None) -> DataFrame: ...
def logit_calibration(data: _Data, groups: int | None = None, rows: _Rows | None = None) -> DataFrame: ...
def logit_influence(data: _Data) -> DataFrame: ...
@overload
def odds(p: _Cell) -> float: ...
@overload
def odds(p: _Cells) -> float | Floats: ...
@overload
def log_odds(p: _Cell) -> float: ...
@overload
def log_odds(p: _Cells) -> float | Floats: ...
@overload
def expit(x: _Cell) -> float: ...
@overload
def expit(x: _Cells) -> float | Floats: ...
@overload
def odds_ratio(p1: _Cell, p2: _Cell) -> float: ...
@overload
def odds_ratio(p1: _Cells, p2: _Cells) -> float | Floats: ...
