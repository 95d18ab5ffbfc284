"""Workbooks that an earlier release wrote still refill and recalculate, on every sheet."""

from functools import cache
from pathlib import Path

import pytest
import statsmodels.formula.api as smf

from tests.cli.running import succeed
from tests.files.samples import sample
from tests.fill.designed import parts
from tests.hosts.calc.office import running_office
from tests.saved.test_saved_findings import bullets, findings
from tests.support import without_digests
from tests.workbooks.engine import Engine
from tests.workbooks.gallery.reading import rows_labelled, troubles
from tests.workbooks.repair import repair_causes
from tests.workbooks.studies import assert_recalculates, assert_same_cells, drop_downs, stored

EDITIONS = ["portable", "excel", "calc"]  # those that there were when these were saved
FOLDER = Path(__file__).parent
NAMES = ["report", "blank"]
NEW = sample(90, seed=2, sites=("East", "Nord", "Süd", "West"))
OLD_LEVELS = {"report": ["Oldham", "Oldbury", "Oldcastle"], "blank": ["Sales", "Engineering"]}


@pytest.fixture(scope="module")
def refilled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("refilled")
    NEW.to_csv(folder / "new.csv", index=False)

    @cache
    def refill(name, edition):
        file, settings = f"{name}-{edition}.xlsx", ["--set", "Outcome=ill"] * (name == "blank")
        succeed("fill", FOLDER / file, "--data", folder / "new.csv", "-o", folder / file, *settings)
        return folder / file

    return refill


@pytest.mark.parametrize("edition", EDITIONS)
@pytest.mark.parametrize("name", NAMES)
def test_a_refill_gives_statsmodels_numbers(refilled, name, edition):
    fit = smf.logit("ill ~ Größe + site", NEW).fit(disp=False, tol=1e-12)
    sheets = stored(refilled(name, edition))
    for term, theirs in (("Größe", "Größe"), ("site = Süd", "site[T.Süd]")):
        estimate, se, *_ = rows_labelled(sheets["Coefficients"], term)[-1]
        assert (estimate, se) == pytest.approx((fit.params[theirs], fit.bse[theirs]), rel=1e-7)
    means = {level: mean for level, _, mean, *_ in rows_labelled(sheets["Probabilities"], "site")}
    expected = {site: fit.predict(NEW.assign(site=site)).mean() for site in set(NEW.site)}
    assert means == pytest.approx(expected, rel=1e-8)
    assert [cell for _, cell in troubles(sheets) if "terms have changed" not in cell] == []
    assert repair_causes(refilled(name, edition)) == []


@pytest.mark.parametrize("edition", EDITIONS)
@pytest.mark.parametrize("name", NAMES)
def test_no_old_level_is_left_in_any_part(refilled, name, edition):
    before, after = (
        b"".join(parts(path).values()).decode()
        for path in (FOLDER / f"{name}-{edition}.xlsx", refilled(name, edition))
    )
    assert [level for level in OLD_LEVELS[name] if level in before and level not in after] == OLD_LEVELS[name]


@pytest.mark.parametrize("edition", EDITIONS)
def test_the_drop_down_offers_the_new_levels(refilled, edition):
    assert drop_downs(refilled("report", edition), "What if")["site"] == ["East", "Nord", "Süd", "West"]


@pytest.mark.parametrize("name", NAMES)
def test_the_portable_edition_recalculates_in_the_engine(refilled, name):
    for path in (FOLDER / f"{name}-portable.xlsx", refilled(name, "portable")):
        assert_recalculates(Engine(), path)


def test_libreoffice_recalculates_the_portable_edition(refilled, tmp_path):
    with running_office(tmp_path) as office:
        for name in NAMES:
            assert_recalculates(office, FOLDER / f"{name}-portable.xlsx")
            assert_recalculates(office, refilled(name, "portable"))


def with_own_rows(path, folder):
    """The workbook as `fill` calculates it today. Intervals and notes may have improved since."""
    succeed("fill", path, "--data", path, "--sheet", "Data", "-o", folder / path.name)
    return folder / path.name


def without_bullets(rows):
    return [[] if bullets([row]) else row for row in rows]


def test_libreoffice_recalculates_the_calc_edition(refilled, tmp_path):
    with running_office(tmp_path, extension=True) as office:
        for name in NAMES:
            saved, new = FOLDER / f"{name}-calc.xlsx", refilled(name, "calc")
            for path, expected in ((saved, with_own_rows(saved, tmp_path)), (new, new)):
                document = office.open(path)
                document.recalculate()
                for title, rows in stored(expected).items():
                    found = document.rows(title)
                    if title == "Summary" and path == saved:  # only `fill` puts its bullets in order
                        assert sorted(bullets(found)) == sorted(findings(stored(expected)["Methods"]))
                        rows, found = without_bullets(rows), without_bullets(found)
                    assert_same_cells(without_digests(rows), without_digests(found), title)
                document.close()


@pytest.mark.parametrize("edition", EDITIONS)
@pytest.mark.parametrize("name", NAMES)
def test_its_own_rows_still_give_the_estimates_that_it_stored(tmp_path, name, edition):
    """For the excel edition this is all the recalculation that can be had without Excel."""
    path = FOLDER / f"{name}-{edition}.xlsx"
    before, after = stored(path), stored(with_own_rows(path, tmp_path))
    for title, columns in (("Coefficients", 3), ("Effects", 3), ("Probabilities", 7)):
        old, new = (
            [row[:columns] for row in sheets[title] if isinstance(row[columns - 1], float)]
            for sheets in (before, after)
        )
        assert len(old) >= 3
        assert_same_cells(old, new, title)
    assert troubles(after) == []
