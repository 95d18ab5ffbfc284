"""The cells of our own workbooks that hold a model and its options, as --model and --options reach them."""

from collections.abc import Mapping, Sequence
from copy import copy
from itertools import count, takewhile

from logit_xl.areas import Address
from logit_xl.cells.values import Cell
from logit_xl.cells.words import name_key
from logit_xl.choices import Choice, Flags, ForCommand
from logit_xl.errors import LogitError, Part, listed, meaning_of, quoted
from logit_xl.fill.cell_xml import as_text
from logit_xl.fill.template import TemplateFile
from logit_xl.language.model import Atom, read_atom, read_outcome, read_terms
from logit_xl.language.option_text import edited
from logit_xl.language.scanner import Scanner, as_typed

Settings = list[tuple[str, str]]  # each a cell's name, and what to type there

_OUTCOME_AND_PREDICTORS = ("Outcome", "Predictors")
_AROUND_EXPOSURE = ("Outcome", "Exposure", "AdjustFor")


def _model_names(template: TemplateFile) -> Sequence[str]:
    """The names of the cells that together hold the model, or that hold one model each."""
    layouts = (("ModelText",), _OUTCOME_AND_PREDICTORS, _AROUND_EXPOSURE)
    several = list(takewhile(template.area_named, (f"Model_{number}" for number in count(1))))
    return next((names for names in layouts if all(map(template.area_named, names))), several)


def model_settings(
    template: TemplateFile, models: Sequence[str], options: str | None, headers: Sequence[str]
) -> Settings:
    """What to type where, for the workbook to have these models and options."""
    names = _model_names(template)
    if (models and not names) or (options is not None and not template.area_named("Options")):
        raise LogitError(
            "The workbook has no named cells for --model and --options. "
            'Give the address of the cell to change, as in --set "Sheet1!B2=...".'
        )
    settings = [] if options is None else [("Options", options)]
    if not models:
        return settings
    if names[0] == "Model_1":
        return settings + _side_by_side(template, names, models)
    texts = models[-1:] if len(names) == 1 else _pieces(models[-1], headers, names == _AROUND_EXPOSURE)
    if names == _AROUND_EXPOSURE and name_key(texts[1]) != name_key(text_in(template, "Exposure")):
        settings += [(end, "") for end in ("From", "To")]  # they were values of the old exposure
    return settings + list(zip(names, texts, strict=True))


def _side_by_side(template: TemplateFile, names: Sequence[str], models: Sequence[str]) -> Settings:
    if len(models) > len(names):
        raise LogitError(f"The workbook has room for {len(names)} models, so give no more with --model.")
    settings = list(zip(names, [*models, *[""] * len(names)], strict=False))
    is_gone = text_in(template, "Chosen") in map(str, range(len(models) + 1, len(names) + 1))
    return settings + [("Chosen", "1")] * is_gone


def _pieces(model: str, headers: Sequence[str], with_exposure: bool) -> list[str]:
    """A model's outcome and its predictors, with the first of those apart if that is the exposure."""
    scanner = Scanner(model, headers, "model")
    found = read_outcome(scanner)
    outcome = found if isinstance(found, str) else scanner.text[: scanner.at].removesuffix("~").strip()
    terms = scanner.rest
    if not with_exposure:
        return [outcome, terms]
    if terms[:1] in ("", ".") and not Scanner(terms, headers, "model").known_header():
        raise LogitError(
            "Which column is the exposure? Name it first, and then any to adjust for, "
            f'as in --model "{scanner.text.partition("~")[0].strip()} ~ exposure + age + sex".'
        )
    whole, first = copy(scanner), read_atom(scanner)
    bare = Atom(first.column)
    if first == bare and (not scanner.rest or scanner.take("[+,]")):
        return [outcome, bare.column, scanner.rest]
    # The workbook adds the bare exposure, which a model of log(dose) must not gain.
    is_wanted = (bare,) in read_terms(whole, headers)
    return [outcome, bare.column, terms if is_wanted else f"{terms} - {as_typed(bare.column)}"]


def text_in(template: TemplateFile, name: str, values: Mapping[Address, Cell] | None = None) -> str:
    """What a named cell holds, among `values` or else as it was saved."""
    if not (area := template.area_named(name)) or area.sheet not in template.sheets:
        return ""
    return as_text((template.sheets[area.sheet].values if values is None else values).get(area.corner))


def name_beside(template: TemplateFile, fit: Address) -> str | None:
    """In a workbook of several models, the name of the one that is fitted in this cell."""
    rows = {area.corner[:2]: name for name in _model_names(template) if (area := template.area_named(name))}
    return rows.get(fit[:2]) if "Model_1" in rows.values() else None


def ways_on(
    template: TemplateFile, values: Mapping[Address, Cell], fit: Address, refusal: LogitError
) -> list[Part]:
    """A model's refusal with its choices as flags. If it has none, what the flags are to replace."""
    names, options = _model_names(template), text_in(template, "Options", values)
    if not names or not template.area_named("Options"):
        return [refusal.worded()]
    own = name_beside(template, fit)

    def as_flags(choice: Choice) -> Choice:
        model, added = edited(choice, None, options)
        pairs = [("--set", f"{own}={model}") if own else ("--model", model)] if model else []
        pairs += [("--options", added)] if choice.options else []
        return Flags(pairs=tuple(pairs), meaning=meaning_of(choice)) if pairs else choice

    parts = [as_flags(part) if isinstance(part, Choice) else part for part in refusal.parts]
    if refusal.choices:
        return parts
    texts = [text_in(template, name, values) for name in ([own] if own else names)]
    outcome, *terms = texts
    if names == _AROUND_EXPOSURE:
        terms[0] = as_typed(terms[0])
    model = " ~ ".join(filter(None, [outcome, " + ".join(filter(None, terms))]))
    now = {"model": model, "options": options}
    held = listed(f"the {name} {quoted(text, 200)}" for name, text in now.items() if text)
    flag = "--model (once for each model)" if own else "--model"
    flag += " (the outcome ~ the exposure + any others)" * (names == _AROUND_EXPOSURE)
    advice = ForCommand(f" Give your own with {flag} and --options.")
    return [*parts, f" The workbook has {held}." * bool(held), advice]
