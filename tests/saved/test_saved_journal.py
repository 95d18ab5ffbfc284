"""Reports whose journal table was laid out for the terms of its day, and which have no other mark."""

import shutil
from pathlib import Path

import pytest

from tests.cli.running import succeed
from tests.files.samples import sample
from tests.fill.designed import arguments, filled
from tests.workbooks.studies import stored, text_of

SITES = ("Oldham", "Oldbury", "Oldcastle")
OLD = sample(60, seed=3, sites=SITES)


@pytest.fixture
def path(tmp_path):
    return shutil.copyfile(Path(__file__).with_name("report-portable.xlsx"), tmp_path / "old.xlsx")


def journal(path):
    return text_of(stored(path)["Coefficients"])


def test_a_level_that_is_only_added_leaves_the_table_for_later(path):
    more = filled(path, sample(120, seed=3, sites=(*SITES, "Upton")), "more.xlsx")
    assert "terms have changed" in journal(more)
    back = journal(filled(more, OLD))
    assert "terms have changed" not in back and "reference" in back


def test_a_table_that_lost_its_labels_never_shows_numbers_again(path):
    other = filled(path, sample(120, seed=3, sites=("Acton", "Upton")), "other.xlsx")
    assert "terms have changed" in journal(filled(other, OLD))


def test_a_model_edit_says_that_the_table_was_laid_out_for_other_predictors(path):
    said = succeed(*arguments(path, OLD, "new.xlsx"), "--model", "ill ~ site").stderr
    assert "The calculator and the journal table were laid out for other predictors" in said
