"""The edits that the columns' controls make to the model and options."""

from dataclasses import replace

from logit_xl.app.edit import Edit
from logit_xl.app.profiles import codes_for
from logit_xl.app.study import Study
from logit_xl.app.typed_model import TypedModel
from logit_xl.language.conditions import typed_value
from logit_xl.language.model import USUAL_SPLINE_SIZE, Atom
from logit_xl.language.option_reading import no_codes
from logit_xl.language.options import ABOUT_OUTCOME
from logit_xl.language.scanner import as_typed

PREDICTOR, UNUSED = "predictor", "unused"  # the roles that are no option
LINE = "line"  # the shape of an amount with no function, which undoes any category


def _as_outcome(edit: Edit, condition: str = "", **options: list[str]) -> Study:
    """The study of another outcome or event. What was said of the old one goes, as it would be untrue."""
    name, typed = edit.about, edit.options.without("label")
    model = edit.model.unnamed(name) if edit.study.model else TypedModel("", ())
    model = replace(model, outcome=as_typed(name) + condition, outcome_columns=(name,))
    for option, values in options.items():
        typed = typed.setting(option, *values)
    return replace(edit.giving(model, typed), title="", missed_cost="", false_alarm_cost="")


def outcome(edit: Edit) -> Study:
    if edit.study.model and edit.model.outcome_columns == (edit.about,):
        return edit.study
    study = edit.giving(options=edit.options.without(*ABOUT_OUTCOME).without_role(edit.about))
    return _as_outcome(replace(edit, study=study))


def event(edit: Edit) -> Study:
    """Make a value the event. Of several values, it joins or leaves those that `value` says were shown so."""
    edit, (label, shown) = edit.keeping(edit.about), edit.value
    family = [one for one in edit.options.values("family") if one in ("binomial", "poisson")]
    if shown is None:
        return _as_outcome(edit, event=[label], family=family)
    now = edit.options.values("event") or shown
    labels = [other for other in now if other != label] + [label] * (label not in now)
    # The option alone takes any third value for a slip.
    condition = f" = {typed_value(labels[0])}" if len(labels) == 1 else ""
    return _as_outcome(edit, condition, event=labels, family=family)


def family(edit: Edit) -> Study:
    return _as_outcome(edit.keeping(edit.about), event=[], family=[edit.value])


def threshold(edit: Edit) -> Study:
    least = edit.entered.strip()
    return _as_outcome(edit.keeping(edit.about), f" >= {least}" * bool(least), event=[], family=[])


def option(edit: Edit) -> Study:
    """Set the option that `about` names to what was typed, or to `value` while a box is ticked."""
    typed = edit.entered.strip() if isinstance(edit.entered, str) else edit.entered and edit.value
    return edit.giving(options=edit.options.setting(edit.about, *filter(None, [typed])))


def role(edit: Edit) -> Study:
    """Give a column the role that was picked. A tick makes it a predictor."""
    name, new = edit.about, {True: PREDICTOR, False: UNUSED}.get(edit.entered, edit.entered)
    has_role = name in replace(edit.options, text=edit.study.assumed).roles
    edit = edit.keeping(name, design=has_role or new not in (PREDICTOR, UNUSED))
    model, options, weight = edit.model, edit.options.without_role(name), edit.table.saved.weight
    if new in (PREDICTOR, UNUSED):
        if weight and weight.column == name:
            options = options.setting("weights", "none")
        return edit.giving(
            model.without(name) if new == UNUSED else model.with_atoms(*model.atoms(name)), options
        )
    if new in ABOUT_OUTCOME:  # it then counts events, and no value is one
        model, options = (
            replace(model, outcome=as_typed(model.outcome_columns[0])),
            options.without("event", "family"),
        )
    weightings = ("weights", "average weights")
    for other, its_role in options.roles.items():
        if other in edit.table.names and (its_role == new or {its_role, new} == {*weightings}):
            model, options = (
                model.without(other),
                options.without(its_role),
            )  # and it does not become a predictor
    return edit.giving(model.unnamed(name), options.setting(new, name))


def everything(edit: Edit) -> Study:
    """Tick every column that the suggestions allow, or none."""
    if not edit.value:
        edit = edit.keeping(*edit.table.names, design=True)
        return edit.giving(replace(edit.model, takes_the_rest=False, terms=()))
    shaped = (term[0].column for term in edit.model.terms if len(term) == 1)
    removed = tuple(name for name in dict.fromkeys(shaped) if Atom(name) not in edit.model.atoms(name))
    return edit.giving(replace(edit.model, takes_the_rest=True, removed=removed))


def shape(edit: Edit) -> Study:
    """Put a function round a predictor, or none: the one that was picked, or `value` with its size."""
    name = edit.about
    function, size = edit.value or (edit.entered, USUAL_SPLINE_SIZE * (edit.entered == "spline"))
    edit = edit.keeping(name, file_orders=function == "score")
    options = edit.options
    if function not in ("", "factor", "score"):
        for of_category in ("levels", "pool", "reference"):
            options = options.setting(of_category, column=name)
    atom = Atom(name, "" if function == LINE else function, size=size)
    return edit.giving(edit.model.with_atoms(atom), options)


def interaction(edit: Edit) -> Study:
    if not (other := edit.value or edit.entered):
        return edit.study
    edit = edit.keeping(edit.about, other)
    return edit.giving(edit.model.crossing(edit.about, other))


def no_interaction(edit: Edit) -> Study:
    return edit.giving(edit.model.uncrossing(edit.about, edit.value))


def missing(edit: Edit) -> Study:
    """Call a value missing, or real again."""
    edit, name = edit.keeping(edit.about), edit.about
    codes = edit.options.codes(name)
    own = codes_for(edit.table, name, codes, edit.value)
    listed = [code for code in codes if code not in own] if own else [*codes, edit.value]
    # Without the last word, a suggestion would make the value missing again.
    listed += [no_codes(edit.table, name)] * (bool(own) or edit.options.says_rest_is_real(name))
    return edit.giving(options=edit.options.setting("missing", *listed, column=name))


def order(edit: Edit) -> Study:
    """Move a level one place up or down. `value` has the level, the move and the order that was shown."""
    edit, (level, move, shown) = edit.keeping(edit.about), edit.value
    typed = edit.options.values("levels", edit.about)
    levels = list(typed if set(typed) == set(shown) else shown)
    levels.insert(max(levels.index(level) + move, 0), levels.pop(levels.index(level)))
    options = edit.options.setting("reference", column=edit.about)
    return edit.giving(options=options.setting("levels", *levels, column=edit.about))


MODEL_EDITS = (
    outcome, event, family, threshold, option, role, everything, shape, interaction, no_interaction, missing,
    order,
)  # fmt: skip
