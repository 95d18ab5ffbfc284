# The peers in R. The function named first is timed on the csv file named second, after a warm-up.
rows <- read.csv(commandArgs(TRUE)[2])
model <- reformulate(grep("^x", names(rows), value = TRUE), "y")

# A fit, and two linearised average probabilities.
survey <- function(rows) {
  suppressMessages(library(survey))
  design <- svydesign(~psu, strata = ~stratum, weights = ~wt, data = rows)
  fit <- svyglm(model, design, family = quasibinomial())
  pull <- (model.matrix(fit) * fit$prior.weights * (rows$y - fitted(fit))) %*% fit$naive.cov
  share <- rows$wt / sum(rows$wt)
  margins <- sapply(0:1, function(value) {
    x <- model.matrix(fit)
    x[, "x4"] <- value
    p <- drop(plogis(x %*% coef(fit)))
    average <- sum(share * p)
    influence <- share * (p - average) + pull %*% crossprod(x, share * p * (1 - p))
    c(average, SE(svytotal(influence / rows$wt, design)))
  })
  list(coef(fit), SE(fit), margins[1, ], margins[2, ])
}

# The slopes and their SEs.
ordinal <- function(rows) {
  fit <- rms::orm(model, rows, eps = 1e-6)
  slopes <- all.vars(model)[-1]
  list(coef(fit)[slopes], sqrt(diag(vcov(fit)))[slopes])
}

imputed <- function(rows) {
  copies <- mice::complete(mice::mice(rows, m = 20, printFlag = FALSE, seed = 1), "all")
  pooled <- summary(mice::pool(lapply(copies, function(copy) glm(model, binomial(), copy))))
  list(pooled$estimate, pooled$std.error)
}

work <- get(commandArgs(TRUE)[1])
invisible(work(head(rows, 2000)))
seconds <- system.time(answers <- work(rows))[["elapsed"]]
cat(jsonlite::toJSON(list(1000 * seconds, lapply(answers, unname)), digits = NA, auto_unbox = TRUE))
