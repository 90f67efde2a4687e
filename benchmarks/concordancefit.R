# Prints the seconds that one call takes on the doubles in a file: times, events, x, y.
library(survival)
file <- commandArgs(trailingOnly = TRUE)[1]
data <- matrix(readBin(file, "double", file.size(file) / 8), ncol = 4)
outcome <- Surv(data[, 1], data[, 2])
fit <- function() {
  # survival 3.5 takes one score at a time.
  for (score in 3:4) concordancefit(outcome, data[, score], timewt = "n/G2", reverse = TRUE, timefix = FALSE)
}
if (nrow(data) < 1e5) invisible(fit())
calls <- max(1, 5e4 %/% nrow(data))
cat(system.time(for (call in seq_len(calls)) fit())[["elapsed"]] / calls)
