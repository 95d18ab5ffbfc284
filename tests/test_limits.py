"""Input past a limit is refused, and a full sheet is fitted, under a cap on memory and processor time."""

import os
import subprocess
import sys

import pytest

pytest.importorskip("resource", reason="this system cannot cap a process")

MEMORY_BYTES, CPU_SECONDS = 3 * 2**30, 60
CAPPED = f"""
import resource
resource.setrlimit(resource.RLIMIT_DATA, ({MEMORY_BYTES},) * 2)
resource.setrlimit(resource.RLIMIT_CPU, ({CPU_SECONDS},) * 2)
import numpy as np, pandas as pd
import logit_xl as lx
from logit_xl import limits

def sheet(rows, columns=2):
    generator = np.random.default_rng(0)
    data = pd.DataFrame(generator.normal(size=(rows, columns))).add_prefix("x")
    return data.assign(y=generator.integers(0, 2, rows))

def model(rows=200, columns=2):
    return lx.logit_model(sheet(rows, columns), "y")

def names(count, between):
    return between.join(f"x{{number}}" for number in range(count))

def refusal(request):
    try:
        eval(request)
    except lx.LogitError as error:
        return str(error)
"""
PAST_A_LIMIT = {
    "rows": "lx.logit_fit(pd.DataFrame(np.zeros((limits.ROWS + 1, 2), 'int8'), columns=['y', 'x']), 'y')",
    "columns": "lx.logit_fit(sheet(3, limits.COLUMNS), 'y ~ x0')",
    "terms": "model(1100, limits.TERMS + 1)",
    "terms from products": "lx.logit_fit(sheet(200, 40), 'y ~ ' + names(40, '*'))",
    "terms from brackets": "lx.logit_fit(sheet(200, 60), 'y ~ ' + ':'.join([f'({names(60, chr(43))})'] * 8))",
    "terms from levels": "lx.logit_fit(sheet(10**5).round(2), 'y ~ factor(x0):factor(x1)')",
    "terms from a spline": "lx.logit_fit(sheet(200), 'y ~ spline(x0, 1000000000)')",
    "levels": "lx.logit_fit(sheet(10**5), 'y ~ factor(x0)')",
    "groups": "lx.logit_calibration(model(), 10**12)",
    "work in a fit": "lx.logit_fit(sheet(10**6).assign(x1=np.arange(10**6) % 900), 'y ~ factor(x1)')",
    "grid cells": "lx.prob_grid(model(), 'x0', list(range(10**5)), 'x1', list(range(10**5)))",
    "scenarios": "lx.avg_prob(model(), 'x0', np.arange(limits.SCENARIOS + 1.0))",
    "work in a grid": "lx.prob_grid(model(10**6), 'x0', list(range(200)), 'x1', list(range(200)))",
    "model length": "lx.logit_fit(sheet(200), 'y ~ ' + 'x0 + ' * 10**6 + 'x1')",
    "options length": "lx.logit_fit(sheet(200), 'y', 'missing=' + '-1, ' * 10**6)",
    "where length": "lx.avg_prob(model(), 'x0', 1, None, 'x0 > 0 and ' * 10**6 + 'x1 > 0')",
    "nesting": "lx.logit_fit(sheet(200), 'y ~ ' + '(' * 10**4 + 'x0' + ')' * 10**4)",
    "nested functions": "lx.logit_fit(sheet(200), 'y ~ ' + 'log(' * 5000 + 'x0' + ')' * 5000)",
    "subsets": "lx.logit_subsets(model(500, limits.SUBSET_TERMS + 1))",
    "replicates": "lx.logit_fit(sheet(50, 1100).abs(), 'y ~ x0', "
    "'weights=x1; replicate type=brr; replicates=' + names(1100, ', '))",
}


def run_capped(code):
    environment = {**os.environ, "OPENBLAS_NUM_THREADS": "1", "PYTHONUTF8": "1"}
    done = subprocess.run(
        [sys.executable, "-c", CAPPED + code], capture_output=True, encoding="utf-8", env=environment
    )
    return done.stdout.splitlines(), done.stderr


@pytest.fixture(scope="module")
def refusals():
    lines, errors = run_capped(
        f"for request in {list(PAST_A_LIMIT.values())}: print(refusal(request), flush=True)"
    )
    return dict(zip(PAST_A_LIMIT, lines, strict=False)), errors


@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_past_a_limit_comes_a_refusal(refusals, limit):
    messages, errors = refusals
    assert limit in messages, errors
    assert messages[limit] != "None"
    assert len(messages[limit]) < 400


def test_a_full_sheet_of_cells_is_fitted():
    lines, errors = run_capped("""
block = [[0, "Female"]] * 3 + [[1, "Female"]] + [[0, "Male"]] * 2 + [[1, "Male"]] * 2
rows = [["y", "sex"], *(block * 2**17)[:-1]]
print(len(rows), *lx.avg_prob(lx.logit_model(rows, "y"), "sex", ["Female", "Male"]))
""")
    assert lines, errors
    men = 2**19 - 1
    assert list(map(float, lines[0].split())) == pytest.approx([1_048_576, 0.25, (2**18 - 1) / men], rel=1e-9)
