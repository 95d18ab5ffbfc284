"""An estimate gives its interval and test with no fit at hand."""

import numpy as np
from pytest import approx
from scipy import special, stats

from logit_xl.estimands import intervals
from logit_xl.fitting.evidence import Evidence, Shortfall
from logit_xl.fitting.scales import PROBABILITIES


def test_it_uses_its_own_degrees_of_freedom():
    found = intervals.Estimate(3.0, 1.5, intervals.Test(2.0, Evidence(7)), 0.9)
    assert found.limits == approx(stats.t.interval(0.9, 7, 3.0, 1.5))
    assert found.test.p == approx(2 * stats.t.sf(2, 7))


def test_a_probability_has_its_limits_on_the_logit_scale():
    found = intervals.Estimate(0.1, 0.09, intervals.Test(np.nan, Evidence()), 0.95, PROBABILITIES)
    assert found.limits == approx(special.expit(stats.norm.interval(0.95, np.log(1 / 9), 1)))


def test_too_little_evidence_withholds_both():
    found = intervals.Estimate(3.0, 1.5, intervals.Test(2.0, Evidence(shortfall=Shortfall.ONE_UNIT)), 0.95)
    assert np.isnan([*found.limits, found.test.p]).all()
