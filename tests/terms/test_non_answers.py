"""Codes such as Refused are pointed out wherever they would pass for answers, with the option to copy."""

import re

import numpy as np
import pytest

import logit_xl as lx
from tests.cells.sheets import assert_refused, notes, ways_on
from tests.reference.frozen import people
from tests.reference.tables import statistic


def with_codes(column, *codes):
    """Ten rows for each code."""
    data = people("ill", "age", "region").astype(object)
    data["vote"] = data["ill"].map({1: "Yes", 0: "No"})
    data["agree"] = 1 + np.arange(len(data)) % 5
    data.loc[: 10 * len(codes) - 1, column] = list(codes) * 10
    return data


@pytest.mark.parametrize(
    ("column", "codes", "model"),
    [
        ("vote", ("Refused", "Don't know"), "vote = Yes ~ age"),
        ("agree", (8, 9), "agree >= 4 ~ age"),
        ("region", ("Refused", "Prefer not to say"), "ill ~ region"),
        ("agree", (8, 9), "ill ~ agree"),
        ("region", ("-9. Refused", "98 Don't know"), "ill ~ region"),
    ],
)
def test_the_cautions_option_leaves_out_just_those_rows(column, codes, model):
    data = with_codes(column, *codes)
    option = re.search(r"add the option (.*)\.", notes(data, model))[1]
    assert statistic(lx.logit_model(data, model, option), "N") == len(data) - 20
    assert "Caution" not in notes(data, model, option)


@pytest.mark.parametrize(
    ("column", "codes", "model"),
    [
        ("agree", (98, 99), "agree >= 4 ~ age"),
        ("agree", (98, 99), "agree = 5 ~ age"),
        ("agree", (-9, -8), "ill ~ agree"),
        ("agree", (-9, -1), "ill ~ agree"),
        ("vote", ("-9. Refused", "-8. Don't know"), "vote = Yes ~ age"),
        ("vote", ("Refused (-9)", "98 Don't know"), "vote <> No ~ age"),
        ("vote", ("[-1] keine Angabe", "-7. Cut short, and deleted; no data"), "vote = Yes ~ age"),
    ],
)
def test_a_plain_code_is_refused_with_two_ways_on(column, codes, model):
    data = with_codes(column, *codes)
    as_missing, as_real = ways_on(data, model)
    assert statistic(lx.logit_model(data, model, as_missing), "N") == len(data) - 20
    assert statistic(lx.logit_model(data, model, as_real), "N") == len(data)
    assert "Caution" not in notes(data, model, as_missing) + notes(data, model, as_real)


def test_a_scale_through_zero_has_no_codes():
    scale = ["-2. Against", "-1. Doubtful", "0. Neutral", "1. Hopeful", "2. For"]
    data = people("age").assign(view=lambda rows: np.resize(scale, len(rows)))
    assert "Caution" not in notes(data, "view = For ~ age")


def test_where_none_is_a_level_it_is_not_the_way_to_keep_every_row():
    data = with_codes("vote", "-9. Refused", "None")
    assert (
        statistic(lx.logit_model(data, "vote = Yes ~ age", "missing(vote)=-9, None"), "N") == len(data) - 20
    )
    _, as_real = ways_on(data, "vote = Yes ~ age")
    assert statistic(lx.logit_model(data, "vote = Yes ~ age", as_real), "N") == len(data)


@pytest.mark.parametrize("label", ["5-9", "9 or more", "9 Months", "9.5", "9:30", "19. Other"])
def test_a_band_does_not_carry_a_code(label):
    data = with_codes("region", label)
    assert statistic(lx.logit_model(data, "ill ~ factor(region)", "missing(region)=9, 5"), "N") == len(data)


@pytest.mark.parametrize(
    ("option", "reported"),
    [
        ("missing(age)=-9, -7", '"-7", which no cell holds in column "age"'),
        ("missing(ill)=-9", '"-9", which no cell holds in column "ill"'),
        ("missing=-9, Refusd", '"Refusd", which no cell holds in any column'),
        ("missing=-9", None),
    ],
)
def test_a_code_that_matches_nothing_is_reported(option, reported):
    data = with_codes("age", -9)
    footer = " ".join(lx.logit_fit(data, "ill ~ age + region", f"missing(age)=-9; {option}").attrs["notes"])
    assert reported in footer if reported else "Caution" not in footer


def test_no_caution_when_refusing_is_the_event():
    assert "Caution" not in notes(with_codes("vote", "Refused"), "vote = Refused ~ age")


@pytest.mark.parametrize("top", [8, 9, 99])
def test_no_caution_for_a_scale_that_runs_up_to_the_code(top):
    data = people("ill").assign(scale=lambda rows: np.arange(len(rows)) % (top + 1))
    assert "Caution" not in notes(data, "ill ~ scale")


@pytest.mark.parametrize(("column", "model"), [("vote", "vote ~ age"), ("age", "ill ~ age")])
def test_one_refusal_names_every_code(column, model):
    data = with_codes(column, "Refused", "Don't know")
    with pytest.raises(lx.LogitError) as refusal:
        lx.logit_model(data, model)
    option = re.search(r'"(missing\([^"]*)"', str(refusal.value))[1]
    assert statistic(lx.logit_model(data, model, option), "N") == len(data) - 20


def test_an_apostrophe_curled_by_autocorrect_still_matches():
    data = with_codes("vote", "Don't know")
    assert statistic(lx.logit_model(data, "vote ~ age", "missing=Don’t know"), "N") == len(data) - 10


def test_a_column_filled_only_for_events_is_named_as_the_cause():
    data = people("ill", "age").assign(cause=lambda rows: rows["age"].where(rows["ill"] == 1))
    assert_refused("never varies", '"cause" is missing', by=lambda: lx.logit_model(data, "ill"))


def test_the_rows_line_tells_a_subpopulation_from_missing_values():
    men = (people()["sex"] == "Male").sum()
    assert f"({men} outside the subpopulation)" in notes(people(), "ill ~ gappy", "subpop=sex = Female")
