"""What each click does to the study. Edits are named by the controls, and made in the order of the clicks."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from logit_xl import examples
from logit_xl.app.shelf import Shelf
from logit_xl.app.study import EXAMPLE, Source, Study
from logit_xl.app.typed_model import TypedModel, read_typed
from logit_xl.app.typed_options import TypedOptions
from logit_xl.cells.table import Table
from logit_xl.cells.words import tidy
from logit_xl.choices import Choice
from logit_xl.errors import LogitError
from logit_xl.language.model import USUAL_SPLINE_SIZE, Atom
from logit_xl.language.option_reading import no_codes, read_options
from logit_xl.language.option_text import edited, split_options
from logit_xl.language.options import ABOUT_OUTCOME
from logit_xl.language.scanner import as_typed
from logit_xl.terms.choosing import read_model, with_terms

PREDICTOR, UNUSED = "predictor", "unused"  # the roles that are no option


@dataclass(frozen=True)
class Edit:
    study: Study
    shelf: Shelf
    about: str
    value: Any  # from the control's action
    entered: Any  # by the user

    @cached_property
    def table(self) -> Table:
        assert self.study.data
        return self.shelf.loaded(self.study.data).table

    @cached_property
    def model(self) -> TypedModel:
        return read_typed(self.study.model, self.table)

    @cached_property
    def options(self) -> TypedOptions:
        return TypedOptions(self.table, self.study.options)

    def giving(self, model: TypedModel | None = None, options: TypedOptions | None = None) -> Study:
        study = replace(self.study, model=str(model)) if model else self.study
        return replace(study, options=str(options)) if options else study


EDITS: dict[str, Callable[[Edit], Study]] = {}


def _edit(make: Callable[[Edit], Study]) -> Callable[[Edit], Study]:
    EDITS[make.__name__] = make
    return make


@_edit
def example(edit: Edit) -> Study:
    model, options = examples.MODELS.get(edit.value, ("", None))
    return Study(Source(EXAMPLE, f"{edit.value}.csv"), model, options or "")


def _carried_over(study: Study, source: Source, shelf: Shelf) -> Study:
    """The study of a new file, with the old model and options unless the file lacks their columns."""
    with suppress(LogitError):  # until a sheet or a range is chosen, there is no telling
        table = shelf.loaded(source).table
        try:
            read_typed(study.model, table)
            read_options(split_options(study.options), table)
        except LogitError:
            return Study(source)
    return replace(study, data=source)


def _usual_outcome(table: Table, options: str) -> object:
    return read_model(None, table, read_options(split_options(options), table))[0]


@_edit
def file(edit: Edit) -> Study:
    """Take a file, unless it cannot be read at all: then the study stays as it was."""
    source, shelf = Source(**edit.entered), edit.shelf
    shelf.file(source)
    if edit.about == "workbook":
        return replace(edit.study, workbook=source, flags=())
    if edit.about == "listing":
        return replace(edit.study, listing=source)
    if report := shelf.report(source):
        source = replace(source, is_report=True)
        model = report.model or as_typed(str(_usual_outcome(shelf.loaded(source).table, report.options)))
        return Study(source, model, report.options)
    try:
        shelf.rows(source)
    except LogitError as refusal:
        if not refusal.choices:
            raise
    return _carried_over(edit.study, source, shelf)


@_edit
def own_rows(edit: Edit) -> Study:
    return replace(edit.study, listing=edit.study.data)


@_edit
def reading(edit: Edit) -> Study:
    """Change how a file is read. `value` names the field of its source."""
    entered = edit.entered.strip() if isinstance(edit.entered, str) else edit.entered
    changes = {"cells": "", edit.value: entered} if edit.value == "sheet" else {edit.value: entered}
    return replace(edit.study, **{edit.about: replace(getattr(edit.study, edit.about), **changes)})


@_edit
def text(edit: Edit) -> Study:
    """Type the model, the options or the title. Both of the first two may be pasted as two lines."""
    first, *rest = edit.entered.strip().splitlines() or [""]
    if edit.about == "model" and len(rest) == 1 and "=" in rest[0]:
        return replace(edit.study, model=first, options=rest[0].strip())
    line: Any = ("; " if edit.about == "options" else " ").join([first, *rest])
    return replace(edit.study, **{edit.about: line})


@_edit
def choice(edit: Edit) -> Study:
    """Take one of a refusal's or a question's ways on."""
    study, fields = edit.study, edit.value
    if "pairs" in fields:
        return replace(study, flags=(*study.flags, *map(tuple, fields["pairs"])))
    taken = Choice(**fields)
    if taken.sheet or taken.cells:
        source = getattr(study, edit.about)
        source = replace(source, sheet=taken.sheet or source.sheet, cells=taken.cells or "")
        return replace(study, **{edit.about: source})
    if taken.terms:
        has_terms = tidy(study.model) != edit.model.outcome
        taken = replace(taken, model=with_terms(study.model, edit.model.outcome, has_terms))
    model, options = edited(taken, study.model, study.options)
    return replace(study, model=model or "", options=options)


@_edit
def outcome(edit: Edit) -> Study:
    name = edit.about
    model = TypedModel(as_typed(name), (name,))
    with suppress(LogitError):  # a model that cannot be read starts anew
        model = replace(edit.model.unnamed(name), outcome=model.outcome, outcome_columns=(name,))
    return edit.giving(model, edit.options.without(*ABOUT_OUTCOME).without_role(name))


def _with_outcome(edit: Edit, condition: str = "") -> TypedModel:
    return replace(edit.model, outcome=as_typed(edit.about) + condition)


@_edit
def event(edit: Edit) -> Study:
    """Count a value as the event, or stop. `value` has it, whether to count it, and those shown so."""
    label, is_counted, shown = edit.value
    now = [] if shown is None else edit.options.values("event") or shown
    labels = [other for other in now if other != label] + [label] * is_counted
    options = edit.options.setting("event", *labels)
    if options.value("family") not in ("binomial", "poisson"):
        options = options.without("family")
    return edit.giving(_with_outcome(edit), options)


@_edit
def family(edit: Edit) -> Study:
    return edit.giving(_with_outcome(edit), edit.options.without("event").setting("family", edit.value))


@_edit
def threshold(edit: Edit) -> Study:
    least = edit.entered.strip()
    return edit.giving(
        _with_outcome(edit, f" >= {least}" * bool(least)), edit.options.without("event", "family")
    )


@_edit
def option(edit: Edit) -> Study:
    """Set the option that `about` names to what was typed, or to `value` while a box is ticked."""
    typed = edit.entered.strip() if isinstance(edit.entered, str) else edit.entered and edit.value
    return edit.giving(options=edit.options.setting(edit.about, *filter(None, [typed])))


@_edit
def role(edit: Edit) -> Study:
    """Give a column the role that was picked. A tick makes it a predictor."""
    name, new = edit.about, {True: PREDICTOR, False: UNUSED}.get(edit.entered, edit.entered)
    options, weight = edit.options.without_role(name), edit.table.saved.weight
    if new in ABOUT_OUTCOME:  # it then counts events, and no value is one
        options = options.without("event", "family")
    if new not in (PREDICTOR, UNUSED):
        return edit.giving(edit.model.unnamed(name), options.setting(new, name))
    if weight and weight.column == name:
        options = options.setting("weights", "none")
    model = edit.model.without(name) if new == UNUSED else edit.model.with_atoms(*edit.model.atoms(name))
    return edit.giving(model, options)


@_edit
def everything(edit: Edit) -> Study:
    """Tick every column that the suggestions allow, or none."""
    if not edit.value:
        return edit.giving(replace(edit.model, takes_the_rest=False, terms=()))
    shaped = (term[0].column for term in edit.model.terms if len(term) == 1)
    removed = tuple(name for name in dict.fromkeys(shaped) if Atom(name) not in edit.model.atoms(name))
    return edit.giving(replace(edit.model, takes_the_rest=True, removed=removed))


@_edit
def shape(edit: Edit) -> Study:
    """Put a function round a predictor, or none: the one that was picked, or `value` with its size."""
    function, size = edit.value or (edit.entered, USUAL_SPLINE_SIZE * (edit.entered == "spline"))
    return edit.giving(edit.model.with_atoms(Atom(edit.about, function, size=size)))


@_edit
def interaction(edit: Edit) -> Study:
    other = edit.value or edit.entered
    return edit.giving(edit.model.crossing(edit.about, other)) if other else edit.study


@_edit
def no_interaction(edit: Edit) -> Study:
    return edit.giving(edit.model.uncrossing(edit.about, edit.value))


@_edit
def missing(edit: Edit) -> Study:
    """Call a value missing, or real. `value` has its codes, which it is to be, and all that were shown."""
    name, (codes, is_missing, assumed) = edit.about, edit.value
    typed = edit.options.codes(name)
    is_settled = len(edit.options.values("missing", name)) > len(typed)
    kept = [code for code in dict.fromkeys(typed + assumed * (not is_settled)) if code not in codes]
    # Without the last word, a suggestion would make the value missing again.
    listed = kept + codes * is_missing + [no_codes(edit.table, name)] * (is_settled or not is_missing)
    return edit.giving(options=edit.options.setting("missing", *listed, column=name))


@_edit
def order(edit: Edit) -> Study:
    """Move a level one place up or down. `value` has the level, the move and the order that was shown."""
    level, move, shown = edit.value
    typed = edit.options.values("levels", edit.about)
    levels = list(typed if set(typed) == set(shown) else shown)
    levels.insert(max(levels.index(level) + move, 0), levels.pop(levels.index(level)))
    options = edit.options.setting("reference", column=edit.about)
    return edit.giving(options=options.setting("levels", *levels, column=edit.about))
