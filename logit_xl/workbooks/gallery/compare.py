"""The compare template: five models side by side, the choice of terms, and how well one model predicts."""

from logit_xl.tables import schemas
from logit_xl.workbooks.description import Book, Sheet
from logit_xl.workbooks.gallery import parts
from logit_xl.workbooks.origin import origin_note
from logit_xl.workbooks.references import Ref
from logit_xl.workbooks.sections.risk_charts import (
    CHART_ROWS,
    RISK_GROUPS,
    ROC_POINTS,
    calibration_chart,
    roc_chart,
)
from logit_xl.workbooks.sections.tables import result_table, widths_of
from logit_xl.workbooks.sections.what_ifs import setting

# King's models A to E, which give his figures when the Employee data replace the generated rows.
_MODELS = (
    "manager ~ sex + minority + educ + exper",
    "manager ~ salary",
    "manager ~ sex",
    "manager ~ exper",
    "manager ~ sex + minority + educ + exper + salary",
)
_TERMS = 40


def describe() -> Book:
    book = parts.example_book("Comparing models", "managers")
    sheet = book.sheet("Models", [48, *[12] * 2 * len(_MODELS)])
    parts.top(sheet, "Models side by side", origin_note(book, "managers"))
    parts.start_here(
        sheet,
        "Each model has two columns: its estimates and their standard errors. A lower AIC is better.",
        "The other sheets take a closer look at one of the models: its subsets, and how well it predicts.",
        parts.own_rows("compare", "Then type up to five models."),
    )
    parts.stored_note(sheet)
    sheet.heading("The models")
    options = sheet.labelled("Options, for all", setting(), "text", 4, "Options")
    places = range(1, len(_MODELS) + 1)
    texts, fits = [], []
    for place, model in zip(places, _MODELS, strict=True):
        texts.append(text := sheet.labelled(f"Model {place}", setting(model), "text", 4, f"Model_{place}"))
        fit = parts.fitted(f"{text},{options}", within=f'IF({text}="","",{{}})')
        fits.append(sheet.merge(Ref(sheet.name, text.row, 6, 1, 6), fit, "remark"))
    chosen = sheet.labelled("Look closer at model", setting(1, places), "text", name="Chosen")
    closer = parts.fitted(f"CHOOSE({chosen},{','.join(map(str, texts))}),{options}")
    sheet.merge(Ref(sheet.name, chosen.row, 6, 1, 6, parts.MODEL), closer, "remark")
    sheet.heading("The comparison")
    styles = ["text", *["statistic", "number"] * len(_MODELS)]
    sheet.table(f"LOGIT_COMPARE({','.join(map(str, fits))})", 2 * _TERMS + 28, styles, "Comparison")
    about = (
        "Lower is better for Cp, AIC and BIC. Cp is an approximation that one odd row can upset; AIC and BIC "
        "come from a refit of each subset, so trust them when they disagree with it."
    )
    subsets = _page(book, "Subsets", "Best subsets", about, widths_of(schemas.SUBSETS, terms=56))
    result_table(subsets, "LOGIT_SUBSETS", parts.MODEL, rows=100)
    _classification(book)
    _charts(book)
    return book


def _page(
    book: Book, name: str, title: str, about: str, widths: list[float], one_page: bool = False
) -> Sheet:
    sheet = book.sheet(name, widths, one_page=one_page)
    parts.top(sheet, title)
    sheet.text(about)
    return sheet


def _classification(book: Book) -> None:
    about = "Judged on the rows that it was fitted to, a model looks better than it will on new ones."
    widths = [*widths_of(schemas.CLASSIFICATION), 40]
    sheet = _page(book, "Classification", "Classification", about, widths, one_page=True)
    cutoff = sheet.labelled("Predict the event from a probability of", setting(0.5), name="Cutoff")
    sheet.skip()
    result_table(sheet, "LOGIT_CLASSIFY", parts.MODEL, cutoff, rows=12 + parts.FOOTER_ROWS)


def _charts(book: Book) -> None:
    """The calibration and the ROC curve, each over its table, and then the sheets about the fit."""
    about = "Where the predicted probabilities can be taken at face value, the points lie near the diagonal."
    calibration = _page(
        book, "Calibration", "Calibration", about, widths_of(schemas.CALIBRATION, group=20), True
    )
    about = "The AUC is the chance that a case with the event gets a higher probability than one without."
    roc = _page(book, "ROC", "ROC curve, on the fitted rows", about, widths_of(schemas.ROC, measure=26))
    parts.fit_sheets(book, _TERMS)
    look_ups = parts.look_ups_sheet(book)
    for sheet, function, rows, chart in (
        (calibration, "LOGIT_CALIBRATION", RISK_GROUPS + 4, calibration_chart),
        (roc, "LOGIT_ROC", ROC_POINTS, roc_chart),
    ):
        place = sheet.take(CHART_ROWS)
        sheet.skip()
        table = result_table(sheet, function, parts.MODEL, rows=rows + parts.FOOTER_ROWS)
        sheet.charts.append((place, chart(look_ups, table)))
