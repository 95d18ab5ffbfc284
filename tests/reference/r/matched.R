# Conditional logits by survival's clogit, on generated sets of several shapes. It writes their data too.
suppressMessages(library(survival))
source("common.R")
set.seed(20240612)

n <- 480
rows <- data.frame(
  dose = round(rexp(n, 0.2), 1), income = round(exp(rnorm(n, 10.3, 0.5))), smoker = rbinom(n, 1, 0.35),
  region = factor(sample(c("East", "North", "South"), n, replace = TRUE)),
  pair = sample(rep(1:240, 2)), quartet = sample(rep(1:120, 4)),
  clinic = sprintf("C%02d", sample(60, n, replace = TRUE, prob = (1:60)^1.5)), town = sample(3, n, replace = TRUE)
)
rows$age <- sample(30:70, 120, replace = TRUE)[rows$quartet]  # on which the quartets are matched
rows$onset <- rows$age - rows$dose
eta <- with(rows, 0.1 * dose + 0.7 * smoker - income / 5e4 + c(0, 0.5, -0.3)[region])
one_case <- function(set) ave(eta, set, FUN = function(e) drop(rmultinom(1, 1, exp(e))))
rows <- transform(rows, pair_case = one_case(pair), quartet_case = one_case(quartet),
                  ill = rbinom(n, 1, plogis(eta + rnorm(60)[factor(clinic)])))
rows$gappy <- replace(rows$dose, sample(n, 40), NA)
write.csv(rows, "generated_sets.csv", row.names = FALSE, quote = FALSE, na = "")

matched <- function(model, set) {
  formula <- as.formula(model)
  used <- na.omit(rows[c(all.vars(formula), set)])
  used <- used[ave(used[[1]], used[[set]], FUN = function(y) length(unique(y))) == 2, ]
  used$set <- used[[set]]
  exact <- function(terms) {
    clogit(reformulate(c(terms, "strata(set)"), formula[[2]]), used, method = "exact", eps = 1e-12, toler.chol = 1e-13)
  }
  terms <- labels(terms(formula))
  fit <- exact(terms)
  known <- !is.na(coef(fit))
  b <- coef(fit)[known]
  V <- vcov(fit)[known, known, drop = FALSE]
  se <- sqrt(diag(V))
  chi_square <- function(statistic, df) c(statistic, df, pchisq(statistic, df, lower.tail = FALSE))
  wald <- function(j) chi_square(drop(b[j] %*% solve(V[j, j], b[j])), length(j))
  test <- function(term) {
    j <- intersect(names(b), names(known)[fit$assign[[term]]])
    without <- if (length(terms) > 1) exact(setdiff(terms, term))$loglik[2] else fit$loglik[1]
    if (length(j)) list(wald = wald(j), ratio = chi_square(2 * (fit$loglik[2] - without), length(j)))
  }
  list(
    model = model, matched = set, rows = nrow(used), sets = length(unique(used$set)), events = sum(used[[1]]),
    terms = I(term_labels(names(b))), redundant = I(term_labels(names(known)[!known])),
    coefficients = unname(cbind(b, se, b - qnorm(0.975) * se, b + qnorm(0.975) * se, 2 * pnorm(-abs(b / se)))),
    log_likelihood = fit$loglik[2], null_log_likelihood = fit$loglik[1], aic = 2 * (length(b) - fit$loglik[2]),
    ratio = chi_square(2 * diff(fit$loglik), length(b)), score = chi_square(fit$score, length(b)), wald = wald(names(b)),
    tests = Filter(length, setNames(lapply(terms, test), terms))
  )
}

freeze(list(
  `1:1` = matched("pair_case ~ dose + income + smoker + region", "pair"),
  `1:1, one term` = matched("pair_case ~ smoker", "pair"),
  `1:1, broken pairs` = matched("pair_case ~ gappy + smoker", "pair"),
  `1:3` = matched("quartet_case ~ dose + log(income) + smoker + region", "quartet"),
  `1:3, matching variable` = matched("quartet_case ~ age + dose + smoker + age:smoker", "quartet"),
  `n:m` = matched("ill ~ dose + income + smoker + region", "clinic"),
  `large sets` = matched("ill ~ dose + smoker", "town")
), "matched")
