"""Cautions go by what happened to the rows, and named rows stand where their schema says."""

import numpy as np
import pandas as pd
import pytest

import logit_xl as lx
from logit_xl.estimands.validation import Measure
from logit_xl.tables.schemas import SCHEMAS
from tests.reference.frozen import people

NAME = "Income is missing"


def cautions(column, options):
    data = people().assign(**{NAME: np.resize(column, len(people()))})
    notes = lx.logit_notes(lx.logit_model(data, "ill ~ age", options))
    assert "Left out" in set(notes["Topic"])
    return " ".join(notes.loc[notes["Topic"] == "Caution", "Note"])


@pytest.mark.parametrize("options", [f"counts=[{NAME}]", f"weights=[{NAME}]", f"subpop=[{NAME}] = 1"])
def test_a_column_whose_name_says_missing_gives_no_caution_about_missing_values(options):
    assert "Missing values" not in cautions([0, 1], options)


def test_its_real_gaps_give_the_caution():
    assert "Missing values left out 50% of the cases" in cautions([np.nan, 1], f"counts=[{NAME}]")


UNEVEN = (
    "Missing values left out 31% of the cases with y = 1, against 0% of the rest, so its probabilities may"
    " be too low"
)


@pytest.mark.parametrize(
    ("blank", "said"), [(4, []), (50, ["Missing values left out 20% of the cases", UNEVEN])]
)
def test_a_tally_is_judged_by_the_cases_that_it_loses(blank, said):
    rows = [["y", "g", "n"], [0, "a", 50], [1, "a", 50], [0, "b", 40], [1, "b", 60], [1, None, blank]]
    notes = lx.logit_notes(lx.logit_model(rows, "y ~ g", "counts=n"))
    assert [note.partition(".")[0] for note in notes.loc[notes["Topic"] == "Caution", "Note"]] == said


@pytest.mark.parametrize("function", [name for name, schema in SCHEMAS.items() if schema.first_rows])
@pytest.mark.parametrize("options", ["", "family=gaussian", "method=firth"])
def test_named_rows_stand_where_their_schema_says(function, options):
    schema, table = (
        SCHEMAS[function],
        getattr(lx, function.lower())(lx.logit_model(people(), "ill ~ age", options)),
    )
    # A linear model has no AUC, so a sheet that reads that row checks its name first.
    instead = {Measure.AUC: Measure.R_SQUARED} if options == "family=gaussian" else {}
    for key in schema.first_rows:
        assert table.iloc[schema.row(key) - 1, 0] == instead.get(key, key).value


@pytest.mark.parametrize(("model", "named"), [("y ~ x", "y = 1"), ("y > 0 ~ x", "y > 0")])
def test_blanks_that_fall_on_a_rare_event_are_a_caution_though_they_are_few(model, named):
    rows = pd.DataFrame({"y": [1] * 100 + [0] * 2000, "x": np.arange(2100) % 7})

    def said(blank):
        notes = lx.logit_fit(rows.assign(x=rows.x.mask(blank)), model).attrs["notes"]
        return [note for note in notes if "Missing values" in note]

    (caution,) = said((rows.index < 40) | (rows.index >= 2080))
    assert f"40% of the cases with {named}, against 1% of the rest" in caution
    assert said(rows.index % 12 == 0) == []
