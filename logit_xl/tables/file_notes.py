"""What a fit made of the things that its file recorded beside the cells: a weight, a filter, labels."""

from collections.abc import Container, Iterator, Sequence

from logit_xl.cells.saved import SPSS_FILTER, Saved
from logit_xl.cells.words import number_text
from logit_xl.errors import quoted
from logit_xl.estimands.people import FEWEST
from logit_xl.fitting.models import Model
from logit_xl.language.options import Options
from logit_xl.tables.caveats import counted_unless_few
from logit_xl.tables.notes import cautions, columns_read
from logit_xl.tables.schema import caution_line


def _weight_note(column: str, options: Options) -> str:
    start, off = f"The file was saved with WEIGHT BY {column}", "for no weight, weights=none"
    if options.counts == column:
        return (
            f"{start}, so each row counts as that many cases, as in SPSS (counts={column}). If these are "
            f"sampling weights, use the option weights={column} for the right intervals; {off}."
        )
    if options.weights == column:
        return (
            f"{start}, which is used as a sampling weight (weights={column}). The estimates are SPSS's, but "
            f"the intervals rest on the rows, not on the weights' sum. If the weights count identical cases, "
            f"use the option counts={column}; {off}."
        )
    if options.average_weights == column:
        return f"{start}, which here weights only the averages."
    return f"{start}, which this model does not use as its weight."


def file_notes(saved: Saved, fit: Model | None) -> Iterator[str]:
    """A sentence for each thing recorded. Without a fit, only those about the rows.

    They go into shared workbooks too, so they give no small count.
    """
    names = columns_read(fit) if fit else []
    if saved.weight and fit:
        yield _weight_note(saved.weight.column, fit.options)
    if saved.hidden_rows:
        yield (
            f"The sheet was saved with a filter on. All its rows were read, including "
            f"{counted_unless_few(saved.hidden_rows, 'hidden row')}."
        )
    if saved.unselected_rows and SPSS_FILTER not in names:
        many = f"{saved.unselected_rows:,}" if saved.unselected_rows >= FEWEST else "few"
        yield (
            f"The file has SPSS's column {SPSS_FILTER}. All its rows were read, including the "
            f"{many} that it does not select. To leave those out, add the option "
            f"subpop={SPSS_FILTER} = {saved.labels.get(SPSS_FILTER, {}).get(1.0, 1)}."
        )
    for name in names:
        if scale := saved.scales.get(name):
            yield (
                f"Column {quoted(name)} is read as a scale from {number_text(scale.low)} "
                f"({quoted(scale.low_label)}) to {number_text(scale.high)} ({quoted(scale.high_label)})."
            )
        if renumbering := saved.renumbered.get(name):
            code, label = map(number_text, max(renumbering.labels.items()))
            yield f"Column {quoted(name)} is read by its codes, not its labels: {code} stands for {label}."


def remarks(saved: Saved, fits: Sequence[Model], shown: Container[object] = ()) -> list[str]:
    """The notes and cautions for the fits that a command made from one file, each once, less any `shown`."""
    notes = [note for fit in fits for note in file_notes(saved, fit)] or file_notes(saved, None)
    warnings = [caution_line(text).text for fit in fits for text in cautions(fit) if text not in shown]
    return [remark for remark in dict.fromkeys([*notes, *warnings]) if remark not in shown]
