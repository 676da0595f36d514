# Run one R package on a matrix of features by samples, and write its results as tab-separated columns.
# Rscript peers.R METHOD INPUT OUTPUT K
args <- commandArgs(TRUE)
x <- as.matrix(read.delim(args[2], header = FALSE))
k <- as.integer(args[4])
pdf(NULL)
set.seed(0)

consensus <- function(algorithm) {
  suppressMessages(ConsensusClusterPlus::ConsensusClusterPlus(
    x - apply(x, 1, median), maxK = max(k, 8), reps = 50, clusterAlg = algorithm, distance = "pearson", seed = 1
  ))
}
labels <- function(runs) {
  pac <- sapply(2:8, function(j) mean(abs(runs[[j]]$consensusMatrix - 0.5) < 0.4))
  cbind(runs[[k]]$consensusClass, runs[[which.min(pac) + 1]]$consensusClass)
}
if (args[1] == "nmf") suppressMessages(library(NMF))
if (args[1] == "combat") invisible(loadNamespace("sva"))
seconds <- system.time(result <- switch(args[1],
  hc = labels(consensus("hc")),
  pam = labels(consensus("pam")),
  nmf = as.integer(predict(nmf(x - apply(x, 1, min) + 1e-6, k, nrun = 5, seed = 1, .pbackend = NA))),
  combat = t(suppressMessages(sva::ComBat(x[-1, ], x[1, ])))  # The first row is the batch
))
write.table(result, args[3], sep = "\t", row.names = FALSE, col.names = FALSE)
cat("\n", seconds[["elapsed"]], "\n")
