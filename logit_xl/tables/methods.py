"""Sentences that say how a fit was made, for the notes, the footers and the methods paragraph."""

import numpy as np

from logit_xl.errors import counted, listed, quoted
from logit_xl.fitting.correlated import CorrelatedFit
from logit_xl.fitting.matched import MatchedFit
from logit_xl.fitting.models import Fit, Model
from logit_xl.fitting.pooled import ImputedFit, copies_of
from logit_xl.fitting.sandwich import Units
from logit_xl.language.options import Options
from logit_xl.tables.imputed import imputation_method
from logit_xl.tables.vocabulary import vocabulary_of
from logit_xl.terms.left_out import Reason


def event_line(fit: Model) -> str:
    if not isinstance(fit, Fit):
        return "The coefficients were typed in, not fitted here."
    line = f"The {vocabulary_of(fit).outcome} is {fit.sample.event}"
    if (levels := fit.sample.levels) is None:
        return f"{line}."
    labels = list(map(quoted, levels.labels))
    if fit.options.family == "ordinal":
        return f"{line}, from low to high: {', '.join(labels)}. An estimate above zero means higher."
    reference = labels.pop(levels.reference)
    return f"{line}. Each of {listed(labels, most=len(labels))} is compared with {reference}."


def rows_line(fit: Model) -> str:
    sample = fit.sample
    if not fit.has_rows:
        return "There are no rows to average over."
    cases = f" ({counted(sample.cases, 'case')})" if sample.cases != sample.rows_used else ""
    left_out = f"{sample.rows_left_out:,}" if sample.left_out else "none"
    outside = sum(len(one.rows) for one in sample.left_out if one.reason is Reason.OUTSIDE_SUBPOPULATION)
    part = f" ({outside:,} outside the subpopulation)" if outside else ""
    if isinstance(fit, ImputedFit):
        cases = f", {fit.is_imputed.sum():,} of them with imputed values"
    if isinstance(fit, MatchedFit):
        cases = f", in {counted(fit.sets, 'set')} of {quoted(fit.options.matched)}"
    return f"{counted(sample.rows_used, 'row')} used{cases}; {left_out} left out{part}."


def _survey_design(options: Options, units: Units) -> str:
    design = counted(units.sizes.sum(), "PSU" if options.psu else "sampled case")
    if len(units.sizes) > 1:
        design += f" in {len(units.sizes):,} strata"
    if options.fpc:
        design += ", with a finite population correction"
    if options.lonely_psu != "fail":
        design += f", and the rule {quoted(options.lonely_psu)} for a stratum with one PSU"
    return design


def _source_of_errors(fit: Model, units: Units | None, with_size: bool) -> str:
    options = fit.options
    if options.replicates:
        return f"come from {len(options.replicates)} replicate weights ({options.replicate_type})"
    if options.se == "model" or units is None:
        return f"come from the {vocabulary_of(fit).information} information"
    if options.cluster:
        return f"allow for {counted(units.sizes.sum(), 'cluster')} of {quoted(options.cluster)}"
    if options.is_survey:
        return "are design-based (linearised)" + f", from {_survey_design(options, units)}" * with_size
    return "are robust (sandwich)"


def error_method(fit: Model, with_size: bool = True) -> str:
    """How the SEs were found. Without `with_size`, it does not show how large a survey's design is."""
    if fit.covariance is None:
        return "No standard errors can be worked out."
    text = f"Standard errors {_source_of_errors(fit, fit.covariance.units, with_size)}."
    if method := vocabulary_of(fit).on_errors:
        text += f" {method}"
    if found := [one.correlation for one in copies_of(fit) if isinstance(one, CorrelatedFit)]:
        text += f" The fit is by GEE, with an exchangeable correlation of {np.mean(found):.3f}."
    if fit.covariance.overdispersion > 1:
        text += f" Variances are multiplied by Pearson's dispersion, {fit.covariance.overdispersion:,.2f}."
    if isinstance(fit, ImputedFit):
        text += f" {imputation_method(fit)}"
    elif with_size and np.isfinite(fit.degrees_of_freedom):
        text += f" Tests and intervals use t with {counted(fit.degrees_of_freedom, 'degree')} of freedom."
    if fit.options.se == "robust":
        text += " An estimate that rests on few units has its own, fewer degrees of freedom (Satterthwaite)."
    return text


def averaging_method(fit: Model) -> str:
    options, sentences = fit.options, []
    if options.matched:
        return "Rows are compared only within their sets, so the model gives no probabilities to average."
    if options.weights:
        sentences.append(f"The fit and the averages are weighted by {quoted(options.weights)}.")
    if options.average_weights:
        sentences.append(
            f"The fit is unweighted; averages are weighted by {quoted(options.average_weights)}."
        )
    if method := vocabulary_of(fit).on_averages:
        sentences.append(method)
    if options.covariates == "sampled":
        how = "treat the covariates as sampled (linearised), so they are for the population's average"
    else:
        how = "hold the covariates fixed (delta method), so they are for the average over these rows"
    return " ".join([*sentences, f"Intervals for averages {how}."])
