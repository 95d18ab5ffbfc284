import pytest

from tests.hosts.calc.office import running_office
from tests.workbooks.engine import Engine


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    """Real LibreOffice with no extension."""
    with running_office(tmp_path_factory.mktemp("office")) as running:
        yield running


@pytest.fixture(params=["LibreOffice", "pyOpenVBA"])
def program(request):
    """Each program that can calculate a portable workbook here."""
    return request.getfixturevalue("office") if request.param == "LibreOffice" else Engine()
