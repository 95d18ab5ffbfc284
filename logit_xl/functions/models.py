"""Models and the memory of them, keyed by a digest of their data, model and options."""

import hashlib
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from logit_xl import limits
from logit_xl.cells.table import Table, read_table
from logit_xl.cells.values import CellError
from logit_xl.errors import LogitError, ModelGoneError, counted
from logit_xl.fitting.estimate import fit_table
from logit_xl.fitting.models import Fit, Model
from logit_xl.functions import arguments
from logit_xl.imputation.fits import fit_imputed
from logit_xl.language.option_reading import read_options
from logit_xl.language.options import Options
from logit_xl.tables.notes import cautions

MODEL_MARK = "Model: "
REFUSAL_MARK = "⚠ "
_DIGEST_LENGTH = 20
_MOST_MODELS = 500
_SHOWN_LENGTH = 100


@dataclass(frozen=True, eq=False)
class NamedModel:
    """What `logit_model` returns. Its text is what a model cell shows."""

    label: str
    fit: Model

    def __repr__(self) -> str:
        return self.label


_models: dict[str, NamedModel] = {}  # the least recently used first
_at_most = 0  # bytes that they take; they are counted exactly only when this passes the limit


def _memory_used() -> int:
    fits = [model.fit for model in _models.values()]
    tables = {fit.sample.table for fit in fits}
    return sum(table.nbytes for table in tables) + sum(fit.nbytes for fit in fits)


def _make_room(growth: int) -> None:
    global _at_most
    _at_most += growth
    while len(_models) > 1 and (len(_models) > _MOST_MODELS or _at_most > limits.CACHE_BYTES):
        _at_most = _memory_used()
        if len(_models) > _MOST_MODELS or _at_most > limits.CACHE_BYTES:
            del _models[next(iter(_models))]


def _recall(digest: str) -> NamedModel | None:
    if model := _models.pop(digest, None):
        _models[digest] = model
    return model


def forget_all() -> None:
    _models.clear()


def remembered_fits() -> list[Model]:
    return [model.fit for model in _models.values()]


def _label(fit: Model, digest: str) -> str:
    formula = str(fit.formula) if isinstance(fit, Fit) else "published coefficients"
    facts = [] if not fit.has_rows else [counted(fit.sample.cases, "case")]
    facts.append(fit.options.link)
    if cautions(fit):
        facts.append("see cautions")
    shown = formula if len(formula) <= _SHOWN_LENGTH else formula[:_SHOWN_LENGTH] + "…"
    return f"{MODEL_MARK}{shown} ({', '.join(facts)}) #{digest}"


def _shared(table: Table) -> Table:
    """The same table as an earlier model holds it, so that many models of one range cost little memory."""
    held = (model.fit.sample.table for model in _models.values())
    return next((other for other in held if other.digest == table.digest), table)


Rows = TypeVar("Rows", Table, Table | None)


def remembered(table: Rows, recipe: object, make: Callable[[Rows], Model]) -> NamedModel:
    table = table if table is None else table.without_given()  # first, so that the one kept has its digest
    named = [None if table is None else table.digest, recipe]
    digest = hashlib.sha256(json.dumps(named).encode()).hexdigest()[:_DIGEST_LENGTH]
    if model := _recall(digest):
        return model
    fit = make(table if table is None else _shared(table))
    model = _models[digest] = NamedModel(_label(fit, digest), fit)
    fit.answers.on_growth = _make_room
    _make_room(fit.sample.table.nbytes + fit.nbytes)
    return model


def table_of(data: Any, name: str, model: str | None = None) -> Table:
    cell = arguments.single_cell(data)
    if isinstance(cell, str) and cell.startswith(REFUSAL_MARK):
        raise LogitError(cell.removeprefix(REFUSAL_MARK))
    if isinstance(cell, CellError):
        raise LogitError(f"The argument {name} holds the error {cell}. Mend that cell first.")
    if cell is None or isinstance(cell, str | int | float | NamedModel):
        alternative = ", or a cell that holds LOGIT_MODEL" if name == "data" else ""
        raise LogitError(f"The argument {name} must be a range with a header row{alternative}.")
    return read_table(data, model)


def optional_table(data: Any, name: str) -> Table | None:
    return None if arguments.is_skipped(data) else table_of(data, name)


def _fit(table: Table, model: str | None, options: Options) -> Fit:
    return (fit_imputed if options.impute else fit_table)(table, model, options)


def model_of(data: Any, model: Any = None, options: Any = None) -> NamedModel:
    """The model fitted to a range, or the one that a model or a model cell's text stands for."""
    text, pairs = arguments.text(model, "model"), arguments.option_pairs(options)
    cell = arguments.single_cell(data)
    named = isinstance(cell, str) and re.fullmatch(rf"{MODEL_MARK}.*#([0-9a-f]{{{_DIGEST_LENGTH}}})", cell)
    if not named and not isinstance(cell, NamedModel):
        return remembered(
            table_of(data, "data", text),
            [text, pairs],
            lambda table: _fit(table, text, read_options(pairs, table)),
        )
    if text or pairs:
        raise LogitError(
            "The data argument is already a model. Put the model and options in its LOGIT_MODEL cell."
        )
    found = _recall(named[1]) if named else cell
    if found is None:
        raise ModelGoneError("This model is no longer in memory. Recalculate its LOGIT_MODEL cell.")
    return found


def fit_of(data: Any) -> Model:
    return model_of(data).fit
