# Every kind of fit, beside the model and options that ask logit_xl for it.
suppressMessages({ library(survey); library(sandwich); library(splines) })
source("common.R")
source("margins.R")
source("intervals.R")
source("fits.R")

factors <- read.csv("generated_replicates.csv")
replicated <- function(prefix, type, ...) {
  each <- factors[match(people$village, factors$village), grep(paste0("^", prefix), names(factors))]
  design <- suppressWarnings(svrepdesign(
    data = people, weights = ~wt, repweights = each * people$wt, type = type, mse = TRUE, combined.weights = TRUE, ...
  ))
  design$degf <- if (type == "JKn") 18 - 5 else ncol(each) - 1
  design
}

results <- list()
record <- function(name, model, options, case) {
  case <- with_working_model(case)
  b <- coef(case$fit)
  sexes <- contrast(case, "sex", "Female", "Male")
  rows <- case$data
  age <- intersect(c("age", "gappy"), all.vars(formula(case$fit)))
  set_age <- function(value) setNames(list(value), age)
  older_men <- rows$sex == "Male" & rows$age >= 50
  results[[name]] <<- list(
    model = model, options = options, level = 100 * case$level, df = if (is.finite(case$df)) case$df,
    terms = term_labels(names(b)),
    coefficients = t(apply(diag(length(b)), 1, function(k) inferred(case, combination(case, k)))),
    test = joint_test(case, if ("region" %in% labels(terms(case$fit))) "region" else "sex"),
    averages = list(
      average(case, age, 60, set_age(60)),
      average(case, "sex", "Male", list(sex = "Male")),
      average(case, age, "up 10%", set_age(function(x) 1.1 * x)),
      average(case, age, "at most 40", set_age(function(x) pmin(x, 40))),
      average(case, c(age, "sex"), list(list(30, "Female")), c(set_age(30), sex = "Female")),
      average(case, age, "down 2", set_age(function(x) x - 2), "sex = Male and age >= 50", older_men)
    ),
    contrasts = list(sexes, contrast(case, age, 40, 65, "sex = Male and age >= 50", older_men)),
    effects = list(slope_effect(case, age), list(var = "sex", change = "Male vs Female", expected = sexes$difference)),
    profile = profile(case, age, 55)
  )
}

main <- ill ~ age + sex + region + smoker
MAIN <- "ill ~ age + sex + region + smoker"
small <- ill ~ age + sex
SMALL <- "ill ~ age + sex"
curved <- ill ~ age * sex + I(age^2) + log(income) + region
CURVED <- "ill ~ age*sex + age^2 + log(income) + region"

record("plain", MAIN, "", plain(main))
record("level 90", MAIN, "level=90", plain(main, level = 0.9))
record("square, log and interaction", CURVED, "", plain(curved))
record("two categories crossed", "ill ~ age + sex + region*factor(smoker) + sqrt(income)", "", local({
  case <- plain(ill ~ age + sex + region * smoker + sqrt(income), data = transform(people, smoker = factor(smoker)))
  names(case$fit$coefficients) <- sub("smoker", "factor(smoker)", names(coef(case$fit)))
  case
}))
record("three-way product", "ill ~ age*sex*smoker", "", plain(ill ~ age * sex * smoker))
record("slopes with no main effect", "ill ~ sex + age:region", "", plain(ill ~ sex + age:region))
record("numbers as a factor", "ill ~ age + sex + factor(tries)", "", plain(ill ~ age + sex + factor(tries)))
record("spline", "ill ~ spline(age, 4) + sex + region", "", plain(ill ~ ns(age, df = 4) + sex + region))
record("spline by sex", "ill ~ spline(age, 3)*sex + region", "", plain(ill ~ ns(age, df = 3) * sex + region))
record("outcome condition", "score >= 45 ~ age + sex", "", plain(score >= 45 ~ age + sex))
record("event", SMALL, "event=0", plain(1 - ill ~ age + sex))
record("reference level", MAIN, "reference(region)=South",
       plain(main, data = transform(people, region = relevel(region, "South"))))
record("average weights", MAIN, "average weights=wt", plain(main, w = people$wt))

record("probit", CURVED, "link=probit", plain(curved, binomial("probit")))
record("cloglog", CURVED, "link=cloglog", plain(curved, binomial("cloglog")))
record("log-binomial", SMALL, "link=log", plain(small, binomial("log"), start = c(-1, 0, 0)))
record("linear-binomial", SMALL, "link=identity", plain(small, binomial("identity"), start = c(0.3, 0, 0)))
record("log-Poisson", SMALL, "family=poisson; link=log", sandwiched(plain(small, poisson())))
record("linear-Poisson", SMALL, "family=poisson; link=identity",
       sandwiched(plain(small, poisson("identity"), start = c(0.3, 0, 0))))

copied <- people[rep(seq_len(nrow(people)), people$copies), ]
tried <- people[rep(seq_len(nrow(people)), people$tries), ]
tried$hits <- as.numeric(sequence(people$tries) <= tried$hits)
record("counts", CURVED, "counts=copies", plain(curved, data = copied))
record("counts, spline", "ill ~ spline(age, 3) + sex", "counts=copies", plain(ill ~ ns(age, df = 3) + sex, data = copied))
record("counts, robust", MAIN, "counts=copies; se=robust", sandwiched(plain(main, data = copied)))
record("counts, cluster", MAIN, "counts=copies; cluster=village", sandwiched(plain(main, data = copied), "village"))
record("trials", "hits ~ age + sex + region", "trials=tries; se=model", plain(hits ~ age + sex + region, data = tried))
record("trials, cluster", "hits ~ age + sex", "trials=tries; cluster=village",
       sandwiched(plain(hits ~ age + sex, data = tried), "village"))
record("robust", CURVED, "se=robust", sandwiched(plain(curved)))
record("robust, sampled", MAIN, "se=robust; covariates=sampled", sandwiched(plain(main), sampled = TRUE))
record("robust, probit", MAIN, "se=robust; link=probit", sandwiched(plain(main, binomial("probit"))))
record("cluster", CURVED, "cluster=village", sandwiched(plain(curved), "village"))
record("cluster, fixed", MAIN, "cluster=village; covariates=fixed", sandwiched(plain(main), "village", FALSE))
record("linear, robust", "score ~ age + sex + region", "family=gaussian; se=robust",
       as_regress(plain(score ~ age + sex + region, gaussian())))
record("linear, cluster", "score ~ age + sex + region", "family=gaussian; cluster=village; covariates=fixed",
       as_regress(plain(score ~ age + sex + region, gaussian()), "village"))
record("cluster, log-Poisson", SMALL, "cluster=village; family=poisson; link=log",
       sandwiched(plain(small, poisson()), "village"))

design <- function(ids, ...) svydesign(ids, weights = ~wt, data = people, nest = TRUE, ...)
full <- design(~unit, strata = ~stratum)
FULL <- "weights=wt; strata=stratum; psu=unit"
with_full <- function(more) paste0(FULL, "; ", more)
record("weights", CURVED, "weights=wt", surveyed(curved, design(~1)))
record("weights, fixed", MAIN, "weights=wt; covariates=fixed", surveyed(main, design(~1), sampled = FALSE))
record("weights, cluster", MAIN, "weights=wt; cluster=village", surveyed(main, design(~village)))
record("PSUs, no weights", MAIN, "psu=village", surveyed(main, svydesign(~village, weights = rep(1, 360), data = people)))
record("strata", MAIN, "weights=wt; strata=stratum", surveyed(main, design(~1, strata = ~stratum)))
record("strata, fpc", MAIN, "weights=wt; strata=stratum; fpc=residents",
       surveyed(main, design(~1, strata = ~stratum, fpc = ~residents)))
record("strata, PSUs", CURVED, FULL, surveyed(curved, full))
record("strata, PSUs, fixed", MAIN, with_full("covariates=fixed"), surveyed(main, full, sampled = FALSE))
record("strata, PSUs, fpc", MAIN, with_full("fpc=villages"), surveyed(main, design(~unit, strata = ~stratum, fpc = ~villages)))
record("survey, probit", MAIN, with_full("link=probit"), surveyed(main, full, quasibinomial("probit")))
record("survey, log-Poisson", SMALL, with_full("family=poisson; link=log"), surveyed(small, full, quasipoisson()))
record("survey, linear", "score ~ age*sex + region", with_full("family=gaussian"),
       surveyed(score ~ age * sex + region, full, gaussian()))
record("subpopulation", SMALL, with_full("subpop=smoker = 0"), surveyed(small, full, keep = people$smoker == 0))
record("subpopulation that empties PSUs", MAIN, with_full("subpop=village >= 7"),
       surveyed(main, full, keep = people$village >= 7))
record("subpopulation within two strata", SMALL, with_full("subpop=stratum <= 2"),
       surveyed(small, full, keep = people$stratum <= 2))
record("subpopulation, weights alone", SMALL, "weights=wt; subpop=smoker = 0",
       surveyed(small, design(~1), keep = people$smoker == 0))
record("rows left out keep the design", "ill ~ gappy + sex", FULL, surveyed(ill ~ gappy + sex, full))
record("a PSU drawn with certainty", MAIN, "weights=wt; strata=lone; psu=village; fpc=lone_villages",
       surveyed(main, design(~village, strata = ~lone, fpc = ~lone_villages)))
for (rule in c("adjust", "average", "certainty")) {
  options(survey.lonely.psu = rule)
  record(paste("lonely PSU,", rule), MAIN, paste0("weights=wt; strata=lone; psu=village; lonely psu=", rule),
         surveyed(main, design(~village, strata = ~lone)))
  record(paste("lonely PSU in a subpopulation, fpc,", rule), SMALL,
         paste0("weights=wt; strata=lone; psu=village; fpc=villages; subpop=smoker = 0; lonely psu=", rule),
         surveyed(small, design(~village, strata = ~lone, fpc = ~villages), keep = people$smoker == 0))
}

# The tests write each {prefix} out as that list of columns.
replicates <- function(prefix, more) sprintf("weights=wt; replicates={%s}; replicate type=%s", prefix, more)
in_stratum <- c(4, 3, 2, 5, 4)
record("jk1", MAIN, replicates("jk", "jk1"), surveyed(main, replicated("jk", "JK1", scale = 17 / 18)))
record("jkn", MAIN, replicates("jn", "jkn; strata=stratum; psu=unit"),
       surveyed(main, replicated("jn", "JKn", scale = 1, rscales = rep(1 - 1 / in_stratum, in_stratum))))
record("brr", MAIN, replicates("brr", "brr"), surveyed(main, replicated("brr", "BRR")))
record("fay", CURVED, replicates("fay", "fay; fay=0.3"), surveyed(curved, replicated("fay", "Fay", rho = 0.3)))
record("sdr", MAIN, replicates("sdr", "sdr"), surveyed(main, replicated("sdr", "successive-difference")))
record("brr, fixed", MAIN, replicates("brr", "brr; covariates=fixed"), surveyed(main, replicated("brr", "BRR"), sampled = FALSE))
record("fay, subpopulation", SMALL, replicates("fay", "fay; fay=0.3; subpop=smoker = 0"),
       surveyed(small, replicated("fay", "Fay", rho = 0.3), keep = people$smoker == 0))
record("jkn, subpopulation within two strata", SMALL, replicates("jn", "jkn; strata=stratum; psu=unit; subpop=stratum <= 2"),
       surveyed(small, replicated("jn", "JKn", scale = 1, rscales = rep(1 - 1 / in_stratum, in_stratum)), keep = people$stratum <= 2))
record("sdr, linear", "score ~ age + sex", replicates("sdr", "sdr; family=gaussian"),
       surveyed(score ~ age + sex, replicated("sdr", "successive-difference"), gaussian()))

freeze(results, "estimators")
