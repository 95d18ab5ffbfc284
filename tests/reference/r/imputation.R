# Generated data: 800 made-up people, with blanks that depend on the outcome and on complete predictors.
# Then mice's pooled coefficients and average probabilities for them.
source("common.R")
suppressMessages(library(mice))
set.seed(20240915)
n <- 800
copies <- 200
age <- pmin(85, pmax(18, round(rnorm(n, 46, 14))))
sex <- sample(c("Female", "Male"), n, replace = TRUE)
older <- (age - 46) / 14
bmi <- round(26 + 1.4 * older + 1.2 * (sex == "Male") + rnorm(n, 0, 3.5), 1)
smoker <- rbinom(n, 1, plogis(-0.8 - 0.5 * older + 0.4 * (sex == "Male")))
regions <- c("East", "North", "South", "West")
region <- sapply(older, function(x) sample(regions, 1, prob = exp(c(0, -0.4, 0.5, 0.2) * x)))
ill <- rbinom(n, 1, plogis(-1 + 0.4 * older + 0.3 * (sex == "Male") + 0.12 * (bmi - 26) + 0.8 * smoker +
  c(East = 0, North = 0.6, South = -0.5, West = 0.1)[region]))
bmi[runif(n) < plogis(-1.7 + 1.1 * ill + 0.5 * older)] <- NA
smoker[runif(n) < plogis(-2 + 1.3 * ill * (sex == "Male"))] <- NA
region[runif(n) < plogis(-2.1 + 0.8 * ill - 0.4 * older)] <- NA
write.csv(data.frame(ill, age, sex, bmi, smoker, region), "generated_blanks.csv",
  row.names = FALSE, quote = FALSE, na = "")

blanks <- read.csv("generated_blanks.csv", stringsAsFactors = TRUE, na.strings = "")
model <- "ill ~ age + sex + bmi + smoker + region"
completed <- complete(mice(blanks, m = copies, maxit = 10, printFlag = FALSE), "all")
fits <- lapply(completed, function(data) glm(as.formula(model), binomial(), data, control = tight))
terms <- pool(fits)$pooled

# An average probability and its gradient, with the covariates fixed.
average <- function(fit, setting) {
  data <- fit$data
  for (name in names(setting)) data[[name]][] <- setting[[name]]
  x <- model.matrix(formula(fit), data)
  p <- drop(plogis(x %*% coef(fit)))
  c(mean(p), colMeans(x * p * (1 - p)))
}
rubin <- function(estimand) {
  each <- sapply(fits, function(fit) {
    found <- estimand(fit)
    c(found[1], found[-1] %*% vcov(fit) %*% found[-1])
  })
  pooled <- pool.scalar(each[1, ], each[2, ], n = n, k = nrow(terms))
  list(estimate = pooled$qbar, se = sqrt(pooled$t), fmi = pooled$fmi, df = pooled$df)
}
settings <- list(list(smoker = 0), list(smoker = 1), list(bmi = 22), list(bmi = 30), list(region = "North"),
  list(sex = "Male"))
dropped <- glm(as.formula(model), binomial(), blanks, control = tight)

freeze(list(
  model = model, copies = copies, df_complete = n - nrow(terms), blanks = as.list(colSums(is.na(blanks))),
  coefficients = with(terms, list(
    term = term_labels(as.character(term)), estimate = estimate, se = sqrt(t), fmi = fmi, df = df
  )),
  averages = lapply(settings, function(one) {
    c(list(column = names(one), value = one[[1]]), rubin(function(fit) average(fit, one)))
  }),
  difference = c(
    list(column = "smoker", from = 0, to = 1),
    rubin(function(fit) average(fit, list(smoker = 1)) - average(fit, list(smoker = 0)))
  ),
  complete_rows = list(rows = nobs(dropped), estimate = unname(coef(dropped)))
), "imputation")
