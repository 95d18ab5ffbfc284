# Each kind of fit as a `case`, which margins.R and intervals.R take.

plain <- function(formula, family = binomial(), data = people, start = NULL, w = 1, level = 0.95) {
  fit <- exact_glm(formula, data, family, start)
  list(fit = fit, data = data, V = vcov(fit), df = Inf, w = w + numeric(nrow(data)), level = level)
}

# Stata's factor G / (G - 1); "robust" makes every row its own cluster.
sandwiched <- function(case, by = NULL, sampled = !is.null(by)) {
  groups <- if (is.null(by)) seq_len(nrow(case$data)) else case$data[[by]]
  G <- length(unique(groups))
  case$V <- vcovCL(case$fit, cluster = groups, type = "HC0", cadjust = TRUE)
  if (!is.null(by)) case$df <- G - 1
  case$form <- G / (G - 1) * (outer(groups, groups, "==") - 1 / G)
  if (!is.null(by)) case$unit <- groups
  if (sampled) {
    case$influence <- estfun(case$fit) %*% bread(case$fit) / nrow(case$data)
    case$total_variance <- function(z) G / (G - 1) * sum(rowsum(z, groups)^2)
  }
  case
}

exact_svyglm <- function(formula, design, family, start = NULL) {
  for (pass in 1:if (inherits(design, "svyrep.design")) 2 else 12) {
    fit <- suppressWarnings(do.call(svyglm, list(formula, design, family = family, start = start, control = tight)))
    start <- unname(coef(fit))
  }
  fit
}

surveyed <- function(formula, design, family = quasibinomial(), keep = TRUE, sampled = TRUE, start = NULL) {
  part <- design[keep & complete.cases(design$variables[all.vars(formula)]), ]
  fit <- exact_svyglm(formula, part, family, start)
  case <- list(fit = fit, data = part$variables, V = vcov(fit), df = degf(design), level = 0.95)
  if (inherits(design, "svyrep.design")) {
    case$w <- weights(part, "sampling")
    X <- model.matrix(fit)
    refit <- function(w) suppressWarnings(glm.fit(X, fit$y, w / mean(w), coef(fit), family = family, control = tight))
    each <- case$replicates <- weights(part, "analysis")
    case$fit_weights <- case$w
    shifts <- prop.table(each, 2) / prop.table(case$w) - 1
    case$form <- shifts %*% (t(shifts) * design$scale * design$rscales)
    coefficients <- lapply(seq_len(ncol(each)), function(r) refit(each[, r])$coefficients)
    if (sampled) case$replicated <- function(statistic) {
      values <- sapply(seq_along(coefficients), function(r) statistic(coefficients[[r]], each[, r]))
      svrVar(values, design$scale, design$rscales, mse = TRUE, coef = statistic(coef(fit), case$w))
    }
    return(case)
  }
  case$w <- case$fit_weights <- weights(part)
  case$form <- unname(vcov(svytotal(diag(1 / case$w), part)))
  case$unit <- part$cluster[[1]]
  if (!anyDuplicated(case$unit)) case$unit <- NULL
  # As Stata does, count every PSU of each stratum that has a row in the subpopulation.
  case$df <- degf(design[design$strata[[1]] %in% part$strata[[1]], ])
  if (sampled) {
    case$influence <- (model.matrix(fit) * resid(fit, "working") * fit$weights) %*% fit$naive.cov
    case$total_variance <- function(z) vcov(svytotal(z / case$w, part))
    stopifnot(all.equal(c(case$total_variance(case$influence[, 2])), case$V[2, 2]))
  }
  case
}

# Stata's regress adds the factor (n - 1) / (n - k), which is vcovCL's HC1 for a linear model.
as_regress <- function(case, by = NULL) {
  case <- sandwiched(case, by, FALSE)
  case$V <- vcovCL(lm(formula(case$fit), people), cluster = if (is.null(by)) seq_len(nrow(people)) else people[[by]], type = "HC1")
  if (is.null(by)) case$df <- df.residual(case$fit)
  case
}
