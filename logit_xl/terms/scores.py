"""Ordered levels as the numbers 1, 2, 3 and so on, for the term `score`."""

from logit_xl.cells.columns import Column
from logit_xl.choices import Choice, typed_option
from logit_xl.errors import Question, listed, quoted
from logit_xl.language.conditions import without_order
from logit_xl.language.model import ModelFormula


def scored(formula: ModelFormula, column: Column) -> Column:
    """The column with a level for each point of its scale, so that one which nobody chose keeps its place."""
    name, term = quoted(column.name), f"score({column.name})"
    bare = str(formula.without_score(column.name))
    if column.levels is None:
        as_numbers = Choice(bare, meaning="take the numbers as they are", suggested=True)
        raise Question(
            f"Column {name} holds numbers, and {term} is for levels.", as_numbers, column=column.name
        )
    if not column.scale:
        raise without_order(column, term)
    if off := column.off_scale():
        missing = typed_option("missing", *off, column=column.name)
        raise Question(
            f"Column {name} holds {listed(map(quoted, off))}, which {term} cannot place on its scale.",
            Choice(options=missing, meaning="leave such rows out", suggested=True),
            Choice(bare, meaning="give each level an effect of its own"),
            column=column.name,
        )
    if fuller := column.scale.fuller:
        short = column.scale.held(column.levels)
        lacking = listed(quoted(point) for point in fuller if point not in short)
        without, with_gap = (typed_option("levels", *one, column=column.name) for one in (short, fuller))
        raise Question(
            f"No row of {name} is {lacking}, so {term} can be counted in two ways.",
            Choice(options=without, meaning="score only the levels that are there", suggested=True),
            Choice(options=with_gap, meaning="keep the gap"),
            column=column.name,
        )
    return column.by_rank()
