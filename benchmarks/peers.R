# Prints the seconds that one peer takes on a CSV file, for two scores: Rscript peers.R NAME FILE
suppressMessages({library(survival); library(prodlim); library(pec); library(riskRegression)})
arguments <- commandArgs(trailingOnly = TRUE)
d <- read.csv(arguments[2])
outcome <- Surv(d$time, d$event)
horizon <- median(d$time)
risks <- list(matrix(plogis(d$x)), matrix(plogis(d$y)))
survivals <- lapply(risks, function(risk) 1 - risk)
times <- seq(0.05, 1, length.out = 20)
if (arguments[1] == "brier") curves <- lapply(d[c("x", "y")], function(x) 1 - exp(-0.5 * outer(exp(x), times)))
score <- function(formula, ...) {
  Score(list(d$x, d$y), formula, d, times = horizon, metrics = "auc", null.model = FALSE, ...)
}
index <- function(...) pec::cindex(..., data = d, eval.times = horizon, verbose = FALSE)
call <- switch(arguments[1],
  concordancefit = function() {
    for (x in list(d$x, d$y)) concordancefit(outcome, x, timewt = "n/G2", reverse = TRUE, timefix = FALSE)
  },
  auc = function() score(Surv(time, event) ~ 1),
  cox_auc = function() score(Surv(time, event) ~ age + male, cens.model = "cox"),
  brier = function() {
    Score(curves, Surv(time, event) ~ 1, d, times = times, metrics = "brier", summary = "ibs", null.model = FALSE)
  },
  competing = function() index(risks, Hist(time, status) ~ 1, cause = 1),
  cox = function() index(survivals, Surv(time, event) ~ age + male, cens.model = "cox")
)
seconds <- c()
while (sum(seconds) < 2 && length(seconds) < 5) {
  calls <- if (arguments[1] == "concordancefit") max(1, 2e4 %/% nrow(d)) else 1
  seconds <- c(seconds, system.time(for (k in seq_len(calls)) call())[["elapsed"]] / calls)
}
cat(min(seconds))
