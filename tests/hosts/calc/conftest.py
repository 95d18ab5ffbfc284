import numpy as np
import pandas as pd
import pytest

from tests.hosts.calc.office import running_office


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    with running_office(tmp_path_factory.mktemp("Zoë's office"), extension=True) as office:
        yield office


@pytest.fixture
def people():
    """Generated rows."""
    rng = np.random.default_rng(5)
    age, smokes = rng.integers(20, 70, 200), rng.integers(0, 2, 200)
    ill = rng.random(200) < 1 / (1 + np.exp(4 - 0.08 * age - 0.7 * smokes))
    return pd.DataFrame({"ill": ill, "age": age, "smokes": smokes}).astype(float)


@pytest.fixture
def book(office, people):
    """The people in A1:C201, and their model in E1."""
    document = office.open()
    document.set("A1", [list(people.columns), *people.to_numpy().tolist()])
    document.enter("E1", '=LOGIT_MODEL(A1:C201,"ill")')
    yield document
    document.close()
