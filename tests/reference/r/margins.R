# Averages over rows, and their SEs from numerical gradients. A `case` holds: fit, data (the rows fitted), V,
# df, w (averaging weights) and, when covariates are sampled, either `influence` with `total_variance`
# (linearisation) or `replicated` (a function that gives the replicate variance of any statistic).

design_at <- function(case, changes = list()) {
  rows <- case$data
  for (name in names(changes)) {
    change <- changes[[name]]
    rows[[name]][] <- if (is.function(change)) change(rows[[name]]) else change
  }
  rhs <- delete.response(terms(case$fit))
  model.matrix(rhs, model.frame(rhs, rows, xlev = case$fit$xlevels))
}

risks <- function(case, changes) {
  X <- design_at(case, changes)
  function(b) drop(case$fit$family$linkinv(X %*% b))
}

slopes <- function(case, name) {
  h <- 1e-5 * sd(case$data[[name]])
  shifted <- function(by) design_at(case, setNames(list(function(x) x + by), name))
  X <- design_at(case)
  dX <- (shifted(h) - shifted(-h)) / (2 * h)
  function(b) drop(case$fit$family$mu.eta(X %*% b) * (dX %*% b))
}

# In units of each coefficient's SE, so that one step size suits every term.
gradient <- function(case, f) {
  unit <- sqrt(diag(case$V))
  numDeriv::jacobian(function(u) f(coef(case$fit) + u * unit), 0 * unit, method.args = list(eps = 1e-2)) %*% diag(1 / unit)
}

# Estimate and SE of combine(averages), each average being over the rows in `keep`.
averaged <- function(case, per_row, combine = identity, keep = TRUE) {
  b <- coef(case$fit)
  means <- function(b, w = case$w) sapply(per_row, function(f) weighted.mean(f(b), w * keep))
  outer <- numDeriv::grad(combine, means(b))
  g <- drop(outer %*% gradient(case, means))
  variance <- if (!is.null(case$replicated)) {
    case$replicated(function(b, w) sum(outer * means(b, w)))  # as svycontrast does for a ratio
  } else if (!is.null(case$influence)) {
    spread <- sweep(sapply(per_row, function(f) f(b)), 2, means(b)) %*% outer
    case$total_variance(drop(case$w * keep * spread / sum(case$w * keep) + case$influence %*% g))
  } else g %*% case$V %*% g
  structure(c(combine(means(b)), sqrt(drop(variance))), gradient = g)
}

average <- function(case, var, value, changes, where = NULL, keep = TRUE) {
  x <- averaged(case, list(risks(case, changes)), keep = keep)
  list(var = var, value = value, where = where, expected = with_limits(case, x))
}

contrast <- function(case, var, from, to, where = NULL, keep = TRUE) {
  both <- lapply(list(from, to), function(value) risks(case, setNames(list(value), var)))
  measure <- function(combine) averaged(case, both, combine, keep)
  shift <- design_at(case, setNames(list(to), var)) - design_at(case, setNames(list(from), var))
  limits_and_p <- range_over_ellipse(case, measure, sole_test(case, shift[keep, ]))
  out <- list(var = var, from = from, to = to, where = where, difference = c(measure(diff), limits_and_p(diff)))
  if (case$fit$family$family == "gaussian") return(out)
  ratio <- function(f) c(measure(f)[1], limits_and_p(f))  # estimate, limits, p
  c(out, list(risk_ratio = ratio(function(m) m[2] / m[1]), odds_ratio = ratio(function(m) exp(diff(qlogis(m))))))
}

slope_effect <- function(case, var) {
  shift <- design_at(case, setNames(list(function(x) x + 0.1), var)) - design_at(case)
  list(var = var, change = "per unit", expected = inferred(case, averaged(case, list(slopes(case, var))), sole_test(case, shift)))
}

# One profile: numbers at their weighted means, and each category at its shares.
profile <- function(case, var, value) {
  used <- all.vars(delete.response(terms(case$fit)))
  categories <- intersect(c(names(Filter(is.factor, case$data)), "tries"), used)
  changes <- lapply(case$data[setdiff(used, categories)], weighted.mean, case$w)
  changes[[var]] <- value
  cells <- expand.grid(lapply(case$data[categories], unique))
  shares <- sapply(categories, function(name) sapply(cells[[name]], function(level) weighted.mean(case$data[[name]] == level, case$w)))
  case$data <- cbind(cells, changes)
  x <- drop(apply(shares, 1, prod) %*% design_at(case))
  eta <- sum(x * coef(case$fit))
  g <- case$fit$family$mu.eta(eta) * x
  found <- structure(c(case$fit$family$linkinv(eta), sqrt(drop(g %*% case$V %*% g))), gradient = g)
  list(var = var, value = value, expected = with_limits(case, found))
}
