"""The sheet that says which model scored a list. Its readers may not see the rows that were fitted."""

from logit_xl.errors import counted
from logit_xl.fitting.models import Fit
from logit_xl.tables.sharing.notes import WITHHELD, shared_cautions, shared_notes
from logit_xl.workbooks.description import DATA_SHEET, Book


def add_about(book: Book, fit: Fit, rows: int, origin: str | None) -> None:
    about = book.sheet("About", (20, 90))
    about.text(book.title, "title")
    if origin:
        about.text(origin, "note")
    about.text(f"The sheet {DATA_SHEET} has {counted(rows, 'row')}, each with its result on the right.")
    for caution in shared_cautions(fit):
        about.text(f"⚠ {caution}", "warning")
    about.heading("The model, and the rows that it was fitted to")
    about.cells(shared_notes(fit, fit), ["label", "text"])
    about.text(f"{WITHHELD} from this sheet. A report on the same model has the full notes.", "note")
