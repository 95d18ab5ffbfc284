"""Every template builds cleanly in every edition, and the committed files are what the code builds."""

import re
import zipfile
from itertools import zip_longest

import pytest

from logit_xl.workbooks.contents import EDITIONS
from tests.workbooks.engine import Engine
from tests.workbooks.gallery.reading import sheets_of, troubles
from tests.workbooks.repair import repair_causes
from tests.workbooks.studies import assert_recalculates
from tools.make_templates import FOLDERS, SHIPPED

DECIMAL = re.compile(r"\d+\.\d+(?:E[-+]\d+)?")
REBUILD = "Rebuild the templates with: python -m tools.make_templates"


@pytest.mark.parametrize("edition", EDITIONS)
@pytest.mark.parametrize("name", SHIPPED)
def test_opens_on_start_here_with_no_error_or_warning(built, name, edition):
    sheets = sheets_of(built(name, edition))
    assert "Start here" in [row[0] for row in next(iter(sheets.values()))[:8] if row]
    assert troubles({title: rows for title, rows in sheets.items() if title != "logit_xl"}) == []
    assert repair_causes(built(name, edition)) == []


@pytest.mark.parametrize("name", ["chd", "compare", "published", "risk"])  # the others are slow in the engine
def test_the_portable_edition_recalculates_by_excels_rules(built, name):
    assert_recalculates(Engine(), built(name, "portable"))


def same(old, new):
    """Numbers may differ in their last digits, also inside a formula that holds a stored result."""
    if hasattr(old, "ref") and hasattr(new, "ref"):  # array formulas
        return old.ref == new.ref and same(old.text, new.text)
    if old == new:
        return True
    if isinstance(old, str) and isinstance(new, str):
        old_numbers, new_numbers = ([float(found) for found in DECIMAL.findall(text)] for text in (old, new))
        return DECIMAL.split(old) == DECIMAL.split(new) and all(map(same, old_numbers, new_numbers))
    return isinstance(new, int | float) and old == pytest.approx(new, rel=1e-6, abs=1e-12)


def differences(old_path, new_path):
    for stored in (False, True):
        old, new = sheets_of(old_path, stored), sheets_of(new_path, stored)
        if list(old) != list(new):
            yield "sheets", list(old), list(new)
        for title in old.keys() & new.keys():
            for number, rows in enumerate(zip_longest(old[title], new[title], fillvalue=[]), 1):
                yield from ((title, number, *pair) for pair in zip_longest(*rows) if not same(*pair))
    if (old := references(old_path)) != (new := references(new_path)):
        yield "references", old ^ new


def references(path):
    """What the names, drop-downs and charts point at."""
    pattern = re.compile(rb"<(?:definedName [^>]*|formula1|c:f)>[^<]*")
    with zipfile.ZipFile(path) as package:
        return {(part, found) for part in package.namelist() for found in pattern.findall(package.read(part))}


@pytest.mark.parametrize("edition", FOLDERS)
@pytest.mark.parametrize("name", SHIPPED)
def test_committed_file_is_what_the_code_builds(built, name, edition):
    assert next(differences(FOLDERS[edition] / f"{name}.xlsx", built(name, edition)), None) is None, REBUILD


def test_no_other_workbook_is_committed():
    for folder in FOLDERS.values():
        assert sorted(path.stem for path in folder.glob("[!~]*.xlsx")) == sorted(SHIPPED)


@pytest.mark.parametrize(
    ("before", "after"),
    [(b"<v>50</v>", b"<v>50.01</v>"), (b"<f>AVG_PROB(", b"<f>PROB_AT("), (b"<c:f>Lookups!", b"<c:f>Data!")],
)
def test_a_changed_value_formula_or_chart_is_noticed(built, tmp_path, before, after):
    original, changed = built("chd", "excel"), tmp_path / "changed.xlsx"
    with zipfile.ZipFile(original) as source, zipfile.ZipFile(changed, "w") as target:
        for part in source.namelist():
            target.writestr(part, source.read(part).replace(before, after))
    assert list(differences(original, changed))
