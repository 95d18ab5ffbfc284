"""What a data file records beside its cells: value labels, a weight that was on, and a filter."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from logit_xl.cells.values import Range
from logit_xl.libraries import DataFrame

SAVED = "saved"  # the record's key in a DataFrame's attrs
SPSS_FILTER = "filter_$"  # the column that SPSS's Select Cases makes


@dataclass(frozen=True)
class RatingScale:
    """A rating scale whose two ends have words for labels."""

    low: float
    high: float
    low_label: str
    high_label: str


@dataclass(frozen=True)
class Renumbering:
    """The labels that are other numbers than their codes, in a column that is read by its codes."""

    labels: Mapping[float, float]  # by code
    is_complete: bool  # read by its labels, the column would be numbers too


@dataclass(frozen=True)
class Weight:
    column: str
    as_counts: bool  # else they are sampling weights


@dataclass(frozen=True)
class Saved:
    # These three are by column.
    labels: Mapping[str, Mapping[str | float, str]] = field(default_factory=dict)  # in the cells, by code
    scales: Mapping[str, RatingScale] = field(default_factory=dict)
    renumbered: Mapping[str, Renumbering] = field(default_factory=dict)
    weight: Weight | None = None
    hidden_rows: int = 0  # by a sheet's filter
    unselected_rows: int = 0  # by SPSS_FILTER
    variable_labels: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)

    @property
    def bookkeeping(self) -> list[str]:
        """The columns that SPSS keeps for itself, which are neither outcome nor predictors."""
        return [SPSS_FILTER, *([self.weight.column] if self.weight else [])]

    def __deepcopy__(self, _: Any) -> "Saved":
        """Itself, since pandas copies a frame's attrs for every column that it hands out."""
        return self


NOTHING_SAVED = Saved()


def saved_with(data: Any) -> Saved:
    """The record that a file's reader left on its DataFrame or range."""
    if isinstance(data, Range):
        return Saved(hidden_rows=data.hidden_rows)
    saved = data.attrs.get(SAVED) if isinstance(data, DataFrame) else None
    return saved if isinstance(saved, Saved) else NOTHING_SAVED
