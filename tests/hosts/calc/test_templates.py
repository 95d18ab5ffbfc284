"""The calc edition of the two first templates, used as an analyst would use them."""

import numpy as np
import pandas as pd
import pytest

from logit_xl import avg_prob, examples, logit_fit, logit_model, prob_grid
from logit_xl.workbooks.gallery import GALLERY
from logit_xl.workbooks.write import write_book
from tests.hosts.calc.office import running_office


def row_of(book, sheet, label):
    return next(n for n, row in enumerate(book.rows(sheet), start=1) if row[0] == label)


def estimates(book, terms):
    rows = [row for sheet in book.sheets() for row in book.rows(f"'{sheet}'!A1:B100")]
    top = next(n for n, row in enumerate(rows) if row[0] == "Intercept")
    return [dict(rows[top : top + len(terms)])[term] for term in terms]


class Chd:
    model = ("chd ~ age",)

    def set_input(self, book, value):
        book.set("Age", value)

    def what_ifs(self, book, model):
        return book.get("Probability"), avg_prob(model, "age", book.get("Age"))


class Poverty:
    model = ("inpov ~ pubhouse + bigcit + wagehd + edhd", "average weights=weight")
    side = "Head's hourly wage ($)"

    def set_input(self, book, value):
        book.set(f"'What if'!A{row_of(book, 'What if', self.side) + 1}", value)

    def what_ifs(self, book, model):
        top = row_of(book, "What if", self.side)
        header, *body = book.rows(f"'What if'!A{top}:F{top + 9}")
        wages = [row[0] for row in body]
        return np.array([row[1:] for row in body]), prob_grid(model, "wagehd", wages, "edhd", header[1:])


def check(book, template, rows):
    """Compare the what-if cells and the coefficients with the Python API, and return the former."""
    model = logit_model(rows, *template.model)
    shown, expected = template.what_ifs(book, model)
    assert shown == pytest.approx(expected, rel=1e-9)
    fit = logit_fit(model)
    assert estimates(book, fit["Term"]) == pytest.approx(fit["Estimate"].tolist(), rel=1e-9)
    return np.sum(shown)


@pytest.mark.parametrize(("name", "template"), [("chd", Chd()), ("poverty", Poverty())])
def test_edit_save_reopen_and_edit_again(tmp_path, name, template):
    rows = pd.read_csv(examples.path(name))
    outcome = template.model[0].partition(" ")[0]
    write_book(GALLERY[name].describe(), tmp_path / "new.xlsx", "calc")
    with running_office(tmp_path, extension=True) as office:
        book = office.open(tmp_path / "new.xlsx")
        seen = [check(book, template, rows)]

        template.set_input(book, 33.5)
        seen.append(check(book, template, rows))

        rows.loc[0, outcome] = 1 - rows.loc[0, outcome]
        book.set(f"Data!{'ABCDEF'[list(rows).index(outcome)]}2", float(rows.loc[0, outcome]))
        seen.append(check(book, template, rows))

        book.recalculate()
        assert check(book, template, rows) == seen[-1]
        for suffix in ("xlsx", "ods"):
            book.save(tmp_path / f"saved.{suffix}")
    assert len(set(seen)) == 3

    for suffix in ("xlsx", "ods"):
        with running_office(tmp_path) as office:  # a new Python too, with no fit in memory
            book = office.open(tmp_path / f"saved.{suffix}")
            assert check(book, template, rows) == pytest.approx(seen[-1])
            template.set_input(book, 21)
            assert check(book, template, rows) != pytest.approx(seen[-1])
