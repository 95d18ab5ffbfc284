"""The compare template: five models side by side, the choice of terms, and how well one model predicts."""

from logit_xl.estimands.scoring import RISK_GROUPS, ROC_POINTS
from logit_xl.tables.schemas import comparison_schema
from logit_xl.workbooks.description import Book, Sheet
from logit_xl.workbooks.gallery import parts
from logit_xl.workbooks.references import Ref
from logit_xl.workbooks.sections import decisions, risk_charts
from logit_xl.workbooks.sections.tables import result_table, styles_of, widths_of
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
    book, origin = parts.example_book("Comparing models", "managers")
    widths = [66, *[12, 16] * len(_MODELS)]
    sheet = parts.page(book, "Models", widths, "Models side by side", origin, landscape=True)
    parts.start_here(
        sheet,
        "Each model has two columns: its estimates and their standard errors. A lower AIC is better.",
        "The other sheets take a closer look at one of the models: its subsets, and how well it predicts.",
        parts.own_rows(
            "compare",
            "Then type up to five models over these, and clear the rest.",
            '--model "outcome ~ age" --model "outcome ~ age + sex"',
        ),
    )
    parts.stored_note(sheet)
    sheet.heading("The models")
    options = sheet.labelled("Options, for all", setting(), "text", 4, "Options")
    places = range(1, len(_MODELS) + 1)
    texts, fits = [], []
    for place, model in zip(places, _MODELS, strict=True):
        texts.append(text := sheet.labelled(f"Model {place}", setting(model), "text", 4, f"Model_{place}"))
        parts.two_lines(sheet, text)
        fit = parts.fitted(f"{text},{options}", within=f'IF({text}="","",{{}})')
        fits.append(sheet.merge(Ref(sheet.name, text.row, 6, 1, 6), fit, "model"))
    chosen = sheet.labelled("Look closer at model", setting(1, places), "text", name="Chosen")
    parts.two_lines(sheet, chosen)
    closer = parts.fitted(f"CHOOSE({chosen},{','.join(map(str, texts))}),{options}")
    sheet.merge(Ref(sheet.name, chosen.row, 6, 1, 6, parts.MODEL), closer, "model")
    parts.event_note(sheet)
    sheet.heading("The comparison")
    styles = styles_of(comparison_schema(places))
    sheet.table(f"LOGIT_COMPARE({','.join(map(str, fits))})", 2 * _TERMS + 28, styles, "Comparison")
    _subsets(book)
    _classification(book)
    look_ups = parts.look_ups_sheet(book)
    _charts(book, look_ups)
    parts.take_any_headers(look_ups)
    parts.fit_sheets(book, _TERMS)
    return book


def _subsets(book: Book) -> None:
    sheet = parts.page(book, "Subsets", widths_of("LOGIT_SUBSETS", terms=56), "Best subsets")
    sheet.text(
        "Lower is better for Cp, AIC and BIC. Cp is an approximation that one odd row can upset; AIC and BIC "
        "come from a refit of each subset, so trust them when they disagree with it."
    )
    result_table(sheet, "LOGIT_SUBSETS", parts.MODEL, rows=100)


def _classification(book: Book) -> None:
    widths = [*widths_of("LOGIT_CLASSIFY"), 40]
    sheet = parts.page(book, "Classification", widths, "Classification", one_page=True)
    sheet.text("Judged on the rows that it was fitted to, a model looks better than it will on new ones.")
    cutoff = sheet.labelled("Predict the event from a probability of", setting(0.5), name="Cutoff")
    sheet.skip()
    result_table(sheet, "LOGIT_CLASSIFY", parts.MODEL, cutoff, rows=12 + parts.FOOTER_ROWS)


def _charts(book: Book, look_ups: Sheet) -> None:
    """The calibration and the ROC curve, each over its table."""
    widths = widths_of("LOGIT_CALIBRATION", group=40)
    groups = parts.page(book, "Calibration", widths, "Calibration", one_page=True)
    groups.text(
        "Where the predicted probabilities can be taken at face value, the points lie near the diagonal."
    )
    roc = parts.page(book, "ROC", widths_of("LOGIT_ROC", measure=26), "ROC curve, on the fitted rows")
    validation = result_table(look_ups, "LOGIT_VALIDATE", parts.MODEL, rows=decisions.VALIDATION_ROWS)
    decisions.skill_sentence(roc, validation)
    for sheet, function, rows, chart in (
        (groups, "LOGIT_CALIBRATION", RISK_GROUPS + 4, risk_charts.calibration_chart),
        (roc, "LOGIT_ROC", ROC_POINTS, risk_charts.roc_chart),
    ):
        place = sheet.take(risk_charts.CHART_ROWS)
        sheet.skip()
        table = result_table(sheet, function, parts.MODEL, rows=rows + parts.FOOTER_ROWS)
        sheet.charts.append((place, chart(look_ups, table)))
