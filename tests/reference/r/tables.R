# Whole tables, every column and row, under each family, link and kind of weight. A call names a function of
# logit_xl and the arguments that follow the model, beside the table or the numbers that it should give.
suppressMessages({ library(survey); library(sandwich); library(pROC); library(brglm2) })
source("common.R")
source("margins.R")
source("intervals.R")
source("fits.R")

TERMS <- c("age", "sex", "region")
LIMITS <- c("Lower 95%", "Upper 95%")
SHOWS <- c("estimate", "se", "lower", "upper")
RATIOS <- c(logit = "Odds ratio", cloglog = "Hazard ratio", log = "Risk ratio")
people$row <- seq_len(nrow(people)) + 1

cells <- function(...) unname(do.call(c, lapply(list(...), as.list)))
by_row <- function(...) { parts <- list(...); lapply(seq_along(parts[[1]]), function(i) do.call(cells, lapply(parts, `[[`, i))) }
table_call <- function(name, arguments, header, rows) {
  list(name = name, arguments = arguments, header = header,
       rows = lapply(unname(rows), function(row) c(row, rep(list(NA), length(header) - length(row)))))
}
numbers_call <- function(name, arguments, numbers) list(name = name, arguments = arguments, numbers = I(unname(numbers)))

is_linear <- function(case) case$fit$family$family == "gaussian"
is_binomial <- function(case) grepl("binomial", case$fit$family$family)
has_likelihood <- function(case) is_binomial(case) && is.null(case$fit_weights)
has_ratio_tests <- function(case) has_likelihood(case) && is.null(case$form)
scaled <- function(w) w / mean(w)
fit_weights <- function(case) if (is.null(case$fit_weights)) rep(1, nrow(case$data)) else scaled(case$fit_weights)
weighted_sd <- function(x, w) sqrt(cov.wt(cbind(x), w, method = "ML")$cov[1] * length(x) / (length(x) - 1))
each_coefficient <- function(case) t(apply(diag(length(coef(case$fit))), 1, function(k) inferred(case, combination(case, k))))
minus_two_log_l <- function(case, p) -2 * sum(fit_weights(case) * dbinom(case$fit$y, 1, p, log = TRUE))

# The chance that an event outranks another case, by counting every pair.
pairwise_auc <- function(y, p, w) {
  gap <- outer(signif(p[y == 1], 12), signif(p[y == 0], 12), "-")
  weighted.mean((gap > 0) + (gap == 0) / 2, outer(w[y == 1], w[y == 0]))
}

coefficients_call <- function(case) {
  x <- each_coefficient(case)
  link <- case$fit$family$link
  latent <- if (is_linear(case)) weighted_sd(case$fit$y, fit_weights(case)) else c(logit = pi / sqrt(3), probit = 1, cloglog = pi / sqrt(6))[link]
  effects <- cbind(if (link %in% names(RATIOS)) exp(x[, c(1, 3, 4)]) else x[, c(1, 3, 4)],
                   x[, 1] * apply(model.matrix(case$fit), 2, weighted_sd, fit_weights(case)) / latent)
  effects[1, ] <- NA
  effect <- if (link %in% names(RATIOS)) RATIOS[[link]] else if (link == "identity" && !is_linear(case)) "Risk difference" else "Effect"
  z <- x[, 1] / x[, 2]
  table_call("logit_fit", list(), c("Term", "Estimate", "SE", if (is.finite(case$df)) "t" else "Wald chi-square", "p", effect, LIMITS, "Standardized"),
             by_row(term_labels(names(coef(case$fit))), x[, 1], x[, 2], if (is.finite(case$df)) z else z^2, x[, 5], asplit(effects, 1)))
}

# Value, intercept only, df and p of each statistic; NA where it is withheld.
statistics <- function(case) {
  fit <- case$fit
  y <- fit$y
  n <- length(y)
  w <- fit_weights(case)
  p <- fitted(fit)
  wald <- joint_test(case, labels(terms(fit)))
  chi_square <- function(x) c(x, NA, wald$df, pchisq(x, wald$df, lower.tail = FALSE))
  out <- list(N = n, Events = if (is_linear(case)) NA else sum(y), `-2 log L` = NA, AIC = NA, SC = NA,
              `Likelihood-ratio test` = NA, `Score test` = NA, `Wald test` = c(wald$statistic, NA, wald$df, wald$p))
  if (is_linear(case)) return(c(out, `R²` = summary(lm(y ~ model.matrix(fit), weights = w))$r.squared))
  both <- c(minus_two_log_l(case, pmin(p, 1)), minus_two_log_l(case, weighted.mean(y, w)))
  if (has_likelihood(case)) out$`-2 log L` <- both
  if (has_ratio_tests(case)) {
    null <- exact_glm(update(formula(fit), ~1), case$data, fit$family, fit$family$linkfun(mean(y)))
    out$AIC <- c(AIC(fit), AIC(null))
    out$SC <- c(BIC(fit), BIC(null))
    out$`Likelihood-ratio test` <- chi_square(deviance(null) - deviance(fit))
    out$`Score test` <- chi_square(anova(null, fit, test = "Rao")$Rao[2])
  }
  if (!is_binomial(case)) both[] <- NA
  cox_snell <- 1 - exp((both[1] - both[2]) / n)
  c(out, `McFadden R²` = 1 - both[1] / both[2], `Cox-Snell R²` = cox_snell, `Nagelkerke R²` = cox_snell / (1 - exp(-both[2] / n)),
    `Tjur R²` = weighted.mean(p, w * y) - weighted.mean(p, w * (1 - y)), AUC = pairwise_auc(y, p, w))
}

statistics_call <- function(case) {
  found <- statistics(case)
  table_call("logit_stats", list(), c("Statistic", "Value", "Intercept only", "df", "p"), by_row(names(found), found))
}

ratio_test <- function(smaller, larger) unlist(anova(smaller, larger, test = "LRT")[2, c("Deviance", "Df", "Pr(>Chi)")])

tests_calls <- function(case) {
  row <- function(label, terms = label) {
    wald <- joint_test(case, terms)
    ratio <- if (has_ratio_tests(case)) ratio_test(case$refit(setdiff(TERMS, terms))$fit, case$fit)[-2]
    cells(label, wald$statistic, wald$df, if (is.finite(case$df)) case$df else NA, wald$p, ratio)
  }
  header <- c("Term", if (is.finite(case$df)) "F" else "Chi-square", "df", "Denominator df", "p", "LR chi-square", "LR p")
  list(table_call("logit_test", list(), header, lapply(TERMS, row)),
       table_call("logit_test", list(c("age", "region")), header, list(row("age"), row("region"), row("All of these", c("age", "region")))))
}

# One fit with a row for each row of the sheet, so that its counts or trials stay together.
influence_call <- function(case) {
  first <- !duplicated(case$data$row)
  w <- c(rowsum(fit_weights(case), case$data$row))
  y <- c(tapply(case$fit$y, case$data$row, mean))
  X <- model.matrix(case$fit)[first, ]
  family <- get(sub("quasi", "", case$fit$family$family))(case$fit$family$link)
  fit <- suppressWarnings(glm(y ~ 0 + X, family, weights = w, start = coef(case$fit), control = tight))
  dispersion <- if (is_linear(case)) deviance(fit) / (sum(w) - fit$rank) else 1
  rows <- by_row(people$row, y, fitted(fit), resid(fit, "pearson"), resid(fit, "deviance"), hatvalues(fit), cooks.distance(fit, dispersion = dispersion))
  table_call("logit_influence", list(), c("Row", "Observed", "Fitted", "Pearson residual", "Deviance residual", "Leverage", "Cook's distance"), rows[1:8])
}

# Of the sheet's first rows, and of the same rows given as a new list.
predictions_calls <- function(case) {
  X <- model.matrix(case$fit)[!duplicated(case$data$row), ][1:4, ]
  found <- apply(X, 1, function(x) {
    eta <- sum(x * coef(case$fit))
    g <- case$fit$family$mu.eta(eta) * x
    with_limits(case, structure(c(case$fit$family$linkinv(eta), sqrt(drop(g %*% case$V %*% g))), gradient = g))
  })
  shown <- setNames(asplit(found, 1), c("probability", SHOWS[-1]))
  if (!is_linear(case)) shown$`log odds` <- qlogis(found[1, ])
  unlist(lapply(list(NULL, list(rows = 4)), function(rows) {
    lapply(names(shown), function(show) numbers_call("logit_predict", list(rows, show), c(shown[[show]])))
  }), FALSE)
}

averages_calls <- function(case) {
  at <- function(changes, keep = TRUE) with_limits(case, averaged(case, list(risks(case, changes)), keep = keep))
  men <- case$data$sex == "Male"
  row <- function(var, value, keep = rep(TRUE, length(men))) {
    changes <- setNames(list(value), var)
    each <- risks(case, changes)(coef(case$fit))[keep]
    x <- at(changes, keep)
    cells(var, value, sum(keep), x[1], weighted_sd(each, case$w[keep]), range(each), x[-1])
  }
  header <- c("Variable", "Value", "N", "Mean", "SD", "Min", "Max", "SE", LIMITS)
  grid <- mapply(function(age, sex) at(list(age = age, sex = sex)), c(35, 35, 60, 60), c("Female", "Male"))
  older <- at(list(age = function(x) x + 5), men)
  typical <- profile(case, "age", 55)$expected
  c(list(table_call("prob_table", list("region"), header, lapply(levels(people$region), row, var = "region")),
         table_call("prob_table", list("age", c(35, 60), "sex = Male"), header, lapply(c(35, 60), row, var = "age", keep = men))),
    unlist(lapply(1:4, function(k) list(
      numbers_call("prob_grid", list("age", c(35, 60), "sex", c("Female", "Male"), SHOWS[k]), grid[k, ]),
      numbers_call("avg_prob", list("age", "up 5", SHOWS[k], "sex = Male"), older[k]),
      numbers_call("prob_at", list("age", 55, SHOWS[k]), typical[k])
    )), FALSE))
}

# PROB_DIFF's rows. Every SE is from the numerical gradient of that row's own measure.
compared <- function(case, var, from, to) {
  changes <- lapply(list(from, to), function(value) if (value == "observed") list() else setNames(list(value), var))
  both <- lapply(changes, risks, case = case)
  measure <- function(combine) averaged(case, both, combine)
  limits_and_p <- range_over_ellipse(case, measure, sole_test(case, design_at(case, changes[[2]]) - design_at(case, changes[[1]])))
  inference <- function(f) c(measure(f), limits_and_p(f))
  sides <- lapply(both, function(f) with_limits(case, averaged(case, list(f))))
  gap <- inference(diff)
  if (is_linear(case)) return(list(`Mean (from)` = sides[[1]], `Mean (to)` = sides[[2]], Difference = gap))
  rows <- list(
    `Probability (from)` = sides[[1]], `Probability (to)` = sides[[2]], `Risk difference` = gap,
    `Risk ratio` = inference(function(m) m[2] / m[1]), `Odds ratio` = inference(function(m) exp(diff(qlogis(m)))),
    `Number needed to treat` = c(1 / abs(gap[1]), NA, if (gap[3] * gap[4] > 0) sort(1 / abs(gap[3:4])))
  )
  if (from == "observed") rows$`Attributable fraction` <- inference(function(m) 1 - m[2] / m[1])
  if (to == "observed") rows$`Attributable fraction` <- inference(function(m) 1 - m[1] / m[2])
  rows
}

contrasts_calls <- function(case) {
  header <- c("Measure", "Estimate", "SE", LIMITS, "p")
  one <- function(...) { rows <- compared(case, ...); table_call("prob_diff", list(...), header, by_row(names(rows), rows)) }
  others <- levels(people$region)[-1]
  regions <- lapply(others, compared, case = case, var = "region", from = "East")
  stacked <- unlist(lapply(names(regions[[1]])[-1], function(name) {
    by_row(rep(name, 3), lapply(regions, function(rows) rows[[name]][1:5]), others)
  }), FALSE)
  effects <- c(list(slope_effect(case, "age")$expected, compared(case, "sex", "Female", "Male")[[3]]), lapply(regions, `[[`, 3))
  list(
    one("sex", "observed", "Female"), one("age", 30, "observed"),
    table_call("prob_diff", list("region", "East", others), c(header, "To"), c(list(cells(names(regions[[1]])[1], regions[[1]][[1]])), stacked)),
    table_call("avg_effect", list(), c("Variable", "Change", "Effect", "SE", LIMITS, "p"),
               by_row(rep(TERMS, c(1, 1, 3)), c("per unit", "Male vs Female", paste(others, "vs East")), effects))
  )
}

groups_call <- function(case) {
  age <- case$data$age
  row <- function(label, keep) {
    y <- case$fit$y[keep]
    means <- sapply(list(y, age[keep], fitted(case$fit)[keep]), weighted.mean, case$w[keep])
    cells(label, length(y), if (is_linear(case)) c(NA, NA) else c(sum(y == 0), sum(y == 1)), means)
  }
  table_call("prob_by", list("age", c(30, 50)), c("age", "n", "Absent", "Present", if (is_linear(case)) "Mean observed" else "Proportion", "Mean age", "Mean fitted"),
             list(row("Under 30", age < 30), row("30-49", age >= 30 & age < 50), row(paste0("50-", max(age)), age >= 50), row("Total", TRUE)))
}

# Groups cut at quantiles of the risk, with ties together. Weights count as so many cases.
risk_groups <- function(p, w, count) {
  p <- signif(p, 12)
  up_to <- cumsum(tapply(w, p, sum))
  ranked <- function(rank) sort(unique(p))[findInterval(rank - 1, up_to) + 1]
  place <- 1 + (sum(w) - 1) * seq_len(count - 1) / count
  cuts <- ranked(floor(place)) + (place %% 1) * (ranked(floor(place) + 1) - ranked(floor(place)))
  if (all(w == 1)) stopifnot(all.equal(cuts, unname(quantile(p, seq_len(count - 1) / count))))
  droplevels(cut(p, c(-Inf, unique(cuts), Inf)))
}

# On the fitted rows, or on the sheet's first few given as other rows.
scoring_calls <- function(case, first = NULL) {
  keep <- if (is.null(first)) TRUE else case$data$row <= first + 1
  rows <- if (!is.null(first)) list(rows = first)
  y <- case$fit$y[keep]
  p <- fitted(case$fit)[keep]
  w <- scaled(case$w[keep])
  independent <- all(w == 1) && is.null(case$unit)
  count <- function(flagged, event) sum(w[flagged & y == event])
  tp <- count(p >= 0.4, 1); fp <- count(p >= 0.4, 0); fn <- count(p < 0.4, 1); tn <- count(p < 0.4, 0)
  classified <- c(
    Cutoff = 0.4, `True positives` = tp, `False positives` = fp, `False negatives` = fn, `True negatives` = tn,
    Sensitivity = tp / (tp + fn), Specificity = tn / (tn + fp), `Positive predictive value` = tp / (tp + fp),
    `Negative predictive value` = tn / (tn + fn), Accuracy = weighted.mean((p >= 0.4) == y, w),
    `Accuracy with no model` = max(weighted.mean(y, w), weighted.mean(1 - y, w))
  )
  group <- risk_groups(p, w, 5)
  n <- c(tapply(w, group, sum)); seen <- c(tapply(w * y, group, sum)); due <- c(tapply(w * p, group, sum))
  statistic <- sum((seen - due)^2 / due + (seen - due)^2 / (n - due))
  df <- length(n) - if (is.null(first)) 2 else 0
  test <- if (independent) c(statistic, df, pchisq(statistic, df, lower.tail = FALSE)) else rep(NA, 3)
  calls <- list(
    table_call("logit_classify", list(0.4, rows), c("Measure", "Value"), by_row(names(classified), classified)),
    table_call("logit_calibration", list(5, rows), c("Group", "n", "Observed events", "Expected events", "Observed rate", "Mean predicted", "Lift"),
               c(by_row(seq_along(n), n, seen, due, seen / n, due / n, seen / n / weighted.mean(y, w)),
                 by_row(c("Hosmer-Lemeshow", "df", "p", "Brier score"), c(test, weighted.mean((y - p)^2, w)))))
  )
  if (is.null(first)) return(calls)  # whose curve is thinned to 101 points
  curve <- roc(y, p, direction = "<", quiet = TRUE)
  area <- c(pairwise_auc(y, p, w), if (independent) c(sqrt(var(curve, method = "delong")), ci.auc(curve, method = "delong")[c(1, 3)]))
  cutoffs <- c(Inf, sort(unique(p), decreasing = TRUE))
  share <- function(event) sapply(cutoffs, function(cutoff) count(p >= cutoff, event) / count(TRUE, event))
  long <- seq_along(cutoffs)
  c(calls, list(table_call("logit_roc", list(rows), c("Measure", "Value", "1 - specificity", "Sensitivity", "Cutoff"),
                           by_row(c("AUC", "SE", LIMITS)[long], area[long], share(0), share(1), replace(cutoffs, 1, NA)))))
}

comparison_call <- function(case) {
  models <- list(with_working_model(case$refit("age")), case)
  found <- lapply(models, each_coefficient)
  labels <- term_labels(names(coef(case$fit)))
  pair <- function(k, j) if (j <= nrow(found[[k]])) found[[k]][j, 1:2] else c(NA, NA)
  rows <- lapply(seq_along(labels), function(j) cells(labels[j], pair(1, j), pair(2, j)))
  figures <- lapply(models, statistics)
  for (name in c("N", "Events", "-2 log L", "AIC", "SC", "McFadden R²", "AUC")) {
    rows <- c(rows, list(cells(name, c(figures[[1]][[name]], NA)[1], NA, figures[[2]][[name]][1])))
  }
  tests <- list(`Tested against` = "Model 1", `LR chi-square` = NA, `LR df` = NA, `LR p` = NA)
  if (has_ratio_tests(case)) tests[2:4] <- ratio_test(models[[1]]$fit, case$fit)
  else tests[c(if (is.finite(case$df)) "Wald F" else "Wald chi-square", "Wald df", "Wald p")] <- joint_test(case, TERMS[-1])[-1]
  rows <- c(rows, lapply(names(tests), function(name) cells(name, NA, NA, tests[[name]])))
  if (!is.na(ratio <- RATIOS[case$fit$family$link])) {
    # A cell that holds two numbers stands for an interval given as text.
    pair <- function(k, j) if (j <= nrow(found[[k]])) list(exp(found[[k]][j, 1]), exp(found[[k]][j, 3:4])) else c(NA, NA)
    rows <- c(rows, list(cells("Ratios", rep(c(ratio, "95% interval"), 2))),
              lapply(seq_along(labels)[-1], function(j) cells(paste("Ratio for", labels[j]), pair(1, j), pair(2, j))))
  }
  table_call("logit_compare", list(), c("Term", "Model 1", "SE 1", "Model 2", "SE 2"), rows)
}

selection_calls <- function(case) {
  fit <- case$fit
  subsets <- unlist(lapply(0:3, combn, x = TERMS, simplify = FALSE), FALSE)
  text <- function(terms) if (length(terms)) paste(intersect(TERMS, terms), collapse = " + ") else "1"
  fits <- setNames(lapply(subsets, function(terms) case$refit(terms)$fit), sapply(subsets, text))
  rows <- cbind(case$data, z = fit$linear.predictors + resid(fit, "working"), u = fit$weights)
  working <- function(terms) lm(reformulate(c("1", terms), "z"), rows, weights = u)
  best <- lapply(subsets[-1][order(sapply(fits[-1], AIC))], function(terms) {
    smaller <- fits[[text(terms)]]
    cells(text(terms), length(terms), extractAIC(working(terms), scale = sigma(working(TERMS))^2)[2], AIC(smaller), BIC(smaller), deviance(smaller))
  })
  # `rule` is "aic", "bic" or a p-value.
  path <- function(direction, rule) {
    score <- if (rule == "bic") BIC else AIC
    forward <- direction == "forward"
    now <- if (forward) character() else TERMS
    row <- function(number, action, p) cells(number, action, paste(formula(fit)[[2]], "~", text(now)), score(fits[[text(now)]]), deviance(fits[[text(now)]]), p)
    steps <- list(row(0, "Start", NA))
    while (length(movable <- if (forward) setdiff(TERMS, now) else now)) {
      after <- lapply(movable, if (forward) union else setdiff, x = now)
      p <- sapply(movable, function(term) ratio_test(fits[[text(setdiff(now, term))]], fits[[text(union(now, term))]])[3])
      gain <- if (is.numeric(rule)) (rule - p) * (2 * forward - 1) else score(fits[[text(now)]]) - sapply(after, function(terms) score(fits[[text(terms)]]))
      if (max(gain) <= 0) break
      k <- which.max(gain)
      now <- after[[k]]
      steps <- c(steps, list(row(length(steps), paste(if (forward) "Add" else "Drop", movable[k]), p[k])))
    }
    table_call("logit_step", list(direction, rule), c("Step", "Action", "Model", if (rule == "bic") "BIC" else "AIC", "-2 log L", "p"), steps)
  }
  list(table_call("logit_subsets", list(), c("Terms", "Size", "Cp", "AIC", "BIC", "-2 log L"), best),
       path("forward", "aic"), path("backward", "bic"), path("forward", 0.1), path("backward", 0.001))
}

FAMILIES <- list(
  Logit = binomial(), Probit = binomial("probit"), Cloglog = binomial("cloglog"), `Log-binomial` = binomial("log"),
  `Linear-binomial` = binomial("identity"), `Log-Poisson` = poisson(), `Linear-Poisson` = poisson("identity")
)

links_call <- function(case) {
  group <- risk_groups(fitted(case$fit), scaled(case$w), 10)
  by_group <- function(x) c(tapply(case$w * x, group, sum) / tapply(case$w, group, sum))
  labels <- term_labels(names(coef(case$fit)))
  columns <- lapply(FAMILIES, function(family) {
    other <- case$refit(TERMS, family)
    cells(by_group(fitted(other$fit)), "converged", if (has_likelihood(other)) deviance(other$fit) else NA,
          if (has_ratio_tests(other)) AIC(other$fit) else NA, rbind(coef(other$fit), sqrt(diag(other$V))))
  })
  names <- c(paste("Risk group", 1:10), "Status", "-2 log L", "AIC", rbind(labels, paste("SE of", labels)))
  table_call("logit_links", list(), c("Row", "Observed", names(FAMILIES)), do.call(by_row, c(list(names, by_group(case$fit$y)[seq_along(names)]), columns)))
}

results <- list()
# `fitter` makes a case from a formula, a family and starting values.
record <- function(name, options, family, fitter = unweighted(people), outcome = "ill", links = FALSE) {
  refit <- function(terms, under = family) {
    formula <- reformulate(c(terms, if (!length(terms)) "1"), outcome)
    fitter(formula, under, c(under$linkfun(0.35), numeric(ncol(model.matrix(formula, people)) - 1)))
  }
  case <- c(with_working_model(refit(TERMS)), refit = refit)
  results[[name]] <<- list(
    outcome = outcome, options = options, overall = weighted.mean(case$fit$y, case$w),
    calls = c(
      list(coefficients_call(case), statistics_call(case), influence_call(case), groups_call(case), comparison_call(case)),
      tests_calls(case), predictions_calls(case), averages_calls(case), contrasts_calls(case),
      if (!is_linear(case)) c(scoring_calls(case), scoring_calls(case, 20)),
      if (has_ratio_tests(case)) selection_calls(case), if (links) list(links_call(case))
    )
  )
}

unweighted <- function(data, w = 1) function(formula, family, start) {
  case <- plain(formula, family, data, start, w)
  if (family$family == "gaussian") case$df <- df.residual(case$fit)
  if (family$family == "poisson") sandwiched(case) else case
}
robust <- function(by = NULL) function(formula, family, start) sandwiched(plain(formula, family, start = start), by)
in_survey <- function(formula, family, start) {
  if (family$family != "gaussian") family <- get(paste0("quasi", family$family))(family$link)
  surveyed(formula, svydesign(~unit, strata = ~stratum, weights = ~wt, data = people, nest = TRUE), family, start = start)
}
copied <- people[rep(seq_len(nrow(people)), people$copies), ]
tried <- people[rep(seq_len(nrow(people)), people$tries), ]
tried$hits <- as.numeric(sequence(people$tries) <= tried$hits)
SURVEY <- "weights=wt; strata=stratum; psu=unit"

record("logit", "", binomial(), links = TRUE)
record("probit", "link=probit", binomial("probit"))
record("cloglog", "link=cloglog", binomial("cloglog"))
record("log-binomial", "link=log", binomial("log"))
record("linear-binomial", "link=identity", binomial("identity"))
record("log-Poisson", "family=poisson; link=log", poisson(), links = TRUE)
record("linear-Poisson", "family=poisson; link=identity", poisson("identity"))
record("linear", "family=gaussian", gaussian(), outcome = "score")
record("linear, counts", "family=gaussian; counts=copies", gaussian(), unweighted(copied), "score")
record("linear, survey", paste0(SURVEY, "; family=gaussian"), gaussian(), in_survey, "score")
record("counts", "counts=copies", binomial(), unweighted(copied), links = TRUE)
record("trials", "trials=tries; se=model", binomial(), unweighted(tried), "hits")
record("average weights", "average weights=wt", binomial(), unweighted(people, people$wt))
record("robust", "se=robust", binomial(), robust())
record("cluster", "cluster=village", binomial(), robust("village"), links = TRUE)
record("survey", SURVEY, binomial(), in_survey, links = TRUE)

# Firth's method: tests from the penalised likelihood, leverage at its estimates, and FLIC's probabilities.
results$Firth <- local({
  fit <- glm(reformulate(TERMS, "ill"), binomial(), people, method = "brglmFit", type = "AS_mean", epsilon = 1e-12, maxit = 500)
  X <- model.matrix(fit)
  y <- fit$y
  case <- list(fit = fit, data = people, V = vcov(fit), df = Inf, w = rep(1, length(y)), level = 0.95)
  penalised <- function(b) sum(dbinom(y, 1, plogis(X %*% b), log = TRUE)) + determinant(crossprod(X * sqrt(dlogis(drop(X %*% b)))))$modulus[1] / 2
  tested <- function(terms, out = attr(X, "assign") %in% match(terms, TERMS)) {
    root <- t(chol(solve(solve(case$V)[!out, !out, drop = FALSE])))
    best <- nlminb(numeric(sum(!out)), function(u) -penalised(replace(0 * out, !out, coef(fit)[!out] + root %*% u)), control = list(rel.tol = 1e-14))
    ratio <- 2 * (penalised(coef(fit)) + best$objective)
    wald <- drop(coef(fit)[out] %*% solve(case$V[out, out], coef(fit)[out]))
    list(wald = wald, df = sum(out), ratio = ratio, p = pchisq(ratio, sum(out), lower.tail = FALSE))
  }
  flic <- glm(y ~ offset(drop(X[, -1] %*% coef(fit)[-1])), binomial(), control = tight)
  p <- fitted(flic)
  h <- hat(X * sqrt(dlogis(fit$linear.predictors)), intercept = FALSE)
  both <- c(minus_two_log_l(case, fitted(fit)), minus_two_log_l(case, mean(y)))
  cox_snell <- 1 - exp((both[1] - both[2]) / length(y))
  figures <- with(tested(TERMS), list(
    N = length(y), Events = sum(y), `-2 log L` = both, AIC = NA, SC = NA, `Likelihood-ratio test` = c(ratio, NA, df, p),
    `Score test` = NA, `Wald test` = c(wald, NA, df, pchisq(wald, df, lower.tail = FALSE))
  ))
  figures <- c(figures, `McFadden R²` = 1 - both[1] / both[2], `Cox-Snell R²` = cox_snell, `Nagelkerke R²` = cox_snell / (1 - exp(-both[2] / length(y))),
               `Tjur R²` = mean(p[y == 1]) - mean(p[y == 0]), AUC = pairwise_auc(y, p, case$w))
  pearson <- resid(flic, "pearson")
  refitted <- case
  refitted$fit$coefficients[1] <- coef(flic)
  refitted$fit$fitted.values <- p
  refitted$fit$linear.predictors <- qlogis(p)
  refitted <- with_working_model(refitted)
  refitted$profile_z <- function(k) sign(sum(k * coef(fit))) * sqrt(tested(out = abs(k) > 1e-8)$ratio)
  list(outcome = "ill", options = "method=firth", overall = mean(y), calls = c(
    list(
      table_call("logit_stats", list(), c("Statistic", "Value", "Intercept only", "df", "p"), by_row(names(figures), figures)),
      table_call("logit_test", list(), c("Term", "Chi-square", "df", "Denominator df", "p", "LR chi-square", "LR p"),
                 lapply(TERMS, function(term) with(tested(term), cells(term, wald, df, NA, p, ratio, p)))),
      table_call("logit_influence", list(), c("Row", "Observed", "Fitted", "Pearson residual", "Deviance residual", "Leverage", "Cook's distance"),
                 by_row(people$row, y, p, pearson, resid(flic, "deviance"), h, pearson^2 * h / (ncol(X) * (1 - h)^2))[1:8]),
      groups_call(refitted)
    ),
    predictions_calls(refitted), averages_calls(refitted), contrasts_calls(refitted), scoring_calls(refitted), scoring_calls(refitted, 20)
  ))
})

freeze(results, "tables")
