"""Help that tests of several parts share."""

import os
import re

import pytest

ADD_IN_ADDRESS = "https://add-in.test/logit/"  # the browser is handed these files, and asks no server


def needs(present, reason):
    """Skip a test that this machine cannot run. CI installs every host, so there a skip is a failure."""
    if not present:
        (pytest.fail if os.environ.get("LOGIT_XL_REQUIRE_HOSTS") else pytest.skip)(reason)


def without_digests(rows):
    """A model's digest depends on the range that it is given, and on the host."""
    return [
        [re.sub(r" #\w{20}$", "", cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    ]
