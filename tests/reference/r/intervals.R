# The intervals of docs/methods.md, by brute force: n × n matrices and a search round the ellipse. Beside what
# margins.R needs, a sandwich `case` holds `form`, the matrix P over rows for which the variance estimate is
# t'Pt, and `unit` where rows come in clusters. Fits that are weighted hold `fit_weights`. Firth's
# hold `profile_z`, the signed root of the penalised likelihood-ratio statistic for a combination of coefficients.

# What the evidence for every estimate of one fit shares.
with_working_model <- function(case) {
  fit <- case$fit
  X <- model.matrix(fit)
  mu <- fitted(fit)
  V <- fit$family$variance(mu)
  W <- fit$family$mu.eta(fit$linear.predictors)^2 / V
  w <- if (is.null(case$fit_weights)) rep(1, nrow(X)) else case$fit_weights
  case$loadings <- X %*% solve(crossprod(X, X * w * W))
  case$spread <- w * sqrt(W)
  case$skews <- switch(sub("quasi", "", fit$family$family), binomial = (1 - 2 * mu) / sqrt(V), poisson = 1 / sqrt(V), 0)
  if (is.null(case$form)) return(case)
  case$correlations <- diag(nrow(X))
  if (!is.null(case$unit)) {
    r <- (fit$y - mu) / sqrt(V)
    pairs <- outer(case$unit, case$unit, "==") - case$correlations
    case$correlations <- case$correlations + pairs * max(0, sum(pairs * outer(r, r)) / sum(pairs) / mean(r^2))
  }
  residual_maker <- diag(nrow(X)) - (case$loadings * sqrt(W)) %*% t(X * case$spread)
  case$of_residuals <- residual_maker %*% case$correlations %*% t(residual_maker)
  case
}

# Degrees of freedom, and the factors on the SE below and above an estimate that has this gradient.
evidence <- function(case, g) {
  f <- drop(case$loadings %*% g) * case$spread
  df <- case$df
  scale <- 1
  if (!is.null(case$form)) {
    form <- case$form * outer(f, f)
    seen <- form %*% case$of_residuals
    target <- if (is.null(case$replicates)) sum(form * case$correlations) else sum(f^2)
    thin_df <- min(df, sum(diag(seen))^2 / sum(seen * t(seen)))
    thin_scale <- max(1, sqrt(target / sum(diag(seen))))
    if (2 * pt(-qt(0.975, df) / thin_scale, thin_df) > 0.065) {
      df <- thin_df
      scale <- thin_scale
    }
  }
  skew <- sum(f^3 * case$skews) / sum(f^2)^1.5
  if (abs(skew) <= 0.5) skew <- 0
  list(df = df, scale = scale, stretch = scale * (1 + pmax(0, c(skew, -skew)) / 2))
}

critical <- function(case, found) qt(1 - (1 - case$level) / 2, found$df)

test_of <- function(case, x, z = x[1] / x[2]) {
  found <- evidence(case, attr(x, "gradient"))
  c(found, z = z, p = 2 * pt(-abs(z) / found$stretch[1 + (z < 0)], found$df))
}

combination <- function(case, k) structure(c(sum(k * coef(case$fit)), sqrt(drop(k %*% case$V %*% k))), gradient = k)

# The test of one combination of coefficients, when every row of `shift` is a multiple of it, of one sign.
sole_test <- function(case, shift) {
  parts <- svd(shift, nu = 1, nv = 1)
  multiples <- zapsmall(parts$u)
  if (parts$d[2] < 1e-8 * parts$d[1] && !(any(multiples > 0) && any(multiples < 0))) {
    k <- drop(parts$v) * sign(sum(multiples))
    if (is.null(case$profile_z)) test_of(case, combination(case, k)) else test_of(case, combination(case, k), case$profile_z(k))
  }
}

# Estimate, SE, limits and p of an effect.
inferred <- function(case, x, test = NULL) {
  if (is.null(test)) test <- test_of(case, x)
  reach <- critical(case, test) * test$stretch
  near <- 1 + (x[1] < 0)
  part <- min(1, reach[near] / abs(test$z))
  errors <- replace(c(x[2], x[2]), near, 1 / weighted.mean(c(1 / x[2], test$z / x[1]), c(1 - part, part)))
  unname(c(x, x[1] + c(-1, 1) * reach * errors, test$p))
}

with_limits <- function(case, x) {
  found <- evidence(case, attr(x, "gradient"))
  margins <- c(-1, 1) * critical(case, found) * found$stretch * x[2]
  if (case$fit$family$family == "gaussian") return(c(x, x[1] + margins))
  c(x, plogis(qlogis(x[1]) + margins / (x[1] * (1 - x[1]))))
}

# The range of f(m0, m1) over the two averages' ellipse. `measure` gives any function of them with its SE.
range_over_ellipse <- function(case, measure, test) {
  link <- make.link(if (case$fit$family$link %in% c("log", "identity")) case$fit$family$link else "logit")
  first <- measure(function(m) link$linkfun(m[1]))
  second <- measure(function(m) link$linkfun(m[2]))
  gap <- measure(function(m) diff(link$linkfun(m)))
  if (is.null(test)) test <- test_of(case, gap)
  ends <- inferred(case, gap, test)[3:4] - gap[1]
  covariance <- (second[2]^2 - first[2]^2 - gap[2]^2) / 2
  across <- critical(case, test) * test$scale * sqrt(first[2]^2 - covariance^2 / gap[2]^2)
  at <- function(angle) {
    shift <- abs(cos(angle)) * ends[1 + (cos(angle) > 0)]
    link$linkinv(first[1] + shift * covariance / gap[2]^2 + across * sin(angle) + c(0, gap[1] + shift))
  }
  function(f) {
    extreme <- function(sign) {
      height <- function(angle) sign * f(at(angle))
      angles <- seq(0, 2 * pi, length.out = 721)
      sign * optimize(height, angles[which.min(sapply(angles, height))] + c(-0.01, 0.01), tol = 1e-10)$objective
    }
    c(extreme(1), extreme(-1), test$p)
  }
}

# Wald's statistic, with a p in which each of the nearest uncorrelated contrasts counts as its evidence allows.
joint_test <- function(case, term) {
  columns <- which(attr(model.matrix(case$fit), "assign") %in% match(term, labels(terms(case$fit))))
  b <- coef(case$fit)[columns]
  V <- case$V[columns, columns, drop = FALSE]
  q <- length(b)
  wald <- drop(b %*% solve(V, b))
  parts <- eigen(cov2cor(V))
  contrasts <- parts$vectors %*% (t(parts$vectors) / sqrt(parts$values)) %*% diag(1 / sqrt(diag(V)), q)
  p <- apply(contrasts, 1, function(k) test_of(case, combination(case, replace(0 * coef(case$fit), columns, k)))$p)
  list(term = term, statistic = if (is.finite(case$df)) wald / q else wald, df = q,
       p = pf(sum(qt(p / 2, case$df)^2) / q, q, case$df, lower.tail = FALSE))
}
