"""The table of a fit's statistics."""

from logit_xl.estimands.figures import Figure, Remark
from logit_xl.estimands.statistics import fit_statistics
from logit_xl.fitting.models import Fit
from logit_xl.tables.caveats import APPARENT, RAISED, why
from logit_xl.tables.schema import ResultTable
from logit_xl.tables.schemas import STATISTICS


def _note(fit: Fit, figure: Figure, with_size: bool) -> str:
    if figure.withheld:
        return f"Withheld: {why(fit, figure.withheld)}."
    remarks = {
        Remark.PENALISED: "Penalised.",
        Remark.F_TEST: f"F, on {figure.df} and {fit.degrees_of_freedom:.0f} df." if with_size else "F.",
        Remark.RAISED: RAISED,
        Remark.APPARENT: APPARENT,
        Remark.WEIGHTED: "Weighted.",
    }
    return " ".join(remarks[remark] for remark in figure.remarks)


def statistics_table(fit: Fit, with_size: bool = True) -> ResultTable:
    """The statistics. Without `with_size`, they do not show the design's degrees of freedom."""
    return STATISTICS.of_rows(
        {"statistic": name.value, **figure._asdict(), "note": _note(fit, figure, with_size)}
        for name, figure in fit_statistics(fit).items()
    )
