"""A header of one, two or three rows, as each column's name and label.

Qualtrics writes codes, then questions, then in a csv file a row of import codes. SurveyMonkey writes each
question once, over a row of its items. A laboratory writes names over units.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise

from logit_xl.cells.layout import Row, filled_cells, has_a_number, header_position, is_word
from logit_xl.cells.profile import ROWS_PROFILED, Profile
from logit_xl.cells.raw import cell_text
from logit_xl.cells.values import Cell, Grid
from logit_xl.cells.words import name_key, tidy

_PANDAS_BLANK_HEADER = re.compile(r"Unnamed: \d+")
_IMPORT_CODE = re.compile(r"""\{["']ImportId["']:""")
_NO_ITEM = frozenset({"response", "open-ended response"})  # what SurveyMonkey puts under a plain question
_UNIT = re.compile(
    r"\(.+\)|\[.+\]|%|[$£€¥]|°[cf]?|.{0,12}\w/\w.{0,8}|.*\d ?= ?\w.*"
    r"|[kmcµμund]?[glm]|lbs?|oz|in|ft|mi|mmhg|bpm|k?cal|k?pa|ppm|m?mol|iu|usd|eur|gbp|m[23²³]|m?s|h"
    r"|(year|yr|month|week|day|hour|hr|min|minute|sec|second|unit|point|dollar|euro)s?|percent|count|score"
)
_SENTENCE_WORDS = 4
_FIRST_ROWS = 10  # that may hold a survey's header


@dataclass(frozen=True)
class Header:
    first: int  # its rows, by their places in the range
    last: int
    names: list[str]  # empty where a column has none
    labels: list[str]
    doubtful: bool = False  # the next row has only words, and may be data or more of the header


def header_text(cell: Cell) -> str:
    text = tidy(cell_text(cell))
    return "" if _PANDAS_BLANK_HEADER.fullmatch(text) else text


def _texts(row: Sequence[Cell]) -> list[str]:
    return list(map(header_text, row))


def _one_row(grid: Grid, at: int) -> Header:
    return Header(at, at, _texts(grid[at]), [""] * len(grid[at]))


def _profile_below(grid: Grid, at: int) -> Profile:
    return Profile(islice(filter(None, map(filled_cells, islice(grid, at + 1, None))), ROWS_PROFILED))


def _are_tiers(upper: Row, lower: Row, below: Callable[[], Profile]) -> bool:
    """Whether `upper` has questions, each over its items in `lower`, and neither names the columns alone."""
    if len(upper) < 2 or not lower or min(lower) < min(upper) or has_a_number(upper):
        return False
    later = {j for j in lower if j not in upper or upper[j] == upper.get(j - 1)}  # items after the first
    grouped = later | {j - 1 for j in later}
    if not grouped <= lower.keys() or not all(is_word(lower[j]) for j in lower.keys() - grouped):
        return False
    marked = {j for j, cell in lower.items() if name_key(str(cell)) in _NO_ITEM}
    if not marked and not (later and all(map(is_word, lower.values()))):
        return False
    data = below()
    if marked:
        return not marked.intersection(data.known(lower))
    # A box that is ticked holds its item's name.
    if any(j not in grouped or len(data.cells[j]) > 1 for j in data.known(lower)):
        return False
    is_incomplete = (upper.keys() - lower.keys()) & data.busy or len(set(lower.values())) < len(lower)
    return bool(
        is_incomplete and (data.strangers(lower) or data.known(lower) or not data.busy & lower.keys())
    )


def _joined(grid: Grid, at: int) -> Header:
    questions, items = _texts(grid[at]), _texts(grid[at + 1])
    names, question = [], ""
    for own, item in zip(questions, items, strict=True):
        question = own or question
        is_plain = not item or name_key(item) in {*_NO_ITEM, name_key(question)}
        names.append((question if item else own) if is_plain else f"{question} - {item}")
    return Header(at, at + 1, names, [""] * len(names))


def _tiers(grid: Grid, top: list[tuple[int, Row]]) -> Header | None:
    """A header of questions over items, if the rows start with one."""
    widest = 0
    for (at, upper), (next_at, lower) in pairwise(top):
        if 2 * widest > len(upper | lower):  # the rows above were not titles
            return None
        if next_at == at + 1 and _are_tiers(upper, lower, lambda: _profile_below(grid, next_at)):  # noqa: B023
            return _joined(grid, at)
        widest = max(widest, len(upper))
    return None


def _is_unit(text: str) -> bool:
    return bool(_UNIT.fullmatch(name_key(text)))


def _describes(text: str, name: str) -> bool:
    """Whether the text reads as what a column is about, and not as a value in it."""
    letters, own = (re.sub(r"[\W_]", "", one.casefold()) for one in (text, name))
    says_name = own == letters or (len(own) > 2 and own in letters)
    return says_name or "?" in text or len(text.split()) >= _SENTENCE_WORDS


def _with_second_row(header: Header, texts: list[str]) -> Header:
    """The header with the next row as its labels or units, or as its names if that row has the codes."""
    pairs = [(name, text) for name, text in zip(header.names, texts, strict=True) if name or text]
    are_codes = all(text and " " not in text and not _is_unit(text) for _, text in pairs)
    if are_codes and 2 * sum(" " in name for name, _ in pairs) > len(pairs):
        return Header(header.first, header.last + 1, texts, header.names)
    names = [name or text for name, text in zip(header.names, texts, strict=True)]
    labels = [
        f"{name} ({text.strip('()[]')})" if _is_unit(text) and len(text.split()) < _SENTENCE_WORDS else text
        for name, text in zip(names, texts, strict=True)
    ]
    return Header(
        header.first, header.last + 1, names, [text * any(map(str.isalnum, text)) for text in labels]
    )


def _extended(grid: Grid, header: Header) -> Header:
    """The header with the next row, if that row cannot be data."""
    at = header.last + 1
    row = filled_cells(grid[at]) if at + 1 < len(grid) else {}
    if not row or not all(map(is_word, row.values())):
        return header
    texts = _texts(grid[at])
    data = _profile_below(grid, at)
    strangers = data.strangers(row)
    if not any(map(str.isalnum, "".join(texts))) and data.of_numbers & row.keys():  # a rule, or no units
        return replace(header, last=at)
    if not strangers or any(any(map(str.isalnum, texts[j])) for j in data.known(row)):
        return header
    among_numbers = data.of_numbers.intersection(strangers)

    def is_telling(j: int) -> bool:
        if j in among_numbers:
            return _is_unit(texts[j]) or _describes(texts[j], header.names[j])
        longest = max(len(str(level)) for level in data.cells[j])
        return (
            "?" in texts[j]
            or name_key(texts[j]) == name_key(header.names[j])
            or _is_unit(texts[j])
            or (_describes(texts[j], header.names[j]) and len(texts[j]) > 2 * longest)
        )

    longer = _with_second_row(header, texts)
    has_codes = longer.names == texts and all(re.fullmatch(r"\w+\d\w*", texts[j]) for j in strangers)
    if (has_codes and among_numbers) or 2 * sum(map(is_telling, strangers)) >= len(strangers):
        if header.first == header.last:
            return longer
        labels = [own or new for own, new in zip(header.labels, longer.labels, strict=True)]
        return replace(header, last=at, labels=labels)
    return replace(header, doubtful=bool(among_numbers))


def _over_import_codes(grid: Grid, top: list[tuple[int, Row]]) -> Header | None:
    """Qualtrics's header. Its questions may have been deleted, or a blank row put after every row."""
    places = [at for at, _ in top]
    for k, (at, row) in enumerate(top[1:], 1):
        if _IMPORT_CODE.match(str(row[min(row)])):
            if k == 1 or 2 * len(top[k - 2][1]) <= len(row):
                return replace(_one_row(grid, places[k - 1]), last=at)
            return replace(
                _with_second_row(_one_row(grid, places[k - 2]), _texts(grid[places[k - 1]])), last=at
            )
    return None


def read_header(grid: Grid, first_row: int) -> Header:
    """The header, below any titles."""
    top = list(islice(((at, row) for at, row in enumerate(map(filled_cells, grid)) if row), _FIRST_ROWS))
    if header := _over_import_codes(grid, top) or _tiers(grid, top):
        return header
    at = header_position(grid, first_row)
    header = _extended(grid, _one_row(grid, at))
    return _extended(grid, header) if header.last == at + 1 else header
