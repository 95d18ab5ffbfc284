# One comparison in each group, and Wald's tests that the differences, and the ratios, are equal.
# marginaleffects gives the averages and their covariance where covariates are fixed; survey does elsewhere.
suppressMessages({ library(survey); library(sandwich); library(splines); library(marginaleffects) })
source("common.R")
source("margins.R")
source("fits.R")
people <- cbind(people, read.csv("generated_levels.csv", stringsAsFactors = TRUE))
people$band <- cut(people$age, c(-Inf, 20, 30, 40, 50, 60, 70, 80, Inf), right = FALSE)
people$band <- droplevels(people$band)
options(marginaleffects_numDeriv = list(method = "Richardson"), marginaleffects_safe = FALSE)

# `means` has each group's two averages in turn. The contrasts are of all the groups, or else along `trend`.
results <- list()
record <- function(name, model, options, call, means, V, df = Inf, trend = NULL, has_ratios = TRUE) {
  groups <- length(means) / 2
  gap <- kronecker(diag(groups), t(c(-1, 1)))
  C <- if (is.null(trend)) diff(diag(groups)) else t(trend)
  wald <- function(values, slopes) {
    J <- C %*% gap %*% diag(slopes)
    W <- drop(crossprod(C %*% gap %*% values, solve(J %*% V %*% t(J), C %*% gap %*% values)))
    list(statistic = if (is.finite(df)) W / nrow(C) else W, df = nrow(C), p = pf(W / nrow(C), nrow(C), df, lower.tail = FALSE))
  }
  results[[name]] <<- list(
    model = model, options = options, call = call, means = matrix(means, ncol = 2, byrow = TRUE),
    se = sqrt(diag(gap %*% V %*% t(gap))),
    tests = c(list(wald(means, 0 * means + 1)), if (has_ratios) list(wald(log(means), 1 / means)))
  )
}

by_marginaleffects <- function(name, model, options, call, fit, data = people, by = call[[4]], V = TRUE, ...) {
  data$subgroup <- data[[by]]
  both <- do.call(rbind, lapply(call[2:3], function(value) { data[[call[[1]]]][] <- value; data }))
  both$arm <- rep(1:2, each = nrow(data))
  found <- avg_predictions(fit, newdata = both, by = c("subgroup", "arm"), vcov = V, wts = if (grepl("weights", options)) "wt" else FALSE,
                           type = if (inherits(fit, "multinom")) "probs" else "response")
  rows <- order(found$subgroup, found$arm)
  if (length(call) > 4) rows <- rows[found$group[rows] == call[[5]]]
  record(name, model, options, call, found$estimate[rows], vcov(found)[rows, rows], ...)
}

crossed <- ill ~ age + smoker * region
CROSSED <- "ill ~ age + smoker*region"
smoking <- list("smoker", 0, 1, "region")
ageing <- list("age", 35, 60, "region")
plainly <- exact_glm(crossed, people)
by_marginaleffects("plain", CROSSED, "", smoking, plainly)
by_marginaleffects("average weights", CROSSED, "average weights=wt", smoking, plainly)
by_marginaleffects("probit", CROSSED, "link=probit", smoking, exact_glm(crossed, people, binomial("probit")))
by_marginaleffects("robust", CROSSED, "se=robust", smoking, plainly, V = vcovHC(plainly, "HC0") * 360 / 359)
# The knots are spelled out, or marginaleffects would give other averages than predict() does.
curved <- eval(bquote(ill ~ ns(age, knots = .(unname(quantile(people$age, 1:2 / 3))), Boundary.knots = .(range(people$age))) * region))
by_marginaleffects("spline", "ill ~ spline(age, 3)*region", "", ageing, exact_glm(curved, people))
copied <- people[rep(seq_len(nrow(people)), people$copies), ]
by_marginaleffects("counts", CROSSED, "counts=copies", smoking, exact_glm(crossed, copied), copied)
straight <- lm(score ~ age * region + sex, people)
by_marginaleffects("linear", "score ~ age*region + sex", "family=gaussian", ageing, straight, df = df.residual(straight), has_ratios = FALSE)
by_marginaleffects("multinomial", "travel ~ age + smoker*region", "family=multinomial", c(smoking, "Bus"),
                   nnet::multinom(travel ~ age + smoker * region, people, trace = FALSE, reltol = 1e-16, maxit = 1000, Hess = TRUE))
by_marginaleffects("trend", "ill ~ age*smoker + sex", "", list("smoker", 0, 1, "age"), exact_glm(ill ~ age * smoker + sex, people),
                   by = "band", trend = c(tapply(people$age - mean(people$age), people$band, sum)))
full <- svydesign(~unit, strata = ~stratum, weights = ~wt, data = people, nest = TRUE)
FULL <- "weights=wt; strata=stratum; psu=unit"
by_marginaleffects("survey, fixed", CROSSED, paste0(FULL, "; covariates=fixed"), smoking, exact_svyglm(crossed, full, quasibinomial()), df = degf(full))

# A case's averages as a function of the coefficients and weights, and each row's part in them.
arms <- expand.grid(value = 0:1, region = levels(people$region))
each_row <- function(case, b) sapply(arms$value, function(value) risks(case, list(smoker = value))(b))
shares <- function(w) prop.table(w * outer(people$region, arms$region, "=="), 2)
means_of <- function(case, b, w = case$w) colSums(shares(w) * each_row(case, b))

linearised <- function(name, options, case, design) {
  b <- coef(case$fit)
  own <- shares(case$w) * sweep(each_row(case, b), 2, means_of(case, b))
  z <- own + case$influence %*% t(gradient(case, function(b) means_of(case, b)))
  record(name, CROSSED, options, smoking, means_of(case, b), vcov(svytotal(z / weights(design), design)), case$df)
}
linearised("survey", FULL, surveyed(crossed, full), full)
weighted <- svydesign(~1, weights = ~wt, data = people)
linearised("weights", "weights=wt", surveyed(crossed, weighted), weighted)
linearised("cluster", "cluster=village", sandwiched(plain(crossed), "village"), svydesign(~village, weights = rep(1, 360), data = people))

factors <- read.csv("generated_replicates.csv")
each <- factors[match(people$village, factors$village), grep("^sdr", names(factors))] * people$wt
design <- svrepdesign(data = people, weights = ~wt, repweights = each, type = "successive-difference", mse = TRUE)
found <- withReplicates(design, function(w, data) {
  refit <- suppressWarnings(glm.fit(model.matrix(plainly), data$ill, w / mean(w), family = quasibinomial(), control = tight))
  means_of(plain(crossed), refit$coefficients, w)
})
record("replicates", CROSSED, "weights=wt; replicates={sdr}; replicate type=sdr", smoking, coef(found), vcov(found), ncol(each) - 1)

freeze(results, "subgroups")
