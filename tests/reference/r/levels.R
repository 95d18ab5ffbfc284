# Ordered outcomes by ordinal's clm and unordered ones by VGAM's vglm, with survey's variances. The
# generated outcomes belong to the rows of generated_people.csv, and are written here too.
suppressMessages({ library(survey); library(splines) })
source("common.R")
source("margins.R")
set.seed(20240614)

lean <- with(people, 0.03 * (age - 46) + 0.6 * smoker + 0.4 * (sex == "Male") + rnorm(18, 0, 0.3)[village])
scale <- c("Disagree", "Neutral", "Agree", "Strongly agree")
outcomes <- data.frame(
  view = cut(lean + rlogis(360), c(-Inf, -0.6, 0.4, 1.5, Inf), scale),
  travel = factor(sapply(lean, function(e) sample(c("Bus", "Car", "Train"), 1, prob = exp(c(0, e, -e / 2)))))
)
write.csv(outcomes, "generated_levels.csv", row.names = FALSE, quote = FALSE)
people <- cbind(people, outcomes)
factors <- read.csv("generated_replicates.csv")[people$village, ]

# Each kind has a `fit`, with its parameters in LOGIT_FIT's order, and the `chances` that they give.
between <- function(below) cbind(below, 1) - cbind(0, below)
ordinal_kind <- function(link) {
  cdf <- if (link == "logit") plogis else pnorm
  list(
    options = paste0("family=ordinal; link=", link), outcome = "view", cdf = cdf,
    asked = list(Neutral = 2, `at least Agree` = 3:4),
    owners = function(X) c(attr(X, "assign")[-1], 0, 0, 0),
    chances = function(X, b) between(cdf(outer(-drop(X[, -1, drop = FALSE] %*% head(b, -3)), tail(b, 3), "+"))),
    fit = function(X, y, w) {
      Z <- X[, -1, drop = FALSE]
      fit <- suppressWarnings(ordinal::clm(if (ncol(Z)) y ~ Z else y ~ 1, weights = w, link = link, gradTol = 1e-10))
      order <- c(seq_len(ncol(Z)) + 3, 1:3)
      list(b = unname(coef(fit)[order]), V = unname(vcov(fit)[order, order]), deviance = -2 * fit$logLik)
    }
  )
}
multinomial_kind <- function(reference) {
  base <- match(reference, levels(people$travel))
  list(
    options = paste0("family=multinomial; reference(travel)=", reference), outcome = "travel",
    asked = list(Car = 2, `Bus or Train` = c(1, 3)),
    owners = function(X) rep(attr(X, "assign"), 2),
    chances = function(X, b) prop.table(exp(X %*% matrix(b, ncol(X)) %*% diag(3)[-base, ]), 1),
    fit = function(X, y, w) {
      fit <- suppressWarnings(VGAM::vglm(y[w > 0] ~ 0 + X[w > 0, , drop = FALSE], VGAM::multinomial(refLevel = base),
                                         weights = w[w > 0], epsilon = 1e-13, maxit = 50, criterion = "coefficients"))
      order <- c(t(matrix(seq_len(2 * ncol(X)), 2)))
      list(b = unname(fit@coefficients[order]), V = unname(VGAM::vcovvlm(fit)[order, order]), deviance = VGAM::deviance(fit))
    }
  )
}

jacobian_at <- function(f, b, unit) numDeriv::jacobian(function(u) c(f(b + u * unit)), 0 * b, method.args = list(eps = 1e-2)) %*% diag(1 / unit)

# Each row's weighted score, and the expected information, from the levels' probabilities alone.
scored <- function(chances, b, unit, y, w) {
  P <- chances(b)
  slopes <- jacobian_at(chances, b, unit) / c(P)
  list(rows = w * slopes[seq_along(y) + length(y) * (as.integer(y) - 1), ], information = crossprod(slopes, w * c(P) * slopes))
}

tested <- function(statistic, count, df = Inf) {
  c(if (is.finite(df)) statistic / count else statistic, count, pf(statistic / count, count, df, lower.tail = FALSE))
}
quadratic <- function(u, V) drop(u %*% solve(V, u))

# The score test of further slopes for these columns at the second and third cuts.
unequal_odds <- function(kind, case, X, y, columns) {
  b <- coef(case$fit)
  own <- seq_along(b)
  Z <- X[, columns, drop = FALSE]
  chances <- function(v) {
    between(kind$cdf(outer(-drop(X[, -1] %*% head(v[own], -3)), tail(v[own], 3), "+") + Z %*% cbind(0, matrix(v[-own], ncol(Z)))))
  }
  unit <- c(sqrt(diag(case$V)) / 10, rep(0.1 / apply(abs(Z), 2, max), 2))
  found <- scored(chances, c(b, numeric(2 * ncol(Z))), unit, y, case$w)
  I <- found$information
  efficient <- rbind(-solve(I[own, own], I[own, -own]), diag(2 * ncol(Z)))
  rows <- found$rows %*% efficient
  statistic <- quadratic(colSums(rows), t(efficient) %*% I %*% efficient)
  if (!is.null(case$of_total)) statistic <- min(statistic, quadratic(colSums(rows), case$of_total(rows)))
  tested(statistic, 2 * ncol(Z), case$df)
}

fitted_case <- function(kind, rhs, data, design, df, sampled) {
  replicated <- inherits(design, "svyrep.design")
  if (!is.null(design)) data <- design$variables
  raw <- if (is.null(design)) rep(1, nrow(data)) else if (replicated) weights(design, "sampling") else weights(design)
  w <- unname(raw / mean(raw))
  frame <- model.frame(rhs, data)
  X <- model.matrix(rhs, frame)
  y <- data[[kind$outcome]]
  fit <- kind$fit(X, y, w)
  case <- list(fit = list(coefficients = fit$b, terms = terms(frame), xlevels = .getXlevels(terms(frame), frame)),
               data = data, V = fit$V, w = w, df = df, deviance = fit$deviance)
  if (replicated) {
    each <- weights(design, "analysis")
    refits <- withReplicates(design, function(w, data) kind$fit(X, y, w / mean(w))$b, return.replicates = TRUE)
    case$V <- matrix(vcov(refits), length(fit$b))
    about <- function(values, whole) svrVar(values, design$scale, design$rscales, mse = TRUE, coef = whole)
    case$of_total <- function(z) about(t(prop.table(each, 2) / prop.table(w)) %*% z, colSums(z))
    if (sampled) case$replicated <- function(statistic) {
      about(sapply(seq_len(ncol(each)), function(r) statistic(refits$replicates[r, ], each[, r])), statistic(fit$b, w))
    }
  } else if (!is.null(design)) {
    case$of_total <- case$total_variance <- function(z) vcov(svytotal(z / raw, design))
    influence <- scored(function(b) kind$chances(X, b), fit$b, sqrt(diag(fit$V)) / 10, y, w)$rows %*% fit$V
    case$V <- unname(case$of_total(influence))
    if (sampled) case$influence <- influence
  }
  case
}

what_ifs <- function(kind, case, levels) {
  chance <- function(X) { force(X); function(b) rowSums(kind$chances(X, b)[, levels, drop = FALSE]) }
  at <- function(...) chance(design_at(case, list(...)))
  delta <- function(f) {
    g <- gradient(case, f)
    cbind(f(coef(case$fit)), sqrt(rowSums(g %*% case$V * g)))
  }
  both <- list(at(sex = "Female"), at(sex = "Male"))
  older <- lapply(c(-1, 1), function(side) at(age = function(x) x + side * 1e-3))
  profile <- design_at(case, list(age = 60, smoker = weighted.mean(case$data$smoker, case$w)))
  X <- design_at(case)
  list(
    sexes = t(sapply(both, function(f) averaged(case, list(f)))),
    older_men = c(averaged(case, both[2], keep = case$data$age > 50)),
    grid = t(sapply(c(30, 60), function(age) averaged(case, list(at(age = age, smoker = 1))))),
    contrasts = t(sapply(c(diff, function(m) m[2] / m[1], function(m) exp(diff(qlogis(m)))), function(f) averaged(case, both, f))),
    slope = c(averaged(case, list(function(b) (older[[2]](b) - older[[1]](b)) / 2e-3))),
    profile = c(delta(chance(t(colSums(profile * prop.table(case$w)))))),
    rows = unname(delta(chance(X[1:3, ]))),
    by_sex = t(sapply(unname(split(seq_len(nrow(X)), case$data$sex)), function(i) {
      seen <- as.integer(case$data[[kind$outcome]]) %in% levels
      c(weighted.mean(seen[i], case$w[i]), weighted.mean(chance(X)(coef(case$fit))[i], case$w[i]))
    }))
  )
}

# What only a true likelihood gives.
likelihoods <- function(kind, case, X, y) {
  owners <- kind$owners(X)
  b <- coef(case$fit)
  deviance <- function(kept) kind$fit(X[, attr(X, "assign") %in% c(0, kept), drop = FALSE], y, case$w)$deviance
  null <- kind$fit(X[, 1, drop = FALSE], y, case$w)
  # The score test uses the observed information, as the SEs do.
  at_null <- replace(0 * b, owners == 0, null$b)
  near_null <- function(u) sum(log(kind$chances(X, at_null + drop(u %*% chol(case$V)))[cbind(seq_along(y), y)]))
  score <- quadratic(numDeriv::grad(near_null, 0 * b), -numDeriv::hessian(near_null, 0 * b, method.args = list(eps = 0.1)))
  terms <- seq_len(max(owners))
  n <- nrow(X)
  cox_snell <- 1 - exp((case$deviance - null$deviance) / n)
  list(
    ratios = lapply(terms, function(k) tested(deviance(terms[-k]) - case$deviance, sum(owners == k))),
    statistics = list(
      N = n, `-2 log L` = case$deviance, AIC = case$deviance + 2 * length(b), SC = case$deviance + log(n) * length(b),
      `Likelihood-ratio test` = null$deviance - case$deviance, `Score test` = score,
      `Wald test` = quadratic(b[owners > 0], case$V[owners > 0, owners > 0]), `McFadden R²` = 1 - case$deviance / null$deviance,
      `Cox-Snell R²` = cox_snell, `Nagelkerke R²` = cox_snell / (1 - exp(-null$deviance / n))
    )
  )
}

results <- list()
record <- function(name, kind, options = "", design = NULL, df = Inf, sampled = TRUE, data = people,
                   rhs = ~ age + sex + smoker + I(age^2) + sex:smoker, model = "age + sex + smoker + age^2 + sex:smoker") {
  case <- fitted_case(kind, rhs, data, design, df, sampled)
  X <- design_at(case)
  y <- case$data[[kind$outcome]]
  b <- coef(case$fit)
  owners <- kind$owners(X)
  terms <- seq_len(max(owners))
  results[[name]] <<- c(list(
    model = paste(kind$outcome, "~", model), options = paste(c(kind$options, options[options != ""]), collapse = "; "),
    coefficients = cbind(b, sqrt(diag(case$V)), deparse.level = 0),
    wald = lapply(terms, function(k) tested(quadratic(b[owners == k], case$V[owners == k, owners == k]), sum(owners == k), df)),
    unequal = if (!is.null(kind$cdf)) lapply(terms, function(k) unequal_odds(kind, case, X, y, attr(X, "assign") == k)),
    what_ifs = lapply(kind$asked, function(levels) what_ifs(kind, case, levels))
  ), if (is.null(design)) likelihoods(kind, case, X, y))
  invisible(case)
}

unweighted <- function(ids) svydesign(ids, weights = rep(1, 360), data = people)
full <- svydesign(~unit, strata = ~stratum, weights = ~wt, fpc = ~villages, data = people, nest = TRUE)
FULL <- "weights=wt; strata=stratum; psu=unit; fpc=villages"
replicates <- function(prefix, ...) {
  svrepdesign(data = people, repweights = factors[grep(paste0("^", prefix), names(factors))] * people$wt, weights = ~wt, mse = TRUE, ...)
}
kinds <- list(ordinal = ordinal_kind("logit"), probit = ordinal_kind("probit"), multinomial = multinomial_kind("Bus"),
              `against Train` = multinomial_kind("Train"))
for (name in names(kinds)) {
  add <- function(label, ...) record(paste0(name, ", ", label), kinds[[name]], ...)
  add("plain")
  surveyed <- add("survey", FULL, full, degf(full))
  if (name == "ordinal") {  # svyolr's optimiser and its numerical Hessian stop short of our precision
    peer <- svyolr(view ~ age + sex + smoker + I((age - 46)^2 / 100) + sex:smoker, full)
    same <- c(2, 3, 5)
    stopifnot(all.equal(unname(coef(peer)[same]), coef(surveyed$fit)[same], 1e-3),
              all.equal(unname(vcov(peer)[same, same]), surveyed$V[same, same], 1e-3))
  }
  if (name %in% c("probit", "against Train")) next
  add("spline", rhs = ~ ns(age, df = 3) + sex + smoker, model = "spline(age, 3) + sex + smoker")
  add("counts", "counts=copies", data = people[rep(1:360, people$copies), ])
  add("weights", "weights=wt", svydesign(~1, weights = ~wt, data = people), 359)
  add("robust", "se=robust", unweighted(~1), sampled = FALSE)
  add("robust, sampled", "se=robust; covariates=sampled", unweighted(~1))
  add("clusters", "cluster=village", unweighted(~village), 17)
  add("survey, fixed", paste0(FULL, "; covariates=fixed"), full, degf(full), sampled = FALSE)
  add("subpopulation", paste0(FULL, "; subpop=tries > 1"), subset(full, tries > 1), degf(full))
  add("jackknife", "weights=wt; replicates={jk}; replicate type=jk1", replicates("jk", type = "JK1", scale = 17 / 18), 17)
  add("fay, fixed", "weights=wt; replicates={fay}; replicate type=fay; fay=0.3; covariates=fixed",
      replicates("fay", type = "Fay", rho = 0.3), 11, sampled = FALSE)
}

path <- function(fit) list(dropped = I(sub("- ", "", fit$anova$Step[-1])), aic = fit$anova$AIC)
results$steps <- list(
  ordinal = path(step(ordinal::clm(view ~ age + sex + smoker + region + noise, data = people), trace = 0)),
  multinomial = path(MASS::stepAIC(nnet::multinom(travel ~ age + sex + smoker + region + noise, people, reltol = 1e-15, trace = FALSE), trace = 0))
)
freeze(results, "levels")
