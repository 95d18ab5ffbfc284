"""The options as text: cut into names and values, and written back."""

import re
from collections.abc import Iterable

from logit_xl import limits
from logit_xl.cells.words import name_key, tidy
from logit_xl.choices import Choice, typed_list
from logit_xl.errors import LogitError, quoted

IN_QUOTES = r'"(?:[^"]|"")*+"'  # a quote within is doubled, as in a formula
# A semicolon in [brackets] ends no option. Nor does one in quotes, if they hold a whole value.
_OPTION = rf"(?:\[[^\[\]]*\]|[=,>] *{IN_QUOTES}(?=\s*(?:[,;+\n]|$|(?i:and|or) ))|[^;\n])+"
_LISTS = ("levels", "missing", "complete", "replicates")


def option_name(typed: str) -> str:
    return re.sub("^non ?events$", "non-events", name_key(typed.partition("(")[0].replace("_", " ")))


def option_column(typed: str) -> str | None:
    """The column in a name such as `reference(race)`."""
    _, bracket, inside = tidy(typed).partition("(")
    return inside.removesuffix(")") if bracket else None


def split_options(text: str) -> list[tuple[str, str]]:
    """`a=1; b(x)=2` as names and values."""
    limits.require(len(text), limits.TEXT_LENGTH, "characters in the options", "Shorten them.")
    pairs = []
    for part in filter(str.strip, re.findall(_OPTION, text)):
        found = re.fullmatch(r"([^=(]*(?:\((?:\[.*?\]|.*?)\) ?)?)=(.+)", tidy(part))
        if not found:
            hint = 'Write name=value, as in "weights=wt; link=probit"'
            raise LogitError(f"The option {quoted(part)} has no value. {hint}.")
        pairs.append((found[1], found[2]))
    return pairs


def options_text(pairs: Iterable[tuple[str, str]]) -> str:
    """The text that `split_options` reads as these options. In a cell of its own, a value may hold `;`."""

    def written(name: str, text: str) -> str:
        if ";" in re.sub(IN_QUOTES, "", text) and option_name(name) != "subpop":
            text = typed_list(*list_values(text) if option_name(name) in _LISTS else [text])
        return f"{name}={text}"

    return "; ".join(written(tidy(name), tidy(text)) for name, text in pairs)


def edited(choice: Choice, model: str | None, options: str | None) -> tuple[str | None, str]:
    """The model and options once a choice is taken. Codes for missing add up; other options are replaced."""
    added = split_options(choice.options)
    replaced = {name_key(name) for name, _ in added if option_name(name) != "missing"}
    kept = [pair for pair in split_options(options or "") if name_key(pair[0]) not in replaced]
    return choice.edited_model or model, options_text(kept + added)


def unquoted(text: str) -> str:
    return text[1:-1].replace('""', '"') if re.fullmatch(IN_QUOTES, text) else text


def list_values(text: str) -> list[str]:
    """The values of a list, which has commas between them."""
    found = re.findall(rf" ?({IN_QUOTES}(?= ?,|$)|[^,]+)", text)
    return [value for typed in found if (value := unquoted(typed.strip()).strip())]
