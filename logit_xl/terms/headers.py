"""A header's words, for telling what its column may hold."""

import re


def spaced(header: str) -> str:
    """`EmployeeID` and `employee_id` both as `employee id`."""
    return " ".join(re.sub(r"(?<=[a-z])(?=[A-Z])|[_.\-]", " ", header).casefold().split())
