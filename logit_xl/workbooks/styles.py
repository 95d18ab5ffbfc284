"""How each named style looks, in XlsxWriter's terms."""

from typing import Any

import numpy as np

Look = dict[str, Any]

INK, GREY, RULE, NAVY, AMBER = "#1F2933", "#5F6B7A", "#D5DBE1", "#1F3A5F", "#A84300"
FAINT = "#B4BDC7"
HEAT_LOW, HEAT_HIGH = "#F4F9FD", "#5BA3D9"  # one hue from light to dark reads in any colour vision
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", GREY)  # Okabe and Ito
_LOW_TO_HIGH = ("#FDF3B8", "#A8DBB4", "#48B1C2", "#2470B0", "#1F3A7A")  # it darkens in any colour vision
_BEYOND_HIGH = ("#4B1D5E", "#000000")
_UNORDERED = (
    *PALETTE[:6], "#F0E442", "#332288", "#882255", "#999933", "#44AA99", "#663300", "#BBCCEE", "#225522",
    "#FFCCCC", GREY, "#CCDDAA", "#AA4499", "#DDDDDD", "#000000",
)  # fmt: skip
FONT, FONT_SIZE = "Calibri", 11

_WORDS: Look = {"align": "left", "text_wrap": True}
_FIGURES: Look = {"align": "right"}
_NAMED: dict[str, Look] = {
    "title": {**_WORDS, "bold": True, "font_size": 18, "font_color": NAVY},
    "heading": {**_WORDS, "bold": True, "font_size": 13, "font_color": NAVY, "valign": "bottom"},
    "text": _WORDS,
    "indented": {**_WORDS, "indent": 1},
    "centred": {**_WORDS, "align": "center"},
    "remark": {**_WORDS, "indent": 1, "font_size": 10, "font_color": GREY},
    "label": {**_WORDS, "bold": True},
    "headline": {**_WORDS, "font_size": 14},
    "lead": {**_WORDS, "bold": True, "valign": "top"},  # opens the paragraph that stands beside it
    "paragraph": {**_WORDS, "valign": "top"},
    "caption": {**_WORDS, "font_size": 10, "font_color": GREY, "valign": "bottom"},
    "across": {**_WORDS, "bold": True, "font_color": NAVY},  # these two name a grid's values
    "down": {**_WORDS, "bold": True, "font_color": NAVY, "align": "right"},
    "model": {**_WORDS, "font_size": 10, "font_color": GREY},  # holds LOGIT_MODEL, and has a rule
    "note": {**_WORDS, "font_size": 10, "font_color": GREY},
    "warning": {**_WORDS, "bold": True, "font_color": AMBER},
    "flag": {"align": "left", "bold": True, "font_color": AMBER},  # runs on over its empty neighbours
    "result": {**_FIGURES, "bold": True, "font_size": 16, "font_color": NAVY, "num_format": "0.0%"},
    "value": {**_FIGURES, "text_wrap": True},
    "integer": {**_FIGURES, "num_format": "#,##0"},
    "number": {**_FIGURES, "num_format": "#,##0.000", "shrink": True},
    "statistic": {**_FIGURES, "num_format": "#,##0.000", "shrink": True},  # counts drop their decimals
    "percent": {**_FIGURES, "num_format": "0.0%"},
    "points": {**_FIGURES, "num_format": "+0.0;-0.0;0.0"},
    "p": {**_FIGURES, "num_format": '[<0.001]"<0.001";0.000'},
}
_HEADER: Look = {"bold": True, "font_color": "#FFFFFF", "bg_color": NAVY, "text_wrap": True}
INPUT: Look = {"font_color": "#0033CC", "bg_color": "#FFF6D5", "border": 1, "border_color": "#C9B458"}
HEADER_OVER = "header over "
KEY = "key "  # before a colour, for a cell of a legend
AS_TYPED = "as typed "  # the Text format, in which 10-19 does not become a date, nor 007 a number


def _channels(colour: str) -> bytes:
    return bytes.fromhex(colour.removeprefix("#"))


def level_colours(count: int, is_ordered: bool) -> list[str]:
    """A colour for each of an outcome's levels, and then some for those that a refit may bring."""
    if not is_ordered:
        return list(_UNORDERED)
    steps, stops = np.linspace(0, 1, count), np.linspace(0, 1, len(_LOW_TO_HIGH))
    channels = [np.interp(steps, stops, one) for one in zip(*map(_channels, _LOW_TO_HIGH), strict=True)]
    return [
        *(f"#{bytes(map(round, rgb)).hex().upper()}" for rgb in zip(*channels, strict=True)),
        *_BEYOND_HIGH,
    ]


def ink_on(colour: str) -> str:
    """The colour of text that can be read on this one."""
    return INK if np.dot(list(_channels(colour)), (0.3, 0.59, 0.11)) > 135 else "#FFFFFF"


def look_of(style: str, is_input: bool = False) -> Look:
    """The look of a style. One that has no name here is a number format."""
    if style.startswith(KEY):
        colour = style.removeprefix(KEY)
        key = {"font_size": 9, "bg_color": colour, "font_color": ink_on(colour)}
        return look_of("centred") | key | {"border": 5, "border_color": "#FFFFFF"}
    under = style.removeprefix(HEADER_OVER)
    name = under.removeprefix(AS_TYPED)
    look = {"font_color": INK, "valign": "vcenter", **_NAMED.get(name, {**_FIGURES, "num_format": name})}
    if name != under:
        look["num_format"] = "@"
    if under != style:
        look = {"valign": "vcenter", "align": look["align"], "indent": look.get("indent", 0), **_HEADER}
    return look | INPUT if is_input else look
