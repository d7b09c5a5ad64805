# Writes public tables from R's packages as CSV, for `classifiers.py --others`.
# Usage: Rscript benches/other_tables.R FOLDER
# Needs survival, MASS, mlbench and modeldata (Debian: r-cran-*). None of these tables was used
# in choosing the learner's defaults. Ids and follow-up times are left out.

folder <- commandArgs(trailingOnly = TRUE)[1]
dir.create(folder, showWarnings = FALSE)

packaged <- function(name, package) {
  place <- new.env()
  data(list = name, package = package, envir = place)
  as.data.frame(get(name, place))
}

save_table <- function(name, frame, event, without) {
  features <- frame[setdiff(names(frame), without)]
  features$y <- as.integer(event)
  write.csv(features, file.path(folder, paste0(name, ".csv")), row.names = FALSE)
}

d <- survival::nwtco
save_table("nwtco", d, d$rel == 1, c("seqno", "rel", "edrel", "in.subcohort"))
d <- survival::mgus2
save_table("mgus2", d, d$death == 1, c("id", "ptime", "pstat", "futime", "death"))
d <- survival::gbsg
save_table("gbsg", d, d$status == 1, c("pid", "rfstime", "status"))
d <- survival::nafld1
save_table("nafld1", d, d$status == 1, c("id", "case.id", "futime", "status"))
d <- MASS::Melanoma
save_table("melanoma", d, d$status == 1, c("time", "status"))
d <- MASS::Aids2
save_table("aids2", d, d$status == "D", c("death", "status"))
d <- packaged("BreastCancer", "mlbench")
save_table("biopsy", d, d$Class == "malignant", c("Id", "Class"))
d <- packaged("Glass", "mlbench")
save_table("glass", d, d$Type == "2", "Type")
d <- packaged("Satellite", "mlbench")
save_table("satellite", d, d$classes == "damp grey soil", "classes")
d <- packaged("wa_churn", "modeldata")
save_table("wa_churn", d, d$churn == "Yes", "churn")
d <- packaged("hpc_data", "modeldata")
save_table("hpc_data", d, d$class == "VF", "class")
