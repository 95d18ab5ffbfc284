"""The table of the predictors, ranked."""

from typing import Any

import numpy as np

from logit_xl.errors import listed, quoted
from logit_xl.estimands.drivers import drivers_of
from logit_xl.estimands.findings import Finding, finding_of
from logit_xl.estimands.observed import observed_at
from logit_xl.estimands.shapes import Audience, Shape
from logit_xl.fitting.models import Fit
from logit_xl.language.scanner import as_typed
from logit_xl.tables.caveats import clauses, why
from logit_xl.tables.schema import ResultTable
from logit_xl.tables.schemas import DRIVERS
from logit_xl.tables.vocabulary import vocabulary_of

_SHAPES = {
    Shape.LEVELS: "lowest level to highest",
    Shape.SLOPE: "along a curve",
    **dict.fromkeys((Shape.TROUGH, Shape.PEAK, Shape.WAVE), "lowest point to highest, on a curve that turns"),
}


def _row(fit: Fit, finding: Finding, sees_rows: bool) -> dict[str, Any]:
    driver, pattern, variable = finding.driver, finding.pattern, finding.driver.variable
    row: dict[str, Any] = {
        "variable": variable.name,
        "share": driver.share,
        "df": driver.test.df,
        "p": driver.test.p,
    }
    notes = [f"depends on {quoted(finding.partner.name)}" if finding.partner else ""]
    notes += [f"the data bend: try {finding.bend.atom.text(as_typed)}" if finding.bend else ""]
    notes += [f"no test: {why(fit, driver.test.withheld)}" if driver.test.withheld else ""]
    if isinstance(pattern, str):
        return row | {"note": clauses("the data cannot compare its values", *notes)}
    row |= zip(("from", "to"), map(variable.shown, pattern.ends), strict=True)
    asked = f"for {quoted(pattern.fit.asked)}" if pattern.fit.asked else ""
    refused = listed(quoted(variable.column.label(level)) for level in pattern.refused)
    row["note"] = clauses(
        asked, _SHAPES.get(pattern.shape, ""), refused and f"no estimate for {refused}", *notes
    )
    if fit.options.matched:
        return row | {"swing": np.exp(pattern.swing)}
    row["swing"] = pattern.swing * vocabulary_of(fit).difference_factor
    row |= zip(("before", "after"), pattern.heights[[pattern.start, pattern.end]], strict=True)
    if sees_rows and pattern.shape in (Shape.TWO, Shape.LEVELS):
        rates = observed_at(pattern.fit, variable, pattern.steep or pattern.ends).rates
        row |= zip(("observed before", "observed after"), rates, strict=True)
    return row


def drivers_table(fit: Fit, audience: Audience) -> ResultTable:
    rows = (_row(fit, finding_of(fit, one, audience), audience.sees_rows) for one in drivers_of(fit))
    words = vocabulary_of(fit)
    return DRIVERS.worded(swing=words.swing, average=words.average).of_rows(rows)
