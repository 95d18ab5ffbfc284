import numpy as np
import pytest
from pytest import approx

from logit_xl.products import product, weighted_squares


@pytest.mark.parametrize(
    ("rows", "inner", "columns"), [(21, 5003, 21), (50, 9, 5003), (3, 4, 5), (90, 900, 90)]
)
def test_a_product_in_pieces_is_the_product(rows, inner, columns):
    random = np.random.default_rng(0)
    a, b, weights = random.random((rows, inner)), random.random((inner, columns)), random.random(inner)
    assert product(a, b) == approx(a @ b, rel=1e-12)
    assert weighted_squares(a, weights) == approx(np.einsum("ik,k,jk->ij", a, weights, a), rel=1e-12)
