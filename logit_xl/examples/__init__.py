"""The example data sets that ship with the package, and where each came from."""

from pathlib import Path

from logit_xl.errors import LogitError, quoted, suggestion

_GENERATED = "generated rows, which describe no real people."
ORIGINS = {
    "staff": _GENERATED,
    "poverty": "stand-in rows, generated to match the summaries in Vartanian's SW 541 handout. "
    "They are not the PSID's rows.",
    "chd": "stand-in rows, generated to match the published summaries of Hosmer and Lemeshow's study. "
    "They are not the study's rows.",
    "nhanes": "rows from NHANES 2009-2010 (US National Center for Health Statistics; public domain), "
    "as extracted in Thomas Lumley's R package survey.",
    "opinion": _GENERATED,
    "cohort": _GENERATED,
    "managers": _GENERATED,
}
# The model and options for each example whose columns do not settle them.
MODELS = {
    "poverty": ("inpov ~ pubhouse + bigcit + wagehd + edhd", "average weights=weight"),
    "nhanes": ("High cholesterol", "weights=Weight; strata=Stratum; psu=PSU"),
    "opinion": ("Satisfaction >= 4 ~ Region + Customer", None),
    "cohort": ("Chronic cough", None),
    "managers": ("manager ~ sex + minority + educ + exper", None),
}


def path(name: str) -> Path:
    """The csv file of the example called `name`, such as "staff"."""
    if name not in ORIGINS:
        raise LogitError(f"No example {quoted(name)}. {suggestion(name, ORIGINS)}")
    return Path(__file__).with_name(f"{name}.csv")
