"""Reports from before scales were recognised, whose levels stand in alphabetical order."""

from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from tests.cli.running import succeed
from tests.language.likert import AGREEMENT, answers, fitted
from tests.workbooks.engine import Engine
from tests.workbooks.gallery.reading import rows_labelled, troubles
from tests.workbooks.studies import assert_recalculates, stored

NEW = answers(rows=120).drop(columns="place")


def refilled(folder, edition, *settings):
    NEW.to_csv(folder / "new.csv", index=False)
    saved = Path(__file__).with_name(f"scale-{edition}.xlsx")
    succeed("fill", saved, "--data", folder / "new.csv", "-o", folder / "new.xlsx", *settings)
    return folder / "new.xlsx"


def assert_true_labels(sheets, reference):
    fit = fitted(f"left ~ C(pay, Treatment('{reference}')) + age", NEW)
    means = {level: fit.predict(NEW.assign(pay=level)).mean() for level in AGREEMENT}
    assert {row[0]: row[2] for row in rows_labelled(sheets["Probabilities"], "pay")} == approx(means)
    for level in set(AGREEMENT) - {reference}:
        (gap,) = rows_labelled(sheets["Summary"], f"pay: {level} vs {reference}")
        assert gap[0] == approx(100 * (means[level] - means[reference]))
    return fit


@pytest.mark.parametrize("edition", ["portable", "calc"])
def test_a_refill_keeps_the_order_that_the_journal_table_was_laid_out_in(tmp_path, edition):
    sheets = stored(path := refilled(tmp_path, edition))
    fit = assert_true_labels(sheets, "Agree")
    (journal,) = rows_labelled(sheets["Coefficients"], "Neutral")
    assert journal[0] == approx(np.exp(fit.params.filter(like="Neutral").iloc[0]))
    assert troubles(sheets) == []
    if edition == "portable":
        assert_recalculates(Engine(), path)


def test_in_the_new_order_only_the_journal_table_is_lost_and_it_says_so(tmp_path):
    """This is also what an add-in calculates, before any refill."""
    sheets = stored(refilled(tmp_path, "calc", "--set", "Options=link=logit"))
    assert_true_labels(sheets, "Strongly disagree")
    assert rows_labelled(sheets["Coefficients"], "Neutral") == []
    assert ["terms have changed" in cell for _, cell in troubles(sheets)] == [True]
