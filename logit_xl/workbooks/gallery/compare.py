"""The compare template: five models side by side, the choice of terms, and how well one model predicts."""

from logit_xl.workbooks import blocks
from logit_xl.workbooks.contents import Axis, Chart, Series
from logit_xl.workbooks.description import Book, Sheet
from logit_xl.workbooks.gallery import parts
from logit_xl.workbooks.origin import origin_note
from logit_xl.workbooks.references import Ref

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
    options = sheet.labelled("Options, for all", parts.setting(""), "text", 4, "Options")
    places = range(1, len(_MODELS) + 1)
    texts, fits = [], []
    for place, model in zip(places, _MODELS, strict=True):
        texts.append(
            text := sheet.labelled(f"Model {place}", parts.setting(model), "text", 4, f"Model_{place}")
        )
        fit = parts.fitted(f"{text},{options}", within=f'IF({text}="","",{{}})')
        fits.append(sheet.merge(Ref(sheet.name, text.row, 6, 1, 6), fit, "remark"))
    chosen = sheet.labelled("Look closer at model", parts.setting(1, places), "text", name="Chosen")
    closer = parts.fitted(f"CHOOSE({chosen},{','.join(map(str, texts))}),{options}")
    sheet.merge(Ref(sheet.name, chosen.row, 6, 1, 6, parts.MODEL), closer, "remark")
    sheet.heading("The comparison")
    styles = ["text", *["statistic", "number"] * len(_MODELS)]
    sheet.table(f"LOGIT_COMPARE({','.join(map(str, fits))})", 2 * _TERMS + 28, styles, "Comparison")
    _subsets(book.sheet("Subsets", [56, *[11] * 5]))
    _classification(book.sheet("Classification", [40, 12, 40], one_page=True))
    calibration = book.sheet("Calibration", [20, 10, 16, 16, 15, 15, 8], one_page=True)
    roc = book.sheet("ROC", [26, *[14] * 4])
    parts.fit_sheets(book, _TERMS)
    scratch = parts.scratch_sheet(book)
    _calibration(calibration, scratch)
    _roc(roc, scratch)
    return book


def _subsets(sheet: Sheet) -> None:
    parts.top(sheet, "Best subsets")
    sheet.text(
        "Lower is better for Cp, AIC and BIC. Cp is an approximation that one odd row can upset; AIC and BIC "
        "come from a refit of each subset, so trust them when they disagree with it."
    )
    parts.result_table(sheet, "LOGIT_SUBSETS", rows=100)


def _classification(sheet: Sheet) -> None:
    parts.top(sheet, "Classification")
    sheet.text("Judged on the rows that it was fitted to, a model looks better than it will on new ones.")
    cutoff = sheet.labelled("Predict the event from a probability of", parts.setting(0.5), name="Cutoff")
    sheet.skip()
    parts.result_table(sheet, "LOGIT_CLASSIFY", cutoff, rows=12 + parts.FOOTER_ROWS)


def _calibration(sheet: Sheet, scratch: Sheet) -> None:
    parts.top(sheet, "Calibration")
    sheet.text(
        "Where the predicted probabilities can be taken at face value, the points lie near the diagonal."
    )
    place = sheet.take(19)
    sheet.skip()
    groups = parts.result_table(
        sheet, "LOGIT_CALIBRATION", rows=blocks.RISK_GROUPS + 4 + parts.FOOTER_ROWS
    ).part(1, 0, blocks.RISK_GROUPS)
    series = Series(
        "Tenths of predicted risk", *blocks.points(scratch, groups.down(5), groups.down(4)), "points"
    )
    axes = ("Mean predicted probability", "Observed rate")
    sheet.charts.append((place, _against_diagonal(scratch, series, "Perfect agreement", axes)))


def _roc(sheet: Sheet, scratch: Sheet) -> None:
    parts.top(sheet, "ROC curve, on the fitted rows")
    sheet.text("The AUC is the chance that a case with the event gets a higher probability than one without.")
    place = sheet.take(19)
    sheet.skip()
    curve = parts.result_table(sheet, "LOGIT_ROC", rows=blocks.ROC_POINTS + parts.FOOTER_ROWS).part(
        1, 0, blocks.ROC_POINTS
    )
    series = Series("Model", *blocks.points(scratch, curve.down(2), curve.down(3)))
    axes = ("False alarms (1 − specificity)", "Events caught (sensitivity)")
    sheet.charts.append((place, _against_diagonal(scratch, series, "Chance", axes)))


def _against_diagonal(scratch: Sheet, series: Series, diagonal: str, axes: tuple[str, str]) -> Chart:
    ends = scratch.cells([[0], [1]])
    x, y = (Axis(title, "0%", 0, 1) for title in axes)
    return Chart(None, [series, Series(diagonal, ends, ends, "dashes", -1)], x, y)
