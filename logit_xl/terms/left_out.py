"""Which rows a model leaves out, and why."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

from logit_xl.arrays import Integers
from logit_xl.errors import counted, listed, quoted


class Reason(Enum):
    OUTSIDE_SUBPOPULATION = "outside the subpopulation {subject}"
    NO_OUTCOME = "the outcome is missing"
    MISSING = "{column} is missing ({spellings})"
    ZERO = "{column} is zero"
    NO_CASE_OR_CONTROL = "the set in {column} has no case or no control"
    SMALL_GROUP = "in a small group"


@dataclass(frozen=True, eq=False)
class LeftOut:
    reason: Reason
    rows: Integers  # in the table
    subject: str = ""  # the column, or the subpopulation's condition
    spellings: tuple[str, ...] = ()  # of a missing value, the commonest first

    def __str__(self) -> str:
        spellings = listed((quoted(text) if text else "blank" for text in self.spellings), last="or")
        return self.reason.value.format(
            subject=self.subject, column=quoted(self.subject), spellings=spellings
        )


def reasons_text(left_out: Iterable[LeftOut]) -> str:
    """The reasons with their counts of rows, the commonest first."""
    ranked = sorted(left_out, key=lambda group: -len(group.rows))
    return listed(f"{group} in {counted(len(group.rows), 'row')}" for group in ranked)
