"""The list of what was assumed. A line goes when its edit is taken out of the model or options."""

from collections.abc import Callable, Sequence

from logit_xl.choices import Choice
from logit_xl.errors import meaning_of
from logit_xl.questions.settling import Assumption, Settled
from logit_xl.workbooks.contents import Formula
from logit_xl.workbooks.description import Sheet
from logit_xl.workbooks.references import Ref, literal

HEADING = "What we assumed"


def _place(choice: Choice) -> str:
    return "options" if choice.is_option else "model"


def _how_to_change(taken: Choice, other: Choice) -> str:
    if taken.is_option and other.is_option:
        edit = f"change “{taken.added}” to “{other.added}”"
    else:
        edit = (
            f"add “{other.added}” to the {_place(other)}"
            if other.added
            else f"change the model to “{other.model}”"
        )
        if _place(taken) != _place(other):
            edit = f"take “{taken.added}” out of the {_place(taken)} and {edit}"
    return f"To {meaning_of(other)}, {edit}."


def assumptions(
    sheet: Sheet,
    look_ups: Sheet,
    settled: Settled,
    cells: tuple[Ref, Ref],
    where: str,
    about_rows: Callable[[str], Formula | str] = str,
) -> None:
    """`cells` hold the model and options, and `where` says how to reach them. A cause is `about_rows`."""
    if not settled.assumptions:
        return
    typed = {"model": (cells[0], settled.model or ""), "options": (cells[1], settled.options)}

    def kept(text: Formula | str) -> Ref:
        return look_ups.cells([[text]], "flag")

    def line(one: Assumption) -> Formula:
        cell, text = typed[_place(one.taken)]
        stands = f"ISNUMBER(FIND({kept(one.taken.added if one.taken.added in text else text)},{cell}))"
        cause = kept(about_rows(f" {one.cause}"))
        words = f"{kept(f'• {one}')}&{cause}"
        if other := one.instead:
            advice = f" {_how_to_change(one.taken, other)}"  # a whole model may name a level of these rows
            words += f"&{kept(advice if other.added else about_rows(advice))}"
        if other and other.added:
            stands = f"AND({stands},ISERROR(FIND({kept(other.added)},{typed[_place(other)][0]})))"
        return Formula(f'IF({stands},{words},"")')

    width = len(sheet.widths)
    sheet.heading(HEADING, width)
    for one in settled.assumptions:
        sheet.text(line(one), "indented", width)
    as_made = ",".join(f'EXACT({cell}&"",{kept(text)}&"")' for cell, text in typed.values())
    edited = " They have been edited since this list was made."
    with sheet.in_document(False):
        sheet.text(Formula(f'{literal(where)}&IF(AND({as_made}),"","{edited}")'), "note", width)


def shared_assumptions(sheet: Sheet, assumed: Sequence[Assumption]) -> None:
    """The list for readers who may not see the rows. A cause may quote a cell, so none is given."""
    if assumed:
        sheet.heading(HEADING, len(sheet.widths))
    for one in assumed:
        sheet.text(f"• {one}", "indented", len(sheet.widths))
