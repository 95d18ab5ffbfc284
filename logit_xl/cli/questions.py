"""Questions at the terminal: what was assumed, and asking where nothing can be."""

import sys
from functools import partial
from typing import TYPE_CHECKING

import click

from logit_xl.choices import Choice
from logit_xl.cli.refusals import as_flags
from logit_xl.cli.terminal import paused_progress, printable, say
from logit_xl.errors import LogitError, Question

if TYPE_CHECKING:
    from logit_xl.questions.settling import Answerer, Settled

strict_option = click.option("--strict", is_flag=True, help="Assume nothing: refuse where a formula would.")


def _has_a_person() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def _ask(refusal: LogitError) -> Choice | None:
    choices = [choice for choice in refusal.choices if choice.model or choice.options]
    if not choices:
        return None
    spell = partial(as_flags, options="")
    with paused_progress():
        say(printable(refusal.cause if isinstance(refusal, Question) else refusal.worded(spell)), err=True)
        for number, choice in enumerate(choices, 1):
            say(f"  {number}. {printable(choice.meaning or spell(choice))}", err=True)
        number = click.prompt("Which (0 to stop)", type=click.IntRange(0, len(choices)), err=True)
    return choices[number - 1] if number else None


def answerer(strict: bool) -> "Answerer":
    """What answers the questions about the data. A script has nobody to ask."""
    from logit_xl.questions.settling import as_given, settle

    return as_given if strict else partial(settle, ask=_ask if _has_a_person() else None)


def show_assumptions(settled: "Settled", options: str | None) -> None:
    """The list, with the flags that would change each. `options` are those that the command was given."""
    if settled.assumptions:
        say("\nWhat we assumed")
    for one in settled.assumptions:
        say(printable(f"- {one} {one.question.cause}"))
        if one.instead:
            say("  " + printable(f"To {one.instead.meaning}: {as_flags(one.instead, options or '')}"))
