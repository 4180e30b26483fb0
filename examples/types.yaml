# The type paper's Table 1: its classifier beside its two baselines, and the make-and-model method.
#
#   vmmr train DATASET --configfile examples/types.yaml
#
# The dataset is labelled by type. report.html gives each method's accuracy for each type.

detector:
  kind: none

sweep:
  method: [exemplar_lda, bow, hog_forest, llc]
