"""A refusal as the page shows it: its cause in words, and each way on as a button."""

import re
from collections.abc import Iterable
from dataclasses import asdict
from itertools import takewhile

from logit_xl.app.blocks import Action, Block, Button, Group, notice
from logit_xl.app.view import NotReadyError
from logit_xl.choices import Choice, Flags, ForCommand
from logit_xl.errors import LogitError, NotInstalledError, Question, meaning_of

_LEAD_IN = re.compile(r"(^|(?<=[.?]) )[^.?]*$")  # such as "Add ", before a choice


def choice_button(choice: Choice, use: str = "data") -> Button:
    """`use` says of which file the choice names a sheet or a range."""
    text = meaning_of(choice) or choice.sheet or choice.cells or choice.added or choice.model or ""
    text = text[0].upper() + text[1:] if choice.meaning else text
    if choice.is_draft:
        text = "Take this order, if it runs from low to high; if not, change it under More:"
    return Button(text, Action("edit", "choice", use, asdict(choice)), detail=choice.added * choice.is_draft)


def _is_offered(choice: Choice) -> bool:
    return bool(choice.meaning) if isinstance(choice, Flags) else choice.sheet != ""


def words_of(refusal: LogitError) -> str:
    if isinstance(refusal, Question):
        return refusal.cause
    parts = [part for part in refusal.parts if not isinstance(part, ForCommand)]
    words = list(map(str, takewhile(lambda part: not isinstance(part, Choice), parts)))
    if words and len(words) < len(parts):
        words[-1] = _LEAD_IN.sub("", words[-1])
    return "".join(words).strip() or refusal.worded()


def refusal_notice(refusal: LogitError, use: str = "data") -> Group:
    if isinstance(refusal, NotReadyError):
        return notice(str(refusal), "note", refusal.button)
    if isinstance(refusal, NotInstalledError):
        return notice(str(refusal), "note")
    buttons = [choice_button(choice, use) for choice in refusal.choices if _is_offered(choice)]
    return notice(words_of(refusal), "warning" if buttons else "error", *buttons)


def or_refusal(blocks: Iterable[Block], use: str = "data") -> list[Block]:
    """The blocks, as far as they can be made, and then the reason that there are no more."""
    made: list[Block] = []
    try:
        for block in blocks:
            made += [block]
    except LogitError as refusal:
        made.append(refusal_notice(refusal, use))
    return made
