"""Questions at the terminal: what was assumed, and asking where nothing can be."""

import sys
from typing import TYPE_CHECKING

import click

from logit_xl.choices import Choice
from logit_xl.cli.refusals import as_flags, worded
from logit_xl.cli.terminal import printable, say
from logit_xl.errors import LogitError, Question, meaning_of

if TYPE_CHECKING:
    from logit_xl.questions.settling import Settled

strict_option = click.option("--strict", is_flag=True, help="Assume nothing: stop where a formula would.")


def _has_a_person() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def ask(refusal: LogitError, options: str) -> Choice | None:
    """The choice that the user makes, if there are any and the command is not in a script."""
    if not (refusal.choices and _has_a_person()):
        return None
    say(printable(refusal.cause if isinstance(refusal, Question) else worded(refusal, options)), err=True)
    for number, choice in enumerate(refusal.choices, 1):
        say(f"  {number}. {printable(meaning_of(choice) or as_flags(choice, options))}", err=True)
    number = click.prompt("Which (0 to stop)", type=click.IntRange(0, len(refusal.choices)), err=True)
    return refusal.choices[number - 1] if number else None


def show_assumptions(settled: "Settled", options: str | None) -> None:
    """The list, with the flags that would change each. `options` are those that the command was given."""
    if settled.assumptions:
        say("\nWhat we assumed")
    for one in settled.assumptions:
        say(printable(f"- {one} {one.cause}"))
        if one.instead:
            say("  " + printable(f"To {meaning_of(one.instead)}: {as_flags(one.instead, options or '')}"))
