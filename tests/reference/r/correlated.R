# Exchangeable GEE by geepack's geeglm, on generated visits in no order. It writes their data too.
# Every SE has the factor G / (G - 1), and every test G - 1 degrees of freedom.
suppressMessages(library(geepack))
source("common.R")
source("margins.R")
set.seed(20240613)

sizes <- c(rep(1, 10), sample(2:9, 66, replace = TRUE), 20, 25, 40, 60)
clinic <- sample(rep(seq_along(sizes), sizes))
n <- length(clinic)
visits <- data.frame(
  clinic = sprintf("C%02d", clinic), age = round(runif(n, 20, 75)), treated = rbinom(80, 1, 0.5)[clinic],
  sex = factor(sample(c("Female", "Male"), n, replace = TRUE)),
  region = factor(sample(c("East", "North", "South"), n, replace = TRUE))
)
eta <- with(visits, -1.6 + 0.015 * age + 0.4 * (sex == "Male") - 0.5 * treated + c(0, 0.3, -0.2)[region]) + rnorm(80)[clinic]
visits <- transform(visits, ill = rbinom(n, 1, plogis(eta)), score = round(50 + 6 * eta + rnorm(n, 0, 7), 1))
write.csv(visits, "generated_visits.csv", row.names = FALSE, quote = FALSE)
visits <- visits[order(visits$clinic), ]  # geeglm takes each run of rows for a cluster
visits$id <- as.integer(factor(visits$clinic))
G <- length(sizes)

correlated <- function(model, options, family) {
  formula <- as.formula(model)
  fit <- do.call(geeglm, list(formula, family, visits, id = visits$id, corstr = "exchangeable",
                              control = geese.control(epsilon = 1e-12, maxit = 200)))
  b <- coef(fit)
  V <- vcov(fit) * G / (G - 1)
  se <- sqrt(diag(V))
  # geepack's influence for each cluster, shared evenly among its rows.
  influence <- t(fit$geese$infls[seq_along(b), ])[visits$id, ] / tabulate(visits$id)[visits$id]
  fixed <- list(fit = fit, data = visits, V = V, w = rep(1, n))
  sampled <- c(fixed, list(influence = influence, total_variance = function(u) G * var(rowsum(u, visits$id))))
  both <- function(changes, combine = identity) {
    each <- function(case) c(averaged(case, lapply(changes, risks, case = case), combine))
    list(sampled = each(sampled), fixed = each(fixed))
  }
  f_test <- function(j) {
    statistic <- drop(b[j] %*% solve(V[j, j], b[j])) / length(j)
    c(statistic, length(j), pf(statistic, length(j), G - 1, lower.tail = FALSE))
  }
  terms <- labels(terms(formula))
  reach <- qt(0.975, G - 1) * se
  list(
    model = model, options = options, rows = n, clusters = G, correlation = unname(fit$geese$alpha),
    terms = term_labels(names(b)), coefficients = unname(cbind(b, se, b - reach, b + reach, 2 * pt(-abs(b / se), G - 1))),
    wald = f_test(2:length(b)),
    tests = setNames(lapply(seq_along(terms), function(k) f_test(which(attr(model.matrix(formula, visits), "assign") == k))), terms),
    fitted = drop(fitted(fit))[match(1:5, rownames(visits))],
    averages = list(c(list(var = "age", value = 60), both(list(list(age = 60))))),
    differences = list(
      c(list(var = "sex", from = "Female", to = "Male"), both(list(list(sex = "Female"), list(sex = "Male")), diff)),
      c(list(var = "treated", from = 0, to = 1), both(list(list(treated = 0), list(treated = 1)), diff))
    )
  )
}

ILL <- "ill ~ age + sex + treated + region"
freeze(list(
  logit = correlated(ILL, "cluster=clinic", binomial()),
  probit = correlated(ILL, "cluster=clinic; link=probit", binomial("probit")),
  cloglog = correlated(ILL, "cluster=clinic; link=cloglog", binomial("cloglog")),
  `log-binomial` = correlated(ILL, "cluster=clinic; link=log", binomial("log")),
  `linear-binomial` = correlated(ILL, "cluster=clinic; link=identity", binomial("identity")),
  `log-Poisson` = correlated(ILL, "cluster=clinic; family=poisson; link=log", poisson()),
  linear = correlated("score ~ age + sex + treated + region", "cluster=clinic; family=gaussian", gaussian())
), "correlated")
