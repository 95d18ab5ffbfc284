"""All that the page can draw. `static/blocks.d.ts` has the same records, as they arrive there."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, is_dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

Tone = Literal["plain", "headline", "note", "warning", "error", "done"]


@dataclass(frozen=True)
class Action:
    """What a control does. The page adds `entered`: what the user typed, ticked or picked."""

    do: Literal["edit", "set", "go", "pick", "save", "resume"]
    name: str = ""  # of the edit, the setting, the screen, the file's use or the download
    about: str = ""  # a column, or a file's use
    value: Any = None


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Paragraph:
    text: str
    tone: Tone = "plain"
    lead: str = ""


@dataclass(frozen=True)
class Button:
    text: str
    action: Action
    look: Literal["plain", "main", "chip", "quiet", "tile"] = "plain"
    pressed: bool | None = None
    expanded: bool | None = None
    detail: str = ""  # in smaller type
    label: str = ""  # for a screen reader, where the text needs its surroundings


@dataclass(frozen=True)
class Tick:
    text: str
    action: Action
    ticked: bool
    label: str = ""


@dataclass(frozen=True)
class Pick:
    text: str
    action: Action
    choices: Sequence[tuple[str, str]]  # each value, with its words
    value: str = ""


@dataclass(frozen=True)
class Entry:
    text: str
    action: Action
    value: str = ""
    hint: str = ""
    suggestions: Sequence[str] = ()


@dataclass(frozen=True)
class Slider:
    text: str
    action: Action
    stops: Sequence[float]
    place: int
    is_set: bool


class Formula(NamedTuple):
    """The text on each side of the model's own formula, which a reply gives only once."""

    before: str
    after: str


@dataclass(frozen=True)
class Figure:
    text: str
    formula: Formula | None = None
    number: float | None = None
    shade: float | None = None  # from 0 to 1, in a heat map
    bar: float | None = None  # from 0 to 1


@dataclass(frozen=True)
class Result:
    text: str
    figure: Figure
    detail: str = ""


@dataclass(frozen=True)
class Grid:
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Figure]]
    words: Sequence[int] = (0,)  # the columns that are aligned as text


@dataclass(frozen=True)
class Histogram:
    heights: Sequence[float]  # from 0 to 1
    label: str


@dataclass(frozen=True)
class Trace:
    """Limits are along the axis of numbers, which is x when `y` holds labels."""

    kind: Literal["line", "guide", "points", "bars"]
    name: str
    x: Sequence[Any]
    y: Sequence[Any]
    colour: str
    lower: Sequence[float] = ()
    upper: Sequence[float] = ()


@dataclass(frozen=True)
class Axis:
    title: str = ""
    in_percent: bool = False
    from_zero: bool = False


@dataclass(frozen=True)
class Chart:
    caption: str
    traces: Sequence[Trace]
    x: Axis
    y: Axis = Axis()


@dataclass(frozen=True)
class Group:
    """Blocks in one of the style sheet's layouts. With a key, it keeps the focus when others come and go."""

    layout: str
    blocks: Sequence["Block"]
    key: str = ""


Control: TypeAlias = Button | Tick | Pick | Entry | Slider
Block: TypeAlias = Heading | Paragraph | Control | Result | Grid | Histogram | Chart | Group


def notice(text: str, tone: Tone, *buttons: Button) -> Group:
    return Group(f"notice {tone}", [Paragraph(text), *[Group("row", buttons)] * bool(buttons)])


def as_json(value: Any) -> Any:
    """Records as objects that name their `type`, with null for a blank number."""
    if is_dataclass(value):
        fields = {name: as_json(field) for name, field in vars(value).items() if field is not None}
        return {"type": type(value).__name__, **fields}
    if isinstance(value, dict):
        return {key: as_json(one) for key, one in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(map(as_json, value))
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value
