import pytest

import logit_xl as lx
from tests.cells.sheets import assert_refused, clean


@pytest.mark.parametrize("fpc", ["", "; fpc=towns"])
def test_a_subpopulation_in_one_psu_is_refused_as_that(fpc):
    data = clean().assign(town=[row % 4 for row in range(360)], w=2, towns=40)
    options = f"weights=w; psu=town; subpop=town = 1{fpc}"
    assert_refused(
        "subpopulation lies in one PSU", '"town"', by=lambda: lx.logit_model(data, "ill ~ age", options)
    )
