"""The title that names a report's outcome on its later sheets."""

from logit_xl.fitting.models import Model
from logit_xl.tables.methods import event_line
from logit_xl.tables.vocabulary import vocabulary_of
from logit_xl.workbooks.contents import Formula
from logit_xl.workbooks.references import Ref
from logit_xl.workbooks.report.study import Study

_LONGEST_TITLE = 120


def title_of(fit: Model) -> str:
    event = fit.options.label or fit.sample.event
    shown = event if len(event) <= _LONGEST_TITLE else f"{event[:_LONGEST_TITLE]}…"
    return vocabulary_of(fit).title.format(outcome=shown)


def while_same_event(study: Study, title: str, event: Ref | str) -> Formula:
    """The title, until a refit has another event. Then it is `event`: the line that says so."""
    start, kept = study.look_ups.cells([[event_start(study.model.fit), title]], "flag").cells()
    line = f"LEFT({event},LEN({start}))" if study.levels else event
    return Formula(f'IFERROR(IF(EXACT({line},{start}),{kept},{event}&""),"")')


def event_start(fit: Model) -> str:
    """The line that names the event, as far as any list of levels: a title outlasts a change in those."""
    line, named = event_line(fit), f" is {fit.sample.event}"
    return line[: line.index(named) + len(named) + 1] if fit.sample.levels else line
