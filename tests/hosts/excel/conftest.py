import pandas as pd
import pytest

from logit_xl import examples
from logit_xl.hosts.excel import install
from tests.hosts.excel.interpreted import InterpretedExcel


@pytest.fixture(scope="session")
def addin(tmp_path_factory):
    (path,) = install.write_files(tmp_path_factory.mktemp("addin"))
    return path


@pytest.fixture
def excel(addin, monkeypatch):
    return InterpretedExcel(addin, monkeypatch)


@pytest.fixture(scope="session")
def chd_rows():
    """The bundled stand-in rows, as a sheet holds them."""
    return [["age", "chd"], *pd.read_csv(examples.path("chd"))[["age", "chd"]].astype(float).values.tolist()]


@pytest.fixture
def chd(excel, chd_rows):
    """Excel with those rows in A1:B101."""
    excel.put("A1", chd_rows)
    return excel
