"""A header's words, for telling what its column may hold."""

import re

CATEGORY_HEADER = re.compile(
    r"\b(race|ethnic\w*|region|religion|marital|occupation|department|dept|industry|state|country|site|type"
    r"|block|stratum|cent(er|re)|clinic|branch)\b"
)


def spaced(header: str) -> str:
    """`EmployeeID` and `employee_id` both as `employee id`."""
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[_.\-]", " ", header).casefold().split())
