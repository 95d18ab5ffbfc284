"""The suite's own guards, tried on a small suite that breaks each of them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

import logit_xl

TESTS = """
import pytest

from logit_xl.formulas.alone import evaluate_alone
from logit_xl.functions.sheet import call


class Broken(list):
    def __len__(self):
        raise ZeroDivisionError

    __iter__ = __len__


def test_crash():
    assert call("LOGIT_FIT", [Broken()]).message

def test_crash_hidden_in_a_formula():
    assert evaluate_alone("ISTEXT(LOGIT_FIT(Data))", Broken()) == [[True]]

def test_crash_on_purpose(crashes):
    assert call("LOGIT_FIT", [Broken()]).message == crashes.pop()

def test_refusal():
    assert call("LOGIT_FIT", []).message

def test_skip():
    pytest.skip("a program is missing")

@pytest.mark.skipif(True, reason="another system")
def test_marked_skip():
    assert False

@pytest.mark.xfail
def test_expected_failure():
    assert False

def test_outside_data(shared_csv):
    assert False
"""


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    """What went wrong in each test, and why, under --no-skips in a checkout that has no ../shared."""
    folder = tmp_path_factory.mktemp("guards") / "checkout" / "tests"
    folder.mkdir(parents=True)
    shutil.copy(Path(__file__).with_name("conftest.py"), folder)
    (folder / "test_each.py").write_text(TESTS)
    (folder / "test_module.py").write_text("import pytest\npytest.importorskip('a_missing_library')")
    options = ["--no-skips", "--continue-on-collection-errors", "--junitxml=results.xml"]
    environment = {
        "PYTHONPATH": str(Path(logit_xl.__file__).parents[1]),
        "PYTEST_ADDOPTS": "",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    run = subprocess.run(
        [sys.executable, "-m", "pytest", *options],
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert run.returncode == pytest.ExitCode.TESTS_FAILED, run.stdout + run.stderr
    cases = ElementTree.parse(folder / "results.xml").iter("testcase")
    return {case.get("name"): [(part.tag, part.text) for part in case] for case in cases}


@pytest.mark.parametrize("name", ["test_crash", "test_crash_hidden_in_a_formula"])
def test_a_crash_that_became_a_refusal_fails_its_test(outcomes, name):
    [(kind, reason)] = outcomes[name]
    assert kind == "error" and "ZeroDivisionError" in reason


def test_a_refusal_and_a_crash_on_purpose_pass(outcomes):
    assert outcomes["test_refusal"] == outcomes["test_crash_on_purpose"] == []


@pytest.mark.parametrize("name", ["test_skip", "test_marked_skip", "test_expected_failure", "test_module"])
def test_a_skip_fails(outcomes, name):
    [(kind, reason)] = outcomes[name]
    assert kind in ("failure", "error") and "--no-skips" in reason


def test_only_the_outside_data_may_be_missing(outcomes):
    [(kind, _)] = outcomes["test_outside_data"]
    assert kind == "skipped"
