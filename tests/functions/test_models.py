"""The memory of fits: never an old answer, never more than its bound."""

import gc
import tracemalloc
import weakref
from itertools import product

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import logit_xl as lx
from logit_xl import limits
from logit_xl.cells.table import Table
from logit_xl.functions import models, sheet
from logit_xl.scenarios import averaging


def two_by_two(exposed_ill=3):
    """A saturated model gives back each group's own rate."""
    return pd.DataFrame(
        {"dose": [-2.0] * 5 + [0.0] * 5, "ill": [1, 0, 0, 0, 0] + [1] * exposed_ill + [0] * (5 - exposed_ill)}
    )


@pytest.fixture(autouse=True)
def empty_memory():
    models.forget_all()


def test_the_same_data_model_and_options_are_fitted_once():
    assert lx.logit_model(two_by_two(), "ill") is lx.logit_model(two_by_two(), "ill")
    assert lx.logit_model(two_by_two(), "ill") is not lx.logit_model(two_by_two(), "ill", "link=probit")


def test_an_edit_in_place_gets_a_new_answer_and_leaves_the_old_model_alone():
    data = two_by_two()
    before = lx.logit_model(data, "ill")
    data.loc[9, "ill"] = 1
    assert lx.avg_prob(lx.logit_model(data, "ill"), "dose", 0) == approx(0.8)
    assert lx.prob_by(before, "dose")["Present"].tolist() == [1, 3, 4]


def test_values_that_python_hashes_alike_are_told_apart():
    other = two_by_two().replace({"dose": {-2.0: -1.0}})
    slopes = [lx.logit_fit(data, "ill")["Estimate"][1] for data in (two_by_two(), other)]
    assert slopes == approx([np.log(6) / 2, np.log(6)])


def test_a_changed_result_does_not_change_the_next_one():
    model = lx.logit_model(two_by_two(), "ill")
    lx.avg_prob(model, "dose", [0, -2])[:] = 9
    table = lx.logit_fit(model)
    table.loc[:, "SE"] = 9.0
    assert lx.avg_prob(model, "dose", [0, -2]) == approx([0.6, 0.2])
    assert lx.logit_fit(model)["SE"][0] == approx(np.sqrt(1 / 3 + 1 / 2))


def test_past_the_bound_the_least_recently_used_fit_goes(monkeypatch):
    first, second = (lx.logit_model(two_by_two(k), "ill") for k in (2, 3))
    lx.logit_fit(first.label)
    sizes = [model.fit.nbytes + model.fit.sample.table.nbytes for model in (first, second)]
    monkeypatch.setattr(limits, "CACHE_BYTES", sizes[0] + 1.5 * sizes[1])
    lx.logit_model(two_by_two(4), "ill")
    assert sheet.call("AVG_PROB", [first.label, "dose", 0]).cells == [[approx(0.4)]]
    assert sheet.call("AVG_PROB", [second.label, "dose", 0]).model_gone
    assert lx.avg_prob(second, "dose", 0) == approx(0.6)


def test_remembered_answers_count_against_the_bound(monkeypatch):
    monkeypatch.setattr(limits, "CACHE_BYTES", 2_000_000)
    fitted = [lx.logit_model(two_by_two(k), "ill") for k in (1, 2, 3, 4)]
    assert len(models.remembered_fits()) == 4
    tracemalloc.start()
    for model, shift in product(fitted, range(6)):
        lx.avg_prob(model, "dose", np.linspace(-2, -shift / 9, 500))
    kept = models.remembered_fits()
    counted = sum(model.fit.answers.nbytes for model in fitted)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert 0 < len(kept) < 4 and sum(fit.nbytes for fit in kept) <= limits.CACHE_BYTES
    assert held / 1.5 < counted < held * 2.5


def test_a_fit_does_not_hold_the_cells_that_it_came_from():
    data = two_by_two()
    model, cells = lx.logit_model(data, "ill"), weakref.ref(data)
    del data
    gc.collect()
    assert cells() is None and lx.avg_prob(model, "dose", 0) == approx(0.6)


def test_a_grids_estimates_errors_and_limits_are_computed_once(monkeypatch):
    calls, real = [], averaging.average_batches
    monkeypatch.setattr(averaging, "average_batches", lambda *given: calls.append(1) or real(*given))
    model = lx.logit_model(two_by_two(), "ill")
    for show in ("estimate", "se", "lower", "upper"):
        lx.avg_prob(model, "dose", [-2, -1, 0], show)
    assert len(calls) == 1


def test_a_model_takes_no_second_model_or_options():
    with pytest.raises(lx.LogitError, match="already a model"):
        lx.logit_fit(lx.logit_model(two_by_two(), "ill"), None, "link=probit")


def test_a_range_is_fingerprinted_once(monkeypatch):
    digested, digest = [], Table.digest.func
    monkeypatch.setattr(Table.digest, "func", lambda table: digested.append(len(table)) or digest(table))
    for size in (20, 30):
        lx.logit_model([["x", "y"], *([row % 7, row % 2] for row in range(size))], "y ~ x")
    assert digested == [20, 30]
