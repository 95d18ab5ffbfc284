"""The ways on that only `fill` has."""

from dataclasses import dataclass

from logit_xl.choices import Choice


@dataclass(frozen=True)
class Flags(Choice):
    """Flags to add to the command, each with its value. The command line quotes them for the shell."""

    pairs: tuple[tuple[str, str], ...] = ()
