"""A refusal in the command line's words: each choice as the flags to type."""

import os
import re
import shlex

from logit_xl.choices import Choice, in_formula
from logit_xl.errors import LogitError


def shell_argument(text: str) -> str:
    if os.name != "nt" and re.search(r'["$`!\\]', text):  # a shell reads these between double quotes
        return shlex.quote(text)
    return '"' + text.replace('"', r"\"") + '"'


def as_flags(choice: Choice, options: str | None, sheet_flag: str = "--sheet") -> str:
    """A choice for a command that was given these --options. None is for one that runs formulas."""
    if choice.sheet is not None:
        return f"{sheet_flag} {shell_argument(choice.sheet)}" if choice.sheet else sheet_flag
    if choice.cells:
        return f"--range {choice.cells}"
    if options is None:
        return in_formula(choice)
    from logit_xl.language.option_text import edited  # only here, since a refusal may be that numpy is broken

    # In full, since a second --options would silently replace the first.
    edits = {"--model": choice.edited_model, "--options": choice.options and edited(choice, None, options)[1]}
    return " ".join(f"{flag} {shell_argument(text)}" for flag, text in edits.items() if text)


def worded(refusal: LogitError, options: str | None = None, sheet_flag: str = "--sheet") -> str:
    message = refusal.worded(lambda choice: as_flags(choice, options, sheet_flag))
    # A cell's options are added to, but the flag gives them all.
    return message.replace("add the option --options ", "use --options ")
