import pandas as pd

import logit_xl as lx
from logit_xl.fitting.separation_cause import PureGroup, Separation


def test_the_cause_is_a_record_from_which_the_sentence_is_made():
    data = pd.DataFrame({"ill": [0, 1] * 10 + [0] * 3, "ward": ["a"] * 10 + ["b"] * 10 + ["c"] * 3})
    fit = lx.logit_model(data, "ill ~ ward").fit
    assert fit.divergence.cause == Separation(
        ("ward",), (PureGroup("ward", "=", "c", "no events", 3),), 3, "row"
    )
    assert fit.separation == 'Separation: "ward" = "c" has no events (3 rows).'
