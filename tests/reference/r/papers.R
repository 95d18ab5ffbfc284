# A paper's Table 1 and Table 2 for a stratified, clustered and weighted sample, by the package survey.
source("common.R")
suppressMessages(library(survey))
design <- svydesign(~unit, strata = ~stratum, weights = ~wt, data = people, nest = TRUE)

describe <- function(part) {
  quartiles <- svyquantile(~income, part, c(0.5, 0.25, 0.75), ci = FALSE)
  list(
    income = unname(c(coef(svymean(~income, part)), sqrt(coef(svyvar(~income, part))), unlist(quartiles))),
    cases = as.vector(table(part$variables$region)),
    percent = unname(100 * coef(svymean(~region, part)))
  )
}

# The ratio, its limits and p for a sum of multiples of coefficients.
ratio <- function(formula, multiples) {
  fit <- svyglm(formula, design, family = quasibinomial(), control = tight)
  found <- svycontrast(fit, multiples)
  estimate <- as.vector(coef(found))
  se <- as.vector(SE(found))
  reach <- qt(0.975, degf(design)) * se
  c(exp(estimate + c(0, -reach, reach)), 2 * pt(-abs(estimate / se), degf(design)))
}
both <- function(crude, multiples) {
  c(ratio(crude, multiples), ratio(ill ~ age + I(age^2) + income + sex * smoker, multiples))
}

freeze(list(
  all = describe(design), well = describe(subset(design, ill == 0)), ill = describe(subset(design, ill == 1)),
  age = both(ill ~ age + I(age^2), c(age = 60 - 40, "I(age^2)" = 60^2 - 40^2)),
  income = both(ill ~ income, c(income = 10000)),
  women = both(ill ~ sex * smoker, c(smoker = 1)),
  men = both(ill ~ sex * smoker, c(smoker = 1, "sexMale:smoker" = 1))
), "papers")
