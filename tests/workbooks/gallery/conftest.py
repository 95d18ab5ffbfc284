from functools import cache

import pytest

from logit_xl.workbooks.gallery import GALLERY
from logit_xl.workbooks.write import write_book


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """The file of a template in an edition, as the code builds it now."""

    @cache
    def build(name, edition):
        path = tmp_path_factory.mktemp(edition) / f"{name}.xlsx"
        write_book(GALLERY[name].describe(), path, edition)
        return path

    return build
