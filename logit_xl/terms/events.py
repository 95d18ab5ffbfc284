"""Which of an outcome's two values is likely to be the event."""

import re
from collections.abc import Mapping

from logit_xl.cells.labels import split_label
from logit_xl.cells.words import level_key
from logit_xl.terms.headers import spaced

# The second is tried only where the first does not tell the values apart, so that Died wins over Survived.
_EVENTS = (
    re.compile(
        r"\b(dead|death|died|deceased|pos|positive|malignant|diseased?|sick|ill|infected|relapsed?|abnormal"
        r"|default(ed)?|fraud(ulent)?|churn(ed)?|left|spam|bad|present|event|case|yes|true)\b"
    ),
    re.compile(
        r"\b(success(ful)?|pass(ed)?|won|win|approved|accepted|admitted|hired|cured|improved|recovered|correct"
        r"|treat(ed|ment)?|high|hi|up|increased?)\b"
    ),
)
_ABSENCE = re.compile(
    r"^(no|not|non ?\w*|never|none|without|other|control|ctrl|placebo|normal|healthy|alive|living"
    r"|censored|neg|negative|absent|benign|0)\b|\bn[o']t\b"
)


def _words(label: str) -> str:
    coded = split_label(label)
    return spaced(coded.words if coded else label)


def likely_event(header: str, cases: Mapping[str, float]) -> str:
    """Of two labels, the one that the header names, or that reads as something happening; else the rarer."""

    def likeliness(label: str) -> tuple[float, ...]:
        words = _words(label)
        is_absence = bool(_ABSENCE.search(words)) or label == "-1"
        is_absence |= any(words == f"{no}{_words(other)}" for other in cases for no in ("un", "in", "dis"))
        is_named = level_key(words) in (level_key(spaced(header)), *spaced(header).split())
        return is_named, not is_absence, *(bool(event.search(words)) for event in _EVENTS), -cases[label]

    return max(reversed(list(cases)), key=likeliness)
